// Package graph holds an immutable network in compressed form, with node
// names, edge columns and adapters for gonum's graph interfaces.
//
// Nodes are numbered in the order of their side and name, and edges in the
// order of their ends, so nothing depends on the order of the input.
package graph

import (
	"iter"
	"slices"
	"sort"

	gonum "gonum.org/v1/gonum/graph"
)

// Graph is a directed or undirected multigraph that may have loops. It is safe
// for concurrent use. Slices that its methods return must not be changed.
type Graph struct {
	names      nameTable
	firstSide  int // nodes on side 0; all of them unless bipartite
	bipartite  bool
	adjacency  Adjacency
	loops      int
	values     *Column
	covariates []Column
	layers     *Column
	windows    *Column
	linked     bool
	lines      []int32
	attributes []Attribute
	gonumNodes []gonum.Node
}

// Adjacency lists each node's neighbours in ascending order, a repeated edge
// once for each repeat. An undirected node i has one run,
// Neighbours[Starts[i]:Starts[i+1]], in which a loop stands twice. A directed
// node has two: run 2i holds its targets and run 2i+1 its sources.
type Adjacency struct {
	Directed   bool
	Starts     []uint32
	Neighbours []int32
	// Edges gives the edge behind each entry of Neighbours. It is nil unless
	// the graph has a column, such as values.
	Edges []int32
}

// Shift is log2 of the number of runs that a node has.
func (a *Adjacency) Shift() uint {
	if a.Directed {
		return 1
	}
	return 0
}

// Run returns one run of neighbours.
func (a *Adjacency) Run(run int) []int32 {
	return a.Neighbours[a.Starts[run]:a.Starts[run+1]]
}

// Of returns all neighbours of a node, whatever the direction.
func (a *Adjacency) Of(node int) []int32 {
	return a.Neighbours[a.Starts[node<<a.Shift()]:a.Starts[(node+1)<<a.Shift()]]
}

// Edge joins two nodes. From is at most To in an undirected graph.
type Edge struct{ From, To int32 }

// Column holds one number for each edge. NaN stands for an unknown value.
type Column struct {
	Name    string
	Numbers []float64
	// Levels, where not nil, makes the column categorical: Numbers then index it.
	Levels []string
	// ZeroIsValue says that 0 is a value like any other, as among ratings.
	ZeroIsValue bool
}

// ZeroMeansNoEdge reports whether the column has zeros that stand for absent
// edges, as they do among amounts: numbers that are never negative. It may be nil.
func (c *Column) ZeroMeansNoEdge() bool {
	return c != nil && !c.ZeroIsValue && c.Levels == nil && slices.Contains(c.Numbers, 0) &&
		!slices.ContainsFunc(c.Numbers, func(x float64) bool { return x < 0 })
}

// Attribute holds one text for each node; "" stands for none.
type Attribute struct {
	Name  string
	Texts []string
}

// NodeCount returns the number of nodes.
func (g *Graph) NodeCount() int { return g.names.count() }

// EdgeCount returns the number of edges.
func (g *Graph) EdgeCount() int { return len(g.adjacency.Neighbours) / 2 }

// LoopCount returns the number of edges that join a node to itself.
func (g *Graph) LoopCount() int { return g.loops }

// Directed reports whether edges have a direction.
func (g *Graph) Directed() bool { return g.adjacency.Directed }

// Bipartite reports whether the nodes are of two kinds, with edges only between the kinds.
func (g *Graph) Bipartite() bool { return g.bipartite }

// Side returns a node's kind, 0 or 1. It is 0 unless the graph is bipartite.
func (g *Graph) Side(node int) int {
	if node < g.firstSide {
		return 0
	}
	return 1
}

// SideCounts returns the number of nodes of each kind.
func (g *Graph) SideCounts() [2]int { return [2]int{g.firstSide, g.names.count() - g.firstSide} }

// Name returns a node's name.
func (g *Graph) Name(node int) string { return g.names.at(node) }

