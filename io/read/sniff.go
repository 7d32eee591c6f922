package read

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Delimiters, in the order in which they win a tie.
const delimiters = "\t;|, "

var delimiterNames = [len(delimiters)]string{"tab", "semicolon", "bar", "comma", "space"}

// row is one of the first rows of a table, from which its layout is found.
type row struct {
	cells []string
	span  int // as the scanner counts it
	// from is the text from this row on.
	from     block
	afterGap bool // a blank line or a comment comes before it
	marked   bool
}

func (r row) cell(column int) string {
	if column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

func (r row) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

func (r row) line() string {
	return string(bytes.TrimSpace(r.from.text[:bytes.IndexByte(r.from.text, '\n')]))
}

// sample returns the first rows under a dialect. Marked lines are among them but do not count.
func (d dialect) sample(head block) (rows []row) {
	s := scanner{dialect: d, rest: head}
	rows = make([]row, 0, sampleRows)
	for gap, data := false, 0; data < sampleRows; {
		from := s.rest
		if !s.next() {
			break
		}
		if s.kind == blankLine || s.kind == commentLine || s.kind == markedLine && len(rows) >= 2*sampleRows {
			gap = true
			continue
		}
		r := row{cells: make([]string, len(s.cells)), span: s.span, from: from, afterGap: gap, marked: s.kind == markedLine}
		for i, cell := range s.cells {
			r.cells[i] = string(cell)
		}
		if rows, gap = append(rows, r), r.marked; !r.marked {
			data++
		}
	}
	return rows
}

// trial is the sample under one delimiter.
type trial struct {
	dialect
	rows []row
	// body leaves out the first rows, which may be titles.
	body []row
	// width is the commonest number of cells, and regular the number of body rows that have it.
	width, regular int
	// score is the number of body rows that look like rows of a table.
	score int
}

// share makes counts of rows comparable, since the delimiter decides which lines are blank or within quotes.
func (t trial) share(rows int) float64 { return float64(rows) / float64(max(len(t.body), 1)) }

func try(d dialect, head block) trial {
	t := trial{dialect: d, rows: d.sample(head)}
	t.body = slices.DeleteFunc(slices.Clone(t.rows), func(r row) bool { return r.marked })
	if len(t.body) == 0 {
		t.body = t.rows
	}
	t.body = t.body[min(len(t.body)/3, maxTitleRows):]
	widths := map[int]int{}
	for _, r := range t.body {
		if r.filled() < 2 {
			continue
		}
		t.score++
		if widths[len(r.cells)]++; widths[len(r.cells)] >= t.regular {
			t.width, t.regular = len(r.cells), widths[len(r.cells)]
		}
	}
	if d.delimiter == ' ' {
		t.score = t.regular // spaces stand inside names too, so they must fall alike in each row
	}
	return t
}

// hasGaps reports rows that each have a delimiter, whatever stands after it, as where few nodes have a known label.
func (t trial) hasGaps() bool {
	return t.delimiter != ' ' && !slices.ContainsFunc(t.body, func(r row) bool { return r.span < 2 })
}

// sniff finds the dialect under which the first rows make the best table.
func sniff(head block, delimiter, comments string) (trial, error) {
	d := dialect{delimiter: ' ', comments: comments}
	used, terminated := survey(head)
	if delimiter != "" {
		d.delimiter = delimiters[slices.Index(delimiterNames[:], delimiter)]
		d.terminated = terminated && d.delimiter != ';'
		return try(d, head), nil
	}
	var trials []trial
	for i := range len(delimiters) {
		if c := delimiters[i]; used[c] || c == ' ' && (used['\t'] || len(trials) == 0) {
			t := try(dialect{c, terminated && c != ';', comments}, head)
			if 2*t.score > len(t.body) && t.titledHeader() >= 0 {
				return t, nil
			}
			trials = append(trials, t)
		}
	}
	best := slices.MaxFunc(trials, func(a, b trial) int { return cmp.Compare(a.share(a.score), b.share(b.score)) })
	for _, rival := range trials {
		if rival.delimiter == best.delimiter || best.score == 0 || rival.share(rival.regular) < best.share(best.score) {
			continue
		}
		switch {
		case rival.delimiter == ' ':
			if rival.holdsValuesApart(best) {
				best = rival
			}
		case best.delimiter == '\t' || rival.delimiter == ',' && !slices.ContainsFunc(best.body, hasBareComma):
		case best.share(best.regular) < rival.share(rival.regular):
			best = rival
		default:
			return best, errorAt(best.body[0].from.line, "the columns may be separated by %ss or by %ss; choose with --delimiter %[1]s or --delimiter %[2]s",
				best.name(), rival.name())
		}
	}
	return best, nil
}

func (d *dialect) name() string { return delimiterNames[strings.IndexByte(delimiters, d.delimiter)] }

// survey finds the bytes that the first lines use, and whether semicolons end them.
func survey(head block) (used [256]bool, terminated bool) {
	lines, ended, d := 0, 0, dialect{delimiter: ' '}
	for line := range bytes.Lines(head.text) {
		kind := d.classify(line)
		if kind == blankLine || kind == commentLine {
			continue
		}
		for _, c := range line {
			used[c] = true
		}
		if kind == dataLine {
			if lines++; bytes.HasSuffix(bytes.TrimSpace(line), []byte(";")) {
				ended++
			}
		}
		if lines == sampleRows {
			break
		}
	}
	return used, 2*ended > lines
}

// holdsValuesApart reports whether spaces separate columns although another delimiter
// is in each row too: a decimal comma, a comma in a dictionary, or a tab between just two columns.
func (t trial) holdsValuesApart(other trial) bool {
	if t.width <= 2 {
		return false
	}
	return !slices.ContainsFunc(t.body, func(r row) bool {
		if other.delimiter != '\t' && isDictionary([]byte(r.cell(2))) {
			return strings.IndexByte(r.cell(0), other.delimiter) >= 0
		}
		numbers := r.cells
		if other.delimiter == ',' {
			if strings.Contains(r.cell(0)+r.cell(1), ",") {
				return true
			}
			numbers = numbers[min(2, len(numbers)):]
		} else if t.width <= other.width {
			return true
		}
		return slices.ContainsFunc(numbers, func(cell string) bool { return strings.Contains(cell, " ") || !isNumber(cell) })
	})
}

// hasBareComma reports a comma that is neither a decimal mark nor punctuation.
func hasBareComma(r row) bool {
	return slices.ContainsFunc(r.cells, func(cell string) bool {
		return strings.Count(cell, ",") > strings.Count(cell, ", ") && !isNumber(cell)
	})
}

// holdsTuples reports rows like (1, 2), as Python prints edges.
func (t trial) holdsTuples() bool {
	return t.delimiter == ',' && len(t.body) > 0 && !slices.ContainsFunc(t.body, func(r row) bool {
		line := strings.TrimSuffix(r.line(), ",")
		return len(line) < 2 || !isAmong(line[:1]+line[len(line)-1:], " () [] ") || strings.ContainsAny(r.cell(0), ")]")
	})
}

// hasHashtags reports whether names start with #, as seen where no comment can start.
func hasHashtags(rows []row) bool {
	return slices.ContainsFunc(rows, func(r row) bool {
		tag, ok := strings.CutPrefix(r.cell(1), "#")
		return ok && strings.IndexFunc(tag, unicode.IsLetter) == 0 && !isMissing([]byte(r.cell(1)))
	})
}
