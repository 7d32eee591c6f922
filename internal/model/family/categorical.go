package family

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/random"
)

// Categorical names the only family that takes text, and the only one that may
// have no linear predictor.
const Categorical = "categorical"

const (
	// MaxLevels is the most distinct values that a categorical column may have.
	MaxLevels = 128
	// maxAutomaticLevels is the most at which numbers are tried as categories.
	maxAutomaticLevels = 32
	// leastProbability keeps a logarithm finite.
	leastProbability = 1e-300
)

// categorical gives each pair a probability for each level. A pair's parameters
// are the log odds of each level against all others, which keeps the curvature
// diagonal; their probabilities sum to 1 at the optimum and are normalised
// elsewhere. The search's prior is Dirichlet, centred on the whole column.
type categorical struct {
	data
	logistical
	// priors[0] is the Dirichlet's total, and priors[1+j] the shape of level j.
	priors []rising
	names  []string
}

func categoricalKind() kind {
	return kind{
		name: Categorical,
		holds: func(spec *Spec, value float64) bool {
			_, found := slices.BinarySearch(spec.Levels, value)
			return found
		},
		suits: func(column *Column) bool {
			binary := len(column.distinct) == 2 && column.least == 0 && column.most == 1 // Bernoulli has it
			return column.distinct != nil && len(column.distinct) <= maxAutomaticLevels && !binary
		},
		check: checkLevels,
		fit:   fitCategorical,
		load: func(spec Spec) Distribution {
			if len(spec.Levels) == 2 {
				return newBernoulli(spec)
			}
			return &categorical{data: data{Spec: spec}}
		},
	}
}

func checkLevels(column *Column) error {
	if column.distinct == nil || len(column.distinct) > MaxLevels {
		return fmt.Errorf("the categorical family takes at most %d distinct values, and the column has more", MaxLevels)
	}
	return nil
}

func fitCategorical(spec Spec, column *Column) Family {
	spec.Levels, spec.Labels = column.distinct, column.labels
	for _, count := range column.counts {
		spec.Shares = append(spec.Shares, count/float64(column.known))
	}
	if len(spec.Levels) == 2 {
		return fitBernoulli(spec, column)
	}
	c := &categorical{data: data{Spec: spec, column: column, base: levelPrice(column)}}
	prior := func(share float64) rising {
		const largestTable = 4096
		return newRising(float64(len(spec.Levels))*share, 1).tabulated(min(int(share*float64(column.known))+3, largestTable))
	}
	c.priors = []rising{prior(1)}
	for level, share := range spec.Shares {
		c.priors, c.names = append(c.priors, prior(share)), append(c.names, spec.levelName(level))
	}
	c.observations = byValue(column, Observation{}, func(value float64) Observation {
		return Observation{Weight: 1, Value: 1, Slot: int32(1 + c.level(value))}
	})
	return c
}

// levelPrice is the cost of stating which numbers between the least and the
// greatest occur, and the frequencies beyond the one that any family may fit.
func levelPrice(column *Column) float64 {
	levels := len(column.distinct)
	price := float64(levels-2) * math.Log(float64(column.known)) / 2
	places := min((column.most/column.resolution-column.least/column.resolution)-1, maxCount)
	for i := range levels - 2 {
		price += math.Log(max(1, (places-float64(i))/float64(levels-2-i)))
	}
	return price
}

func (c *categorical) level(value float64) int {
	level, _ := slices.BinarySearch(c.Levels, value)
	return level
}

func (c *categorical) Width() int { return 1 + len(c.Levels) }

func (c *categorical) Cost(sums []float64) float64 {
	priors := c.priors[:len(sums)]
	cost := priors[0].atCount(int(sums[0]))
	for j := 1; j < len(sums); j++ {
		if sums[j] > 0 {
			cost -= priors[j].atCount(int(sums[j]))
		}
	}
	return cost
}

