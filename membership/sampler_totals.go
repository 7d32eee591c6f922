package membership

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/parallel"
)

// BlockPair is a pair of blocks. From is at most To in an undirected graph.
type BlockPair struct{ From, To int32 }

// PairIndex numbers block pairs in the order in which they were added.
type PairIndex struct {
	// Pairs lists the pairs by number. It must not be changed.
	Pairs    []BlockPair
	directed bool
	numbers  pairTable // each number plus one
}

// NewPairIndex returns an empty index for the given number of blocks.
func NewPairIndex(blocks int, directed bool) *PairIndex {
	return &PairIndex{directed: directed, numbers: newPairTable(&network{}, blocks)}
}

func (x *PairIndex) ordered(from, to int32) (int32, int32) {
	if x.directed {
		return from, to
	}
	return min(from, to), max(from, to)
}

// Find returns a pair's number, or -1 if it has none.
func (x *PairIndex) Find(from, to int32) int {
	from, to = x.ordered(from, to)
	return x.numbers.rows[from].count(to) - 1
}

// Add returns a pair's number, and gives it the next one if it has none.
func (x *PairIndex) Add(from, to int32) int {
	if number := x.Find(from, to); number >= 0 {
		return number
	}
	from, to = x.ordered(from, to)
	x.Pairs = append(x.Pairs, BlockPair{from, to})
	x.numbers.rows[from].add(to, 1, int32(len(x.Pairs)), nil)
	return len(x.Pairs) - 1
}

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
	gatherers []*gatherer

	table        pairTable
	index        *PairIndex
	sides        []uint8
	sizes, loops []float64
	masses       [2][]float64
	classes      []float64 // nodes by class and block
}

func newCensus(g *graph.Graph, model Model, partition Partition, pool *parallel.Pool) *census {
	net, blocks := newNetwork(g, model.Values), partition.Count
	c := &census{
		net: net, structure: model.Structure, bernoulli: model.Structure == Plain && !HasRepeats(g),
		labels: make([]uint16, net.nodes), table: newPairTable(net, blocks), index: NewPairIndex(blocks, net.Directed),
		sides: make([]uint8, blocks), sizes: make([]float64, blocks), loops: make([]float64, blocks),
	}
	var largest int32
	for node, block := range partition.Blocks {
		c.labels[node], c.sides[block] = uint16(block), net.side(int32(node))
		largest = max(largest, int32(g.Degree(node)))
	}
	for direction := range net.directions() {
		c.masses[direction] = make([]float64, blocks)
	}
	c.classes = make([]float64, (c.classOf([2]int32{largest, 0})+1)*blocks)
	for node, block := range partition.Blocks {
		c.enrol(int32(node), 0, block, 1)
	}
	for range pool.Workers() {
		c.gatherers = append(c.gatherers, newGatherer(net))
		c.gatherers[len(c.gatherers)-1].reserve(blocks)
	}
	byBlock := groupByLabel(c.labels, blocks, pool)
	pool.Run(blocks, func(worker, r int) {
		if members := byBlock.members(int32(r)); len(members) > 0 {
			p := c.gatherers[worker].gatherGroup(members, c.labels, nil)
			c.table.absorb(int32(r), p, nil)
			c.loops[r] = float64(p.links[innerLink].count)
		}
	})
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
func (c *census) enrol(node, loops, block int32, sign float64) {
	c.sizes[block] += sign
	c.loops[block] += sign * float64(loops)
	var ends [2]int32
	for direction := range c.net.directions() {
		from, to := c.net.span(node, direction)
		ends[direction] = int32(to - from)
		c.masses[direction][block] += sign * float64(c.mass(ends[direction]))
	}
	c.classes[c.classOf(ends)*len(c.sizes)+int(block)] += sign
}

// CountEdges returns the block pairs that have edges under a partition, with their number of edges.
func CountEdges(g *graph.Graph, partition Partition, pool *parallel.Pool) (*PairIndex, []float64) {
	c := newCensus(g, Model{}, partition, pool)
	return c.index, c.Totals().Edges
}

// Pairs returns the numbering of block pairs that Totals and Parameters follow.
// Totals adds the pairs that have gained an edge, and a caller may add others.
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

// Totals returns a copy of the current totals.
func (c *census) Totals() *Totals {
	width, known := c.net.width, len(c.index.Pairs)
	t := &Totals{Edges: make([]float64, known, known+known/16), Sums: make([]float64, known*width), Sizes: slices.Clone(c.sizes)}
	t.Masses[0] = slices.Clone(c.masses[0])
	t.Masses[1] = t.Masses[0]
	if c.net.Directed {
		t.Masses[1] = slices.Clone(c.masses[1])
	}
	for p := range c.table.pairs() {
		edges := float64(p.edges)
		if c.bernoulli && p.from == p.to {
			edges -= c.loops[p.from]
		}
		if number := c.index.Add(p.from, p.to); number < len(t.Edges) {
			t.Edges[number] = edges
			copy(t.Sums[number*width:], p.sums)
		} else {
			t.Edges, t.Sums = append(t.Edges, edges), append(t.Sums, p.sums...)
		}
	}
	return t
}

// PartialTotals sets t to the weighted sum of some nodes' parts of the totals,
// for as many pairs as t has. A node has half of each of its edges.
func (c *census) PartialTotals(t *Totals, nodes iter.Seq2[int32, float64]) {
	for _, numbers := range [][]float64{t.Edges, t.Sums, t.Sizes, t.Masses[0], t.Masses[1]} {
		clear(numbers)
	}
	net := c.net
	for node, weight := range nodes {
		p, block := c.gatherers[0].gather(node, c.labels), int32(c.labels[node])
		t.Sizes[block] += weight
		for direction := range net.directions() {
			t.Masses[direction][block] += weight * float64(c.massOf(p, direction))
		}
		for link, l := range p.links {
			pair, share, edges := BlockPair{block, block}, weight, float64(l.count)
			if link != innerLink {
				pair, share = net.pairAt(block, l.key), weight/2
			} else if c.bernoulli {
				edges = 0
			}
			if number := c.index.Find(pair.From, pair.To); l.count > 0 && number >= 0 && number < len(t.Edges) {
				t.Edges[number] += share * edges
				for i := range net.width {
					t.Sums[number*net.width+i] += share * p.sums[link*net.width+i]
				}
			}
		}
	}
}

// pairAt returns the pair whose edges a block's column counts.
func (net *network) pairAt(block, column int32) BlockPair {
	if net.directionOf(column) == 1 {
		return BlockPair{net.blockOf(column), block}
	}
	return BlockPair{block, net.blockOf(column)}
}
