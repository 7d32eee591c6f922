package counts

import (
	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
)

// BlockPair is a pair of blocks, in one Layer if the totals keep layers apart. From is at most To in an undirected graph.
type BlockPair struct{ From, To, Layer int32 }

// PairIndex numbers block pairs in the order in which they were added.
type PairIndex struct {
	// Pairs lists the pairs by number. It must not be changed.
	Pairs    []BlockPair
	directed bool
	numbers  Matrix // each number plus one
}

// NewPairIndex returns an empty index for the given number of blocks.
func NewPairIndex(blocks int, directed bool) *PairIndex {
	return NewLayerIndex(blocks, 1, graph.Adjacency{Directed: directed})
}

// NewLayerIndex returns one for so many layers, which may take as much room as the adjacency does.
func NewLayerIndex(blocks, layers int, a graph.Adjacency) *PairIndex {
	return &PairIndex{directed: a.Directed, numbers: newMatrix(&Network{Adjacency: a}, blocks, blocks*layers, MatrixStorage{})}
}

func (x *PairIndex) ordered(pair BlockPair) (_ BlockPair, column int32) {
	if !x.directed {
		pair.From, pair.To = min(pair.From, pair.To), max(pair.From, pair.To)
	}
	return pair, pair.Layer*int32(len(x.numbers.Rows)) + pair.To
}

// Find returns a pair's number, or -1 if it has none.
func (x *PairIndex) Find(from, to int32) int { return x.FindPair(BlockPair{From: from, To: to}) }

// FindPair is Find for any layer.
func (x *PairIndex) FindPair(pair BlockPair) int {
	pair, column := x.ordered(pair)
	return x.numbers.Rows[pair.From].Count(column) - 1
}

// Add returns a pair's number, and gives it the next one if it has none.
func (x *PairIndex) Add(from, to int32) int { return x.AddPair(BlockPair{From: from, To: to}) }

// AddPair is Add for any layer.
func (x *PairIndex) AddPair(pair BlockPair) int {
	if number := x.FindPair(pair); number >= 0 {
		return number
	}
	pair, column := x.ordered(pair)
	x.Pairs = append(x.Pairs, pair)
	x.numbers.Rows[pair.From].add(column, 1, int32(len(x.Pairs)), nil, x.numbers.net)
	return len(x.Pairs) - 1
}

// PairAt returns the pair whose edges a block's column counts.
func (net *Network) PairAt(block, column int32) BlockPair {
	if net.DirectionOf(column) == 1 {
		return BlockPair{From: net.BlockOf(column), To: block}
	}
	return BlockPair{From: block, To: net.BlockOf(column)}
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
	l := newPairTotals(net, bulk.Converted[uint16](blockOf), blocks, false, NewGatherers(net, pool), pool, func(int32, uint8, *Profile) {})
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
		grouping.Pairs = append(grouping.Pairs, graph.Edge{From: pair.From, To: pair.To})
	}
	if g.Layers() != nil {
		return grouping.InLayers(g.Layers().Numbers)
	}
	return grouping
}
