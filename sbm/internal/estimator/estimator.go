// Package estimator estimates a block model's parameters from a starting
// partition, with the memberships as latent variables. One loop of variance-reduced
// descent on batches of nodes gives both the estimate, as the mean of its later
// iterates, and the draws whose spread measures what the memberships hide.
package estimator

import (
	"context"
	"math"
	"time"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/vrsgd"
)

// Settings steer a run.
type Settings struct {
	membership.SamplerSettings
	Schedule vrsgd.Schedule
	Length   Length
	// Roam lets small blocks dissolve or trade places, for draws whose numbering does not matter.
	Roam bool
	// Deadline, unless zero, ends the run with what it has.
	Deadline time.Time
	// Progress, unless nil, is told "estimate" or "refine" and the run's rough share done.
	Progress func(stage string, done float64)
}

// Run is the outcome of the estimator. It is plain data.
type Run struct {
	// Theta is the mean of the later iterates: the totals that the fitted model expects.
	Theta counts.Totals
	// Totals holds those drawn in each of the same epochs. An early one may lack the last pairs.
	Totals []counts.Totals
	Pairs  []counts.BlockPair
	// Memberships holds the nodes' mean conditional probabilities, and Draws evenly spaced samples of their blocks.
	Memberships model.Memberships
	Draws       [][]uint16
	// Correlation is the number of epochs that are worth one independent draw.
	Correlation   float64
	GradientNorms []float64
	// Arrived reports whether the steps added up to 1/L, and Theta is within a standard error
	// of the draws' mean, where the gradient is zero. Steady reports whether the draws showed no drift.
	Arrived, Steady bool
	CutShort        bool
}

// Estimate runs the estimator.
func Estimate(ctx context.Context, g *graph.Graph, m model.Model, start model.Partition, settings Settings) (*Run, error) {
	sampler, err := membership.NewSampler(g, m, start, settings.SamplerSettings)
	if err != nil {
		return nil, err
	}
	defer sampler.Close()
	d := newDescent(ctx, g, sampler, settings)
	_, err = vrsgd.Minimize(ctx, d.problem(), vrsgd.Settings{Seed: settings.Seed, MaxEpochs: math.MaxInt, KeepGoing: true, Observe: d.observe})
	if err != nil {
		return nil, err
	}
	run := d.finish()
	run.Arrived = run.Arrived && float64(d.turn)*d.schedule.SweepStep() >= 1
	run.Memberships = sampler.Memberships()
	return run, ctx.Err()
}
