package read

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/netfit/netfit/graph"
)

// piece is the edges of one block, with codes for their ends.
type piece struct {
	edges      []graph.Edge
	lines      []int32
	directions []direction
	cells      []texts
	// waiting holds the sources and the targets that have no code yet.
	waiting [2]queue
}

// edgeParser reads the rows of an edge table.
type edgeParser struct {
	*layout
	// nodes has the sources' set and the targets', which are one unless the graph is bipartite.
	nodes     [2]*nodeSet
	keepLines bool
	pieces    []piece
	edges     int
}

// readEdgeTable lists a table's rows in order.
func (j *job) readEdgeTable(t *table, inputSize int64, keepLines bool) (*listing, error) {
	lay, err := j.findLayout(t)
	if err != nil {
		return nil, err
	}
	p := &edgeParser{layout: lay, keepLines: keepLines || len(lay.fields) > 0 || lay.direction >= 0}
	p.nodes[0] = newNodeSet(inputSize)
	if p.nodes[1] = p.nodes[0]; j.Bipartite {
		p.nodes[1] = newNodeSet(inputSize)
	}
	if err := scan(j, t, p.parse, func(round []piece) error { return p.commit(j, round) }); err != nil {
		return nil, err
	}
	l := &listing{isTable: true, valueUnnamed: lay.unnamed, spaces: t.delimiter == ' ', semicolons: t.delimiter == ';'}
	l.heedEndNames(t.name(lay.source), t.name(lay.target), lay.numbered && t.isNumeric(lay.target))
	l.bareNumbers = lay.onlyNumbers && t.header == nil
	if saysDirected(t.remarks) {
		l.hint, l.bareNumbers = "a comment says so", false
	}
	if t.guessed {
		l.firstRow = lay.guessFirstRow()
	}
	p.gatherColumns(l)
	if err := p.gatherEdges(j, l); err != nil {
		return nil, err
	}
	*p = edgeParser{}
	reclaim(len(l.edges))
	return l, nil
}

// heedEndNames notes what the names of the end columns say about direction and sides.
func (l *listing) heedEndNames(source, target string, numeric bool) {
	if actsOn(differingWords(wordsOf(source), wordsOf(target))) || actsOn(differingWords(wordsOf(target), wordsOf(source))) {
		l.hint = fmt.Sprintf("edges lead from %.60q to %.60q", source, target)
	}
	if numeric && mayNameTwoKinds(source, target) {
		l.endNames = []string{source, target}
	}
}

func saysDirected(remarks string) bool {
	words := wordsOf(remarks)
	i := slices.Index(words, "directed")
	return i >= 0 && !slices.Contains(words[:i], "undirected") && (i == 0 || !isAmong(words[i-1], " not non un ")) &&
		(i == len(words)-1 || !isAmong(words[i+1], " false no 0 by "))
}

func (p *edgeParser) parse(out *piece, s *scanner) error {
	rows := countLines(s.rest.text)
	*out = piece{edges: make([]graph.Edge, 0, rows), waiting: out.waiting}
	for end, q := range out.waiting {
		out.waiting[end] = queue{set: p.nodes[end], mentions: q.mentions[:0]}
	}
	if p.keepLines {
		out.lines, out.cells = make([]int32, 0, rows), make([]texts, len(p.fields))
		for i := range out.cells {
			out.cells[i] = texts{make([]byte, 0, len(s.rest.text)/p.width), make([]uint32, 0, rows)}
		}
	}
	bare := p.numbered && p.source == 0 && p.target == 1 && !p.keepLines
	for {
		if bare {
			before := len(out.edges)
			out.edges, s.rest.text = numberPairs(out.edges, s.rest.text, p.delimiter, uint64(p.nodes[0].numberLimit))
			s.rest.line += len(out.edges) - before
		}
		if !s.next() {
			break
		}
		if err := p.parseRow(out, s); err != nil {
			return err
		}
	}
	out.waiting[0].flush()
	out.waiting[1].flush()
	return nil
}

// numberPairs takes lines of just two small numbers, the bulk of most large files, until it meets another kind.
func numberPairs(edges []graph.Edge, text []byte, delimiter byte, limit uint64) ([]graph.Edge, []byte) {
	const longest = 2*8 + 2
	for len(text) >= longest {
		from, a := leadingNumber(binary.LittleEndian.Uint64(text))
		to, b := leadingNumber(binary.LittleEndian.Uint64(text[a+1:]))
		if a == 0 || b == 0 || text[a] != delimiter || text[a+1+b] != '\n' || max(from, to) >= limit {
			break
		}
		edges, text = append(edges, graph.Edge{From: int32(from), To: int32(to)}), text[a+b+2:]
	}
	return edges, text
}

// leadingNumber reads the digits at the start of eight bytes, all at once. The length is 0 after a leading zero.
func leadingNumber(word uint64) (n uint64, length int) {
	const ones = 0x0101010101010101
	word ^= '0' * ones
	length = bits.TrailingZeros64((word|(word+(0x80-10)*ones))&(0x80*ones)) >> 3
	if byte(word) == 0 && length > 1 {
		return 0, 0
	}
	word <<= uint(64-8*length) & 63
	word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32, length
}

