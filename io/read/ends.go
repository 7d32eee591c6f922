package read

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Where no names tell the ends, they are the first two columns that can hold nodes,
// unless another two hold the same nodes. The first rows guess, and all rows are asked again.

const (
	// fewestNodes is how many different cells a column needs before it may hold nodes.
	fewestNodes = 5
	// manyNames is how many rows, columns or different cells make a pattern.
	manyNames = 10
)

// dataColumns returns the first columns, passing over empty ones and those that name the rows.
func (t *table) dataColumns() (columns []int) {
	for column := 0; column < t.width && len(columns) < maxEndColumn; column++ {
		if !t.isEmpty(column) || t.name(column) != "" {
			columns = append(columns, column)
		}
	}
	for len(columns) > 2 && t.namesRows(columns[0]) {
		columns = columns[1:]
	}
	return columns
}

// namesRows reports an index, as R and pandas add each time that they save a table.
func (t *table) namesRows(column int) bool {
	name, next := joinedWords(t.name(column)), joinedWords(t.name(1))
	if column == 0 && (next == "" && !t.isEmpty(1) || next == "unnamed1") && !t.isSerial(0) {
		return false // an index of two levels, as stacking a matrix makes, is the ends
	}
	return t.header != nil && (name == "" && column == 0 || strings.HasPrefix(name, "unnamed0") || strings.HasPrefix(t.name(column), "...") ||
		(name == "x" || t.isRowID(column)) && t.isSerial(column))
}

// isRowID reports a database's key, unless the next column points to it, as in id, parent_id, name.
func (t *table) isRowID(column int) bool {
	next := column + 1
	return isAmong(joinedWords(t.name(column)), " id index row edge edgeid no ") && t.isKey(column) &&
		(!hasWord(t.name(next), superiorWords) || t.shared(column, next) == 0 || t.mingle(next, next+1))
}

// guessEnds returns the columns that may be the ends, the likeliest two first. The error says that another two are as likely.
func (t *table) guessEnds() ([]int, error) {
	columns := t.dataColumns()
	if indexFold(t.header, "shared interaction") >= 0 {
		return columns, errors.New("the table from Cytoscape has no columns for the edges' ends; export the network as SIF or GraphML, or pass --source and --target")
	}
	left := slices.Clone(columns)
	for i := len(left) - 1; i >= 0 && len(left) > 2; i-- {
		if t.describesEdge(left[i]) || t.measuresEdge(left, i) {
			left = slices.Delete(left, i, i+1)
		}
	}
	if len(left) < 2 || !t.describesEdge(left[0]) { // else the words name the nodes, as in pre_layer, post_layer
		columns = left
	}
	if len(columns) <= 2 {
		return columns, nil
	}
	switch first, second, third := columns[0], columns[1], columns[2]; {
	case t.isLabelOf(first, second):
		return slices.Delete(columns, 1, 2), nil
	case t.shared(first, second) > 0:
	case !t.isNumeric(third) && t.shared(first, third) > 0,
		// One item's buyers would not repeat, as the sources of one relation do.
		t.isText(second) && t.distinct(second) == 1 && !t.isKey(first) && t.distinct(third) >= manyNames && t.mingle(first, third):
		return slices.Delete(columns, 1, 2), nil
	case t.isNumeric(first) && t.isText(second) && t.isText(third) && (t.mingle(second, third) || t.isKey(first) && t.shared(second, third) > 0 || len(t.rows) >= manyNames && t.isSerial(first)),
		// Long ids pass for times too, but then the third column is a rating that shares few cells with the second.
		t.name(first) == "" && t.rises(first) && t.rows[0].number(first) >= firstUnixTime && looksLikeTimes(t.numbers(first)) && t.mingle(second, third):
		return columns[1:], nil
	case t.isText(third) && t.mingle(second, third):
		return columns, errOtherEnds(first, second, second, third)
	}
	return columns, nil
}

func errOtherEnds(source, target, otherSource, otherTarget int) error {
	return fmt.Errorf("the edges may join columns %d and %d or columns %d and %d, beside a layer, a time or a number; "+
		"choose with --source %[1]d --target %[2]d or --source %[3]d --target %[4]d", source+1, target+1, otherSource+1, otherTarget+1)
}

// describesEdge reports a column of keys, times, layers, relations or arrows, by its name or its cells.
func (t *table) describesEdge(column int) bool {
	name := t.name(column)
	if column > 0 && strings.EqualFold(t.name(column-1)+name, "st") {
		return false
	}
	if isAmong(strings.ToLower(name), timeWords+weightWords+"t season wave relation interaction predicate ") || hasWord(name, layerWords) || t.isRowID(column) {
		return true
	}
	if column < 2 && t.shared(0, 1) > 0 {
		return false // names may look like dates
	}
	return t.all(func(r row) bool { return isDate(r.cell(column)) }) ||
		t.all(func(r row) bool { return isAmong(r.cell(column), " - -- -> --> => <-> → pp pd ") })
}

