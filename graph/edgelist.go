package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/parallel"
)

// Limits on the size of a graph.
const (
	MaxNodes = 500_000_000
	MaxEdges = 1_000_000_000
)

// EdgeList describes a graph in bulk, with nodes and edges in any order.
type EdgeList struct {
	Directed bool
	// Names holds each node's name, distinct within a side.
	Names []string
	// Sides, where not nil, makes the graph bipartite and holds 0 or 1 for each node.
	Sides []uint8
	// Edges index Names.
	Edges      []Edge
	Values     *Column
	Covariates []Column
	// Layers has Levels, and Windows has whole numbers from 0. Neither has an unknown value.
	Layers, Windows *Column
	// Linked says that the nodes are copies, one for each window of time, and that the last layer holds
	// no edges but links from each copy to the next. Those stay on one side. [Graph.WriteTo] does not keep it.
	Linked bool
	// Lines optionally holds each edge's line in its file, for error messages.
	Lines      []int32
	Attributes []Attribute
}

// New builds a graph from a list, which it does not change.
func New(list EdgeList) (*Graph, error) {
	list.Edges = slices.Clone(list.Edges)
	return Build(context.Background(), list, 0)
}

// Build is New for large inputs: it overwrites list.Edges where New makes a
// copy, ends with the context, and uses at most the given number of threads,
// zero meaning all. It is fastest where nodes and edges are already in order.
func Build(ctx context.Context, list EdgeList, threads int) (*Graph, error) {
	if err := list.validate(); err != nil {
		return nil, err
	}
	var pool *parallel.Pool
	if len(list.Edges)+len(list.Names) > bulk.ChunkSize {
		pool = parallel.NewPool(threads)
		defer pool.Close()
	}
	runner := bulk.NewRunner(ctx, pool)
	g := &Graph{bipartite: list.Sides != nil, linked: list.Linked && list.Layers != nil}
	rank, err := g.placeNodes(runner, &list)
	if err != nil {
		return nil, err
	}
	inPairOrder, err := list.renumber(runner, rank)
	if err != nil {
		return nil, err
	}
	numbered := len(list.Columns()) > 0
	if numbered || list.Lines != nil {
		err = g.sortWithColumns(runner, &list)
	} else if !inPairOrder {
		err = bulk.Sort(runner, list.Edges, nil)
	}
	if err != nil {
		return nil, err
	}
	if err := g.link(runner, list.Edges, list.Directed, numbered); err != nil {
		return nil, err
	}
	return g, nil
}

// EdgeList returns the list from which New would build the same graph. Its
// columns and attributes are shared with the graph and must not be changed.
func (g *Graph) EdgeList() EdgeList {
	list := EdgeList{
		Directed: g.Directed(), Linked: g.linked, Names: make([]string, g.NodeCount()), Edges: make([]Edge, g.EdgeCount()),
		Values: g.values, Covariates: g.covariates, Layers: g.layers, Windows: g.windows, Lines: g.lines, Attributes: g.attributes,
	}
	if g.bipartite {
		list.Sides = make([]uint8, g.NodeCount())
	}
	for node := range list.Names {
		list.Names[node] = g.Name(node)
		if g.Side(node) == 1 {
			list.Sides[node] = 1
		}
	}
	for i, e := range g.Edges() {
		list.Edges[i] = e
	}
	return list
}

// renumber checks the edges and moves their ends to the nodes' ranks, where
// nil means unchanged. It reports whether they are then ordered by their
// lower and higher end, which is enough for link.
func (list *EdgeList) renumber(runner bulk.Runner, rank []int32) (inPairOrder bool, err error) {
	type outcome struct {
		first, last uint64
		unordered   bool
		err         error
	}
	chunks := make([]outcome, bulk.ChunkCount(len(list.Edges)))
	err = runner.Chunks(len(list.Edges), func(chunk, from, to int) {
		last, unordered := uint64(0), false
		for i, e := range list.Edges[from:to] {
			if !list.admits(e) {
				chunks[chunk].err = list.refuse(from + i)
				return
			}
			if rank != nil {
				e = Edge{rank[e.From], rank[e.To]}
			}
			folded := e.folded()
			if !list.Directed {
				e = folded
			}
			key := bulk.Key(folded)
			list.Edges[from+i], last, unordered = e, key, unordered || key < last
		}
		chunks[chunk] = outcome{first: bulk.Key(list.Edges[from].folded()), last: last, unordered: unordered}
	})
	inPairOrder = true
	for i, c := range chunks {
		err = cmp.Or(err, c.err)
		inPairOrder = inPairOrder && !c.unordered && (i == 0 || chunks[i-1].last <= c.first)
	}
	return inPairOrder, err
}

func (e Edge) folded() Edge { return Edge{min(e.From, e.To), max(e.From, e.To)} }

func (list *EdgeList) admits(e Edge) bool {
	return int(max(uint32(e.From), uint32(e.To))) < len(list.Names) &&
		(list.Sides == nil || list.Linked || (list.Sides[e.From] == 0) != (list.Sides[e.To] == 0))
}

