package read

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
)

// entries sums up the sample's cells from some column on.
type entries struct{ all, zeros, ones, words int }

func (t *table) entriesFrom(first int) (e entries, numeric bool) {
	for _, r := range t.rows {
		for _, cell := range r.cells[min(first, len(r.cells)):] {
			switch x, ok := entryNumber([]byte(cell)); {
			case isBlankEntry([]byte(cell)) || ok && x == 0:
				continue
			case !ok:
				e.words++
			case x == 1:
				e.ones++
			}
			e.zeros--
		}
	}
	e.all = len(t.rows) * (t.width - first)
	e.zeros += e.all
	// The odd word is a slip, to be reported with its line; a column of them is no matrix.
	return e, e.all > 0 && e.words <= len(t.rows)/4
}

// findMatrix reports whether a table is a matrix, and whether its first column names the rows.
func (j *job) findMatrix(t *table) (isMatrix, rowNames bool) {
	if j.Format == matrixFormat {
		_, numeric := t.entriesFrom(0)
		return true, !numeric || t.header != nil && (t.name(0) == "" || t.rowsRepeatHeader() || hasWord(t.name(0), nodeWords))
	}
	if j.Format == edgeListFormat || j.Source+j.Target != "" || t.width < 3 || isPlainHeader(t.header) {
		return false, false
	}
	if t.isNamedMatrix() {
		return true, true
	}
	if t.width < 4 && !t.isTinyMatrix() || findEnds(t.header) != nil {
		return false, false
	}
	e, numeric := t.entriesFrom(0)
	square := len(t.rows) == t.width || len(t.rows) < t.width && (len(t.rows) >= sampleRows-maxTitleRows || !t.blocks.ended)
	return numeric && (e.zeros+e.ones+e.words == e.all || t.holdsFractions(0) || square && (t.width > 8 || 4*e.zeros >= e.all || t.hasConstantDiagonal())), false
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

// isTinyMatrix reports three rows of three that are symmetric, or all fractions, and so hardly three edges.
func (t *table) isTinyMatrix() bool {
	return t.header == nil && len(t.rows) == t.width && (t.holdsFractions(0) || t.hasConstantDiagonal() && slices.EqualFunc(t.first.cells, t.rows, func(cell string, r row) bool { return cell == r.cell(0) }))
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
	_, numeric := t.entriesFrom(1)
	return numeric && t.width >= 3 && findEnds(t.header) == nil && (t.isKey(0) && (t.width > 3 || t.header != nil) || len(t.rows) == t.width)
}

func (t *table) isNamedMatrix() bool {
	if t.header == nil || !t.isKey(0) {
		return false
	}
	e, numeric := t.entriesFrom(1)
	if !numeric {
		return false
	}
	if len(t.rows) < t.width && len(t.rows) >= 2 && t.rowsRepeatHeader() && (len(t.rows) == t.width-1 || t.width > 8) {
		return true
	}
	if headsCrosstab(t.first, t.rows) {
		return true
	}
	listLike := slices.ContainsFunc(t.header[1:], func(name string) bool { return weightRank(name) > 1 }) && t.width < 8 ||
		findEnds(t.header) != nil || t.width <= 4 && isPlaceholder(t.name(1)) && t.isNumeric(0)
	sparse := 5*e.zeros >= e.all
	if t.name(0) == "" {
		return !listLike && (sparse || t.width > 8 || !t.isNumeric(0))
	}
	// A second column of targets would not hold zero again and again.
	return !listLike && t.width >= 4 && (t.holdsFractions(1) || t.width > 8 && !t.isNumeric(0) ||
		sparse && (t.zerosIn(1) >= 2 || e.zeros+e.ones+e.words == e.all || !t.isNumeric(0)))
}

func (t *table) zerosIn(column int) int {
	return t.count(func(r row) bool { return isBlankEntry([]byte(r.cell(column))) || isZero([]byte(r.cell(column))) })
}

// refuseNearMatrix stops at a matrix with other columns in it, whose entries would pass for nodes.
func (l *layout) refuseNearMatrix() error {
	if findEnds(l.header) != nil || !l.isMostlyZeros() && !l.hasRowsNamedAsColumns() && !l.isBareGrid() {
		return nil
	}
	return errorAt(l.first.from.line, "the table may be a matrix (--format matrix), which needs any row names first and then only numbers, "+
		"or a list of edges, whose ends --source and --target name")
}

// isBareGrid reports more unnamed columns of numbers than the ends, a weight, a layer and a time would fill.
func (l *layout) isBareGrid() bool {
	_, numeric := l.entriesFrom(0)
	return numeric && l.header == nil && l.width > 5
}

func (l *layout) isMostlyZeros() bool {
	if l.width < 6 || 2*l.zerosIn(l.target) < len(l.rows) {
		return false
	}
	e, _ := l.entriesFrom(0)
	return 2*e.zeros >= e.all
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

// isSameName allows for letter case, and for what R makes of a column's name: X7 or V7 for 7, and dots for other marks.
func isSameName(rowName, columnName string) bool {
	dotted := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' {
			return r
		}
		return '.'
	}, rowName)
	return indexFold([]string{rowName, dotted, "X" + dotted, "V" + dotted}, columnName) >= 0
}

