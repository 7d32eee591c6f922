package read

import (
	"bufio"
	"bytes"
	"errors"
	"strings"

	"github.com/netfit/netfit/graph"
)

func isPajek(head []byte) bool {
	head = firstStatement(head, "%#")
	_, hasVertices := cutWord(head, "*vertices")
	_, hasNetwork := cutWord(head, "*network")
	return hasVertices || hasNetwork
}

// pajek reads a .net file, or the first network of a .paj project.
type pajek struct {
	listing
	job     *job
	section string
	// nodes and firstMode are what the header on headerLine claims.
	nodes, firstMode, headerLine int
	labels                       map[int]string
	// entries counts the cells of a *Matrix so far.
	entries  int
	isMatrix bool
	words    [][]byte
}

const skippedSection = "other"

func (j *job) readPajek(text *bufio.Reader) (*listing, error) {
	p := &pajek{listing: listing{value: &textColumn{name: "weight"}, decimalPoint: true}, job: j, labels: map[int]string{}}
	lines := 0
	err := eachLine(text, func(line int, text []byte) error {
		if lines = line; len(text) == 0 || text[0] == '%' || text[0] == '#' {
			return nil
		}
		if p.words = splitFields(p.words, text); text[0] == '*' {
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
	l := &p.listing
	if l.names = serialNames(p.nodes); p.firstMode > 0 {
		l.setSides(p.firstMode)
		if err := l.checkSides(); err != nil {
			return nil, err
		}
	}
	if len(p.labels) > 0 {
		l.attributes = []graph.Attribute{{Name: "label", Texts: serialNames(p.nodes)}}
		for node, label := range p.labels {
			l.attributes[0].Texts[node-1] = label
		}
	}
	if p.isMatrix {
		l.hint = "the matrix is not symmetric"
	}
	l.dropOnes()
	return l, j.nameNodes(l)
}

func (p *pajek) startSection(line int) error {
	if err := p.endMatrix(line); err != nil {
		return err
	}
	switch name := strings.ToLower(string(p.words[0][1:])); {
	case name == "network" && p.headerLine > 0:
		return errSecondGraph(line)
	case name == "vertices" && p.headerLine == 0:
		if !parseCounts(p.words[1:], &p.nodes) || len(p.words) > 2 && (!parseCounts(p.words[2:], &p.firstMode) || p.firstMode > p.nodes) {
			return errorAt(line, "*Vertices needs their number, and for two modes the number in the first")
		}
		p.section, p.headerLine = name, line
		return checkSize(line, p.nodes, 0)
	case isAmong(name, " arcs edges arcslist edgeslist matrix "):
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
	if !parseCounts(p.words[word:], &n) || n < 1 || n > p.nodes {
		return 0, errorAt(line, "%.40q is not the number of one of the %d vertices", p.words[word], p.nodes)
	}
	return int32(n - 1), nil
}

func (p *pajek) readLine(line int, text []byte) error {
	switch p.section {
	case "":
		return errors.New("a Pajek file starts with *Vertices; name the file's format with --format")
	case skippedSection:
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
			p.labels[int(from)+1] = pajekLabel(bytes.TrimSpace(text[len(p.words[0]):]), p.words[1])
		}
		return nil
	}
	way, weight, last := undirected, []byte("1"), 1
	if strings.HasPrefix(p.section, "arcs") {
		way = directed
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
		if p.entries++; from == to && isZero(cell) {
			continue
		}
		if err := p.job.addEntry(&p.listing, line, from, to, cell); err != nil {
			return err
		}
	}
	p.directions = append(p.directions, make([]direction, len(p.edges)-len(p.directions))...)
	return nil
}
