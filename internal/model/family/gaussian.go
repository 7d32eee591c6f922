package family

import (
	"iter"
	"math"
	"math/rand/v2"

	"github.com/netfit/netfit/internal/entropy"
)

// leastVariance keeps the variance above the rounding of float32 observations.
const leastVariance = 1e-10

// gaussian models values, or with logarithmic set their logarithms, as normal
// with a mean for each pair and one shared variance. The search's prior on a
// pair's mean is normal with the whole column's mean and variance.
//
// A value stands for a cell as wide as the resolution, and pays the mean log
// density over that cell. That bounds its true cost from above, so the variance
// cannot collapse on ties, and the family can be compared with discrete ones.
type gaussian struct {
	scalar
	logarithmic, counted bool
	// squares is the expected sum of the squared observations, blur the mean variance
	// within a cell, and logCells the sum of the cells' log widths.
	squares, blur, logCells float64
	// freedom is the number of values less the pair means fitted.
	freedom                    float64
	precision, halfLogVariance float64
	costs                      []pairCost // for few values
}

func gaussianKind() kind {
	return kind{
		name: "gaussian", needs: "a number",
		holds: func(*Spec, float64) bool { return true },
		fit:   func(spec Spec, column *Column) Family { return fitGaussian(spec, column, false) },
		load:  func(spec Spec) Distribution { return newGaussian(spec, false) },
	}
}

func newGaussian(spec Spec, logarithmic bool) *gaussian {
	g := &gaussian{logarithmic: logarithmic, counted: spec.Family == discreteLognormal}
	g.Spec = spec
	g.precision, g.halfLogVariance = 1/g.Dispersion, math.Log(g.Dispersion)/2
	return g
}

func fitGaussian(spec Spec, column *Column, logarithmic bool) Family {
	g := newGaussian(spec, logarithmic)
	g.bind(column, g.Statistic)
	// A first scale from the range keeps the squares of huge values finite.
	g.Centre = column.mean(g.transform)
	g.Scale = max(g.transform(column.most)/2-g.transform(column.least)/2, math.SmallestNonzeroFloat64)
	if spread := column.mean(func(value float64) float64 { return square(g.standardised(value)) }); spread > 0 {
		g.Scale *= math.Sqrt(spread)
	}
	g.blur = float64(float32(column.mean(g.cellVariance)))
	if logarithmic && g.Centre+square(g.Scale)/2 > math.Log(column.most) {
		g.Ceiling = column.most
	}
	// The logarithm of a cell's width is linear in the transformed value.
	g.logCells = float64(column.known) * g.logCell(g.Centre)
	if g.counted {
		g.logCells = float64(column.known) * column.mean(g.logCountWidth)
	}
	g.observations = byValue(column, Observation{}, func(value float64) Observation { return measured(g.Statistic(value)) })
	for _, o := range g.observations {
		g.squares += square(float64(o.Value))
	}
	return g.withVariance(1+g.blur, float64(column.known-1))
}

func square(x float64) float64 { return x * x }

func (g *gaussian) transform(value float64) float64 {
	switch {
	case g.counted:
		mean, _, _ := logMoments(value - g.Shift)
		return mean
	case g.logarithmic:
		return math.Log(value)
	}
	return value
}

// cellVariance returns the variance, in standard units, within the step around a value.
func (g *gaussian) cellVariance(value float64) float64 {
	switch {
	case g.counted:
		_, variance, _ := logMoments(value - g.Shift)
		return variance / square(g.Scale)
	case g.logarithmic:
		return square(g.Resolution/value/g.Scale) / 12
	}
	return square(g.Resolution/g.Scale) / 12
}

// logCell returns the logarithm of a step's width in standard units, given the transformed value.
func (g *gaussian) logCell(transformed float64) float64 {
	logWidth := math.Log(g.Resolution) - math.Log(g.Scale)
	if g.logarithmic {
		return logWidth - transformed
	}
	return logWidth
}

// Statistic is rounded, as the blur is, or a change of unit would change its last digits and with them the search's course.
func (g *gaussian) Statistic(value float64) float64 {
	const steps = 1 << 22
	return math.RoundToEven(steps*g.standardised(value)) / steps
}

func (g *gaussian) standardised(value float64) float64 {
	return g.transform(value)/g.Scale - g.Centre/g.Scale
}

func (g *gaussian) Unit() float64 { return g.Scale }

func measured(x float64) Observation { return Observation{Weight: 1, Value: float32(x), Slot: 1} }

func (g *gaussian) withVariance(variance, freedom float64) *gaussian {
	tuned, known := *g, float64(g.column.known)
	tuned.Dispersion, tuned.freedom = max(variance, leastVariance), max(freedom, 1)
	tuned.precision, tuned.halfLogVariance = 1/tuned.Dispersion, math.Log(tuned.Dispersion)/2
	tuned.costs = make([]pairCost, min(g.column.known, 1024))
	for n := range tuned.costs {
		tuned.costs[n] = tuned.costOf(float64(n))
	}
	tuned.base = known*(halfLogTwoPi+tuned.halfLogVariance) + (g.squares+known*g.blur)*tuned.precision/2 -
		g.logCells + g.column.parameterPrice()
	return &tuned
}

