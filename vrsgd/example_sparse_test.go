package vrsgd_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/vrsgd"
)

// Where the parameters of two regressions stand in θ. The slopes come first,
// since an L1 leaves the parameters past its end alone.
const (
	covariates = 20
	slopes     = 2 * covariates
	intercepts = slopes
	logSD      = intercepts + 2
	logOdds    = logSD + 1
	parameters = logOdds + 1
)

// regressions holds responses that each follow one of two linear regressions
// on standardised covariates. An item's latent variable says which, 0 or 1.
type regressions struct {
	x [][covariates]float64
	y []float64
}

func simulateRegressions(n int, theta []float64, rng *rand.Rand) regressions {
	r := regressions{make([][covariates]float64, n), make([]float64, n)}
	for i := range n {
		for j := range covariates {
			r.x[i][j] = rng.NormFloat64()
		}
		z := 0
		if rng.Float64() < r.share(theta) {
			z = 1
		}
		r.y[i] = r.mean(i, z, theta) + math.Exp(theta[logSD])*rng.NormFloat64()
	}
	return r
}

func (regressions) share(theta []float64) float64 { return 1 / (1 + math.Exp(-theta[logOdds])) }

func (r regressions) mean(item, z int, theta []float64) float64 {
	return theta[intercepts+z] + floats.Dot(r.x[item][:], theta[z*covariates:][:covariates])
}

// posterior returns the probability that an item follows regression 1.
func (r regressions) posterior(item int, theta []float64) float64 {
	e0, e1 := r.y[item]-r.mean(item, 0, theta), r.y[item]-r.mean(item, 1, theta)
	return 1 / (1 + math.Exp((e1*e1-e0*e0)*math.Exp(-2*theta[logSD])/2-theta[logOdds]))
}

func (r regressions) Draw(item int, theta []float64, rng *rand.Rand) int {
	if rng.Float64() < r.posterior(item, theta) {
		return 1
	}
	return 0
}

func (r regressions) AddGradient(dst []float64, weight float64, item, z int, theta []float64) {
	residual := r.y[item] - r.mean(item, z, theta)
	pull := residual * math.Exp(-2*theta[logSD])
	floats.AddScaled(dst[z*covariates:][:covariates], -weight*pull, r.x[item][:])
	dst[intercepts+z] -= weight * pull
	dst[logSD] += weight * (1 - residual*pull)
	dst[logOdds] += weight * (r.share(theta) - float64(z))
}

func (r regressions) curvature(dst, theta []float64) {
	share := r.share(theta)
	for z, p := range [2]float64{1 - share, share} {
		dst[intercepts+z] = p * math.Exp(-2*theta[logSD])
		for j := range covariates {
			dst[z*covariates+j] = dst[intercepts+z]
		}
	}
	dst[logSD], dst[logOdds] = 2, share*(1-share)
}

// selectParameters returns an estimate in which the slopes without evidence are exactly zero.
func (r regressions) selectParameters(ctx context.Context, start []float64) (*vrsgd.Result, error) {
	n := len(r.y)
	problem := vrsgd.Problem{
		Model:     vrsgd.Independent(r),
		Schedule:  vrsgd.SelectionSchedule(n, vrsgd.DefaultAlpha),
		Start:     start,
		Curvature: r.curvature,
	}
	dense, err := vrsgd.Minimize(ctx, problem, vrsgd.Settings{})
	if err != nil {
		return nil, err
	}
	// These weights (the adaptive lasso) zero the slopes that lie within about
	// √(2 ln n) standard errors of zero, and hardly shrink the others.
	penalty := make(vrsgd.L1, slopes)
	for j := range penalty {
		penalty[j] = 2 * math.Log(float64(n)) / float64(n) / math.Abs(dense.Theta[j])
	}
	problem.Start, problem.Penalty = dense.Theta, penalty
	return vrsgd.Minimize(ctx, problem, vrsgd.Settings{})
}

// refit frees the nonzero parameters from the penalty, which has shrunk them.
func (r regressions) refit(ctx context.Context, sparse []float64) (kept []int, _ *vrsgd.Refined, _ error) {
	var start []float64
	for i, x := range sparse {
		if x != 0 {
			kept, start = append(kept, i), append(start, x)
		}
	}
	theta, gradient := slices.Clone(sparse), make([]float64, parameters)
	score := func(dst []float64, item int, free []float64) {
		for k, i := range kept {
			theta[i] = free[k]
		}
		clear(gradient)
		p := r.posterior(item, theta)
		r.AddGradient(gradient, 1-p, item, 0, theta)
		r.AddGradient(gradient, p, item, 1, theta)
		for k, i := range kept {
			dst[k] = gradient[i]
		}
	}
	refined, err := vrsgd.Refine(ctx, len(r.y), vrsgd.ItemMoments(len(r.y), score), start)
	return kept, refined, err
}

// A mixture of two regressions in which 5 of the 40 slopes are not zero. An L1
// penalty finds which, and a refit without it gives their intervals.
func Example_sparseRegressions() {
	truth := []float64{
		0: 1, 3: -0.5, 7: 0.2,
		covariates + 0: -0.6, covariates + 12: 0.3,
		intercepts: -1.5, intercepts + 1: 1.5, logSD: 0, logOdds: 0.4,
	}
	r := simulateRegressions(10_000, truth, rand.New(rand.NewPCG(1, 1)))

	ctx := context.Background()
	sparse, err := r.selectParameters(ctx, []float64{intercepts: -1, intercepts + 1: 1, logSD: 0.5, logOdds: 0})
	if err != nil {
		log.Fatal(err)
	}
	kept, refined, err := r.refit(ctx, sparse.Theta)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("converged:", sparse.Converged && refined.Converged)
	for k, i := range kept {
		if i < slopes {
			fmt.Printf("regression %d, covariate %2d: %5.2f ± %.2f, truly %5.2f\n",
				i/covariates, i%covariates, refined.Theta[k], 1.96*refined.StandardError(k), truth[i])
		}
	}
	// Output:
	// converged: true
	// regression 0, covariate  0:  1.00 ± 0.04, truly  1.00
	// regression 0, covariate  3: -0.49 ± 0.04, truly -0.50
	// regression 0, covariate  7:  0.21 ± 0.04, truly  0.20
	// regression 1, covariate  0: -0.60 ± 0.03, truly -0.60
	// regression 1, covariate 12:  0.31 ± 0.03, truly  0.30
}
