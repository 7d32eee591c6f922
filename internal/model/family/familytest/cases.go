// Package familytest plants values of every family, for tests. It shares no
// code with the families, so that it can serve as the truth.
package familytest

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// Case plants values whose linear predictor is x, which should lie within about ±2.
type Case struct {
	Family string
	// Containing, unless empty, is a family of which this one is a special case.
	Containing string
	// Bounded tells that the family's sums give a lower bound on its likelihood, and not the likelihood itself.
	Bounded bool
	Draw    func(x float64, rng *rand.Rand) float64
	// Truth returns the reported parameters by name.
	Truth func(x float64) map[string]float64
}

// Cases returns one case for each family.
func Cases() []Case {
	const (
		size      = 3.0
		deviation = 0.8
	)
	logistic := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	count := func(x float64) float64 { return 4 * math.Exp(x) }
	mean := func(of func(float64) float64) func(float64) map[string]float64 {
		return func(x float64) map[string]float64 { return map[string]float64{"mean": of(x)} }
	}
	overdispersed := func(size float64) func(float64, *rand.Rand) float64 {
		return func(x float64, rng *rand.Rand) float64 {
			rate := distuv.Gamma{Alpha: size, Beta: size / count(x), Src: rng}.Rand()
			return distuv.Poisson{Lambda: rate, Src: rng}.Rand()
		}
	}
	// Four ratings, of which x favours the outer two.
	ratings := []float64{-2, -1, 1, 5}
	shares := func(x float64) []float64 {
		outer := logistic(1.5 * x)
		return []float64{0.6 * outer, 0.3 * (1 - outer), 0.7 * (1 - outer), 0.4 * outer}
	}
	return []Case{
		{
			Family: "bernoulli", Truth: mean(logistic),
			Draw: func(x float64, rng *rand.Rand) float64 { return distuv.Bernoulli{P: logistic(x), Src: rng}.Rand() },
		},
		{
			Family: "poisson", Containing: "negative-binomial", Truth: mean(count),
			Draw: func(x float64, rng *rand.Rand) float64 { return distuv.Poisson{Lambda: count(x), Src: rng}.Rand() },
		},
		{Family: "geometric", Containing: "negative-binomial", Truth: mean(count), Draw: overdispersed(1)},
		{
			Family: "negative-binomial", Draw: overdispersed(size),
			Truth: func(x float64) map[string]float64 { return map[string]float64{"mean": count(x), "size": size} },
		},
		{
			Family: "gaussian",
			Draw:   func(x float64, rng *rand.Rand) float64 { return 20 + x + deviation*rng.NormFloat64() },
			Truth:  func(x float64) map[string]float64 { return map[string]float64{"mean": 20 + x, "sd": deviation} },
		},
		{
			Family: "lognormal",
			Draw:   func(x float64, rng *rand.Rand) float64 { return math.Exp(3 + x + deviation*rng.NormFloat64()) },
			Truth: func(x float64) map[string]float64 {
				return map[string]float64{"mean": math.Exp(3 + x + deviation*deviation/2), "log_mean": 3 + x, "log_sd": deviation}
			},
		},
		{
			Family: "exponential", Truth: mean(count),
			Draw: func(x float64, rng *rand.Rand) float64 { return count(x) * rng.ExpFloat64() },
		},
		{
			Family: "categorical",
			Draw: func(x float64, rng *rand.Rand) float64 {
				return ratings[int(distuv.NewCategorical(shares(x), rng).Rand())]
			},
			Truth: func(x float64) map[string]float64 {
				p := shares(x)
				return map[string]float64{
					"mean":           -2*p[0] - p[1] + p[2] + 5*p[3],
					"probability:-2": p[0], "probability:-1": p[1], "probability:1": p[2], "probability:5": p[3],
				}
			},
		},
		DiscreteLognormal(3),
	}
}

// DiscreteLognormal plants counts whose logarithm is about centre + x. At a centre of 0, half of them are 0.
func DiscreteLognormal(centre float64) Case {
	const deviation = 0.8
	return Case{
		Family: "discrete-lognormal", Bounded: true,
		Draw: func(x float64, rng *rand.Rand) float64 {
			return math.Floor(math.Exp(centre + x + deviation*rng.NormFloat64()))
		},
		Truth: func(x float64) map[string]float64 {
			mean, law := 0.0, distuv.LogNormal{Mu: centre + x, Sigma: deviation}
			for count := 1.0; count < math.Exp(law.Mu+5*deviation); count++ {
				mean += law.Survival(count)
			}
			return map[string]float64{"mean": mean, "log_mean": centre + x, "log_sd": deviation}
		},
	}
}
