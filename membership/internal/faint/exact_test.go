package faint

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
)

func mustWire(t *testing.T, g *graph.Graph) *wiring {
	t.Helper()
	w, err := newWiring(t.Context(), g)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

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
	w := mustWire(t, g)
	for _, against := range []float32{1, -1} {
		var steps []graph.Edge // along an edge, then against it
		for node := range w.nodes {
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
		got, want := eigenvalueSizes(t, newSubspace(w, against, 8, nil, 1).iterate(t.Context(), 100)), eigenvalueSizes(t, full)
		for i := range 2 {
			if math.Abs(got[i]/want[i]-1) > 0.005 {
				t.Errorf("against %v: eigenvalue %d has size %v, want %v", against, i, got[i], want[i])
			}
		}
	}
}

// Where memberships are certain, the sum over partitions has one term.
func TestEvidenceOfCertainBlocksIsTheirLikelihood(t *testing.T) {
	for _, directed := range []bool{false, true} {
		g, truth := planted.Spec{Nodes: 900, Blocks: 3, Degree: 40, Noise: 0.1, Tail: 6, Directed: directed}.Graph()
		w := mustWire(t, g)
		b := newBelief(newParameters(w, []int{3}, false), w.numberEdges(), truth)
		if err := b.converge(t.Context(), math.Inf(-1)); err != nil {
			t.Fatal(err)
		}
		var pairs [3][3]float64
		var from, to [3]float64
		for node, r := range truth {
			for _, other := range w.Run(node << w.Shift()) {
				pairs[r][truth[other]]++
				from[r]++
				to[truth[other]]++
			}
		}
		ends := from[0] + from[1] + from[2]
		want := -900*math.Log(3) - float64(w.edges())
		for r, row := range pairs {
			for s, count := range row {
				want += count * math.Log(count*ends/from[r]/to[s]) * float64(w.edges()) / ends
			}
		}
		if got := b.evidence + b.penalty(); math.Abs(got-want) > 0.1 {
			t.Errorf("directed %v: log likelihood %v, want %v", directed, got, want)
		}
	}
}
