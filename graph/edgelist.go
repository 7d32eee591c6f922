package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Limits on the size of a graph.
const (
	MaxNodes = 500_000_000
	MaxEdges = 1_000_000_000
)

// EdgeList describes a graph in bulk, with nodes and edges in any order.
type EdgeList struct {
	Directed bool
	// Names holds each node's name, distinct within a side.
	Names []string
	// Sides, where not nil, makes the graph bipartite and holds 0 or 1 for each node.
	Sides []uint8
	// Edges index Names.
	Edges      []Edge
	Values     *Column
	Covariates []Column
	// Lines optionally holds each edge's line in its file, for error messages.
	Lines      []int32
	Attributes []Attribute
}

// New builds a graph from a list, which it does not change.
func New(list EdgeList) (*Graph, error) {
	if err := list.validate(); err != nil {
		return nil, err
	}
	g := &Graph{bipartite: list.Sides != nil}
	order := indices(len(list.Names))
	slices.SortFunc(order, list.compareNodes)
	rank := make([]int32, len(order))
	for i, node := range order {
		if i > 0 && list.compareNodes(order[i-1], node) == 0 {
			return nil, fmt.Errorf("graph: two nodes are named %q", list.Names[node])
		}
		rank[node] = int32(i)
		if list.side(node) == 0 {
			g.firstSide++
		}
	}
	g.names = pick(list.Names, order)
	for _, a := range list.Attributes {
		g.attributes = append(g.attributes, Attribute{a.Name, pick(a.Texts, order)})
	}
	edges := make([]Edge, len(list.Edges))
	for i, e := range list.Edges {
		e = Edge{rank[e.From], rank[e.To]}
		if !list.Directed && e.From > e.To {
			e.From, e.To = e.To, e.From
		}
		edges[i] = e
	}
	edgeOrder := indices(len(edges))
	columns := list.columns()
	slices.SortFunc(edgeOrder, func(a, b int32) int {
		c := cmp.Or(cmp.Compare(edges[a].From, edges[b].From), cmp.Compare(edges[a].To, edges[b].To))
		for i := 0; c == 0 && i < len(columns); i++ {
			c = cmp.Compare(columns[i].Numbers[a], columns[i].Numbers[b])
		}
		return c
	})
	g.link(pick(edges, edgeOrder), list.Directed, len(columns) > 0)
	for i, c := range columns {
		columns[i].Numbers = pick(c.Numbers, edgeOrder)
	}
	if list.Values != nil {
		g.values, columns = &columns[0], columns[1:]
	}
	g.covariates = columns
	if list.Lines != nil {
		g.lines = pick(list.Lines, edgeOrder)
	}
	return g, nil
}

// link fills the adjacency from sorted edges, which leaves each run sorted.
func (g *Graph) link(edges []Edge, directed, numbered bool) {
	a := Adjacency{Directed: directed, Neighbours: make([]int32, 2*len(edges))}
	shift := a.Shift()
	starts := make([]uint32, len(g.names)<<shift+2)
	for _, e := range edges {
		starts[e.From<<shift+2]++
		starts[e.To<<shift+int32(shift)+2]++
		if e.From == e.To {
			g.loops++
		}
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	if numbered {
		a.Edges = make([]int32, len(a.Neighbours))
	}
	put := func(run, neighbour int32, edge int) {
		a.Neighbours[starts[run+1]] = neighbour
		if numbered {
			a.Edges[starts[run+1]] = int32(edge)
		}
		starts[run+1]++
	}
	for i, e := range edges {
		put(e.From<<shift, e.To, i)
		put(e.To<<shift+int32(shift), e.From, i)
	}
	a.Starts = starts[:len(starts)-1]
	g.adjacency = a
}

func (list *EdgeList) validate() error {
	nodes, edges := len(list.Names), len(list.Edges)
	if nodes > MaxNodes || edges > MaxEdges {
		return fmt.Errorf("graph: %d nodes and %d edges are past the limit of %d and %d", nodes, edges, MaxNodes, MaxEdges)
	}
	if list.Sides != nil && len(list.Sides) != nodes || list.Lines != nil && len(list.Lines) != edges {
		return errors.New("graph: Sides must match Names, and Lines must match Edges")
	}
	for _, c := range list.columns() {
		if len(c.Numbers) != edges {
			return fmt.Errorf("graph: column %q has %d values for %d edges", c.Name, len(c.Numbers), edges)
		}
	}
	for _, a := range list.Attributes {
		if len(a.Texts) != nodes {
			return fmt.Errorf("graph: attribute %q has %d values for %d nodes", a.Name, len(a.Texts), nodes)
		}
	}
	for i, e := range list.Edges {
		if min(e.From, e.To) < 0 || int(max(e.From, e.To)) >= nodes {
			return fmt.Errorf("graph: edge %d has an end that is not a node", i)
		}
		if list.Sides != nil && list.side(e.From) == list.side(e.To) {
			return fmt.Errorf("graph: edge %q–%q stays on one side of a bipartite graph", list.Names[e.From], list.Names[e.To])
		}
	}
	return nil
}

func (list *EdgeList) columns() []Column {
	if list.Values == nil {
		return slices.Clone(list.Covariates)
	}
	return append([]Column{*list.Values}, list.Covariates...)
}

func (list *EdgeList) side(node int32) uint8 {
	if list.Sides == nil {
		return 0
	}
	return min(list.Sides[node], 1)
}

func (list *EdgeList) compareNodes(a, b int32) int {
	return cmp.Or(cmp.Compare(list.side(a), list.side(b)), compareNames(list.Names[a], list.Names[b]))
}

// compareNames puts shorter names first, so that numbers sort as numbers.
func compareNames(a, b string) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}

func indices(n int) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(i)
	}
	return all
}

func pick[T any](from []T, order []int32) []T {
	picked := make([]T, len(order))
	for i, j := range order {
		picked[i] = from[j]
	}
	return picked
}
