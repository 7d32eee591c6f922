package sbm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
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
	pinnedOn := [2]map[int32]bool{{}, {}}
	for node := range start {
		block, pin := options.givenBlock(node)
		if start[node] = block; pin {
			pinned[node], pinnedOn[g.Side(node)][block] = true, true
		}
	}
	bulk.Renumber(start)
	if blocks := partBySide(g, start); blocks > membership.MaxBlocks {
		return nil, nil, fmt.Errorf("the given partition has %d blocks, past the limit of %d", blocks, membership.MaxBlocks)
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
	return cmp.Or(check(max(options.Blocks, options.MaxBlocks), pinnedBlocks[0]+pinnedBlocks[1]),
		check(options.SideBlocks[0], pinnedBlocks[0]), check(options.SideBlocks[1], pinnedBlocks[1]))
}

// numberClaims counts each block's claims to the numbers that Init and Fixed give:
// that of its pinned nodes, or else that which most of its nodes had.
func (o *Options) numberClaims(blockOf []int32, blocks int) counts.Overlaps {
	claims := counts.NewOverlaps(blocks, blocks)
	for node, block := range blockOf {
		if given, pinned := o.givenBlock(node); given >= 0 && int(given) < blocks {
			claims.Increase(block, given, float64(1+len(blockOf)*bulk.OneIf(pinned)))
		}
	}
	return claims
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
