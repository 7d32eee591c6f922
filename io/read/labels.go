package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"golang.org/x/text/unicode/norm"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/sheet"
)

// Labels is a table with a row for each node, such as a partition, known
// groups or netfit's own nodes.csv.
type Labels struct {
	file  string
	names []string
	sides []string // nil unless there is a side column
	lines []int
	// columns are the others, named by their number where there is no header.
	columns []graph.Attribute
	notes   []string
}

// nodeTable is a kind of table of nodes.
type nodeTable uint8

const (
	labelTable     nodeTable = iota
	attributeTable           // may be a bare list of names
	featureTable             // has many rows for a node
)

// LabelFile reads a table of nodes from a path, or from standard input if the
// path is "-". Of the options, it uses only Encoding and Threads.
func LabelFile(ctx context.Context, path string, options Options) (*Labels, error) {
	return readLabels(ctx, path, options, nil, labelTable)
}

// LabelFileOf is LabelFile for the nodes of a known graph. Among columns like id and name, it takes the one that has their names.
func LabelFileOf(ctx context.Context, g *graph.Graph, path string, options Options) (*Labels, error) {
	return readLabels(ctx, path, options, namesOf(g), labelTable)
}

func namesOf(g *graph.Graph) func(string) bool {
	return func(name string) bool {
		_, found := (&Labels{names: []string{name}}).find(g, 0, 0)
		return found > 0
	}
}

// readLabels reads a table of nodes. isName knows the graph's names, or is nil.
func readLabels(ctx context.Context, path string, options Options, isName func(string) bool, kind nodeTable) (*Labels, error) {
	j := &job{Options: Options{Encoding: options.Encoding, Threads: options.Threads}}
	l := &Labels{}
	err := j.runFile(ctx, path, func(in *input) error {
		if in.startsWith("node,block,probability,") {
			j.Encoding = "" // netfit wrote it, whatever the graph's file is in
		}
		l.file = j.account.File
		if in.startsWith(exactSignature) {
			return l.readExact(j, in, kind != attributeTable)
		}
		isListed := isName
		if kind != attributeTable {
			isListed = nil
		}
		return j.withTable(in, isListed, func(t *table) error { return l.read(j, t, isName, kind) })
	})
	if err != nil {
		return nil, err
	}
	return l, nil
}

func (l *Labels) read(j *job, t *table, isName func(string) bool, kind nodeTable) error {
	if t.width > MaxAttributes {
		return errManyAttributes(t.first.from.line)
	}
	if isName != nil && t.startsWithStranger(isName) {
		t.takeHeader()
	}
	if kind == featureTable {
		isName = func(string) bool { return false } // numbered features would pass for nodes
	}
	node, side := t.nodeColumn(isName), indexFold(t.header, "side")
	if side >= 0 && !t.all(func(r row) bool { return isAmong(r.cell(side), " 0 1 ") }) {
		side = -1
	}
	cells := make([][]string, t.width)
	err := j.eachRow(t, func(s *scanner) error {
		if len(s.cell(node)) == 0 {
			return errorAt(s.line, "the row names no node")
		}
		if len(s.cells) == 1 && t.header == nil && kind != attributeTable {
			return errorAt(s.line, "the row has one field, but needs a node and its label")
		}
		for column := range cells {
			cells[column] = append(cells[column], string(s.cell(column)))
		}
		l.lines = append(l.lines, s.line)
		return nil
	})
	if err != nil {
		return err
	}
	if l.names = cells[node]; len(l.names) == 0 {
		return errNoRows
	}
	for column, texts := range cells {
		switch {
		case column == side:
			l.sides = texts
		case column != node && (t.name(column) != "" || column > node && !t.isEmpty(column)):
			l.columns = append(l.columns, graph.Attribute{Name: cmp.Or(t.name(column), unnamed(column)), Texts: texts})
			respell(texts, nil)
			if kind != featureTable && len(j.account.Notes) == 0 {
				j.noteLike(fmt.Sprintf("In %s, cells", l.file), texts)
			}
		}
	}
	l.notes = j.account.Notes
	return nil
}

// startsWithStranger reports a header of unknown words, or of pandas' 0,1, by its having no place among the graph's nodes and their labels.
func (t *table) startsWithStranger(isName func(string) bool) bool {
	if !t.guessed || t.header != nil || t.width < 2 {
		return false
	}
	first, known := t.first, t.count(func(r row) bool { return isName(r.cell(0)) })
	comesAgain := func(column int) bool {
		return t.count(func(r row) bool { return r.cell(column) == first.cell(column) }) > 1
	}
	if t.mayNumberColumns() {
		return !isName("0") && known == len(t.rows)-1 || comesAgain(0) && t.distinct(0) == len(t.rows)-1 && len(t.rows) >= manyNames
	}
	return !isName(first.cell(0)) && 2*known > len(t.rows) && !slices.ContainsFunc(first.cells, isNumber) && !comesAgain(0) && !comesAgain(1) && !t.isKey(1)
}

