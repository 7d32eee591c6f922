package estimator

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership"
)

const (
	// noiseShare is the share of a parameter's variance that may be the sampler's own noise.
	noiseShare = 0.005
	// Where nearly all information is missing that share is out of reach, and a
	// run ends at enoughDraws independent draws, or enoughSweeps if that is more.
	enoughDraws  = 30
	enoughSweeps = 300
	// maxDrift is the largest mean squared difference, in standard errors,
	// between the halves of a steady run.
	maxDrift = 1.5
	// retuneInterval is the number of sweeps between fits of a shared dispersion.
	retuneInterval = 8
)

// refinement alternates sweeps of the whole graph with draws of θ given the
// memberships. The mean of the sweeps' totals gives the estimate, and their
// spread the information that the memberships hide. Unlike a Newton step with
// Louis's matrix, which a few draws can make singular, it cannot overshoot.
type refinement struct {
	*Network
	chain    *Chain
	stream   random.Stream
	theta    []float64
	evidence []evidence
	trace    trace
	spacing  int // sweeps between kept draws
}

func (n *Network) refine(ctx context.Context, b *budget, theta []float64, chain *Chain) error {
	r := &refinement{Network: n, chain: chain, stream: random.Stream(n.seed).Fork(math.MaxUint64)}
	n.SetTheta(theta)
	r.restart()
	for used, length := 0, b.least; ; {
		for ; len(chain.Totals) < length; used++ {
			if b.expired() {
				r.cutShort()
				return nil
			}
			if err := r.sweep(ctx, b.draws); err != nil {
				return err
			}
			b.report("refine", burnInShare+(1-burnInShare)*float64(used)/float64(max(used+1, b.most)))
		}
		d := r.trace.diagnose()
		chain.Steady, chain.Correlation = d.drift <= maxDrift, d.correlation
		left := b.most - used
		if !chain.Steady {
			left = max(left, 3*b.least-used)
		}
		needed := min(float64(length)*d.noise/noiseShare, b.Effort*max(enoughSweeps, enoughDraws*d.correlation))
		if chain.Steady && float64(length) >= needed || left <= length/4 {
			return nil
		}
		wanted := int(min(max(1.5*float64(length), 1.2*needed), 8*float64(length)))
		// What has drifted, or is short beside what follows, was only a burn-in.
		if !chain.Steady && left >= length || min(wanted, left) >= 3*length {
			r.restart()
			length = min(wanted, left)
		} else {
			length = min(wanted, length+left)
		}
	}
}

func (r *refinement) restart() {
	r.Tally()
	r.chain.Totals, r.chain.Draws, r.trace, r.spacing = nil, nil, trace{}, 1
}

func (r *refinement) cutShort() {
	r.chain.CutShort, r.chain.Steady = true, false
	if len(r.chain.Totals) == 0 {
		r.chain.Totals, r.chain.Draws = []*membership.Totals{r.Totals()}, [][]uint16{slices.Clone(r.Blocks())}
	}
}

func (r *refinement) sweep(ctx context.Context, draws int) error {
	if err := r.Sweep(ctx); err != nil {
		return err
	}
	r.Recall()
	totals := r.Totals()
	r.chain.Totals = append(r.chain.Totals, totals)
	r.keepDraw(draws)
	if r.values != nil && len(r.chain.Totals)%retuneInterval == 1 {
		r.values = r.values.Retune(slices.Chunk(totals.Sums, r.width)).(family.Likelihood)
		r.prior = r.values.Prior()
	}
	r.redrawTheta(totals)
	return nil
}

// keepDraw keeps up to most draws, and halves their frequency when it has too many.
func (r *refinement) keepDraw(most int) {
	if len(r.chain.Totals)%r.spacing != 0 {
		return
	}
	if len(r.chain.Draws) < most&^1 {
		r.chain.Draws = append(r.chain.Draws, slices.Clone(r.Blocks()))
		return
	}
	draws := r.chain.Draws
	for i := range len(draws) / 2 {
		draws[i] = draws[2*i+1]
	}
	r.chain.Draws, r.spacing = slices.Delete(draws, len(draws)/2, len(draws)), 2*r.spacing
}

// redrawTheta draws from θ's posterior given the totals, and traces its mode.
func (r *refinement) redrawTheta(totals *membership.Totals) {
	pairs := len(totals.Edges)
	r.evidence = r.weigh(r.evidence, totals, totals, pairs)
	r.theta = bulk.Resized(r.theta, len(r.evidence))
	rates, tracedRates := r.rates(pairs), r.rates(r.pairs)
	r.trace.begin(r.dimension(r.pairs))
	forTheta, forShares := random.Stream(r.stream.Uint64()), random.Stream(r.stream.Uint64())
	r.pool.Chunks(len(r.theta), parametersPerTask/4, func(_, from, to int) {
		d := newDrawer(forTheta.Fork(uint64(from)))
		for i := from; i < to; i++ {
			var mode, curvature float64
			r.theta[i], mode, curvature = r.drawParameter(d, r.evidence[i], i < rates)
			if i < tracedRates {
				r.trace.set(i, mode, curvature)
			} else if i >= rates && i-rates < r.pairs*r.valueParameters() {
				r.trace.set(tracedRates+i-rates, mode, curvature)
			}
		}
	})
	r.condition(r.theta, pairs, &forShares)
}

func (n *Network) drawParameter(d *drawer, e evidence, isRate bool) (draw, mode, curvature float64) {
	mode = n.solve(e, isRate)
	switch {
	case !isRate:
		_, curvature = n.score(mode, e, false)
		return mode + d.NormFloat64()/math.Sqrt(max(curvature, 1)), mode, curvature
	case e.value < 1: // a draw would nearly always shut an empty pair for good
		return mode, mode, e.value
	case n.Bernoulli():
		return math.Log(d.gamma(e.value) / d.gamma(e.weight-e.value)), mode, e.value
	}
	return math.Log(d.gamma(e.value) / e.weight), mode, e.value
}

// drawer is one task's source of random numbers.
type drawer struct {
	*rand.Rand
	stream random.Stream
	_      [128]byte // keeps tasks off each other's cache lines
}

func newDrawer(stream random.Stream) *drawer {
	d := &drawer{stream: stream}
	d.Rand = rand.New(&d.stream)
	return d
}

func (d *drawer) gamma(shape float64) float64 {
	return max(distuv.Gamma{Alpha: shape, Beta: 1, Src: &d.stream}.Rand(), 1e-12)
}
