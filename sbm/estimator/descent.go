package estimator

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/vrsgd"
)

const (
	// A step costs as much as its parameters, so it draws at least this many
	// edge ends for each, and at least minMinibatch nodes.
	endsPerParameter = 4
	minMinibatch     = 32
	// maxMinibatchStep bounds γ·L times the nodes of a step.
	maxMinibatchStep = 0.5
	// MaxMove is the furthest that one step should move a parameter.
	MaxMove = 1
)

// Problem returns the model as package vrsgd takes it, with nodes as items and
// the current memberships' estimate as the start. Its snapshot gradient comes
// from the running totals; set FullGradient to nil for the batch's own, as in
// the paper's Algorithm 2. Draws stop when ctx ends.
func (n *Network) Problem(ctx context.Context, schedule vrsgd.Schedule) vrsgd.Problem {
	b := &batches{
		Network: n, perUnit: 1 / schedule.Units(),
		redraw: func(nodes []int32) { _ = n.Redraw(ctx, nodes) }, // Minimize reports the context's error
	}
	if n.structure == membership.Plain {
		for node := range n.graph.NodeCount() {
			if n.graph.Degree(node) == 0 {
				b.isolated = append(b.isolated, int32(node))
			}
		}
	}
	return vrsgd.Problem{Model: b, Schedule: schedule, Start: n.Solve(), Curvature: b.curvature, FullGradient: b.fullGradient}
}

// Batched returns the schedule with its inner steps in minibatches that cost
// no less than their update of θ. An epoch is lengthened to hold two of them.
func (n *Network) Batched(schedule vrsgd.Schedule) vrsgd.Schedule {
	nodes := float64(schedule.Items())
	minibatch := max(minMinibatch, endsPerParameter*float64(n.dimension(n.pairs))*nodes/schedule.Units())
	minibatch = max(1, math.Floor(min(minibatch, maxMinibatchStep/schedule.Step(), nodes/2)))
	stretch := max(1, (2*minibatch+0.5)/schedule.InnerSteps())
	schedule = schedule.Scaled(1, stretch, stretch)
	schedule.Minibatch = int(minibatch)
	return schedule
}

// batches is the network as a vrsgd.Model.
type batches struct {
	*Network
	redraw   func(nodes []int32)
	perUnit  float64
	isolated []int32 // never drawn, but their absent edges count under the plain structure

	theta []float64
	// The batch, weighted to stand for the whole graph.
	nodes   []int32
	weights []float64
	// The totals and evidence are worked out when first needed after a draw.
	whole                       *membership.Totals
	partEvidence, wholeEvidence []evidence
}

func (b *batches) Draw(theta []float64, batch []vrsgd.Item, _ *rand.Rand) {
	if !slices.Equal(theta, b.theta) {
		b.theta = append(b.theta[:0], theta...)
		b.SetTheta(theta)
	}
	b.nodes, b.weights = b.nodes[:0], b.weights[:0]
	for _, item := range batch {
		b.nodes, b.weights = append(b.nodes, int32(item.Index)), append(b.weights, item.Weight/b.perUnit)
	}
	b.redraw(b.nodes)
	for _, node := range b.isolated {
		b.nodes, b.weights = append(b.nodes, node), append(b.weights, 1)
	}
	b.Recall()
	b.whole, b.partEvidence, b.wholeEvidence = nil, b.partEvidence[:0], b.wholeEvidence[:0]
}

func (b *batches) totals() *membership.Totals {
	if b.whole == nil {
		b.whole = b.Totals()
	}
	return b.whole
}

func (b *batches) Gradient(dst, theta []float64) {
	if len(b.partEvidence) == 0 {
		whole := b.totals()
		b.partEvidence = b.weigh(b.partEvidence, b.PartialTotals(b.nodes, b.weights), whole, b.pairs)
	}
	b.gradient(dst, theta, b.partEvidence)
}

func (b *batches) evidence() []evidence {
	if len(b.wholeEvidence) == 0 {
		b.wholeEvidence = b.weigh(b.wholeEvidence, b.totals(), b.totals(), b.pairs)
	}
	return b.wholeEvidence
}

func (b *batches) fullGradient(dst, theta []float64) { b.gradient(dst, theta, b.evidence()) }

func (b *batches) gradient(dst, theta []float64, all []evidence) {
	b.scoreAll(dst, theta, all, func(gradient, _ float64) float64 { return gradient })
}

// curvature is never below the gradient's size, so a scaled step stays short
// even for a pair whose count has changed many times over.
func (b *batches) curvature(dst, theta []float64) {
	b.scoreAll(dst, theta, b.evidence(), func(gradient, curvature float64) float64 { return max(curvature, math.Abs(gradient)) })
}

func (b *batches) scoreAll(dst, theta []float64, all []evidence, pick func(gradient, curvature float64) float64) {
	rates := b.rates(b.pairs)
	b.pool.Chunks(len(all), parametersPerTask, func(_, from, to int) {
		for i := from; i < to; i++ {
			dst[i] = pick(b.score(theta[i], all[i], i < rates)) * b.perUnit
		}
	})
}
