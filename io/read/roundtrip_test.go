package read

import (
	"bytes"
	"encoding/csv"
	"flag"
	"fmt"
	"html"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/netfit/netfit/graph"
)

func gzipped(data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write(data)
	_ = w.Close()
	return b.Bytes()
}

func zstdPacked(data []byte) []byte {
	w, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	return w.EncodeAll(data, nil)
}

func workbook(sheets ...[][]any) []byte {
	book := excelize.NewFile()
	for i, rows := range sheets {
		name := fmt.Sprint("Sheet", i+1)
		_, _ = book.NewSheet(name)
		for r, cells := range rows {
			_ = book.SetSheetRow(name, fmt.Sprint("A", r+1), &cells)
		}
	}
	b, _ := book.WriteToBuffer()
	return b.Bytes()
}

type parquetEdge struct {
	Source string  `parquet:"source,dict"`
	Target string  `parquet:"target,snappy"`
	Weight float64 `parquet:"weight,optional"`
}

// sample is a small valued graph that writes itself in each format.
type sample struct{ graph.EdgeList }

// edges writes each edge by a format that takes the ends' names, the value and the ends' numbers from 1.
func (s sample) edges(format string, escape func(string) string) (text string) {
	for i, e := range s.Edges {
		text += fmt.Sprintf(format, escape(s.Names[e.From]), escape(s.Names[e.To]), s.Values.Numbers[i], e.From+1, e.To+1)
	}
	return text
}

// nodes writes each node by a format that takes its name and its number from 1.
func (s sample) nodes(format string, escape func(string) string) (text string) {
	for i, name := range s.Names {
		text += fmt.Sprintf(format, escape(name), i+1)
	}
	return text
}

func (s sample) delimited(comma rune, mark string) []byte {
	var b bytes.Buffer
	w := csv.NewWriter(&b)
	w.Comma, w.UseCRLF = comma, comma == ';'
	_ = w.Write([]string{"Source", "Target", "Weight"})
	for i, e := range s.Edges {
		_ = w.Write([]string{s.Names[e.From], s.Names[e.To], strings.Replace(strconv.FormatFloat(s.Values.Numbers[i], 'f', 2, 64), ".", mark, 1)})
	}
	w.Flush()
	return b.Bytes()
}

func (s sample) tables() map[string][]byte {
	rows, records := [][]any{{"from", "to", "weight"}}, []parquetEdge{}
	matrix := make([][]any, len(s.Names)+1)
	matrix[0] = []any{nil}
	for i, name := range s.Names {
		matrix[0], matrix[i+1] = append(matrix[0], name), append([]any{name}, make([]any, len(s.Names))...)
	}
	for i, e := range s.Edges {
		r := parquetEdge{s.Names[e.From], s.Names[e.To], s.Values.Numbers[i]}
		rows, records = append(rows, []any{r.Source, r.Target, r.Weight}), append(records, r)
		matrix[e.From+1][e.To+1] = r.Weight
	}
	var columns bytes.Buffer
	_ = parquet.Write(&columns, records)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(s.delimited('\t', "."))
	return map[string][]byte{
		"csv": s.delimited(',', "."), "semicolon": s.delimited(';', ","), "bar": s.delimited('|', "."), "space": s.delimited(' ', "."), "utf16": utf16,
		"gz": gzipped(s.delimited(',', ",")), "zst": zstdPacked(s.delimited('\t', ",")),
		"xlsx": workbook(rows), "matrix": workbook(matrix), "parquet": columns.Bytes(),
	}
}