func (list *EdgeList) refuse(edge int) error {
	e := list.Edges[edge]
	if int(max(uint32(e.From), uint32(e.To))) >= len(list.Names) {
		return fmt.Errorf("graph: edge %d has an end that is not a node", edge)
	}
	return fmt.Errorf("graph: edge %q–%q stays on one side of a bipartite graph", list.Names[e.From], list.Names[e.To])
}

// sortWithColumns sorts the edges, repeats by their values, and gives the graph their columns.
func (g *Graph) sortWithColumns(runner bulk.Runner, list *EdgeList) error {
	edges, order := list.Edges, bulk.Indices(len(list.Edges))
	if err := bulk.Sort(runner, edges, order); err != nil {
		return err
	}
	columns := list.Columns()
	byValue := func(a, b int32) (c int) {
		for i := 0; c == 0 && i < len(columns); i++ {
			c = cmp.Compare(columns[i].Numbers[a], columns[i].Numbers[b])
		}
		return c
	}
	for from, to := range bulk.Ties(edges) {
		slices.SortStableFunc(order[from:to], byValue)
	}
	g.pickColumns(runner, list, order)
	return runner.Err()
}

// pickColumns gives the graph the given rows of a list's columns.
func (g *Graph) pickColumns(runner bulk.Runner, list *EdgeList, rows []int32) {
	columns := list.Columns()
	for i, c := range columns {
		columns[i].Numbers = bulk.Pick(runner, c.Numbers, rows)
	}
	g.values, columns = takeColumn(columns, list.Values != nil)
	g.layers, columns = takeColumn(columns, list.Layers != nil)
	g.windows, g.covariates = takeColumn(columns, list.Windows != nil)
	g.lines = bulk.Pick(runner, list.Lines, rows)
}

// Pick returns a column with the given rows, of which -1 is unknown. It returns nil for nil.
func (c *Column) Pick(rows []int32) *Column {
	if c == nil {
		return nil
	}
	picked := *c
	picked.Numbers = make([]float64, len(rows))
	for i, row := range rows {
		if picked.Numbers[i] = math.NaN(); row >= 0 {
			picked.Numbers[i] = c.Numbers[row]
		}
	}
	return &picked
}

// takeColumn parts the first column from the rest, if it is there.
func takeColumn(columns []Column, there bool) (*Column, []Column) {
	if !there || len(columns) == 0 {
		return nil, columns
	}
	return &columns[0], columns[1:]
}

func (list *EdgeList) validate() error {
	nodes, edges := len(list.Names), len(list.Edges)
	if nodes > MaxNodes || edges > MaxEdges {
		return fmt.Errorf("graph: %d nodes and %d edges are past the limit of %d and %d", nodes, edges, MaxNodes, MaxEdges)
	}
	if list.Sides != nil && len(list.Sides) != nodes || list.Lines != nil && len(list.Lines) != edges {
		return errors.New("graph: Sides must match Names, and Lines must match Edges")
	}
	for _, c := range list.Columns() {
		if len(c.Numbers) != edges {
			return fmt.Errorf("graph: column %q has %d values for %d edges", c.Name, len(c.Numbers), edges)
		}
		if c.Levels != nil && slices.ContainsFunc(c.Numbers, c.lacksLevel) {
			return fmt.Errorf("graph: column %q has a value that is not one of its levels", c.Name)
		}
	}
	for _, a := range list.Attributes {
		if len(a.Texts) != nodes {
			return fmt.Errorf("graph: attribute %q has %d values for %d nodes", a.Name, len(a.Texts), nodes)
		}
	}
	return list.validateLayers()
}

func (list *EdgeList) validateLayers() error {
	if c := list.Layers; c != nil && (c.Levels == nil || slices.ContainsFunc(c.Numbers, math.IsNaN)) {
		return errors.New("graph: every edge needs one of the Levels of Layers")
	}
	isWrong := func(x float64) bool { return x < 0 || x > math.MaxInt32 || x != math.Trunc(x) }
	if c := list.Windows; c != nil && slices.ContainsFunc(c.Numbers, isWrong) {
		return errors.New("graph: every edge needs a whole number from 0 in Windows")
	}
	return nil
}

func (c Column) lacksLevel(x float64) bool {
	return !math.IsNaN(x) && (x < 0 || x >= float64(len(c.Levels)) || x != math.Trunc(x))
}

// Columns returns those that the list has: its values, layers, windows and covariates.
func (list *EdgeList) Columns() (columns []Column) {
	for _, c := range []*Column{list.Values, list.Layers, list.Windows} {
		if c != nil {
			columns = append(columns, *c)
		}
	}
	return append(columns, list.Covariates...)
}

// columnList returns a list with nothing but the graph's columns and lines.
func (g *Graph) columnList() *EdgeList {
	return &EdgeList{Values: g.values, Covariates: g.covariates, Layers: g.layers, Windows: g.windows, Lines: g.lines}
}

func (list *EdgeList) side(node int32) uint8 {
	if list.Sides == nil {
		return 0
	}
	return min(list.Sides[node], 1)
}
