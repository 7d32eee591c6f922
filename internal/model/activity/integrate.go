package activity

import (
	"math"

	"github.com/netfit/netfit/internal/model/family"
)

// Integrate finds the likeliest activity under a normal prior, and the logarithm of the likelihood
// averaged over that prior, by Laplace's method. A variance of 0 fixes the activity at the mean.
func Integrate(mean, variance float64, logLikelihood func(activity float64) float64) (mode, logMarginal float64) {
	const maxSteps, probe, negligible = 20, 0.01, 1e-3
	if variance == 0 {
		return mean, logLikelihood(mean)
	}
	mode = mean
	for range maxSteps {
		below, here, above := logLikelihood(mode-probe), logLikelihood(mode), logLikelihood(mode+probe)
		score := (above-below)/(2*probe) - (mode-mean)/variance
		curvature := max(0, 2*here-above-below)/(probe*probe) + 1/variance
		step := family.BoundedStep(score, curvature)
		logMarginal = here + (step*score-(mode-mean)*(mode-mean)/variance-math.Log(curvature*variance))/2
		if mode += step; step*score < negligible {
			break
		}
	}
	return mode, logMarginal
}
