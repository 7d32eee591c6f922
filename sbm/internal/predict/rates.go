package predict

import (
	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
)

// Bounds on the shape of the prior over rates. The lower one keeps an empty
// pair of blocks possible; at the upper one pairs are as good as alike.
const (
	minRateShape = 0.25
	maxRateShape = 1000
)

// rateTable holds the edges per product of propensities between any two blocks.
// Each pair's count is shrunk towards the rate of its groups one level up, by a
// gamma prior whose shape is estimated from all pairs. The top level's groups
// are the graph's sides. Memory follows the pairs that have edges.
type rateTable struct {
	bipartite bool
	sides     []int
	edges     *counts.PairCounts
	// A block's Own mass is over the ordered pairs that a lower level has accounted for.
	counts.Masses
	// sizes counts the nodes in each block of the lowest level.
	sizes []float64

	parents []int32
	above   *rateTable
	// shape is that of the prior between distinct blocks. Inside a block the prior is vague.
	shape float64
}

func newRateTable(directed, bipartite bool, blocks int) *rateTable {
	return &rateTable{
		bipartite: bipartite, sides: make([]int, blocks), edges: counts.NewPairCounts(blocks, directed),
		Masses: counts.Masses{Out: make([]float64, blocks), In: make([]float64, blocks), Own: make([]float64, blocks), Directed: directed},
	}
}

// countRates returns the unsmoothed table averaged over some assignments of nodes to blocks.
func countRates(g *graph.Graph, p propensities, draws [][]uint16, blocks int, pool *parallel.Pool) *rateTable {
	t := newRateTable(g.Directed(), g.Bipartite(), blocks)
	weight := 1 / float64(len(draws))
	t.sizes = make([]float64, blocks)
	for _, draw := range draws {
		for node, block := range draw {
			t.sides[block] = g.Side(node)
			out, in := p.Out[node], p.In[node]
			t.sizes[block] += weight
			t.Out[block] += weight * out
			t.In[block] += weight * in
			t.Own[block] += weight * out * in
		}
		edges := counts.CountEdges(g, draw, blocks, pool)
		for _, node := range p.loops {
			edges.Increase(int32(draw[node]), int32(draw[node]), -1)
		}
		for number, pair := range edges.Pairs {
			t.edges.Increase(pair.From, pair.To, weight*edges.Counts[number])
		}
	}
	return t
}

func (t *rateTable) blocks() int { return len(t.sides) }

// exposure returns the number of edges that a rate of 1 would give.
func (t *rateTable) exposure(from, to int32) float64 {
	if t.bipartite && t.sides[from] == t.sides[to] {
		return 0
	}
	return t.Exposure(counts.BlockPair{From: from, To: to})
}

// smooth builds the levels above, from a hierarchy that may be empty, and estimates the prior.
func (t *rateTable) smooth(hierarchy [][]int32) {
	if len(hierarchy) == 0 {
		t.groupBy(make([]int32, t.blocks()), 1)
	} else {
		groups := 0
		for _, group := range hierarchy[0] {
			groups = max(groups, int(group)+1)
		}
		t.groupBy(hierarchy[0], groups)
		t.above.smooth(splitBySide(hierarchy[1:], t.bipartite))
	}
	t.shape = t.estimateShape()
}

// splitBySide renumbers a hierarchy's lowest level as groupBy numbers groups.
func splitBySide(hierarchy [][]int32, bipartite bool) [][]int32 {
	if !bipartite || len(hierarchy) == 0 {
		return hierarchy
	}
	lowest := make([]int32, 2*len(hierarchy[0]))
	for group := range lowest {
		lowest[group] = hierarchy[0][group/2]
	}
	return append([][]int32{lowest}, hierarchy[1:]...)
}

// groupBy makes the level above, with each group once for each side. It counts
// only the edges between blocks, since those inside a block say little about them.
func (t *rateTable) groupBy(groupOf []int32, groups int) {
	sides := 1
	if t.bipartite {
		sides = 2
	}
	t.above = newRateTable(t.Directed, t.bipartite, groups*sides)
	t.parents = make([]int32, t.blocks())
	for block, side := range t.sides {
		parent := groupOf[block]*int32(sides) + int32(side)
		t.parents[block], t.above.sides[parent] = parent, side
		t.above.Out[parent] += t.Out[block]
		t.above.In[parent] += t.In[block]
		t.above.Own[parent] += t.Out[block] * t.In[block]
	}
	for number, pair := range t.edges.Pairs {
		if pair.From != pair.To {
			t.above.edges.Increase(t.parents[pair.From], t.parents[pair.To], t.edges.Counts[number])
		}
	}
}

// estimateShape matches moments. A count m with prior mean μ and shape a has
// E[m(m−1)/μ] = (1 + 1/a)·μ, to which empty pairs add nothing.
func (t *rateTable) estimateShape() float64 {
	edges, moment := 0.5, 1.0
	for number, pair := range t.edges.Pairs {
		m, mean := t.edges.Counts[number], t.exposure(pair.From, pair.To)*t.rateAbove(pair.From, pair.To)
		if mean > 0 && pair.From != pair.To {
			edges, moment = edges+m, moment+m*max(0, m-1)/mean
		}
	}
	return max(minRateShape, 1/max(moment/edges-1, 1.0/maxRateShape))
}

func (t *rateTable) rateAbove(from, to int32) float64 {
	return t.above.rate(t.parents[from], t.parents[to])
}

// rate returns the posterior mean of a pair's rate.
func (t *rateTable) rate(from, to int32) float64 {
	if t.bipartite && t.sides[from] == t.sides[to] {
		return 0
	}
	edges, exposure := t.edges.Count(from, to), t.exposure(from, to)
	if t.above == nil || from == to {
		return (edges + 0.5) / (exposure + 1)
	}
	return (edges + t.shape) / (exposure + t.shape/t.rateAbove(from, to))
}
