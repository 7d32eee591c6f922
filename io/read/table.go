package read

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/netfit/netfit/internal/prose"
)

const (
	sampleRows   = 96
	maxTitleRows = 12
	maxHeadSize  = 4 << 20
)

// table is delimited text whose dialect, header and first rows are known.
type table struct {
	dialect
	blocks blockReader
	// remarks is the text above the rows.
	remarks string
	// header names the columns, or is nil; first is the header's row or else the first row.
	header []string
	first  row
	// guessed says that no option or well-known name settled whether there is a header.
	guessed bool
	// rows are the first rows below the header, and body is the text from there to the end of the first block.
	rows  []row
	body  block
	width int
}

// fits reports whether the current row has no cell past the table's columns, unnamed ones included.
func (t *table) fits(s *scanner) bool {
	return len(s.cells) <= t.width || t.header != nil && len(s.cells) <= t.first.span
}

var errNoRows = errors.New("the file holds no data")

// openTable reads the top of a table. Given isName, the table may be a single column of names.
func (j *job) openTable(text io.Reader, isName func(string) bool) (*table, error) {
	t := &table{blocks: blockReader{source: text}}
	head, err := t.readHead()
	if err != nil {
		return nil, err
	}
	if err := refuseOtherText(head.text); err != nil {
		return nil, err
	}
	best, err := sniff(head, j.Delimiter, j.Comments)
	if err != nil {
		return nil, err
	}
	gaps := best.hasGaps()
	isListed := func(r row) bool { return (!gaps || r.filled() > 1) && isName(r.line()) }
	if isName != nil && (2*best.score <= len(best.body) && !gaps || slices.ContainsFunc(best.body, isListed)) {
		best = try(dialect{delimiter: '\n', comments: j.Comments}, head)
	}
	if best.comments == "" && hasHashtags(best.rows) {
		best.comments = no
		best = try(best.dialect, head)
	}
	if isName == nil && best.holdsTuples() {
		return nil, errors.New("the rows are in brackets; take those off, or put quotes around names that have them")
	}
	t.dialect = best.dialect
	if err := j.findHeader(t, best, head); err != nil {
		return nil, err
	}
	if t.width > MaxColumns {
		return nil, errorAt(t.first.from.line, "the table has more columns than the limit of %d", MaxColumns)
	}
	return t, nil
}

// readHead reads blocks until they hold a sample.
func (t *table) readHead() (block, error) {
	head, rows := block{line: 1}, 0
	for rows < sampleRows && len(head.text) < maxHeadSize && !t.blocks.ended {
		b, err := t.blocks.next(head.text)
		if err != nil {
			return head, err
		}
		for line := range bytes.Lines(b.text[len(head.text):]) {
			if t.classify(line) == dataLine {
				if rows++; rows == sampleRows {
					break
				}
			}
		}
		head.text = b.text
	}
	return head, nil
}

// findHeader parts the first rows into remarks, header and data.
func (j *job) findHeader(t *table, best trial, head block) error {
	rows := best.rows
	if len(rows) == 0 {
		if (&scanner{dialect: t.dialect, rest: head}).exhaust() {
			return errNoRows
		}
		return errOpenQuote(head.line)
	}
	start := best.firstRow(j.Header)
	t.first, t.rows = rows[start], rows[start:]
	t.remarks = string(head.text[:len(head.text)-len(t.first.from.text)])
	if titles := slices.DeleteFunc(slices.Clone(rows[:start]), func(r row) bool { return r.marked }); len(titles) > 0 {
		j.note("Skipped %s above the table as a title, starting with %.60q.", prose.Count(len(titles), "line"), titles[0].line())
	}
	below := slices.DeleteFunc(slices.Clone(t.rows[1:]), func(r row) bool { return r.marked })
	t.rows, t.body = slices.Concat([]row{t.first}, below), t.first.from
	t.guessed = j.Header == "" && !j.namesColumn(t.first) && !isPlainHeader(t.first.cells)
	if j.Header == yes || j.Header == "" && (!t.guessed || looksLikeHeader(t.first, below) || headsCrosstab(t.first, below)) {
		t.takeHeader()
	}
	for _, r := range t.rows {
		t.width = max(t.width, len(r.cells))
	}
	if t.header == nil && j.Header == "" {
		t.header = t.remarkedHeader()
	} else if t.header != nil {
		t.fitHeader(best.width)
	}
	return nil
}

