package read

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
)

// manyNames is how many different numbers a column needs before it passes for nodes and not for ratings.
const manyNames = 10

// dataColumns returns the first columns, passing over empty ones and those that name the rows.
func (t *table) dataColumns() (columns []int) {
	for column := 0; column < t.width && len(columns) < maxEndColumn; column++ {
		if !t.isEmpty(column) || t.name(column) != "" {
			columns = append(columns, column)
		}
	}
	for len(columns) > 2 && t.namesRows(columns[0]) {
		columns = columns[1:]
	}
	return columns
}

// namesRows reports an index, as R and pandas add each time that they save a table.
func (t *table) namesRows(column int) bool {
	name := strings.Join(wordsOf(t.name(column)), "")
	if next := strings.Join(wordsOf(t.name(1)), ""); column == 0 && (next == "" && !t.isEmpty(1) || next == "unnamed1") && !t.isSerial(0) {
		return false // an index of two levels, as stacking a matrix makes, is the ends
	}
	return t.header != nil && (name == "" && column == 0 || strings.HasPrefix(name, "unnamed0") ||
		isAmong(name, " id index row x edge edgeid no ") && t.isSerial(column))
}

// guessEnds returns the columns that may be the ends, the likeliest two first, where
// no names tell them. The error says that another two are as likely.
func (t *table) guessEnds() ([]int, error) {
	columns := t.dataColumns()
	for len(columns) > 2 && t.describesEdge(columns[0], columns[1], columns[2]) {
		columns = columns[1:]
	}
	if len(columns) <= 2 {
		return columns, nil
	}
	first, second, third := columns[0], columns[1], columns[2]
	switch {
	case t.standsBetween(first, second, third):
		return slices.Delete(columns, 1, 2), nil
	case t.mayPrecedeEnds(first, second, third):
		return columns, errOtherEnds(first+1, second+1, second+1, third+1)
	case indexFold(t.header, "shared interaction") >= 0:
		return columns, errors.New("the table from Cytoscape has no columns for the edges' ends; export the network as SIF or GraphML, or pass --source and --target")
	}
	return columns, nil
}

func errOtherEnds(source, target, otherSource, otherTarget int) error {
	return fmt.Errorf("the edges may join columns %d and %d or columns %d and %d, beside a layer, a time or a number; "+
		"choose with --source %[1]d --target %[2]d or --source %[3]d --target %[4]d", source, target, otherSource, otherTarget)
}

// describesEdge reports a first column that is the edge's time, layer, value or number, as in "time, i, j".
func (t *table) describesEdge(first, second, third int) bool {
	name := t.name(first)
	switch {
	case isAmong(strings.ToLower(name), timeWords+weightWords+"t season "), hasWord(name, layerWords):
		return true
	case len(t.rows) > 0 && t.count(func(r row) bool { return isDate(r.cell(first)) }) == len(t.rows):
		return t.shared(first, second) == 0
	case t.isNumeric(first) && t.isText(second) && t.isText(third):
		isKey := t.distinct(first) == len(t.rows)
		return !t.isLabelOf(first, second) &&
			(t.mingle(second, third) || isKey && t.shared(second, third) > 0 || len(t.rows) >= manyNames && t.isSerial(first))
	}
	// Long ids pass for times too, but then the third column is a rating that shares few cells with the second.
	times := t.sortedNumbers(first)
	return name == "" && len(times) > 0 && times[0] >= firstUnixTime && looksLikeTimes(times) && t.shared(first, second) == 0 && t.mingle(second, third)
}

// standsBetween reports a second column that is a relation, an arrow or the source's label.
func (t *table) standsBetween(first, second, third int) bool {
	switch {
	case t.isLabelOf(first, second):
		return true
	case t.shared(first, second) > 0:
		return false
	case !t.isNumeric(third):
		return t.shared(first, third) > 0
	}
	isArrow := func(r row) bool { return isAmong(r.cell(second), " - -- -> --> => <-> pp pd ") }
	if 2*t.count(isArrow) > len(t.rows) || isAmong(strings.ToLower(t.name(second)), " relation interaction predicate ") && t.isNumeric(first) {
		return true
	}
	// One item's buyers would not repeat, as the sources of one relation do.
	return t.isText(second) && t.distinct(second) == 1 && t.distinct(first) < len(t.rows) && t.distinct(third) >= manyNames && t.mingle(first, third)
}

