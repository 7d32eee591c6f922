package report

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/sbm"
)

// hostileNames would break out of HTML, JSON, SVG or the page's template if they were not kept as text.
var hostileNames = []string{
	`</script><script>window.hacked=1</script>`,
	`<img src="missing.png" onerror="window.hacked=1">`,
	`</title></text><a href="javascript:window.hacked=1">`,
	`<!--<script>`,
	`]]>&amp;"'\`,
	`<%data%>`,
	`=SUM(A1)`,
	`__proto__`,
	"line\u2028break\u202Eright to left",
	"Zoë 名前 🙂",
}

// resultOf returns a result with the given blocks, every node sure of its own.
func resultOf(g *graph.Graph, blocks []int32) *sbm.Result {
	r := &sbm.Result{
		Graph: g, Block: blocks, Partition: blocks, Blocks: int(slices.Max(blocks)) + 1,
		Options: sbm.Options{Structure: sbm.DegreeCorrected}, Converged: true, DescriptionLength: 1234.5,
	}
	r.Shares = make([]sbm.Estimate, r.Blocks)
	r.Memberships.Starts = []uint32{0}
	for node, block := range blocks {
		m := &r.Memberships
		m.Starts, m.Blocks, m.Probabilities = append(m.Starts, uint32(node+1)), append(m.Blocks, uint16(block)), append(m.Probabilities, 1)
	}
	counts := map[[2]int]int{}
	for _, e := range g.Edges() {
		from, to := int(blocks[e.From]), int(blocks[e.To])
		if !g.Directed() && from > to {
			from, to = to, from
		}
		counts[[2]int{from, to}]++
	}
	for _, pair := range slices.SortedFunc(maps.Keys(counts), func(a, b [2]int) int { return cmp.Or(a[0]-b[0], a[1]-b[1]) }) {
		edges := float64(counts[pair])
		r.Pairs = append(r.Pairs, sbm.Pair{
			From: pair[0], To: pair[1], Parameter: "affinity", Edges: counts[pair],
			Estimate: sbm.Estimate{Value: edges, SE: 1, Lower: edges / 2, Upper: 2 * edges},
		})
	}
	return r
}

// numbered returns a list of n nodes, each named by its number, with the edges that joined accepts.
func numbered(n int, joined func(from, to int) bool) graph.EdgeList {
	var list graph.EdgeList
	for from := range n {
		list.Names = append(list.Names, strconv.Itoa(from))
		for to := from + 1; to < n; to++ {
			if joined(from, to) {
				list.Edges = append(list.Edges, graph.Edge{From: int32(from), To: int32(to)})
			}
		}
	}
	return list
}

// runsOf puts n nodes in blocks of the given size, in order.
func runsOf(n, size int) []int32 {
	blocks := make([]int32, n)
	for node := range blocks {
		blocks[node] = int32(node / size)
	}
	return blocks
}

func build(tb testing.TB, list graph.EdgeList) *graph.Graph {
	tb.Helper()
	g, err := graph.New(list)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

func fitted(tb testing.TB, g *graph.Graph, options sbm.Options) *sbm.Result {
	tb.Helper()
	r, err := sbm.Fit(tb.Context(), g, options)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func render(tb testing.TB, r *sbm.Result, opts Options) string {
	tb.Helper()
	var page bytes.Buffer
	if err := Write(&page, r, opts); err != nil {
		tb.Fatal(err)
	}
	return page.String()
}

// hostileResult has users' text in every place that a result can hold it.
func hostileResult(tb testing.TB) *sbm.Result {
	n := len(hostileNames)
	list := numbered(n, func(from, to int) bool { return from/5 == to/5 || to == from+5 })
	list.Names = hostileNames
	list.Values = &graph.Column{Name: hostileNames[0], Levels: []string{hostileNames[1], "bell\a"}}
	for i := range list.Edges {
		list.Values.Numbers = append(list.Values.Numbers, float64(i%2))
	}
	list.Attributes = []graph.Attribute{
		{Name: hostileNames[1], Texts: slices.Repeat(hostileNames[:2], n/2)},
		{Name: hostileNames[2], Texts: hostileNames},
	}
	r := resultOf(build(tb, list), runsOf(n, 5))
	r.Values = &sbm.ValueModel{Effects: make([]sbm.Effect, 1)}
	r.Values.Effects[0].Level, r.Values.Effects[0].Reference = "1", hostileNames[1]
	r.Coefficients = []sbm.Coefficient{{Name: hostileNames[2], Estimate: sbm.Estimate{Value: 1, Lower: 0.5, Upper: 1.5}}}
	r.Notes = hostileNames
	for i, p := range slices.Backward(r.Pairs) {
		p.Parameter = hostileNames[1]
		r.Pairs = slices.Insert(r.Pairs, i+1, p)
	}
	return r
}

func extracted(tb testing.TB, r *sbm.Result) *pageData {
	tb.Helper()
	data, err := extract(r, describeBlocks(r))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}
