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
