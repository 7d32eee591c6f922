package family

import "math"

const discreteLognormal = "discrete-lognormal"

// The discrete log-normal family rounds a log-normal number up to a count, of which 1 stands for
// the Shift. Its tail is as long as that of bursty counts, such as contacts. It is the Gaussian
// family over logarithms, with each count spread over the unit below it. Its sums therefore
// only bound its likelihood, and [Exact] gives the likelihood itself.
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

// countCell returns the ends of a count's logarithm, in standard deviations from their mean.
func countCell(count, location, deviation float64) (low, high float64) {
	return (math.Log(count) - location) / deviation, (math.Log(count+1) - location) / deviation
}

// logNormalMass is the logarithm of a standard normal's probability between two points.
func logNormalMass(low, high float64) float64 {
	if low > 0 { // the lower tail keeps its digits
		low, high = -high, -low
	}
	below := logNormalCDF(high)
	return below + math.Log(-math.Expm1(logNormalCDF(low)-below))
}

// meanCount returns the mean of a log-normal number rounded down, given the number's own. That adds up
// the chances of reaching each count, which beyond the first few are as good as their integral.
func (g *gaussian) meanCount(location, deviation, unrounded float64) float64 {
	const summed = 6
	top := math.Inf(1)
	if g.Ceiling > 0 {
		top = (math.Log(g.Ceiling) - location) / deviation
	}
	shareAbove := func(x, tilt float64) float64 {
		return max(0, -math.Expm1(logNormalCDF((math.Log(x)-location)/deviation-tilt)-logNormalCDF(top-tilt)))
	}
	mean := max(0, unrounded*shareAbove(summed+0.5, deviation)-(summed+0.5)*shareAbove(summed+0.5, 0))
	for count := range summed {
		mean += shareAbove(float64(count+1), 0)
	}
	return mean
}
