// Package counts keeps the totals that a block model depends on: the edges and
// value sums between blocks, and those between a set of nodes and each block.
package counts

import (
	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/random"
)

// Network is the multigraph that is searched or sampled: the user's graph, or
// the graph of blocks at one level of a hierarchy.
type Network struct {
	graph.Adjacency
	NodeCount     int
	EdgeCount     int
	FirstSide     int  // nodes before this are on side 0
	DirectionBits uint // log2 of the runs that a node has
	// repeats, where not nil, says how many edges each entry of Neighbours stands for.
	Repeats []int32
	// observations, where not nil, holds the value behind each entry of Neighbours.
	Observations []family.Observation
	Width        int // value sums for each block pair
	// LayerOf, where not nil, holds the layer behind each entry. A pair's sums are then a total, a count for each of
	// the Layers, and CellWidth value sums for each in turn. Without layers CellWidth is Width.
	LayerOf           []uint16
	Layers, CellWidth int
	// LinkLayer is Layers, or else a last one that the total leaves out and that has no values.
	LinkLayer int
	// classOf numbers the distinct degrees of each direction. It is nil, and
	// all nodes are in class 0, unless the model describes degrees.
	classOf       [2][]int32
	DegreeClasses int
	// Traits has no keys unless the model describes attributes.
	Traits Traits
	// outgrowsCache says that the neighbours or their values are worth prefetching.
	outgrowsCache bool
	// bare says that there are no loops, and that an entry of Neighbours is one edge and nothing more.
	bare bool
}

// NewNetwork returns a graph's network, with its values unless they are nil.
func NewNetwork(g *graph.Graph, values family.Evidence) *Network {
	net := &Network{Adjacency: g.Adjacency(), NodeCount: g.NodeCount(), EdgeCount: g.EdgeCount(), FirstSide: g.SideCounts()[0], DegreeClasses: 1}
	net.DirectionBits = net.Shift()
	net.outgrowsCache, net.bare = kernel.Outgrows(net.Neighbours), g.LoopCount() == 0
	if values != nil {
		net.SetValues(values)
	}
	return net
}

// SetValues takes the observations of another family.
func (net *Network) SetValues(values family.Evidence) {
	byEdge := values.Observations()
	net.Width, net.CellWidth, net.bare = values.Width(), values.Width(), false
	if layers, ok := values.(Layering); ok {
		net.LayerOf = layers.LayerOf()
		net.Layers, net.LinkLayer, net.CellWidth = layers.Shape()
	}
	if byEdge != nil || net.Layers == 0 {
		net.Observations = bulk.Resized(net.Observations, len(net.Edges))
		for i, edge := range net.Edges {
			net.Observations[i] = byEdge[edge]
		}
		net.outgrowsCache = kernel.Outgrows(net.Observations)
	}
}

// Layering is evidence that also counts edges by layer. Its observations are nil where they have no values.
type Layering interface {
	LayerOf() []uint16
	Shape() (layers, withoutLinks, valueSums int)
}

// FirstValueSum returns the slot at which a layer's value sums start.
func (net *Network) FirstValueSum(layer int) int { return 1 + net.Layers + layer*net.CellWidth }

// ValueSum returns the layer of one of a pair's sums, and its place among that layer's value sums. That is negative for a count.
func (net *Network) ValueSum(slot int32) (layer, place int32) {
	if net.Layers == 0 {
		return 0, slot
	}
	if slot -= int32(1 + net.Layers); slot < 0 {
		return 0, -1
	}
	return slot / int32(net.CellWidth), slot % int32(net.CellWidth)
}

// Directions is 2 for a directed network (out, in) and 1 otherwise.
func (net *Network) Directions() int { return 1 << net.DirectionBits }

// Side returns a node's kind, which is 0 unless the network is bipartite.
func (net *Network) Side(node int32) uint8 {
	if int(node) < net.FirstSide {
		return 0
	}
	return 1
}

// Bipartite reports whether the nodes are of two kinds.
func (net *Network) Bipartite() bool { return net.FirstSide < net.NodeCount }

// Span returns where one direction of a node's neighbours lies in Neighbours.
func (net *Network) Span(node int32, direction int) (from, to uint32) {
	run := int(node)<<(net.DirectionBits&1) + direction
	return net.Starts[run], net.Starts[run+1]
}

// RandomEnd draws a node in proportion to its degree.
func (net *Network) RandomEnd(stream *random.Stream) int32 {
	return net.Neighbours[stream.IntN(len(net.Neighbours))]
}

// Ends counts a node's edge ends by direction.
func (net *Network) Ends(node int32) (ends [2]int32) {
	for direction := range net.Directions() {
		from, to := net.Span(node, direction)
		ends[direction&1] = int32(to - from)
	}
	return ends
}

// ClassifyDegrees gives each distinct degree of each direction a class.
func (net *Network) ClassifyDegrees() {
	net.DegreeClasses = 0
	for direction := range net.Directions() {
		var classOf []int32
		for node := range int32(net.NodeCount) {
			from, to := net.Span(node, direction)
			if degree := int(to - from); degree >= len(classOf) {
				classOf = append(classOf, make([]int32, degree+1-len(classOf))...)
			}
			classOf[to-from] = 1
		}
		for degree, seen := range classOf {
			classOf[degree] = int32(net.DegreeClasses)
			net.DegreeClasses += int(seen)
		}
		net.classOf[direction] = classOf
	}
}

// Column names one direction of links to one block: block<<shift | direction.
// Row r, column (t, out) and row t, column (r, in) count the same edges.
func (net *Network) Column(block int32, direction int) int32 {
	return block<<(net.DirectionBits&1) | int32(direction)
}

// BlockOf returns a column's block.
func (net *Network) BlockOf(column int32) int32 { return column >> (net.DirectionBits & 1) }

// DirectionOf returns a column's direction.
func (net *Network) DirectionOf(column int32) int { return int(column) & int(net.DirectionBits) }

// Mirror returns the cell that counts the same edges as the given one.
func (net *Network) Mirror(row, column int32) (mirrorRow, mirrorColumn int32) {
	return net.BlockOf(column), net.Column(row, net.DirectionOf(column)^int(net.DirectionBits))
}

// PairsAmong counts the pairs that n things form, each with itself too.
func (net *Network) PairsAmong(n int) int {
	if net.Directed {
		return n * n
	}
	return n * (n + 1) / 2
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
