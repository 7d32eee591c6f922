package read

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/prose"
)

// findColumn returns the column that a flag gives by name or number.
func findColumn(names []string, flag, wanted string) (int, error) {
	if i := indexFold(names, wanted); i >= 0 {
		return i, nil
	}
	if n, err := strconv.Atoi(strings.TrimPrefix(wanted, "column ")); err == nil && n >= 1 && n <= len(names) {
		return n - 1, nil
	}
	if strings.Join(names, "") == "" {
		return 0, fmt.Errorf("--%s %q matches nothing: there are %s, without names", flag, wanted, prose.Count(len(names), "column"))
	}
	return 0, fmt.Errorf("--%s %q is not among the columns %.60q", flag, wanted, names[:min(len(names), 30)])
}

// lacks reports whether a column is asked for that need not be there, and is not.
func (j *job) lacks(names []string, wanted string) bool {
	_, err := findColumn(names, "", wanted)
	return j.IfPresent && wanted != "" && wanted != none && err != nil
}

// weightRank says how much a name is like a weight's; 0 is not at all.
func weightRank(name string) int {
	whole := strings.Join(wordsOf(name), " ")
	switch {
	case whole == "weight":
		return 4
	case whole == "combined score":
		return 3
	case isAmong(whole, weightWords):
		return 2
	case hasWord(name, weightWords) && !hasWord(name, timeWords+"id "), isAmong(whole, " w n edgeweight correlation corr cor similarity "+ratingWords):
		return 1
	}
	return 0
}

// chooseColumns returns the value's column, or -1, and the covariates' columns.
func (j *job) chooseColumns(names []string, taken ...int) (value int, covariates []int, err error) {
	claim := func(flag, wanted string) (int, error) {
		i, err := findColumn(names, flag, wanted)
		if err == nil && slices.Contains(taken, i) {
			err = fmt.Errorf("--%s %q is a column that already has another part", flag, wanted)
		}
		taken = append(taken, i)
		return i, err
	}
	if j.lacks(names, j.Weight) {
		j.Weight = ""
	}
	if covariates, err = j.claimLayers(names, taken, claim); err != nil {
		return 0, nil, err
	}
	for _, wanted := range j.Covariates {
		if j.lacks(names, wanted) || graph.IsPairCovariate(wanted) && !slices.Contains(names, wanted) {
			continue
		}
		i, err := claim("covariates", wanted)
		if err != nil {
			return 0, nil, err
		}
		covariates = append(covariates, i)
	}
	if j.Weight == none {
		return -1, covariates, nil
	}
	if j.Weight != "" {
		value, err = claim("weight", j.Weight)
		return value, covariates, err
	}
	value, rival, best := -1, -1, 0
	for i, name := range names {
		if rank := weightRank(name); rank > best && !slices.Contains(taken, i) {
			value, rival, best = i, -1, rank
		} else if rank == best && rank > 0 && !slices.Contains(taken, i) {
			rival = i
		}
	}
	if rival >= 0 {
		return 0, nil, fmt.Errorf("both %q and %q could be the edges' value; choose with --weight NAME or --weight none", names[value], names[rival])
	}
	return value, covariates, nil
}

// readValues returns the edges' values, or nil if their column turns out to hold none.
func (j *job) readValues(l *listing) (*graph.Column, error) {
	c := l.value
	if l.valueUnnamed && !j.TextValues {
		c = c.withDigits()
	}
	r, err := j.readNumbers(l, c)
	if err != nil {
		return nil, err
	}
	ignore := func(holds string) (*graph.Column, error) {
		j.note("Ignored %s, which holds %s (--weight %s uses it).", c.name, holds, strings.TrimPrefix(c.name, "column "))
		return nil, nil
	}
	var values *graph.Column
	switch {
	case r.missing == c.cells:
		return nil, nil
	case j.TextValues || r.mostlyWords() && !l.valueUnnamed:
		values = c.categories()
		j.noteLike("Values", values.Levels)
		if levels := values.Levels; !j.TextValues && len(levels) > manyNames && !slices.ContainsFunc(levels, func(level string) bool { return !hasDigit(level) }) {
			return nil, errorAt(l.line(r.words.row), "column %q holds amounts such as %.60q; write them as plain numbers, or pass --values categorical or --weight none", c.name, levels[0])
		}
	case r.mostlyWords() && (l.spaces && r.missing > 0 || r.missing > r.words.count):
		return nil, errorAt(l.line(r.words.row), "the row has more fields than others; put quotes around a name that holds the delimiter, or pass --weight none")
	case r.mostlyWords():
		return ignore("text")
	case l.valueUnnamed && looksLikeTimes(r.numbers):
		return ignore("times or dates")
	default:
		if isClock, err := j.isClock(l, r.numbers); err != nil {
			return nil, err
		} else if isClock {
			return ignore("times or layers, since it never falls and pairs come again")
		}
		if values, err = r.column(l, c.name, "mend it, or pass --weight none or --values categorical"); err != nil {
			return nil, err
		}
		values.ZeroIsValue = hasWord(c.name, ratingWords)
	}
	j.note("Edge values are from %q (--weight names another column, or none).", c.name)
	if r.missing > 0 {
		j.note("The value is unknown for %s.", prose.Count(r.missing, "row"))
	}
	return values, nil
}

