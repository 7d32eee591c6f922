package values

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/model/activity"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/model/regression"
)

// choice is one family, with any coefficients and activities, tuned to a partition.
type choice struct {
	name   string
	family family.Family
	// regression is nil without covariates, and activity without activities.
	regression *regression.Fit
	activity   *activity.Fit
	// length is the description length of the values, the coefficients and the activities.
	length float64
}

// price is the part of the length that the family does not know of.
func (c *choice) price() (nats float64) {
	if c.regression != nil {
		nats += c.regression.Price
	}
	if c.activity != nil {
		nats += c.activity.Price
	}
	return nats
}

// evidence returns the values as the search and the sampler should see them.
func (c *choice) evidence() family.Family {
	if c.activity == nil {
		return c.family
	}
	return c.family.(family.Regression).WithOffsets(c.activity.Adjustment(true))
}

// chooseFirst is choose with no earlier choice to build on, and heeds no deadline until it has one.
// With blocksFirst it leaves the covariates and the activities for the next choice.
func (v *Fit) chooseFirst(ctx context.Context, grouping family.Grouping, blocksFirst bool) error {
	// Terms are selected under a family, so that is chosen first.
	ranked, err := v.rankFamilies(ctx, grouping)
	switch {
	case err != nil || blocksFirst:
		return err
	case v.covariates != nil:
		return v.choose(ctx, grouping)
	}
	return v.withinDeadline(ctx, func(ctx context.Context) error { return v.offerActivities(ctx, ranked, nil, grouping) })
}

// choose finds the shortest description of the values on a grouping of the edges.
// Past the deadline it leaves the choice as it stands.
func (v *Fit) choose(ctx context.Context, grouping family.Grouping) error {
	return v.withinDeadline(ctx, func(ctx context.Context) error {
		earlier := v.chosen
		if v.covariates != nil {
			if err := v.covariates.selectTerms(ctx, earlier, grouping); err != nil {
				return err
			}
		}
		ranked, err := v.rankFamilies(ctx, grouping)
		if err != nil {
			return err
		}
		if err = v.offerActivities(ctx, ranked, earlier, grouping); err != nil {
			v.chosen = earlier
		}
		return err
	})
}

// withinDeadline runs work that may be given up, and notes if it was.
func (v *Fit) withinDeadline(ctx context.Context, work func(context.Context) error) error {
	if v.deadline.IsZero() {
		return work(ctx)
	}
	limited, cancel := context.WithDeadline(ctx, v.deadline)
	defer cancel()
	err := work(limited)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		v.cutShort, err = true, nil
	}
	return err
}

// rankFamilies chooses among the candidates without activities. It returns the
// two best that have a linear predictor.
func (v *Fit) rankFamilies(ctx context.Context, grouping family.Grouping) ([]*choice, error) {
	var best, predictable []*choice
	// A family holds a number for each edge, so there is only one for each thread at a time.
	for names := range slices.Chunk(v.candidates, v.pool.Workers()) {
		choices, errs := make([]*choice, len(names)), make([]error, len(names))
		v.pool.Run(len(names), func(_, i int) { choices[i], errs[i] = v.try(ctx, names[i], grouping) })
		if err := cmp.Or(errs...); err != nil {
			return nil, err
		}
		for _, c := range choices {
			if c == nil || math.IsInf(c.length, 0) {
				continue
			}
			if best = shortestTwo(best, c); c.regression != nil {
				v.covariates.remember(c.name, c.regression)
			}
			if _, ok := c.family.(family.Regression); ok && v.activities {
				predictable = shortestTwo(predictable, c)
			}
		}
	}
	switch {
	case best == nil && v.covariates != nil:
		return nil, errors.New("covariates need numbers or two categories as values; more categories have no one linear predictor")
	case best == nil:
		return nil, errors.New("the values span too many orders of magnitude for the family")
	}
	v.chosen, v.runnerUp = nil, nil
	for _, c := range best {
		v.consider(c)
	}
	return predictable, nil
}

func shortestTwo(choices []*choice, another *choice) []*choice {
	choices = append(choices, another)
	slices.SortStableFunc(choices, func(a, b *choice) int { return cmp.Compare(a.length, b.length) })
	return slices.Delete(choices, min(2, len(choices)), len(choices))
}

// consider makes a choice the chosen one, or the runner-up among the other families, if it is short enough.
func (v *Fit) consider(c *choice) {
	if v.chosen == nil || c.length < v.chosen.length {
		c, v.chosen = v.chosen, c
	}
	if c != nil && c.name != v.chosen.name && (v.runnerUp == nil || v.runnerUp.name == v.chosen.name || c.length < v.runnerUp.length) {
		v.runnerUp = &choice{name: c.name, length: c.length}
	}
}

// try fits one family. It returns nil for one that the covariates cannot enter.
func (v *Fit) try(ctx context.Context, name string, grouping family.Grouping) (*choice, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	plain, err := family.New(name, v.column)
	if err != nil {
		return nil, err
	}
	c := &choice{name: name}
	c.family, c.length = family.Measure(plain, grouping)
	if v.covariates == nil {
		return c, nil
	}
	predicted, ok := c.family.(family.Regression)
	if !ok {
		return nil, nil
	}
	if c.regression, err = v.covariates.fit(ctx, predicted, grouping, nil); err != nil {
		return nil, err
	}
	c.family, c.length = family.Measure(c.regression.Family, grouping)
	c.length += c.price()
	return c, nil
}
