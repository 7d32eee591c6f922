package read

import (
	"bufio"
	"bytes"
	"cmp"
	"slices"
)

const notMETIS = "if the file is a list of edges and not METIS, pass --format edgelist"

// metis reads the graph file of the METIS manual: a header, then a line of neighbours for each vertex.
type metis struct {
	listing
	// nodes and claimed are what the header on headerLine claims.
	nodes, claimed, headerLine int
	// leading counts a line's numbers before the neighbours, and stride those of each neighbour.
	leading, stride int
	vertex, loops   int
}

func (j *job) readMETIS(text *bufio.Reader) (*listing, error) {
	m := &metis{listing: listing{declared: undirected, mustMirror: !j.Directed, decimalPoint: true}}
	var words [][]byte
	err := eachLine(text, func(line int, text []byte) error {
		switch words = slices.AppendSeq(words[:0], bytes.FieldsSeq(text)); {
		case len(text) > 0 && text[0] == '%':
			return nil
		case m.headerLine > 0:
			return m.readVertex(line, words)
		case len(words) > 0:
			return m.readHeader(line, words)
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case m.vertex < m.nodes-1: // a last vertex without neighbours may have lost its empty line
		return nil, errorAt(m.headerLine, "the header claims %d vertices, but the file has %d; %s", m.nodes, m.vertex, notMETIS)
	case len(m.edges) != 2*m.claimed && len(m.edges)+m.loops != 2*m.claimed && !j.Directed:
		return nil, errorAt(m.headerLine, "the header claims %d edges, but the file lists %d ends; %s", m.claimed, len(m.edges), notMETIS)
	}
	m.names = serialNames(m.nodes)
	return &m.listing, nil
}

func (m *metis) readHeader(line int, words [][]byte) error {
	// The digits of flags say whether there are vertex sizes, vertex weights and edge weights.
	var flags, weights int
	counts := []*int{&m.nodes, &m.claimed, &flags, &weights}
	if len(words) < 2 || len(words) > 4 || !parseCounts(words, counts[:len(words)]...) || flags > 111 || flags%10 > 1 || flags/10%10 > 1 {
		return errorAt(line, "the header should give the vertices, the edges and perhaps flags like 011; %s", notMETIS)
	}
	m.headerLine, m.leading, m.stride = line, flags/100+flags/10%10*cmp.Or(weights, 1), 1+flags%10
	if m.stride > 1 {
		m.value = &textColumn{name: "weight"}
	}
	return checkSize(line, m.nodes, m.claimed)
}

func (m *metis) readVertex(line int, words [][]byte) error {
	if m.vertex++; len(words) == 0 {
		return nil
	}
	if m.vertex > m.nodes {
		return errorAt(line, "the file has more than the %d vertices that its header claims; %s", m.nodes, notMETIS)
	}
	if len(words) < m.leading || (len(words)-m.leading)%m.stride != 0 {
		return errorAt(line, "the line lacks a weight that the header promises; %s", notMETIS)
	}
	for words = words[m.leading:]; len(words) > 0; words = words[m.stride:] {
		var neighbour int
		if !parseCounts(words, &neighbour) || neighbour < 1 || neighbour > m.nodes {
			return errorAt(line, "%.40q is not a vertex from 1 to %d; %s", words[0], m.nodes, notMETIS)
		}
		if m.value != nil {
			m.value.add(words[1])
		}
		if neighbour == m.vertex {
			m.loops++
		}
		if err := m.add(line, int32(m.vertex-1), int32(neighbour-1)); err != nil {
			return err
		}
	}
	return nil
}
