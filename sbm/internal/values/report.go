package values

import (
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/activity"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/model/regression"
)

// Report is the values' part of a result. Model is nil without values.
type Report struct {
	Model        *Model
	Coefficients []Coefficient
	Activities   []Activity
	Notes        []string
	// Diverged says that the coefficients did not converge, and CutShort that the deadline came first.
	Diverged, CutShort bool
}

// Model describes how the edge values were modelled.
type Model struct {
	// Spec holds the name of the Family, and what all block pairs share.
	family.Spec
	// RunnerUp is the next best family where the choice was automatic, and
	// Margin is how many nats longer its description was.
	RunnerUp string  `json:"runner_up,omitempty"`
	Margin   float64 `json:"margin,omitempty"`
	// L1 is the penalty that selected the covariates, given or chosen.
	L1 float64 `json:"l1,omitempty"`
	// Effects holds what prediction needs of each coefficient.
	Effects []Effect `json:"effects,omitempty"`
	// Activity is nil unless the values follow their nodes' activities.
	Activity *ActivityLaw `json:"activity,omitempty"`
}

// ActivityLaw says how the nodes' activities are spread.
type ActivityLaw struct {
	// Priors holds the law, in standard units, for senders and for receivers on the first side, and
	// then on the second. The nodes of an undirected graph count as senders. A role without nodes has zeros.
	Priors []activity.Prior `json:"priors"`
	// Unit is the size of a standard unit on the scale of the coefficients.
	Unit float64 `json:"unit"`
}

// Activity is what a node adds to the linear predictor of its edges' values, beyond the
// average node of its block. It is on the scale of the coefficients.
type Activity struct{ Value, SE float64 }

func (v *Fit) describe(tuned family.Likelihood) *Model {
	if v.chosen == nil {
		return nil
	}
	m := &Model{Spec: family.Spec{Family: v.chosen.name}}
	if v.column != nil {
		m.Spec = tuned.(family.Family).Describe()
	}
	if v.runnerUp != nil {
		m.RunnerUp, m.Margin = v.runnerUp.name, v.runnerUp.length-v.chosen.length
	}
	if a := v.chosen.activity; a != nil {
		m.Activity = &ActivityLaw{Priors: a.Priors, Unit: tuned.(family.Regression).Unit()}
	}
	return m
}

// Finish reports on the values of a fit whose blocks have their final numbers.
// With covariates or activities it also revises the value parameters of the pairs.
func (v *Fit) Finish(ctx context.Context, pairs *model.Report, draws [][]uint16, deadline time.Time) (*Report, error) {
	report := &Report{Notes: v.notes, Model: v.describe(pairs.Values)}
	if v.chance != "" {
		report.Notes = append(report.Notes, v.chance)
	}
	if v.column == nil || v.covariates == nil && v.chosen.activity == nil {
		return report, nil
	}
	c := *v.chosen
	c.family, v.deadline = pairs.Values.(family.Family), deadline
	pool, err := v.refitOnDraws(ctx, c, draws, len(pairs.Shares))
	if err != nil {
		return nil, err
	}
	pool.replaceValueRows(pairs.Pairs, allLayers, c.family)
	for layer, rows := range pairs.Layers {
		pool.replaceValueRows(rows, int32(layer), c.family)
	}
	report.CutShort = v.cutShort
	for run, mean := range pool.activities {
		unit := report.Model.Activity.Unit
		report.Activities = append(report.Activities, Activity{unit * mean, unit * math.Sqrt(c.activity.Variances[run])})
	}
	if v.covariates != nil {
		v.covariates.report(report, pool, c)
	}
	return report, nil
}

// layerPair is a pair of blocks in one layer, or in allLayers of a graph that has none.
type layerPair struct {
	graph.Edge
	layer int32
}

const allLayers = -1

func pairAt(grouping family.Grouping, index int) layerPair {
	if grouping.Layers == nil {
		return layerPair{grouping.Pairs[index], allLayers}
	}
	return layerPair{grouping.Pairs[index], grouping.Layers[index]}
}

// drawPool gathers estimates over posterior draws of the blocks.
type drawPool struct {
	coefficients []pooled
	pairs        map[layerPair]*pooled
	// viaCoefficients holds what their uncertainty adds to each pair's variance.
	viaCoefficients map[layerPair]float64
	activities      []float64
	diverged        bool
}

