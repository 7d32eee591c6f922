package values

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/model/regression"
	"github.com/netfit/netfit/internal/prose"
)

// Effect is a term of the linear predictor with its standardised coefficient.
type Effect struct {
	regression.Term
	Slope float64 `json:"slope"`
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
	if v.design, v.penalty, v.autoL1 = design, options.L1, options.AutoL1; v.selects() {
		return nil
	}
	v.kept = design.AllTerms()
	return design.CheckRank()
}

func (v *Fit) selects() bool { return v.penalty > 0 || v.autoL1 }

// selectTerms selects under any penalty, and again about the refitted coefficients until the selection stands.
func (v *Fit) selectTerms(ctx context.Context, grouping family.Grouping) error {
	if !v.selects() {
		return nil
	}
	c := *v.chosen
	c.family, _ = family.Measure(c.family, grouping)
	const maxRounds = 4
	for range maxRounds {
		problem, start := v.regressionProblem(&c, grouping), c.regression
		if v.autoL1 {
			if v.penalty, start = problem.ChoosePenalty(start); slices.Equal(start.Kept, v.kept) {
				return nil
			}
		}
		kept, err := problem.Select(ctx, v.penalty, start)
		if err != nil || slices.Equal(kept, v.kept) {
			return err
		}
		if c.regression, err = problem.Fit(ctx, kept, start); err != nil {
			return err
		}
		v.kept, c.family = kept, c.predicted().WithOffsets(c.regression.Predictor)
		if c.activity == nil {
			v.plain = append([]*choice{&c}, v.plain...) // for the family's next fit to start from
		}
	}
	return nil
}

// reportCovariates adds the pooled coefficients to a report.
func (v *Fit) reportCovariates(report *Report, pool *drawPool, chosen *choice) {
	report.Model.L1 = v.penalty
	for j, term := range v.design.Terms {
		scale := chosen.predicted().Unit() / term.Scale
		slope, se := pool.coefficients[j].estimate()
		if chosen.activity != nil && se > 0 && !report.CutShort {
			se /= math.Sqrt(chosen.activity.Unexplained(v.design.Column(j)))
		}
		reported := family.Linear(term.Name(), scale*slope, scale*se)
		report.Coefficients = append(report.Coefficients, Coefficient{Name: reported.Name, Estimate: model.EstimateOf(reported)})
		report.Model.Effects = append(report.Model.Effects, Effect{Term: term, Slope: slope})
	}
	if report.Diverged = pool.diverged; pool.diverged {
		report.Notes = append(report.Notes, "The coefficients did not converge; the covariates may be nearly collinear, or separate the values.")
	}
	report.Notes = append(report.Notes, v.describeTerms())
}

// describeTerms names the terms that are in the model.
func (v *Fit) describeTerms() string {
	const mostNamed = 10
	var names []string
	for _, term := range v.kept[:min(len(v.kept), mostNamed)] {
		names = append(names, v.design.Terms[term].Name())
	}
	list, all := strings.Join(names, ", "), prose.Count(len(v.design.Terms), "covariate term")
	if len(v.kept) > mostNamed {
		list += " and so on"
	}
	switch {
	case !v.selects():
		return fmt.Sprintf("The values are adjusted for %s: %s.", all, list)
	case len(v.kept) == 0:
		return fmt.Sprintf("The L1 penalty kept none of the %s.", all)
	}
	return fmt.Sprintf("The L1 penalty kept %d of the %s: %s.", len(v.kept), all, list)
}

// Coefficient is a covariate's effect on the value's linear predictor.
type Coefficient struct {
	Name string
	model.Estimate
}