func (j *job) readMatrix(t *table, rowNames bool) (*listing, error) {
	first := 0
	if rowNames {
		first = 1
	}
	l := &listing{value: &textColumn{name: "weight"}, semicolons: t.delimiter == ';'}
	columns := serialNames(t.width - first)
	if t.header != nil {
		columns = t.header[first:]
	}
	var rows []string
	// Rows and columns are numbered apart until it is known whether they are the same nodes.
	err := j.eachRow(t, func(s *scanner) error {
		if t.delimiter == ' ' && len(s.cells) < t.width && len(s.cells) != first+len(rows)+1 {
			return errorAt(s.line, "the row has %d fields where the matrix has %d", len(s.cells), t.width)
		}
		name := strconv.Itoa(len(rows) + 1)
		if rowNames {
			name = string(s.cell(0))
		}
		rows = append(rows, name)
		for column, cell := range s.cells[min(first, len(s.cells)):] {
			if err := j.addEntry(l, s.line, int32(len(rows)-1), int32(^column), cell); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !rowNames && len(rows) == len(columns) {
		rows = columns
	} else if t.header == nil && len(rows) == len(columns) && !j.Bipartite {
		columns = rows
	}
	if slices.Contains(rows, "") || slices.Contains(columns, "") {
		return nil, errors.New("a row or a column of the matrix has no name")
	}
	if j.Format != matrixFormat && (endsInTotal(rows) || endsInTotal(columns)) {
		return nil, errors.New("the matrix's last row or column may hold totals; remove it, or pass --format matrix if it is a node")
	}
	if j.account.Format == edgeListFormat {
		j.account.Format = matrixFormat
	}
	return l, j.joinAxes(l, rows, columns, rowNames && hasWord(t.name(0), sourceWords))
}

func isTotal(name string) bool {
	return isAmong(joinedWords(name), " total totals grandtotal sum all ")
}

func endsInTotal(names []string) bool { return len(names) > 0 && isTotal(names[len(names)-1]) }

func errTotals(line int, name string) error {
	return errorAt(line, "the row %q may hold totals; remove it, or move it up if it is a node's", name)
}

// joinAxes makes nodes of a matrix's rows and columns: the same ones if their names agree, and else two sides.
// A matrix of sources by targets has rows and columns only for the nodes that are such, so there some names need not agree.
func (j *job) joinAxes(l *listing, rows, columns []string, bySource bool) error {
	if err := cmp.Or(checkDistinct(rows), checkDistinct(columns)); err != nil {
		return err
	}
	if names := slices.Concat(rows, columns); j.Names != "id" && spellWhole(names) {
		rows, columns = names[:len(rows):len(rows)], names[len(rows):]
	}
	l.names = rows
	index, nodes, shared := l.index(), make([]int32, len(columns)), 0
	for i, name := range columns {
		node, ok := index[0][name]
		if !ok && i < len(rows) && isSameName(rows[i], name) {
			node, ok = int32(i), true
		}
		if nodes[i] = node; ok {
			shared++
		}
	}
	switch square := len(rows) == len(columns); {
	case square && shared == len(rows) && !j.Bipartite:
		j.note("Read an adjacency matrix (--format edgelist, --bipartite).")
	case bySource && shared > 0 && !j.Bipartite:
		j.note("Read a matrix of sources by targets (--format edgelist, --bipartite).")
		for i, name := range columns {
			nodes[i] = l.declare(index, name, 0)
		}
	case shared == 0 || j.Bipartite || !square && isNumber(rows[0]) && !l.startsSymmetric(len(rows)):
		j.note("Read an incidence matrix (--format edgelist).")
		l.names = slices.Concat(rows, columns)
		l.setSides(len(rows))
		for i := range nodes {
			nodes[i] = int32(len(rows) + i)
		}
	default:
		return errors.New("only some of the matrix's rows and columns have the same names; the file may be cut short. Mend it, or pass --bipartite if they are two kinds of node")
	}
	for i, e := range l.edges {
		l.edges[i].To = nodes[^e.To]
	}
	j.settleZeros(l)
	above, below := func(e graph.Edge) bool { return e.From < e.To }, func(e graph.Edge) bool { return e.From > e.To }
	if l.isMatrix = true; slices.ContainsFunc(l.edges, above) && slices.ContainsFunc(l.edges, below) {
		l.hint = notSymmetric
	}
	l.dropOnes()
	return nil
}

func checkDistinct(names []string) error {
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		return errors.New("two rows or two columns of the matrix have the same name")
	}
	return nil
}

// startsSymmetric reports a matrix whose square part mirrors itself, as an adjacency matrix that is cut short does.
func (l *listing) startsSymmetric(size int) bool {
	var above, below []uint64
	for i, cell := range l.value.all() {
		if isZero(cell) {
			continue
		}
		if e, column := l.edges[i], ^l.edges[i].To; e.From < column && int(column) < size {
			above = append(above, bulk.Key(graph.Edge{From: e.From, To: column}))
		} else if column < e.From {
			below = append(below, bulk.Key(graph.Edge{From: column, To: e.From}))
		}
	}
	slices.Sort(below)
	// A full matrix mirrors itself whatever it means.
	return len(above) >= manyNames && 2*len(above) < size*(size-1) && slices.Equal(above, below)
}
