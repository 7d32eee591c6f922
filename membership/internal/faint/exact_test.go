package faint

import (
	"math"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/planted"
)

func mustSimplify(t *testing.T, g *graph.Graph) *simpleGraph {
	t.Helper()
	w, err := simplify(t.Context(), g)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// Where memberships are certain, the sum over partitions has one term.
func TestEvidenceOfCertainBlocksIsTheirLikelihood(t *testing.T) {
	for _, directed := range []bool{false, true} {
		g, truth := planted.Spec{Nodes: 900, Blocks: 3, Degree: 40, Noise: 0.1, Tail: 6, Directed: directed}.Graph()
		w := mustSimplify(t, g)
		b := newBelief(newParameters(w, []int{3}, model.Model{}), w.numberEdges(), truth)
		b.converge(t.Context(), math.Inf(-1))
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
