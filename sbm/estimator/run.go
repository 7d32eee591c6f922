package estimator

import (
	"context"
	"math"
	"time"

	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/vrsgd"
)

// The refinement's length, in sweeps at effort 1.
const (
	leastSweeps = 12
	// A small graph gets as many sweeps as fit in this work, up to cheapSweeps.
	cheapWork   = 200_000
	cheapSweeps = 200
	// Up to fewPairs block pairs, missing information can claim mostSweeps. The
	// claim falls with the cube of the pairs beyond that, and with the root of
	// the edges beyond manyEdges.
	mostSweeps = 400
	fewPairs   = 20
	manyEdges  = 1e6
	// faintFactor lengthens a run near the detection threshold, where the sampler mixes slowly.
	faintFactor = 5
	// burnInShare is the part of the most sweeps that the descent may use.
	burnInShare = 0.25
)

// The number of kept draws at effort 1 is as many as hold drawnLabels labels, within these bounds.
const (
	drawnLabels = 1 << 19
	leastDraws  = 8
	mostDraws   = 32
)

// Settings steer a run.
type Settings struct {
	Schedule vrsgd.Schedule
	// Effort scales the number of sweeps and draws. It must be positive.
	Effort float64
	// Faint marks a start near the detection threshold.
	Faint bool
	// Deadline, unless zero, ends the run with what it has.
	Deadline time.Time
	// Progress, unless nil, is told "estimate" or "refine" and the run's rough share done.
	Progress func(stage string, done float64)
}

// Chain is the outcome of a run. The Network's Probabilities go with it.
type Chain struct {
	// Totals holds the statistics of each sweep of the refinement. An early
	// one may lack the last of the Network's Pairs, which then had no edge.
	Totals []*membership.Totals
	// Draws holds evenly spaced samples of every node's block.
	Draws [][]uint16
	// Correlation is the number of sweeps that are worth one independent draw.
	Correlation float64
	// Values is the value family as last tuned, or nil.
	Values        family.Likelihood
	GradientNorms []float64
	// AtFloor reports whether the descent reached its noise floor, and Steady
	// whether the refinement showed no drift.
	AtFloor, Steady bool
	CutShort        bool
}

// budget bounds a run.
type budget struct {
	Settings
	least, most int // sweeps
	draws       int
}

func (n *Network) budget(settings Settings) budget {
	nodes := n.graph.NodeCount()
	work := 2*n.graph.EdgeCount() + 4*nodes + 8*n.dimension(n.pairs)
	least := max(leastSweeps, float64(min(cheapWork/work, cheapSweeps)))
	most := mostSweeps * math.Pow(min(1, fewPairs/n.possiblePairs()), 3)
	if settings.Faint {
		most = faintFactor * max(most, mostSweeps/10)
	}
	most *= math.Sqrt(min(1, manyEdges/float64(n.graph.EdgeCount())))
	scale := func(x float64, floor int) int { return max(floor, int(min(x*settings.Effort, 1<<24))) }
	b := budget{Settings: settings, least: scale(least, batchCount), most: scale(max(least, most), batchCount)}
	b.draws = scale(float64(min(max(drawnLabels/nodes, leastDraws), mostDraws)), 2)
	return b
}

func (b *budget) expired() bool { return !b.Deadline.IsZero() && time.Now().After(b.Deadline) }

func (b *budget) report(stage string, done float64) {
	if b.Progress != nil {
		b.Progress(stage, done)
	}
}

// Run descends from the current memberships and then refines. A Network runs once.
func (n *Network) Run(ctx context.Context, settings Settings) (*Chain, error) {
	b, chain := n.budget(settings), &Chain{Correlation: 1}
	theta, err := n.descend(ctx, &b, chain)
	if err != nil {
		return nil, err
	}
	if err := n.refine(ctx, &b, theta, chain); err != nil {
		return nil, err
	}
	chain.Values = n.values
	return chain, nil
}

func (n *Network) descend(ctx context.Context, b *budget, chain *Chain) ([]float64, error) {
	if b.expired() {
		return n.Solve(), nil
	}
	schedule := n.Batched(b.Schedule)
	problem := n.Problem(ctx, schedule)
	allowed := max(2*leastSweeps, burnInShare*float64(b.most)) * schedule.Units()
	result, err := vrsgd.Minimize(ctx, problem, vrsgd.Settings{
		Seed: n.seed, MaxMove: MaxMove, MaxEpochs: math.MaxInt,
		// The gradient that sampling error in the whole graph leaves.
		Tolerance: math.Sqrt(float64(len(problem.Start)) / schedule.Units()),
		Observe: func(r *vrsgd.Result) bool {
			b.report("estimate", burnInShare*min(1, float64(r.Work)/allowed))
			return float64(r.Work) < allowed && !b.expired()
		},
	})
	if err != nil {
		return nil, err
	}
	chain.GradientNorms, chain.AtFloor = result.GradientNorms, result.Converged
	return result.Theta, nil
}
