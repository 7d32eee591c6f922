package read

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/netfit/netfit/graph"
)

// document collects a graph from a format that gives nodes ids, and nodes and edges attributes.
type document struct {
	listing
	job   *job
	nodes *nodeSet
	id    []byte // scratch
	// pending holds the line on which each node was first used, or 0 once it is declared.
	pending []int32
	// ends holds the ids of the last edges' ends, which are not yet nodes.
	ends texts
	// nodeColumns and edgeColumns index listing.attributes and columns by name.
	nodeColumns, edgeColumns map[string]int
	columns                  []*textColumn
	// wanted says which columns may be of use; the others stay empty.
	wanted                     []bool
	nodeDefaults, edgeDefaults map[string]string
}

func (j *job) newDocument() *document {
	return &document{
		listing: listing{decimalPoint: true}, job: j,
		nodes: newNodeSet(0), nodeColumns: map[string]int{}, edgeColumns: map[string]int{},
		nodeDefaults: map[string]string{}, edgeDefaults: map[string]string{},
	}
}

// node returns the node with an id, which it adds if need be.
func (d *document) node(line int, id string) int32 {
	d.id = append(d.id[:0], strings.TrimSpace(id)...)
	return d.intern(int32(line), &mention{name: d.id, key: d.nodes.key(d.id)})
}

func (d *document) intern(line int32, m *mention) int32 {
	node := ^d.nodes.insert(m, ^int32(len(d.names)))
	if int(node) == len(d.names) {
		d.names, d.pending = append(d.names, string(m.name)), append(d.pending, line)
	}
	return node
}

// link lists an edge between two ids. They are looked up in batches, since one
// at a time would wait for memory at each end of a large graph's edges.
func (d *document) link(line int, source, target []byte) error {
	d.ends.add(bytes.TrimSpace(source))
	d.ends.add(bytes.TrimSpace(target))
	err := d.add(line, 0, 0)
	if len(d.ends.ends) == lookUpBatch {
		d.resolveEnds()
	}
	return err
}

// resolveEnds gives the last edges their nodes.
func (d *document) resolveEnds() {
	batch := make([]mention, 0, lookUpBatch)
	for _, id := range d.ends.all() {
		batch = append(batch, mention{name: id, key: d.nodes.key(id)})
	}
	d.nodes.warm(batch)
	for edge := len(d.edges) - len(batch)/2; len(batch) > 0; edge, batch = edge+1, batch[2:] {
		d.edges[edge] = graph.Edge{From: d.intern(d.lines[edge], &batch[0]), To: d.intern(d.lines[edge], &batch[1])}
	}
	d.ends = texts{d.ends.bytes[:0], d.ends.ends[:0]}
}

func (d *document) declareNode(line int, id string) (int32, error) {
	node := d.node(line, id)
	if d.names[node] == "" {
		return 0, errorAt(line, "the node has no id")
	}
	if d.pending[node] == 0 {
		return 0, errorAt(line, "node %.60q is declared twice", id)
	}
	d.pending[node] = 0
	return node, checkSize(line, len(d.names), 0)
}

// addEdge lists an edge between two ids and returns its number.
func (d *document) addEdge(line int, source, target string, way direction) (int, error) {
	if source == "" || target == "" {
		return 0, errorAt(line, "the edge lacks a source or a target")
	}
	d.directions = append(d.directions, way)
	edge := len(d.edges)
	return edge, d.link(line, []byte(source), []byte(target))
}

func errManyAttributes(line int) error {
	return errorAt(line, "there are more attributes than the limit of %d", MaxAttributes)
}

func (d *document) setNode(line int, node int32, name, text string) error {
	i, ok := d.nodeColumns[name]
	if !ok {
		if i = len(d.attributes); i == MaxAttributes {
			return errManyAttributes(line)
		}
		d.nodeColumns[name], d.attributes = i, append(d.attributes, graph.Attribute{Name: name})
	}
	d.padAttribute(&d.attributes[i], int(node)+1)
	d.attributes[i].Texts[node] = strings.TrimSpace(text)
	return nil
}

func (d *document) padAttribute(a *graph.Attribute, nodes int) {
	for len(a.Texts) < nodes {
		a.Texts = append(a.Texts, d.nodeDefaults[a.Name])
	}
}

