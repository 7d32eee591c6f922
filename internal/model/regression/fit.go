package regression

import (
	"context"
	"math"
	"slices"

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
	// The predictor's Parameters follow the grouping's pairs, and hold at average covariates.
	// ParameterVariances are theirs were the coefficients known.
	family.Predictor
	ParameterVariances []float64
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

// Fit estimates the kept terms by VR-SGD and Newton refinement, from an earlier fit unless that is nil.
// One of the same terms is within the refinement's reach already.
func (p Problem) Fit(ctx context.Context, kept []int, earlier *Fit) (fit *Fit, err error) {
	profile, terms := p.newProfile(p.Design.subset(kept), pick(nil, p.start(earlier), kept)), len(p.Design.Terms)
	fit = &Fit{Kept: kept, Coefficients: make([]float64, terms), Price: price(len(kept), terms, p.Design.items), Converged: true}
	if len(kept) > 0 {
		near := profile.at
		if earlier == nil || !slices.Equal(earlier.Kept, kept) {
			const epochs = 2
			if near, err = profile.descend(ctx, 0, epochs, p.Seed); err != nil {
				return nil, err
			}
		}
		if fit.Converged, err = profile.refine(ctx, near); err != nil {
			return nil, err
		}
	}
	for i, coefficient := range profile.at {
		// So far out, only the prior holds a coefficient back.
		fit.Coefficients[kept[i]], fit.Converged = coefficient, fit.Converged && ridge*coefficient*coefficient < 1
	}
	fit.Predictor = family.Predictor{PairOf: p.Grouping.Of, Parameters: profile.Parameters, Offsets: p.Design.byEdge(profile.Offsets)}
	for _, curvature := range profile.PairCurvatures {
		fit.ParameterVariances = append(fit.ParameterVariances, 1/curvature)
	}
	return fit, nil
}

func (p Problem) start(earlier *Fit) []float64 {
	if earlier == nil {
		return make([]float64, len(p.Design.Terms))
	}
	return earlier.Coefficients
}

// price is the extended BIC's cost, in nats, of keeping some of the terms.
func price(kept, terms, items int) float64 {
	return float64(kept)*math.Log(float64(items))/2 + entropy.LogBinomial(terms, kept)
}
