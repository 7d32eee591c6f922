package vrsgd_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/vrsgd"
)

var full = flag.Bool("full", false, "run the experiments on the examples' models at full size")

// maximumLikelihood runs EM to its fixed point. It shares no code with the example.
func maximumLikelihood(y, start []float64) []float64 {
	theta, last := slices.Clone(start), make([]float64, len(start))
	weights := [2][]float64{make([]float64, len(y)), make([]float64, len(y))}
	for floats.Distance(theta, last, 2) > 1e-6 {
		copy(last, theta)
		sd0, sd1, odds := math.Exp(theta[2]), math.Exp(theta[3]), math.Exp(theta[4])
		for i, x := range y {
			u0, u1 := (x-theta[0])/sd0, (x-theta[1])/sd1
			a, b := math.Exp(-u0*u0/2)/sd0, odds*math.Exp(-u1*u1/2)/sd1
			weights[0][i], weights[1][i] = a/(a+b), b/(a+b)
		}
		for z, w := range weights {
			mean, sd := stat.PopMeanStdDev(y, w)
			theta[z], theta[2+z] = mean, math.Log(sd)
		}
		theta[4] = math.Log(floats.Sum(weights[1]) / floats.Sum(weights[0]))
	}
	return theta
}

func TestMixtureReachesTheMaximumAndCovers(t *testing.T) {
	const n = 5000
	samples, slack := 100, 0.03
	if *full {
		samples, slack = 1000, 0.02
	}
	truth, start := []float64{-1, 2, 0, -0.3, 0.5}, []float64{-2, 3, 0.5, 0.5, 0}
	coverage := make([]float64, len(truth))
	var worst, roughSquares, passes, steps float64
	for sample := range samples {
		y := simulateMixture(n, truth, rand.New(rand.NewPCG(2, uint64(sample))))
		rough, refined, err := y.fit(t.Context(), start)
		if err != nil || !rough.Converged || !refined.Converged {
			t.Fatalf("sample %d did not converge: %+v, %v", sample, refined, err)
		}
		passes, steps = passes+float64(rough.Work)/n, steps+float64(refined.Steps)
		for i, best := range maximumLikelihood(y, truth) {
			se := refined.StandardError(i)
			worst = max(worst, math.Abs(refined.Theta[i]-best)/se)
			roughError := (rough.Theta[i] - best) / se
			roughSquares += roughError * roughError
			if math.Abs(refined.Theta[i]-truth[i]) <= 1.96*se {
				coverage[i] += 1 / float64(samples)
			}
		}
	}
	pooled := stat.Mean(coverage, nil)
	t.Logf("descent: %.1f passes over the data, to an RMS of %.2f standard errors from EM", passes/float64(samples), math.Sqrt(roughSquares/float64(samples*len(truth))))
	t.Logf("refinement: %.2f steps, to at most %.3f standard errors from EM; coverage %.3f, by parameter %.3f", steps/float64(samples), worst, pooled, coverage)
	if worst > 0.1 || math.Abs(pooled-0.95) > slack {
		t.Errorf("want at most 0.1 standard errors, and coverage within %v of 0.95", slack)
	}
}

// From these samples' rough estimates, a long first step lands where one component has all but vanished.
func TestRefineKeepsToItsBasin(t *testing.T) {
	truth := []float64{-1, 2, 0, -0.3, 0.5}
	for sample, start := range map[uint64][]float64{
		45:  {-0.80, 1.98, 0.19, -0.21, 0.41},
		111: {-0.79, 1.97, 0.22, -0.16, 0.30},
		171: {-0.83, 1.98, 0.17, -0.19, 0.21},
	} {
		y := simulateMixture(1000, truth, rand.New(rand.NewPCG(2, sample)))
		refined, err := vrsgd.Refine(t.Context(), len(y), vrsgd.ItemMoments(len(y), y.score), start)
		if want := maximumLikelihood(y, truth); err != nil || !floats.EqualApprox(refined.Theta, want, 0.01) {
			t.Errorf("sample %d gave %+v, %v; want %v", sample, refined, err, want)
		}
	}
}

func TestL1FindsTheExactSupport(t *testing.T) {
	samples := 20
	if *full {
		samples = 100
	}
	isZeroAlike := func(a, b float64) bool { return (a == 0) == (b == 0) }
	exact := 0
	for sample := range samples {
		// Each regression has four slopes of the least size, ±0.2, in random places.
		rng := rand.New(rand.NewPCG(3, uint64(sample)))
		truth := []float64{intercepts: -1.5, intercepts + 1: 1.5, logOdds: 0.4}
		for z := range 2 {
			for _, j := range rng.Perm(covariates)[:4] {
				truth[z*covariates+j] = math.Copysign(0.2, rng.NormFloat64())
			}
		}
		r := simulateRegressions(10_000, truth, rng)
		sparse, err := r.selectParameters(t.Context(), []float64{intercepts: -1, intercepts + 1: 1, logSD: 0.5, logOdds: 0})
		if err != nil || !sparse.Converged {
			t.Fatalf("sample %d gave %+v, %v", sample, sparse, err)
		}
		if slices.EqualFunc(sparse.Theta[:slopes], truth[:slopes], isZeroAlike) {
			exact++
		}
	}
	t.Logf("exact support in %d of %d samples", exact, samples)
	if 100*exact < 95*samples {
		t.Error("want at least 95%")
	}
}
