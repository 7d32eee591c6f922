package membership

import (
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
	return newPairIndex(blocks, graph.Adjacency{Directed: directed})
}

// newPairIndex may take as much room as the adjacency does.
func newPairIndex(blocks int, a graph.Adjacency) *PairIndex {
	return &PairIndex{directed: a.Directed, numbers: newPairTable(&network{Adjacency: a}, blocks, pairStorage{})}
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
	x.numbers.rows[from].add(to, 1, int32(len(x.Pairs)), nil, 0)
	return len(x.Pairs) - 1
}

// pairAt returns the pair whose edges a block's column counts.
func (net *network) pairAt(block, column int32) BlockPair {
	if net.directionOf(column) == 1 {
		return BlockPair{net.blockOf(column), block}
	}
	return BlockPair{block, net.blockOf(column)}
}

// CountEdges returns the block pairs that have edges under a partition, with their number of edges.
func CountEdges(g *graph.Graph, partition Partition, pool *parallel.Pool) (*PairIndex, []float64) {
	net := newNetwork(g, nil)
	l := newLedger(net, partition, false, newGatherers(net, pool), pool)
	return l.index, l.edges
}
