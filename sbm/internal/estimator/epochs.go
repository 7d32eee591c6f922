package estimator

import (
	"math"

	"github.com/netfit/netfit/graph"
)

// The length of a run, in sweeps at effort 1.
const (
	burnInSweeps = 2
	leastSweeps  = 12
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
)

// The number of kept draws at effort 1 is as many as hold drawnLabels labels, within these bounds.
const (
	drawnLabels = 1 << 19
	leastDraws  = 8
	mostDraws   = 32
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
)

// Length bounds a run. After BurnIn sweeps it averages from Least to Most of
// them, and keeps up to so many Draws. With a Most of 0 it takes exactly Least.
type Length struct {
	BurnIn, Least, Most, Draws int
	Effort                     float64
}

// LengthFor returns the length that suits a fit. Faint marks a start near the detection threshold.
func LengthFor(g *graph.Graph, blocks int, effort float64, faint bool) Length {
	pairs := blocks * blocks
	if !g.Directed() {
		pairs = (pairs + blocks) / 2
	}
	work := 2*g.EdgeCount() + 4*g.NodeCount() + 8*min(pairs, g.EdgeCount())
	least := max(leastSweeps, float64(min(cheapWork/work, cheapSweeps)))
	most := mostSweeps * math.Pow(min(1, fewPairs/float64(pairs)), 3)
	if faint {
		most = faintFactor * max(most, mostSweeps/10)
	}
	most *= math.Sqrt(min(1, manyEdges/float64(g.EdgeCount())))
	scale := func(x float64, floor int) int { return max(floor, int(min(x*effort, 1<<24))) }
	return Length{
		BurnIn: scale(burnInSweeps, 1), Least: scale(least, batchCount), Most: scale(max(least, most), batchCount),
		Draws: scale(float64(min(max(drawnLabels/g.NodeCount(), leastDraws), mostDraws)), 2), Effort: effort,
	}
}

// next returns how many sweeps should be averaged, now that so many are and so
// many more were dropped, and whether to start afresh. It returns 0 if the run is over.
func (l Length) next(d diagnosis, averaged, dropped int) (length int, afresh bool) {
	steady, left := d.drift <= maxDrift, l.Most-averaged-dropped
	if !steady {
		left = max(left, 3*l.Least-averaged-dropped)
	}
	needed := min(float64(averaged)*d.noise/noiseShare, l.Effort*max(enoughSweeps, enoughDraws*d.correlation))
	if steady && float64(averaged) >= needed || left <= averaged/4 {
		return 0, false
	}
	wanted := int(min(max(1.5*float64(averaged), 1.2*needed), 8*float64(averaged)))
	// What has drifted, or is short beside what follows, was only a burn-in.
	if !steady && left >= averaged || min(wanted, left) >= 3*averaged {
		return min(wanted, left), true
	}
	return min(wanted, averaged+left), false
}
