package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/netfit/netfit/internal/random"
)

const (
	// maxCategories is the most values that get a class each.
	maxCategories = 48
	// rangeCount is the most ranges into which numbers are cut.
	rangeCount = 6
	// thinCategory is the mean size under which many different whole numbers are taken for measurements.
	thinCategory = 4
	// maxSampledValues is the most values from which the classes are chosen.
	maxSampledValues = 20_000
	// maxStrayWords is how many different texts, such as N/A, a few numbers may have among them.
	maxStrayWords = 3
)

// classes sorts an attribute's values.
type classes struct {
	labels            []string
	ascending, ranges bool
	// ofNode indexes labels. It is len(labels) for any other value, and one more for none.
	ofNode []uint8
}

// classifyValues chooses ranges for measurements, and the commonest values for categories.
func classifyValues(texts []string) classes {
	sample := evenSample(texts)
	counts := map[string]int{}
	for _, text := range sample {
		counts[text]++
	}
	numbers, whole := map[string]float64{}, true
	for text := range counts {
		if x, ok := parseNumber(text); ok {
			numbers[text], whole = x, whole && x == math.Trunc(x)
		}
	}
	words := len(counts) - len(numbers)
	numeric := len(numbers) > words && words <= max(maxStrayWords, len(numbers)/10)
	unique := len(counts) > rangeCount && 4*len(counts) > 3*len(sample)
	thin := len(numbers) > 2*rangeCount && thinCategory*len(counts) > len(sample)
	switch {
	case numeric && (unique || thin || len(counts) > maxCategories || !whole && len(numbers) > rangeCount):
		return rangeClasses(texts, sample, numbers)
	case unique:
		return categoryClasses(texts, nil)
	}
	values := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
	values = values[:min(len(values), maxCategories)]
	if numeric {
		slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(numberOrLast(a), numberOrLast(b)) })
	}
	c := categoryClasses(texts, values)
	c.ascending = numeric
	return c
}

// evenSample returns at most maxSampledValues of the texts that are not empty.
func evenSample(texts []string) []string {
	given := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
	sample := given[:min(len(given), maxSampledValues)]
	var stream random.Stream
	for i := range sample {
		sample[i] = given[drawFromRun(&stream, i, len(sample), len(given))]
	}
	return sample
}

func categoryClasses(texts, values []string) classes {
	c := classes{ofNode: make([]uint8, len(texts))}
	index := map[string]int{"": len(values) + 1}
	for i, value := range values {
		c.labels, index[value] = append(c.labels, clip(value)), i
	}
	for node, text := range texts {
		class, known := index[text]
		if !known {
			class = len(values)
		}
		c.ofNode[node] = uint8(class)
	}
	return c
}

// rangeClasses cuts numbers into ranges that hold about equally many, each labelled by its least and greatest.
func rangeClasses(texts, sample []string, numbers map[string]float64) classes {
	var rest, cuts []float64
	for _, text := range sample {
		if x, ok := numbers[text]; ok {
			rest = append(rest, x)
		}
	}
	slices.Sort(rest)
	for left := rangeCount; len(rest) > 0; left-- {
		cut := rest[(len(rest)-1)/left]
		cuts, rest = append(cuts, cut), rest[sort.Search(len(rest), func(i int) bool { return rest[i] > cut }):]
	}
	c := classes{ascending: true, ranges: true, ofNode: make([]uint8, len(texts))}
	least, greatest := slices.Clone(cuts), slices.Clone(cuts)
	for node, text := range texts {
		class := len(cuts)
		if text == "" {
			class++
		} else if x, ok := parseNumber(text); ok {
			class = sort.SearchFloat64s(cuts[:len(cuts)-1], x)
			least[class], greatest[class] = min(least[class], x), max(greatest[class], x)
		}
		c.ofNode[node] = uint8(class)
	}
	format := distinctFormat(slices.Concat(least, greatest))
	for class := range cuts {
		label := format(least[class])
		if greatest[class] > least[class] {
			label += " to " + format(greatest[class])
		}
		c.labels = append(c.labels, label)
	}
	return c
}

// distinctFormat writes whole numbers in full, and others with enough digits to tell the given ones apart.
func distinctFormat(numbers []float64) func(float64) string {
	const mostDigits, longestWhole = 17, 1e21
	digits := 3
	format := func(x float64) string {
		if x != math.Trunc(x) || math.Abs(x) >= longestWhole {
			x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
		}
		if size := math.Abs(x); size >= 1 && size < longestWhole {
			return strconv.FormatFloat(x, 'f', -1, 64)
		}
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	slices.Sort(numbers)
	for i := 1; i < len(numbers); i++ {
		for a, b := numbers[i-1], numbers[i]; a != b && format(a) == format(b) && digits < mostDigits; {
			digits++
		}
	}
	return format
}

func parseNumber(text string) (float64, bool) {
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

func numberOrLast(text string) float64 {
	if x, ok := parseNumber(text); ok {
		return x
	}
	return math.Inf(1)
}
