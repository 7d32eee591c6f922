package regression

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	maxNewtonSteps, maxHalvings = 12, 10
	// firstReach bounds how far the first step moves any edge's predictor, and doubles
	// with each step. A longer one can land on a plateau, where the gradient is small as well.
	firstReach = 2
	// settledErrors is a step, in standard errors, after which no other is needed.
	settledErrors = 0.1
	// A step counts as found once its residual is so many standard errors, or such a share of the gradient.
	solvedErrors, solvedShare = 3e-4, 1e-3
)

// refine moves the profile to its minimum by Newton steps, and reports whether they settled. Unlike
// vrsgd.Refine it never forms the information, whose inverse would cost the cube of the levels.
func (p *profile) refine(ctx context.Context, start []float64) (settled bool, err error) {
	gradient := make([]float64, len(start))
	p.fullGradient(gradient, start)
	for steps := 0; steps < maxNewtonSteps && !settled && ctx.Err() == nil; steps++ {
		from, step := p.at, p.solve(ctx, gradient)
		slope := floats.Dot(gradient, step)
		if math.IsNaN(slope) || math.IsInf(slope, 0) {
			return false, errors.New("fitting the covariates: the gradient is not finite")
		}
		p.moves = p.predict(p.moves, step)
		length := min(1, math.Ldexp(firstReach, steps)/floats.Norm(p.moves, math.Inf(1)))
		settled = float64(len(p.Scores))*slope <= settledErrors*settledErrors
		for range maxHalvings {
			p.fullGradient(gradient, floats.AddScaledTo(make([]float64, len(from)), from, -length, step))
			if settled || floats.Dot(gradient, step) > -slope/2 { // not far past the minimum along the step
				break
			}
			length /= 2
		}
	}
	return settled, ctx.Err()
}

// solve divides a gradient by the information, by conjugate gradients that are scaled by its diagonal.
func (p *profile) solve(ctx context.Context, gradient []float64) []float64 {
	const spareSteps = 10 // for rounding
	n := len(gradient)
	solution, direction, image, scaled, diagonal := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	p.diagonal(diagonal)
	residual, last := slices.Clone(gradient), math.Inf(1)
	enough := max(solvedErrors*solvedErrors/float64(len(p.Scores)), solvedShare*solvedShare*floats.Dot(gradient, floats.DivTo(scaled, gradient, diagonal)))
	for range n + spareSteps {
		size := floats.Dot(residual, floats.DivTo(scaled, residual, diagonal))
		if size <= enough || math.IsNaN(size) || ctx.Err() != nil {
			break
		}
		floats.AddScaledTo(direction, scaled, size/last, direction)
		p.timesInformation(image, direction)
		length := size / floats.Dot(direction, image)
		floats.AddScaled(solution, length, direction)
		floats.AddScaled(residual, -length, image)
		last = size
	}
	return solution
}