// isLabelOf reports columns like person_id and person_name.
func (t *table) isLabelOf(id, label int) bool {
	a, b := differingWords(wordsOf(t.name(id)), wordsOf(t.name(label)))
	return len(wordsOf(t.name(id))) > 1 && a == "id" && isAmong(b, " name label ")
}

// mayPrecedeEnds reports that the second and third columns hold the same nodes, and the first something else.
func (t *table) mayPrecedeEnds(first, second, third int) bool {
	switch {
	case t.distinct(third) < manyNames || weightRank(t.name(third)) > 0:
		return false
	case !t.isNumeric(third):
		return t.shared(first, second) == 0 && t.mingle(second, third)
	case t.header == nil && t.isSerial(first):
		// Row numbers, unless the graph is a path or a tree, or the third column holds measurements or times.
		hasParent := func(r row) bool { return r.number(second) < r.number(first) }
		isID := func(r row) bool {
			n, ok := smallNumber([]byte(r.cell(third)))
			return ok && n < firstUnixTime
		}
		return t.distinct(second) < len(t.rows) && t.count(hasParent) < len(t.rows) && t.count(isID) == len(t.rows)
	}
	// A clock ticks in round steps, which the sources of a sorted list do not take.
	const step = 10
	ticks := t.sortedNumbers(first)
	return len(ticks) > 0 && ticks[0] < ticks[len(ticks)-1] && t.mingle(second, third) && 8*t.shared(second, first) < len(t.rows) &&
		allKnown(ticks, func(x float64) bool { return math.Mod(x-ticks[0], step) == 0 })
}

// number returns a cell's number, or 0.
func (r row) number(column int) float64 {
	x, _ := parseNumber([]byte(r.cell(column)), '.')
	return x
}

// sortedNumbers returns a column's numbers, or nil unless it has only numbers that never fall.
func (t *table) sortedNumbers(column int) (numbers []float64) {
	for _, r := range t.rows {
		x, ok := parseNumber([]byte(r.cell(column)), '.')
		if !ok || len(numbers) > 0 && x < numbers[len(numbers)-1] {
			return nil
		}
		numbers = append(numbers, x)
	}
	return numbers
}

func (t *table) cellsOf(column int) map[string]bool {
	cells := map[string]bool{}
	for _, r := range t.rows {
		cells[r.cell(column)] = true
	}
	return cells
}

func (t *table) distinct(column int) int { return len(t.cellsOf(column)) }

// shared counts the rows whose cell in one column stands somewhere in another.
func (t *table) shared(other, column int) int {
	names := t.cellsOf(other)
	return t.count(func(r row) bool { return r.cell(column) != "" && names[r.cell(column)] })
}

// mingle reports two columns of which each has many of the other's cells.
func (t *table) mingle(a, b int) bool {
	return 4*min(t.shared(a, b), t.shared(b, a)) > len(t.rows)
}

// column returns a column's cells.
func (t *table) column(column int) (cells []string) {
	for _, r := range t.rows {
		cells = append(cells, r.cell(column))
	}
	return cells
}

func (t *table) isText(column int) bool {
	return 2*t.count(func(r row) bool {
		cell := r.cell(column)
		return strings.ContainsFunc(cell, unicode.IsLetter) && !isNumber(cell) && !isDate(cell) && !isDictionary([]byte(cell))
	}) > len(t.rows)
}

// isDate reports a cell that starts like 2020-01-31, 1/31/2020 or 31.01.2020.
func isDate(cell string) bool {
	shape := strings.Map(func(r rune) rune {
		switch {
		case unicode.IsDigit(r):
			return '0'
		case r == '/' || r == '.':
			return '-'
		}
		return r
	}, cell)
	day, _, _ := strings.Cut(strings.Replace(shape, "T", " ", 1), " ")
	return isAmong(day, " 0000-00-00 00-00-0000 0-00-0000 00-0-0000 0-0-0000 ")
}
