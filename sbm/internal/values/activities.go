package values

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/model/activity"
	"github.com/netfit/netfit/internal/model/family"
)

// offerActivities tries the given families again with an activity for each node.
// If the earlier choice had activities they start from those, and it stands in for the second family.
func (v *Fit) offerActivities(ctx context.Context, plain []*choice, earlier *choice, grouping family.Grouping) error {
	starts := slices.Clone(plain)
	if earlier != nil && earlier.activity != nil {
		starts = slices.DeleteFunc(starts[:min(1, len(starts))], func(c *choice) bool { return c.name == earlier.name })
		starts = append(starts, earlier)
	}
	choices, errs := make([]*choice, len(starts)), make([]error, len(starts))
	v.pool.Run(len(starts), func(_, i int) {
		if starts[i].activity != nil || v.activityProblem(starts[i], grouping).Promising() {
			choices[i], errs[i] = v.withActivities(ctx, *starts[i], grouping)
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for _, c := range choices {
		if c != nil {
			v.consider(c)
		}
	}
	return nil
}

func (v *Fit) activityProblem(c *choice, grouping family.Grouping) activity.Problem {
	p := activity.Problem{Graph: v.Graph, Values: v.column.Values(), Family: c.family.(family.Regression), Grouping: grouping, Seed: v.seed}
	if c.regression != nil {
		p.Offsets = v.covariates.design.Offsets(c.regression.Coefficients)
	}
	return p
}

// withActivities fits the activities, the family's dispersion and any coefficients in turns.
func (v *Fit) withActivities(ctx context.Context, c choice, grouping family.Grouping) (_ *choice, err error) {
	const maxTurns, settled = 6, 0.05
	for turn := range maxTurns {
		under := c.family.(family.Regression)
		if c.regression != nil && c.activity != nil {
			problem := v.covariates.problem(under, grouping, c.activity)
			if c.regression, err = problem.Fit(ctx, v.covariates.kept, c.regression.Coefficients); err != nil {
				return nil, err
			}
		}
		if c.activity, err = v.activityProblem(&c, grouping).Fit(ctx, c.activity); err != nil {
			return nil, err
		}
		c.family = under.WithOffsets(c.activity.Adjustment(false))
		before, after := under.Describe().Dispersion, c.family.Describe().Dispersion
		if math.Abs(after-before) <= settled*before && (turn > 0 || c.regression == nil) {
			break
		}
	}
	c.family, c.length = family.Measure(c.family, grouping)
	c.length += c.price()
	return &c, nil
}
