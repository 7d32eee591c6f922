package read

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
)

// isBlankEntry reports a cell of a matrix that says nothing of its pair.
func isBlankEntry(cell []byte) bool {
	return isMissing(cell) || string(cell) == "-" || string(cell) == "."
}

func isZero(cell []byte) bool {
	x, ok := parseNumber(cell, '.')
	if !ok {
		x, ok = parseNumber(cell, ',')
	}
	return ok && x == 0
}

// entries sums up the sample's cells from some column on.
type entries struct{ all, zeros, ones, words int }

func (t *table) entriesFrom(first int) (e entries, numeric bool) {
	for _, r := range t.rows {
		for _, cell := range r.cells[min(first, len(r.cells)):] {
			switch {
			case isBlankEntry([]byte(cell)) || isZero([]byte(cell)):
				continue
			case !isNumber(cell):
				e.words++
			case cell == "1" || cell == "1.0":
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
	if t.width < 4 || findEnds(t.header) != nil {
		return false, false
	}
	e, numeric := t.entriesFrom(0)
	square := len(t.rows) == t.width || len(t.rows) < t.width && (len(t.rows) >= sampleRows-maxTitleRows || !t.blocks.ended)
	return numeric && (e.zeros+e.ones+e.words == e.all || square && (t.width > 8 || 4*e.zeros >= e.all)), false
}

func (t *table) isNamedMatrix() bool {
	if t.header == nil || t.distinct(0) < len(t.rows) {
		return false
	}
	e, numeric := t.entriesFrom(1)
	if !numeric {
		return false
	}
	if len(t.rows) < t.width && len(t.rows) >= 2 && t.rowsRepeatHeader() && (len(t.rows) == t.width-1 || t.width > 8) {
		return true
	}
	listLike := slices.ContainsFunc(t.header[1:], func(name string) bool { return weightRank(name) > 1 }) && t.width < 8 ||
		findEnds(t.header) != nil || t.width <= 4 && isPlaceholder(t.name(1)) && t.isNumeric(0)
	sparse := 5*e.zeros >= e.all
	if t.name(0) == "" {
		return !listLike && (sparse || t.width > 8 || !t.isNumeric(0))
	}
	// A second column of targets would not hold zero again and again.
	return !listLike && t.width >= 4 && sparse && (t.zerosIn(1) >= 2 || e.zeros+e.ones+e.words == e.all || !t.isNumeric(0))
}

func (t *table) zerosIn(column int) int {
	return t.count(func(r row) bool { return isBlankEntry([]byte(r.cell(column))) || isZero([]byte(r.cell(column))) })
}

// refuseNearMatrix stops at a matrix with other columns in it, whose entries would pass for nodes.
func (l *layout) refuseNearMatrix() error {
	if l.width < 6 || findEnds(l.header) != nil || 2*l.zerosIn(l.target) < len(l.rows) {
		return nil
	}
	if e, _ := l.entriesFrom(0); 2*e.zeros < e.all {
		return nil
	}
	return errorAt(l.first.from.line, "the table may be a matrix, which needs its row names first and then only numbers, "+
		"or a list of edges, whose ends --source and --target name")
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

// addEntry lists a matrix's cell if it stands for an edge.
func (j *job) addEntry(l *listing, line int, from, to int32, cell []byte) error {
	if isBlankEntry(cell) || !j.KeepZeros && isZero(cell) {
		return nil
	}
	l.value.add(cell)
	return l.add(line, from, to)
}

// dropOnes takes weights that are all 1 for none, in the formats that must write one.
func (l *listing) dropOnes() {
	for _, piece := range l.value.pieces {
		for _, cell := range piece.all() {
			if x, _ := parseNumber(cell, '.'); x != 1 {
				return
			}
		}
	}
	l.value = nil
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
	}
	if slices.Contains(rows, "") || slices.Contains(columns, "") {
		return nil, errors.New("a row or a column of the matrix has no name")
	}
	isTotal := func(names []string) bool {
		return len(names) > 0 && isAmong(strings.Join(wordsOf(names[len(names)-1]), ""), " total totals grandtotal sum all ")
	}
	if j.Format != matrixFormat && (isTotal(rows) || isTotal(columns)) {
		return nil, errors.New("the matrix's last row or column may hold totals; remove it, or pass --format matrix if it is a node")
	}
	if j.account.Format == edgeListFormat {
		j.account.Format = matrixFormat
	}
	return l, j.joinAxes(l, rows, columns)
}

// joinAxes makes nodes of a matrix's rows and columns: the same ones if their names agree, and else two sides.
func (j *job) joinAxes(l *listing, rows, columns []string) error {
	l.names = rows
	rowNodes, nodes, shared := l.index()[0], make([]int32, len(columns)), 0
	for i, name := range columns {
		node, ok := rowNodes[name]
		if !ok && i < len(rows) && isSameName(rows[i], name) {
			node, ok = int32(i), true
		}
		if nodes[i] = node; ok {
			shared++
		}
	}
	if len(rowNodes) < len(rows) || len(slices.Compact(slices.Sorted(slices.Values(columns)))) < len(columns) {
		return errors.New("two rows or two columns of the matrix have the same name")
	}
	switch square := len(rows) == len(columns); {
	case square && shared == len(rows) && !j.Bipartite:
		j.note("Read an adjacency matrix, where 0 is no edge (--format edgelist, --bipartite).")
	case shared == 0 || j.Bipartite || !square && isNumber(rows[0]) && !l.startsSymmetric(len(rows)):
		j.note("Read an incidence matrix, where 0 is no edge (--format edgelist).")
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
	l.finishMatrix()
	return nil
}

// startsSymmetric reports a matrix whose square part mirrors itself, as an adjacency matrix that is cut short does.
func (l *listing) startsSymmetric(size int) bool {
	var above, below []uint64
	for _, e := range l.edges {
		if column := ^e.To; e.From < column && int(column) < size {
			above = append(above, bulk.Key(graph.Edge{From: e.From, To: column}))
		} else if column < e.From {
			below = append(below, bulk.Key(graph.Edge{From: column, To: e.From}))
		}
	}
	slices.Sort(below)
	// A full matrix mirrors itself whatever it means.
	return len(above) >= manyNames && 2*len(above) < size*(size-1) && slices.Equal(above, below)
}

// finishMatrix drops zeros on the diagonal, and takes a matrix that uses both its triangles as directed unless it is symmetric.
func (l *listing) finishMatrix() {
	kept, above, below := &listing{value: &textColumn{name: l.value.name}}, false, false
	row := 0
	for _, piece := range l.value.pieces {
		for _, cell := range piece.all() {
			if e := l.edges[row]; e.From != e.To || !isZero(cell) {
				kept.value.add(cell)
				kept.edges, kept.lines = append(kept.edges, e), append(kept.lines, l.lines[row])
				above, below = above || e.From < e.To, below || e.From > e.To
			}
			row++
		}
	}
	if l.edges, l.lines, l.value = kept.edges, kept.lines, kept.value; above && below {
		l.hint = "the matrix is not symmetric"
	}
	l.dropOnes()
}
