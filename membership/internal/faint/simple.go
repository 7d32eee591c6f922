package faint

import (
	"context"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/random"
)

// nodesPerPoll is how many nodes pass between two looks at the context.
const nodesPerPoll = 1 << 12

// simpleGraph is a graph with at most one edge between two nodes. Loops, repeats and
// replies are cycles too short for the methods here, which would hear a node's
// own echo in them and take it for evidence. Hubs that would expect several
// edges between them are cut loose, since the lack of those would look like blocks.
type simpleGraph struct {
	graph.Adjacency
	nodes int
	// sides holds the range of nodes of each side; there is one unless bipartite.
	sides [][2]int
}

func simplify(ctx context.Context, g *graph.Graph) (*simpleGraph, error) {
	full := g.Adjacency()
	w := &simpleGraph{nodes: g.NodeCount(), sides: [][2]int{{0, g.NodeCount()}}}
	if first := g.SideCounts()[0]; g.Bipartite() {
		w.sides = [][2]int{{0, first}, {first, w.nodes}}
	}
	w.Adjacency = graph.Adjacency{
		Directed:   full.Directed,
		Starts:     make([]uint32, len(full.Starts)),
		Neighbours: make([]int32, 0, len(full.Neighbours)),
	}
	hub := hubs(g)
	for run := range len(full.Starts) - 1 {
		if run%nodesPerPoll == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		node, last := int32(run>>full.Shift()), int32(-1)
		for _, other := range full.Run(run) {
			echoes := other == node || other == last || full.Directed && yields(&full, run, other)
			if !echoes && !hub[node] && !hub[other] {
				w.Neighbours = append(w.Neighbours, other)
			}
			last = other
		}
		w.Starts[run+1] = uint32(len(w.Neighbours))
	}
	return w, nil
}

// hubs marks the nodes without which no pair expects more than one edge from degrees alone.
func hubs(g *graph.Graph) []bool {
	ends, across := 2*g.EdgeCount(), 0
	if g.Bipartite() {
		ends, across = g.EdgeCount(), 1
	}
	var largest [2]int
	for node := range g.NodeCount() {
		largest[g.Side(node)] = max(largest[g.Side(node)], g.Degree(node))
	}
	hub := make([]bool, g.NodeCount())
	for node := range hub {
		degree := g.Degree(node)
		hub[node] = degree*min(degree, largest[g.Side(node)^across]) > ends
	}
	return hub
}

// yields reports whether a directed edge gives way to its reply. A coin
// tossed for the pair picks which stays: a rule would itself make a pattern.
func yields(full *graph.Adjacency, run int, other int32) bool {
	from, to := int32(run/2), other
	if run%2 == 1 {
		from, to = to, from
	}
	if coin := random.Stream(min(from, to)).Fork(uint64(max(from, to))); (from < to) == (coin%2 == 0) {
		return false
	}
	_, replied := slices.BinarySearch(full.Run(run^1), other)
	return replied
}

func (w *simpleGraph) edges() int { return len(w.Neighbours) / 2 }

// endsOn lists each node of a side once for each of its edges.
func (w *simpleGraph) endsOn(side int) []int32 {
	across := w.sides[len(w.sides)-1-side]
	return w.Neighbours[w.Starts[across[0]<<w.Shift()]:w.Starts[across[1]<<w.Shift()]]
}

// branching is the mean number of ways in which a walk can go on without turning
// back. Its square root is the radius of the bulk in a random graph.
func (w *simpleGraph) branching() float64 {
	product := 1.0
	for _, span := range w.sides {
		ends, onward := 0.0, 0.0
		for node := span[0]; node < span[1]; node++ {
			degree := float64(len(w.Of(node)))
			ends, onward = ends+degree, onward+degree*(degree-1)
		}
		product *= onward / max(ends, 1)
	}
	return math.Pow(product, 1/float64(len(w.sides)))
}

// owns reports whether an entry of a run is the one end that stands for its edge.
func (w *simpleGraph) owns(run int, other int32) bool {
	if w.Directed {
		return run%2 == 0
	}
	return int(other) > run
}

// numberEdges returns, for each entry of Neighbours, the number of its edge.
func (w *simpleGraph) numberEdges() []int32 {
	numbers, next, edge := make([]int32, len(w.Neighbours)), slices.Clone(w.Starts), int32(0)
	for run := range len(w.Starts) - 1 {
		for i, other := range w.Run(run) {
			if w.owns(run, other) {
				back := (other+1)<<w.Shift() - 1
				numbers[int(w.Starts[run])+i], numbers[next[back]] = edge, edge
				next[back]++
				edge++
			}
		}
	}
	return numbers
}
