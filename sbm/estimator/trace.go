package estimator

import "github.com/netfit/netfit/internal/bulk"

// batchCount is the number of batches whose means measure a run's noise.
const batchCount = 4

// trace records each sweep's complete-data estimate of θ.
type trace struct {
	sweeps     [][]float32 // less the first sweep's
	first      []float64
	curvatures []float64 // summed over sweeps
}

func (t *trace) begin(dimension int) {
	if t.first == nil {
		t.first, t.curvatures = make([]float64, dimension), bulk.Zeroed(t.curvatures, dimension)
	}
	t.sweeps = append(t.sweeps, make([]float32, dimension))
}

// set records one parameter of the sweep. Different ones may be set at once.
func (t *trace) set(i int, estimate, curvature float64) {
	if len(t.sweeps) == 1 {
		t.first[i] = estimate
	}
	t.sweeps[len(t.sweeps)-1][i] = float32(estimate - t.first[i])
	t.curvatures[i] += curvature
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
	length, dimension := len(t.sweeps)/batchCount, float64(len(t.first))
	sweeps := t.sweeps[len(t.sweeps)-length*batchCount:]
	count := float64(len(sweeps))
	var d diagnosis
	var missing float64
	for i, curvature := range t.curvatures {
		var means [batchCount]float64
		var mean, halves, squares, batchSquares float64
		for s, sweep := range sweeps {
			x := float64(sweep[i])
			means[s/length] += x / float64(length)
			squares += x * x / count
		}
		for batch, x := range means {
			mean += x / batchCount
			batchSquares += x * x / batchCount
			halves += x * float64(2*(2*batch/batchCount)-1) / (batchCount / 2)
		}
		within, between := float64(len(t.sweeps))/curvature, max(0, squares-mean*mean)
		d.noise += (batchSquares - mean*mean) / (batchCount - 1) / (within + between) / dimension
		d.drift += halves * halves / (within + max(0, between-halves*halves/4)) / dimension
		missing += between / (within + between) / dimension
	}
	d.correlation = 1
	if missing > 0 {
		d.correlation = max(1, d.noise*count/missing)
	}
	return d
}
