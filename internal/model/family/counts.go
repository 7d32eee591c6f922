package family

import (
	"errors"
	"math"
	"slices"
)

// counts is the common part of the count families. A value is Shift plus a
// count, and a pair's parameter is the logarithm of the count's mean.
type counts struct{ scalar }

const countRange = "a whole number that is not negative"

func holdsCount(spec *Spec, value float64) bool { return isWhole(value) && value >= spec.Shift }

// WidestForCounts returns the count family among some that contains the others, or "".
func WidestForCounts(names []string) string {
	for _, name := range []string{negativeBinomialKind().name, poissonKind().name} {
		if slices.Contains(names, name) {
			return name
		}
	}
	return ""
}

// typicalCount returns a mean of the counts that their tail does not dominate.
func (c *Column) typicalCount() float64 {
	return math.Expm1(c.mean(func(value float64) float64 { return math.Log1p(value - c.shift) }))
}

// isSmallCounts reports whether the steps between counts matter. Where they do
// not, the continuous families describe wide counts as well, and whatever the unit.
func (c *Column) isSmallCounts() bool {
	const large = 50
	return c.isCounts() && c.typicalCount() < large
}

func (c *counts) describe(spec Spec, column *Column) {
	c.Spec = spec
	c.bind(column, c.Statistic)
	c.Average = column.mean(c.Statistic)
}

// Statistic rounds a huge count as its Observation does, or the two would describe different data.
func (c *counts) Statistic(value float64) float64 { return float64(float32(value - c.Shift)) }

// checkCounts refuses counts so large that their log factorials cancel to rounding error.
func checkCounts(column *Column) error {
	const largest = 1e12
	if column.most > largest {
		return errors.New("the count families take values up to 10^12; lognormal suits larger ones")
	}
	return nil
}

// reach is the scale of the search's prior on a pair's mean: the largest count.
// The column's mean would put the densest pairs far out in the prior's tail.
func (c *counts) reach() float64 { return c.Statistic(c.column.most) }

// Prior is half a count, or one average edge if that is less.
func (c *counts) Prior() []float64 {
	weight := min(1, 0.5/c.Average)
	return []float64{weight, weight * c.Average}
}

func (*counts) Solve(weight, value float64) float64 { return math.Log(value / weight) }

func (c *counts) Report(parameters, errors []float64) []Parameter {
	return []Parameter{c.plausible(exponentiated(meanName, parameters[0], errors[0], c.Shift))}
}

func (c *counts) Parameters(reported map[string]float64) []float64 {
	if mean, ok := reported[meanName]; ok {
		return []float64{math.Log(max(mean-c.Shift, math.SmallestNonzeroFloat32))}
	}
	return []float64{math.Log(c.Average)}
}

func (c *counts) Mean(parameters []float64, offset float64) float64 {
	return c.Shift + math.Exp(parameters[0]+offset)
}
