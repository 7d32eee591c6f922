package values

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/netfit/netfit/internal/prose"
)

// dropMissingCodes makes unknown the values that plainly stand for "missing", such as
// -999 among temperatures. They would swamp a family's shared spread, and hide the blocks.
func (v *Fit) dropMissingCodes() {
	numbers := v.Graph.Values().Numbers
	least, most := math.Inf(1), math.Inf(-1)
	for _, number := range numbers {
		if isKnown(number) && !isAllNines(number) {
			least, most = min(least, number), max(most, number)
		}
	}
	// A long tail may end in nines by chance, so a code above the rest must lie further off than one below.
	const rangesAbove = 4
	low, high := least-(most-least), most+rangesAbove*(most-least)
	if least >= 0 {
		low = 0
	}
	isCode := func(number float64) bool { return number < low || number > high }
	first := slices.IndexFunc(numbers, isCode)
	if first < 0 || least >= most {
		return
	}
	kept, codes := slices.Clone(numbers), 0
	for edge, number := range numbers {
		if isCode(number) {
			kept[edge] = math.NaN()
			codes++
		}
	}
	v.Graph = v.Graph.WithNumbers(kept)
	v.note("A value such as %s was read as a code for missing, on %s; naming a family keeps it.",
		strconv.FormatFloat(numbers[first], 'f', -1, 64), prose.Count(codes, "edge"))
}

// isAllNines reports whether a number is written with nines alone, at least two of them before the point.
func isAllNines(number float64) bool {
	return int64(math.Abs(number))%100 == 99 && strings.Trim(strconv.FormatFloat(number, 'f', -1, 64), "-9.") == ""
}
