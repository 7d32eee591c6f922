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

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/vrsgd"
)

// Problem is the activities' estimation under one family and one partition.
type Problem struct {
	Graph *graph.Graph
	// Held, unless nil, holds each edge's offset from the covariates, which stays as it is.
	Held     []float64
	Under    family.Regression
	Grouping family.Grouping
	Seed     uint64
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

	// levels holds, by block and direction, what withLevels adds.
	levels []float64
	last   *descent
}

// Role numbers the kinds of activity that have a prior of their own, by side and direction.
func Role(side, direction int) int { return 2*side + direction }

// Roles is above every Role.
const Roles = 4

// ShowsActivities reports whether the values show any sign of them. It takes one pass.
func (p Problem) ShowsActivities() bool { return newDescent(p, nil).begin() }

// Fit estimates the activities by VR-SGD, from an earlier fit. Without one,
// it returns nil where the values show no sign of them.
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
	if earlier == nil && !d.begin() {
		return nil, nil
	}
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
		Observe: func(r *vrsgd.Result) bool { return isFalling(r.GradientNorms, floor) },
	})
	if err != nil {
		return nil, fmt.Errorf("fitting the nodes' activities: %w", err)
	}
	d.moveTo(result.Theta)
	return d.summarise(), nil
}

// isFalling reports whether the gradient is above a floor, and has not levelled off near it. It can,
// since the pairs' priors keep pushing a block's activities in a direction that their parameters undo.
func isFalling(norms []float64, floor float64) bool {
	const near, window, fall = 4, 2, 0.85
	last := len(norms) - 1
	return norms[last] > near*floor || norms[last] > floor && (last < window || norms[last] < fall*norms[last-window])
}

// withLevels returns the activities with their blocks' levels added. They then
// depend little on the blocks, so a node can carry its own into another block.
func (f *Fit) withLevels() []float64 {
	activities := slices.Clone(f.Of)
	for run := range activities {
		activities[run] += f.levels[f.last.members[run].group]
	}
	return activities
}

// Predictor returns that of the edges, with the activities and any covariates in its offsets.
func (f *Fit) Predictor() family.Predictor { return f.last.Predictor }

// Carried returns the same predictor, with the blocks' levels in the offsets and not in the pairs' parameters.
func (f *Fit) Carried() family.Predictor {
	d, p := f.last, f.last.Predictor
	p.Offsets, p.Parameters = d.byEdge(nil, f.withLevels(), d.Held), d.byPair(f.levels)
	floats.SubTo(p.Parameters, f.Parameters, p.Parameters)
	return p
}

// Offsets returns what the activities alone add to each edge.
func (f *Fit) Offsets() []float64 { return f.last.byEdge(nil, f.Of, nil) }

// runs returns the places of an edge's two activities, given the adjacency's Shift.
func runs(edge graph.Edge, shift uint) (from, to int32) {
	return edge.From << shift, edge.To<<shift + int32(shift)
}
