package estimator

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/vrsgd"
)

// Each batch costs the sampler a new table of scores, so a sweep is cut in two only
// where it has so many edge ends for each parameter. Filling so many cells costs as much as a parameter.
const endsPerParameter, cellsPerParameter = 8, 16

// descent is the network as a vrsgd.Model. Each epoch is one sweep of the nodes.
//
// θ holds the totals that the model expects, so a node's gradient is its part of
// θ less its own counts, and every curvature is 1. Those counts cancel between
// an inner step's two gradients, and the snapshot's comes from the running totals.
type descent struct {
	*recorder
	ctx      context.Context //nolint:containedctx // lives as long as one call of Estimate
	schedule vrsgd.Schedule
	// batches holds the nodes of each batch; the first has those without edges too.
	batches [][]int32
	turn    int
	// totals are those at the last snapshot.
	totals counts.Totals

	// Nodes are drawn at θ plus noise as wide as θ's own uncertainty, or they
	// would be surer than the data allow. The noise fades as fast as θ forgets.
	noise       counts.Totals
	persistence float64
	stream      random.Stream
	dimension   int
}

func newDescent(ctx context.Context, g *graph.Graph, sampler *membership.Sampler, settings Settings) *descent {
	d := &descent{ctx: ctx, totals: sampler.Totals(), stream: random.Stream(settings.Seed).Fork(math.MaxUint64)}
	d.recorder, d.dimension = newRecorder(g, sampler, d.totals, settings), len(d.totals.Numbers)
	d.batches = make([][]int32, 1+bulk.OneIf(g.EdgeCount() > endsPerParameter*(d.dimension+sampler.TableCells()/cellsPerParameter)))
	d.schedule = settings.Schedule.Sweeping(len(d.batches))
	d.persistence, d.noise = math.Pow(1-d.schedule.SweepStep(), float64(len(d.batches))), d.totals.Empty(d.totals.Blocks, d.totals.Pairs())
	for node := range g.NodeCount() {
		if g.Degree(node) == 0 {
			d.batches[0] = append(d.batches[0], int32(node))
		}
	}
	return d
}

func (d *descent) problem() vrsgd.Problem {
	return vrsgd.Problem{Model: d, Schedule: d.schedule, Start: d.totals.Numbers, FullGradient: d.Gradient, Grow: d.newPairs}
}

// shaped returns a vector as totals.
func (d *descent) shaped(numbers []float64) counts.Totals {
	t := d.totals
	t.Numbers = numbers
	return t
}

// Draw redraws a batch, and after the snapshot's batch ends the sweep.
func (d *descent) Draw(theta []float64, batch []vrsgd.Item, _ *rand.Rand) {
	number := d.turn % len(d.batches)
	if d.turn++; d.turn <= len(d.batches) {
		for _, item := range batch {
			d.batches[number] = append(d.batches[number], int32(item.Index))
		}
	}
	if d.done {
		return
	}
	if !d.expired() {
		d.sampler.SetParameters(d.shaped(theta), d.noise)
		_ = d.sampler.Redraw(d.ctx, d.batches[number]) // Minimize reports the context's error
	}
	if number == 0 {
		d.totals = d.endSweep(d.shaped(theta))
		d.sampler.Refresh(d.totals, &d.stream)
		d.stirNoise()
	}
}

func (d *descent) stirNoise() {
	rng, fresh := rand.New(&d.stream), math.Sqrt(1-d.persistence*d.persistence)
	d.noise.Numbers = append(d.noise.Numbers, make([]float64, len(d.totals.Numbers)-len(d.noise.Numbers))...)
	for i, x := range d.noise.Numbers {
		d.noise.Numbers[i] = d.persistence*x + fresh*rng.NormFloat64()
	}
}

func (d *descent) Gradient(dst, theta []float64) {
	floats.SubTo(dst, theta, d.totals.Numbers[:len(theta)])
}

// newPairs starts those that have just gained an edge at their counts.
func (d *descent) newPairs() []float64 {
	added := d.totals.Numbers[d.dimension:]
	d.dimension += len(added)
	return added
}

func (d *descent) observe(epoch *vrsgd.Result) bool {
	d.addIterate(d.shaped(epoch.Theta))
	return !d.done
}
