package read

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"
)

// readSIF reads Cytoscape's simple interaction format: a node alone, or a node,
// an interaction and targets. Tabs separate them if the file has any, and else spaces.
func (j *job) readSIF(text *bufio.Reader) (*listing, error) {
	head, _ := text.Peek(sniffSize)
	d, tabbed := j.newDocument(), bytes.IndexByte(head, '\t') >= 0
	var words [][]byte
	err := eachLine(text, func(line int, text []byte) error {
		if tabbed = tabbed || bytes.IndexByte(text, '\t') >= 0; tabbed {
			words = slices.DeleteFunc(bytes.Split(text, []byte("\t")), func(word []byte) bool { return len(trim(word)) == 0 })
		} else {
			words = slices.AppendSeq(words[:0], bytes.FieldsSeq(text))
		}
		switch len(words) {
		case 0:
			return nil
		case 1:
			return d.addFan(line, words[0], nil, nil)
		case 2:
			return errorAt(line, "a SIF line has a node, an interaction and targets; if the file is a list of pairs, pass --format edgelist")
		}
		return d.addFan(line, words[0], words[2:], words[1])
	})
	return d.finish(err)
}

// readAdjacencyList reads lines of a node and its neighbours, as networkx writes them.
func (j *job) readAdjacencyList(text *bufio.Reader) (*listing, error) {
	if head, _ := text.Peek(sniffSize); isMultilineAdjacency(head) {
		return j.readMultilineAdjacency(text)
	}
	d, separators, isHeader := j.newDocument(), " 	,;", j.Header == yes
	if i := slices.Index(delimiterNames[:], j.Delimiter); i >= 0 && delimiters[i] != ' ' {
		separators = "	,;" + delimiters[i:i+1] // a cell may hold a list
	}
	var words [][]byte
	var separates [utf8.RuneSelf]bool
	for _, c := range separators {
		separates[c] = true
	}
	err := eachLine(text, func(line int, text []byte) error {
		words = words[:0]
		for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r < utf8.RuneSelf && separates[r] }) {
			if word = bytes.Trim(word, `": `); len(word) > 0 {
				words = append(words, word)
			}
		}
		if len(words) == 0 || text[0] == '#' && j.Comments != no {
			return nil
		}
		if isHeader {
			isHeader = false
			return nil
		}
		return d.addFan(line, words[0], words[1:], nil)
	})
	return d.finish(err)
}

// isMultilineAdjacency reports text whose first dictionary follows a single name.
func isMultilineAdjacency(head []byte) bool {
	at := bytes.Index(head, []byte(" {"))
	start := bytes.LastIndexByte(head[:max(at, 0)], '\n') + 1
	return start > 0 && isDictionary(head[at+1:]) && !bytes.ContainsAny(head[start:at], " \t,;|#")
}

// readMultilineAdjacency reads networkx's other list: a node and its degree, then a line for each neighbour with the edge's data.
func (j *job) readMultilineAdjacency(text *bufio.Reader) (*listing, error) {
	d, due := j.newDocument(), 0
	var source []byte
	err := eachLine(text, func(line int, text []byte) (err error) {
		name, rest, _ := bytes.Cut(text, []byte(" "))
		switch {
		case len(text) == 0 || due == 0 && text[0] == '#' && j.Comments != no:
		case due == 0 && parseCounts([][]byte{rest}, &due):
			source = append(source[:0], name...)
			d.node(line, string(source))
		case due > 0 && isDictionary(rest):
			due, err = due-1, d.link(line, source, name)
			eachEntry(rest, func(key, value []byte) {
				err = cmp.Or(err, d.setEdge(line, len(d.edges)-1, string(key), string(value)))
			})
		default:
			return errorAt(line, "a multi-line adjacency list has a node and its degree, and then that many lines of a neighbour and {…}")
		}
		return err
	})
	if err == nil && due > 0 {
		err = fmt.Errorf("the file ends before the last neighbours of %.60q", source)
	}
	return d.finish(err)
}

// readLGL reads igraph's other list format: "# node", then a line for each neighbour, perhaps with a weight.
func (j *job) readLGL(text *bufio.Reader) (*listing, error) {
	d, from := j.newDocument(), int32(-1)
	d.edgeDefaults["weight"] = "1"
	err := eachLine(text, func(line int, text []byte) error {
		switch words := bytes.Fields(text); {
		case len(words) == 0:
			return nil
		case len(words) == 2 && string(words[0]) == "#":
			from = d.node(line, string(words[1]))
			return nil
		case from < 0 || len(words) > 2:
			return errorAt(line, "an LGL line is # and a node, or a neighbour and its weight")
		default:
			err := d.add(line, from, d.node(line, string(words[0])))
			if err == nil && len(words) == 2 {
				err = d.setEdge(line, len(d.edges)-1, "weight", string(words[1]))
			}
			return err
		}
	})
	return d.finish(err)
}

// addFan lists a node and its edges to some targets.
func (d *document) addFan(line int, source []byte, targets [][]byte, interaction []byte) error {
	if len(targets) == 0 {
		d.node(line, string(source))
	}
	for _, target := range targets {
		err := d.link(line, source, target)
		if err == nil && interaction != nil {
			err = d.setEdge(line, len(d.edges)-1, "interaction", string(interaction))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
