package counts

import (
	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
)

// BlockPair is a pair of blocks. From is at most To in an undirected graph.
type BlockPair struct{ From, To int32 }

// PairIndex numbers block pairs in the order in which they were added.
type PairIndex struct {
	// Pairs lists the pairs by number. It must not be changed.
	Pairs    []BlockPair
	directed bool
	numbers  Matrix // each number plus one
}

// NewPairIndex returns an empty index for the given number of blocks.
func NewPairIndex(blocks int, directed bool) *PairIndex {
	return newPairIndex(blocks, graph.Adjacency{Directed: directed})
}

// newPairIndex may take as much room as the adjacency does.
func newPairIndex(blocks int, a graph.Adjacency) *PairIndex {
	return &PairIndex{directed: a.Directed, numbers: NewMatrix(&Network{Adjacency: a}, blocks, MatrixStorage{})}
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
	return x.numbers.Rows[from].Count(to) - 1
}

// Add returns a pair's number, and gives it the next one if it has none.
func (x *PairIndex) Add(from, to int32) int {
	if number := x.Find(from, to); number >= 0 {
		return number
	}
	from, to = x.ordered(from, to)
	x.Pairs = append(x.Pairs, BlockPair{from, to})
	x.numbers.Rows[from].add(to, 1, int32(len(x.Pairs)), nil, 0)
	return len(x.Pairs) - 1
}

// PairAt returns the pair whose edges a block's column counts.
func (net *Network) PairAt(block, column int32) BlockPair {
	if net.DirectionOf(column) == 1 {
		return BlockPair{net.BlockOf(column), block}
	}
	return BlockPair{block, net.BlockOf(column)}
}

// PairCounts holds a count for some pairs of blocks. Memory follows the pairs that have one.
type PairCounts struct {
	*PairIndex
	// Counts follows the index's numbers, and may end before them.
	Counts []float64
}

// NewPairCounts returns empty counts for the given number of blocks.
func NewPairCounts(blocks int, directed bool) *PairCounts {
	return &PairCounts{PairIndex: NewPairIndex(blocks, directed)}
}

// Increase adds to a pair's count.
func (c *PairCounts) Increase(from, to int32, amount float64) {
	number := c.Add(from, to)
	for len(c.Counts) <= number {
		c.Counts = append(c.Counts, 0)
	}
	c.Counts[number] += amount
}

// Count returns a pair's count, which is 0 if it has none.
func (c *PairCounts) Count(from, to int32) float64 {
	if number := c.Find(from, to); uint(number) < uint(len(c.Counts)) {
		return c.Counts[number]
	}
	return 0
}

// CountEdges returns the block pairs that have edges, given each node's block, with their number of edges.
func CountEdges[L int32 | uint16](g *graph.Graph, blockOf []L, blocks int, pool *parallel.Pool) *PairCounts {
	net := NewNetwork(g, nil)
	l := newPairTotals(net, bulk.Converted[uint16](blockOf), blocks, false, NewGatherers(net, pool), pool)
	return &PairCounts{l.index, l.cells}
}

// GroupEdges sorts a graph's edges by their ends' blocks, of which there are count, and by their layers if it has any.
func GroupEdges[Block int32 | uint16](g *graph.Graph, blocks []Block, count int) family.Grouping {
	index := NewPairIndex(count, g.Directed())
	grouping := family.Grouping{Blocks: bulk.Converted[int32](blocks), Of: make([]int32, g.EdgeCount())}
	for number, edge := range g.Edges() {
		grouping.Of[number] = int32(index.Add(int32(blocks[edge.From]), int32(blocks[edge.To])))
	}
	for _, pair := range index.Pairs {
		grouping.Pairs = append(grouping.Pairs, graph.Edge(pair))
	}
	if g.Layers() != nil {
		return grouping.InLayers(g.Layers().Numbers)
	}
	return grouping
}
