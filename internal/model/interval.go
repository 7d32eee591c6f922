package model

import (
	"math"

	"github.com/netfit/netfit/internal/model/family"
)

// Estimate is a parameter with its standard error and 95% interval.
type Estimate struct {
	Value, SE, Lower, Upper float64
}

func square(x float64) float64 { return x * x }

// leastCount stands in for a count in its own variance, which is not zero where the count is.
func leastCount(count float64) float64 { return max(count, 0.5) }

// positiveRate keeps the rate of a pair without edges above zero, at a tenth
// of an edge or less.
func positiveRate(count, exposure float64) float64 { return max(count/exposure, 0.1/(1+exposure)) }

// rateEstimate gives count/exposure with a gamma interval, in Wilson and
// Hilferty's form. For a Poisson count it is Jeffreys's interval.
func rateEstimate(count, exposure, variance float64) Estimate {
	base := leastCount(count)
	centre := base + variance/base/2
	spread := variance / (base * centre) / 9
	bound := func(z float64) float64 {
		root := max(0, 1-spread+z*math.Sqrt(spread))
		return centre * root * root * root / exposure
	}
	e := Estimate{Value: positiveRate(count, exposure), SE: math.Sqrt(variance) / exposure}
	e.Upper = max(bound(family.Z95), e.Value)
	if count >= base {
		e.Lower = min(bound(-family.Z95), e.Value)
	}
	return e
}

// ProportionEstimate gives count/trials with Wilson's interval, for a variance
// that is designEffect times the binomial one.
func ProportionEstimate(count, trials, designEffect float64) Estimate {
	lower, upper := family.Wilson(min(count/trials, 1), trials/designEffect)
	value := min(positiveRate(count, trials), 1)
	return Estimate{
		Value: value, SE: math.Sqrt(designEffect*leastCount(count)*leastCount(trials-count)/trials) / trials,
		Lower: min(lower, value), Upper: max(upper, value),
	}
}

// EstimateOf drops the name of a value parameter.
func EstimateOf(p family.Parameter) Estimate {
	return Estimate{Value: p.Value, SE: p.SE, Lower: p.Lower, Upper: p.Upper}
}
