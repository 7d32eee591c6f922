package sbm

import (
	"cmp"
	"slices"

	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/membership"
)

// maxMemberships is the most blocks that Memberships lists for a node.
const maxMemberships = 8

// summarise pools the chains into a result, on the blocks of the first. It
// also returns the value family as tuned to them, or nil.
func (f *fitter) summarise(chains []*chain) (*Result, family.Likelihood) {
	best := chains[0]
	result := &Result{
		Graph: f.graph, Options: f.options, Blocks: best.blocks, Schedule: describeSchedule(f.graph, f.options.Schedule, f.schedule),
		DescriptionLength: best.found.DescriptionLength, Search: best.found.Steps, GradientNorms: best.GradientNorms,
	}
	renames := result.poolMemberships(chains)
	number := keptNumbering(f.options, result.Block, result.Blocks)
	if number == nil {
		number = largestFirst(result.Block, result.Blocks)
	}
	relabel(result.Block, number)
	relabel(result.Memberships.Blocks, number)
	for i, c := range chains {
		relabel(renames[i], number)
		for _, draw := range c.Draws {
			relabel(draw, renames[i])
			result.Draws = append(result.Draws, draw)
		}
	}
	result.setPartition(best, number)
	pooled := poolTotals(result, chains, renames, f.pool)
	pooled.report(result, f.pool)
	f.judge(result, chains)
	return result, pooled.values
}

// poolMemberships sets Memberships, Block and Agreement. It returns, for each
// chain, the block of the first chain that each of its blocks stands for.
func (r *Result) poolMemberships(chains []*chain) (renames [][]int32) {
	r.Memberships, r.Agreement = chains[0].memberships, 1
	r.Block = r.Memberships.likeliest()
	renames = append(renames, count(r.Blocks))
	if len(chains) == 1 {
		return renames
	}
	for _, c := range chains[1:] {
		// The last draw speaks for a block that is no node's likeliest.
		o := newOverlaps(max(c.blocks, r.Blocks))
		addOverlaps(o, c.memberships.likeliest(), r.Block)
		addOverlaps(o, c.Draws[len(c.Draws)-1], r.Block)
		renames = append(renames, o.match(c.blocks, false))
	}
	r.Memberships = collectMemberships(len(r.Block), func(node int, blocks []uint16, probabilities []float32) ([]uint16, []float32) {
		first := len(blocks)
		for i, c := range chains {
			own, weights := c.memberships.Of(node)
			for j, block := range own {
				block = uint16(renames[i][block])
				at := first + slices.Index(blocks[first:], block)
				if at < first {
					at, blocks, probabilities = len(blocks), append(blocks, block), append(probabilities, 0)
				}
				probabilities[at] = min(1, probabilities[at]+weights[j]/float32(len(chains)))
			}
		}
		return blocks, probabilities
	})
	r.Block = r.Memberships.likeliest()
	agreeing := 0
	for i, c := range chains {
		for node, block := range c.memberships.likeliest() {
			if renames[i][block] == r.Block[node] {
				agreeing++
			}
		}
	}
	r.Agreement = float64(agreeing) / float64(len(chains)*len(r.Block))
	return renames
}

// collectMemberships lists what appendOf appends for each node, likeliest first.
func collectMemberships(nodes int, appendOf func(node int, blocks []uint16, probabilities []float32) ([]uint16, []float32)) Memberships {
	m := Memberships{Starts: make([]uint32, nodes+1), Blocks: make([]uint16, 0, 2*nodes), Probabilities: make([]float32, 0, 2*nodes)}
	for node := range nodes {
		first := len(m.Blocks)
		blocks, probabilities := appendOf(node, m.Blocks, m.Probabilities)
		for i := first + 1; i < len(blocks); i++ {
			for j := i; j > first && probabilities[j] > probabilities[j-1]; j-- {
				blocks[j], blocks[j-1] = blocks[j-1], blocks[j]
				probabilities[j], probabilities[j-1] = probabilities[j-1], probabilities[j]
			}
		}
		last := min(len(blocks), first+maxMemberships)
		m.Blocks, m.Probabilities, m.Starts[node+1] = blocks[:last], probabilities[:last], uint32(last)
	}
	return m
}

