package report

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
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

func TestKinds(t *testing.T) {
	for name, c := range map[string]struct {
		joined func(from, to int) bool
		want   []kind
		words  string
	}{
		"two cliques and a bridge": {
			func(from, to int) bool { return from/5 == to/5 || from == 4 && to == 5 },
			[]kind{community, community}, "Both are communities (close-knit). Of the edges, 95% stay within a block, against 50%",
		},
		"a clique with leaves": {
			func(from, to int) bool { return to < 5 || to == from+5 },
			[]kind{core, periphery}, "Of these, 1 is a core (a dense centre for another block) and 1 is a periphery",
		},
		"two sides": {
			func(from, to int) bool { return from/5 != to/5 },
			[]kind{side, side}, "Of the edges, 0% stay within a block, against 50%",
		},
		"a clique and loners": {
			func(_, to int) bool { return to < 5 },
			[]kind{community, isolated}, "1 has no edges",
		},
	} {
		r := resultOf(build(t, numbered(10, c.joined)), runsOf(10, 5))
		var got []kind
		for _, b := range describeBlocks(r) {
			got = append(got, b.kind)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: kinds %v, want %v", name, got, c.want)
		}
		if summary := summarise(r, describeBlocks(r), Options{}); !strings.Contains(summary, c.words) {
			t.Errorf("%s: the summary lacks %q:\n%s", name, c.words, summary)
		}
	}
}

func TestTinyPartnerMakesNoPeriphery(t *testing.T) {
	ring := block{nodes: 80, ends: 170, innerEdges: 80, partnerEdges: 10}
	pair := block{nodes: 2, ends: 12, innerEdges: 1, partnerEdges: 10}
	if got := classify(ring, pair, false); got != community {
		t.Errorf("a block with 94%% of its edge ends inside has kind %v", got)
	}
}

func TestPartnerCountsBothDirections(t *testing.T) {
	blocks := make([]block, 3)
	countEdges([]sbm.Pair{
		{From: 0, To: 1, Parameter: "affinity", Edges: 5},
		{From: 0, To: 1, Parameter: "mean", Edges: 5},
		{From: 0, To: 2, Parameter: "affinity", Edges: 3},
		{From: 2, To: 0, Parameter: "affinity", Edges: 4},
	}, blocks)
	if b := blocks[0]; b.partner != 2 || b.partnerEdges != 7 {
		t.Errorf("block 0 shares %d edges with its partner %d, want 7 with 2", b.partnerEdges, b.partner)
	}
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
		data := extract(r, describeBlocks(r))
		var got, want []string
		for ends := range slices.Chunk(unpack(data.Edges.Ends), 2) {
			got = append(got, data.Nodes.Names[ends[0]]+" "+data.Nodes.Names[ends[1]])
		}
		for _, e := range g.Edges() {
			want = append(want, g.Name(int(e.From))+" "+g.Name(int(e.To)))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("directed %v: edges differ:\n%s", directed, diff)
		}
		nodes := slices.Collect(slices.Chunk(unpack(data.Nodes.Keys), 3))
		if !slices.IsSortedFunc(nodes, func(a, b []int) int { return (a[1]-b[1])*g.EdgeCount() + b[0] - a[0] }) {
			t.Errorf("directed %v: nodes are not in order of block and falling degree", directed)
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

	data := extract(r, describeBlocks(r))
	if len(data.Nodes.Names) != maxListedNodes || !slices.Contains(data.Nodes.Names, g.Name(doubtful)) {
		t.Errorf("%d nodes are listed; want %d with the least certain among them", len(data.Nodes.Names), maxListedNodes)
	}
	listed := make([]int, blocks)
	for node := range slices.Chunk(unpack(data.Nodes.Keys), 3) {
		listed[node[1]]++
	}
	if slices.Min(listed) < leadersPerBlock {
		t.Errorf("a block has only %d listed nodes", slices.Min(listed))
	}

	// The sample must have the graph's own share of edges within blocks.
	inner, sampledInner := 0, 0
	for _, b := range describeBlocks(r) {
		inner += b.innerEdges
	}
	for ends := range slices.Chunk(unpack(data.Edges.Ends), 2) {
		if ends[0]/(nodes/blocks) == ends[1]/(nodes/blocks) {
			sampledInner++
		}
	}
	if got, want := float64(sampledInner)/maxEdges, float64(inner)/float64(g.EdgeCount()); math.Abs(got-want) > 0.01 {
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

func TestAttributes(t *testing.T) {
	const nodes = 120
	r := resultOf(build(t, numbered(nodes, func(from, to int) bool { return to == from+1 })), runsOf(nodes, nodes/2))
	for name, c := range map[string]struct {
		text   func(node int) string
		labels []string
		counts []int
	}{
		"categories": {
			func(node int) string { return []string{"a", "", "b", "b"}[node/30] },
			[]string{"b", "a"}, []int{0, 30, 0, 30, 60, 0, 0, 0},
		},
		"measurements": {
			func(node int) string { return fmt.Sprint(float64(node) / 2) },
			[]string{"≤ 10", "≤ 20", "≤ 30", "≤ 40", "≤ 50", "> 50"}, []int{21, 20, 19, 0, 0, 0, 0, 0, 0, 0, 1, 20, 20, 19, 0, 0},
		},
		"names": {func(node int) string { return fmt.Sprint("name ", node) }, nil, nil},
		"empty": {func(int) string { return "" }, nil, nil},
	} {
		attribute := graph.Attribute{Name: name}
		for node := range nodes {
			attribute.Texts = append(attribute.Texts, c.text(node))
		}
		if got := tabulate(attribute, r); !slices.Equal(got.Labels, c.labels) || !slices.Equal(unpack(got.Counts), c.counts) {
			t.Errorf("%s: got %q %v, want %q %v", name, got.Labels, unpack(got.Counts), c.labels, c.counts)
		}
	}
}

func TestUsersTextMakesNoMarkup(t *testing.T) {
	opts := Options{Title: hostileNames[0], Reading: hostileNames, Notes: hostileNames}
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
