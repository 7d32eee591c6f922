package read

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/netfit/netfit/graph"
)

// pajek reads a .net file, or the first network of a .paj project. It takes Infomap's dialect too,
// in which vertices may have any numbers and need not be counted or listed.
type pajek struct {
	listing
	job     *job
	section string
	// nodes and firstMode are what the header on headerLine claims.
	nodes, firstMode, headerLine int
	// labels holds those of the vertices listed, by number.
	labels map[int]string
	// numbered gives each number's node where the numbers are not 1 to nodes, and is otherwise nil.
	numbered map[int]int32
	// secondMode is the least number in the second mode, where *Bipartite gives it.
	secondMode int
	// entries counts the cells of a *Matrix so far.
	entries int
	words   [][]byte
}

const skippedSection = "other"

func (j *job) readPajek(text *bufio.Reader) (*listing, error) {
	p := &pajek{listing: listing{value: &textColumn{name: "weight"}, decimalPoint: true}, job: j, labels: map[int]string{}, numbered: map[int]int32{}}
	lines := 0
	err := eachLine(text, func(line int, text []byte) error {
		if lines = line; len(text) == 0 || text[0] == '%' || text[0] == '#' {
			return nil
		}
		if p.words = slices.AppendSeq(p.words[:0], bytes.FieldsSeq(text)); text[0] == '*' {
			return p.startSection(line)
		}
		return p.readLine(line, text)
	})
	if err == nil {
		err = p.endMatrix(lines)
	}
	if err == nil {
		err = checkClaim(p.headerLine, p.nodes, lines)
	}
	if err != nil {
		return nil, err
	}
	if p.section == "" {
		return nil, errors.New("a Pajek file has sections like *Vertices and *Edges; name the file's format with --format")
	}
	l := &p.listing
	if err := p.nameVertices(); err != nil {
		return nil, err
	}
	if p.isMatrix {
		l.hint = notSymmetric
		j.settleZeros(l)
	}
	l.dropOnes()
	return l, j.nameNodes(l)
}

// nameVertices gives the nodes their numbers as names, their labels and their modes.
func (p *pajek) nameVertices() error {
	if p.numbered == nil {
		p.names = serialNames(p.nodes)
	}
	if len(p.labels) > 0 {
		p.attributes = []graph.Attribute{{Name: "label", Texts: make([]string, len(p.names))}}
	}
	if p.firstMode > 0 {
		p.secondMode = p.firstMode + 1
	}
	if p.secondMode > 0 {
		p.sides = make([]uint8, len(p.names))
	}
	for node, name := range p.names {
		number, _ := strconv.Atoi(name)
		if p.attributes != nil {
			p.attributes[0].Texts[node] = cmp.Or(p.labels[number], name)
		}
		if p.sides != nil && number >= p.secondMode {
			p.sides[node] = 1
		}
	}
	if p.sides == nil {
		return nil
	}
	return p.checkSides()
}

// node returns the node of a number, which it adds if need be.
func (p *pajek) node(number int) int32 {
	node, ok := p.numbered[number]
	if !ok {
		node = int32(len(p.names))
		p.numbered[number], p.names = node, append(p.names, strconv.Itoa(number))
	}
	return node
}

func (p *pajek) startSection(line int) error {
	if err := p.endMatrix(line); err != nil {
		return err
	}
	isOutside := func(number int) bool { return number < 1 || number > p.nodes }
	if p.section == "vertices" && p.nodes > 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(p.numbered)), isOutside) {
		p.numbered = nil
	}
	switch name := strings.ToLower(string(p.words[0][1:])); {
	case name == "network" && p.headerLine > 0:
		return errSecondGraph(line)
	case name == "vertices" && p.headerLine == 0:
		if len(p.edges) > 0 {
			return errorAt(line, "*Vertices must come before the edges")
		}
		if len(p.words) > 1 && !parseCounts(p.words[1:], &p.nodes) || len(p.words) > 2 && (!parseCounts(p.words[2:], &p.firstMode) || p.firstMode > p.nodes) {
			return errorAt(line, "*Vertices needs their number, and for two modes the number in the first")
		}
		p.section, p.headerLine = name, line
		return checkSize(line, p.nodes, 0)
	case name == "matrix" && p.numbered != nil:
		return errorAt(line, "a *Matrix needs *Vertices with their number, and those numbered from 1")
	case name == "bipartite" && parseCounts(p.words[1:], &p.secondMode):
		p.section = "links"
	case isAmong(name, " arcs edges links arcslist edgeslist matrix "):
		p.section = name
	case isAmong(name, " network vertices partition vector permutation cluster hierarchy description "):
		p.section = skippedSection
	default:
		return errorAt(line, "%.40q is not a section of a Pajek network", p.words[0])
	}
	return nil
}

