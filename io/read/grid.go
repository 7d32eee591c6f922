package read

import "slices"

// A table is a matrix if its rows are named as its columns are, or if the
// columns that would be the ends of edges hold entries. Where it may be either, the reader stops.

// findMatrix reports whether a table is a matrix, and whether its first column names the rows.
func (j *job) findMatrix(t *table) (isMatrix, rowNames bool) {
	switch {
	case j.Format == matrixFormat:
		return true, !t.isGridFrom(0) || t.header != nil && (t.name(0) == "" || t.rowsRepeatHeader() || hasWord(t.name(0), nodeWords))
	case j.Format == edgeListFormat || j.Source+j.Target != "" || t.width < 3 || isPlainHeader(t.header):
		return false, false
	case t.isNamedMatrix():
		return true, true
	case findEnds(t.header) != nil || !t.isGridFrom(0):
		return false, false
	case t.width == 3: // three edges are hardly symmetric, or all fractions
		isMirrored := slices.EqualFunc(t.first.cells, t.rows, func(cell string, r row) bool { return cell == r.cell(0) })
		return t.header == nil && len(t.rows) == 3 && (t.holdsFractions(0) || isMirrored && t.hasConstantDiagonal()), false
	}
	square := len(t.rows) == t.width || len(t.rows) < t.width && t.goesOn()
	return t.holdsBits(0, t.width) || t.holdsFractions(0) || square && (t.width >= manyNames || t.holdsEntries(0, 1) || t.hasConstantDiagonal()),
		t.header != nil && t.isSerial(0)
}

func (t *table) isNamedMatrix() bool {
	switch {
	case t.header == nil || !t.isKey(0) || !t.isGridFrom(1):
		return false
	case len(t.rows) >= 2 && t.rowsRepeatHeader() && (len(t.rows) == t.width-1 || t.width >= manyNames), headsCrosstab(t.first, t.rows):
		return true
	case t.namesListColumns():
		return false
	case t.name(0) == "":
		return !t.isNumeric(0) || t.holdsEntries(1, 2) || t.width >= manyNames && t.name(1) != "0"
	}
	hasGap := func(r row) bool { return len(r.cells) < t.width || slices.ContainsFunc(r.cells[1:], isGap) }
	return t.width >= 4 && (t.holdsEntries(1, 2) || !t.isNumeric(0) && (t.width >= manyNames || 2*t.count(hasGap) > len(t.rows)))
}

func isGap(cell string) bool { return isBlankEntry([]byte(cell)) || isZero([]byte(cell)) }

// goesOn reports whether there may be more rows than the first.
func (t *table) goesOn() bool { return len(t.rows) >= sampleRows-maxTitleRows || !t.blocks.ended }

// namesListColumns reports names of ends, or that of a weight in one of the first columns.
func (t *table) namesListColumns() bool {
	const firstColumns = 7
	return findEnds(t.header) != nil || slices.ContainsFunc(t.header[:min(len(t.header), firstColumns)], func(name string) bool { return weightRank(name) > 1 })
}

// isGridFrom reports numbers and blanks from some column on. The odd word is a slip, to be reported with its line.
func (t *table) isGridFrom(first int) bool {
	words := 0
	for _, r := range t.rows {
		for _, cell := range r.cells[min(first, len(r.cells)):] {
			if !isEntry(cell) && !isBlankEntry([]byte(cell)) {
				words++
			}
		}
	}
	return len(t.rows) > 0 && words <= len(t.rows)/4
}

// holdsEntries reports two columns that would make poor ends of edges: they hold fractions, only 0 and 1, or 0 again and again.
func (t *table) holdsEntries(a, b int) bool {
	zeros := func(columns ...int) int {
		return t.count(func(r row) bool {
			return !slices.ContainsFunc(columns, func(column int) bool { return r.number(column) != 0 })
		})
	}
	return t.holdsFractions(a) || t.holdsBits(a, b+1) || 5*min(zeros(a), zeros(b)) >= len(t.rows) && (zeros(a, b) > 0 || len(t.rows) >= manyNames)
}

// holdsBits reports that a range of columns has no numbers but 0 and 1.
func (t *table) holdsBits(from, to int) bool {
	return t.all(func(r row) bool {
		for column := from; column < to; column++ {
			if x := r.number(column); x != 0 && x != 1 {
				return false
			}
		}
		return true
	})
}

// holdsFractions reports that each column from some one on has numbers that are not whole, and so no nodes.
func (t *table) holdsFractions(first int) bool {
	for column := first; column < min(t.width, maxEndColumn); column++ {
		if !t.hasFractions(column) {
			return false
		}
	}
	return true
}

func (t *table) hasConstantDiagonal() bool {
	for i, r := range t.rows {
		if r.cell(i) != t.rows[0].cell(0) {
			return false
		}
	}
	return true
}

// hasMatrixShape reports numbers beside a first column that does not repeat itself, or in a square or a triangle.
func (t *table) hasMatrixShape() bool {
	return t.width >= 3 && findEnds(t.header) == nil && t.isGridFrom(1) && (t.isKey(0) && (t.width > 3 || t.header != nil) || len(t.rows) == t.width)
}

// refuseNearMatrix stops at what may be a matrix with other columns in it, or one of whole numbers, whose entries would pass for nodes.
func (l *layout) refuseNearMatrix() error {
	// The ends, a weight, a layer and a time fill five columns.
	isWide := l.width > 5 && (l.header == nil && l.isGridFrom(0) || l.header != nil && l.isKey(0) && l.isGridFrom(1) && !l.namesListColumns())
	// Three bare columns are edges, such as those of a hub 0, unless even the first has only 0 and 1.
	joinsEntries := l.target+1 < l.width && len(l.rows)+l.width > 8 && (l.header != nil || l.width > 3 || l.holdsBits(0, 1)) &&
		!l.isText(l.target) && l.isNumeric(l.target+1) && l.holdsEntries(l.target, l.target+1)
	if findEnds(l.header) != nil || !isWide && !joinsEntries && !l.hasRowsNamedAsColumns() {
		return nil
	}
	return errorAt(l.first.from.line, "the table may be a matrix or a list of edges. For edges, pass --source and --target; "+
		"if the table is a matrix, pass --format matrix, which needs any row names first and then only numbers")
}

func (t *table) hasRowsNamedAsColumns() bool {
	for column := range min(t.width, maxEndColumn) {
		isName := func(r row) bool { return r.cell(column) != "" && slices.Contains(t.header, r.cell(column)) }
		if t.header != nil && len(t.rows) > 2 && t.all(isName) && t.isKey(column) {
			return true
		}
	}
	return false
}

func (t *table) rowsRepeatHeader() bool {
	for i, r := range t.rows {
		if !isSameName(r.cell(0), t.name(i+1)) && !slices.Contains(t.header[1:], r.cell(0)) {
			return false
		}
	}
	return true
}
