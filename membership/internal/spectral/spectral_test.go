package spectral

import (
	"cmp"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/modeltest"
	"github.com/netfit/netfit/internal/model/planted"
)

func eigenvalueSizes(t *testing.T, m *mat.Dense) []float64 {
	t.Helper()
	var eigen mat.Eigen
	if !eigen.Factorize(m, mat.EigenNone) {
		t.Fatal("no eigenvalues")
	}
	var sizes []float64
	for _, value := range eigen.Values(nil) {
		sizes = append(sizes, cmplx.Abs(value))
	}
	slices.SortFunc(sizes, func(a, b float64) int { return cmp.Compare(b, a) })
	return sizes
}

func TestSubspaceHasTheEigenvaluesOfTheEdgeMatrix(t *testing.T) {
	g, _ := planted.Spec{Nodes: 45, Blocks: 3, Degree: 8, Noise: 0.05, Shape: planted.Roles, Directed: true}.Graph()
	edges := g.EdgeList() // the walk needs a graph without replies
	edges.Edges = slices.DeleteFunc(edges.Edges, func(e graph.Edge) bool { return e.From >= e.To && g.HasEdge(int(e.To), int(e.From)) })
	g, err := graph.New(edges)
	if err != nil {
		t.Fatal(err)
	}
	w := Walk{Adjacency: g.Adjacency(), Stream: 1}
	for _, against := range []float32{1, -1} {
		var steps []graph.Edge // along an edge, then against it
		for node := range g.NodeCount() {
			for _, to := range w.Run(2 * node) {
				steps = append(steps, graph.Edge{From: int32(node), To: to}, graph.Edge{From: to, To: int32(node)})
			}
		}
		full := mat.NewDense(len(steps), len(steps), nil)
		for i, first := range steps {
			for j, second := range steps {
				if first.To == second.From && second.To != first.From {
					full.Set(i, j, []float64{1, float64(against)}[j%2])
				}
			}
		}
		_, operator := NonBacktracking{Walk: w, Flow: against < 0}.iterate(t.Context(), 8, 100)
		got, want := eigenvalueSizes(t, operator), eigenvalueSizes(t, full)
		for i := range 2 {
			if math.Abs(got[i]/want[i]-1) > 0.005 {
				t.Errorf("against %v: eigenvalue %d has size %v, want %v", against, i, got[i], want[i])
			}
		}
	}
}

func TestEmbeddingShowsOnlyWhatTheBlocksDoNot(t *testing.T) {
	for seed := range uint64(4) {
		spec := planted.Spec{Nodes: 6000, Blocks: 4, Degree: 12, Noise: 0.5, Tail: float64(seed%2) * 2, Seed: seed}
		g, truth := spec.Graph()
		spec.Noise = 1
		noise, _ := spec.Graph()
		patterned := func(g *graph.Graph, labels []uint16) bool {
			_, found := Walk{Adjacency: g.Adjacency()}.Embed(t.Context(), labels, spec.Blocks)
			return found
		}
		if one := make([]uint16, spec.Nodes); !patterned(g, one) || patterned(noise, one) || patterned(g, bulk.Converted[uint16](truth)) {
			t.Errorf("seed %d: patterns in blocks %t, in noise %t, past the true blocks %t",
				seed, patterned(g, one), patterned(noise, one), patterned(g, bulk.Converted[uint16](truth)))
		}
	}
}

func TestEachSideGetsAllTheAxes(t *testing.T) {
	g, _ := planted.Spec{Shape: planted.Bipartite, Nodes: 4000, Blocks: 32, Degree: 30, Noise: 0.2, Seed: 1}.Graph()
	// flatness is how many times as wide the first side's places lie one way as another.
	flatness := func(secondSide int) float64 {
		places, _ := Walk{Adjacency: g.Adjacency(), SecondSide: secondSide}.Embed(t.Context(), make([]uint16, g.NodeCount()), 1)
		points := mat.NewDense(g.SideCounts()[0], places.Width, nil)
		points.Apply(func(node, axis int, _ float64) float64 { return float64(places.At(node)[axis]) }, points)
		return mat.Cond(points, 2)
	}
	if own, shared := flatness(g.SideCounts()[1]), flatness(0); own > shared/2 {
		t.Errorf("a side's flatness is %.1f on its own axes, and %.1f on shared ones", own, shared)
	}
}

func TestNoiseBetweenUnequalSidesShowsNoPattern(t *testing.T) {
	for _, c := range []struct{ first, second, degree int }{{3000, 200, 8}, {10000, 500, 8}, {10000, 3000, 10}, {4000, 1000, 20}} {
		rng, list := rand.New(rand.NewPCG(1, 1)), graph.EdgeList{}
		for edge := range c.first * c.degree {
			list.Edges = append(list.Edges, graph.Edge{From: int32(edge % c.first), To: int32(c.first + rng.IntN(c.second))})
		}
		sides := append(make([]uint16, c.first), slices.Repeat([]uint16{1}, c.second)...)
		walk := Walk{Adjacency: modeltest.GraphOf(t, len(sides), list).Adjacency(), SecondSide: c.second}
		if _, patterned := walk.Embed(t.Context(), sides, 2); patterned {
			t.Errorf("noise between %d and %d nodes shows a pattern", c.first, c.second)
		}
	}
}
