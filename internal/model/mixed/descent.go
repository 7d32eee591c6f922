package mixed

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/vrsgd"
)

const (
	// Batches is the number in a sweep of the nodes.
	Batches = 2
	// maxEpochs is for effort 1.
	maxEpochs = 40
	// tolerance is the root mean square of the gradient, in complete-data standard errors, that counts as none.
	tolerance = 0.02
)

// Descent is the model, with each node's blocks given, as a vrsgd.Model. An item is a node, with the latent blocks of its edges.
//
// θ holds what the model expects: the edge ends of each mixed node in each of its
// blocks, and then the edges of each pair of blocks that has any. The gradient is θ less
// those totals under the latent blocks, whose posterior is summed over and not sampled.
type Descent struct {
	*state
	// starts says where each node's part of θ begins, and cells which pairs follow.
	starts []uint32
	cells  []int32
	// totals holds what each node was last found to have, and tallies each batch's part of the pairs'.
	totals  []float64
	tallies [][]tally
	turn    int
}

// NewDescent returns the model at some shares, whose blocks it keeps, and its θ. The
// nodes must come in so many batches that take turns, unless that is 1.
func NewDescent(ctx context.Context, g *graph.Graph, shares *model.Memberships, batches int) (*Descent, []float64) {
	s := newState(ctx, g, model.Partition{Blocks: shares.Likeliest(), Count: int(slices.Max(shares.Blocks)) + 1}, nil)
	s.setShares(shares)
	return s.newDescent(batches)
}

func (s *state) newDescent(batches int) (*Descent, []float64) {
	d := &Descent{state: s, starts: make([]uint32, len(s.mixes)+1)}
	for node := range s.mixes {
		if d.starts[node+1] = d.starts[node]; s.mixes[node].count > 1 {
			d.starts[node+1] += uint32(s.mixes[node].count)
		}
	}
	d.totals = make([]float64, d.starts[len(s.mixes)])
	ends := s.newTallies()
	s.eachNode(func(v *solver, node int) { d.observe(v, node, ends) })
	for cell, edges := range s.edgesOf(ends) {
		if edges > 0 {
			d.cells, d.totals = append(d.cells, int32(cell)), append(d.totals, edges)
		}
	}
	for range batches {
		d.tallies = append(d.tallies, s.newTallies())
	}
	return d, append([]float64(nil), d.totals...)
}

func (d *Descent) ofNode(vector []float64, node int) []float64 {
	return vector[d.starts[node]:d.starts[node+1]]
}

func (d *Descent) ofPairs(vector []float64) []float64 { return vector[d.starts[len(d.mixes)]:] }

// observe records where the loaded node's edge ends are expected to be.
func (d *Descent) observe(v *solver, node int, ends []tally) {
	if totals := d.ofNode(d.totals, node); len(totals) > 0 {
		perRate := v.perRate()
		for i, p := range v.parts {
			totals[i] = p.ends(perRate)
		}
	}
	v.addEnds(ends)
}

// moveTo sets the shares and the rates.
func (d *Descent) moveTo(theta []float64) {
	for node := range d.mixes {
		ends, total := d.ofNode(theta, node), 0.0
		for _, x := range ends {
			total += max(x, leastShare)
		}
		for i, x := range ends {
			d.mixes[node].shares[i] = float32(max(x, leastShare) / total)
		}
	}
	clear(d.edges)
	for i, edges := range d.ofPairs(theta) {
		d.edges[d.cells[i]] = max(edges, 0)
	}
	d.setEdges(d.edges)
}

// visit finds the posterior of a batch's latent blocks, and leaves their sum in ends.
func (d *Descent) visit(theta []float64, batch []vrsgd.Item, ends []tally) {
	d.moveTo(theta)
	for _, t := range ends {
		clear(t)
	}
	d.each(len(batch), func(v *solver, i int) {
		if node := batch[i].Index; v.loadNode(node) {
			d.observe(v, node, ends)
		}
	})
}

// Draw updates the totals with a batch's.
func (d *Descent) Draw(theta []float64, batch []vrsgd.Item, _ *rand.Rand) {
	d.visit(theta, batch, d.tallies[d.turn%len(d.tallies)])
	if d.turn++; d.turn >= len(d.tallies) {
		edges, totals := d.edgesOf(slices.Concat(d.tallies...)), d.ofPairs(d.totals)
		for i, cell := range d.cells {
			totals[i] = edges[cell]
		}
	}
}

// Gradient is that of all nodes, each as it was last drawn.
func (d *Descent) Gradient(dst, theta []float64) { floats.SubTo(dst, theta, d.totals) }

// BatchGradient is plain stochastic descent's, from the last batch alone, which was one part in so many of the nodes.
func (d *Descent) BatchGradient(dst, theta []float64, batch []vrsgd.Item, parts float64) {
	clear(dst)
	for _, item := range batch {
		own := d.ofNode(dst, item.Index)
		floats.Scale(parts, floats.SubTo(own, d.ofNode(theta, item.Index), d.ofNode(d.totals, item.Index)))
	}
	floats.AddScaledTo(d.ofPairs(dst), d.ofPairs(theta), -parts, d.ofPairs(d.totals))
}

// Gap is the mean square of the distance from θ to some totals, in their complete-data standard errors.
func Gap(theta, totals []float64) float64 {
	squares := 0.0
	for i, total := range totals {
		squares += (theta[i] - total) * (theta[i] - total) / (total + 1)
	}
	return squares / float64(len(theta))
}

// descend estimates the shares and the rates.
func (s *state) descend(settings Settings) (*vrsgd.Result, error) {
	d, start := s.newDescent(Batches)
	if len(start) == 0 { // the graph has only loops
		return &vrsgd.Result{Converged: true}, nil
	}
	snapshot, arrived := append([]float64(nil), start...), false
	run, err := vrsgd.Minimize(s.ctx, vrsgd.Problem{Model: d, Schedule: settings.Schedule.Sweeping(Batches), Start: start, FullGradient: d.Gradient}, vrsgd.Settings{
		Seed: settings.Seed, MaxEpochs: int(math.Ceil(maxEpochs * settings.Effort)), KeepGoing: true,
		Observe: func(epoch *vrsgd.Result) bool {
			arrived = Gap(snapshot, d.totals) < tolerance*tolerance
			copy(snapshot, epoch.Theta)
			return !arrived && !settings.expired()
		},
	})
	if err != nil {
		return nil, err
	}
	run.Converged = arrived
	d.moveTo(run.Theta)
	for node := range s.mixes {
		s.mixes[node].sort()
	}
	return run, nil
}