// matrixShape returns a *Matrix's rows and columns, and the node of its first column.
func (p *pajek) matrixShape() (rows, columns, first int) {
	if p.firstMode > 0 {
		return p.firstMode, p.nodes - p.firstMode, p.firstMode
	}
	return p.nodes, p.nodes, 0
}

func (p *pajek) endMatrix(line int) error {
	if rows, columns, _ := p.matrixShape(); p.section == "matrix" && p.entries != rows*columns {
		return errorAt(line, "the matrix has %d entries, but should have %d by %d", p.entries, rows, columns)
	}
	p.entries = 0
	return nil
}

func (p *pajek) vertex(line, word int) (int32, error) {
	var n int
	if word >= len(p.words) {
		return 0, errorAt(line, "the row has one field, but an edge needs a source and a target")
	}
	if parseCounts(p.words[word:], &n) {
		if _, listed := p.numbered[n]; p.numbered != nil && (listed || p.nodes == 0 || len(p.names) < p.nodes) {
			return p.node(n), nil
		}
		if p.numbered == nil && n >= 1 && n <= p.nodes {
			return int32(n - 1), nil
		}
	}
	return 0, errorAt(line, "%.40q is not the number of one of the %d vertices", p.words[word], max(p.nodes, len(p.names)))
}

func (p *pajek) readLine(line int, text []byte) error {
	switch p.section {
	case "", skippedSection:
		return nil
	case "matrix":
		return p.readMatrixLine(line)
	}
	if bytes.HasSuffix(p.words[0], []byte(":")) && len(p.words) > 1 {
		p.words = p.words[1:] // the number of the edge's relation
	}
	from, err := p.vertex(line, 0)
	if err != nil {
		return err
	}
	if p.section == "vertices" {
		if len(p.words) > 1 {
			number, _ := strconv.Atoi(p.names[from])
			p.labels[number] = pajekLabel(bytes.TrimSpace(text[len(p.words[0]):]), p.words[1])
		}
		return nil
	}
	way, weight, last := undirected, []byte("1"), 1
	if strings.HasPrefix(p.section, "arcs") {
		way = directed
	} else if p.section == "links" {
		way = undeclared
	}
	if strings.HasSuffix(p.section, "list") {
		last = len(p.words) - 1
	} else if len(p.words) > 2 && (isNumber(string(p.words[2])) || isMissing(p.words[2])) {
		weight = p.words[2]
	}
	for word := 1; word <= last && err == nil; word++ {
		var to int32
		if to, err = p.vertex(line, word); err == nil {
			p.value.add(weight)
			p.directions, err = append(p.directions, way), p.add(line, from, to)
		}
	}
	return err
}

func pajekLabel(rest, firstWord []byte) string {
	if quoted, ok := bytes.CutPrefix(rest, []byte(`"`)); ok {
		firstWord, _, _ = bytes.Cut(quoted, []byte(`"`))
	}
	return string(bytes.TrimSpace(bytes.ReplaceAll(firstWord, []byte("&#34;"), []byte(`"`))))
}

func (p *pajek) readMatrixLine(line int) error {
	rows, columns, first := p.matrixShape()
	p.isMatrix = true
	for _, cell := range p.words {
		if p.entries >= rows*columns {
			return errorAt(line, "the matrix has more than %d by %d entries", rows, columns)
		}
		from, to := int32(p.entries/columns), int32(first+p.entries%columns)
		p.entries++
		if err := p.job.addEntry(&p.listing, line, from, to, cell); err != nil {
			return err
		}
	}
	p.directions = append(p.directions, make([]direction, len(p.edges)-len(p.directions))...)
	return nil
}