func (g *gaussian) WithOffsets(a Predictor) Regression {
	adjusted, residuals := *g, 0.0
	adjusted.observations, adjusted.squares = make([]Observation, len(a.Offsets)), 0
	for edge, statistic := range g.Statistics() {
		if !math.IsNaN(statistic) {
			o := measured(statistic - a.Offsets[edge])
			adjusted.observations[edge] = o
			adjusted.squares += square(float64(o.Value)) + a.variance(edge)
			residuals += square(statistic-a.At(edge)) + a.variance(edge)
		}
	}
	return adjusted.withVariance(residuals/g.freedom+g.blur, g.freedom)
}

func (g *gaussian) Cost(sums []float64) float64 {
	if n := int(sums[0]); uint(n) < uint(len(g.costs)) && float64(n) == sums[0] {
		return g.costs[n].at(sums[1])
	}
	return g.costOf(sums[0]).at(sums[1])
}

// pairCost is the cost of a number of values, as a function of their sum.
type pairCost struct{ constant, perSquare float64 }

func (c pairCost) at(sum float64) float64 { return c.constant - c.perSquare*sum*sum }

func (g *gaussian) costOf(values float64) pairCost {
	spread := 1 + values*g.precision
	return pairCost{entropy.LogOf(spread) / 2, square(g.precision) / spread / 2}
}

func (g *gaussian) Row(sums, row []float64) {
	g.RowAt([]float64{sums[1] / (sums[0] + g.Dispersion)}, row)
}

// Retune iterates the marginal likelihood's stationarity condition.
func (g *gaussian) Retune(pairs iter.Seq[[]float64]) Evidence {
	all, known := collect(pairs), float64(g.column.known)
	variance, freedom := g.Dispersion, known
	for range 50 {
		residuals := g.squares + known*g.blur
		freedom = known
		for _, pair := range all {
			mean := pair[1] / (pair[0] + variance)
			residuals -= mean * (2*pair[1] - pair[0]*mean)
			freedom -= pair[0] / (pair[0] + variance)
		}
		previous := variance
		if variance = max(residuals/freedom, leastVariance); math.Abs(variance-previous) < 1e-8*variance {
			break
		}
	}
	return g.withVariance(variance, freedom)
}

func (g *gaussian) Prior() []float64 { return []float64{g.Dispersion / 4, 0} }

func (*gaussian) Solve(weight, value float64) float64 { return value / weight }

func (g *gaussian) Score(parameter, weight, value float64) (gradient, curvature float64) {
	return (value - weight*parameter) * g.precision, weight * g.precision
}

func (g *gaussian) RowAt(parameters, row []float64) {
	row[0], row[1] = -square(parameters[0])*g.precision/2, parameters[0]*g.precision
}

func (g *gaussian) Report(parameters, errors []float64) []Parameter {
	variance := g.Dispersion
	if !g.counted {
		variance -= g.blur // it belongs to the description, not to the values' own spread
	}
	logDeviation := math.Log(g.Scale) + math.Log(max(variance, leastVariance))/2
	location := Linear(meanName, g.location(parameters, 0), g.Scale*errors[0])
	deviation := exponentiated("sd", logDeviation, 1/math.Sqrt(2*g.freedom), 0)
	if g.logarithmic {
		return g.reportLognormal(location, deviation)
	}
	return []Parameter{location, deviation}
}

// location returns the mean of the transformed value.
func (g *gaussian) location(parameters []float64, offset float64) float64 {
	return g.Centre + g.Scale*(parameters[0]+offset)
}

func (g *gaussian) Parameters(reported map[string]float64) []float64 {
	name := meanName
	if g.logarithmic {
		name = logMeanName
	}
	if location, ok := reported[name]; ok {
		return []float64{(location - g.Centre) / g.Scale}
	}
	return []float64{0}
}

func (g *gaussian) Mean(parameters []float64, offset float64) float64 {
	if g.logarithmic {
		return g.lognormalMean(g.location(parameters, offset), g.Scale*math.Sqrt(g.Dispersion))
	}
	return g.location(parameters, offset)
}

func (g *gaussian) LogDensity(parameters []float64, offset, value float64) float64 {
	if g.counted {
		return logNormalMass(countCell(value-g.Shift, g.location(parameters, offset), g.Scale*math.Sqrt(g.Dispersion)))
	}
	residual := g.Statistic(value) - parameters[0] - offset
	return g.logCell(g.transform(value)) - halfLogTwoPi - g.halfLogVariance - square(residual)*g.precision/2
}

func (g *gaussian) Draw(parameters []float64, offset float64, source rand.Source) float64 {
	draw := g.location(parameters, offset+math.Sqrt(g.Dispersion)*rand.New(source).NormFloat64())
	switch {
	case g.counted:
		return g.Shift + math.Floor(g.capped(math.Exp(draw)))
	case g.logarithmic:
		return g.positive(g.capped(math.Exp(draw)))
	}
	return g.rounded(draw)
}
