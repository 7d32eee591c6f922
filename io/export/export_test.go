package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/sbm"
)

var (
	python = flag.String("python", "", "a Python with networkx and igraph, to read the exports back")
	update = flag.Bool("update", false, "rewrite the expected files in testdata")
)

// resultOf puts node i in block i mod 2 with probability 0.75.
func resultOf(t *testing.T, list graph.EdgeList) *sbm.Result {
	t.Helper()
	g, err := graph.New(list)
	if err != nil {
		t.Fatal(err)
	}
	r := &sbm.Result{Graph: g, Blocks: 2, Memberships: sbm.Memberships{Starts: []uint32{0}}}
	for node := range g.NodeCount() {
		m := &r.Memberships
		r.Block = append(r.Block, int32(node%2))
		m.Starts, m.Blocks, m.Probabilities = append(m.Starts, uint32(node+1)), append(m.Blocks, uint16(node%2)), append(m.Probabilities, 0.75)
	}
	return r
}

// examples has a loop, a repeated edge, a node without edges, and every kind of field.
func examples(t *testing.T) map[string]*sbm.Result {
	edges := []graph.Edge{{From: 1, To: 0}, {From: 1, To: 0}, {From: 2, To: 2}, {From: 2, To: 3}}
	valued := resultOf(t, graph.EdgeList{
		Names:  []string{"007", `<a href="x">&amp;'`, "two\nlines\t]]>", "Zoë 🙂", "=SUM(A1)"},
		Edges:  edges,
		Values: &graph.Column{Name: "rating", Numbers: []float64{-2, 1e-9, math.NaN(), 3}},
		Covariates: []graph.Column{
			{Name: "Weight", Numbers: []float64{1, 2, 3, 4}},
			{Name: "a<b", Numbers: []float64{0, 1, 1, 0}, Levels: []string{"x", "&"}},
		},
		Attributes: []graph.Attribute{
			{Name: "block", Texts: []string{"01", "", "<", "b", "c"}},
			{Name: "label", Texts: []string{"p", "q", "", "", ""}},
		},
	})
	valued.Parents = [][]int32{{1, 0}, {0, 1}}
	return map[string]*sbm.Result{
		"valued": valued,
		"directed": resultOf(t, graph.EdgeList{
			Directed: true, Names: []string{"a", "b", "c", "d"}, Edges: edges,
			Values: &graph.Column{Name: "sign", Numbers: []float64{0, 1, math.NaN(), 0}, Levels: []string{"friend", "foe"}},
		}),
		"two-sided": resultOf(t, graph.EdgeList{
			Names: []string{"1", "2", "1"}, Sides: []uint8{0, 0, 1}, Edges: []graph.Edge{{From: 0, To: 2}, {From: 1, To: 2}},
		}),
	}
}

func exported(t *testing.T, r *sbm.Result, format Format) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := Write(&file, r, format); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// TestFiles holds the output to files that TestPeersReadBack has passed.
func TestFiles(t *testing.T) {
	for name, r := range examples(t) {
		for _, format := range []Format{GraphML, GEXF} {
			path, got := filepath.Join("testdata", name+"."+string(format)), exported(t, r, format)
			if *update {
				if err := os.WriteFile(path, got, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), string(got)); diff != "" {
				t.Errorf("%s:\n%s", path, diff)
			}
		}
	}
}

// contents lists each node's name and block, and each edge's two names and its weight.
type contents struct {
	Directed     bool
	Nodes, Edges [][]string
}

func (c contents) sorted() contents {
	if !c.Directed {
		for _, ends := range c.Edges {
			slices.Sort(ends[:2])
		}
	}
	slices.SortFunc(c.Nodes, slices.Compare)
	slices.SortFunc(c.Edges, slices.Compare)
	return c
}

