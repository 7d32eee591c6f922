package membership

import (
	"math/bits"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/parallel"
)

// Totals are the sufficient statistics of one assignment of nodes to blocks.
type Totals struct {
	// Edges counts each pair's edges, less loops where the sampler is Bernoulli.
	Edges []float64
	// Sums holds each pair's sums of the value family.
	Sums []float64
	// Sizes counts each block's nodes.
	Sizes []float64
	// Masses holds each block's outgoing and incoming mass: its edge ends where
	// degrees are corrected for, and else its nodes. Undirected, both are the same.
	Masses [2][]float64
}

// census keeps an assignment with its totals.
type census struct {
	net       *network
	structure Structure
	bernoulli bool
	labels    []uint16
	pool      *parallel.Pool
	gatherers []*gatherer

	ledger   *ledger
	index    *PairIndex
	sides    []uint8
	sizes    []float64
	masses   [2][]float64
	classes  []float64 // nodes by class and block
	partials [4]Totals
}

func newCensus(g *graph.Graph, model Model, partition Partition, pool *parallel.Pool) *census {
	net, blocks := newNetwork(g, model.Values), partition.Count
	c := &census{
		net: net, structure: model.Structure, bernoulli: model.Structure == Plain && !HasRepeats(g),
		pool: pool, gatherers: newGatherers(net, pool), sides: make([]uint8, blocks), sizes: make([]float64, blocks),
	}
	c.ledger = newLedger(net, partition, model.Structure == Assortative, c.gatherers, pool)
	c.labels, c.index = slices.Clone(c.ledger.labels), c.ledger.index
	for direction := range net.directions() {
		c.masses[direction] = make([]float64, blocks)
	}
	c.classes = make([]float64, (c.classOf([2]int32{int32(g.Degrees().Max), 0})+1)*blocks)
	for node, block := range partition.Blocks {
		c.sides[block] = net.side(int32(node))
		ends := net.ends(int32(node))
		c.enrol(ends, c.classOf(ends), block, 1)
	}
	return c
}

// HasRepeats reports whether any two distinct nodes are joined more than once.
func HasRepeats(g *graph.Graph) bool {
	for node := range g.NodeCount() {
		out := g.Out(node)
		for i := 1; i < len(out); i++ {
			if out[i] == out[i-1] && int(out[i]) != node {
				return true
			}
		}
	}
	return false
}

func (c *census) correctsDegrees() bool { return c.structure != Plain && c.structure != None }

// balanceClasses is the number of ranges for a directed node's share of outgoing edges.
const balanceClasses = 5

// classOf groups nodes by degree and, if directed, by balance. The class is a
// joint one: a model that treats out- and in-degree apart counts their common
// part twice, and then gains by sorting nodes into blocks by degree.
func (c *census) classOf(ends [2]int32) int {
	degree := uint64(ends[0] + ends[1])
	if degree == 0 || !c.correctsDegrees() {
		return 0
	}
	class := degree // degrees under 8 are kept apart, with two classes an octave above that
	if length := uint64(bits.Len64(degree)); length > 3 {
		class = 2*length + degree>>(length-2)&1
	}
	if c.net.Directed {
		class = class*balanceClasses + (uint64(ends[0])*(balanceClasses-1)+degree/2)/degree
	}
	return int(class)
}

func (c *census) mass(ends int32) float32 {
	if c.correctsDegrees() {
		return float32(ends)
	}
	return 1
}

func (c *census) massOf(p *profile, direction int) float32 { return c.mass(p.ends[direction]) }

// enrol adds a node to a block's own totals, or takes it out with a sign of -1.
func (c *census) enrol(ends [2]int32, class int, block int32, sign float64) {
	c.sizes[block] += sign
	for direction := range c.net.directions() {
		c.masses[direction][block] += sign * float64(c.mass(ends[direction]))
	}
	c.classes[class*len(c.sizes)+int(block)] += sign
}

// Pairs returns the numbering of block pairs that Totals and Parameters follow.
// Under the assortative structure each block with itself comes first. Totals
// adds the pairs that have gained an edge, and a caller may add others.
func (c *census) Pairs() *PairIndex { return c.index }

// Bernoulli reports whether each pair of distinct nodes has an edge or none, as
// under the plain structure without repeated edges. Counts are otherwise Poisson.
func (c *census) Bernoulli() bool { return c.bernoulli }

// Classes returns the current number of nodes at class·blocks + block. A class
// is a range of degrees, or all nodes where degrees are not corrected for. The
// next draw overwrites it.
func (c *census) Classes() []float64 { return c.classes }

// Masses returns the current Totals.Masses. The next draw overwrites them.
func (c *census) Masses() [2][]float64 { return [2][]float64{c.masses[0], c.masses[c.net.shift]} }
