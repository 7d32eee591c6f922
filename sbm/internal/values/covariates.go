package values

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/activity"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/model/regression"
	"github.com/netfit/netfit/internal/prose"
)

// Effect is a term of the linear predictor with its standardised coefficient.
type Effect struct {
	regression.Term
	Slope float64 `json:"slope"`
}

// covariateFit is the part of a fit that deals with covariates.
type covariateFit struct {
	design *regression.Design
	seed   uint64
	// penalty is the L1 weight, 0 for none; automatic tells that it is chosen.
	penalty   float64
	automatic bool
	// kept lists the terms in the model: none, until selectTerms is called.
	kept []int
	// latest holds each family's last coefficients, to start from.
	latest map[string][]float64
}

func (v *Fit) prepareCovariates(values []float64, options *Options) error {
	design, err := regression.NewDesign(values, v.Graph.Covariates())
	if err != nil {
		return err
	}
	if len(design.Constant) > 0 {
		v.note("Constant covariates were ignored: %s.", strings.Join(design.Constant, ", "))
	}
	if len(design.Terms) == 0 {
		return nil
	}
	v.covariates = &covariateFit{
		design: design, seed: options.Seed, penalty: options.L1, automatic: options.AutoL1,
	}
	if v.covariates.selects() {
		return nil
	}
	return design.CheckRank()
}

func (c *covariateFit) selects() bool { return c.penalty > 0 || c.automatic }

// problem holds any activities as they are.
func (c *covariateFit) problem(under family.Regression, grouping family.Grouping, activities *activity.Fit) regression.Problem {
	p := regression.Problem{Design: c.design, Family: under, Grouping: grouping, Seed: c.seed}
	if activities != nil {
		p.Held = activities.Offsets()
	}
	return p
}

// fit estimates the kept terms under a family.
func (c *covariateFit) fit(ctx context.Context, under family.Regression, grouping family.Grouping, activities *activity.Fit) (*regression.Fit, error) {
	start := c.latest[under.Describe().Family]
	if start == nil {
		start = make([]float64, len(c.design.Terms))
	}
	fit, err := c.problem(under, grouping, activities).Fit(ctx, c.kept, start)
	if err != nil {
		return nil, err
	}
	if activities == nil && fit.Family.Describe().Dispersion != under.Describe().Dispersion {
		// The dispersion weighs the edges, and the covariates have just changed it.
		return c.problem(fit.Family, grouping, nil).Fit(ctx, c.kept, fit.Coefficients)
	}
	return fit, nil
}

// remember keeps a family's coefficients for its next fit to start from.
func (c *covariateFit) remember(name string, fit *regression.Fit) {
	if c.latest == nil {
		c.latest = map[string][]float64{}
	}
	c.latest[name] = fit.Coefficients
}

// selectTerms selects under the penalty, and again about the refitted
// coefficients until the selection stands.
func (c *covariateFit) selectTerms(ctx context.Context, chosen *choice, grouping family.Grouping) error {
	if !c.selects() {
		c.kept = c.design.AllTerms()
		return nil
	}
	tuned, _ := family.Measure(chosen.family, grouping)
	under, coefficients := tuned.(family.Regression), chosen.regression.Coefficients
	const maxRounds = 4
	for range maxRounds {
		problem := c.problem(under, grouping, chosen.activity)
		if c.automatic {
			var best []int
			if c.penalty, best = problem.ChoosePenalty(coefficients); slices.Equal(best, c.kept) {
				return nil
			}
		}
		kept, err := problem.Select(ctx, c.penalty, coefficients)
		if err != nil || slices.Equal(kept, c.kept) {
			return err
		}
		c.kept = kept
		fit, err := c.fit(ctx, under, grouping, chosen.activity)
		if err != nil {
			return err
		}
		c.remember(chosen.name, fit)
		under, coefficients = fit.Family, fit.Coefficients
	}
	return nil
}

// report adds the pooled coefficients to a report.
func (c *covariateFit) report(report *Report, pool *drawPool, chosen choice) {
	report.Model.L1, c.kept = c.penalty, chosen.regression.Kept
	for j, term := range c.design.Terms {
		scale := chosen.family.(family.Regression).Unit() / term.Scale
		slope, se := pool.coefficients[j].estimate()
		if chosen.activity != nil && se > 0 && !report.CutShort {
			se /= math.Sqrt(chosen.activity.Unexplained(c.design.Column(j)))
		}
		reported := family.Linear(term.Name(), scale*slope, scale*se)
		report.Coefficients = append(report.Coefficients, Coefficient{Name: reported.Name, Estimate: model.EstimateOf(reported)})
		report.Model.Effects = append(report.Model.Effects, Effect{Term: term, Slope: slope})
	}
	if report.Diverged = pool.diverged; pool.diverged {
		report.Notes = append(report.Notes, "The coefficients did not converge; the covariates may be nearly collinear, or separate the values.")
	}
	if report.CutShort && len(c.kept) == 0 {
		report.Coefficients = nil
		report.Notes = append(report.Notes, "The time limit came before the covariates were fitted, so the values are not adjusted for them.")
		return
	}
	report.Notes = append(report.Notes, c.describe())
}

// describe names the terms that are in the model.
func (c *covariateFit) describe() string {
	const mostNamed = 10
	var names []string
	for _, term := range c.kept[:min(len(c.kept), mostNamed)] {
		names = append(names, c.design.Terms[term].Name())
	}
	list, all := strings.Join(names, ", "), prose.Count(len(c.design.Terms), "covariate term")
	if len(c.kept) > mostNamed {
		list += " and so on"
	}
	switch {
	case !c.selects():
		return fmt.Sprintf("The values are adjusted for %s: %s.", all, list)
	case len(c.kept) == 0:
		return fmt.Sprintf("The L1 penalty kept none of the %s.", all)
	}
	return fmt.Sprintf("The L1 penalty kept %d of the %s: %s.", len(c.kept), all, list)
}

// Coefficient is a covariate's effect on the value's linear predictor.
type Coefficient struct {
	Name string
	model.Estimate
}
