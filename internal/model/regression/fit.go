package regression

import (
	"context"
	"math"

	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model/family"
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
	// Kept lists the terms in the model. Coefficients holds an entry for every term, 0 for the others.
	Kept         []int
	Coefficients []float64
	// Parameters follow the grouping's pairs, and hold at average covariates.
	// ParameterVariances are theirs were the coefficients known.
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
	fit := &Fit{Kept: kept, Coefficients: make([]float64, terms), Price: price(len(kept), terms, items), Converged: true}
	if len(kept) == 0 {
		profile.moveTo(nil)
	} else {
		const epochs = 2 // enough to come within the refinement's reach
		descended, err := profile.descend(ctx, pick(nil, start, kept), 0, epochs, p.Seed)
		if err != nil {
			return nil, err
		}
		if fit.Converged, err = profile.refine(ctx, descended); err != nil {
			return nil, err
		}
	}
	for i, coefficient := range profile.at {
		// So far out, only the prior holds a coefficient back.
		fit.Coefficients[kept[i]], fit.Converged = coefficient, fit.Converged && ridge*coefficient*coefficient < 1
	}
	fit.Parameters, fit.Family = profile.parameters, profile.adjusted()
	for _, curvature := range profile.pairCurvatures {
		fit.ParameterVariances = append(fit.ParameterVariances, 1/curvature)
	}
	return fit, nil
}

// price is the extended BIC's cost, in nats, of keeping some of the terms.
func price(kept, terms, items int) float64 {
	return float64(kept)*math.Log(float64(items))/2 + entropy.LogBinomial(terms, kept)
}