func contentsOf(g *graph.Graph, block func(node int) string) contents {
	c := contents{Directed: g.Directed()}
	for node := range g.NodeCount() {
		c.Nodes = append(c.Nodes, []string{g.Name(node), block(node)})
	}
	for edge, e := range g.Edges() {
		weight := ""
		if v := g.Values(); v != nil && v.Levels == nil && !math.IsNaN(v.Numbers[edge]) {
			weight = fmt.Sprintf("%.17e", v.Numbers[edge])
		}
		c.Edges = append(c.Edges, []string{g.Name(int(e.From)), g.Name(int(e.To)), weight})
	}
	return c.sorted()
}

func TestPeersReadBack(t *testing.T) {
	if *python == "" {
		t.Skip("needs -python")
	}
	results, given := examples(t), map[string]*graph.Graph{}
	for name, r := range results {
		given[name] = r.Graph
	}
	lesmis, _, err := read.File(t.Context(), "../../testdata/lesmis.csv", read.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, values := range []string{sbm.AutoValues, sbm.NoValues} {
		given[values] = lesmis
		if results[values], err = sbm.Fit(t.Context(), lesmis, sbm.Options{Values: values}); err != nil {
			t.Fatal(err)
		}
	}
	for name, r := range results {
		want := contentsOf(given[name], func(node int) string { return strconv.Itoa(int(r.Block[node])) })
		for _, peer := range []struct {
			reader string
			format Format
		}{{"networkx", GraphML}, {"networkx", GEXF}, {"igraph", GraphML}} {
			path := filepath.Join(t.TempDir(), name+"."+string(peer.format))
			if err := os.WriteFile(path, exported(t, r, peer.format), 0o600); err != nil {
				t.Fatal(err)
			}
			command := exec.Command(*python, "testdata/readback.py", peer.reader, path)
			command.Stderr = t.Output()
			output, err := command.Output()
			var got contents
			if err := errors.Join(err, json.Unmarshal(output, &got)); err != nil {
				t.Fatalf("%s, %v: %v", name, peer, err)
			}
			if diff := cmp.Diff(want, got.sorted()); diff != "" {
				t.Errorf("%s, %v:\n%s", name, peer, diff)
			}
		}
	}
}

func TestControlCharactersKeepNodesApart(t *testing.T) {
	r := resultOf(t, graph.EdgeList{Names: []string{"a\x01", "a\x02"}, Edges: []graph.Edge{{From: 0, To: 1}}})
	for _, format := range []Format{GraphML, GEXF} {
		if file := string(exported(t, r, format)); !strings.Contains(file, `source="n0" target="n1"`) || strings.ContainsAny(file, "\x01\x02") {
			t.Errorf("%s:\n%s", format, file)
		}
	}
}

func TestGraphMLIDsAreTokens(t *testing.T) {
	for name, id := range map[string]string{"w:Al-1.b_": "w:Al-1.b_", "New York": "n1", "a/b": "n1", "Zoë": "n1"} {
		r := resultOf(t, graph.EdgeList{Names: []string{"a", name}, Edges: []graph.Edge{{From: 0, To: 1}}})
		if got := regexp.MustCompile(`target="(.*?)"`).FindSubmatch(exported(t, r, GraphML)); string(got[1]) != id {
			t.Errorf("%q has the id %q, want %q", name, got[1], id)
		}
	}
}

func TestErrors(t *testing.T) {
	if format, err := FormatOf("my.graph/Fit.GEXF"); format != GEXF || err != nil {
		t.Errorf("got %q, %v", format, err)
	}
	if _, err := FormatOf("fit.gml"); err == nil || !strings.Contains(err.Error(), "fit.gml") {
		t.Errorf("an unknown extension gave %v", err)
	}
	r := examples(t)["valued"]
	if Write(io.Discard, r, "gml") == nil || Write(io.Discard, nil, GEXF) == nil {
		t.Error("an unknown format or a missing result gave no error")
	}
	reader, closed := io.Pipe()
	reader.Close()
	for _, format := range []Format{GraphML, GEXF} {
		if err := Write(closed, r, format); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: a failing writer gave %v", format, err)
		}
	}
}
