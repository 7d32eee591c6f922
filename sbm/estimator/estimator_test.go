package estimator

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/vrsgd"
)

func atTruth(t *testing.T, spec planted.Spec, structure membership.Structure, pinned bool) (*graph.Graph, *Network) {
	g, truth := spec.Graph()
	settings := membership.SamplerSettings{Pinned: slices.Repeat([]bool{pinned}, len(truth))}
	n, err := New(g, membership.Model{Structure: structure}, membership.Partition{Blocks: truth, Count: spec.Blocks}, settings)
	if err != nil {
		t.Fatal(err)
	}
	return g, n
}

func forEachModel(do func(structure membership.Structure, directed bool)) {
	do(membership.Assortative, false)
	for _, directed := range []bool{false, true} {
		do(membership.DegreeCorrected, directed)
		do(membership.Plain, directed)
	}
}

func TestNodeGradientsSumToTheWhole(t *testing.T) {
	forEachModel(func(structure membership.Structure, directed bool) {
		g, n := atTruth(t, planted.Spec{Nodes: 300, Blocks: 3, Degree: 3, Noise: 0.4, Directed: directed}, structure, true)
		schedule := vrsgd.ClassSchedule(g.NodeCount(), g.Degree, vrsgd.DefaultAlpha)
		problem := n.Problem(t.Context(), schedule)
		var everyNode []vrsgd.Item
		for node := range g.NodeCount() {
			if g.Degree(node) > 0 {
				everyNode = append(everyNode, vrsgd.Item{Index: node, Weight: 1 / schedule.Units()})
			}
		}
		theta := slices.Clone(problem.Start)
		theta[0] += 0.5
		got, want := make([]float64, len(theta)), make([]float64, len(theta))
		problem.Model.Draw(theta, everyNode, nil)
		problem.Model.Gradient(got, theta)
		problem.FullGradient(want, theta)
		for i := range got {
			if math.Abs(got[i]-want[i]) > 1e-12 || (want[i] > 1e-12) != (i == 0) {
				t.Errorf("%s, directed %v: the nodes give %v and the totals %v, which is positive only where θ is too high", structure, directed, got, want)
			}
		}
	})
}

func TestDescentReturnsFromAPoorStart(t *testing.T) {
	forEachModel(func(structure membership.Structure, directed bool) {
		for _, fromTotals := range []bool{true, false} {
			g, n := atTruth(t, planted.Spec{Nodes: 3000, Blocks: 2, Degree: 20, Noise: 0.3, Directed: directed}, structure, false)
			problem := n.Problem(t.Context(), n.Batched(vrsgd.ClassSchedule(g.NodeCount(), g.Degree, vrsgd.DefaultAlpha)))
			want, rng := slices.Clone(problem.Start), rand.New(rand.NewPCG(1, 1))
			for i := range problem.Start {
				problem.Start[i] += 0.2 + 0.1*rng.Float64()
			}
			if !fromTotals {
				problem.FullGradient = nil
			}
			result, err := vrsgd.Minimize(t.Context(), problem, vrsgd.Settings{MaxMove: MaxMove, Tolerance: 0.01})
			if err != nil {
				t.Fatal(err)
			}
			if !result.Converged || !slices.EqualFunc(result.Theta, want, func(a, b float64) bool { return math.Abs(a-b) < 0.05 }) {
				t.Errorf("%s, directed %v, totals %v: θ = %v, converged %v; want %v", structure, directed, fromTotals, result.Theta, result.Converged, want)
			}
		}
	})
}

func TestDiagnosisTellsDriftFromNoise(t *testing.T) {
	diagnose := func(next func(sweep int, last float64) float64) diagnosis {
		var tr trace
		last := make([]float64, 200)
		for sweep := range 400 {
			tr.begin(len(last))
			for i := range last {
				last[i] = next(sweep, last[i])
				tr.set(i, last[i], 1)
			}
		}
		return tr.diagnose()
	}
	rng := rand.New(rand.NewPCG(2, 2))
	// An autoregression with coefficient a has a correlation time of (1 + a)/(1 − a).
	if d := diagnose(func(_ int, last float64) float64 { return 0.6*last + rng.NormFloat64() }); d.drift > 0.1 || math.Abs(d.correlation-4) > 0.6 {
		t.Errorf("a steady run gave %+v", d)
	}
	if d := diagnose(func(sweep int, _ float64) float64 { return float64(sweep)/100 + rng.NormFloat64()/2 }); d.drift <= maxDrift {
		t.Errorf("a drifting run gave %+v", d)
	}
}
