package read

import (
	"archive/zip"
	"bytes"
	"io"
	"runtime/metrics"
	"strings"
	"testing"

	"github.com/netfit/netfit/graph"
)

func allocated() uint64 {
	total := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(total)
	return total[0].Value.Uint64()
}

// survive reads any bytes. It must end in a graph or in one line of error, in bounded memory.
func survive(t *testing.T, data []byte, format string, switches uint8) {
	options := Options{
		Format: format, Threads: 1, Directed: switches&1 != 0, Bipartite: switches&2 != 0, KeepZeros: switches&4 != 0,
		Repeats: []string{"", "keep", "sum", "merge"}[switches>>3&3], TextValues: switches&32 != 0,
	}
	if switches&64 != 0 {
		options.Covariates = []string{"3"}
	}
	before := allocated()
	g, _, err := From(t.Context(), bytes.NewReader(data), "f", options)
	if used := allocated() - before; used > 512<<20+2000*uint64(len(data)) {
		t.Errorf("%d bytes of input took %d MB", len(data), used>>20)
	}
	switch {
	case err != nil && (strings.Contains(err.Error(), "\n") || strings.HasPrefix(err.Error(), "f: graph: ")):
		t.Errorf("the error is not for users: %q", err)
	case err == nil && g.EdgeCount() == 0:
		t.Error("an empty graph passed")
	}
}

func fuzzFormat(f *testing.F, format string, seeds []fileCase) {
	f.Helper()
	for i, seed := range seeds {
		if len(seed.text) < 10000 {
			f.Add([]byte(seed.text), uint8(i/4))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, switches uint8) { survive(t, data, format, switches) })
}

func tableSeeds() []fileCase {
	return spellings("", "1 2\n2 3\n# x\n100 2000\n7 8\n9 10\n", "Title\n\nSource;Target;Type;Weight\r\n\"a\"\"\n\";b;Directed;1,5\r\nb;a;Mutual;2\r\n",
		"a b {'weight': 1, 'x': [2]}\n#c a {}\n", ",a,b,c\na,0,1,2\nb,1,0,0\nc,0,1,0\n", "\"x\" \"y\"\n\"1\" \"a\\\"\" \"b\"\n",
		"0,1,2\n"+ring(12, "%d,%d,2\n"), "id,when,a,b\n"+ring(12, "%[1]d,1/2/2020,%[1]d,%[2]d\n")+"(12 rows)\n",
		"node,side,block\na,0,1\nb,1,2\n", "\xff\xfea\x00\t\x00b\x00", string(gzipped([]byte("a|b|$1,000.5\n"))))
}

func tinySample() sample {
	return sample{graph.EdgeList{
		Names: []string{"a", "b", "7"}, Edges: []graph.Edge{{From: 0, To: 1}, {From: 1, To: 2}}, Values: &graph.Column{Numbers: []float64{2, 0.5}},
	}}
}

func FuzzTable(f *testing.F)        { fuzzFormat(f, "", tableSeeds()) }
func FuzzMatrix(f *testing.F)       { fuzzFormat(f, matrixFormat, tableSeeds()) }
func FuzzGraphML(f *testing.F)      { fuzzFormat(f, "graphml", graphMLCases()) }
func FuzzGEXF(f *testing.F)         { fuzzFormat(f, "gexf", gexfCases()) }
func FuzzGML(f *testing.F)          { fuzzFormat(f, "gml", gmlCases()) }
func FuzzDOT(f *testing.F)          { fuzzFormat(f, "dot", dotCases()) }
func FuzzPajek(f *testing.F)        { fuzzFormat(f, "pajek", pajekCases()) }
func FuzzMatrixMarket(f *testing.F) { fuzzFormat(f, "mtx", matrixMarketCases()) }
func FuzzMETIS(f *testing.F)        { fuzzFormat(f, "metis", metisCases()) }
func FuzzKONECT(f *testing.F)       { fuzzFormat(f, "konect", konectCases()) }
func FuzzLGL(f *testing.F)          { fuzzFormat(f, "lgl", lglCases()) }
func FuzzSIF(f *testing.F)          { fuzzFormat(f, "sif", sifCases()) }
func FuzzAdjacency(f *testing.F)    { fuzzFormat(f, "adjacency", adjacencyCases()) }

func FuzzDL(f *testing.F) { fuzzFormat(f, "dl", dlCases()) }

func FuzzGraphTool(f *testing.F) {
	fuzzFormat(f, graphToolFormat, spellings("", caseText(f, "graph-tool.gt"), caseText(f, "graph-tool-properties.gt")))
}

func FuzzParquet(f *testing.F) {
	fuzzFormat(f, parquetFormat, spellings("", string(tinySample().tables()["parquet"])))
}

// FuzzXLSX changes one part of a workbook, since a changed archive would only fail its checksum.
func FuzzXLSX(f *testing.F) {
	book := tinySample().tables()["xlsx"]
	archive, err := zip.NewReader(bytes.NewReader(book), int64(len(book)))
	if err != nil {
		f.Fatal(err)
	}
	parts := make([][]byte, len(archive.File))
	for i, file := range archive.File {
		r, _ := file.Open()
		if parts[i], _ = io.ReadAll(r); len(parts[i]) < 2000 {
			f.Add(parts[i], uint8(i))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, changed uint8) {
		var b bytes.Buffer
		w := zip.NewWriter(&b)
		for i, content := range parts {
			if i == int(changed)%len(parts) {
				content = data
			}
			part, _ := w.CreateHeader(&zip.FileHeader{Name: archive.File[i].Name})
			_, _ = part.Write(content)
		}
		_ = w.Close()
		survive(t, b.Bytes(), xlsxFormat, 0)
	})
}

func FuzzLabels(f *testing.F) {
	for _, seed := range tableSeeds() {
		f.Add(seed.text)
	}
	g, _ := mustRead(f, "a a\nb 1\n", Options{Bipartite: true})
	f.Fuzz(func(t *testing.T, text string) {
		path := writeFile(t, text)
		if labels, err := LabelFile(t.Context(), path, Options{Threads: 1}); err == nil {
			if blocks, _, err := labels.Blocks(g, ""); err == nil && len(blocks) != g.NodeCount() {
				t.Errorf("%d blocks for %d nodes", len(blocks), g.NodeCount())
			}
		}
		if with, _, err := From(t.Context(), strings.NewReader("a b\n"), "f", Options{Nodes: path, Threads: 1}); err == nil && with.EdgeCount() != 1 {
			t.Error("a table of nodes changed the edges")
		}
	})
}

// FuzzPairs reads the tables that go with a fit, and those of which only the roles are asked.
func FuzzPairs(f *testing.F) {
	for _, seed := range append(tableSeeds(), spellings("", ",,,weight\n", "from,to,layer,time\n1,2.0,a,2024-01-31\n")...) {
		f.Add(seed.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		options := Options{Layer: "layer", Time: "time", Fitted: &Windows{Span: "1d"}, IfPresent: true, Threads: 1}
		if list, err := PairFile(t.Context(), writeFile(t, text), options); err == nil && len(list.Lines) != len(list.Edges) {
			t.Errorf("%d lines for %d pairs", len(list.Lines), len(list.Edges))
		}
		if roles, err := FindRoles(t.Context(), strings.NewReader(text), "f", Options{FindLayer: true, Threads: 1}); err == nil && roles.Source == roles.Target {
			t.Errorf("both ends are column %d", roles.Source)
		}
	})
}
