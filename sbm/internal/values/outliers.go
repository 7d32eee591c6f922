package values

import (
	"math"
	"slices"
	"strconv"

	"github.com/netfit/netfit/internal/prose"
)

// dropWildValues makes unknown the few values that lie far from all others,
// such as a typing slip or a -999 for "missing". They would swamp a continuous
// family's shared variance, and so hide the blocks that the rest show.
func (v *Fit) dropWildValues() {
	numbers := v.Graph.Values().Numbers
	low, high := fences(numbers)
	tamed, wild, first := numbers, 0, 0
	for edge, number := range numbers {
		if number < low || number > high {
			if wild++; wild == 1 {
				tamed, first = slices.Clone(numbers), edge
			}
			tamed[edge] = math.NaN()
		}
	}
	if wild > 0 {
		v.Graph = v.Graph.WithNumbers(tamed)
		v.note("The value of %s, such as %s, lies so far from the rest that it was treated as unknown (naming a family with --values keeps it).",
			prose.Count(wild, "edge"), strconv.FormatFloat(numbers[first], 'g', -1, 64))
	}
}

// fences returns bounds that lie several times the spread of the middle 98% of
// the values beyond it, and as far on a log scale if the values are positive.
// Counts have none, since their families have long tails.
func fences(numbers []float64) (low, high float64) {
	const sampleSize, spreads = 4096, 4
	var sample []float64
	for edge := 0; edge < len(numbers); edge += 1 + len(numbers)/sampleSize {
		if isKnown(numbers[edge]) {
			sample = append(sample, numbers[edge])
		}
	}
	slices.Sort(sample)
	tail := max(2, len(sample)/100)
	if len(sample) < 10*tail {
		return math.Inf(-1), math.Inf(1)
	}
	least, most := sample[tail], sample[len(sample)-1-tail]
	if least == most || !slices.ContainsFunc(sample, func(x float64) bool { return x < 0 || x != math.Trunc(x) }) {
		return math.Inf(-1), math.Inf(1)
	}
	low, high = least-spreads*(most-least), most+spreads*(most-least)
	if least > 0 {
		high = max(high, most*math.Pow(most/least, spreads))
	} else if sample[0] == 0 {
		high = math.Inf(1) // zeros hide how long the tail is on a log scale
	}
	return low, high
}