// setEdge gives an edge an attribute, unless it or a later edge has that one already.
func (d *document) setEdge(line, edge int, name, text string) error {
	i, ok := d.edgeColumns[name]
	if !ok {
		if i = len(d.columns); i == MaxAttributes {
			return errManyAttributes(line)
		}
		d.edgeColumns[name], d.columns = i, append(d.columns, &textColumn{name: name})
		d.wanted = append(d.wanted, weightRank(name) > 0 || d.job.Weight != "" || len(d.job.Covariates) > 0 ||
			d.job.namesLayer() || d.job.Time != "" || strings.EqualFold(name, layerName))
	}
	if c := d.columns[i]; d.wanted[i] && c.cells <= edge {
		c.pad(edge, d.edgeDefaults[name])
		c.add([]byte(strings.TrimSpace(text)))
	}
	return nil
}

// checkDeclared refuses edges to nodes that the file does not declare.
func (d *document) checkDeclared() error {
	d.resolveEnds()
	if node := slices.IndexFunc(d.pending, func(line int32) bool { return line != 0 }); node >= 0 {
		return errorAt(int(d.pending[node]), "the edge names node %.60q, which the file does not declare", d.names[node])
	}
	return nil
}

// finish returns the listing, unless the reading ended in an error.
func (d *document) finish(err error) (*listing, error) {
	if err != nil {
		return nil, err
	}
	d.resolveEnds()
	for i := range d.attributes {
		d.padAttribute(&d.attributes[i], len(d.names))
	}
	names := make([]string, len(d.columns))
	for i, c := range d.columns {
		if names[i] = c.name; d.wanted[i] {
			c.pad(len(d.edges), d.edgeDefaults[c.name])
		}
	}
	value, covariates, err := d.job.chooseColumns(names)
	if err != nil {
		return nil, err
	}
	l := d.listing
	if value >= 0 {
		l.value = d.columns[value]
	}
	for _, i := range covariates {
		l.covariates = append(l.covariates, d.columns[i])
	}
	return &l, d.job.nameNodes(&l)
}

// nameNodes replaces ids that only number the nodes by their names or labels, if those tell them apart.
func (j *job) nameNodes(l *listing) error {
	candidates := []string{j.Names}
	if j.Names == "id" {
		return nil
	}
	if j.Names == "" {
		if slices.ContainsFunc(l.names, func(id string) bool { return !isSerialID(id) }) {
			return nil
		}
		candidates = []string{"name", "label", "shared name"}
	}
	var unfit error
	for _, name := range candidates {
		i := slices.IndexFunc(l.attributes, func(a graph.Attribute) bool { return strings.EqualFold(a.Name, name) })
		if i < 0 {
			continue
		}
		a := l.attributes[i]
		if err := l.checkNames(a); err != nil {
			unfit = cmp.Or(unfit, err)
			continue
		}
		if l.attributes = slices.Delete(l.attributes, i, i+1); !slices.Equal(a.Texts, l.names) {
			j.note("Nodes are named by their %q (--names id).", a.Name)
		}
		l.names = a.Texts
		return nil
	}
	if j.Names != "" {
		return fmt.Errorf("--names %s: %w", j.Names, cmp.Or(unfit, errors.New("the nodes have no such attribute")))
	}
	if unfit != nil {
		j.note("Nodes are named by their ids, since %v (--names).", unfit)
	}
	return nil
}

// isSerialID reports ids like 7, n7 and 7.0.
func isSerialID(id string) bool {
	digits := strings.TrimSuffix(strings.TrimLeft(id, "n-"), ".0")
	return digits != "" && strings.Trim(digits, "0123456789") == ""
}

func (l *listing) checkNames(a graph.Attribute) error {
	if node := slices.Index(a.Texts, ""); node >= 0 {
		return fmt.Errorf("node %s has no %s", l.names[node], a.Name)
	}
	if index := (&listing{names: a.Texts, sides: l.sides}).index(); len(index[0])+len(index[1]) < len(a.Texts) {
		return fmt.Errorf("two nodes have the same %s", a.Name)
	}
	return nil
}

func errDeep(line int) error {
	return errorAt(line, "the nesting is deeper than the limit of %d", MaxNesting)
}
