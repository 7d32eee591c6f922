// Package activity gives each node its own effect on the values of its edges, as
// degree correction gives it its own share of the edges. An edge's linear predictor
// is its block pair's parameter plus the activities of its two ends.
//
// Activities are random effects: normal about a level for each block and a slope in
// the logarithm of the degree. A node of a directed graph has one for sending and one
// for receiving, so they are indexed as the runs of [graph.Adjacency] are.
package activity

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/vrsgd"
)

// Problem is the activities' estimation under one family and one partition.
type Problem struct {
	Graph *graph.Graph
	// Values holds each edge's value, or NaN, and Offsets, unless nil, the covariates' effect on it.
	Values, Offsets []float64
	Family          family.Regression
	Grouping        family.Grouping
	Seed            uint64
}

// Fit holds the activities' posterior, in the family's standard units.
type Fit struct {
	// Of holds each activity's posterior mean. Those of a block average 0.
	// Variances holds its posterior variance, were the others known.
	Of, Variances []float64
	// Priors holds the law of the activities in each role; see [Role].
	Priors []Prior
	// Parameters and ParameterVariances follow the grouping's pairs, and hold at activity 0.
	Parameters, ParameterVariances []float64
	// Price is the activities' description length: the divergence of their posterior
	// from their prior, and the priors' own parameters.
	Price float64

	// levels holds, by block and direction, what WithLevels adds.
	levels []float64
	last   *descent
}

// Role numbers the kinds of activity that have a prior of their own, by side and direction.
func Role(side, direction int) int { return 2*side + direction }

// Roles is above every Role.
const Roles = 4

// Promising reports whether the nodes' residuals vary, or follow their degrees, by more than
// chance would make them. It is a score test that takes one pass, and spares most graphs a Fit.
func (p Problem) Promising() bool {
	const standardErrors = 3
	d := newDescent(p, nil)
	d.moveTo(d.activities)
	var excess, measured float64
	var trends, curvatures [Roles]float64
	for _, m := range d.members {
		if m.curvature > 0 {
			excess, measured = excess+m.score*m.score/m.curvature-1, measured+1
			trends[m.role] += m.score * m.logDegree
			curvatures[m.role] += m.curvature * m.logDegree * m.logDegree
		}
	}
	for role, trend := range trends {
		if math.Abs(trend) > standardErrors*math.Sqrt(curvatures[role]+1) {
			return true
		}
	}
	return excess > standardErrors*math.Sqrt(2*measured)
}

// Fit estimates the activities by VR-SGD, from an earlier fit unless that is nil.
func (p Problem) Fit(ctx context.Context, earlier *Fit) (*Fit, error) {
	const (
		maxEpochs = 30
		maxMove   = 1
		// Each of an epoch's two steps draws half of every degree class.
		step = 0.55
		// settled is the gain, in nats an activity, under which another epoch is not worth its pass.
		settled = 2e-3
	)
	d := newDescent(p, earlier)
	schedule := vrsgd.ClassSchedule(len(d.activities), d.degree, vrsgd.DefaultAlpha)
	schedule.Minibatch = max(1, schedule.Items()/2)
	for i := range schedule.Classes {
		class := &schedule.Classes[i]
		// The curvature scales each node's step by its degree, and a snapshot is a full pass, not a batch.
		class.Step, class.InnerSteps, class.SnapshotBatch = step/float64(schedule.Minibatch), float64(class.Items), 1
	}
	d.units = schedule.Units()
	floor := math.Sqrt(2 * settled * float64(schedule.Items()) / d.units)
	result, err := vrsgd.Minimize(ctx, vrsgd.Problem{
		Model: d, Schedule: schedule, Start: d.activities, Curvature: d.curvature, FullGradient: d.fullGradient,
	}, vrsgd.Settings{
		Seed: p.Seed, MaxEpochs: maxEpochs, MaxMove: maxMove, KeepGoing: true,
		Observe: func(r *vrsgd.Result) bool { return r.GradientNorms[len(r.GradientNorms)-1] > floor },
	})
	if err != nil {
		return nil, fmt.Errorf("fitting the nodes' activities: %w", err)
	}
	d.moveTo(result.Theta)
	return d.summarise(), nil
}

// WithLevels returns the activities with their blocks' levels added. They then
// depend little on the blocks, so a node can carry its own into another block.
func (f *Fit) WithLevels() []float64 {
	activities := slices.Clone(f.Of)
	for run := range activities {
		activities[run] += f.levels[f.last.members[run].group]
	}
	return activities
}

// Adjustment returns what the activities and the covariates do to each edge.
// With levels, the blocks' levels are in the offsets and not in the pairs' parameters.
func (f *Fit) Adjustment(levels bool) family.Adjustment {
	p, shift, carried := f.last.Problem, f.last.adjacency.Shift(), f.Of
	if levels {
		carried = f.WithLevels()
	}
	a := family.NewAdjustment(len(p.Values))
	copy(a.Offsets, p.Offsets)
	for edge, ends := range p.Graph.Edges() {
		from, to := Runs(ends, shift)
		a.Predictors[edge] = f.Parameters[p.Grouping.Of[edge]] + a.Offsets[edge] + f.Of[from] + f.Of[to]
		a.Offsets[edge] += carried[from] + carried[to]
		a.Variances[edge] = f.Variances[from] + f.Variances[to]
	}
	return a
}

// Offsets returns what the activities alone add to each edge.
func (f *Fit) Offsets() []float64 {
	offsets := make([]float64, len(f.last.Values))
	for edge, ends := range f.last.Graph.Edges() {
		from, to := Runs(ends, f.last.adjacency.Shift())
		offsets[edge] = f.Of[from] + f.Of[to]
	}
	return offsets
}

// Runs returns the places of an edge's two activities, given the adjacency's Shift.
func Runs(edge graph.Edge, shift uint) (from, to int32) {
	return edge.From << shift, edge.To<<shift + int32(shift)
}
