package estimator

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/vrsgd"
)

// From a start with a quarter of the nodes misplaced, counting puts far too many edges between the blocks.
func TestTheDescentMakesTheEstimate(t *testing.T) {
	g, truth := planted.Spec{Nodes: 3000, Blocks: 2, Degree: 20, Noise: 0.3, Seed: 1}.Graph()
	start := model.Partition{Blocks: slices.Clone(truth), Count: 2}
	for node := 0; node < len(truth); node += 4 {
		start.Blocks[node] ^= 1
	}
	between := func(blocks []int32) float64 { return counts.CountEdges(g, blocks, 2, nil).Count(0, 1) }
	estimate := func(step float64) (float64, *Run) {
		schedule := vrsgd.ClassSchedule(g.NodeCount(), g.Degree, vrsgd.DefaultAlpha).Scaled(step, 1, 1)
		run, err := Estimate(t.Context(), g, model.Model{}, start, Settings{Schedule: schedule, Length: LengthFor(g, 2, 1, false)})
		if err != nil {
			t.Fatal(err)
		}
		return run.Theta.Edges(slices.Index(run.Pairs, counts.BlockPair{From: 0, To: 1})), run
	}
	if got, run := estimate(1); math.Abs(got/between(truth)-1) > 0.01 || !run.Arrived || !run.Steady {
		t.Errorf("%v edges between the blocks, want %v; arrived %v, steady %v", got, between(truth), run.Arrived, run.Steady)
	}
	if got, run := estimate(1e-12); math.Abs(got/between(start.Blocks)-1) > 1e-6 || run.Arrived {
		t.Errorf("without steps there are %v edges between the blocks, want the start's %v; arrived %v", got, between(start.Blocks), run.Arrived)
	}
}

func TestDiagnosisTellsDriftFromNoise(t *testing.T) {
	diagnose := func(next func(sweep int, last float64) float64) diagnosis {
		var tr trace
		last := make([]model.Measurement, 200)
		for sweep := range 400 {
			for i := range last {
				last[i] = model.Measurement{Estimate: next(sweep, last[i].Estimate), Precision: 1}
			}
			tr.sweeps = append(tr.sweeps, slices.Clone(last))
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
