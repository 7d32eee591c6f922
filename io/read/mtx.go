package read

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
)

// matrixMarket reads NIST's exchange format. A matrix that is not square is a bipartite graph.
type matrixMarket struct {
	listing
	job                  *job
	layout, field, shape string
	// loose marks Network Repository's spelling, with one % in the banner and perhaps one before the size.
	loose                        bool
	rows, columns, claimed, seen int
	sizeLine                     int
	// row and column are the place of an array's next entry.
	row, column int
}

func (j *job) readMatrixMarket(text *bufio.Reader) (*listing, error) {
	m := &matrixMarket{listing: listing{value: &textColumn{name: "weight"}, decimalPoint: true}, job: j}
	var words [][]byte
	err := eachLine(text, func(line int, text []byte) error {
		switch words = slices.AppendSeq(words[:0], bytes.FieldsSeq(bytes.TrimLeft(text, "%"))); {
		case len(words) == 0:
			return nil
		case m.layout == "":
			m.loose = !bytes.HasPrefix(text, []byte("%%"))
			return m.readBanner(line, text)
		case m.sizeLine == 0 && (text[0] != '%' || m.loose && len(words) == 3 && parseCounts(words, new(int), new(int), new(int))):
			return m.readSize(line, words)
		case text[0] == '%':
			return nil
		}
		return m.readEntry(line, words)
	})
	switch {
	case err != nil:
		return nil, err
	case m.sizeLine == 0:
		return nil, errors.New("the file ends before the matrix's size")
	case m.seen < m.claimed:
		return nil, errorAt(m.sizeLine, "the header claims %d entries, but the file has %d", m.claimed, m.seen)
	}
	if err := checkClaim(m.sizeLine, max(m.rows, m.columns), m.seen); err != nil {
		return nil, err
	}
	l := &m.listing
	if l.names = serialNames(m.rows); m.isBipartite() {
		l.names = append(l.names, serialNames(m.columns)...)
		l.setSides(m.rows)
	}
	if l.hint, l.isMatrix = notSymmetric, true; m.shape == "symmetric" {
		l.declared = undirected
	}
	if m.layout == "array" {
		j.settleZeros(l)
	}
	l.dropOnes()
	return l, nil
}

func (m *matrixMarket) isBipartite() bool { return m.rows != m.columns || m.job.Bipartite }

func (m *matrixMarket) readBanner(line int, text []byte) error {
	words := strings.Fields(strings.ToLower(strings.TrimLeft(string(text), "%")))
	if len(words) < 5 || words[0] != "matrixmarket" || words[1] != "matrix" {
		return errorAt(line, "the file lacks the line %%%%MatrixMarket matrix …; if it is a list of edges, pass --format edgelist")
	}
	m.layout, m.field, m.shape = words[2], words[3], words[4]
	if !isAmong(m.layout, " coordinate array ") || !isAmong(m.field, " real double integer unsigned-integer pattern ") ||
		!isAmong(m.shape, " general symmetric skew-symmetric asymmetric unsymmetric ") {
		return errorAt(line, "a matrix that is %.60q is not a graph with real values", strings.Join(words[2:5], " "))
	}
	return nil
}

// isTriangle reports whether only the lower triangle is listed.
func (m *matrixMarket) isTriangle() bool {
	return m.shape == "symmetric" || m.shape == "skew-symmetric"
}

// firstRow returns where an array's column starts.
func (m *matrixMarket) firstRow(column int) int {
	switch m.shape {
	case "symmetric":
		return column
	case "skew-symmetric":
		return column + 1
	}
	return 0
}

func (m *matrixMarket) readSize(line int, words [][]byte) error {
	sizes := []*int{&m.rows, &m.columns, &m.claimed}
	if m.layout == "array" {
		sizes = sizes[:2]
	}
	if m.sizeLine = line; len(words) != len(sizes) || !parseCounts(words, sizes...) {
		return errorAt(line, "the line should give the matrix's size, in %d whole numbers", len(sizes))
	}
	if m.isTriangle() && m.rows != m.columns {
		return errorAt(line, "a %s matrix must be square", m.shape)
	}
	if err := checkSize(line, max(m.rows, m.columns), m.claimed); err != nil || m.layout != "array" {
		return err
	}
	if m.row, m.claimed = m.firstRow(0), m.rows*m.columns; m.isTriangle() {
		m.claimed = (m.rows - m.row) * (m.rows - m.row + 1) / 2
	}
	return nil
}

func (m *matrixMarket) readEntry(line int, words [][]byte) error {
	if m.seen++; m.seen > m.claimed {
		return errorAt(line, "the file has more than the %d entries that its header claims", m.claimed)
	}
	row, column, value := m.row, m.column, words[0]
	switch {
	case m.layout == "array":
		if m.row++; m.row == m.rows {
			m.column++
			m.row = m.firstRow(m.column)
		}
	case !parseCounts(words, &row, &column) || min(row, column) < 1 || row > m.rows || column > m.columns:
		return errorAt(line, "the entry should start with a row from 1 to %d and a column from 1 to %d", m.rows, m.columns)
	case len(words) > 2:
		row, column, value = row-1, column-1, words[2]
	case m.field == "pattern":
		row, column, value = row-1, column-1, []byte("1")
	default:
		return errorAt(line, "the entry has no value, though the matrix is %s", m.field)
	}
	err := m.addCell(line, row, column, value)
	switch {
	case row == column:
	case m.shape == "skew-symmetric":
		negated, wasNegative := bytes.CutPrefix(value, []byte("-"))
		if !wasNegative {
			negated = slices.Concat([]byte("-"), bytes.TrimPrefix(value, []byte("+")))
		}
		err = cmp.Or(err, m.addCell(line, column, row, negated))
	case m.shape == "symmetric" && (m.job.Directed || m.job.Bipartite):
		err = cmp.Or(err, m.addCell(line, column, row, value))
	}
	return err
}

func (m *matrixMarket) addCell(line, row, column int, value []byte) error {
	if m.isBipartite() {
		column += m.rows
	}
	if m.layout == "array" {
		return m.job.addEntry(&m.listing, line, int32(row), int32(column), value)
	}
	m.value.add(value)
	return m.add(line, int32(row), int32(column))
}
