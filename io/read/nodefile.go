package read

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/prose"
)

// nodeIndex finds a listing's nodes by side and name.
type nodeIndex [2]map[string]int32

func (l *listing) index() nodeIndex {
	index := nodeIndex{make(map[string]int32, len(l.names)), {}}
	for node, name := range l.names {
		index[l.side(node)][name] = int32(node)
	}
	return index
}

func (l *listing) side(node int) int {
	if l.sides == nil {
		return 0
	}
	return int(l.sides[node])
}

func (index nodeIndex) has(name string, side int) bool {
	_, ok := index[side][name]
	return ok
}

// declare returns a node, which it adds if need be.
func (l *listing) declare(index nodeIndex, name string, side int) int32 {
	node, ok := index[side][name]
	if !ok {
		node = int32(len(l.names))
		if index[side][name], l.names = node, append(l.names, name); l.sides != nil {
			l.sides = append(l.sides, uint8(side))
		}
	}
	return node
}

// addNodeFile adds the nodes and attributes of the table that the options name.
func (j *job) addNodeFile(ctx context.Context, l *listing) error {
	index, before := l.index(), len(l.names)
	isName := func(name string) bool { return index.has(name, 0) || index.has(name, 1) }
	table, err := readLabels(ctx, j.Nodes, j.Options, func(name string) bool { return isName(name) || isName(wholeLabel(name)) }, attributeTable)
	if err != nil {
		return err
	}
	if last := len(table.names) - 1; endsInTotal(table.names) && len(table.columns) > 0 && !isName(table.names[last]) {
		return blame(table.file, errTotals(table.lines[last], table.names[last]))
	}
	nodes := make([]int32, len(table.names))
	for row, name := range table.names {
		if !isName(name) && j.Names != "id" && isName(wholeLabel(name)) {
			name = wholeLabel(name)
		}
		side := 0
		switch {
		case l.sides == nil:
		case table.sides == nil && index.has(name, 0) == index.has(name, 1):
			return &Error{table.file, table.lines[row], fmt.Errorf("the edges do not tell the side of %.60q; add a column side that says 0 or 1", name)}
		case table.sides == nil && index.has(name, 1), table.sides != nil && table.sides[row] == "1":
			side = 1
		}
		nodes[row] = l.declare(index, name, side)
	}
	if len(l.edges) > 0 && len(table.columns) > 0 && int(slices.Min(nodes)) >= before && len(nodes) >= before {
		return &Error{table.file, table.lines[0], fmt.Errorf("no node in this table, such as %.60q, is named as in the edges, such as %.60q", table.names[0], l.names[0])}
	}
	l.attributes = slices.DeleteFunc(l.attributes, func(a graph.Attribute) bool { return table.Has(a.Name) })
	for i := range l.attributes {
		l.attributes[i].Texts = append(l.attributes[i].Texts, make([]string, len(l.names)-before)...)
	}
	for _, column := range table.columns {
		texts := make([]string, len(l.names))
		for row, node := range nodes {
			text := column.Texts[row]
			if texts[node] = cmp.Or(texts[node], text); text != "" && text != texts[node] {
				return &Error{table.file, table.lines[row], fmt.Errorf("node %.60q is listed before with another %.60q; give it one row", l.names[node], column.Name)}
			}
		}
		l.attributes = append(l.attributes, graph.Attribute{Name: column.Name, Texts: texts})
	}
	j.account.Notes = append(j.account.Notes, table.notes...)
	j.note("%s adds %s and %s (--nodes).", table.file, prose.Count(len(l.names)-before, "isolated node"), prose.Count(len(table.columns), "attribute"))
	return nil
}

// addPairCovariates makes those of the covariates that come from the attributes of each edge's ends.
func (j *job) addPairCovariates(list *graph.EdgeList) error {
	for _, name := range j.Covariates {
		if !graph.IsPairCovariate(name) || slices.ContainsFunc(list.Covariates, func(c graph.Column) bool { return c.Name == name }) {
			continue
		}
		column, err := graph.PairCovariate(name, list.Attributes, list.Edges)
		if err != nil {
			return fmt.Errorf("--covariates: %w", err)
		}
		list.Covariates = append(list.Covariates, column)
	}
	return nil
}
