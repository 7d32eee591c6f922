package graph

import "math"

// Builder collects nodes and edges by name. The zero value is ready, and makes
// an undirected graph. Set its fields before adding to it.
type Builder struct {
	Directed bool
	// Bipartite puts each edge's first node on side 0 and its second on side 1.
	Bipartite bool

	nodes  map[sidedName]int32
	names  []string
	sides  []uint8
	edges  []Edge
	values []float64
}

type sidedName struct {
	name string
	side uint8
}

// AddNode adds a node, unless it is there already. The side, 0 or 1, matters
// only in a bipartite graph.
func (b *Builder) AddNode(name string, side int) { b.node(name, side) }

// AddEdge adds an edge and its nodes. Adding it again makes a repeated edge.
// If other edges have values, this one's is unknown.
func (b *Builder) AddEdge(from, to string) {
	b.edges = append(b.edges, Edge{b.node(from, 0), b.node(to, 1)})
	if b.values != nil {
		b.values = append(b.values, math.NaN())
	}
}

// AddValuedEdge adds an edge with a value; NaN stands for an unknown one.
func (b *Builder) AddValuedEdge(from, to string, value float64) {
	b.AddEdge(from, to)
	for len(b.values) < len(b.edges) {
		b.values = append(b.values, math.NaN())
	}
	b.values[len(b.edges)-1] = value
}

// Graph returns the graph so far. The builder stays usable.
func (b *Builder) Graph() (*Graph, error) {
	list := EdgeList{Directed: b.Directed, Names: b.names, Edges: b.edges}
	if b.Bipartite {
		list.Sides = append([]uint8{}, b.sides...)
	}
	if b.values != nil {
		list.Values = &Column{Name: "weight", Numbers: b.values}
	}
	return New(list)
}

func (b *Builder) node(name string, side int) int32 {
	key := sidedName{name: name}
	if b.Bipartite && side != 0 {
		key.side = 1
	}
	node, ok := b.nodes[key]
	if !ok {
		if b.nodes == nil {
			b.nodes = map[sidedName]int32{}
		}
		node = int32(len(b.names))
		b.nodes[key] = node
		b.names, b.sides = append(b.names, name), append(b.sides, key.side)
	}
	return node
}
