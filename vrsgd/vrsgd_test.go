package vrsgd

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// noisy observes y = z + noise with z ~ N(θ, 1) and unit noise, so the
// maximum-likelihood estimate is the mean of y and half the information is missing.
type noisy []float64

func newNoisy(n int, mean float64) noisy {
	rng := rand.New(rand.NewPCG(1, 2))
	y := make(noisy, n)
	for i := range y {
		y[i] = mean + math.Sqrt2*rng.NormFloat64()
	}
	return y
}

func (y noisy) Draw(item int, theta []float64, rng *rand.Rand) float64 {
	return (y[item]+theta[0])/2 + rng.NormFloat64()/math.Sqrt2
}

func (noisy) AddGradient(dst []float64, weight float64, _ int, z float64, theta []float64) {
	dst[0] += weight * (theta[0] - z)
}

func (y noisy) score(dst []float64, item int, theta []float64) { dst[0] = (theta[0] - y[item]) / 2 }

func (y noisy) problem() Problem {
	return Problem{Model: Independent(y), Schedule: IndependentSchedule(len(y), DefaultAlpha), Start: []float64{0}}
}

func TestMinimizeFindsThePenalisedOptimum(t *testing.T) {
	y := newNoisy(20_000, 3)
	mean := stat.Mean(y, nil)
	for name, c := range map[string]struct {
		change       func(*Problem)
		want, within float64
	}{
		"variance-reduced": {func(*Problem) {}, mean, 0.06},
		"plain":            {func(p *Problem) { p.Schedule = p.Schedule.Scaled(1, 1, 0) }, mean, 0.06},
		"minibatch":        {func(p *Problem) { p.Schedule.Minibatch = 50 }, mean, 0.06},
		"shrunk":           {func(p *Problem) { p.Penalty = L1{0.5} }, mean - 1, 0.06},
		"zeroed":           {func(p *Problem) { p.Penalty = L1{2} }, 0, 0},
	} {
		problem := y.problem()
		c.change(&problem)
		result, err := Minimize(t.Context(), problem, Settings{})
		if err != nil {
			t.Fatal(name, err)
		}
		if !result.Converged || math.Abs(result.Theta[0]-c.want) > c.within {
			t.Errorf("%s: θ = %v, converged %v; want %v", name, result.Theta[0], result.Converged, c.want)
		}
	}
}

func TestMinimizeSaysWhenItStopsEarly(t *testing.T) {
	problem := newNoisy(20_000, 3).problem()
	result, err := Minimize(t.Context(), problem, Settings{MaxEpochs: 40})
	if err != nil || result.Converged || len(result.GradientNorms) != 40 {
		t.Errorf("got %+v, %v; want 40 epochs without convergence", result, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Minimize(ctx, problem, Settings{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gave %v", err)
	}
	problem.Schedule = problem.Schedule.Scaled(1e9, 1, 1)
	if _, err := Minimize(t.Context(), problem, Settings{}); err == nil {
		t.Error("a diverging run gave no error")
	}
	problem.Schedule = Schedule{}
	if _, err := Minimize(t.Context(), problem, Settings{}); err == nil {
		t.Error("an empty schedule gave no error")
	}
}

func TestSchedulesFollowThePaper(t *testing.T) {
	const n, alpha = 10_000, 0.9
	nearRegular := func(node int) int { return 100 + node%50 }
	alpha1 := (2*alpha - 0.5) / 3
	want := []float64{100.0 / 149 / math.Pow(n, alpha), math.Pow(n, alpha1), math.Pow(n, 2*(alpha-alpha1)) / 100}
	for _, s := range []Schedule{NetworkSchedule(n, nearRegular, alpha), ClassSchedule(n, nearRegular, alpha)} {
		for i, got := range []float64{s.Step(), s.InnerSteps(), s.SnapshotBatch()} {
			if math.Abs(got/want[i]-1) > 1e-9 {
				t.Errorf("number %d of (γ, m, n₁) is %v, want %v", i, got, want[i])
			}
		}
	}
	skewed := func(node int) int { return n / (node + 1) }
	if step := ClassSchedule(n, skewed, alpha).Step() * math.Pow(n, alpha); step < 0.5 {
		t.Errorf("classes scale the step by %v, want at least a half", step)
	}
}

func TestBatchesAreUnbiased(t *testing.T) {
	degree := func(node int) int { return 300 / (node + 1) }
	dealer, rng := newDealer(ClassSchedule(400, degree, DefaultAlpha)), rand.New(rand.NewPCG(3, 4))
	const batches = 20_000
	ends := 0.0
	for range batches {
		seen := map[int]bool{}
		for _, item := range dealer.deal(snapshotBatch, 1, rng) {
			if seen[item.Index] || degree(item.Index) == 0 {
				t.Fatalf("item %d is repeated or isolated", item.Index)
			}
			seen[item.Index] = true
			ends += item.Weight * float64(degree(item.Index)) / batches
		}
	}
	if math.Abs(ends-1) > 0.05 {
		t.Errorf("a batch weighs %v of the edge ends, want 1", ends)
	}
}

func TestRefineGivesTheSandwich(t *testing.T) {
	y := newNoisy(5000, 3)
	refined, err := Refine(t.Context(), len(y), ItemMoments(len(y), y.score), []float64{2.8})
	if err != nil {
		t.Fatal(err)
	}
	mean, variance := stat.PopMeanVariance(y, nil)
	se := math.Sqrt(variance / float64(len(y)))
	if !refined.Converged || refined.Steps > 2 || math.Abs(refined.Theta[0]-mean) > 1e-9 || math.Abs(refined.StandardError(0)/se-1) > 1e-6 {
		t.Errorf("got %v ± %v in %d steps, want %v ± %v", refined.Theta[0], refined.StandardError(0), refined.Steps, mean, se)
	}
}

func TestRefineIsSafeguarded(t *testing.T) {
	scalar := func(gradient, information func(float64) float64) func([]float64) Moments {
		return func(theta []float64) Moments {
			return Moments{[]float64{gradient(theta[0])}, mat.NewSymDense(1, []float64{information(theta[0])}), mat.NewSymDense(1, []float64{1})}
		}
	}
	// Undamped Newton diverges on the first, and climbs to a maximum of the second.
	for name, moments := range map[string]func([]float64) Moments{
		"flat":    scalar(math.Atan, func(x float64) float64 { return 1 / (1 + x*x) }),
		"concave": scalar(math.Sin, math.Cos),
	} {
		refined, err := Refine(t.Context(), 1000, moments, []float64{2.5})
		if err != nil || !refined.Converged || math.Abs(refined.Theta[0]) > 0.002 {
			t.Errorf("%s: got %+v, %v; want 0", name, refined, err)
		}
	}
	zero := func(float64) float64 { return 0 }
	if refined, err := Refine(t.Context(), 1000, scalar(zero, zero), []float64{1}); err != nil || refined.Converged {
		t.Errorf("a singular problem gave %+v, %v", refined, err)
	}
}
