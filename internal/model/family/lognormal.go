package family

import (
	"cmp"
	"math"
)

const logMeanName = "log_mean"

// The log-normal family is the Gaussian one over the values' logarithms.
func lognormalKind() kind {
	return kind{
		name: "lognormal", needs: "a number above 0",
		holds: func(_ *Spec, value float64) bool { return value > 0 },
		fit:   func(spec Spec, column *Column) Family { return fitGaussian(spec, column, true) },
		load:  func(spec Spec) Distribution { return newGaussian(spec, true) },
	}
}

// reportLognormal adds the values' own mean to the mean and standard deviation
// of their logarithms.
func (g *gaussian) reportLognormal(location, deviation Parameter) []Parameter {
	location.Name, deviation.Name = logMeanName, "log_sd"
	mean := func(location float64) float64 { return g.lognormalMean(location, deviation.Value) }
	se, slope := math.Hypot(location.SE, deviation.Value*deviation.SE), mean(location.Value)
	if g.Ceiling > 0 { // the mean then hardly moves with the deviation
		const step = 1e-3
		se, slope = location.SE, (mean(location.Value+step)-slope)/step
	}
	return []Parameter{g.plausible(transformed(meanName, location.Value, se, slope, mean)), location, deviation}
}

// lognormalMean returns the values' mean, given the mean and standard deviation of their logarithms.
func (g *gaussian) lognormalMean(location, deviation float64) float64 {
	logMean := location + square(deviation)/2
	if g.Ceiling > 0 {
		top := (math.Log(g.Ceiling) - location) / deviation
		logMean += logNormalCDF(top-deviation) - logNormalCDF(top)
	}
	if g.counted {
		return g.Shift + g.meanCount(location, deviation, g.capped(math.Exp(logMean)))
	}
	return g.capped(math.Exp(logMean))
}

// capped keeps a log-normal number above 0, finite, and under any Ceiling.
func (s *Spec) capped(value float64) float64 {
	return min(max(value, math.SmallestNonzeroFloat64), cmp.Or(s.Ceiling, math.MaxFloat64))
}
