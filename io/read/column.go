package read

import (
	"bytes"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
)

// texts is some cells, packed.
type texts struct {
	bytes []byte
	ends  []uint32
}

func (t *texts) add(cell []byte) {
	t.bytes = append(t.bytes, cell...)
	t.ends = append(t.ends, uint32(len(t.bytes)))
}

func (t *texts) all() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		start := uint32(0)
		for i, end := range t.ends {
			if !yield(i, t.bytes[start:end]) {
				return
			}
			start = end
		}
	}
}

// textColumn holds a cell for each edge as it was written, since only the
// whole column tells its decimal mark and whether it is numeric.
type textColumn struct {
	name   string
	pieces []texts
	cells  int
	// exact, unless nil, holds the cells instead of the pieces.
	exact *exactColumn
}

func (c *textColumn) add(cell []byte) {
	if n := len(c.pieces); n == 0 || len(c.pieces[n-1].ends) >= bulk.ChunkSize || len(c.pieces[n-1].bytes) > MaxLine {
		c.pieces = append(c.pieces, texts{})
	}
	c.pieces[len(c.pieces)-1].add(cell)
	c.cells++
}

// all yields each cell with its row.
func (c *textColumn) all() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		first := 0
		for _, piece := range c.pieces {
			for i, cell := range piece.all() {
				if !yield(first+i, cell) {
					return
				}
			}
			first += len(piece.ends)
		}
	}
}

// pad fills the column up to a length.
func (c *textColumn) pad(cells int, filler string) {
	for c.cells < cells {
		c.add([]byte(filler))
	}
}

// example is the first cell of some kind, with the number of such cells.
type example struct {
	count, row int
	text       string
}

func (e *example) see(row int, cell []byte) {
	if e.count++; e.count == 1 {
		e.row, e.text = row, string(cell)
	}
}

func (e *example) join(later example) {
	if e.count == 0 {
		e.row, e.text = later.row, later.text
	}
	e.count += later.count
}

// reading is a column's cells under one decimal mark.
type reading struct {
	numbers []float64
	// words are cells that are no numbers; marked ones have a point or a comma.
	words, marked, infinite example
	missing                 int
	// certain says that some number could not be read with the other mark.
	certain bool
}

func (j *job) parseColumn(c *textColumn, mark byte) (reading, error) {
	all := reading{numbers: make([]float64, c.cells)}
	pieces, starts := make([]reading, len(c.pieces)), make([]int, len(c.pieces)+1)
	for i, piece := range c.pieces {
		starts[i+1] = starts[i] + len(piece.ends)
	}
	err := j.runner.Run(len(pieces), func(_, piece int) {
		var r reading
		for i, cell := range c.pieces[piece].all() {
			all.numbers[starts[piece]+i] = r.parse(starts[piece]+i, cell, mark)
		}
		pieces[piece] = r
	})
	for _, r := range pieces {
		all.words.join(r.words)
		all.marked.join(r.marked)
		all.infinite.join(r.infinite)
		all.missing, all.certain = all.missing+r.missing, all.certain || r.certain
	}
	return all, err
}

func (r *reading) parse(row int, cell []byte, mark byte) float64 {
	x, ok := parseNumber(cell, mark)
	switch {
	case !ok && isMissing(cell):
		r.missing++
		return math.NaN()
	case !ok:
		r.words.see(row, cell)
		return math.NaN()
	case math.IsInf(x, 0):
		r.infinite.see(row, cell)
	case !r.certain && len(cell) > 1 && bytes.ContainsAny(cell, ".,"):
		r.marked.see(row, cell)
		_, either := parseNumber(cell, '.'+','-mark)
		r.certain = !either
	}
	return x
}

// readNumbers parses a column under the decimal mark that fits it.
func (j *job) readNumbers(l *listing, c *textColumn) (reading, error) {
	if c.exact != nil {
		return c.exact.reading(), nil
	}
	if j.Decimal == "comma" {
		return j.parseColumn(c, ',')
	}
	point, err := j.parseColumn(c, '.')
	if err != nil || j.Decimal != "" || l.decimalPoint {
		return point, err
	}
	if point.words.count > 0 {
		comma, err := j.parseColumn(c, ',')
		if err == nil && comma.words.count < point.words.count {
			j.note("Column %q has decimal commas (--decimal).", c.name)
			return comma, nil
		}
		return point, err
	}
	// 1.234 is taken at its word, except where semicolons point to a country that writes thousands so.
	if e := point.marked; e.count > 0 && !point.certain && (l.semicolons || strings.Contains(e.text, ",")) {
		return point, errorAt(l.line(e.row), "%q may have a decimal mark or a thousands separator; choose with --decimal point or --decimal comma", e.text)
	}
	return point, nil
}

// mostlyWords reports whether a column is text rather than numbers with slips.
func (r *reading) mostlyWords() bool { return 2*r.words.count > len(r.numbers)-r.missing }

// column returns the numbers, provided that all cells are finite numbers or missing.
func (r *reading) column(l *listing, name, remedy string) (*graph.Column, error) {
	if e := r.words; e.count > 0 {
		return nil, errorAt(l.line(e.row), "%.60q in column %q is not a number like the others; %s", e.text, name, remedy)
	}
	if e := r.infinite; e.count > 0 {
		return nil, errorAt(l.line(e.row), "%.60q in column %q is infinite; %s", e.text, name, remedy)
	}
	return &graph.Column{Name: name, Numbers: r.numbers}, nil
}

// categories reads a column as text, with its levels in order and each in one spelling.
func (c *textColumn) categories() *graph.Column {
	column, codes := &graph.Column{Name: c.name, Numbers: make([]float64, c.cells)}, map[string]int{}
	var texts []string
	if c.exact != nil {
		texts = c.exact.code(column.Numbers)
	}
	for row, cell := range c.all() {
		code, seen := codes[string(cell)]
		if !seen && isMissing(cell) {
			column.Numbers[row] = math.NaN()
			continue
		} else if !seen {
			code, texts = len(texts), append(texts, string(cell))
			codes[texts[code]] = code
		}
		column.Numbers[row] = float64(code)
	}
	if c.exact == nil && !spellWhole(texts) {
		respell(texts, nil)
	}
	column.Levels = slices.Compact(slices.Sorted(slices.Values(texts)))
	levels := make([]int, len(texts))
	for code, text := range texts {
		levels[code], _ = slices.BinarySearch(column.Levels, text)
	}
	for row, code := range column.Numbers {
		if !math.IsNaN(code) {
			column.Numbers[row] = float64(levels[int(code)])
		}
	}
	return column
}

// distinct returns the different cells, or nil if there are more than a limit.
func (c *textColumn) distinct(limit int) map[string]bool {
	cells := map[string]bool{}
	var seen [1 << 10]bool // spares most counts the map
	for _, cell := range c.all() {
		if n, ok := smallNumber(cell); ok && int(n) < len(seen) {
			if seen[n] {
				continue
			}
			seen[n] = true
		}
		if !cells[string(cell)] {
			if cells[string(cell)] = true; len(cells) > limit {
				return nil
			}
		}
	}
	return cells
}
