package read

import (
	"bufio"
	"cmp"
	"strings"
)

// gexf reads versions 1.0 to 1.3 of the format of gexf.net. Hierarchies are flattened and times ignored.
type gexf struct {
	*document
	*xmlReader
	// titles gives the name of each attribute, by class and id.
	titles map[[2]string]string
}

func (j *job) readGEXF(text *bufio.Reader) (*listing, error) {
	g := &gexf{j.newDocument(), newXMLReader(text), map[[2]string]string{}}
	g.edgeDefaults["weight"] = "1"
	err := g.root("gexf", func(e *element) error {
		if e.name != "graph" {
			return nil
		}
		if g.declared != undeclared {
			return errSecondGraph(e.line)
		}
		g.declared = cmp.Or(directionOf([]byte(e.get("defaultedgetype"))), undirected)
		return g.children(g.readPart)
	})
	return g.finish(cmp.Or(err, g.checkDeclared()))
}

func (g *gexf) readPart(e *element) error {
	switch e.name {
	case "attributes":
		return g.children(func(attribute *element) error { return g.readAttribute(e.get("class"), attribute) })
	case "nodes", "edges":
		return g.children(g.readPart)
	case "node":
		node, err := g.declareNode(e.line, e.get("id"))
		if err != nil {
			return err
		}
		return g.readValues(e, func(name, text string) error { return g.setNode(e.line, node, name, text) })
	case "edge":
		edge, err := g.addEdge(e.line, e.get("source"), e.get("target"), directionOf([]byte(e.get("type"))))
		if err != nil {
			return err
		}
		return g.readValues(e, func(name, text string) error { return g.setEdge(e.line, edge, name, text) })
	}
	return nil
}

func (g *gexf) readAttribute(class string, attribute *element) error {
	name := cmp.Or(attribute.get("title"), attribute.get("id"))
	g.titles[[2]string{class, attribute.get("id")}] = name
	return g.children(func(e *element) error {
		if e.name != "default" {
			return nil
		}
		defaults := g.nodeDefaults
		if class == "edge" {
			defaults = g.edgeDefaults
		}
		text, err := g.content()
		defaults[name] = strings.TrimSpace(text)
		return err
	})
}

func (g *gexf) readValues(owner *element, set func(name, text string) error) error {
	for _, name := range []string{"label", "weight", "kind"} {
		if text := owner.get(name); text != "" {
			if err := set(name, text); err != nil {
				return err
			}
		}
	}
	return g.children(func(e *element) error {
		if e.name != "attvalues" {
			return g.readPart(e)
		}
		return g.children(func(value *element) error {
			id := cmp.Or(value.get("for"), value.get("id"))
			return set(cmp.Or(g.titles[[2]string{owner.name, id}], id), value.get("value"))
		})
	})
}
