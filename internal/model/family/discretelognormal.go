package family

import "math"

const discreteLognormal = "discrete-lognormal"

// The discrete log-normal family rounds a log-normal number up to a count, of which 1 stands for
// the Shift. Its tail is as long as that of bursty counts, such as contacts. It is the Gaussian
// family over logarithms, with each count spread over the unit below it.
func discreteLognormalKind() kind {
	return kind{
		name: discreteLognormal, needs: countRange, holds: holdsCount, suits: (*Column).isSmallCounts, check: checkCounts,
		fit:  func(spec Spec, column *Column) Family { return fitGaussian(spec, column, true) },
		load: func(spec Spec) Distribution { return newGaussian(spec, true) },
	}
}

// logMoments returns the mean, variance and entropy of the logarithm of a number that is
// spread from low to low + 1: evenly, or from 0 so that the logarithm is half of a standard normal.
func logMoments(low float64) (mean, variance, entropy float64) {
	const narrow = 1000 // beyond which the exact variance is lost to rounding
	if low == 0 {
		return -math.Sqrt(2 / math.Pi), 1 - 2/math.Pi, math.Log(math.Pi*math.E/2) / 2
	}
	step := math.Log1p(1 / low)
	if variance = 1 - low*(low+1)*step*step; low > narrow {
		variance = step * step / 12
	}
	mean = math.Log(low+1) + low*step - 1
	return mean, variance, -mean
}

// logCountWidth stands for logCell, since the step below the least count has no end.
func (g *gaussian) logCountWidth(value float64) float64 {
	_, _, entropy := logMoments(value - g.Shift)
	return entropy - math.Log(g.Scale)
}

// logCountProbability is that of a value, given the mean of the logarithm behind it.
func (g *gaussian) logCountProbability(location, value float64) float64 {
	deviation := g.Scale * math.Sqrt(g.Dispersion)
	low, high := (math.Log(value-g.Shift)-location)/deviation, (math.Log(value-g.Shift+1)-location)/deviation
	if low > 0 { // the lower tail keeps its digits
		low, high = -high, -low
	}
	return logNormalCDF(high) + math.Log(-math.Expm1(logNormalCDF(low)-logNormalCDF(high)))
}
