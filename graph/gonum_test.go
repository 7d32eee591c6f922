package graph

import (
	"slices"
	"testing"

	gonum "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/multi"
	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"
)

func TestFromGonum(t *testing.T) {
	bare, weighted := simple.NewUndirectedGraph(), simple.NewWeightedDirectedGraph(0, 0)
	lines, weightedLines := multi.NewDirectedGraph(), multi.NewWeightedUndirectedGraph()
	for i, e := range [][2]simple.Node{{10, -3}, {-3, 10}, {10, 7}, {10, 7}} {
		bare.SetEdge(bare.NewEdge(e[0], e[1]))
		weighted.SetWeightedEdge(weighted.NewWeightedEdge(e[0], e[1], float64(i)))
		lines.SetLine(lines.NewLine(e[0], e[1]))
		weightedLines.SetWeightedLine(multi.WeightedLine{F: e[0], T: e[1], W: float64(i), UID: int64(i)})
	}
	weightedLines.SetWeightedLine(multi.WeightedLine{F: simple.Node(7), T: simple.Node(7), W: 9})
	for _, c := range []struct {
		src  gonum.Graph
		want []string
	}{
		{bare, []string{"-3 10", "10 7"}},
		{weighted, []string{"-3 10 1", "10 -3 0", "10 7 3"}},
		{lines, []string{"-3 10", "10 -3", "10 7", "10 7"}},
		{weightedLines, []string{"-3 10 0", "-3 10 1", "10 7 2", "10 7 3", "7 7 9"}},
	} {
		g, err := FromGonum(c.src)
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(g.EdgeList()); !slices.Equal(got, c.want) || g.GonumNode(0).ID() != 7 {
			t.Errorf("%T gave %q, want %q", c.src, got, c.want)
		}
		if view := g.Gonum(); !view.HasEdgeBetween(7, 10) || view.Edge(7, -3) != nil || view.Node(0) != nil {
			t.Errorf("the view of %T has other edges", c.src)
		}
	}
}

func TestGonumViewServesGonumAlgorithms(t *testing.T) {
	for _, directed := range []bool{false, true} {
		b := Builder{Directed: directed}
		b.AddValuedEdge("a", "b", 1)
		b.AddValuedEdge("a", "b", 0.5)
		b.AddValuedEdge("b", "c", 2)
		b.AddValuedEdge("a", "c", 7)
		b.AddValuedEdge("c", "c", 4)
		g, _ := b.Graph()
		view := g.Gonum()
		_, isDirected := view.(gonum.WeightedDirected)
		_, isUndirected := view.(gonum.WeightedUndirected)
		loop, _ := view.(gonum.Weighted).Weight(2, 2)
		distance := path.DijkstraFrom(g.GonumNode(0), view).WeightTo(2)
		if isDirected != directed || isUndirected == directed || distance != 3.5 || loop != 4 {
			t.Errorf("directed %v: got %v, %v, distance %v, loop %v", directed, isDirected, isUndirected, distance, loop)
		}
	}
}