// measuresEdge reports fractions in one of some columns. Ids may look like those,
// so a column gives up its place as an end only to two others that look like ends.
func (t *table) measuresEdge(columns []int, at int) bool {
	if !t.hasFractions(columns[at]) || !t.isNumeric(columns[at]) || t.hasFractions(columns[0]) && t.hasFractions(columns[1]) {
		return false
	}
	if at >= 2 {
		return true
	}
	other, third := columns[1-at], columns[2]
	return t.shared(columns[at], other) == 0 && (t.isText(other) && t.isText(third) || t.mingle(other, third))
}

// isLabelOf reports columns like person_id and person_name.
func (t *table) isLabelOf(id, label int) bool {
	a, b := differingWords(wordsOf(t.name(id)), wordsOf(t.name(label)))
	return len(wordsOf(t.name(id))) > 1 && a == "id" && isAmong(b, " name label ")
}

// refuseLists stops at rows of a node and all its neighbours, which would pass for edges with extra columns or long names.
func (l *layout) refuseLists() error {
	lengths, sources := map[int]bool{}, l.cellsOf(l.source)
	isList := l.all(func(r row) bool {
		return strings.HasSuffix(r.cell(l.source), ":") || strings.HasSuffix(r.cell(l.target), ":")
	})
	for _, r := range l.rows {
		if len(r.cells) >= 2 && l.header == nil && (l.delimiter == ' ' || l.width > 4) {
			lengths[len(r.cells)] = true
		}
		parts := strings.FieldsFunc(r.cell(l.target), func(r rune) bool { return r == ',' || r == ';' || r == '|' })
		isList = isList || len(sources) == len(l.rows) && len(parts) > 1 && slices.ContainsFunc(parts[1:], func(part string) bool { return sources[strings.TrimSpace(part)] })
	}
	if ends := findEnds(l.header); l.width > 2 && l.isKey(0) && (ends == nil || ends[0] == 1 && hasDigit(l.name(1))) {
		// Numbers in a third column are values, unless the header counts on, as in name, friend1, friend2, friend3.
		one, two := differingWords(wordsOf(l.name(1)), wordsOf(l.name(2)))
		isList = isList || l.shared(0, 1) > 0 && l.shared(0, 2) > 0 && (!l.isNumeric(0) || ends == nil && one+two == "12" && !isPlaceholder(l.name(1)))
	}
	if !isList && len(lengths) <= 2 {
		return nil
	}
	return errorAt(l.first.from.line, "the rows seem to list more than one pair each. For a node and its neighbours pass --format adjacency, with --header yes "+
		"and --delimiter if need be, or --format metis; for edges, pass --source and --target, and put quotes around names that hold a space")
}

// endGuess is a table whose ends were taken from their places, and the next column that can hold nodes.
type endGuess struct {
	source, target, column int
	cells                  *textColumn
}

// reviewEnds stops where that column is more like one end than the other end is. The other
// end is then a layer, a relation, a time or the row's number, as in "layer source target weight".
func (j *job) reviewEnds(l *listing) error {
	guess := l.guess
	if l.guess = nil; guess == nil {
		return nil
	}
	const source, target, third = 1, 2, 4
	const leastLikeness, sureLikeness, manyNumbers = 0.1, 0.8, 50
	roles := make([]uint8, len(l.names))
	// If each source has one row, and they do not all point back as in a tree, they may number the rows.
	isKey, isTree := true, true
	for _, e := range l.edges {
		isKey, isTree = isKey && roles[e.From]&source == 0, isTree && e.To < e.From
		roles[e.From] |= source
		roles[e.To] |= target
	}
	ends := likeness(roles, source|target)
	if ends > sureLikeness {
		return nil
	}
	cells := guess.cells.distinct(int(float64(len(l.names)) / leastLikeness))
	count, areWords := len(cells), false
	if count < max(fewestNodes, len(l.names)/100) {
		return nil
	}
	for node, name := range l.names {
		if cells[name] {
			roles[node] |= third
			areWords = areWords || name[0] > '9'
			delete(cells, name)
		}
	}
	roles = slices.Concat(roles, slices.Repeat([]uint8{third}, len(cells)))
	for end, column := range []int{guess.source, guess.target} {
		// A few small numbers are like ids by chance, so then something else must speak for them.
		like := likeness(roles, source<<end|third)
		numbersRows := end == 1 && isKey && like > 1.0/fewestNodes && (!isTree || like > 2*ends)
		if like > max(ends, leastLikeness) && (areWords || numbersRows || count >= manyNumbers && ends == 0 && like > 0.5 || j.repeatsPairs(l)) {
			return errOtherEnds(guess.source, guess.target, column, guess.column)
		}
	}
	return nil
}

// likeness is the Jaccard index of two columns' names, each of which has a bit set for each column that it stands in.
func likeness(roles []uint8, columns uint8) float64 {
	both, either := 0.0, 0.0
	for _, role := range roles {
		if role&columns == columns {
			both++
		}
		if role&columns != 0 {
			either++
		}
	}
	return both / either
}
