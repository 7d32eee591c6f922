package values

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/netfit/netfit/internal/model/activity"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/model/regression"
)

// offerActivities tries the shortlisted families again with an activity for each node.
// If the earlier choice had activities they start from those, and it stands in for all but the best family.
func (v *Fit) offerActivities(ctx context.Context, earlier *choice, grouping family.Grouping) error {
	if !v.activities {
		return nil
	}
	starts := slices.Clone(v.plain)
	if earlier != nil && earlier.activity != nil {
		// They may have stood in for these blocks, and would then take long to fade.
		if len(starts) > 0 && !v.activityProblem(starts[0], grouping).ShowsActivities() {
			return nil
		}
		starts = slices.DeleteFunc(starts[:min(1, len(starts))], func(c *choice) bool { return c.name == earlier.name })
		starts = append(starts, earlier)
	}
	choices, err := inParallel(v.pool, starts, func(c *choice) (*choice, error) { return v.withActivities(ctx, *c, grouping) })
	if err != nil {
		return err
	}
	for _, c := range choices {
		v.consider(c)
	}
	return nil
}

// withActivities returns nil where the values show no sign of any.
func (v *Fit) withActivities(ctx context.Context, c choice, grouping family.Grouping) (_ *choice, err error) {
	stale := c.activity != nil || c.regression != nil
	if c.activity == nil {
		if c.activity, err = v.activityProblem(&c, grouping).Fit(ctx, nil); c.activity == nil {
			return nil, err
		}
	}
	if stale {
		if err = v.refit(ctx, &c, grouping); err != nil {
			return nil, err
		}
	}
	c.carried = sync.OnceValue(func() family.Regression { return c.predicted().WithOffsets(c.activity.Carried()) })
	return v.measured(ctx, &c, grouping)
}

// predicted returns the family of a choice that has a linear predictor.
func (c *choice) predicted() family.Regression { return c.family.(family.Regression) }

// activityProblem holds any coefficients as they are.
func (v *Fit) activityProblem(c *choice, grouping family.Grouping) activity.Problem {
	p := activity.Problem{Graph: v.Graph, Under: c.predicted(), Grouping: grouping, Seed: v.seed}
	if c.regression != nil {
		p.Held = v.design.Effects(c.regression.Coefficients)
	}
	return p
}

// regressionProblem holds any activities as they are.
func (v *Fit) regressionProblem(c *choice, grouping family.Grouping) regression.Problem {
	p := regression.Problem{Design: v.design, Family: c.predicted(), Grouping: grouping, Seed: v.seed}
	if c.activity != nil {
		p.Held = c.activity.Offsets()
	}
	return p
}

// refit brings a choice's coefficients, and then its activities, up to date with a grouping.
func (v *Fit) refit(ctx context.Context, c *choice, grouping family.Grouping) (err error) {
	if c.regression != nil {
		c.regression, err = v.regressionProblem(c, grouping).Fit(ctx, v.kept, c.regression)
	}
	if c.activity != nil && err == nil {
		c.activity, err = v.activityProblem(c, grouping).Fit(ctx, c.activity)
	}
	return err
}

// settle fits the dispersion of a choice that is up to date, in turns with the rest, until it moves by less than a share.
func (v *Fit) settle(ctx context.Context, c *choice, grouping family.Grouping, share float64) error {
	const maxTurns = 6
	for turn := 1; ; turn++ {
		before := c.family.Describe().Dispersion
		if c.activity != nil {
			c.family = c.predicted().WithOffsets(c.activity.Predictor())
		} else {
			c.family = c.predicted().WithOffsets(c.regression.Predictor)
		}
		if math.Abs(c.family.Describe().Dispersion-before) <= share*before || turn == maxTurns {
			return ctx.Err()
		}
		if err := v.refit(ctx, c, grouping); err != nil {
			return err
		}
	}
}

// measured settles a choice that is up to date, and gives it its length.
func (v *Fit) measured(ctx context.Context, c *choice, grouping family.Grouping) (*choice, error) {
	const settled = 0.05
	if err := v.settle(ctx, c, grouping, settled); err != nil {
		return nil, err
	}
	c.family, c.length = family.Measure(c.family, grouping)
	c.length += c.price()
	return c, nil
}
