package read

import (
	"iter"
	"slices"
	"strings"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
)

// A first row without well-known names is an edge, unless it is the odd one out. That holds too for the
// 0,1 that pandas writes above columns without names, with which many a list of edges also starts.

// firstRow is a guess about a table's first row, which the whole graph may belie. Its line is 0 if there was none.
type firstRow struct {
	line           int
	text           string
	source, target string
	isHeader       bool
	// numbered says that pandas might have written the row, and odd that the next rows do not bear it out as an edge.
	numbered, odd bool
	// counts holds the cells if they are two or three whole numbers, and isWidest says that the next rows have fewer.
	counts   []int
	isWidest bool
}

// mayNumberColumns reports a first row of 0,1 or 0,1,2 in a file that pandas might have written.
func (t *table) mayNumberColumns() bool {
	return t.guessed && t.header == nil && t.delimiter != ' ' && t.remarks == "" && len(t.rows) > 2 && countsFrom(0, t.first.cells) && len(t.first.cells) == t.width
}

// startsWithColumnNumbers reports such a row where it can hardly be an edge: no id below
// is as low, or the edge 0-1 has a row of its own in a list that repeats no other.
func (t *table) startsWithColumnNumbers() bool {
	if !t.mayNumberColumns() {
		return false
	}
	below, pairs := &table{rows: t.rows[1:]}, map[[2]string]bool{}
	for _, r := range below.rows {
		pairs[[2]string{r.cell(0), r.cell(1)}] = true
	}
	return pairs[[2]string{"0", "1"}] && len(pairs) == len(below.rows) ||
		below.all(func(r row) bool { return !isAmong(r.cell(0), " 0 1 2 ") && !isAmong(r.cell(1), " 0 1 2 ") })
}

// goesOnFromFirstRow reports a list that has a reason to start with 0-1: it is sorted, or it grows from
// there, so that nearly each of the next rows has a node that came before or the lowest that did not.
func (t *table) goesOnFromFirstRow() bool {
	const mostStrays = 2
	seen, next, strays := map[float64]bool{}, 0.0, 0
	for _, r := range t.rows[:min(len(t.rows), manyNames)] {
		from, to := r.number(0), r.number(1)
		if !seen[from] && !seen[to] && min(from, to) > next {
			strays++
		}
		for seen[from], seen[to] = true, true; seen[next]; {
			next++
		}
	}
	return strays <= mostStrays || t.rises(0) || t.rises(1)
}

func (l *layout) guessFirstRow() firstRow {
	f := firstRow{
		line: l.first.from.line, text: l.first.line(), source: l.first.cell(l.source), target: l.first.cell(l.target),
		isHeader: l.body.line > l.first.from.line, numbered: l.mayNumberColumns(),
	}
	f.odd = f.numbered && (!l.goesOnFromFirstRow() || l.width > 2 && l.count(func(r row) bool { return r.cell(2) == "2" }) == 1)
	if cells := l.first.cells; len(cells) <= 3 && len(cells) >= 2 && areSmallNumbers(cells) {
		f.isWidest = l.count(func(r row) bool { return len(r.cells) >= len(cells) }) == 1
		for column := range cells {
			f.counts = append(f.counts, int(l.first.number(column)))
		}
	}
	return f
}

// confirm stops where a supposed header names two nodes, or a supposed edge is the odd one out. It tells of a lesser doubt.
func (j *job) confirm(f firstRow, g *graph.Graph) error {
	const enoughRows = 8
	source, hasSource := g.Find(f.source, 0)
	target, hasTarget := g.Find(f.target, min(g.SideCounts()[1], 1))
	if f.line == 0 || !hasSource || !hasTarget {
		return nil
	}
	isLone := func(e graph.Edge) bool { return g.Degree(int(e.From)) == 1 && g.Degree(int(e.To)) == 1 }
	isWords := !hasDigit(f.source) && j.Nodes == "" && isLone(graph.Edge{From: int32(source), To: int32(target)})
	odd, rows := false, j.account.Rows
	switch last := len(f.counts) - 1; {
	case f.isHeader:
		odd = !isNumber(f.source)
	case rows < enoughRows:
	case last > 0 && f.counts[last] == rows-1 && (f.isWidest || f.counts[0] >= g.SideCounts()[0]-2 && (last == 2 || g.Degree(target) == 1)):
		return errorAt(f.line, "%.80q may be the graph's size or an edge; choose with --header yes or --header no", f.text)
	case isWords:
		odd = hasAtMost(1, g.Edges(), isLone)
	case f.numbered:
		isLeaf := func(e graph.Edge) bool { return g.Degree(int(e.From)) == 1 || g.Degree(int(e.To)) == 1 }
		isOneWay := func(e graph.Edge) bool { return !g.HasEdge(int(e.To), int(e.From)) }
		odd = f.odd || g.Degree(source) == 1 && g.EdgeCount() >= g.NodeCount() && hasAtMost(g.NodeCount()/10, g.Edges(), isLeaf) ||
			g.Directed() && !g.HasEdge(target, source) && hasAtMost(1, g.Edges(), isOneWay)
	}
	if odd {
		return errorAt(f.line, "%.80q may be a header or an edge; choose with --header yes or --header no", f.text)
	}
	if f.numbered {
		j.note("Took the first row, %q, for an edge. pandas writes the same above columns without names, and nothing in the file tells which it is (--header yes).", f.text)
	} else if isWords && rows >= enoughRows {
		j.note("Took the first row, %.80q, for an edge, though it touches no other (--header yes).", f.text)
	}
	return nil
}

// hasAtMost reports whether no more than so many items match.
func hasAtMost[T any](most int, items iter.Seq2[int, T], match func(T) bool) bool {
	for _, item := range items {
		if match(item) {
			if most--; most < 0 {
				return false
			}
		}
	}
	return true
}

// refuseMargins stops at a last row of totals, and at a second header or a footnote: a first
// or last row that touches no other, with words where no other name has a space.
func (l *listing) refuseMargins() error {
	last := len(l.edges) - 1
	if !l.isTable || last == 0 {
		return nil
	}
	isLeaf := func(node int32) bool {
		return hasAtMost(1, slices.All(l.edges), func(e graph.Edge) bool { return e.From == node || e.To == node })
	}
	if node := l.edges[last].From; l.value != nil && isTotal(l.names[node]) && isLeaf(node) {
		return errTotals(l.line(last), l.names[node])
	}
	hasSpace := func(name string) bool { return strings.Contains(name, " ") }
	for _, row := range []int{0, last} {
		from, to := l.names[l.edges[row].From], l.names[l.edges[row].To]
		if last >= manyNames && hasSpace(from) && hasAtMost(1+bulk.OneIf(hasSpace(to)), slices.All(l.names), hasSpace) && isLeaf(l.edges[row].From) && isLeaf(l.edges[row].To) {
			return errorAt(l.line(row), "the row %.60q, %.60q may be a remark; remove it, or move it among the others if it is an edge", from, to)
		}
	}
	return nil
}
