package export

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/sbm"
)

// document is an XML file being written, with what both formats put in it.
type document struct {
	out   *bufio.Writer
	err   error
	graph *graph.Graph
	// labels and ids hold each node's name and id, escaped.
	labels, ids            []string
	nodeFields, edgeFields []field
}

// newDocument takes the names as ids, unless one has a character that the format bars from them.
func newDocument(w io.Writer, r *sbm.Result, barred func(rune) bool) *document {
	g := cmp.Or(r.Given, r.Graph)
	d := &document{
		out:        bufio.NewWriterSize(w, 1<<16),
		graph:      g,
		labels:     make([]string, g.NodeCount()),
		nodeFields: nodeFields(r),
		edgeFields: edgeFields(g),
	}
	for node := range d.labels {
		d.labels[node] = escape(g.Name(node))
	}
	d.ids = d.labels
	if !namesCanBeIDs(g, barred) {
		d.ids = make([]string, g.NodeCount())
		for node := range d.ids {
			d.ids[node] = "n" + strconv.Itoa(node)
		}
	}
	d.put(xml.Header)
	return d
}

// put writes markup. The buffer keeps its first error, which d.err repeats.
func (d *document) put(parts ...string) {
	for _, part := range parts {
		_, d.err = d.out.WriteString(part)
	}
}

func (d *document) direction() string {
	if d.graph.Directed() {
		return "directed"
	}
	return "undirected"
}

// namesCanBeIDs reports whether the names are distinct and have no barred character.
func namesCanBeIDs(g *graph.Graph, barred func(rune) bool) bool {
	for node := range g.NodeCount() {
		name := g.Name(node)
		if name == "" || strings.ContainsFunc(name, barred) {
			return false
		}
		if g.Side(node) == 1 {
			if _, twice := g.Find(name, 0); twice {
				return false
			}
		}
	}
	return true
}

// outsideToken reports a character that may be barred from an NMTOKEN, which a GraphML id must be.
// Validators differ on those past ASCII.
func outsideToken(c rune) bool {
	return c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune(".-_:", c)
}

// lostInXML reports whether escape writes a character as U+FFFD.
func lostInXML(c rune) bool {
	return c < ' ' && c != '\t' && c != '\n' && c != '\r' || c >= 0xFFFD && c <= 0xFFFF
}

// escape makes text safe both as an element's content and as an attribute's value.
func escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder never fails
	return escaped.String()
}
