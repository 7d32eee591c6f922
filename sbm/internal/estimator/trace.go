package estimator

import (
	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/membership"
)

const (
	// batchCount is the number of batches whose means measure a run's noise.
	batchCount = 4
	// tracedParameters are enough for means over all of them.
	tracedParameters = 1024
)

// trace records each sweep's estimates, were its memberships known, for an even sample of the first pairs.
type trace struct {
	pairs  int
	sweeps [][]model.Measurement
}

func (t *trace) add(sampler *membership.Sampler, totals counts.Totals) {
	var all []model.Measurement
	for pair := 0; pair < t.pairs; pair += 1 + t.pairs*max(1, totals.Width)/tracedParameters {
		all = sampler.Measure(all, totals, pair)
	}
	t.sweeps = append(t.sweeps, all)
}

// diagnosis holds means over the parameters.
type diagnosis struct {
	// noise is the variance of the run's mean, as a share of the parameter's variance.
	noise float64
	// drift is the squared difference between the run's halves, in standard errors.
	drift float64
	// correlation is the number of sweeps that are worth one independent draw.
	correlation float64
}

func (t *trace) diagnose() diagnosis {
	length, dimension := len(t.sweeps)/batchCount, float64(len(t.sweeps[0]))
	sweeps, estimates := t.sweeps[len(t.sweeps)-length*batchCount:], make([]float64, length*batchCount)
	d, missing := diagnosis{correlation: 1}, 0.0
	for i := range sweeps[0] {
		var means [batchCount]float64
		precision := 0.0
		for s, sweep := range sweeps {
			estimates[s], precision = sweep[i].Estimate, precision+sweep[i].Precision
			means[s/length] += estimates[s] / float64(length)
		}
		halves := stat.Mean(means[batchCount/2:], nil) - stat.Mean(means[:batchCount/2], nil)
		within, between := float64(len(sweeps))/precision, stat.PopVariance(estimates, nil)
		d.noise += stat.Variance(means[:], nil) / batchCount / (within + between) / dimension
		d.drift += halves * halves / (within + max(0, between-halves*halves/4)) / dimension
		missing += between / (within + between) / dimension
	}
	if missing > 0 {
		// A few batches can agree by chance. But a draw keeps at least the missing share
		// of the last one's error, as a step of EM does.
		d.correlation = max((1+missing)/(1-missing), d.noise*float64(len(sweeps))/missing)
		d.noise = missing * d.correlation / float64(len(sweeps))
	}
	return d
}