func (c *categorical) Change(sums []float64, change []Amount, sign float64) float64 {
	cost, direction := 0.0, 1.0 // the first amount is the total
	for _, a := range change {
		prior, sum := &c.priors[a.Slot], sums[a.Slot]
		before, after := int(sum), int(sum+sign*a.Value)
		if table := prior.table; uint(before) < uint(len(table)) && uint(after) < uint(len(table)) {
			cost += direction * (table[after] - table[before])
		} else {
			cost += direction * (prior.compute(float64(after)) - prior.compute(float64(before)))
		}
		direction = -1
	}
	return cost
}

func (c *categorical) Row(sums, row []float64) {
	row[0] = -entropy.Log(len(c.Levels) + int(sums[0]))
	for j := 1; j < len(c.priors); j++ {
		row[j] = c.priors[j].atCount(int(sums[j])+1) - c.priors[j].atCount(int(sums[j])) // ln(shape + count)
	}
}

func (c *categorical) Retune(iter.Seq[[]float64]) Evidence { return c }

func (c *categorical) Prior() []float64 { return append([]float64{1}, c.Shares...) }

func (c *categorical) RowAt(parameters, row []float64) {
	total := 0.0
	for level, logOdds := range parameters {
		row[1+level] = logistic(logOdds) + leastProbability
	}
	for level, p := range row[1:] { // a loop apart lets the calls overlap
		row[1+level], total = entropy.LogOf(p), total+p
	}
	row[0] = -entropy.LogOf(total)
}

func probabilities(parameters []float64) []float64 {
	all := make([]float64, len(parameters))
	for level, logOdds := range parameters {
		all[level] = logistic(logOdds)
	}
	floats.Scale(1/floats.Sum(all), all)
	return all
}

func (c *categorical) Report(parameters, errors []float64) []Parameter {
	return c.reportLevels(c.names, parameters, errors)
}

// reportLevels reports each level's probability, after the mean if levels are numbers.
func (s *Spec) reportLevels(names []string, parameters, errors []float64) []Parameter {
	reported := make([]Parameter, 0, 1+len(parameters))
	shares := probabilities(parameters)
	if s.Labels == nil {
		mean, variance := floats.Dot(shares, s.Levels), 0.0
		for level, share := range shares {
			// A level's log odds has variance 1/(n p (1−p)), which gives 1/n.
			perValue := square(errors[level]) * share * (1 - share)
			variance += share * square(s.Levels[level]-mean) * perValue
		}
		lowest, highest := slices.Min(s.Levels), slices.Max(s.Levels)
		reported = append(reported, transformed(meanName, mean, math.Sqrt(variance), 1, func(x float64) float64 { return min(max(x, lowest), highest) }))
	}
	for level, share := range shares {
		reported = append(reported, probability(names[level], logit(share), errors[level]))
	}
	return reported
}

func (s *Spec) levelName(level int) string {
	if s.Labels != nil {
		return "probability:" + s.Labels[int(s.Levels[level])]
	}
	return "probability:" + strconv.FormatFloat(s.Levels[level], 'g', -1, 64)
}

func (c *categorical) Parameters(reported map[string]float64) []float64 {
	parameters := make([]float64, len(c.Levels))
	for level := range parameters {
		share, ok := reported[c.levelName(level)]
		if !ok {
			share = c.Shares[level]
		}
		parameters[level] = logit(share)
	}
	return parameters
}

func (c *categorical) Mean(parameters []float64, _ float64) float64 {
	if c.Labels != nil {
		return math.NaN()
	}
	return floats.Dot(probabilities(parameters), c.Levels)
}

func (c *categorical) LogDensity(parameters []float64, _, value float64) float64 {
	return math.Log(probabilities(parameters)[c.level(value)])
}

func (c *categorical) Draw(parameters []float64, _ float64, source rand.Source) float64 {
	stream := random.Stream(source.Uint64())
	return c.Levels[stream.Pick(probabilities(parameters))]
}
