package read

import (
	"bufio"
	"bytes"
)

// readKONECT reads an out.* file: rows of source, target, weight and time below
// a line that gives the structure and perhaps one that gives the size.
func (j *job) readKONECT(text *bufio.Reader) (*listing, error) {
	head, _ := text.Peek(sniffSize)
	start := konectStart.FindSubmatch(head)
	if start == nil {
		return nil, errorAt(1, "a KONECT file starts with %% sym, %% asym or %% bip")
	}
	structure, weights := string(start[1]), string(start[2])
	var rows int
	var sizes [2]int
	_, second, _ := bytes.Cut(head, []byte("\n%"))
	second, _, _ = bytes.Cut(second, []byte("\n"))
	sized := parseCounts(bytes.Fields(second), &rows, &sizes[0], &sizes[1])
	j.Delimiter, j.Header, j.Comments, j.Bipartite = "space", no, yes, j.Bipartite || structure == "bip"
	t, err := j.openTable(text, nil)
	if err != nil {
		return nil, err
	}
	t.header = append([]string{"source", "target", "weight", "time"}, make([]string, t.width)...)[:t.width]
	if t.width > 2 && isAmong(weights, " weighted multiweighted signed multisigned dynamic ") {
		t.header[2] = "rating" // not a count, so never summed
	}
	l, err := j.readEdgeTable(t, 0, false)
	if err != nil {
		return nil, err
	}
	if l.declared, l.decimalPoint = undirected, true; structure == "asym" {
		l.declared = directed
	}
	if !sized {
		return l, nil
	}
	if rows > len(l.edges) {
		return nil, errorAt(2, "the header claims %d edges, but the file has %d; to read just those, pass --format edgelist", rows, len(l.edges))
	}
	if structure != "bip" {
		sizes[1] = 0
	}
	return l, l.declareSerial(sizes)
}

// declareSerial adds the nodes numbered up to each side's size that no edge names.
func (l *listing) declareSerial(sizes [2]int) error {
	if err := checkClaim(2, sizes[0]+sizes[1], len(l.edges)); err != nil || len(l.names) >= sizes[0]+sizes[1] {
		return err
	}
	index := l.index()
	for side, size := range sizes {
		for _, name := range serialNames(size) {
			l.declare(index, name, side)
		}
	}
	return nil
}