// documents returns the formats that name nodes, and those that only number them.
func (s sample) documents() (named, numbered map[string]string) {
	pick := func(ifDirected, ifNot string) string {
		return map[bool]string{true: ifDirected, false: ifNot}[s.Directed]
	}
	xml, way := html.EscapeString, pick("directed", "undirected")
	backslash, entity := strings.NewReplacer(`"`, `\"`).Replace, strings.NewReplacer(`"`, "&#34;").Replace
	named = map[string]string{
		"graphml": `<graphml><key id="w" for="edge" attr.name="weight"/><graph edgedefault="` + way + `">` + s.nodes(`<node id="%[1]s"/>`, xml) +
			s.edges(`<edge source="%[1]s" target="%[2]s"><data key="w">%[3]v</data></edge>`, xml) + "</graph></graphml>",
		"gexf": `<gexf><graph defaultedgetype="` + way + `"><nodes>` + s.nodes(`<node id="%[2]d" label="%[1]s"/>`, xml) + "</nodes><edges>" +
			s.edges(`<edge source="%[4]d" target="%[5]d" weight="%[3]v"/>`, xml) + "</edges></graph></gexf>",
		"gml": "graph [ directed " + pick("1", "0") + s.nodes("\nnode [ id %[2]d label \"%[1]s\" ]", xml) +
			s.edges("\nedge [ source %[4]d target %[5]d weight %[3]v ]", xml) + "]",
		"dot": pick("digraph", "graph") + " {" + s.edges(`"%[1]s" `+pick("->", "--")+` "%[2]s" [weight=%[3]v];`, backslash) + "}",
		"net": fmt.Sprintln("*Vertices", len(s.Names)) + s.nodes("%[2]d \"%[1]s\"\n", entity) + pick("*Arcs\n", "*Edges\n") + s.edges("%[4]d %[5]d %[3]v\n", entity),
	}
	numbered = map[string]string{
		"konect": pick("% asym", "% sym") + " weighted\n" + s.edges("%[4]d %[5]d %[3]v\n", xml),
		"mtx": "%%MatrixMarket matrix coordinate real " + pick("general\n", "symmetric\n") + fmt.Sprintln(len(s.Names), len(s.Names), len(s.Edges)) +
			s.edges(pick("%[4]d %[5]d %[3]v\n", "%[5]d %[4]d %[3]v\n"), xml),
	}
	if !s.Directed {
		lines := make([]string, len(s.Names))
		for i, e := range s.Edges {
			lines[e.From] += fmt.Sprint(" ", e.To+1, " ", s.Values.Numbers[i])
			if e.From != e.To {
				lines[e.To] += fmt.Sprint(" ", e.From+1, " ", s.Values.Numbers[i])
			}
		}
		numbered["f.graph"] = fmt.Sprintln(len(s.Names), len(s.Edges), 1) + strings.Join(lines, "\n")
	}
	return named, numbered
}

// drawSample makes a connected graph. A directed one has a pair both ways, so that tables need no flag.
func drawSample(t *rapid.T) sample {
	name := rapid.OneOf(rapid.StringMatching(`[0-9]{1,12}`), rapid.StringMatching(`[a-cé=<&"'-]([a-c ,;|#"語]{0,12}[a-c"])?`))
	s := sample{graph.EdgeList{
		Directed: rapid.Bool().Draw(t, "directed"), Values: &graph.Column{},
		Names: rapid.SliceOfNDistinct(name, 3, 8, rapid.ID).Draw(t, "names"),
	}}
	for to := range int32(len(s.Names)) {
		for from := range int32(len(s.Names)) {
			needed := to == from+1 || s.Directed && from == 1 && to == 0
			if needed || (s.Directed || from <= to) && rapid.Bool().Draw(t, "edge") {
				s.Edges = append(s.Edges, graph.Edge{From: from, To: to})
				s.Values.Numbers = append(s.Values.Numbers, float64(len(s.Edges))+0.25*float64(rapid.IntRange(1, 3).Draw(t, "quarters")))
			}
		}
	}
	return s
}

func TestWrittenGraphsReadBack(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "40", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value)
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		s := drawSample(r)
		check := func(name, text string) {
			want, _ := graph.New(s.EdgeList)
			g, _, err := From(t.Context(), strings.NewReader(text), name, Options{})
			if err != nil {
				r.Fatalf("%v\n%.500q", err, text)
			}
			if describe(g) != describe(want) {
				r.Fatalf("%s: %.500q\n got %s\nwant %s", name, text, describe(g), describe(want))
			}
		}
		for name, data := range s.tables() {
			check(name, string(data))
		}
		named, numbered := s.documents()
		for name, text := range named {
			check(name, text)
		}
		s.Names = serialNames(len(s.Names))
		for name, text := range numbered {
			check(name, text)
		}
	})
}
