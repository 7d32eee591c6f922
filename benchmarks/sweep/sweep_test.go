package sweep

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/netfit/netfit/vrsgd"
)

func tinyPlan() Plan {
	setting := Setting{Nodes: 400, Alpha0: 0.45, Spread: 1, Epsilon: 0.003}
	return Plan{Studies: []Study{{setting, Nodes, []float64{400, 800, 1600}}}, Replicates: 1, MaxPasses: 8}
}

func mustRun(t *testing.T, plan Plan) *Result {
	result, err := Run(t.Context(), plan)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestGraphsHaveTheirDegreesAndAffinities(t *testing.T) {
	g, truth, err := Setting{Nodes: 10_000, Alpha0: 0.25, Spread: 30}.draw(t.Context(), rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		t.Fatal(err)
	}
	if d := g.Degrees(); d.Min != 10 || d.Max != 300 {
		t.Errorf("the degrees are %+v, want 10 to 300", d)
	}
	var ends [blocks][blocks]float64
	for _, e := range g.Edges() {
		ends[truth[e.From]][truth[e.To]]++
		ends[truth[e.To]][truth[e.From]]++
	}
	expected := float64(2*g.EdgeCount()) / (blocks * blocks)
	for r := range int32(blocks) {
		for s := range int32(blocks) {
			if got := ends[r][s] / expected; math.Abs(got/affinity(r, s)-1) > 0.05 {
				t.Errorf("blocks %d and %d have the affinity %v, want %v", r, s, got, affinity(r, s))
			}
		}
	}
}

// The start is far from the planted shares, so only a right posterior leads back to them.
func TestMixedMethodsReachThePlantedShares(t *testing.T) {
	setting := Setting{Nodes: 400, Alpha0: 0.65, Spread: 1, Epsilon: 0.1}
	trial, err := newMixedTrial(t.Context(), setting, rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		t.Fatal(err)
	}
	var second, all float64
	for ends := range slices.Chunk(trial.optimum[:len(trial.optimum)-blocks*blocks], 2) {
		second, all = second+ends[0], all+ends[0]+ends[1]
	}
	if math.Abs(second/all-secondShare) > 0.04 {
		t.Errorf("the mean second share is %v, want %v", second/all, secondShare)
	}
	for _, method := range []Method{Classes, TunedSGD, BatchEM} {
		if cost, err := trial.run(attempt{method: method, step: 1, maxWork: 30 * trial.ends}); err != nil || !cost.Reached || float64(cost.Work) < 2*trial.ends {
			t.Errorf("%s: %+v, %v", method, cost, err)
		}
	}
}

func TestGapIsTheEstimatorsGradientNorm(t *testing.T) {
	trial, err := newTrial(t.Context(), Setting{Nodes: 2000, Alpha0: 0.5, Spread: 1}, 1, 1)
	if err != nil {
		t.Fatal(err)
	}
	s, err := trial.findOptimum(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for i := range s.theta {
		s.theta[i] += 0.02 * float64(i%3-1)
	}
	problem := s.problem(t.Context(), vrsgd.ClassSchedule(2000, trial.graph.Degree, vrsgd.DefaultAlpha))
	gradient, curvature, want := make([]float64, pairs), make([]float64, pairs), 0.0
	problem.FullGradient(gradient, s.theta)
	problem.Curvature(curvature, s.theta)
	for i, g := range gradient {
		want += g * g / curvature[i]
	}
	if got := trial.gap(s); math.Abs(got/want-1) > 0.05 {
		t.Errorf("the gap is %v, and the squared scaled gradient %v", got, want)
	}
}

func TestARunMustStayWithinEpsilon(t *testing.T) {
	for _, c := range []struct {
		gaps []float64 // after 1, 2, 3... units of work
		want Cost
	}{
		{[]float64{2, 1, 1, 1}, Cost{Reached: true, Work: 2}},
		{[]float64{2, 1, 2, 1, 1, 1}, Cost{Reached: true, Work: 4}},
		{[]float64{2, 2, 1, 1, 2}, Cost{Work: 5}},
	} {
		r := referee{epsilon: 1, stay: 2, maxWork: 5}
		for i, gap := range c.gaps {
			if goOn := r.observe(gap, int64(i+1)); goOn != (i+1 < len(c.gaps)) {
				t.Errorf("%v: going on is %v after %d", c.gaps, goOn, i+1)
			}
		}
		if r.cost.Seconds = 0; r.cost != c.want {
			t.Errorf("%v cost %+v, want %+v", c.gaps, r.cost, c.want)
		}
	}
}

func TestSlopesLeaveOutMissedRuns(t *testing.T) {
	r := &Result{Studies: []Study{{Vary: Degree, Values: []float64{1, 2, 4, 8}}}}
	for _, d := range r.Studies[0].Values {
		r.Rows = append(r.Rows, Row{
			Value: d, Start: WrongParameters, Method: Paper,
			Cost: Cost{Reached: d < 8, Work: int64(min(d*d, 20))}, PosteriorDistance: math.Exp(-0.5 * d),
		})
	}
	r.fitSlopes()
	want := []Slope{
		{Curve{0, WrongParameters, Paper, Work}, 2, 0, 1, 3},
		{Curve{0, WrongParameters, Paper, PosteriorDistance}, -0.5, 0, math.Log(2*math.Sqrt(0.7*0.1) + 0.2), 4},
	}
	if diff := cmp.Diff(want, r.Slopes, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Error(diff)
	}
}

func TestWorkGrowsAsTheTheorySays(t *testing.T) {
	result := mustRun(t, tinyPlan())
	for _, method := range []Method{Classes, Paper} {
		if s, ok := result.Slope(Curve{0, WrongParameters, method, Work}); !ok || math.Abs(s.Fitted-1.35) > 0.15 || s.Theory != 1.35 {
			t.Errorf("%s has the slope %+v, want about 1.35", method, s)
		}
	}
	for _, file := range Files(result.Studies) {
		content := file.Content(result)
		if filepath.Ext(file.Name) == ".svg" {
			var svg struct {
				Labels []string `xml:"g>text"`
			}
			if err := xml.Unmarshal(content, &svg); err != nil || !slices.Contains(svg.Labels, "theory 1.35") || bytes.Contains(content, []byte("NaN")) {
				t.Errorf("%s has the labels %q, %v", file.Name, svg.Labels, err)
			}
			continue
		}
		want := map[string]int{"sweep.csv": 3 * (1 + len(starts())*len(methods())), "exponents.csv": len(result.Slopes)}[file.Name]
		if records, err := csv.NewReader(bytes.NewReader(content)).ReadAll(); err != nil || len(records) != 1+want {
			t.Errorf("%s has %d lines, %v; want a header and %d", file.Name, len(records), err, want)
		}
	}
}

func TestOnlyThePaperScheduleStallsOnUnevenDegrees(t *testing.T) {
	plan := tinyPlan()
	plan.Studies[0].Vary, plan.Studies[0].Values = Spread, []float64{16}
	for _, row := range mustRun(t, plan).Rows {
		if (row.Method == Classes || row.Method == Paper) && row.Reached != (row.Method == Classes) {
			t.Errorf("got %+v", row)
		}
	}
}

func TestThreadsChangeOnlyTheTimes(t *testing.T) {
	plan, done := tinyPlan(), 0.0
	plan.Studies[0].Values, plan.Replicates, plan.Threads = []float64{200}, 3, 1
	one := mustRun(t, plan)
	plan.Threads, plan.Progress = 3, func(share float64) { done = share }
	if diff := cmp.Diff(one.Rows, mustRun(t, plan).Rows, cmpopts.IgnoreFields(Cost{}, "Seconds")); diff != "" || done != 1 {
		t.Errorf("progress ended at %v; the rows differ by %s", done, diff)
	}
}

func TestRunRefusesBadPlansAndEndsWithItsContext(t *testing.T) {
	for name, spoil := range map[string]func(*Plan){
		"empty":       func(p *Plan) { *p = Plan{} },
		"endless":     func(p *Plan) { p.MaxPasses = math.Inf(1) },
		"no variable": func(p *Plan) { p.Studies[0].Vary = "" },
		"tiny":        func(p *Plan) { p.Studies[0].Values[0] = 8 },
		"huge":        func(p *Plan) { p.Studies[0].Values[0] = 1e9 },
		"no degrees":  func(p *Plan) { p.Studies[0].Alpha0 = math.NaN() },
		"no epsilon":  func(p *Plan) { p.Studies[0].Epsilon = 0 },
	} {
		plan := tinyPlan()
		spoil(&plan)
		if _, err := Run(t.Context(), plan); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	for _, plan := range []Plan{QuickPlan(), FullPlan()} {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := Run(ctx, plan); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled sweep gave %v", err)
		}
	}
}

func BenchmarkQuickPlan(b *testing.B) {
	for b.Loop() {
		if _, err := Run(b.Context(), QuickPlan()); err != nil {
			b.Fatal(err)
		}
	}
}
