package faint

import (
	"math"
	"slices"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/internal/parallel"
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
		b := newBelief(newParameters(w, []int{3}, model.Model{}), newSchedule(w), truth, nil)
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

func TestRoundsHoldEachNodeOnceAndNoNeighbours(t *testing.T) {
	g, _ := planted.Spec{Nodes: 3000, Blocks: 2, Degree: 9, Noise: 0.3, Tail: 1.8, Directed: true}.Graph()
	w := mustSimplify(t, g)
	s, roundOf := newSchedule(w), map[int32]int{}
	for number, round := range s.rounds {
		for _, node := range round {
			roundOf[node] = number
		}
	}
	if listed := len(slices.Concat(s.rounds...)); listed != w.nodes || len(roundOf) != w.nodes {
		t.Fatalf("the rounds list %d nodes, %d of them distinct, of %d", listed, len(roundOf), w.nodes)
	}
	for node, round := range roundOf {
		for _, other := range w.Of(int(node)) {
			if round == roundOf[other] || (s.later(node, other) == node) != (round > roundOf[other]) {
				t.Fatalf("neighbours %d and %d have rounds %d and %d", node, other, round, roundOf[other])
			}
		}
	}
}

func TestThreadsDoNotChangeTheBelief(t *testing.T) {
	g, truth := planted.Spec{Nodes: 30_000, Blocks: 3, Degree: 4, Noise: 0.3}.Graph()
	w, pool := mustSimplify(t, g), parallel.NewPool(0)
	defer pool.Close()
	var beliefs []*belief
	for _, pool := range []*parallel.Pool{nil, pool} {
		b := newBelief(newParameters(w, []int{3}, model.Model{}), newSchedule(w), truth, pool)
		b.sweep(t.Context())
		b.sweep(t.Context())
		beliefs = append(beliefs, b)
	}
	if beliefs[0].evidence != beliefs[1].evidence || !slices.Equal(beliefs[0].marginals, beliefs[1].marginals) {
		t.Error("the beliefs differ")
	}
}
