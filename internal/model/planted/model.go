// Package planted draws graphs from a known block model, in time proportional
// to their nodes, edges and listed block pairs.
package planted

import (
	"slices"
	"strconv"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/random"
)

// Model joins each two distinct nodes i and j independently, with probability
// exactly min(1, Out[i]·In[j]·rate), at the rate of their two blocks.
type Model struct {
	Directed bool
	// Repeats gives two nodes a Poisson number of edges, with that product as its mean.
	Repeats bool
	// Blocks holds each node's true block.
	Blocks []int32
	// Rates lists each pair of blocks at most once. Order within a pair matters
	// only if the model is directed.
	Rates []Rate
	// Background is the rate of every pair that Rates leaves out.
	Background float64
	// Out and In hold each node's propensity for edges. A nil Out is all ones,
	// which gives the plain model. In is for directed models; nil means Out.
	Out, In []float64
	// FirstSide, unless 0, makes the graph bipartite with that many nodes on
	// side 0. They come first, and no block may span the sides.
	FirstSide int
}

func (m Model) incoming() []float64 {
	if m.Directed && m.In != nil {
		return m.In
	}
	return m.Out
}

func weightOf(weights []float64, node int) float64 {
	if weights == nil {
		return 1
	}
	return weights[node]
}

// Rate is the edge probability between two blocks' nodes of propensity 1.
type Rate struct {
	From, To int32
	Value    float64
}

// Matrix lists the rates of a full matrix, or of its upper triangle if undirected.
func Matrix(rates [][]float64, directed bool) []Rate {
	var list []Rate
	for r, row := range rates {
		for s, value := range row {
			if directed || r <= s {
				list = append(list, Rate{int32(r), int32(s), value})
			}
		}
	}
	return list
}

// Shuffled returns labels with sizes[r] nodes in block r, in random order.
func Shuffled(seed uint64, sizes ...int) []int32 {
	var blocks []int32
	for r, size := range sizes {
		blocks = append(blocks, slices.Repeat([]int32{int32(r)}, size)...)
	}
	shuffle(blocks, random.Stream(seed).Fork(labelKey))
	return blocks
}

func shuffle(blocks []int32, stream random.Stream) {
	for i := len(blocks) - 1; i > 0; i-- {
		j := stream.IntN(i + 1)
		blocks[i], blocks[j] = blocks[j], blocks[i]
	}
}

// Keys that keep apart the random streams of one seed.
const (
	labelKey = iota + 0x706c616e
	propensityKey
	partnerKey
	edgeKey
)

// List draws a graph as a list, to which values can be added. Node i is named
// i, so the graph built from it keeps the order of Blocks.
func (m Model) List(seed uint64) graph.EdgeList {
	list := m.Nodes()
	list.Edges = slices.Collect(m.Edges(seed))
	return list
}

// Nodes returns a list with the nodes of List and no edges.
func (m Model) Nodes() graph.EdgeList {
	list := graph.EdgeList{Directed: m.Directed, Names: make([]string, len(m.Blocks))}
	for i := range list.Names {
		list.Names[i] = strconv.Itoa(i)
	}
	if m.FirstSide > 0 {
		list.Sides = slices.Repeat([]uint8{1}, len(m.Blocks))
		clear(list.Sides[:m.FirstSide])
	}
	return list
}

// Graph draws a graph whose nodes, isolated ones too, are in the order of
// Blocks. It panics past the limits on a graph's size.
func (m Model) Graph(seed uint64) *graph.Graph {
	g, err := graph.New(m.List(seed))
	if err != nil {
		panic(err)
	}
	return g
}
