package sbm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/membership"
)

// givenBlock returns the block that the options give a node, or -1, and whether it is pinned.
func (o *Options) givenBlock(node int) (block int32, pinned bool) {
	switch {
	case o.Fixed != nil && o.Fixed[node] >= 0:
		return o.Fixed[node], true
	case o.Init != nil && o.Init[node] >= 0:
		return o.Init[node], false
	}
	return -1, false
}

// startingBlocks turns Init and Fixed into a search's start, with the blocks
// numbered from 0 without gaps. Pinned is nil without Fixed.
func startingBlocks(g *graph.Graph, options Options) (start []int32, pinned []bool, err error) {
	if options.Init == nil && options.Fixed == nil {
		return nil, nil, nil
	}
	for _, given := range [][]int32{options.Init, options.Fixed} {
		if given != nil && len(given) != g.NodeCount() {
			return nil, nil, fmt.Errorf("a given partition has %d entries for %d nodes", len(given), g.NodeCount())
		}
	}
	start = make([]int32, g.NodeCount())
	if options.Fixed != nil {
		pinned = make([]bool, g.NodeCount())
	}
	// No block mixes the sides, so a number that both use stands for two.
	numbers := map[[2]int32]int32{}
	pinnedOn := [2]map[int32]bool{{}, {}}
	for node := range start {
		block, pin := options.givenBlock(node)
		if start[node] = block; block < 0 {
			continue
		}
		key := [2]int32{block, int32(g.Side(node))}
		if _, seen := numbers[key]; !seen {
			numbers[key] = int32(len(numbers))
		}
		start[node] = numbers[key]
		if pin {
			pinned[node], pinnedOn[g.Side(node)][block] = true, true
		}
	}
	if len(numbers) > membership.MaxBlocks {
		return nil, nil, fmt.Errorf("the given partition has %d blocks, past the limit of %d", len(numbers), membership.MaxBlocks)
	}
	return start, pinned, checkRoomForPins(options, [2]int{len(pinnedOn[0]), len(pinnedOn[1])})
}

func checkRoomForPins(options Options, pinnedBlocks [2]int) error {
	check := func(asked, pinned int) error {
		if asked > 0 && asked < pinned {
			return fmt.Errorf("nodes are fixed in %d blocks, more than the %d asked for", pinned, asked)
		}
		return nil
	}
	return cmp.Or(check(options.Blocks, pinnedBlocks[0]+pinnedBlocks[1]),
		check(options.SideBlocks[0], pinnedBlocks[0]), check(options.SideBlocks[1], pinnedBlocks[1]))
}

// keptNumbering returns each block's final number, given each node's block, or
// nil without Init and Fixed. A block takes the given number that its pinned
// nodes have, or else that most of its nodes had, if that is below count and no
// other block has a better claim. The rest take the free numbers, largest first.
func keptNumbering(options Options, blocks []int32, count int) []int32 {
	if options.Init == nil && options.Fixed == nil {
		return nil
	}
	type claim struct{ block, number int32 }
	votes, sizes := map[claim]int{}, make([]int, count)
	for node, block := range blocks {
		sizes[block]++
		given, pinned := options.givenBlock(node)
		if given < 0 || int(given) >= count {
			continue
		}
		votes[claim{block, given}]++
		if pinned {
			votes[claim{block, given}] += len(blocks)
		}
	}
	numbers, taken := slices.Repeat([]int32{-1}, count), make([]bool, count)
	for _, c := range slices.SortedFunc(maps.Keys(votes), func(a, b claim) int {
		return cmp.Or(cmp.Compare(votes[b], votes[a]), cmp.Compare(a.number, b.number), cmp.Compare(a.block, b.block))
	}) {
		if numbers[c.block] < 0 && !taken[c.number] {
			numbers[c.block], taken[c.number] = c.number, true
		}
	}
	var rest []int
	for block, number := range numbers {
		if number < 0 {
			rest = append(rest, block)
		}
	}
	slices.SortStableFunc(rest, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	for number, isTaken := range taken {
		if !isTaken {
			numbers[rest[0]], rest = int32(number), rest[1:]
		}
	}
	return numbers
}

// renumberedPins returns a note if pinned nodes are not in blocks of the numbers they were given.
func renumberedPins(fixed, blocks []int32) []string {
	moved := map[[2]int32]bool{}
	for node, given := range fixed {
		if given >= 0 && given != blocks[node] {
			moved[[2]int32{given, blocks[node]}] = true
		}
	}
	if len(moved) == 0 {
		return nil
	}
	const mostShown = 20
	var shown []string
	for _, move := range slices.SortedFunc(maps.Keys(moved), func(a, b [2]int32) int { return slices.Compare(a[:], b[:]) }) {
		if len(shown) == mostShown {
			shown = append(shown, "and so on")
			break
		}
		shown = append(shown, fmt.Sprintf("%d is now %d", move[0], move[1]))
	}
	return []string{"Blocks are numbered from 0 without gaps, so of the fixed blocks " + strings.Join(shown, ", ") + "."}
}
