package read

import (
	"bufio"
	"cmp"
	"strings"
)

// graphML reads the format of graphml.graphdrawing.org. Nested graphs are flattened.
type graphML struct {
	*document
	*xmlReader
	// keys gives the attribute that each key stands for, or "" for drawing data.
	keys map[string]string
}

func (j *job) readGraphML(text *bufio.Reader) (*listing, error) {
	g := &graphML{j.newDocument(), newXMLReader(text), map[string]string{}}
	seen := false
	err := g.root("graphml", func(e *element) error {
		switch {
		case e.name == "key":
			return g.readKey(e)
		case e.name != "graph":
			return nil
		case seen:
			return errSecondGraph(e.line)
		}
		seen = true
		return g.readGraph(e)
	})
	return g.finish(cmp.Or(err, g.checkDeclared()))
}

func (g *graphML) readKey(key *element) error {
	name, domain := cmp.Or(key.get("attr.name"), key.get("id")), cmp.Or(key.get("for"), "all")
	if drawing := key.get("yfiles.type"); drawing == "nodegraphics" {
		name = "label" // its only text is the label that yEd shows
	} else if drawing != "" {
		name = ""
	}
	g.keys[key.get("id")] = name
	return g.children(func(e *element) error {
		if e.name != "default" || name == "" {
			return nil
		}
		text, err := g.content()
		if text = strings.TrimSpace(text); domain == "node" || domain == "all" {
			g.nodeDefaults[name] = text
		}
		if domain == "edge" || domain == "all" {
			g.edgeDefaults[name] = text
			err = cmp.Or(err, g.setEdge(e.line, -1, name, ""))
		}
		return err
	})
}

func (g *graphML) readGraph(graph *element) error {
	usual := directionOf([]byte(graph.get("edgedefault")))
	return g.children(func(e *element) error {
		switch e.name {
		case "node":
			node, err := g.declareNode(e.line, e.get("id"))
			if err != nil {
				return err
			}
			return g.readData(func(name, text string) error { return g.setNode(e.line, node, name, text) })
		case "edge":
			way := usual
			switch e.get("directed") {
			case "true", "1":
				way = directed
			case "false", "0":
				way = undirected
			}
			edge, err := g.addEdge(e.line, e.get("source"), e.get("target"), way)
			if err != nil {
				return err
			}
			return g.readData(func(name, text string) error { return g.setEdge(e.line, edge, name, text) })
		case "hyperedge":
			return errorAt(e.line, "a hyperedge is not a pair of nodes; make it a node of a bipartite graph")
		}
		return nil
	})
}

func (g *graphML) readData(set func(name, text string) error) error {
	return g.children(func(e *element) error {
		if e.name == "graph" {
			return g.readGraph(e)
		}
		name, declared := g.keys[e.get("key")]
		if !declared {
			name = e.get("key")
		}
		if e.name != "data" || name == "" {
			return nil
		}
		text, err := g.content()
		return cmp.Or(err, set(name, text))
	})
}
