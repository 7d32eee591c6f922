package regression

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/vrsgd"
)

// descend runs VR-SGD from where the profile stands, with the proximal step if the penalty is not zero.
//
// It keeps Corollary 1's step. But a snapshot here is a pass over all edges,
// which finding the pairs' parameters needs anyway, so an epoch is made long
// enough to repay it. Without snapshot noise the zeros are exact, too.
func (p *profile) descend(ctx context.Context, penalty float64, epochs int, seed uint64) ([]float64, error) {
	const (
		epochLength = 1.0 // m·γ·L
		leastMoves  = 16  // in an epoch
		maxMove     = 0.1
		tolerance   = 0.1 // standard errors
	)
	items, terms := len(p.Scores), float64(len(p.at))
	schedule := vrsgd.IndependentSchedule(items, vrsgd.DefaultAlpha)
	// One edge's L is the number of terms, but a large batch's is at worst that of the columns, when they are all alike.
	step := min(schedule.Step(), 0.25/terms)
	schedule = schedule.Scaled(step/schedule.Step(), epochLength/step/schedule.InnerSteps(), 1)
	schedule.Minibatch = int(epochLength / step / float64(max(4*len(p.columns), leastMoves)))
	problem := vrsgd.Problem{
		Model: &batch{profile: p}, Schedule: schedule, Start: p.at, FullGradient: p.fullGradient,
		Curvature: func(dst, _ []float64) { p.cautiousCurvature(dst, step) },
	}
	if penalty > 0 {
		problem.Penalty = vrsgd.L1(slices.Repeat([]float64{penalty}, len(p.at)))
	}
	floor := tolerance / math.Sqrt(float64(items))
	result, err := vrsgd.Minimize(ctx, problem, vrsgd.Settings{
		Seed: seed, MaxEpochs: epochs, MaxMove: maxMove, KeepGoing: true,
		Observe: func(r *vrsgd.Result) bool { return r.GradientNorms[len(r.GradientNorms)-1] > floor },
	})
	if err != nil {
		return nil, fmt.Errorf("fitting the covariates: %w", err)
	}
	return result.Theta, nil
}

// cautiousCurvature slows rare levels, whose coefficients are too small in standard units for maxMove
// to hold them. One edge takes a level at most a quarter of its way, and an epoch moves its predictor by about 1.
func (p *profile) cautiousCurvature(dst []float64, step float64) {
	scores := make([]float64, len(dst))
	p.sum(scores, p.Scores)
	p.diagonal(dst)
	for j, term := range p.Terms {
		if term.IsLevel() {
			dst[j] = max(dst[j], dst[j]*4*step/term.Centre, math.Abs(scores[j])/float64(len(p.Scores))/term.Scale)
		}
	}
}

// batch is a profile as a vrsgd.Model. The pairs' parameters stay as they are between snapshots.
type batch struct {
	*profile
	drawn           []vrsgd.Item
	drawnItems      []int32
	rows            Design
	change, weights []float64
}

// Draw only gathers the items' rows: given the blocks, nothing is latent.
func (b *batch) Draw(_ []float64, drawn []vrsgd.Item, _ *rand.Rand) {
	b.drawn, b.drawnItems = drawn, b.drawnItems[:0]
	for _, item := range drawn {
		b.drawnItems = append(b.drawnItems, int32(item.Index))
	}
	b.rows.take(b.Design, b.drawnItems)
}

func (b *batch) Gradient(dst, coefficients []float64) {
	b.change, b.weights = bulk.Resized(b.change, len(dst)), bulk.Resized(b.weights, len(b.drawnItems))
	moved := !slices.Equal(coefficients, b.at)
	if moved {
		b.rows.predict(b.weights, floats.SubTo(b.change, coefficients, b.at))
	}
	for i, item := range b.drawnItems {
		score := b.Scores[item]
		if moved {
			score, _ = b.Family.Score(b.At(int(item))+b.weights[i], 1, b.Statistics[item])
		}
		b.weights[i] = -b.drawn[i].Weight * score
	}
	b.rows.sum(dst, b.weights)
}