// Notes tells of what was skipped, and of labels that may be slips.
func (l *Labels) Notes() []string { return l.notes }

// nodeColumn returns the first column or one named like a node's: whichever holds
// more of the graph's names or, if those are not known, repeats itself less.
func (t *table) nodeColumn(isName func(string) bool) int {
	candidates := []int{append(t.dataColumns(), 0)[0]}
	if named := indexFold(t.header, "node"); named >= 0 {
		if isName == nil {
			return named
		}
		candidates = slices.Insert(candidates, 0, named)
	}
	for column, name := range t.header {
		if hasWord(name, nodeWords) || column == 0 && isName != nil { // an index may be the nodes' numbers
			candidates = append(candidates, column)
		}
	}
	merit := t.distinct
	if isName != nil {
		// Labels such as 0 and 1 may be names too, but repeat themselves.
		merit = func(column int) int {
			return min(t.distinct(column), t.count(func(r row) bool { return isName(r.cell(column)) }))
		}
	}
	return slices.MaxFunc(candidates, func(a, b int) int { return merit(a) - merit(b) })
}

// Columns returns the names of the columns other than the node's and the side's.
func (l *Labels) Columns() []string {
	names := make([]string, len(l.columns))
	for i, c := range l.columns {
		names[i] = c.Name
	}
	return names
}

// Rows returns the nodes' names and the other columns, in the table's order.
func (l *Labels) Rows() (names []string, columns []graph.Attribute) { return l.names, l.columns }

// Has reports whether there is a column of that name, in any letter case.
func (l *Labels) Has(column string) bool { return indexFold(l.Columns(), column) >= 0 }

// Blocks returns the block of each of a graph's nodes, or -1 where the table
// gives none, and each block's label as written, except that 1.0 is 1. Blocks are in the order of
// their labels, numbers by value. An empty column name means "partition",
// or else "block", or else the first column named like a group, or else the first.
func (l *Labels) Blocks(g *graph.Graph, column string) (blocks []int32, levels []string, err error) {
	labels, err := l.column(column)
	if err != nil {
		return nil, nil, blame(l.file, err)
	}
	rows, codes := slices.Repeat([]int32{-1}, g.NodeCount()), map[string]int32{}
	err = l.eachLabel(g, labels, func(row, node int, label string) error {
		if before := rows[node]; before >= 0 && wholeLabel(labels[before]) != label {
			return fmt.Errorf("node %.60q has another label on line %d", l.names[row], l.lines[before])
		}
		rows[node], codes[label] = int32(row), 0
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	levels = slices.SortedFunc(maps.Keys(codes), compareLabels)
	for block, label := range levels {
		codes[label] = int32(block)
	}
	for node, row := range rows {
		if row >= 0 {
			rows[node] = codes[wholeLabel(labels[row])]
		}
	}
	return rows, levels, nil
}

func (l *Labels) onBothSides(row int) error {
	return &Error{l.file, l.lines[row], fmt.Errorf("both sides have a node %.60q; add a column side that says 0 or 1", l.names[row])}
}

func (l *Labels) column(name string) ([]string, error) {
	names := l.Columns()
	if len(names) == 0 {
		return nil, errors.New("the table needs two columns, a node and its label")
	}
	i := indexFold(names, cmp.Or(name, "partition"))
	if i < 0 && name == "" {
		if i = indexFold(names, "block"); i < 0 {
			i = max(0, slices.IndexFunc(names, func(name string) bool { return hasWord(name, groupWords) }))
		}
	}
	if i < 0 {
		return nil, fmt.Errorf("%q is not among the columns %.60q", name, names)
	}
	return l.columns[i].Texts, nil
}

func compareLabels(a, b string) int {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	switch {
	case errA == nil && errB == nil:
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	case errA == nil:
		return -1
	case errB == nil:
		return 1
	}
	return cmp.Compare(a, b)
}

// find returns a row's node and the number of nodes that the row could mean.
// It tries a guess first, since tables are often in the graph's order.
func (l *Labels) find(g *graph.Graph, row, guess int) (node, found int) {
	name := sheet.Original(l.names[row])
	if !g.Bipartite() && guess < g.NodeCount() && g.Name(guess) == name {
		return guess, 1
	}
	for _, spelling := range slices.Compact([]string{name, l.names[row], plainSpelling(name), norm.NFD.String(name), wholeLabel(name)}) {
		for side := range 2 {
			if at, ok := g.Find(spelling, side); ok && (!g.Bipartite() || l.sides == nil || l.sides[row] == strconv.Itoa(side)) {
				node, found = at, found+1
			}
		}
		if found > 0 {
			break
		}
	}
	return node, found
}

// Strangers returns the names in the table that are not a graph's.
func (l *Labels) Strangers(g *graph.Graph) (names []string) {
	node := -1
	for row, name := range l.names {
		if row > 0 && name == l.names[row-1] && l.sides == nil { // as in a table of features
			continue
		}
		var found int
		if node, found = l.find(g, row, node+1); found == 0 {
			names = append(names, name)
		}
	}
	return names
}
