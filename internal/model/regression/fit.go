package regression

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/vrsgd"
)

// Problem is a regression under one family and one partition.
type Problem struct {
	Design   *Design
	Family   family.Regression
	Grouping family.Grouping
	// Held, unless nil, holds each edge's offset from other terms, which stays as it is.
	Held []float64
	Seed uint64
}

// Fit holds the unpenalised estimates of the terms that are kept. All is in
// standard units.
type Fit struct {
	// Kept lists the terms in the model. Coefficients and Variances hold an
	// entry for every term, 0 for the others.
	Kept                    []int
	Coefficients, Variances []float64
	// Parameters and ParameterVariances follow the grouping's pairs, and hold
	// at average covariates.
	Parameters, ParameterVariances []float64
	// Family has the covariates' effects in its observations.
	Family family.Regression
	// Price is the description length of the coefficients.
	Price     float64
	Converged bool
}

// AllTerms lists every term of a design.
func (d *Design) AllTerms() []int {
	all := make([]int, len(d.Terms))
	for j := range all {
		all[j] = j
	}
	return all
}

// Fit estimates the kept terms by VR-SGD and Newton refinement. Start holds a
// coefficient for every term.
func (p Problem) Fit(ctx context.Context, kept []int, start []float64) (*Fit, error) {
	profile := p.newProfile(p.Design.subset(kept))
	terms, items := len(p.Design.Terms), len(p.Design.edges)
	fit := &Fit{
		Kept: kept, Coefficients: make([]float64, terms), Variances: make([]float64, terms),
		Price: price(len(kept), terms, items), Converged: true,
	}
	var covariance *mat.SymDense
	if len(kept) == 0 {
		profile.moveTo(nil)
	} else {
		const epochs = 4 // enough to come within the refinement's reach
		descended, err := profile.descend(ctx, pick(start, kept), 0, epochs, p.Seed)
		if err != nil {
			return nil, err
		}
		refined, err := vrsgd.Refine(ctx, items, profile.moments, descended)
		if err != nil {
			return nil, fmt.Errorf("fitting the covariates: %w", err)
		}
		profile.moveTo(refined.Theta)
		covariance, fit.Converged = refined.Covariance, refined.Converged
		for i, j := range kept {
			fit.Coefficients[j], fit.Variances[j] = refined.Theta[i], covariance.At(i, i)
			// So far out, only the prior holds a coefficient back.
			fit.Converged = fit.Converged && ridge*refined.Theta[i]*refined.Theta[i] < 1
		}
	}
	fit.Parameters, fit.Family = profile.parameters, profile.adjusted()
	for pair, curvature := range profile.pairCurvatures {
		variance := 1 / curvature
		if covariance != nil {
			centre := mat.NewVecDense(len(kept), profile.centre(int32(pair)))
			variance += mat.Inner(centre, covariance, centre)
		}
		fit.ParameterVariances = append(fit.ParameterVariances, variance)
	}
	return fit, nil
}

// price is the extended BIC's cost, in nats, of keeping some of the terms.
func price(kept, terms, items int) float64 {
	return float64(kept)*math.Log(float64(items))/2 + entropy.LogBinomial(terms, kept)
}

// descend runs VR-SGD, with the proximal step if the penalty is not zero.
//
// It keeps Corollary 1's step. But a snapshot here is a pass over all edges,
// which finding the pairs' parameters needs anyway, so an epoch is made long
// enough to repay it. Without snapshot noise the zeros are exact, too.
func (p *profile) descend(ctx context.Context, start []float64, penalty float64, epochs int, seed uint64) ([]float64, error) {
	const (
		epochLength = 1.0 // m·γ·L
		maxMove     = 0.1
		tolerance   = 0.1 // standard errors
	)
	items, terms := len(p.scores), float64(len(start))
	schedule := vrsgd.IndependentSchedule(items, vrsgd.DefaultAlpha)
	// L is the number of terms at worst, when they are all alike.
	step := min(schedule.Step(), 0.25/terms)
	schedule = schedule.Scaled(step/schedule.Step(), epochLength/step/schedule.InnerSteps(), 1)
	schedule.Minibatch = min(int(0.25/terms/step), 32)
	problem := vrsgd.Problem{
		Model: vrsgd.Independent(p), Schedule: schedule, Start: start,
		Curvature: p.diagonal, FullGradient: p.fullGradient,
	}
	if penalty > 0 {
		problem.Penalty = vrsgd.L1(slices.Repeat([]float64{penalty}, len(start)))
	}
	floor := tolerance / math.Sqrt(float64(items))
	result, err := vrsgd.Minimize(ctx, problem, vrsgd.Settings{
		Seed: seed, MaxEpochs: epochs, MaxMove: maxMove, KeepGoing: true,
		Observe: func(r *vrsgd.Result) bool { return r.GradientNorms[len(r.GradientNorms)-1] > floor },
	})
	if err != nil {
		return nil, fmt.Errorf("fitting the covariates: %w", err)
	}
	return result.Theta, nil
}
