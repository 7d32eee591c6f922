package graph

import "github.com/netfit/netfit/internal/bulk"

// Filter returns the graph with only the edges that keep accepts, which it
// asks about once each, in order. Nodes keep their numbers.
func (g *Graph) Filter(keep func(edge int) bool) *Graph {
	edges, kept := make([]Edge, 0, g.EdgeCount()), []int32(nil)
	hasColumns := g.adjacency.Edges != nil || g.lines != nil
	for i, e := range g.Edges() {
		if !keep(i) {
			continue
		}
		edges = append(edges, e)
		if hasColumns {
			kept = append(kept, int32(i))
		}
	}
	filtered := *g
	filtered.loops = 0
	var runner bulk.Runner // has no context, and so no errors
	filtered.pickColumns(runner, g.columnList(), kept)
	_ = filtered.link(runner, edges, g.Directed(), g.adjacency.Edges != nil)
	return &filtered
}

// Pick returns the graph with the given edges, whose numbers must rise. It is otherwise as Filter.
func (g *Graph) Pick(edges []int32) *Graph {
	return g.Filter(func(edge int) bool {
		next := len(edges) > 0 && int(edges[0]) == edge
		if next {
			edges = edges[1:]
		}
		return next
	})
}

// WithoutLayers returns the graph with no layers and no windows. It shares g's memory.
func (g *Graph) WithoutLayers() *Graph {
	pooled := *g
	pooled.layers, pooled.windows, pooled.linked = nil, nil, false
	return &pooled
}

// WithoutValues returns the graph with no values and no covariates. It shares g's memory.
func (g *Graph) WithoutValues() *Graph {
	bare := *g
	if bare.values, bare.covariates = nil, nil; !g.Layered() {
		bare.adjacency.Edges = nil
	}
	return &bare
}

// WithNumbers returns the graph with the given numbers, one for each edge, as its values.
// Values that g has keep their name and levels. It shares g's memory and the numbers.
func (g *Graph) WithNumbers(numbers []float64) *Graph {
	changed, values := *g, Column{Name: "weight"}
	if g.values != nil {
		values = *g.values
	}
	values.Numbers, changed.values = numbers, &values
	if g.adjacency.Edges == nil {
		edges := make([]Edge, 0, g.EdgeCount())
		for _, e := range g.Edges() {
			edges = append(edges, e)
		}
		changed.loops = 0
		_ = changed.link(bulk.Runner{}, edges, g.Directed(), true) // the runner has no context, and so no errors
	}
	return &changed
}
