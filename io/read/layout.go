package read

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// field is where a value stands in a row: a column, or a key of the dictionary in it.
type field struct {
	name   string
	column int
	key    bool
	// forReview marks a column that is read only to see whether it holds nodes.
	forReview bool
}

// unnamed is what a column without a name is called.
func unnamed(column int) string { return "column " + strconv.Itoa(column+1) }

// layout says which part each column of an edge table plays.
type layout struct {
	*table
	source, target int
	// direction is the column that says Directed or Undirected, or -1.
	direction int
	// fields are the value, if there is one, and then the covariates.
	fields            []field
	hasValue, unnamed bool
	// numbered says that the sources are numbers, so that no name starts with a comment mark.
	numbered bool
	// onlyNumbers says that NA is no name but a missing one.
	onlyNumbers bool
	// third is a column that the whole table may show to be an end, or -1.
	third int
}

func (j *job) findLayout(t *table) (*layout, error) {
	if t.width < 2 {
		return nil, errorAt(t.first.from.line, "the row has one field, but an edge needs a source and a target")
	}
	l := &layout{table: t, direction: -1, third: -1}
	names := make([]string, t.width)
	copy(names, t.header)
	if err := j.findEndColumns(l, names); err != nil {
		return nil, err
	}
	if err := cmp.Or(l.refuseNearMatrix(), l.refuseLists()); err != nil && j.Source+j.Target == "" && j.Format != edgeListFormat {
		return nil, err
	}
	j.noteLayout(l)
	l.numbered = t.isNumeric(l.source)
	l.onlyNumbers = len(t.rows) >= manyNames && l.numbered && t.isNumeric(l.target)
	for column, name := range names {
		if isAmong(strings.ToLower(name), " type direction ") && !t.isEmpty(column) &&
			t.all(func(r row) bool { return directionOf([]byte(r.cell(column))) != undeclared || r.cell(column) == "" }) {
			l.direction = column
		}
	}
	return l, j.findFields(l, names)
}

func (j *job) findEndColumns(l *layout, names []string) (err error) {
	if j.lacks(names, j.Source) || j.lacks(names, j.Target) {
		j.Source, j.Target = "", ""
	}
	ends, unasked := findEnds(names), j.Source+j.Target == "" && !j.Bipartite
	if ends == nil {
		if ends, err = l.guessEnds(); err != nil && unasked {
			return err
		}
	} else if l.width == 3 && names[2] == "" {
		ends = append(ends, 2) // or the header leaves out the row names, as R's does
	}
	if len(ends) > 2 && unasked && weightRank(names[ends[2]]) == 0 && !hasWord(names[ends[2]], timeWords) && l.distinct(ends[2]) >= fewestNodes &&
		(l.isNumeric(ends[2]) || l.shared(ends[0], ends[1]) == 0) {
		l.third = ends[2]
	}
	ends = append(ends, 0, 1)
	l.source, l.target = -1, -1
	if j.Source != "" {
		if l.source, err = findColumn(names, "source", j.Source); err != nil {
			return err
		}
	}
	if j.Target != "" {
		if l.target, err = findColumn(names, "target", j.Target); err != nil {
			return err
		}
	}
	for _, column := range ends {
		if l.source < 0 && column != l.target {
			l.source = column
		} else if l.target < 0 && column != l.source {
			l.target = column
		}
	}
	if l.source == l.target {
		return errors.New("--source and --target are the same column")
	}
	return nil
}

func (j *job) findFields(l *layout, names []string) error {
	var fields []field
	for column, name := range names {
		fields = append(fields, field{name: cmp.Or(name, unnamed(column)), column: column})
	}
	keys := l.dictionaryKeys()
	for _, key := range keys {
		names, fields = append(names, key), append(fields, field{name: key, column: l.width - 1, key: true})
	}
	value, chosen, err := j.chooseColumns(names, l.source, l.target)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(l.dataColumns(), func(c int) bool { return c == l.source || c == l.target || slices.Contains(chosen, c) })
	if third := l.target + 1; third < l.width && !slices.Contains(chosen, third) && len(others) == 0 {
		others = append(others, third) // empty in the first rows only, perhaps
	}
	if value < 0 && j.Weight == "" && len(others) > 0 && keys == nil {
		if i := slices.IndexFunc(others, func(c int) bool { return c > l.target }); i > 0 && names[others[0]] == "" {
			others = others[i:] // row numbers or a relation do not count as the third column
		}
		if third := others[0]; isPlaceholder(names[third]) && third > l.target {
			value, l.unnamed = third, true
			fields[third].name = unnamed(third)
		} else if i := slices.IndexFunc(others, func(c int) bool { return l.isNumeric(c) && !hasWord(names[c], timeWords+layerWords+"id ") }); i >= 0 {
			j.note("No column is named like a weight, so edges have no values (--weight %q would use that column).", fields[others[i]].name)
		}
	}
	if l.hasValue = value >= 0; l.hasValue {
		chosen = slices.Insert(chosen, 0, value)
	}
	for _, i := range chosen {
		l.fields = append(l.fields, fields[i])
	}
	if l.third >= 0 && !slices.Contains(chosen, l.third) {
		l.fields = append(l.fields, field{column: l.third, forReview: true})
	}
	j.noteUnused(l, chosen)
	return nil
}

// noteUnused names the columns of times and layers, whose rows are pooled, and the first that has no name to say what it is.
func (j *job) noteUnused(l *layout, used []int) {
	for _, column := range l.dataColumns() {
		switch {
		case l.isEmpty(column) || column == l.source || column == l.target || slices.Contains(used, column):
		case hasWord(l.name(column), timeWords+layerWords):
			j.note("Set the column %.60q aside: rows that differ only there are repeats of one pair (netfit fit can use it: --layer, --time).", l.name(column))
		case l.header == nil && l.hasValue && column > used[0]:
			j.note("Ignored %s and any after it.", unnamed(column))
			return
		}
	}
}

// dictionaryKeys returns the keys of networkx's edge data in the last column, or nil if it holds none.
func (t *table) dictionaryKeys() (keys []string) {
	found := false
	for _, r := range t.rows {
		if cell := []byte(r.cell(t.width - 1)); t.width > 2 && isDictionary(cell) {
			found = true
			eachEntry(cell, func(key, _ []byte) {
				if len(keys) < MaxAttributes && !slices.Contains(keys, string(key)) {
					keys = append(keys, string(key))
				}
			})
		}
	}
	if found && !slices.ContainsFunc(keys, func(key string) bool { return weightRank(key) > 0 }) {
		keys = append(keys, "weight") // later rows may have one
	}
	return keys
}

func (j *job) noteLayout(l *layout) {
	label := func(column int) string {
		if name := l.name(column); name != "" {
			return fmt.Sprintf("%.60q", name)
		}
		return unnamed(column)
	}
	header := "a header"
	if l.header == nil {
		header = "no header"
	}
	kind := l.dialect.name() + "-separated table (--delimiter)"
	if j.account.Format != edgeListFormat {
		kind = "table"
	}
	j.note("Read a %s with %s (--header); edges join %s and %s (--source, --target).", kind, header, label(l.source), label(l.target))
}
