package read

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/prose"
)

// direction is what a file declares of an edge or a graph.
type direction uint8

const (
	undeclared direction = iota
	directed
	undirected
)

func directionOf(word []byte) direction {
	switch {
	case bytes.EqualFold(word, []byte("directed")):
		return directed
	case bytes.EqualFold(word, []byte("undirected")), bytes.EqualFold(word, []byte("mutual")):
		return undirected
	}
	return undeclared
}

// listing is a graph as its file lists it, in any format: before values are
// parsed, direction is settled and repeats are merged.
type listing struct {
	names      []string
	sides      []uint8
	attributes []graph.Attribute
	edges      []graph.Edge
	lines      []int32
	value      *textColumn
	covariates []*textColumn

	// declared is the direction of edges for which directions, which may be nil, has none.
	declared   direction
	directions []direction
	// hint, unless empty, is why the graph is directed if its pairs are not all listed both ways.
	hint string
	// mustMirror says that the format lists each edge both ways.
	mustMirror bool
	// isMatrix says that the edges are a matrix's entries. Of those, zeros are 0 and wait
	// to be settled; isSparse says that there were more, which were dropped.
	isMatrix, isSparse bool
	zeros              int

	// isTable says that names stand in each row, and may have been typed again each time.
	isTable bool
	// valueUnnamed says that only its place suggests the value's column.
	valueUnnamed bool
	// What the format or the delimiter tells about numbers and names.
	decimalPoint, semicolons, spaces bool
	// What the whole table may belie of its layout.
	firstRow firstRow
	guess    *endGuess
	// endNames, unless nil, are the names of two numeric end columns that may be of two kinds.
	endNames []string
	// bareNumbers says that they are numeric and have no names.
	bareNumbers bool
}

// line returns an edge's line, or 0 if that is unknown.
func (l *listing) line(edge int) int {
	if l.lines == nil {
		return 0
	}
	return int(l.lines[edge])
}

// add lists an edge.
func (l *listing) add(line int, from, to int32) error {
	l.edges, l.lines = append(l.edges, graph.Edge{From: from, To: to}), append(l.lines, int32(line))
	return checkSize(line, len(l.names), len(l.edges))
}

// setSides puts the given number of nodes on side 0 and the rest on side 1.
func (l *listing) setSides(first int) {
	l.sides = make([]uint8, len(l.names))
	for node := first; node < len(l.sides); node++ {
		l.sides[node] = 1
	}
}

func checkSize(line, nodes, edges int) error {
	if nodes > graph.MaxNodes || edges > graph.MaxEdges {
		return errorAt(line, "the graph is past the limit of %d nodes and %d edges", graph.MaxNodes, graph.MaxEdges)
	}
	return nil
}

// A header may declare this many nodes, and some more for each line that the file has.
const (
	freeNodes    = 1_000_000
	nodesPerLine = 20
)

// checkClaim refuses a number of nodes that would cost far more than the file does.
func checkClaim(line, nodes, lines int) error {
	if int64(nodes) > freeNodes+nodesPerLine*int64(lines) {
		return errorAt(line, "the header claims %d nodes, far more than the file's %s can describe", nodes, prose.Count(lines, "line"))
	}
	return nil
}

// serialNames returns the names 1 to n.
func serialNames(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(i + 1)
	}
	return names
}

// parseColumns returns the listing with its columns parsed and its rows still as they were.
func (j *job) parseColumns(l *listing) (list graph.EdgeList, err error) {
	list = graph.EdgeList{Names: l.names, Sides: l.sides, Edges: l.edges, Lines: l.lines, Attributes: l.attributes}
	if list.Layers, list.Windows, err = j.readLayers(l); err != nil {
		return list, err
	}
	if l.value != nil && j.Weight != none {
		if list.Values, err = j.readValues(l); err != nil {
			return list, err
		}
	}
	for _, c := range l.covariates {
		column, err := j.readCovariate(l, c)
		if err != nil {
			return list, err
		}
		list.Covariates = append(list.Covariates, *column)
	}
	l.value, l.covariates = nil, nil
	return list, nil
}

// columnsOf returns those that the list has.
func columnsOf(list *graph.EdgeList) (columns []*graph.Column) {
	for _, c := range []*graph.Column{list.Values, list.Layers, list.Windows} {
		if c != nil {
			columns = append(columns, c)
		}
	}
	for i := range list.Covariates {
		columns = append(columns, &list.Covariates[i])
	}
	return columns
}

// settle turns a listing into the graph that it means.
func (j *job) settle(l *listing) (graph.EdgeList, error) {
	if j.account.Rows = len(l.edges); len(l.edges) == 0 {
		return graph.EdgeList{}, errors.New("the file holds no edges")
	}
	if !j.IfPresent && (len(l.covariates) < len(slices.DeleteFunc(slices.Clone(j.Covariates), graph.IsPairCovariate)) || l.value == nil && j.Weight != "" && !isAmong(j.Weight, " none weight ")) {
		return graph.EdgeList{}, errors.New("the format has no columns for --weight or --covariates to name")
	}
	if l.isTable && j.Names != "id" {
		j.unifySpellings(l)
		j.noteLike("Names", l.names)
	}
	if err := cmp.Or(l.refuseMargins(), j.reviewEnds(l), j.settleSides(l)); err != nil {
		return graph.EdgeList{}, err
	}
	list, err := j.parseColumns(l)
	if err != nil {
		return list, err
	}
	j.unifyDirections(l, &list)
	if len(columnsOf(&list)) == 0 {
		list.Lines = nil
	}
	if err := j.mergeWithin(l, &list); err != nil {
		return list, err
	}
	return list, nil
}

// unifyDirections settles the declared direction. In a mixed graph, each undirected edge becomes two directed ones.
func (j *job) unifyDirections(l *listing, list *graph.EdgeList) {
	var counts [3]int
	for i, d := range l.directions {
		if d == undeclared {
			l.directions[i] = l.declared
		}
		counts[l.directions[i]]++
	}
	if counts[directed] == 0 && counts[undirected] > 0 {
		l.declared = undirected
	}
	if counts[directed] == 0 {
		return
	}
	if l.declared = directed; counts[undirected] == 0 || j.Undirected {
		return
	}
	j.note("The file mixes directed edges with %s, which now go both ways (--undirected).", prose.Count(counts[undirected], "undirected one"))
	columns := columnsOf(list)
	for i, d := range l.directions {
		if e := list.Edges[i]; d == undirected && e.From != e.To {
			list.Edges, list.Lines = append(list.Edges, graph.Edge{From: e.To, To: e.From}), append(list.Lines, list.Lines[i])
			for _, c := range columns {
				c.Numbers = append(c.Numbers, c.Numbers[i])
			}
		}
	}
}
