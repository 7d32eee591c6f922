package counts

import (
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/parallel"
)

// Census is an assignment of nodes to blocks, with totals that follow its moves.
type Census struct {
	CensusRules
	Net    *Network
	Labels []uint16
	// Sides holds each block's side.
	Sides []uint8
	// Gatherers holds one for each worker of the pool.
	Gatherers []*Gatherer

	byPair  *pairTotals
	byBlock Totals // without cells
}

// CensusRules say what a census counts.
type CensusRules struct {
	// ByDegree makes a node's mass its edge ends, and not 1.
	ByDegree bool
	// Bernoulli leaves loops out of the edges, since two nodes have one edge or none.
	Bernoulli bool
	// DiagonalFirst numbers each block with itself before any other pair.
	DiagonalFirst bool
}

// NewCensus counts an assignment.
func NewCensus(net *Network, blockOf []int32, blocks int, rules CensusRules, pool *parallel.Pool) *Census {
	c := &Census{
		CensusRules: rules, Net: net, Labels: bulk.Converted[uint16](blockOf), Sides: make([]uint8, blocks),
		Gatherers: NewGatherers(net, pool), byBlock: Totals{Width: net.CellWidth, Directed: net.Directed}.Empty(blocks, 0),
	}
	c.byPair = newPairTotals(net, slices.Clone(c.Labels), blocks, rules.DiagonalFirst, c.Gatherers, pool, func(block int32, side uint8, p *Profile) {
		c.Sides[block] = side
		c.enrol(block, p.Size, p.Ends)
	})
	return c
}

// Mass is that of a node with so many edge ends.
func (c *Census) Mass(ends int32) float32 {
	if c.ByDegree {
		return float32(ends)
	}
	return 1
}

// enrol adds nodes and their edge ends to a block's own totals.
func (c *Census) enrol(block, nodes int32, ends [2]int32) {
	if !c.ByDegree {
		ends = [2]int32{nodes, nodes}
	}
	masses := c.Masses()
	c.Sizes()[block] += float64(nodes)
	masses.Out[block] += float64(ends[0])
	masses.In[block] += float64(ends[c.Net.DirectionBits])
}

// Move puts a node in another block.
func (c *Census) Move(node, to int32) {
	ends := c.Net.Ends(node)
	c.enrol(int32(c.Labels[node]), -1, [2]int32{-ends[0], -ends[1]})
	c.enrol(to, 1, ends)
	c.Labels[node], c.byPair.moves = uint16(to), append(c.byPair.moves, nodeMove{node, to})
}

// CatchUp enters the moves so far in the pairs' totals. Other threads may read the census meanwhile.
func (c *Census) CatchUp() { c.byPair.replay() }

// Sizes returns the blocks' present sizes. A move overwrites them.
func (c *Census) Sizes() []float64 { return c.byBlock.Sizes() }

// Masses returns the blocks' present masses. A move overwrites them.
func (c *Census) Masses() Masses { return c.byBlock.Masses() }

// Pairs returns the numbering of block pairs. Totals adds those that have gained an edge.
func (c *Census) Pairs() *PairIndex { return c.byPair.index }

// Totals returns a copy of the present totals.
func (c *Census) Totals() Totals {
	c.byPair.settle()
	t := c.byBlock
	t.Numbers = slices.Concat(t.Numbers, c.byPair.cells)
	for r, loops := range c.byPair.loops {
		if c.Bernoulli && loops > 0 {
			t.Cell(c.Pairs().Find(int32(r), int32(r)))[0] -= loops
		}
	}
	return t
}
