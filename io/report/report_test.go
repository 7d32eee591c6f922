package report

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/sbm"
)

func unpack(column []byte) []int {
	var numbers []int
	for len(column) > 0 {
		n, size := binary.Uvarint(column)
		numbers, column = append(numbers, int(n)), column[size:]
	}
	return numbers
}

// unpackNodes returns the position, degree and block of each listed node, by its name.
func unpackNodes(c nodeColumns) map[string][3]int {
	nodes := map[string][3]int{}
	for keys, names := unpack(c.Keys), string(c.NameBytes); len(keys) > 0; keys = keys[4+2*keys[3]:] {
		nodes[names[:keys[0]]], names = [3]int{keys[1], keys[2], keys[4]}, names[keys[0]:]
	}
	return nodes
}

func unpackEdges(c edgeColumns) (edges []graph.Edge) {
	signed := func(step int) int32 { return int32(step>>1 ^ -(step & 1)) }
	var edge graph.Edge
	targets := unpack(c.Targets)
	for run := range slices.Chunk(unpack(c.Sources), 2) {
		edge.From += signed(run[0])
		for range run[1] {
			edge.To += signed(targets[len(edges)])
			edges = append(edges, edge)
		}
	}
	return edges
}

func TestSummaryWarns(t *testing.T) {
	r := resultOf(build(t, numbered(4, func(int, int) bool { return true })), runsOf(4, 4))
	if summary := summarise(r, describeBlocks(r), Options{}); strings.Contains(summary, "warning") {
		t.Errorf("a sound fit has a warning:\n%s", summary)
	}
	r.Converged, r.CutShort, r.Notes = false, true, []string{"A note."}
	summary := summarise(r, describeBlocks(r), Options{Notes: []string{"Advice."}, Reading: []string{"Read so."}})
	for _, want := range []string{"did not converge", "cut this fit short", "A note. Advice.", "Read so."} {
		if !strings.Contains(summary, want) {
			t.Errorf("the summary lacks %q:\n%s", want, summary)
		}
	}
}

func TestSmallGraphIsListedWhole(t *testing.T) {
	for _, directed := range []bool{false, true} {
		g, truth := planted.Spec{Nodes: 200, Blocks: 4, Degree: 8, Noise: 0.2, Directed: directed}.Graph()
		r := resultOf(g, truth)
		data := extracted(t, r)
		if diff := cmp.Diff(g.EdgeList().Edges, unpackEdges(data.Edges)); diff != "" {
			t.Errorf("directed %v: edges differ:\n%s", directed, diff)
		}
		nodes := slices.SortedFunc(maps.Values(unpackNodes(data.Nodes)), func(a, b [3]int) int { return a[0] - b[0] })
		if len(nodes) != 200 || !slices.IsSortedFunc(nodes, func(a, b [3]int) int { return (a[2]-b[2])*g.EdgeCount() + b[1] - a[1] }) {
			t.Errorf("directed %v: the %d nodes are not all there, in order of block and falling degree", directed, len(nodes))
		}
	}
}

func TestLargeGraphIsBounded(t *testing.T) {
	const nodes, blocks = 120_000, 3_000
	g, truth := planted.Spec{Nodes: nodes, Blocks: blocks, Degree: 6, Noise: 0.2, Tail: 2.5}.Graph()
	r := resultOf(g, truth)
	doubtful := nodes - 1
	for g.Degree(doubtful) != 1 {
		doubtful--
	}
	r.Memberships.Probabilities[doubtful] = 0.4
	if size := len(render(t, r, Options{})); size > 3<<20 {
		t.Errorf("the page has %d bytes", size)
	}

	data := extracted(t, r)
	byName := unpackNodes(data.Nodes)
	if _, ok := byName[g.Name(doubtful)]; len(byName) != maxListedNodes || !ok {
		t.Errorf("%d nodes are listed; want %d with the least certain among them", len(byName), maxListedNodes)
	}
	listed := make([]int, blocks)
	for _, node := range byName {
		listed[node[2]]++
	}
	if slices.Min(listed) < leadersPerBlock {
		t.Errorf("a block has only %d listed nodes", slices.Min(listed))
	}

	// The sample must have the graph's own share of edges within blocks.
	inner, sampledInner := 0, 0
	for _, b := range describeBlocks(r) {
		inner += b.innerEdges
	}
	for _, e := range unpackEdges(data.Edges) {
		if e.From/(nodes/blocks) == e.To/(nodes/blocks) {
			sampledInner++
		}
	}
	if got, want := float64(sampledInner)/sampledEdges, float64(inner)/float64(g.EdgeCount()); math.Abs(got-want) > 0.01 {
		t.Errorf("%.3f of the sampled edges are within blocks, and %.3f of all", got, want)
	}
}

func TestLongNamesAreBounded(t *testing.T) {
	const nodes = 30_000
	list := graph.EdgeList{Edges: []graph.Edge{{From: 0, To: 1}}}
	for node := range nodes {
		list.Names = append(list.Names, strconv.Itoa(node)+strings.Repeat("é", 300))
	}
	if size := len(render(t, resultOf(build(t, list), runsOf(nodes, nodes)), Options{})); size > 2<<20 {
		t.Errorf("the page has %d bytes", size)
	}
}

