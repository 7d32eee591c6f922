package read

import (
	"bufio"
	"cmp"
	"errors"
	"html"
	"io"
	"regexp"
	"strings"
)

// gml reads Himsolt's Graph Modelling Language: lists of keys, each with a number, a string or a list.
type gml struct {
	*document
	text        *bufio.Reader
	line, depth int
	word        []byte
}

// gmlEntry is a key with its value. For a list, the value is still to be read.
type gmlEntry struct {
	key, value string
	isList     bool
	line       int
}

func (j *job) readGML(text *bufio.Reader) (*listing, error) {
	g := &gml{document: j.newDocument(), text: text, line: 1}
	err := g.entries(func(e gmlEntry) error {
		if !e.isList || !strings.EqualFold(e.key, "graph") {
			return nil
		}
		if g.declared != undeclared {
			return errSecondGraph(e.line)
		}
		g.declared = undirected
		return g.entries(g.readPart)
	})
	return g.finish(cmp.Or(err, g.checkDeclared()))
}

func (g *gml) readPart(part gmlEntry) error {
	if part.key == "directed" && part.value == "1" {
		g.declared = directed
	}
	if !part.isList || part.key != "node" && part.key != "edge" {
		return nil
	}
	var id, source, target string
	var others []gmlEntry
	err := g.entries(func(e gmlEntry) error {
		switch {
		case e.key == "id":
			id = e.value
		case e.key == "source" && part.key == "edge":
			source = e.value
		case e.key == "target" && part.key == "edge":
			target = e.value
		case len(others) > MaxAttributes:
			return errManyAttributes(e.line)
		case !e.isList:
			others = append(others, e)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if part.key == "node" {
		node, err := g.declareNode(part.line, id)
		for i := 0; err == nil && i < len(others); i++ {
			err = g.setNode(part.line, node, others[i].key, others[i].value)
		}
		return err
	}
	edge, err := g.addEdge(part.line, source, target, undeclared)
	for i := 0; err == nil && i < len(others); i++ {
		err = g.setEdge(part.line, edge, others[i].key, others[i].value)
	}
	return err
}

// entries calls visit with each entry of the current list, and skips the lists that visit does not read.
func (g *gml) entries(visit func(gmlEntry) error) error {
	for depth := g.depth; g.depth >= depth; {
		key, kind, err := g.token()
		switch {
		case errors.Is(err, io.EOF) && g.depth == 0:
			return nil
		case err != nil:
			return g.unfinished(err)
		case kind == ']' && g.depth > 0:
			g.depth--
			continue
		case kind != 0:
			return errorAt(g.line, "the GML is malformed: a key should stand here")
		}
		e, own := gmlEntry{key: key, line: g.line}, g.depth == depth
		if e.value, kind, err = g.token(); err != nil {
			return g.unfinished(err)
		}
		if kind == ']' {
			return errorAt(g.line, "the GML is malformed: %.60q has no value", key)
		}
		if e.isList = kind == '['; e.isList {
			if g.depth++; g.depth > MaxNesting {
				return errDeep(g.line)
			}
		}
		if own {
			if err := visit(e); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *gml) unfinished(err error) error {
	if errors.Is(err, io.EOF) {
		return errorAt(g.line, "the GML ends before a value, a string or a list does")
	}
	return err
}

// token returns a word, or else says which bracket or quote came.
func (g *gml) token() (text string, kind byte, err error) {
	for {
		c, err := g.text.ReadByte()
		switch {
		case err != nil:
			return "", 0, err
		case c == '\n':
			g.line++
		case c == '[' || c == ']':
			return "", c, nil
		case c == '#':
			if err := g.readUntil("\n"); err != nil {
				return "", 0, err
			}
		case c == '"':
			if err := g.readUntil(`"`); err != nil {
				return "", 0, g.unfinished(err)
			}
			g.line += countLines(g.word)
			_, err := g.text.Discard(1)
			return gmlText(string(g.word)), c, err
		case c > ' ':
			_ = g.text.UnreadByte() // cannot fail after ReadByte
			if err = g.readUntil(" \t\n[]\""); errors.Is(err, io.EOF) {
				err = nil
			}
			return string(g.word), 0, err
		}
	}
}

// readUntil collects a word, and leaves the byte that ends it unread.
func (g *gml) readUntil(ends string) error {
	for g.word = g.word[:0]; len(g.word) <= MaxLine; {
		c, err := g.text.ReadByte()
		if err != nil {
			return err
		}
		if strings.IndexByte(ends, c) >= 0 {
			return g.text.UnreadByte()
		}
		g.word = append(g.word, c)
	}
	return errLongLine(g.line)
}

var entity = regexp.MustCompile(`&#?\w+;`)

// gmlText resolves whole entities only, where HTML would also find &not in "R&notes".
func gmlText(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	return entity.ReplaceAllStringFunc(text, func(name string) string {
		if character := html.UnescapeString(name); character == ";" || !strings.HasSuffix(character, ";") {
			return character
		}
		return name
	})
}
