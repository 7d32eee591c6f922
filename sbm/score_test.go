package sbm_test

import (
	"math"
	"strings"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/sbm"
)

// The expected values are scikit-learn's.
func TestSimilarityOf(t *testing.T) {
	for _, c := range []struct {
		a, b     []int32
		nmi, ari float64
	}{
		{[]int32{0, 0, 1, 1}, []int32{7, 7, 3, 3}, 1, 1},
		{[]int32{0, 0, 0}, []int32{1, 1, 1}, 1, 1},
		{[]int32{0, 0, 0, 0}, []int32{0, 1, 2, 3}, 0, 0},
		{[]int32{0, 0, 1, 1}, []int32{0, 1, 0, 1}, 0, -0.5},
		{[]int32{0, 0, 1, 2, -1, 5}, []int32{0, 0, 1, 1, 4, -1}, 0.8, 4.0 / 7},
		{[]int32{0, 0, 0, 1, 1, 1}, []int32{0, 0, 1, 1, 2, 2}, 0.5158037429793888, 0.24242424242424243},
	} {
		got, err := sbm.SimilarityOf(c.a, c.b)
		if err != nil || !(math.Abs(got.NMI-c.nmi) < 1e-12 && math.Abs(got.ARI-c.ari) < 1e-12) {
			t.Errorf("%v and %v: got %+v, %v; want %v and %v", c.a, c.b, got, err, c.nmi, c.ari)
		}
	}
	for _, b := range [][]int32{{0}, {0, -1}} {
		if _, err := sbm.SimilarityOf([]int32{-1, 0}, b); err == nil {
			t.Errorf("%v was accepted", b)
		}
	}
}

func TestScoreOfAFitIsItsDescriptionLength(t *testing.T) {
	g, _ := planted.Spec{Nodes: 400, Blocks: 16, Degree: 14, Noise: 0.1, Seed: 1}.Graph()
	for _, options := range []sbm.Options{{}, {Structure: sbm.Plain}, {Structure: sbm.Assortative}, {Nested: true}} {
		fit, err := sbm.Fit(t.Context(), g, options)
		if err != nil {
			t.Fatal(err)
		}
		levels := [][]int32{fit.Partition}
		for _, parents := range fit.Parents {
			var level []int32
			for _, group := range levels[len(levels)-1] {
				level = append(level, parents[group])
			}
			levels = append(levels, level)
		}
		score, err := sbm.Score(t.Context(), g, options, levels[0], levels[1:]...)
		if err != nil || math.Abs(score.DescriptionLength-fit.DescriptionLength) > 1e-6 {
			t.Errorf("%+v: scored %+v, %v; the fit has %v", options, score, err, fit.DescriptionLength)
		}
	}
}

func TestScoreRefusesWhatIsNoPartition(t *testing.T) {
	g, err := graph.New(graph.EdgeList{Names: []string{"a", "b", "c"}, Edges: []graph.Edge{{From: 0, To: 1}, {From: 1, To: 2}}})
	if err != nil {
		t.Fatal(err)
	}
	for want, levels := range map[string][][]int32{
		"2 labels for 3 nodes":  {{0, 1}},
		`node "b" has no block`: {{0, -1, 1}},
		`node "c" is parted`:    {{0, 1, 1}, {0, 0, 1}},
	} {
		if _, err := sbm.Score(t.Context(), g, sbm.Options{Nested: true}, levels[0], levels[1:]...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
