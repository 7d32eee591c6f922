package family

import (
	"iter"
	"math"
	"sync"
)

// data is the part of a Family that comes from its column.
type data struct {
	Spec
	column       *Column
	observations []Observation
	base         float64
}

// Observations implements Evidence.
func (d *data) Observations() []Observation { return d.observations }

// Base implements Evidence.
func (d *data) Base() float64 { return d.base }

// scalar is the common part of the families with one parameter for a pair.
type scalar struct {
	data
	// statistics is shared by the copies of a family, most of which never need it.
	statistics func() []float64
}

// bind gives a family its column.
func (s *scalar) bind(column *Column, statistic func(value float64) float64) {
	s.column, s.statistics = column, sync.OnceValue(func() []float64 { return byValue(column, math.NaN(), statistic) })
}

// Statistics implements Regression.
func (s *scalar) Statistics() []float64 { return s.statistics() }

// Width implements Evidence.
func (*scalar) Width() int { return 2 }

// reducer is a family that can turn a value and its offset into sums.
type reducer interface {
	Regression
	// reduce returns a weight and a value whose score has mean zero at the
	// pair's true parameter, and is exact at the whole column's.
	reduce(value, offset float64) (weight, statistic float64)
}

// Unit implements Regression.
func (*scalar) Unit() float64 { return 1 }

// attach sets the observations, and the base: whatever the row leaves out of
// the density. The predictor may be empty.
func (s *scalar) attach(family reducer, a Predictor) {
	observe := func(value, offset float64) Observation {
		weight, statistic := family.reduce(value, offset)
		return Observation{Weight: float32(weight), Value: float32(statistic), Slot: 1}
	}
	parameters, row := family.Parameters(nil), make([]float64, 2)
	rest := func(value, offset float64, o Observation) float64 {
		return float64(o.Weight)*row[0] + float64(o.Value)*row[1] - family.LogDensity(parameters, offset, value)
	}
	s.base = 0
	if a.Offsets == nil {
		s.observations = byValue(s.column, Observation{}, func(value float64) Observation { return observe(value, 0) })
		family.RowAt(parameters, row)
		for value, count := range s.column.tally() {
			s.base += count * rest(value, 0, observe(value, 0))
		}
		return
	}
	// Where the sums are not sufficient, the base is exact at the given predictors.
	rows := make([]float64, 2*len(a.Parameters))
	for pair := range a.Parameters {
		family.RowAt(a.Parameters[pair:], rows[2*pair:])
	}
	s.observations = make([]Observation, len(a.Offsets))
	for edge, value := range s.column.values {
		if math.IsNaN(value) {
			continue
		}
		parameters, row = a.Parameters[a.PairOf[edge]:], rows[2*a.PairOf[edge]:]
		s.observations[edge] = observe(value, a.Offsets[edge])
		if s.base += rest(value, a.Offsets[edge], s.observations[edge]); a.Variances != nil {
			_, curvature := family.Score(a.At(edge), 1, 0)
			s.base += curvature * a.Variances[edge] / 2
		}
	}
}

// meanName is the name under which a pair's expected value is reported.
const meanName = "mean"

// Z95 is the half-width of a 95% interval, in standard errors.
const Z95 = 1.959963984540054

// transformed reports an increasing function of a parameter whose slope there
// is given. The interval is the image of the parameter's, so it stays in range.
func transformed(name string, parameter, se, slope float64, of func(float64) float64) Parameter {
	return Parameter{
		Name: name, Value: of(parameter), SE: min(slope*se, math.MaxFloat64),
		Lower: of(parameter - Z95*se), Upper: of(parameter + Z95*se),
	}
}

// exponentiated reports shift + exp(logarithm).
func exponentiated(name string, logarithm, se, shift float64) Parameter {
	exp := func(x float64) float64 { return min(math.Exp(x), math.MaxFloat64) }
	return transformed(name, logarithm, se, exp(logarithm), func(x float64) float64 { return shift + exp(x) })
}

// plausible cuts the interval of a mean that few values bear on at ten times the largest in the column.
func (d *data) plausible(mean Parameter) Parameter {
	const beyondLargest = 10
	mean.Upper = min(mean.Upper, max(beyondLargest*d.column.most, mean.Value))
	return mean
}

// Linear reports a parameter with a symmetric interval.
func Linear(name string, value, se float64) Parameter {
	return transformed(name, value, se, 1, func(x float64) float64 { return x })
}

// rounded makes a continuous draw whole if the column is.
func (s *Spec) rounded(value float64) float64 {
	if s.Whole {
		return math.Round(value)
	}
	return value
}

// pairSums is the weight and the value of one block pair.
type pairSums [2]float64

// collect copies the sums of the pairs that have values.
func collect(pairs iter.Seq[[]float64]) []pairSums {
	var all []pairSums
	for sums := range pairs {
		if sums[0] > 0 {
			all = append(all, pairSums(sums))
		}
	}
	return all
}

// positive is rounded for a draw that must stay above zero.
func (s *Spec) positive(value float64) float64 {
	if s.Whole {
		return max(1, math.Round(value))
	}
	return value
}
