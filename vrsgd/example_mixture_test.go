package vrsgd_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/netfit/netfit/vrsgd"
)

// mixture holds draws from two Gaussians. An item's latent variable is its
// component, 0 or 1. The parameters are unconstrained:
//
//	θ = (mean 0, mean 1, log sd 0, log sd 1, log odds of component 1)
type mixture []float64

func simulateMixture(n int, theta []float64, rng *rand.Rand) mixture {
	y := make(mixture, n)
	for i := range y {
		z := 0
		if rng.Float64() < y.share(theta) {
			z = 1
		}
		y[i] = theta[z] + math.Exp(theta[2+z])*rng.NormFloat64()
	}
	return y
}

func (mixture) share(theta []float64) float64 { return 1 / (1 + math.Exp(-theta[4])) }

// posterior returns the probability that an item came from component 1.
func (y mixture) posterior(item int, theta []float64) float64 {
	logDensity := func(z int) float64 {
		u := (y[item] - theta[z]) * math.Exp(-theta[2+z])
		return -theta[2+z] - u*u/2
	}
	return 1 / (1 + math.Exp(logDensity(0)-logDensity(1)-theta[4]))
}

// Draw and AddGradient are all that Minimize needs.
func (y mixture) Draw(item int, theta []float64, rng *rand.Rand) int {
	if rng.Float64() < y.posterior(item, theta) {
		return 1
	}
	return 0
}

func (y mixture) AddGradient(dst []float64, weight float64, item, z int, theta []float64) {
	perSD := math.Exp(-theta[2+z])
	u := (y[item] - theta[z]) * perSD
	dst[z] -= weight * u * perSD
	dst[2+z] += weight * (1 - u*u)
	dst[4] += weight * (y.share(theta) - float64(z))
}

// curvature is optional. It makes the steps independent of the data's units.
func (y mixture) curvature(dst, theta []float64) {
	share := y.share(theta)
	for z, p := range [2]float64{1 - share, share} {
		dst[z], dst[2+z] = p*math.Exp(-2*theta[2+z]), 2*p
	}
	dst[4] = share * (1 - share)
}

// score, for Refine, averages the gradient over the latent variable.
func (y mixture) score(dst []float64, item int, theta []float64) {
	clear(dst)
	p := y.posterior(item, theta)
	y.AddGradient(dst, 1-p, item, 0, theta)
	y.AddGradient(dst, p, item, 1, theta)
}

func (y mixture) fit(ctx context.Context, start []float64) (*vrsgd.Result, *vrsgd.Refined, error) {
	rough, err := vrsgd.Minimize(ctx, vrsgd.Problem{
		Model:     vrsgd.Independent(y),
		Schedule:  vrsgd.IndependentSchedule(len(y), vrsgd.DefaultAlpha),
		Start:     start,
		Curvature: y.curvature,
	}, vrsgd.Settings{})
	if err != nil {
		return nil, nil, err
	}
	refined, err := vrsgd.Refine(ctx, len(y), vrsgd.ItemMoments(len(y), y.score), rough.Theta)
	return rough, refined, err
}

// A mixture of two Gaussians: Minimize comes close to the maximum of the
// likelihood, and Refine reaches it and gives standard errors.
func Example_gaussianMixture() {
	truth := []float64{-1, 2, 0, -0.3, 0.5}
	y := simulateMixture(10_000, truth, rand.New(rand.NewPCG(1, 1)))

	rough, refined, err := y.fit(context.Background(), []float64{-2, 3, 0.5, 0.5, 0})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("converged:", rough.Converged && refined.Converged)
	for i, name := range []string{"mean 0", "mean 1", "log sd 0", "log sd 1", "log odds"} {
		fmt.Printf("%-8s %5.2f ± %.2f, truly %5.2f\n", name, refined.Theta[i], 1.96*refined.StandardError(i), truth[i])
	}
	// Output:
	// converged: true
	// mean 0   -1.05 ± 0.05, truly -1.00
	// mean 1    2.01 ± 0.02, truly  2.00
	// log sd 0 -0.02 ± 0.04, truly  0.00
	// log sd 1 -0.30 ± 0.02, truly -0.30
	// log odds  0.53 ± 0.05, truly  0.50
}
