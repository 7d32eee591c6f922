package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/sbm"
)

const (
	maxAttributes      = 40
	maxAttributeBlocks = 50
	// maxCategories is the most values that get a column each.
	maxCategories = 48
	// rangeCount is the most ranges into which numbers are cut.
	rangeCount = 6
	// maxAttributeNodes is the most nodes from which an attribute's columns are chosen.
	maxAttributeNodes = 20_000
)

// attributeTable counts the nodes of the largest blocks by an attribute's value.
type attributeTable struct {
	Name string `json:"name"`
	// Labels is empty where the values are like names, too varied to count.
	Labels []string `json:"labels,omitempty"`
	// Ranges reports whether the labels are ascending ranges of numbers.
	Ranges bool `json:"ranges"`
	// Counts has a row for each block: a count for each label, then one for
	// other values and one for nodes with none.
	Counts integers `json:"counts"`
}

// grouping sorts texts into labelled columns; column returns len(labels) for any other.
type grouping struct {
	labels []string
	ranges bool
	column func(text string) int
}

func tabulateAttributes(r *sbm.Result) []attributeTable {
	var tables []attributeTable
	attributes := r.Graph.Attributes()
	for _, a := range attributes[:min(len(attributes), maxAttributes)] {
		tables = append(tables, tabulate(a, r))
	}
	return tables
}

func tabulate(a graph.Attribute, r *sbm.Result) attributeTable {
	groups := groupValues(a.Texts)
	table := attributeTable{Name: clip(a.Name), Labels: groups.labels, Ranges: groups.ranges}
	if groups.labels == nil {
		return table
	}
	width := len(groups.labels) + 2
	counts := make([]int, min(r.Blocks, maxAttributeBlocks)*width)
	for node, text := range a.Texts {
		switch row := int(r.Block[node]) * width; {
		case row >= len(counts):
		case text == "":
			counts[row+width-1]++
		default:
			counts[row+groups.column(text)]++
		}
	}
	for _, count := range counts {
		table.Counts.add(count)
	}
	return table
}

// groupValues chooses ranges for measurements, and the commonest values for categories.
func groupValues(texts []string) grouping {
	counts, total := map[string]int{}, 0
	var numbers []float64
	whole := true
	for _, text := range evenSample(texts) {
		counts[text]++
		total++
		if x, ok := parseNumber(text); ok {
			numbers, whole = append(numbers, x), whole && x == math.Trunc(x)
		}
	}
	numeric := len(numbers) >= total-counts["NA"] && len(numbers) > 0
	switch {
	case numeric && (len(counts) > maxCategories || !whole && len(counts) > rangeCount):
		return groupRanges(numbers)
	case len(counts) > rangeCount && 4*len(counts) > 3*total:
		return grouping{}
	}
	return groupCategories(counts)
}

// evenSample returns at most maxAttributeNodes of the texts that are not empty.
func evenSample(texts []string) []string {
	given := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
	sample := make([]string, min(len(given), maxAttributeNodes))
	var stream random.Stream
	for i := range sample {
		sample[i] = given[drawFromRun(&stream, i, len(sample), len(given))]
	}
	return sample
}

func groupCategories(counts map[string]int) grouping {
	values := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
	values = values[:min(len(values), maxCategories)]
	var labels []string
	columns := map[string]int{}
	for i, value := range values {
		labels, columns[value] = append(labels, clip(value)), i
	}
	return grouping{labels, false, func(text string) int {
		if column, ok := columns[text]; ok {
			return column
		}
		return len(labels)
	}}
}

// groupRanges cuts numbers into ranges that hold about equally many.
func groupRanges(numbers []float64) grouping {
	slices.Sort(numbers)
	cuts := make([]float64, rangeCount-1)
	for i := range cuts {
		cuts[i] = numbers[(i+1)*len(numbers)/rangeCount]
	}
	cuts = slices.Compact(cuts)
	var labels []string
	for _, cut := range cuts {
		labels = append(labels, "≤ "+strconv.FormatFloat(cut, 'g', 6, 64))
	}
	labels = append(labels, "> "+strconv.FormatFloat(cuts[len(cuts)-1], 'g', 6, 64))
	return grouping{labels, true, func(text string) int {
		if x, ok := parseNumber(text); ok {
			return sort.SearchFloat64s(cuts, x)
		}
		return len(labels)
	}}
}

func parseNumber(text string) (float64, bool) {
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && !math.IsNaN(x)
}
