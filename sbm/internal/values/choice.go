package values

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/model/regression"
)

// valueChoice is one family, with its coefficients, tuned to a partition.
type valueChoice struct {
	name   string
	family family.Family
	// regression is nil without covariates.
	regression *regression.Fit
	// length is the description length of the values and the coefficients.
	length float64
}

// price is the part of the length that the family does not know of.
func (c *valueChoice) price() float64 {
	if c.regression == nil {
		return 0
	}
	return c.regression.Price
}

// chooseFirst is choose with no earlier choice to build on. With
// withoutCovariates it leaves their terms for the next choice.
func (v *Fit) chooseFirst(ctx context.Context, grouping family.Grouping, withoutCovariates bool) error {
	// Terms are selected under a family, so that is chosen first.
	if err := v.choose(ctx, grouping); err != nil || v.covariates == nil || withoutCovariates {
		return err
	}
	return v.choose(ctx, grouping)
}

// choose ranks the candidate families on a grouping of the edges.
func (v *Fit) choose(ctx context.Context, grouping family.Grouping) error {
	if v.covariates != nil && v.chosen != nil {
		if err := v.covariates.selectTerms(ctx, v.chosen, grouping); err != nil {
			return err
		}
	}
	var best, second *valueChoice
	for choice, err := range v.tryAll(ctx, grouping) {
		switch {
		case err != nil:
			return err
		case choice == nil || math.IsInf(choice.length, 0):
		case best == nil || choice.length < best.length:
			best, second = choice, best
		case second == nil || choice.length < second.length:
			second = choice
		}
		if second != nil {
			second.family, second.regression = nil, nil // only its name and length are reported
		}
	}
	if best == nil && v.covariates != nil {
		return errors.New("covariates need numbers or two categories as values; more categories have no one linear predictor")
	}
	if best == nil {
		return errors.New("the values span too many orders of magnitude for the family")
	}
	v.chosen, v.runnerUp = best, second
	return nil
}

// tryAll yields the candidates' fits in order. It holds one for each thread at a time.
func (v *Fit) tryAll(ctx context.Context, grouping family.Grouping) iter.Seq2[*valueChoice, error] {
	return func(yield func(*valueChoice, error) bool) {
		for names := range slices.Chunk(v.candidates, v.pool.Workers()) {
			choices, errs := make([]*valueChoice, len(names)), make([]error, len(names))
			v.pool.Run(len(names), func(_, i int) { choices[i], errs[i] = v.try(ctx, names[i], grouping) })
			for i, choice := range choices {
				if choice != nil && choice.regression != nil {
					v.covariates.remember(choice.name, choice.regression)
				}
				if !yield(choice, errs[i]) {
					return
				}
			}
		}
	}
}

// try fits one family. It returns nil for one that the covariates cannot enter.
func (v *Fit) try(ctx context.Context, name string, grouping family.Grouping) (*valueChoice, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	plain, err := family.New(name, v.column)
	if err != nil {
		return nil, err
	}
	choice := &valueChoice{name: name}
	choice.family, choice.length = family.Measure(plain, grouping)
	if v.covariates == nil {
		return choice, nil
	}
	predicted, ok := choice.family.(family.Regression)
	if !ok {
		return nil, nil
	}
	if choice.regression, err = v.covariates.fit(ctx, predicted, grouping); err != nil {
		return nil, err
	}
	choice.family, choice.length = family.Measure(choice.regression.Family, grouping)
	choice.length += choice.price()
	return choice, nil
}
