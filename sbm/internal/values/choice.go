package values

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/netfit/netfit/internal/model/activity"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/model/regression"
	"github.com/netfit/netfit/internal/parallel"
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
	// carried, unless nil, gives the family with the activities as the search and the sampler hold them.
	carried func() family.Regression
}

// verdict holds the best choice for a partition, and the best of another family.
type verdict struct {
	chosen, runnerUp *choice
	// plain holds the choices that activities, or the next fit of the covariates, start from.
	plain []*choice
	// kept lists the covariates' terms in the model, and penalty is the L1 weight that selected them, or 0.
	kept    []int
	penalty float64
}

// opening holds the verdicts on the undivided graph, which are the same for every search.
type opening struct {
	sync.Mutex
	// bare leaves out the covariates and the activities.
	bare, full verdict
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
	if c.carried == nil {
		return c.family
	}
	return c.carried()
}

// chooseFirst is choose with no earlier choice to build on, and heeds no deadline until it has one.
// With blocksFirst it leaves the covariates and the activities for the next choice.
func (v *Fit) chooseFirst(ctx context.Context, grouping family.Grouping, blocksFirst bool) error {
	if err := v.rankFamilies(ctx, grouping, false); err != nil || blocksFirst {
		return err
	}
	return v.addEffects(ctx, grouping)
}

// addEffects completes a first choice.
func (v *Fit) addEffects(ctx context.Context, grouping family.Grouping) error {
	if v.design != nil {
		return v.choose(ctx, grouping)
	}
	return v.withinDeadline(ctx, func(ctx context.Context) error { return v.offerActivities(ctx, nil, grouping) })
}

// chooseUndivided is chooseFirst for the undivided graph. Other searches wait for the one that works it out, so that takes all threads.
func (v *Fit) chooseUndivided(ctx context.Context, blocksFirst bool) error {
	o := v.opening
	o.Lock()
	defer o.Unlock()
	if o.full.chosen == nil {
		grouping, own := v.startingPairs(nil), v.pool
		v.pool = parallel.NewPool(v.threads)
		defer func() { v.pool.Close(); v.pool = own }()
		if err := v.chooseFirst(ctx, grouping, true); err != nil {
			return err
		}
		o.bare = v.verdict
		if err := v.addEffects(ctx, grouping); err != nil || v.cutShort {
			return err
		}
		o.full = v.verdict
	}
	if v.verdict = o.full; blocksFirst {
		v.verdict = o.bare
	}
	return nil
}

// choose finds the shortest description of the values on a grouping of the edges.
// Past the deadline it leaves the choice as it stands.
func (v *Fit) choose(ctx context.Context, grouping family.Grouping) error {
	return v.withinDeadline(ctx, func(ctx context.Context) error {
		earlier := v.verdict
		err := v.selectTerms(ctx, grouping)
		if err == nil {
			err = v.rankFamilies(ctx, grouping, v.design != nil)
		}
		if err == nil {
			err = v.offerActivities(ctx, earlier.chosen, grouping)
		}
		if err != nil {
			v.verdict = earlier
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

// rankFamilies chooses among the candidates without activities, and with the covariates or without.
func (v *Fit) rankFamilies(ctx context.Context, grouping family.Grouping, regressed bool) error {
	next := verdict{kept: v.kept, penalty: v.penalty}
	// A family holds a number for each edge, so there is only one for each thread at a time.
	for names := range slices.Chunk(v.candidates, v.pool.Workers()) {
		choices, err := inParallel(v.pool, names, func(name string) (*choice, error) { return v.try(ctx, name, grouping, regressed) })
		if err != nil {
			return err
		}
		for _, c := range choices {
			next.consider(c)
			if _, ok := c.family.(family.Regression); ok && (v.activities || v.design != nil) {
				next.plain = v.shortlist(append(next.plain, c))
			}
		}
	}
	switch {
	case next.chosen == nil && v.design != nil:
		return errors.New("covariates need numbers or two categories as values; more categories have no one linear predictor")
	case next.chosen == nil:
		return errors.New("the values span too many orders of magnitude for the family")
	}
	v.verdict = next
	return nil
}

// inParallel makes a choice of each item, and returns those that are of any use.
func inParallel[T any](pool *parallel.Pool, items []T, try func(T) (*choice, error)) ([]*choice, error) {
	choices, errs := make([]*choice, len(items)), make([]error, len(items))
	pool.Run(len(items), func(_, i int) { choices[i], errs[i] = try(items[i]) })
	return slices.DeleteFunc(choices, func(c *choice) bool { return c == nil || math.IsInf(c.length, 0) }), cmp.Or(errs...)
}

// shortlist sorts some choices, and keeps the best two. It also keeps a count family however
// badly that does, since activities are just what spreads counts more widely than it allows.
func (v *Fit) shortlist(choices []*choice) []*choice {
	slices.SortStableFunc(choices, func(a, b *choice) int { return cmp.Compare(a.length, b.length) })
	best := min(2, len(choices))
	rest := slices.DeleteFunc(choices[best:], func(c *choice) bool { return c.name != family.WidestForCounts(v.candidates) })
	return choices[:best+len(rest)]
}

// consider makes a choice the chosen one, or the runner-up among the other families, if it is short enough.
func (v *verdict) consider(c *choice) {
	if v.chosen == nil || c.length < v.chosen.length {
		c, v.chosen = v.chosen, c
	}
	if c != nil && c.name != v.chosen.name && (v.runnerUp == nil || v.runnerUp.name == v.chosen.name || c.length < v.runnerUp.length) {
		v.runnerUp = &choice{name: c.name, length: c.length}
	}
}

// try fits one family. It returns nil for one that the covariates cannot enter.
func (v *Fit) try(ctx context.Context, name string, grouping family.Grouping, regressed bool) (_ *choice, err error) {
	c := &choice{name: name}
	if at := slices.IndexFunc(v.plain, func(c *choice) bool { return c.name == name }); at >= 0 {
		c.family, c.regression = v.plain[at].family, v.plain[at].regression
	} else if c.family, err = family.New(name, v.column); err != nil {
		return nil, err
	}
	if _, ok := c.family.(family.Regression); !ok && v.design != nil {
		return nil, nil
	}
	if c.regression == nil {
		c.family, c.length = family.Measure(c.family, grouping)
	}
	if !regressed {
		return c, ctx.Err()
	}
	if c.regression, err = v.regressionProblem(c, grouping).Fit(ctx, v.kept, c.regression); err != nil {
		return nil, err
	}
	return v.measured(ctx, c, grouping)
}
