package graph

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	gonum "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/iterator"
	"gonum.org/v1/gonum/graph/simple"
)

// FromGonum copies a gonum graph, naming each node by its ID. The graph is
// directed if src has a To method, as gonum's Directed has. Weights become
// values, and each line of a multigraph becomes an edge.
func FromGonum(src gonum.Graph) (*Graph, error) {
	if src == nil {
		return nil, errors.New("graph: the gonum graph is nil")
	}
	nodes := gonum.NodesOf(src.Nodes())
	list := EdgeList{Names: make([]string, len(nodes))}
	_, list.Directed = src.(gonum.Directed)
	index := make(map[int64]int32, len(nodes))
	for i, node := range nodes {
		list.Names[i], index[node.ID()] = strconv.FormatInt(node.ID(), 10), int32(i)
	}
	var weights []float64
	for i, node := range nodes {
		for targets := src.From(node.ID()); targets.Next(); {
			target := targets.Node().ID()
			j, ok := index[target]
			if !ok {
				return nil, errors.New("graph: an edge of the gonum graph leads to a node that it does not list")
			}
			if list.Directed || node.ID() <= target {
				for weights = appendWeights(weights, src, node.ID(), target); len(list.Edges) < len(weights); {
					list.Edges = append(list.Edges, Edge{int32(i), j})
				}
			}
		}
	}
	if slices.ContainsFunc(weights, func(w float64) bool { return !math.IsNaN(w) }) {
		list.Values = &Column{Name: "weight", Numbers: weights}
	}
	g, err := Build(context.Background(), list, 0)
	if err != nil {
		return nil, err
	}
	g.gonumNodes = make([]gonum.Node, len(nodes))
	for i, node := range nodes {
		at, _ := g.Find(list.Names[i], 0)
		g.gonumNodes[at] = node
	}
	return g, nil
}

// appendWeights adds one weight for each edge between two nodes, NaN where there is none.
func appendWeights(weights []float64, src gonum.Graph, from, to int64) []float64 {
	switch src := src.(type) {
	case gonum.WeightedMultigraph:
		for lines := src.WeightedLines(from, to); lines.Next(); {
			weights = append(weights, lines.WeightedLine().Weight())
		}
	case gonum.Multigraph:
		for lines := src.Lines(from, to); lines.Next(); {
			weights = append(weights, math.NaN())
		}
	case gonum.Weighted:
		weights = append(weights, src.WeightedEdge(from, to).Weight())
	default:
		weights = append(weights, math.NaN())
	}
	return weights
}

// GonumNode returns the node that FromGonum was given or, in a graph from
// elsewhere, one whose ID is the node's number.
func (g *Graph) GonumNode(node int) gonum.Node {
	if g.gonumNodes == nil {
		return simple.Node(node)
	}
	return g.gonumNodes[node]
}

// Gonum returns a view of the graph for gonum's algorithms, with the nodes that
// GonumNode gives. It is a gonum Directed or Undirected, and is Weighted: a
// pair's weight is the sum over its edges, each counting as its numeric value
// or, for want of one, as 1.
func (g *Graph) Gonum() gonum.Graph {
	v := view{g: g}
	if g.values != nil && g.values.Levels == nil {
		v.weights = g.values.Numbers
	}
	if g.Directed() {
		return directedView{v}
	}
	return undirectedView{v}
}

type view struct {
	g       *Graph
	weights []float64
}

type directedView struct{ view }

type undirectedView struct{ view }

func (v view) find(id int64) (int, bool) {
	if v.g.gonumNodes != nil {
		return v.g.Find(strconv.FormatInt(id, 10), 0)
	}
	return int(id), id >= 0 && id < int64(v.g.NodeCount())
}

func (v view) Node(id int64) gonum.Node {
	if node, ok := v.find(id); ok {
		return v.g.GonumNode(node)
	}
	return nil
}

func (v view) Nodes() gonum.Nodes {
	if v.g.NodeCount() == 0 {
		return gonum.Empty
	}
	return iterator.NewImplicitNodes(0, v.g.NodeCount(), v.g.GonumNode)
}

func (v view) From(id int64) gonum.Nodes { return v.neighbours(id, v.g.Out) }

func (v view) neighbours(id int64, of func(int) []int32) gonum.Nodes {
	node, ok := v.find(id)
	if !ok || len(of(node)) == 0 {
		return gonum.Empty
	}
	var nodes []gonum.Node
	for _, neighbour := range slices.Compact(slices.Clone(of(node))) {
		nodes = append(nodes, v.g.GonumNode(int(neighbour)))
	}
	return iterator.NewOrderedNodes(nodes)
}

func (v view) HasEdgeBetween(x, y int64) bool { return v.Edge(x, y) != nil || v.Edge(y, x) != nil }

func (v view) Edge(from, to int64) gonum.Edge { return v.WeightedEdge(from, to) }

func (v view) WeightedEdge(fromID, toID int64) gonum.WeightedEdge {
	from, hasFrom := v.find(fromID)
	to, hasTo := v.find(toID)
	if !hasFrom || !hasTo || !v.g.HasEdge(from, to) {
		return nil
	}
	a, out := &v.g.adjacency, v.g.Out(from)
	weight := 0.0
	for i, _ := slices.BinarySearch(out, int32(to)); i < len(out) && int(out[i]) == to; i++ {
		value := math.NaN()
		if v.weights != nil {
			value = v.weights[a.Edges[int(a.Starts[from<<a.Shift()])+i]]
		}
		if math.IsNaN(value) {
			value = 1
		}
		weight += value
	}
	if from == to && !a.Directed {
		weight /= 2 // a loop stands twice
	}
	return simple.WeightedEdge{F: v.g.GonumNode(from), T: v.g.GonumNode(to), W: weight}
}

func (v view) Weight(from, to int64) (float64, bool) {
	if e := v.WeightedEdge(from, to); e != nil {
		return e.Weight(), true
	}
	return 0, from == to
}

func (v directedView) HasEdgeFromTo(from, to int64) bool { return v.Edge(from, to) != nil }

func (v directedView) To(id int64) gonum.Nodes { return v.neighbours(id, v.g.In) }

func (v undirectedView) EdgeBetween(x, y int64) gonum.Edge { return v.Edge(x, y) }

func (v undirectedView) WeightedEdgeBetween(x, y int64) gonum.WeightedEdge {
	return v.WeightedEdge(x, y)
}