// refitOnDraws refits the coefficients, the activities and the pairs' value parameters
// together on posterior draws, so that their intervals allow for each other and for the blocks.
func (v *Fit) refitOnDraws(ctx context.Context, c choice, all [][]uint16, blocks int) (*drawPool, error) {
	const mostDraws, mostWithoutCovariates = 12, 4
	draws, pool := min(mostWithoutCovariates, len(all)), &drawPool{pairs: map[layerPair]*pooled{}}
	if c.regression != nil {
		draws, pool.coefficients = min(mostDraws, len(all)), make([]pooled, len(c.regression.Coefficients))
	}
	var grouping family.Grouping
	var previous []uint16
	added, paired := 0, false
	for ; added < draws && (added == 0 || !v.cutShort); added++ {
		if draw := all[added*len(all)/draws]; !slices.Equal(draw, previous) {
			grouping, previous = counts.GroupEdges(v.Graph, draw, blocks), draw
			var err error
			if paired, err = v.refit(ctx, &c, grouping); err != nil {
				return nil, err
			}
		}
		if added == 0 && c.regression != nil { // they are dear, and hardly differ between draws
			if err := pool.addVariances(v.covariates.problem(c.family.(family.Regression), grouping, c.activity), c.regression); err != nil {
				return nil, err
			}
		}
		if pool.add(c); paired {
			pool.addPairs(c, grouping)
		}
	}
	floats.Scale(1/float64(added), pool.activities)
	return pool, nil
}

// refit brings a choice up to date with a grouping, and reports whether its pairs' parameters are.
// Past the deadline the coefficients stay as they are. The activities cannot, since the pairs' parameters hold their levels.
func (v *Fit) refit(ctx context.Context, c *choice, grouping family.Grouping) (paired bool, err error) {
	err = v.withinDeadline(ctx, func(ctx context.Context) error {
		if c.regression == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		fit, err := v.covariates.problem(c.family.(family.Regression), grouping, c.activity).Fit(ctx, c.regression.Kept, c.regression.Coefficients)
		if err == nil {
			c.regression, paired = fit, true
		}
		return err
	})
	if err != nil || c.activity == nil {
		return paired, err
	}
	c.activity, err = v.activityProblem(c, grouping).Fit(ctx, c.activity)
	return true, err
}

func (p *drawPool) addVariances(problem regression.Problem, fit *regression.Fit) error {
	variances, err := problem.Variances(fit)
	if err != nil {
		return err
	}
	for j, variance := range variances.Coefficients {
		p.coefficients[j].variances = []float64{variance}
	}
	p.viaCoefficients = map[layerPair]float64{}
	for index, variance := range variances.Pairs {
		p.viaCoefficients[pairAt(problem.Grouping, index)] = variance
	}
	return nil
}

func (p *drawPool) add(c choice) {
	for j := range p.coefficients {
		p.coefficients[j].estimates = append(p.coefficients[j].estimates, c.regression.Coefficients[j])
		p.diverged = p.diverged || !c.regression.Converged
	}
	if c.activity != nil && p.activities == nil {
		p.activities = slices.Clone(c.activity.Of)
	} else if c.activity != nil {
		floats.Add(p.activities, c.activity.Of)
	}
}

func (p *drawPool) addPairs(c choice, grouping family.Grouping) {
	for index := range grouping.Pairs {
		pair := pairAt(grouping, index)
		if p.pairs[pair] == nil {
			p.pairs[pair] = &pooled{}
		}
		if c.activity != nil {
			p.pairs[pair].add(c.activity.Parameters[index], c.activity.ParameterVariances[index])
		} else {
			p.pairs[pair].add(c.regression.Parameters[index], c.regression.ParameterVariances[index]+p.viaCoefficients[pair])
		}
	}
}

func (p *drawPool) replaceValueRows(rows []model.PairEstimate, layer int32, tuned family.Family) {
	for i, row := range rows {
		pair := p.pairs[layerPair{graph.Edge{From: int32(row.From), To: int32(row.To)}, layer}]
		if pair == nil || row.IsRate() {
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

// pooled combines one parameter's estimates by Rubin's rules.
type pooled struct{ estimates, variances []float64 }

func (p *pooled) add(estimate, variance float64) {
	p.estimates, p.variances = append(p.estimates, estimate), append(p.variances, variance)
}

func (p *pooled) estimate() (mean, standardError float64) {
	draws := float64(len(p.estimates))
	mean, spread := stat.PopMeanVariance(p.estimates, nil)
	return mean, math.Sqrt(stat.Mean(p.variances, nil) + spread*(draws+1)/max(draws-1, 1))
}
