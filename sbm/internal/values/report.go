package values

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/activity"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/model/regression"
	"github.com/netfit/netfit/internal/parallel"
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

// Chosen describes the model of the values as the search left it, or returns nil without one.
func (v *Fit) Chosen() *Model {
	if v.chosen == nil {
		return nil
	}
	m := &Model{Spec: family.Spec{Family: v.chosen.name}}
	if v.column != nil {
		m.Spec = v.chosen.family.Describe()
	}
	if v.runnerUp != nil {
		m.RunnerUp, m.Margin = v.runnerUp.name, v.runnerUp.length-v.chosen.length
	}
	if a := v.chosen.activity; a != nil {
		m.Activity = &ActivityLaw{Priors: a.Priors, Unit: v.chosen.predicted().Unit()}
	}
	return m
}

// Finish reports on the values of a fit whose blocks have their final numbers. It revises
// the value parameters of the pairs wherever the estimator's sums do not tell all.
func (v *Fit) Finish(ctx context.Context, pairs *model.Report, draws [][]uint16, deadline time.Time) (*Report, error) {
	report := &Report{Notes: slices.Clone(v.notes), Model: v.Chosen()}
	if v.chance != "" {
		report.Notes = append(report.Notes, v.chance)
	}
	if v.column == nil {
		return report, nil
	}
	c, covariates := *v.chosen, v.design != nil
	c.family, v.deadline, v.pool = pairs.Values.(family.Family), deadline, parallel.NewPool(v.threads)
	defer v.pool.Close()
	report.Model.Spec = c.family.Describe()
	if covariates && c.regression == nil {
		report.CutShort = true
		report.Notes = append(report.Notes, "The time limit came before the covariates were fitted, so the values are not adjusted for them.")
		return report, nil
	}
	if c.regression != nil || c.activity != nil || family.Exact(c.family) != nil {
		pool, err := v.refitOnDraws(ctx, &c, draws, len(pairs.Shares))
		if err != nil {
			return nil, err
		}
		report.Model.Spec, report.CutShort = c.family.Describe(), v.cutShort
		pool.replaceValueRows(pairs.Pairs, allLayers, &c)
		for layer, rows := range pairs.Layers {
			pool.replaceValueRows(rows, int32(layer), &c)
		}
		for run, mean := range pool.activities {
			unit := report.Model.Activity.Unit
			report.Activities = append(report.Activities, Activity{unit * mean, unit * math.Sqrt(c.activity.Variances[run])})
		}
		if covariates {
			v.reportCovariates(report, pool, &c)
		}
	}
	if !covariates {
		v.allowForSampling(pairs.Pairs, model.Partition{Blocks: bulk.Converted[int32](draws[0]), Count: len(pairs.Shares)})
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
	draws           float64
	diverged        bool
}

// refitOnDraws refits the coefficients, the activities and the pairs' value parameters together on posterior
// draws, so that their intervals allow for each other and for the blocks. It leaves the choice as on the first.
func (v *Fit) refitOnDraws(ctx context.Context, c *choice, all [][]uint16, blocks int) (*drawPool, error) {
	const mostDraws, mostWithoutCovariates = 12, 4
	count, pool := mostWithoutCovariates, &drawPool{pairs: map[layerPair]*pooled{}}
	if c.regression != nil {
		count, pool.coefficients = mostDraws, make([]pooled, len(c.regression.Coefficients))
	}
	first := counts.GroupEdges(v.Graph, all[0], blocks)
	paired, err := v.refitExactly(ctx, c, first)
	if err != nil {
		return nil, err
	}
	if pool.add(c); paired {
		pool.addPairs(c, first)
	}
	if pool.coefficients != nil { // they are dear, and hardly differ between draws
		if err := pool.addVariances(v.regressionProblem(c, first), c.regression); err != nil {
			return nil, err
		}
	}
	count = min(count, len(all))
	err = v.withinDeadline(ctx, func(ctx context.Context) error {
		groupings := make([]family.Grouping, count)
		for draws := range slices.Chunk(bulk.Indices(count)[1:], v.pool.Workers()) {
			refitted, err := inParallel(v.pool, draws, func(i int32) (*choice, error) {
				own, draw := *c, all[int(i)*len(all)/count]
				if groupings[i] = first; slices.Equal(draw, all[0]) || ctx.Err() != nil {
					return &own, ctx.Err()
				}
				groupings[i] = counts.GroupEdges(v.Graph, draw, blocks)
				return &own, v.refit(ctx, &own, groupings[i])
			})
			if err != nil {
				return err
			}
			for i, own := range refitted {
				pool.add(own)
				pool.addPairs(own, groupings[draws[i]])
			}
			clear(groupings)
		}
		return nil
	})
	floats.Scale(1/pool.draws, pool.activities)
	return pool, err
}

// refitExactly is refit under the family's own likelihood, and reports whether the pairs' parameters are up to date.
// Past the deadline the family and the coefficients stay as they are. The activities cannot, since those parameters hold their levels.
func (v *Fit) refitExactly(ctx context.Context, c *choice, grouping family.Grouping) (paired bool, err error) {
	err = v.withinDeadline(ctx, func(ctx context.Context) (err error) {
		own, exact := *c, family.Exact(c.family)
		if exact != nil {
			own.family = exact
		}
		if c.regression == nil && c.activity == nil { // a regression without terms fits the pairs alone
			own.regression = new(regression.Fit)
			v.design, err = regression.NewDesign(v.column.Values(), nil)
		}
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = v.refit(ctx, &own, grouping)
		}
		if err == nil && exact != nil {
			const settled = 0.005
			err = v.settle(ctx, &own, grouping, settled)
		}
		if paired = err == nil; paired {
			*c = own
		}
		return err
	})
	if paired || err != nil || c.activity == nil {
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

func (p *drawPool) add(c *choice) {
	p.draws++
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

func (p *drawPool) addPairs(c *choice, grouping family.Grouping) {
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

func (p *drawPool) replaceValueRows(rows []model.PairEstimate, layer int32, c *choice) {
	prior, unseen := c.family.Prior(), new(pooled)
	_, precision := c.family.Score(c.family.Solve(prior[0], prior[1]), prior[0], prior[1])
	unseen.add(c.family.Solve(prior[0], prior[1]), 1/precision)
	for i, row := range rows {
		pair := p.pairs[layerPair{graph.Edge{From: int32(row.From), To: int32(row.To)}, layer}]
		if row.IsRate() || pair == nil && row.Edges > 0 {
			continue
		}
		mean, se := cmp.Or(pair, unseen).estimate()
		for _, reported := range c.family.Report([]float64{mean}, []float64{se}) {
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
