package read

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// What a table's first rows tell of its columns.

// name returns a column's name, or "" if it has none.
func (t *table) name(column int) string { return row{cells: t.header}.cell(column) }

func (t *table) count(match func(row) bool) (n int) {
	for _, r := range t.rows {
		if match(r) {
			n++
		}
	}
	return n
}

// all reports whether there are rows, and each matches.
func (t *table) all(match func(row) bool) bool {
	return len(t.rows) > 0 && !slices.ContainsFunc(t.rows, func(r row) bool { return !match(r) })
}

// number returns a cell's number, or 0.
func (r row) number(column int) float64 {
	x, _ := entryNumber([]byte(r.cell(column)))
	return x
}

func (t *table) numbers(column int) (numbers []float64) {
	for _, r := range t.rows {
		numbers = append(numbers, r.number(column))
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

// isKey reports a column in which no cell comes again.
func (t *table) isKey(column int) bool { return t.distinct(column) == len(t.rows) }

func (t *table) isEmpty(column int) bool {
	return t.all(func(r row) bool { return r.cell(column) == "" })
}

func (t *table) isNumeric(column int) bool {
	return 2*t.count(func(r row) bool { return isNumber(r.cell(column)) }) > len(t.rows)
}

func (t *table) isText(column int) bool {
	return 2*t.count(func(r row) bool {
		cell := r.cell(column)
		return strings.ContainsFunc(cell, unicode.IsLetter) && !isNumber(cell) && !isDate(cell) && !isDictionary([]byte(cell))
	}) > len(t.rows)
}

func (t *table) hasFractions(column int) bool {
	return slices.ContainsFunc(t.rows, func(r row) bool { return math.Mod(r.number(column), 1) != 0 })
}

// rises reports a column of numbers that never fall.
func (t *table) rises(column int) bool {
	return t.isNumeric(column) && slices.IsSorted(t.numbers(column))
}

// isSerial reports a column that counts up from 0 or 1.
func (t *table) isSerial(column int) bool {
	var cells []string
	for _, r := range t.rows {
		cells = append(cells, r.cell(column))
	}
	return countsFrom(0, cells) || countsFrom(1, cells)
}

// shared counts the rows whose cell in one column stands somewhere in another.
func (t *table) shared(other, column int) int {
	names := t.cellsOf(other)
	return t.count(func(r row) bool { return r.cell(column) != "" && names[r.cell(column)] })
}

// mingle reports two columns of which each has many of the other's cells.
func (t *table) mingle(a, b int) bool {
	return 4*min(t.shared(a, b), t.shared(b, a)) > len(t.rows)
}
