package sweep

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/mixed"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/vrsgd"
)

const (
	// A third of the nodes have secondShare of a second block, and every run starts with their two shares exchanged.
	secondShare = 0.3
	// optimumPasses of batch EM stand for its limit.
	optimumPasses = 300
	// Longer steps than longestMixedStep times the schedule's are cut to a Newton step, or diverge.
	longestMixedStep = 4
)

// secondBlock returns a node's other block, which is its first unless it is mixed.
func secondBlock(node int32) int32 {
	if rank := node / blocks; rank%3 == 0 {
		return (node + 1 + rank/3%(blocks-1)) % blocks
	}
	return node % blocks
}

// mixedTrial is one graph with mixed nodes, whose blocks are known and whose shares and rates are not.
type mixedTrial struct {
	ctx      context.Context //nolint:containedctx // lives as long as one graph's runs
	graph    *graph.Graph
	start    model.Memberships
	ends     float64
	epsilon  float64
	everyone []vrsgd.Item
	optimum  []float64
}

func newMixedTrial(ctx context.Context, setting Setting, rng *rand.Rand) (*mixedTrial, error) {
	g, _, err := setting.drawEnds(ctx, rng, func(node int32) int32 {
		if rng.Float64() < secondShare {
			return secondBlock(node)
		}
		return node % blocks
	})
	if err != nil {
		return nil, err
	}
	t := &mixedTrial{ctx: ctx, graph: g, ends: float64(2 * g.EdgeCount()), epsilon: setting.Epsilon}
	t.start = model.CollectMemberships(setting.Nodes, nil, func(node int, own []uint16, shares []float32) ([]uint16, []float32) {
		if first, second := uint16(node%blocks), uint16(secondBlock(int32(node))); first != second {
			return append(own, second, first), append(shares, 1-secondShare, secondShare)
		}
		return append(own, uint16(node%blocks)), append(shares, 1)
	})
	for node := range setting.Nodes {
		t.everyone = append(t.everyone, vrsgd.Item{Index: node})
	}
	t.iterateEM(func(theta []float64, passes int) bool {
		t.optimum = theta
		return passes < optimumPasses
	})
	return t, ctx.Err()
}

// compareMixed draws the row's graph and returns a row for each method.
func compareMixed(ctx context.Context, row Row, maxPasses float64, stream random.Stream) (rows []Row, err error) {
	t, err := newMixedTrial(ctx, row.Setting, rand.New(&stream))
	if err != nil {
		return nil, err
	}
	row.Edges, row.Degrees, row.Start = t.graph.EdgeCount(), t.graph.Degrees(), WrongParameters
	seed := stream.Uint64()
	for _, row.Method = range []Method{Classes, Paper, TunedClasses, TunedSGD, BatchEM} {
		a := attempt{method: row.Method, step: 1, seed: seed, maxWork: maxPasses * t.ends}
		if a.method.tuned() {
			if a.step, err = pilot(t.run).tune(a, t.ends, longestMixedStep); err != nil {
				return nil, err
			}
		}
		if row.Cost, err = t.run(a); err != nil {
			return nil, err
		}
		row.Step = a.step
		rows = append(rows, row)
	}
	return rows, nil
}

func (t *mixedTrial) iterateEM(goOn func(theta []float64, passes int) bool) {
	d, theta := mixed.NewDescent(t.ctx, t.graph, &t.start, 1)
	gradient := make([]float64, len(theta))
	for passes := 0; goOn(theta, passes) && t.ctx.Err() == nil; passes++ {
		d.Draw(theta, t.everyone, nil)
		d.Gradient(gradient, theta)
		floats.Sub(theta, gradient)
	}
}

func (t *mixedTrial) run(a attempt) (Cost, error) {
	r := &referee{epsilon: t.epsilon, stay: int64(t.ends), maxWork: a.maxWork, began: time.Now()}
	if a.method == BatchEM {
		t.iterateEM(func(theta []float64, passes int) bool {
			return r.observe(mixed.Gap(theta, t.optimum), int64(passes)*int64(t.ends))
		})
		return r.cost, t.ctx.Err()
	}
	_, err := vrsgd.Minimize(t.ctx, t.problem(a), vrsgd.Settings{
		Seed: a.seed, MaxEpochs: math.MaxInt, KeepGoing: true,
		Observe: func(result *vrsgd.Result) bool {
			const diverged = 1e6
			gap := mixed.Gap(result.Theta, t.optimum)
			return r.observe(gap, result.Work) && gap < diverged
		},
	})
	return r.cost, err
}

// problem is the descent that a fit runs or, for plain SGD, one with random batches of the same size.
func (t *mixedTrial) problem(a attempt) vrsgd.Problem {
	schedule := a.method.schedule(t.graph)
	if a.method != TunedSGD {
		d, start := mixed.NewDescent(t.ctx, t.graph, &t.start, mixed.Batches)
		return vrsgd.Problem{Model: d, Schedule: schedule.Scaled(a.step, 1, 1).Sweeping(mixed.Batches), Start: start, FullGradient: d.Gradient}
	}
	d, start := mixed.NewDescent(t.ctx, t.graph, &t.start, 1)
	schedule.Minibatch = schedule.Items()
	for i, class := range schedule.Classes {
		schedule.Classes[i].InnerSteps = float64(class.Items) / mixed.Batches
	}
	return vrsgd.Problem{Model: &plainMixed{Descent: d}, Schedule: schedule.Scaled(a.step, 1, 0), Start: start}
}

// plainMixed forgets all but the last batch.
type plainMixed struct {
	*mixed.Descent
	batch []vrsgd.Item
}

func (p *plainMixed) Draw(theta []float64, batch []vrsgd.Item, rng *rand.Rand) {
	p.batch = batch
	p.Descent.Draw(theta, batch, rng)
}

func (p *plainMixed) Gradient(dst, theta []float64) {
	p.BatchGradient(dst, theta, p.batch, mixed.Batches)
}
