package family

import (
	"iter"
	"math"
	"math/rand/v2"
)

// bernoulli models two outcomes; a pair's parameter is the log odds of the
// higher. It also serves a categorical column with two levels.
type bernoulli struct {
	scalar
	logistical
	// The search's prior is Beta(successes, failures).
	successes, failures, logNorm float64
}

func bernoulliKind() kind {
	return kind{
		name: "bernoulli", needs: "0 or 1",
		holds: func(_ *Spec, value float64) bool { return value == 0 || value == 1 },
		suits: (*Column).isCounts,
		fit:   fitBernoulli,
		load:  func(spec Spec) Distribution { return newBernoulli(spec) },
	}
}

func newBernoulli(spec Spec) *bernoulli {
	b := &bernoulli{}
	b.Spec = spec
	return b
}

func fitBernoulli(spec Spec, column *Column) Family {
	b := newBernoulli(spec)
	b.bind(column, b.Statistic)
	b.Average = column.mean(b.Statistic)
	odds := b.Average / (1 - b.Average)
	b.successes, b.failures = wholeShape(odds), wholeShape(1/odds)
	b.logNorm = logBeta(b.successes, b.failures)
	b.attach(b, Predictor{})
	return b
}

func (b *bernoulli) outcomes() (low, high float64) {
	if b.Levels == nil {
		return 0, 1
	}
	return b.Levels[0], b.Levels[1]
}

func (b *bernoulli) Statistic(value float64) float64 {
	if _, high := b.outcomes(); value == high {
		return 1
	}
	return 0
}

// reduce weighs each outcome as the Mantel–Haenszel estimator does.
func (b *bernoulli) reduce(value, offset float64) (weight, statistic float64) {
	statistic = b.Statistic(value)
	if offset == 0 {
		return 1, statistic
	}
	logOdds := logit(b.Average) + offset
	if statistic == 0 {
		return logistic(logOdds) / b.Average, 0
	}
	weight = logistic(-logOdds) / (1 - b.Average)
	return weight, weight
}

func (b *bernoulli) WithOffsets(a Predictor) Regression {
	adjusted := *b
	adjusted.attach(&adjusted, a)
	return &adjusted
}

func (b *bernoulli) Cost(sums []float64) float64 {
	return b.logNorm - logBeta(b.successes+sums[1], b.failures+sums[0]-sums[1])
}

func (b *bernoulli) Row(sums, row []float64) {
	p := (b.successes + sums[1]) / (b.successes + b.failures + sums[0])
	row[0], row[1] = math.Log(1-p), logit(p)
}

func (b *bernoulli) Retune(iter.Seq[[]float64]) Evidence { return b }

func (b *bernoulli) Prior() []float64 { return []float64{1, b.Average} }

func (*bernoulli) RowAt(parameters, row []float64) {
	row[0], row[1] = -softplus(parameters[0]), parameters[0]
}

func (b *bernoulli) Report(parameters, errors []float64) []Parameter {
	if b.Levels == nil {
		return []Parameter{probability(meanName, parameters[0], errors[0])}
	}
	return b.reportLevels([]string{b.levelName(0), b.levelName(1)}, []float64{-parameters[0], parameters[0]}, []float64{errors[0], errors[0]})
}

func (b *bernoulli) Parameters(reported map[string]float64) []float64 {
	name := meanName
	if b.Levels != nil {
		name = b.levelName(1)
	}
	if p, ok := reported[name]; ok {
		return []float64{logit(p)}
	}
	return []float64{logit(b.Average)}
}

func (b *bernoulli) Mean(parameters []float64, offset float64) float64 {
	if b.Labels != nil {
		return math.NaN()
	}
	low, high := b.outcomes()
	return low + (high-low)*logistic(parameters[0]+offset)
}

func (b *bernoulli) LogDensity(parameters []float64, offset, value float64) float64 {
	return -softplus((1 - 2*b.Statistic(value)) * (parameters[0] + offset))
}

func (b *bernoulli) Draw(parameters []float64, offset float64, source rand.Source) float64 {
	low, high := b.outcomes()
	if rand.New(source).Float64() < logistic(parameters[0]+offset) {
		return high
	}
	return low
}

// logistical gives Solve and Score for parameters that are log odds.
type logistical struct{}

func (logistical) Solve(weight, value float64) float64 { return logit(value / weight) }

func (logistical) Score(parameter, weight, value float64) (gradient, curvature float64) {
	p := logistic(parameter)
	return value - weight*p, weight * p * (1 - p)
}

// probability reports the probability that goes with log odds. Its interval is Wilson's, for
// as many trials as the standard error is worth, which holds for an outcome that was never seen too.
func probability(name string, logOdds, se float64) Parameter {
	p := logistic(logOdds)
	lower, upper := Wilson(p, 1/max(se*se*p*(1-p), leastProbability))
	return Parameter{Name: name, Value: p, SE: p * (1 - p) * se, Lower: lower, Upper: upper}
}

// Wilson returns the 95% score interval for a proportion of so many trials.
func Wilson(p, trials float64) (lower, upper float64) {
	slack := Z95 * Z95 / trials
	centre, half := (p+slack/2)/(1+slack), math.Sqrt(slack*(p*(1-p)+slack/4))/(1+slack)
	return min(max(centre-half, 0), p), max(min(centre+half, 1), p)
}
