package family

import (
	"errors"
	"iter"
	"math"
	"math/rand/v2"

	"github.com/netfit/netfit/internal/entropy"
)

// exponential models durations; a pair's parameter is the logarithm of its
// mean, in units of the column's geometric mean. In those units the search's
// prior on a pair's rate is exponential with mean 1.
type exponential struct{ scalar }

func exponentialKind() kind {
	return kind{
		name: "exponential", needs: "a number that is not negative",
		holds: func(_ *Spec, value float64) bool { return value >= 0 },
		suits: func(column *Column) bool { return !column.ZeroInflated() },
		check: checkSpan,
		fit: func(spec Spec, column *Column) Family {
			e := &exponential{}
			e.Spec = spec
			e.bind(column, e.Statistic)
			e.Scale = column.geometricMean()
			e.Average = column.mean(e.Statistic)
			e.attach(e, Predictor{})
			return e
		},
		load: func(spec Spec) Distribution {
			e := &exponential{}
			e.Spec = spec
			return e
		},
	}
}

// checkSpan refuses values so far apart that the small ones vanish from sums.
func checkSpan(column *Column) error {
	const widest = 1e12
	if column.most/widest > column.geometricMean() {
		return errors.New("the values span too many orders of magnitude for the exponential family; try lognormal")
	}
	return nil
}

func (c *Column) geometricMean() float64 {
	return math.Exp(c.mean(func(value float64) float64 { return math.Log(inside(value, c.resolution)) }))
}

// inside puts a zero at the middle of its cell, of which only half is in range.
func inside(value, resolution float64) float64 { return max(value, resolution/4) }

func (e *exponential) Statistic(value float64) float64 {
	return inside(value, e.Resolution) / e.Scale
}

func (e *exponential) reduce(value, offset float64) (weight, statistic float64) {
	return 1, e.Statistic(value) * math.Exp(-offset)
}

func (e *exponential) WithOffsets(a Predictor) Regression {
	adjusted := *e
	adjusted.attach(&adjusted, a)
	return &adjusted
}

func (*exponential) Cost(sums []float64) float64 {
	shape := 1 + sums[0]
	return shape*entropy.LogOf(1+max(sums[1], 0)) - logGamma(shape)
}

func (*exponential) Row(sums, row []float64) {
	rate := (1 + sums[0]) / (1 + max(sums[1], 0))
	row[0], row[1] = math.Log(rate), -rate
}

func (e *exponential) Retune(iter.Seq[[]float64]) Evidence { return e }

// Prior is very light, since it would swamp a pair whose mean is far below the column's.
func (*exponential) Prior() []float64 { return []float64{0.05, 0.05} }

func (*exponential) Solve(weight, value float64) float64 { return math.Log(value / weight) }

func (*exponential) Score(parameter, weight, value float64) (gradient, curvature float64) {
	return value*math.Exp(-parameter) - weight, weight
}

func (*exponential) RowAt(parameters, row []float64) {
	row[0], row[1] = -parameters[0], -math.Exp(-parameters[0])
}

func (e *exponential) Report(parameters, errors []float64) []Parameter {
	return []Parameter{e.plausible(exponentiated(meanName, parameters[0]+math.Log(e.Scale), errors[0], 0))}
}

func (e *exponential) Parameters(reported map[string]float64) []float64 {
	if mean, ok := reported[meanName]; ok {
		return []float64{math.Log(mean / e.Scale)}
	}
	return []float64{math.Log(e.Average)}
}

func (e *exponential) Mean(parameters []float64, offset float64) float64 {
	return e.Scale * math.Exp(parameters[0]+offset)
}

func (e *exponential) LogDensity(parameters []float64, offset, value float64) float64 {
	cell, logMean := e.Resolution/e.Scale, parameters[0]+offset
	if value == 0 {
		cell /= 2
	}
	return math.Log(cell) - logMean - e.Statistic(value)*math.Exp(-logMean)
}

func (e *exponential) Draw(parameters []float64, offset float64, source rand.Source) float64 {
	draw := e.Mean(parameters, offset) * rand.New(source).ExpFloat64()
	if e.Shift > 0 {
		return e.positive(draw)
	}
	return e.rounded(draw)
}
