package values

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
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

func (c *covariateFit) problem(under family.Regression, grouping family.Grouping) regression.Problem {
	return regression.Problem{Design: c.design, Family: under, Grouping: grouping, Seed: c.seed}
}

// fit estimates the kept terms under a family.
func (c *covariateFit) fit(ctx context.Context, under family.Regression, grouping family.Grouping) (*regression.Fit, error) {
	start := c.latest[under.Describe().Family]
	if start == nil {
		start = make([]float64, len(c.design.Terms))
	}
	fit, err := c.problem(under, grouping).Fit(ctx, c.kept, start)
	if err != nil {
		return nil, err
	}
	if fit.Family.Describe().Dispersion != under.Describe().Dispersion {
		// The dispersion weighs the edges, and the covariates have just changed it.
		return c.problem(fit.Family, grouping).Fit(ctx, c.kept, fit.Coefficients)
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
func (c *covariateFit) selectTerms(ctx context.Context, chosen *valueChoice, grouping family.Grouping) error {
	if !c.selects() {
		c.kept = c.design.AllTerms()
		return nil
	}
	tuned, _ := family.Measure(chosen.family, grouping)
	under, coefficients := tuned.(family.Regression), chosen.regression.Coefficients
	const maxRounds = 4
	for range maxRounds {
		problem := c.problem(under, grouping)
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
		fit, err := c.fit(ctx, under, grouping)
		if err != nil {
			return err
		}
		c.remember(chosen.name, fit)
		under, coefficients = fit.Family, fit.Coefficients
	}
	return nil
}

// pooled combines estimates over posterior draws of the blocks by Rubin's rules.
type pooled struct{ estimates, variances []float64 }

func (p *pooled) add(estimate, variance float64) {
	p.estimates, p.variances = append(p.estimates, estimate), append(p.variances, variance)
}

func (p *pooled) estimate() (mean, standardError float64) {
	draws := float64(len(p.estimates))
	mean, spread := stat.PopMeanVariance(p.estimates, nil)
	return mean, math.Sqrt(stat.Mean(p.variances, nil) + spread*(draws+1)/max(draws-1, 1))
}

// report refits the coefficients and the pairs' value parameters together on
// posterior draws, so that their intervals allow for each other and for the blocks.
func (c *covariateFit) report(ctx context.Context, result *Report, g *graph.Graph, estimates *model.Report, all [][]uint16, fit *regression.Fit) error {
	const maxDraws = 12
	tuned := estimates.Values.(family.Regression)
	coefficients, pairs := make([]pooled, len(c.design.Terms)), map[graph.Edge]*pooled{}
	var grouping family.Grouping
	var previous []uint16
	converged, draws := true, min(maxDraws, len(all))
	for i := range draws {
		if draw := all[i*len(all)/draws]; !slices.Equal(draw, previous) {
			grouping, previous = counts.GroupEdges(g, draw, len(estimates.Shares)), draw
			var err error
			if fit, err = c.problem(tuned, grouping).Fit(ctx, c.kept, fit.Coefficients); err != nil {
				return err
			}
		}
		converged = converged && fit.Converged
		for j := range coefficients {
			coefficients[j].add(fit.Coefficients[j], fit.Variances[j])
		}
		for index, pair := range grouping.Pairs {
			if pairs[pair] == nil {
				pairs[pair] = &pooled{}
			}
			pairs[pair].add(fit.Parameters[index], fit.ParameterVariances[index])
		}
	}
	if !converged {
		result.Diverged = true
		result.Notes = append(result.Notes, "The coefficients did not converge; the covariates may be nearly collinear, or separate the values.")
	}
	c.reportCoefficients(result, coefficients, tuned.Unit())
	result.Notes = append(result.Notes, c.describe())
	replaceValueRows(estimates.Pairs, pairs, tuned)
	return nil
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

func (c *covariateFit) reportCoefficients(result *Report, coefficients []pooled, unit float64) {
	result.Model.L1 = c.penalty
	for j, term := range c.design.Terms {
		scale := unit / term.Scale
		slope, se := coefficients[j].estimate()
		reported := family.Linear(term.Name(), scale*slope, scale*se)
		result.Coefficients = append(result.Coefficients, Coefficient{Name: reported.Name, Estimate: model.EstimateOf(reported)})
		result.Model.Effects = append(result.Model.Effects, Effect{Term: term, Slope: slope})
	}
}

func replaceValueRows(rows []model.PairEstimate, pairs map[graph.Edge]*pooled, tuned family.Regression) {
	for i, row := range rows {
		pair := pairs[graph.Edge{From: int32(row.From), To: int32(row.To)}]
		if pair == nil {
			continue
		}
		mean, se := pair.estimate()
		for _, reported := range tuned.Report([]float64{mean}, []float64{se}) {
			if reported.Name == row.Parameter {
				rows[i].Estimate = model.EstimateOf(reported)
			}
		}
	}
}

// Coefficient is a covariate's effect on the value's linear predictor.
type Coefficient struct {
	Name string
	model.Estimate
}
