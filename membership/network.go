package membership

import (
	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/random"
)

// network is the multigraph that is searched or sampled: the user's graph, or
// the graph of blocks at one level of a hierarchy.
type network struct {
	graph.Adjacency
	nodes     int
	edges     int
	firstSide int  // nodes before this are on side 0
	shift     uint // log2 of the runs that a node has
	// repeats, where not nil, says how many edges each entry of Neighbours stands for.
	repeats []int32
	// observations, where not nil, holds the value behind each entry of Neighbours.
	observations []family.Observation
	width        int // value sums for each block pair
	// classOf numbers the distinct degrees of each direction. It is nil, and
	// all nodes are in class 0, unless the model describes degrees.
	classOf [2][]int32
	classes int
}

func newNetwork(g *graph.Graph, values family.Evidence) *network {
	net := &network{Adjacency: g.Adjacency(), nodes: g.NodeCount(), edges: g.EdgeCount(), firstSide: g.SideCounts()[0], classes: 1}
	net.shift = net.Shift()
	if values != nil {
		net.setValues(values)
	}
	return net
}

func (net *network) setValues(values family.Evidence) {
	byEdge := values.Observations()
	net.width, net.observations = values.Width(), bulk.Resized(net.observations, len(net.Edges))
	for i, edge := range net.Edges {
		net.observations[i] = byEdge[edge]
	}
}

// directions is 2 for a directed network (out, in) and 1 otherwise.
func (net *network) directions() int { return 1 << net.shift }

func (net *network) side(node int32) uint8 {
	if int(node) < net.firstSide {
		return 0
	}
	return 1
}

func (net *network) bipartite() bool { return net.firstSide < net.nodes }

// span returns where one direction of a node's neighbours lies in Neighbours.
func (net *network) span(node int32, direction int) (from, to uint32) {
	run := int(node)<<(net.shift&1) + direction
	return net.Starts[run], net.Starts[run+1]
}

// randomEnd draws a node in proportion to its degree.
func (net *network) randomEnd(stream *random.Stream) int32 {
	return net.Neighbours[stream.IntN(len(net.Neighbours))]
}

// ends counts a node's edge ends by direction.
func (net *network) ends(node int32) (ends [2]int32) {
	for direction := range net.directions() {
		from, to := net.span(node, direction)
		ends[direction&1] = int32(to - from)
	}
	return ends
}

// classifyDegrees gives each distinct degree of each direction a class.
func (net *network) classifyDegrees() {
	net.classes = 0
	for direction := range net.directions() {
		var classOf []int32
		for node := range int32(net.nodes) {
			from, to := net.span(node, direction)
			if degree := int(to - from); degree >= len(classOf) {
				classOf = append(classOf, make([]int32, degree+1-len(classOf))...)
			}
			classOf[to-from] = 1
		}
		for degree, seen := range classOf {
			classOf[degree] = int32(net.classes)
			net.classes += int(seen)
		}
		net.classOf[direction] = classOf
	}
}

// A column names one direction of links to one block: block<<shift | direction.
// Row r, column (t, out) and row t, column (r, in) count the same edges.
func (net *network) column(block int32, direction int) int32 {
	return block<<(net.shift&1) | int32(direction)
}

func (net *network) blockOf(column int32) int32 { return column >> (net.shift & 1) }

func (net *network) directionOf(column int32) int { return int(column) & int(net.shift) }

// mirror returns the cell that counts the same edges as the given one.
func (net *network) mirror(row, column int32) (mirrorRow, mirrorColumn int32) {
	return net.blockOf(column), net.column(row, net.directionOf(column)^int(net.shift))
}
