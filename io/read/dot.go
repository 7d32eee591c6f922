package read

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"

	"github.com/netfit/netfit/graph"
)

// dotReader walks the tree of a Graphviz file.
type dotReader struct {
	*document
	// listed holds each edge's attributes, which in a strict graph later statements add to.
	listed [][]*ast.Attr
	strict map[graph.Edge]int
	// members holds the nodes of each named subgraph, which a later statement may open again.
	members map[string][]int32
	// budget is what is left of the work that the file's size allows, since {…} -> {…} joins all pairs.
	budget int
}

// dotScope holds the default attributes of a graph or subgraph.
type dotScope struct{ node, edge []*ast.Attr }

func (j *job) readDOT(text *bufio.Reader) (l *listing, err error) {
	defer contain("DOT", &err)
	source, err := loadDOT(text)
	if err != nil {
		return nil, err
	}
	file, err := dot.ParseBytes(append(source, '\n'))
	if err != nil {
		var line int
		_, _ = fmt.Sscanf(err.Error(), "%d:", &line) // the parser's error type is internal; without a number the line stays 0
		_, reason, _ := strings.Cut(err.Error(), "error: ")
		return nil, errorAt(line, "the DOT is malformed: %.200s", strings.Join(strings.Fields(cmp.Or(reason, err.Error())), " "))
	}
	if len(file.Graphs) > 1 {
		return nil, errors.New("the file holds several graphs; give each a file of its own")
	}
	top := file.Graphs[0]
	d := &dotReader{document: j.newDocument(), members: map[string][]int32{}, budget: freeNodes + nodesPerLine*len(source)}
	if d.declared, d.edgeDefaults["weight"] = undirected, "1"; top.Directed {
		d.declared = directed
	}
	if top.Strict {
		d.strict = map[graph.Edge]int{}
	}
	if _, err := d.readStatements(top.Stmts, dotScope{}); err != nil {
		return nil, err
	}
	for edge, attributes := range d.listed {
		for _, a := range slices.Backward(attributes) { // the last setting holds
			if err := d.setEdge(0, edge, dotText(a.Key), dotText(a.Val)); err != nil {
				return nil, err
			}
		}
	}
	return d.finish(nil)
}

func dotText(id string) string {
	if len(id) >= 2 && (id[0] == '"' || id[0] == '<') {
		return strings.ReplaceAll(id[1:len(id)-1], `\"`, `"`)
	}
	return id
}

// withDefaults returns the attributes in force after some more are set.
func withDefaults(old, more []*ast.Attr) []*ast.Attr {
	if len(old) == 0 {
		return more
	}
	latest := map[string]*ast.Attr{}
	for _, a := range slices.Concat(old, more) {
		latest[dotText(a.Key)] = a
	}
	return slices.SortedFunc(maps.Values(latest), func(a, b *ast.Attr) int { return strings.Compare(a.Key, b.Key) })
}

func (d *dotReader) spend(work int) error {
	if d.budget -= work; d.budget < 0 {
		return errors.New("the file's subgraphs and defaults expand to far more than its size allows")
	}
	return nil
}

// readStatements returns the nodes that some statements name.
func (d *dotReader) readStatements(statements []ast.Stmt, scope dotScope) (nodes []int32, err error) {
	for _, statement := range statements {
		var named []int32
		switch s := statement.(type) {
		case *ast.AttrStmt:
			err = d.spend(len(scope.node) + len(scope.edge))
			switch s.Kind {
			case ast.NodeKind:
				scope.node = withDefaults(scope.node, s.Attrs)
			case ast.EdgeKind:
				scope.edge = withDefaults(scope.edge, s.Attrs)
			}
		case *ast.NodeStmt:
			if named, err = d.readVertex(s.Node, scope); err == nil {
				err = d.setAttributes(named[0], s.Attrs)
			}
		case *ast.Subgraph:
			named, err = d.readVertex(s, scope)
		case *ast.EdgeStmt:
			named, err = d.readEdges(s, scope)
		}
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, named...)
	}
	slices.Sort(nodes)
	return slices.Compact(nodes), nil
}

func (d *dotReader) readVertex(vertex ast.Vertex, scope dotScope) ([]int32, error) {
	if subgraph, ok := vertex.(*ast.Subgraph); ok {
		return d.readSubgraph(subgraph, scope)
	}
	known := len(d.names)
	node := d.node(0, dotText(vertex.(*ast.Node).ID))
	if d.names[node] == "" {
		return nil, errors.New("a node has an empty name")
	}
	if int(node) < known {
		return []int32{node}, nil
	}
	return []int32{node}, d.setAttributes(node, scope.node)
}

func (d *dotReader) readSubgraph(subgraph *ast.Subgraph, scope dotScope) ([]int32, error) {
	nodes, err := d.readStatements(subgraph.Stmts, scope)
	name := dotText(subgraph.ID)
	if name == "" || err != nil {
		return nodes, err
	}
	nodes = slices.Compact(slices.Sorted(slices.Values(append(nodes, d.members[name]...))))
	d.members[name] = slices.Clone(nodes)
	return nodes, d.spend(len(nodes))
}

func (d *dotReader) setAttributes(node int32, attributes []*ast.Attr) error {
	for _, a := range attributes {
		if err := d.setNode(0, node, dotText(a.Key), dotText(a.Val)); err != nil {
			return err
		}
	}
	return d.spend(len(attributes))
}

func (d *dotReader) readEdges(statement *ast.EdgeStmt, scope dotScope) ([]int32, error) {
	sources, err := d.readVertex(statement.From, scope)
	named, attributes := sources, slices.Concat(scope.edge, statement.Attrs)
	for step := statement.To; step != nil && err == nil; step = step.To {
		var targets []int32
		if targets, err = d.readVertex(step.Vertex, scope); err == nil {
			err = d.spend(len(sources) * len(targets) * (1 + len(attributes)))
		}
		for i := 0; err == nil && i < len(sources)*len(targets); i++ {
			e := graph.Edge{From: sources[i/len(targets)], To: targets[i%len(targets)]}
			if earlier, found := d.findStrict(e); found {
				d.listed[earlier] = withDefaults(d.listed[earlier], statement.Attrs)
				err = d.spend(len(d.listed[earlier]))
			} else {
				d.listed, err = append(d.listed, attributes), d.add(0, e.From, e.To)
			}
		}
		named, sources = append(named, targets...), targets
	}
	return named, err
}

// findStrict returns the edge that a strict graph has for a pair, or else reserves the next one for it.
func (d *dotReader) findStrict(e graph.Edge) (edge int, found bool) {
	if d.declared == undirected && e.From > e.To {
		e.From, e.To = e.To, e.From
	}
	if edge, found = d.strict[e]; !found && d.strict != nil {
		d.strict[e] = len(d.edges)
	}
	return edge, found
}