func (p *edgeParser) parseRow(out *piece, s *scanner) error {
	source, target := s.cell(p.source), s.cell(p.target)
	switch {
	case s.kind == blankLine || s.kind == commentLine:
		return nil
	case isSheetError(source) || isSheetError(target):
		return errorAt(s.line, "the row's source or target is a spreadsheet's error, not a name")
	case s.kind == markedLine && p.source == 0 && (p.numbered || len(s.cells) != p.width || findEnds([]string{string(source), string(target)}) != nil):
		return nil
	case s.kind == markedLine:
		return errorAt(s.line, "the line may be a comment or an edge of %.60q; choose with --comments yes or --comments no", s.cell(0))
	case !p.fits(s):
		return p.errWide(s)
	case len(s.cells) == 1:
		return errorAt(s.line, "the row has one field, but an edge needs a source and a target")
	case len(source) == 0 || len(target) == 0:
		return errorAt(s.line, "the row's source or target is empty")
	case p.onlyNumbers && max(source[0], target[0]) > '9' && (isMissing(source) || isMissing(target)):
		return errorAt(s.line, "the row's source or target is missing, where the others are numbers")
	case p.header != nil && string(source) == p.header[p.source] && string(target) == p.header[p.target] && !isNumber(p.header[p.source]):
		return nil // the header again, where files were joined
	}
	out.edges = append(out.edges, graph.Edge{})
	edge := &out.edges[len(out.edges)-1]
	out.waiting[0].encode(source, &edge.From)
	out.waiting[1].encode(target, &edge.To)
	if !p.keepLines {
		return nil
	}
	out.lines = append(out.lines, int32(s.line))
	for i, f := range p.fields {
		out.cells[i].add(f.of(s))
	}
	if p.direction >= 0 {
		out.directions = append(out.directions, directionOf(s.cell(p.direction)))
	}
	return nil
}

func isSheetError(cell []byte) bool {
	return len(cell) > 0 && cell[0] == '#' && isAmong(string(cell), " #N/A #REF! #VALUE! #DIV/0! #NAME? #NUM! #NULL! ")
}

func (f field) of(s *scanner) (cell []byte) {
	if !f.key {
		return s.cell(f.column)
	}
	eachEntry(s.cell(f.column), func(key, value []byte) {
		if string(key) == f.name {
			cell = value
		}
	})
	return cell
}

// commit gives codes to a round's new names and keeps its pieces.
func (p *edgeParser) commit(j *job, round []piece) error {
	waiting := 0
	for _, out := range round {
		waiting, p.edges = waiting+out.waiting[0].unknown+out.waiting[1].unknown, p.edges+len(out.edges)
		out.waiting = [2]queue{}
		p.pieces = append(p.pieces, out)
	}
	const mentionsPerPart = 4096
	parts := min(j.runner.Workers(), shards, 1+waiting/mentionsPerPart)
	err := j.runner.Run(parts, func(_, part int) {
		for i := range round {
			p.nodes[0].add(round[i].waiting[0].mentions, part, parts)
			p.nodes[1].add(round[i].waiting[1].mentions, part, parts)
		}
	})
	for _, nodes := range p.nodes {
		names, size := nodes.size()
		if size > shards/2*math.MaxUint32 {
			return fmt.Errorf("the node names take more than the limit of %d GiB", 2*shards)
		}
		err = cmp.Or(err, checkSize(0, names, p.edges))
	}
	return err
}

func (p *edgeParser) gatherColumns(l *listing) {
	for i, f := range p.fields {
		c := &textColumn{name: f.name, cells: p.edges}
		for _, out := range p.pieces {
			c.pieces = append(c.pieces, out.cells[i])
		}
		if i == 0 && p.hasValue {
			l.value = c
		} else if !f.forReview {
			l.covariates = append(l.covariates, c)
		}
		if f.column == p.third && !f.key {
			l.guess = &endGuess{p.source, p.target, p.third, c}
		}
	}
	if p.keepLines {
		l.lines = make([]int32, 0, p.edges)
	}
	for _, out := range p.pieces {
		l.lines, l.directions = append(l.lines, out.lines...), append(l.directions, out.directions...)
	}
}

// gatherEdges numbers the nodes and joins the pieces.
func (p *edgeParser) gatherEdges(j *job, l *listing) error {
	sets := slices.Compact(slices.Clone(p.nodes[:]))
	if err := p.markNumbers(j, sets); err != nil {
		return err
	}
	var sizes []int32
	nodes := int32(0)
	for _, set := range sets {
		nodes = set.number(nodes)
		sizes = append(sizes, nodes)
	}
	if err := checkSize(0, int(nodes), p.edges); err != nil {
		return err
	}
	if l.names = make([]string, nodes); j.Bipartite {
		l.setSides(int(sizes[0]))
	}
	for _, set := range sets {
		if err := set.spell(j.runner, l.names); err != nil {
			return err
		}
	}
	starts := make([]int, len(p.pieces)+1)
	for i, out := range p.pieces {
		starts[i+1] = starts[i] + len(out.edges)
	}
	l.edges = make([]graph.Edge, p.edges)
	return j.runner.Run(len(p.pieces), func(_, piece int) {
		edges, sources, targets := l.edges[starts[piece]:], p.nodes[0], p.nodes[1]
		for i, e := range p.pieces[piece].edges {
			edges[i] = graph.Edge{From: sources.node(e.From), To: targets.node(e.To)}
		}
	})
}

func (p *edgeParser) markNumbers(j *job, sets []*nodeSet) error {
	largest := make([]int32, len(p.pieces)+1)
	err := j.runner.Run(len(p.pieces), func(_, piece int) {
		most := int32(0)
		for _, e := range p.pieces[piece].edges {
			most = max(most, e.From, e.To)
		}
		largest[piece] = most
	})
	if err != nil {
		return err
	}
	for _, set := range sets {
		set.numbers = make([]numberWord, slices.Max(largest)>>6+1)
	}
	return j.runner.Run(len(p.pieces), func(_, piece int) {
		sources, targets := p.nodes[0], p.nodes[1]
		for _, e := range p.pieces[piece].edges {
			sources.mark(e.From)
			targets.mark(e.To)
		}
	})
}