// takeHeader makes the first row the header.
func (t *table) takeHeader() {
	s := scanner{dialect: t.dialect, rest: t.first.from}
	if t.rows = t.rows[1:]; len(t.rows) > 0 && strings.Trim(strings.Join(t.rows[0].cells, ""), "-=+: ") == "" {
		s.rest, t.rows = t.rows[0].from, t.rows[1:] // a rule under the header
	}
	s.next()
	t.header, t.body = slices.Clone(t.first.cells), s.rest
}

// exhaust reports whether the rest of the block is whole rows.
func (s *scanner) exhaust() bool {
	for more := true; more; {
		more = s.next()
	}
	return len(s.rest.text) == 0
}

// fitHeader gives the header a cell for each column that the rows commonly have.
func (t *table) fitHeader(commonWidth int) {
	if commonWidth == len(t.header)+1 && t.hasRowNames() {
		t.header = slices.Insert(t.header, 0, "") // R's write.table leaves that cell out
	}
	// A longer row is a fault, unless the header has empty cells for it or names only the ends.
	if len(t.header) > 2 || 2*t.count(func(r row) bool { return len(r.cells) > len(t.header) }) <= len(t.rows) {
		t.width = min(t.width, t.first.span)
	}
	t.width = max(t.width, len(t.header))
	t.header = append(t.header, make([]string, t.width-len(t.header))...)
}

// hasRowNames reports whether the first column numbers the rows or, in a matrix, repeats the header.
func (t *table) hasRowNames() bool {
	quoted := len(t.rows) > 0 && t.rows[0].from.text[0] == '"'
	numbered := t.rises(0) && (!t.isNumeric(1) || len(t.header) > 2 && len(t.rows) >= manyNames || t.mingle(1, 2) && t.distinct(2) >= manyNames)
	return t.isKey(0) && (quoted || numbered || !isPlainHeader(t.header))
}

// remarkedHeader returns the column names in a comment above the rows, as SNAP and STRING write them.
func (t *table) remarkedHeader() []string {
	lines := strings.Split(t.remarks, "\n")
	for _, line := range slices.Backward(lines[max(0, len(lines)-maxTitleRows):]) {
		names := strings.TrimLeft(line, "#%/ \t,;")
		if label, rest, ok := strings.Cut(names, ":"); ok && hasWord(label, " columns fields format ") {
			names = rest
		}
		text := block{text: []byte(names + "\n")}
		for _, d := range []byte{t.delimiter, ',', ' '} {
			for _, r := range (dialect{delimiter: d, comments: no}).sample(text) {
				ends := findEnds(r.cells)
				switch {
				case ends == nil || d == ' ' && min(ends[0], ends[1]) > 0 && !hasWord(r.cell(0), layerWords+timeWords): // a sentence, such as "edges from to"
				case len(r.cells) == t.width:
					return r.cells
				case len(r.cells) == t.width-1 && len(line) > 1 && line[:2] == "#"+string(t.delimiter) && d != ' ' && t.isSerial(0):
					return append([]string{""}, r.cells...) // the # heads the rows' numbers
				}
			}
		}
	}
	return nil
}

// namesColumn reports whether a row holds a name that an option gives.
func (j *job) namesColumn(r row) bool {
	return slices.ContainsFunc(append([]string{j.Source, j.Target, j.Weight}, j.Covariates...), func(name string) bool {
		return name != "" && name != none && !isNumber(name) && indexFold(r.cells, name) >= 0
	})
}
