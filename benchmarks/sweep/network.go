package sweep

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/netfit/netfit/graph"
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
	// maxMove is the furthest that one step should move a parameter.
	maxMove = 1
	// pseudoCount keeps a rate above zero where a long step has emptied its pair.
	pseudoCount = 0.5
)

// state is the paper's network model at some θ, which holds a log rate for each of the sampler's Pairs.
type state struct {
	*membership.Sampler
	graph *graph.Graph
	theta []float64
}

// solve returns the θ that fits the present memberships best.
func (s *state) solve() []float64 {
	totals := s.Totals()
	theta := make([]float64, totals.Pairs())
	for i, pair := range s.Pairs().Pairs {
		theta[i] = math.Log((totals.Edges(i) + pseudoCount) / totals.Masses().Exposure(pair))
	}
	return theta
}

// condition makes the sampler draw at theta. The blocks' shares are those of the present memberships.
func (s *state) condition(theta []float64) {
	expected := s.Totals()
	for i, pair := range s.Pairs().Pairs {
		expected.Cell(i)[0] = math.Exp(theta[i]) * expected.Masses().Exposure(pair)
	}
	s.SetParameters(expected, membership.Totals{})
}

// batched returns the schedule with its inner steps in minibatches that cost
// no less than their update of θ. An epoch is lengthened to hold two of them.
func batched(schedule vrsgd.Schedule) vrsgd.Schedule {
	nodes := float64(schedule.Items())
	minibatch := max(minMinibatch, endsPerParameter*pairs*nodes/schedule.Units())
	minibatch = max(1, math.Floor(min(minibatch, maxMinibatchStep/schedule.Step(), nodes/2)))
	stretch := max(1, (2*minibatch+0.5)/schedule.InnerSteps())
	schedule = schedule.Scaled(1, stretch, stretch)
	schedule.Minibatch = int(minibatch)
	return schedule
}

// problem has nodes as items. Its snapshot gradient comes from the running
// totals; set FullGradient to nil for the batch's own, as in the paper's Algorithm 2.
func (s *state) problem(ctx context.Context, schedule vrsgd.Schedule) vrsgd.Problem {
	b := &batches{state: s, ctx: ctx, perUnit: 1 / schedule.Units(), whole: s.Totals()}
	return vrsgd.Problem{Model: b, Schedule: batched(schedule), Start: s.theta, Curvature: b.curvature, FullGradient: b.fullGradient}
}

// batches is the network as a vrsgd.Model.
type batches struct {
	*state
	ctx     context.Context //nolint:containedctx // lives as long as one run
	perUnit float64
	nodes   []int32
	batch   []vrsgd.Item
	whole   membership.Totals
}

func (b *batches) Draw(theta []float64, batch []vrsgd.Item, _ *rand.Rand) {
	b.condition(theta)
	b.batch, b.nodes = batch, b.nodes[:0]
	for _, item := range batch {
		b.nodes = append(b.nodes, int32(item.Index))
	}
	_ = b.Redraw(b.ctx, b.nodes) // Minimize reports the context's error
	b.whole = b.Totals()
}

// Gradient gives each node half of its edges, and half of those that it expects.
func (b *batches) Gradient(dst, theta []float64) {
	clear(dst)
	blockOf, masses := b.Blocks(), b.whole.Masses().Out
	for _, item := range b.batch {
		own, neighbours := int32(blockOf[item.Index]), b.graph.Out(item.Index)
		for other, mass := range masses {
			pair := b.Pairs().Find(own, int32(other))
			dst[pair] += item.Weight / 2 * float64(len(neighbours)) * mass * math.Exp(theta[pair])
		}
		for _, neighbour := range neighbours {
			dst[b.Pairs().Find(own, int32(blockOf[neighbour]))] -= item.Weight / 2
		}
	}
}

func (b *batches) expected(theta []float64, pair int) float64 {
	return math.Exp(theta[pair]) * max(b.whole.Masses().Exposure(b.Pairs().Pairs[pair]), 1)
}

func (b *batches) fullGradient(dst, theta []float64) {
	for pair := range dst {
		dst[pair] = (b.expected(theta, pair) - b.whole.Edges(pair) - pseudoCount) * b.perUnit
	}
}

// curvature is never below the gradient's size, so a scaled step stays short.
func (b *batches) curvature(dst, theta []float64) {
	b.fullGradient(dst, theta)
	for pair, gradient := range dst {
		dst[pair] = max(b.expected(theta, pair)*b.perUnit, math.Abs(gradient))
	}
}