func (m *Memberships) likeliest() []int32 {
	blocks := make([]int32, len(m.Starts)-1)
	for node := range blocks {
		blocks[node] = int32(m.Blocks[m.Starts[node]])
	}
	return blocks
}

// setPartition numbers the shortest description's blocks and hierarchy to match Block.
func (r *Result) setPartition(best *chain, number []int32) {
	found := best.found
	own := make([]int32, r.Blocks) // the found block behind each block of the result
	if best.faint {
		o := newOverlaps(r.Blocks)
		addOverlaps(o, r.Draws[0], found.Blocks)
		own = o.match(r.Blocks, false)
		o = newOverlaps(r.Blocks)
		addOverlaps(o, found.Blocks, r.Block)
		number = o.match(found.Count, true)
	}
	for block, to := range number {
		own[to] = int32(block)
	}
	r.Partition = found.Blocks
	relabel(r.Partition, number)
	for _, parents := range found.Parents {
		relabel(own, parents)
		groups := distinct(own)
		rank := make([]int32, len(parents))
		for i, group := range groups {
			rank[group] = int32(i)
		}
		relabel(own, rank)
		r.Parents, own = append(r.Parents, own), groups
	}
}

// largestFirst numbers blocks by falling size, and equal ones by their first node.
func largestFirst(blocks []int32, total int) []int32 {
	sizes, firstNode := make([]int, total), make([]int, total)
	for node, block := range slices.Backward(blocks) {
		sizes[block]++
		firstNode[block] = node
	}
	order, number := count(total), make([]int32, total)
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(sizes[b]-sizes[a], firstNode[a]-firstNode[b], int(a-b)) })
	for i, block := range order {
		number[block] = int32(i)
	}
	return number
}

func count(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

func relabel[L int32 | uint16](labels []L, to []int32) {
	for i, label := range labels {
		labels[i] = L(to[label])
	}
}

// overlaps counts the nodes that the blocks of two partitions share.
type overlaps struct {
	*membership.PairIndex
	blocks int
	nodes  []int
}

func newOverlaps(blocks int) *overlaps {
	return &overlaps{PairIndex: membership.NewPairIndex(blocks, true), blocks: blocks}
}

func addOverlaps[L int32 | uint16](o *overlaps, from []L, to []int32) {
	for node, block := range from {
		number := o.Add(int32(block), to[node])
		if number == len(o.nodes) {
			o.nodes = append(o.nodes, 0)
		}
		o.nodes[number]++
	}
}

// match pairs each block of the first partition with one of the second, largest
// overlap first. A block with no good partner left joins the one it overlaps
// most, or with oneToOne set takes any that is free.
func (o *overlaps) match(blocks int, oneToOne bool) []int32 {
	order := count(len(o.nodes))
	slices.SortStableFunc(order, func(a, b int32) int { return o.nodes[b] - o.nodes[a] })
	partner, most := make([]int32, blocks), make([]int, blocks)
	matched, taken := make([]bool, blocks), make([]bool, o.blocks)
	for _, number := range order {
		pair, nodes := o.Pairs[number], o.nodes[number]
		if most[pair.From] == 0 {
			partner[pair.From], most[pair.From] = pair.To, nodes
		}
		if !matched[pair.From] && !taken[pair.To] && (oneToOne || 2*nodes >= most[pair.From]) {
			partner[pair.From], matched[pair.From], taken[pair.To] = pair.To, true, true
		}
	}
	for block := range partner {
		if oneToOne && !matched[block] {
			free := slices.Index(taken, false)
			partner[block], taken[free] = int32(free), true
		}
	}
	return partner
}
