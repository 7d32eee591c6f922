package family

import (
	"iter"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/netfit/netfit/internal/entropy"
)

// poisson models counts whose variance is their mean.
type poisson struct {
	counts
	// The search's prior on a pair's mean is exponential with this rate.
	rate, logRate float64
}

func poissonKind() kind {
	return kind{
		name: "poisson", needs: countRange, holds: holdsCount, suits: (*Column).isCounts, check: checkCounts,
		fit: func(spec Spec, column *Column) Family {
			p := &poisson{}
			p.describe(spec, column)
			p.rate = 1 / p.reach()
			p.logRate = math.Log(p.rate)
			p.attach(p, Predictor{})
			return p
		},
		load: func(spec Spec) Distribution {
			p := &poisson{}
			p.Spec = spec
			return p
		},
	}
}

func (p *poisson) reduce(value, offset float64) (weight, statistic float64) {
	return math.Exp(offset), p.Statistic(value)
}

func (p *poisson) WithOffsets(a Predictor) Regression {
	adjusted := *p
	adjusted.attach(&adjusted, a)
	return &adjusted
}

func (p *poisson) Cost(sums []float64) float64 {
	shape := 1 + sums[1]
	return shape*entropy.LogOf(p.rate+sums[0]) - logGamma(shape) - p.logRate
}

func (p *poisson) Row(sums, row []float64) {
	mean := (1 + sums[1]) / (p.rate + sums[0])
	row[0], row[1] = -mean, math.Log(mean)
}

func (p *poisson) Retune(iter.Seq[[]float64]) Evidence { return p }

func (*poisson) Score(parameter, weight, value float64) (gradient, curvature float64) {
	expected := weight * math.Exp(parameter)
	return value - expected, expected
}

func (*poisson) RowAt(parameters, row []float64) {
	row[0], row[1] = -math.Exp(parameters[0]), parameters[0]
}

func (p *poisson) LogDensity(parameters []float64, offset, value float64) float64 {
	count, logMean := p.Statistic(value), parameters[0]+offset
	return count*logMean - math.Exp(logMean) - logGamma(count+1)
}

func (p *poisson) Draw(parameters []float64, offset float64, source rand.Source) float64 {
	return p.Shift + distuv.Poisson{Lambda: math.Exp(parameters[0] + offset), Src: source}.Rand()
}
