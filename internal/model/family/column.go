package family

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
)

const (
	// maxFractions is the most distinct values that are counted in a column
	// that is not whole. They are enough to tell its resolution.
	maxFractions = 4096
	// roundingNoise is the relative gap under which two values count as one.
	roundingNoise = 1e-12
	// maxCount is the largest number up to which float64 holds every whole one.
	maxCount = 1 << 53
)

// Column is a column of edge values with the summary that all families share.
type Column struct {
	values []float64
	labels []string
	shift  float64

	known       int
	least, most float64
	whole       bool
	resolution  float64
	// distinct holds the values that occur, ascending, and counts how often.
	// Both are nil if there are too many.
	distinct, counts []float64
	// ranks holds each edge's place in distinct plus 1, or 0 if its value is unknown. It is nil if there are many.
	ranks []uint16
}

// NewColumn summarises finite values, among which NaN is unknown. Labels, unless
// nil, are texts that the values index. Shift is the least possible count.
func NewColumn(values []float64, labels []string, shift float64) *Column {
	c := &Column{values: values, labels: labels, shift: shift, whole: true, least: math.Inf(1), most: math.Inf(-1)}
	for _, value := range values {
		if !math.IsNaN(value) {
			c.known++
			c.least, c.most = min(c.least, value), max(c.most, value)
			c.whole = c.whole && isWhole(value)
		}
	}
	seen, firsts, complete := c.list()
	order := bulk.Indices(len(firsts))
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(firsts[a].value, firsts[b].value) })
	distinct, counts, rankOf := make([]float64, len(order)), make([]float64, len(order)), make([]uint16, len(order)+1)
	for rank, i := range order {
		distinct[rank], counts[rank], rankOf[i+1] = firsts[i].value, firsts[i].count, uint16(rank+1)
	}
	if c.resolution = c.step(distinct); complete {
		c.distinct, c.counts = distinct, counts
	}
	if complete && len(order) < math.MaxUint16 {
		for edge, i := range seen {
			seen[edge] = rankOf[i]
		}
		c.ranks = seen
	}
	return c
}

// Values returns the edges' values.
func (c *Column) Values() []float64 { return c.values }

// Resolution returns the step between neighbouring values.
func (c *Column) Resolution() float64 { return c.resolution }

// Known returns the number of values that are not unknown.
func (c *Column) Known() int { return c.known }

// Constant reports whether the known values, if any, are all the same.
func (c *Column) Constant() bool { return c.least >= c.most }

type occurrence struct{ value, count float64 }

// list returns the distinct values as they first occur, and each edge's place among them plus 1.
func (c *Column) list() (seen []uint16, firsts []occurrence, complete bool) {
	seen = make([]uint16, len(c.values))
	places := map[float64]int{}
	var small [256]int // spares the map the usual counts
	for edge, value := range c.values {
		if math.IsNaN(value) {
			continue
		}
		var place int
		isSmall := float64(uint8(value)) == value
		if isSmall {
			place = small[uint8(value)]
		} else {
			place = places[value]
		}
		if place == 0 {
			firsts = append(firsts, occurrence{value: value})
			if place = len(firsts); isSmall {
				small[uint8(value)] = place
			} else {
				places[value] = place
			}
		}
		seen[edge] = uint16(place)
		if firsts[place-1].count++; len(firsts) > maxFractions && !c.whole {
			return nil, firsts, false
		}
	}
	return seen, firsts, true
}

// step returns the resolution: 1 for counts, and otherwise the least gap
// between values, which scales with the column's unit.
func (c *Column) step(distinct []float64) float64 {
	if c.whole && c.least >= 0 && commonDivisor(distinct) == 1 {
		return 1
	}
	step := c.most/2 - c.least/2 // halves cannot overflow
	step = min(2*step, math.MaxFloat64)
	for i := 1; i < len(distinct); i++ {
		if gap := distinct[i] - distinct[i-1]; gap > roundingNoise*math.Abs(distinct[i]) {
			step = min(step, gap)
		}
	}
	if c.least > 0 {
		step = min(step, c.least)
	}
	return step
}

func commonDivisor(numbers []float64) int64 {
	var divisor int64
	for _, number := range numbers {
		for rest := int64(number); rest != 0; {
			divisor, rest = rest, divisor%rest
		}
	}
	return divisor
}

func isWhole(value float64) bool { return value == math.Trunc(value) && math.Abs(value) <= maxCount }

// isCounts reports whether the column looks like counts, and not like a
// measurement in some small unit.
func (c *Column) isCounts() bool { return c.whole && c.resolution == 1 }

// ZeroInflated reports whether the column is a measurement that is often
// exactly zero and seldom just above, as trade flows are. No family has such a
// spike, and the exponential one would make a block of nearly every node to fit it.
func (c *Column) ZeroInflated() bool {
	few := c.distinct != nil && len(c.distinct) <= maxAutomaticLevels
	if c.least != 0 || c.labels != nil || few || c.isSmallCounts() {
		return false
	}
	const chance, steps = 5, 10
	excess := 0.0
	for value, count := range c.tally() {
		if value == 0 {
			excess += count
		} else if value < (steps+0.5)*c.resolution {
			excess -= count
		}
	}
	return excess > chance
}

// tally yields the known values with their multiplicities.
func (c *Column) tally() iter.Seq2[float64, float64] {
	return func(yield func(value, count float64) bool) {
		if c.distinct != nil {
			for i, value := range c.distinct {
				if !yield(value, c.counts[i]) {
					return
				}
			}
			return
		}
		for _, value := range c.values {
			if !math.IsNaN(value) && !yield(value, 1) {
				return
			}
		}
	}
}

// mean returns the mean of a function over the known values.
func (c *Column) mean(of func(value float64) float64) float64 {
	mean, share := 0.0, 1/float64(c.known)
	for value, count := range c.tally() {
		mean += count * share * of(value)
	}
	return mean
}

// byValue returns a function of each edge's value.
func byValue[T any](c *Column, unknown T, of func(value float64) T) []T {
	all := make([]T, len(c.values))
	if c.ranks == nil {
		for edge, value := range c.values {
			if all[edge] = unknown; !math.IsNaN(value) {
				all[edge] = of(value)
			}
		}
		return all
	}
	byRank := []T{unknown}
	for _, value := range c.distinct {
		byRank = append(byRank, of(value))
	}
	for edge, rank := range c.ranks {
		all[edge] = byRank[rank]
	}
	return all
}

// parameterPrice is the cost, in nats, of stating one shared parameter.
func (c *Column) parameterPrice() float64 { return math.Log(float64(c.known)) / 2 }

func (c *Column) spec(family string) Spec {
	return Spec{Family: family, Shift: c.shift, Scale: 1, Resolution: c.resolution, Whole: c.whole}
}
