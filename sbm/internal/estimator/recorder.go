package estimator

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/membership"
)

// recorder keeps a run's later sweeps and iterates, and says when there are enough.
type recorder struct {
	Settings
	sampler *membership.Sampler
	run     Run
	trace   trace
	ends    float64

	sweeps   int // in all
	wanted   int // to average
	spacing  int // between kept draws
	iterates int // summed in the run's Theta
	done     bool
}

func newRecorder(g *graph.Graph, sampler *membership.Sampler, start counts.Totals, settings Settings) *recorder {
	return &recorder{
		Settings: settings, sampler: sampler, trace: trace{pairs: start.Pairs()}, ends: 2 * float64(g.EdgeCount()),
		run: Run{Theta: start.Empty(start.Blocks, 0), Correlation: 1, Steady: true},
	}
}

func (r *recorder) expired() bool {
	r.run.CutShort = r.run.CutShort || !r.Deadline.IsZero() && time.Now().After(r.Deadline)
	return r.run.CutShort
}

// endSweep returns the totals that a sweep has drawn at θ.
func (r *recorder) endSweep(theta counts.Totals) counts.Totals {
	r.sampler.EndSweep()
	if !r.Roam {
		r.sampler.ReturnStrays()
	}
	totals, stage := r.sampler.Totals(), "estimate"
	r.run.GradientNorms = append(r.run.GradientNorms, math.Sqrt(squaredGap(theta, totals)/r.ends))
	switch r.sweeps++; {
	case r.run.CutShort:
		r.done, r.run.Steady = true, false
		if len(r.run.Draws) == 0 {
			r.spacing = 1
			r.keep(totals)
		}
	case r.sweeps == r.Length.BurnIn:
		r.restart(r.Length.Least)
	case r.sweeps > r.Length.BurnIn:
		stage = "refine"
		if r.keep(totals); len(r.run.Totals) == r.wanted {
			r.decide()
		}
	}
	if r.Progress != nil {
		r.Progress(stage, float64(r.sweeps)/float64(max(r.sweeps+1, r.Length.BurnIn+r.Length.Most)))
	}
	return totals
}

// squaredGap sums the pairs' squared differences in edges, each in units of its sampling error.
func squaredGap(a, b counts.Totals) (sum float64) {
	for pair := range a.Pairs() {
		x, y := a.Edges(pair), b.Edges(pair)
		sum += (x - y) * (x - y) / max(x, y, 1)
	}
	return sum
}

// restart drops what has been averaged so far.
func (r *recorder) restart(wanted int) {
	r.sampler.Tally()
	clear(r.run.Theta.Numbers)
	r.run.Totals, r.run.Draws, r.trace, r.iterates = nil, nil, trace{pairs: r.trace.pairs}, 0
	r.wanted, r.spacing = wanted, 1+(wanted-1)/r.Length.Draws
}

// keep records a sweep. When it has too many draws, it halves their frequency.
func (r *recorder) keep(totals counts.Totals) {
	r.run.Totals = append(r.run.Totals, totals)
	if r.Length.Most > 0 {
		r.trace.add(r.sampler, totals)
	}
	if len(r.run.Totals)%r.spacing != 0 {
		return
	}
	r.run.Draws = append(r.run.Draws, slices.Clone(r.sampler.Blocks()))
	if draws := r.run.Draws; len(draws) > r.Length.Draws {
		for i := range len(draws) / 2 {
			draws[i] = draws[2*i+1]
		}
		r.run.Draws, r.spacing = slices.Delete(draws, len(draws)/2, len(draws)), 2*r.spacing
	}
}

func (r *recorder) decide() {
	if r.done = r.Length.Most == 0; r.done {
		return
	}
	d, averaged := r.trace.diagnose(), len(r.run.Totals)
	r.run.Steady, r.run.Correlation = d.drift <= maxDrift, d.correlation
	wanted, afresh := r.Length.next(d, averaged, r.sweeps-r.Length.BurnIn-averaged)
	if r.wanted, r.done = wanted, wanted == 0; afresh {
		r.restart(wanted)
	}
}

// addIterate adds the θ at which an epoch ends, if its sweep was kept.
func (r *recorder) addIterate(theta counts.Totals) {
	if r.iterates < len(r.run.Totals) {
		r.iterates++
		r.run.Theta.Add(theta)
	}
}

func (r *recorder) finish() *Run {
	run := r.run
	floats.Scale(1/float64(r.iterates), run.Theta.Numbers)
	drawn := run.Theta.Empty(run.Theta.Blocks, run.Theta.Pairs())
	for _, totals := range run.Totals {
		drawn.Add(totals)
	}
	floats.Scale(1/float64(len(run.Totals)), drawn.Numbers)
	run.Pairs, run.Arrived = r.sampler.Pairs().Pairs, squaredGap(run.Theta, drawn) <= float64(drawn.Pairs())
	return &run
}