func (j *job) readCovariate(l *listing, c *textColumn) (*graph.Column, error) {
	r, err := j.readNumbers(l, c)
	if err != nil {
		return nil, err
	}
	if r.mostlyWords() {
		return c.categories(), nil
	}
	return r.column(l, c.name, "mend it, or leave the column out of --covariates")
}

// isDictionary reports the start of networkx's edge data.
func isDictionary(text []byte) bool {
	return len(text) >= 2 && text[0] == '{' && (text[1] == '}' || text[1] == '\'' || text[1] == '"')
}

// eachEntry calls use with the keys and values of a Python dictionary.
func eachEntry(text []byte, use func(key, value []byte)) {
	var key []byte
	var quote byte
	start, depth := 1, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case c == '{' || c == '[' || c == '(':
			depth++
		case depth == 1 && c == ':':
			key, start = pythonValue(text[start:i]), i+1
		case depth == 1 && (c == ',' || c == '}'):
			if key != nil {
				use(key, pythonValue(text[start:i]))
			}
			key, start = nil, i+1
		case c == '}' || c == ']' || c == ')':
			depth--
		}
	}
}

// pythonValue takes off quotes, and wrappers like np.float64(…).
func pythonValue(text []byte) []byte {
	text = trim(text)
	if open := slices.Index(text, '('); len(text) > 3 && string(text[:3]) == "np." && open >= 0 && text[len(text)-1] == ')' {
		text = text[open+1 : len(text)-1]
	}
	if n := len(text); n >= 2 && (text[0] == '\'' || text[0] == '"') && text[n-1] == text[0] {
		return text[1 : n-1]
	}
	return text
}

// repeatsPairs reports more rows that repeat another's source and target than can be slips.
func (j *job) repeatsPairs(l *listing) bool {
	edges := slices.Clone(l.edges)
	_ = bulk.Sort(j.runner, edges, nil) // fails only with the context, which the caller sees
	distinct := len(slices.Compact(edges))
	return !isStray(len(edges)-distinct, distinct)
}

// isClock reports whether an unnamed column counts layers, or time from some start of its own: it never falls, and tells the rows
// of a pair apart. If it does only one of these, and is spread too evenly for counts, it may as well hold values.
func (j *job) isClock(l *listing, numbers []float64) (bool, error) {
	if !l.valueUnnamed {
		return false, nil
	}
	rises := len(numbers) >= manyNames && slices.IsSorted(numbers) && numbers[0] < numbers[len(numbers)-1]
	if rises && j.repeatsPairs(l) {
		return true, nil
	}
	if !allKnown(numbers, func(x float64) bool { return x == math.Trunc(x) }) || !isEvenlySpread(numbers) || !rises && (j.Repeats != "" || !j.repeatsPairs(l)) {
		return false, nil
	}
	column := strings.TrimPrefix(l.value.name, "column ")
	return false, fmt.Errorf("column %s may hold times or values; choose with --weight none or --weight %[1]s", column)
}

// isEvenlySpread reports numbers of many sizes that do not crowd at the bottom of their range, as counts do.
func isEvenlySpread(numbers []float64) bool {
	const enoughSizes = 50
	var sample []float64
	for i := 0; i < len(numbers); i += 1 + len(numbers)/4096 {
		sample = append(sample, numbers[i])
	}
	slices.Sort(sample)
	least, median, most := sample[0], sample[len(sample)/2], sample[len(sample)-1]
	return 8*(median-least) > most-least && len(slices.Compact(sample)) >= enoughSizes
}