// Find returns the node with the given name on the given side, which is 0
// unless the graph is bipartite.
func (g *Graph) Find(name string, side int) (node int, ok bool) {
	first, count := 0, g.firstSide
	if side != 0 {
		first, count = g.firstSide, g.NodeCount()-g.firstSide
	}
	i, ok := sort.Find(count, func(i int) int { return compareNames(name, g.Name(first+i)) })
	return first + i, ok
}

// Degree returns the number of edge ends at a node; a loop has two.
func (g *Graph) Degree(node int) int { return len(g.adjacency.Of(node)) }

// DegreeStats sums up the degrees of the nodes that have an edge.
type DegreeStats struct {
	Min, Max int // d_min and d_max
	Mean     float64
	// Isolated counts the other nodes.
	Isolated int
}

// Degrees returns the degree statistics, in time proportional to the nodes.
func (g *Graph) Degrees() DegreeStats {
	var stats DegreeStats
	for node := range g.NodeCount() {
		degree := g.Degree(node)
		if degree == 0 {
			stats.Isolated++
		} else if stats.Min == 0 || degree < stats.Min {
			stats.Min = degree
		}
		stats.Max = max(stats.Max, degree)
	}
	if stats.Max > 0 {
		stats.Mean = 2 * float64(g.EdgeCount()) / float64(g.NodeCount()-stats.Isolated)
	}
	return stats
}

// Out returns the nodes that a node's edges lead to.
func (g *Graph) Out(node int) []int32 { return g.adjacency.Run(node << g.adjacency.Shift()) }

// In returns the nodes whose edges lead to a node. It equals Out in an undirected graph.
func (g *Graph) In(node int) []int32 {
	return g.adjacency.Run((node+1)<<g.adjacency.Shift() - 1)
}

// HasEdge reports whether an edge leads from one node to the other.
func (g *Graph) HasEdge(from, to int) bool {
	_, ok := slices.BinarySearch(g.Out(from), int32(to))
	return ok
}

// Adjacency returns the compressed neighbour lists.
func (g *Graph) Adjacency() Adjacency { return g.adjacency }

// Edges yields every edge with its number, which indexes the columns.
func (g *Graph) Edges() iter.Seq2[int, Edge] {
	return func(yield func(int, Edge) bool) {
		number := 0
		for node := range g.NodeCount() {
			for _, to := range g.ownedBy(node) {
				if !yield(number, Edge{int32(node), to}) {
					return
				}
				number++
			}
		}
	}
}

// ownedBy returns the far ends of the edges whose From is the node.
func (g *Graph) ownedBy(node int) []int32 {
	out := g.Out(node)
	if g.Directed() {
		return out
	}
	first, _ := slices.BinarySearch(out, int32(node))
	last := first
	for last < len(out) && int(out[last]) == node {
		last++
	}
	return out[(first+last)/2:] // a loop stands twice
}

// Values returns the edges' values, or nil if they have none.
func (g *Graph) Values() *Column { return g.values }

// Covariates returns the explanatory columns of the edges.
func (g *Graph) Covariates() []Column { return g.covariates }

// Layers returns each edge's kind of tie, as a categorical column, or nil if all are of one kind.
func (g *Graph) Layers() *Column { return g.layers }

// Windows returns the number of each edge's window of time, or nil if the edges have none.
func (g *Graph) Windows() *Column { return g.windows }

// Linked reports whether the last layer links copies of nodes; see [EdgeList].
func (g *Graph) Linked() bool { return g.linked }

// Layered reports whether the edges have layers or windows.
func (g *Graph) Layered() bool { return g.layers != nil || g.windows != nil }

// Attributes returns the descriptive columns of the nodes.
func (g *Graph) Attributes() []Attribute { return g.attributes }

// Line returns the line of the input on which an edge stood, or 0 if that is unknown.
func (g *Graph) Line(edge int) int {
	if g.lines == nil {
		return 0
	}
	return int(g.lines[edge])
}