func TestLeastCertain(t *testing.T) {
	const nodes = 3 * leastCertainCount
	r := resultOf(build(t, numbered(nodes, func(from, to int) bool { return from > 0 && to == from+1 })), runsOf(nodes, nodes))
	want := make([]int32, nodes)
	for node := range nodes {
		rank := node * 7 % nodes
		r.Memberships.Probabilities[node], want[rank] = float32(rank)/nodes, int32(node)
	}
	// Node 0 has the lowest probability, but no edge.
	if diff := cmp.Diff(want[1:leastCertainCount+1], leastCertain(r)); diff != "" {
		t.Error(diff)
	}
}

func TestAttributesShareTheRoom(t *testing.T) {
	const nodes = 45_000
	list := graph.EdgeList{Edges: []graph.Edge{{From: 0, To: 1}}}
	for node := range nodes {
		list.Names = append(list.Names, strconv.Itoa(node)+" of a rather long name")
	}
	for range maxAttributes {
		list.Attributes = append(list.Attributes, graph.Attribute{Texts: list.Names})
	}
	r := resultOf(build(t, list), runsOf(nodes, 100))
	tables := extracted(t, r).Attributes
	if size := len(render(t, r, Options{})); size > 5e6 || len(tables) != maxAttributes || tables[0].NodeTexts == nil {
		t.Errorf("the page has %d bytes and %d attributes", size, len(tables))
	}
}

func TestClasses(t *testing.T) {
	for name, c := range map[string]struct {
		text      func(node int) string
		labels    string
		ascending bool
		// counts ends with those of other values and of none.
		counts []int
	}{
		"categories": {func(node int) string { return []string{"a", "", "b", "b"}[node/30] }, "b|a", false, []int{60, 30, 0, 30}},
		"few numbers": {
			func(node int) string { return []string{"10", "9", "N/A", "10"}[node/30] },
			"9|10|N/A", true, []int{30, 60, 30, 0, 0},
		},
		"measurements, half of them N/A": {
			func(node int) string { return []string{fmt.Sprint(float64(node) / 8), "N/A"}[node%2] },
			"0 to 2.25|2.5 to 4.75|5 to 7.25|7.5 to 9.75|10 to 12.2|12.5 to 14.8", true, []int{10, 10, 10, 10, 10, 10, 60, 0},
		},
		"large numbers, half of them the same": {
			func(node int) string { return strconv.Itoa(1_700_000_000 + max(0, node-59)) },
			"1700000000|1700000001 to 1700000012|1700000013 to 1700000024|1700000025 to 1700000036|1700000037 to 1700000048|1700000049 to 1700000060",
			true, []int{60, 12, 12, 12, 12, 12, 0, 0},
		},
		"close numbers": {
			func(node int) string { return fmt.Sprintf("51.5000%d", 1+node%8) },
			"51.50001 to 51.50002|51.50003 to 51.50004|51.50005|51.50006|51.50007|51.50008", true, []int{30, 30, 15, 15, 15, 15, 0, 0},
		},
		"ages, each of three nodes": {
			func(node int) string { return strconv.Itoa(20 + node/3) },
			"20 to 26|27 to 33|34 to 40|41 to 47|48 to 53|54 to 59", true, []int{21, 21, 21, 21, 18, 18, 0, 0},
		},
		"names": {func(node int) string { return fmt.Sprint("name ", node) }, "", false, []int{120, 0}},
		"empty": {func(int) string { return "" }, "", false, []int{0, 120}},
	} {
		var texts []string
		for node := range 120 {
			texts = append(texts, c.text(node))
		}
		got := classifyValues(texts)
		counts := make([]int, len(got.labels)+2)
		for _, class := range got.ofNode {
			counts[class]++
		}
		if strings.Join(got.labels, "|") != c.labels || got.ascending != c.ascending || !slices.Equal(counts, c.counts) {
			t.Errorf("%s: got %q, ascending %v, %v", name, got.labels, got.ascending, counts)
		}
	}
}

func TestUsersTextMakesNoMarkup(t *testing.T) {
	opts := Options{Title: hostileNames[0], Command: hostileNames[0], Reading: hostileNames, Notes: hostileNames}
	page := render(t, hostileResult(t), opts)
	for markup, want := range map[string]int{"<script": 2, "</script": 2, "<img": 0, "<!--": 0, "</title": 1} {
		if got := strings.Count(page, markup); got != want {
			t.Errorf("%s stands %d times in the page, want %d", markup, got, want)
		}
	}
	if page != render(t, hostileResult(t), opts) {
		t.Error("two runs gave different pages")
	}
}

func TestErrors(t *testing.T) {
	if Write(io.Discard, &sbm.Result{}, Options{}) == nil {
		t.Error("a result without a graph gave no error")
	}
	reader, closed := io.Pipe()
	reader.Close()
	if err := Write(closed, hostileResult(t), Options{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failing writer gave %v", err)
	}
}

func TestTemplateIsCurrent(t *testing.T) {
	hash := sha256.New()
	err := filepath.WalkDir("assets", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		content, err := os.ReadFile(path)
		hash.Write(content)
		return err
	})
	if err != nil || !strings.Contains(pageTemplate, fmt.Sprintf("assets %.8x", hash.Sum(nil))) {
		t.Errorf("template.html was not made from these assets; run `npm ci && go generate` (%v)", err)
	}
}
