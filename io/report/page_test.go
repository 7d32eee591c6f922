package report

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-rod/rod"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/sbm"
)

func TestPageInBrowser(t *testing.T) {
	browser := startBrowser(t)
	for name, test := range map[string]func(*testing.T, *rod.Browser){
		"hostile names": testHostileNames,
		"policy":        testPolicy,
		"matrix":        testMatrix,
		"large graph":   testLargeGraph,
		"hierarchy":     testHierarchy,
		"real fits":     testRealFits,
		"odd results":   testOddResults,
	} {
		t.Run(name, func(t *testing.T) { test(t, browser) })
	}
}

// wantFigures checks which figures a page has, and that none shows a value gone wrong.
func (p *tab) wantFigures(ids ...string) {
	p.t.Helper()
	if got := p.MustEval(`() => [...document.querySelectorAll("figure")].map(f => f.id).join(" ")`).Str(); got != strings.Join(ids, " ") {
		p.t.Errorf("the figures are %q, want %q", got, ids)
	}
	p.wantSoundValues()
}

func (p *tab) wantSoundValues() {
	p.t.Helper()
	if wrong := p.MustEval(`() => document.querySelector("main").innerHTML.match(/(NaN|Infinity|undefined|\[object).{0,80}/)?.[0] ?? ""`).Str(); wrong != "" {
		p.t.Errorf("the page shows %s", wrong)
	}
}

func testHostileNames(t *testing.T, browser *rod.Browser) {
	page := open(t, browser, hostileResult(t), Options{Title: hostileNames[1], Reading: hostileNames})
	figures := []string{"network", "matrix", "block-graph", "sizes", "pairs", "intervals", "coefficients", "attribute-1", "description-length"}
	page.wantFigures(figures...)
	page.wantText("h1", hostileNames[1])
	for _, name := range hostileNames {
		if found := page.search(name); len(found) == 0 || found[0] != name {
			t.Errorf("a search for %q found %q", name, found)
		}
	}
	if found := page.search(" ZOE"); !slices.Equal(found, hostileNames[9:]) {
		t.Errorf("a search without case or accent found %q", found)
	}
	if found := page.search("nobody"); found != nil {
		t.Errorf("a search for a stranger found %q", found)
	}
	page.MustElement("#pairs select").MustSelect(hostileNames[1])
	page.wantText("#intervals text", hostileNames[1][:20])

	var saved []string
	for _, id := range figures {
		saved = append(saved, page.saveFigure(id)...)
	}
	for _, name := range hostileNames {
		if !strings.Contains(strings.Join(saved, "|"), name) {
			t.Errorf("the saved figures lack %q", name)
		}
	}
	if page.MustEval(`() => "hacked" in window || document.querySelector("img, main script, main a") !== null`).Bool() {
		t.Error("a name became markup")
	}
}

// testPolicy also shows that the tab notices faults.
func testPolicy(t *testing.T, browser *rod.Browser) {
	page := open(t, browser, hostileResult(t), Options{})
	page.MustEval(`() => new Promise(done => {
		document.addEventListener("securitypolicyviolation", () => done());
		document.body.append(Object.assign(document.createElement("script"), {text: "window.hacked = 1"}));
	})`)
	if faults := page.takeFaults(); len(faults) != 1 || page.MustEval(`() => "hacked" in window`).Bool() {
		t.Errorf("a foreign script was not refused: %q", faults)
	}
}

func testMatrix(t *testing.T, browser *rod.Browser) {
	list := graph.EdgeList{
		Directed: true,
		Names:    []string{"a", "b", "c", "d"},
		Edges:    []graph.Edge{{From: 2, To: 0}, {From: 2, To: 1}, {From: 3, To: 3}, {From: 1, To: 3}},
	}
	page := open(t, browser, resultOf(build(t, list), []int32{0, 1, 0, 1}), Options{})
	// By block and then by degree, the rows and columns are c, a, d, b.
	page.wantText("#matrix text", "c|a|d|b")
	got := page.MustEval(`() => document.querySelector("#matrix [shape-rendering] path").getAttribute("d").match(/\d+ \d+/g).sort().join()`).Str()
	if want := "1 0,2 2,2 3,3 0"; got != want {
		t.Errorf("the filled columns and rows are %s, want %s", got, want)
	}
}

func testLargeGraph(t *testing.T, browser *rod.Browser) {
	g, truth := planted.Spec{Nodes: 60_000, Blocks: 1_500, Degree: 5, Noise: 0.2, Tail: 2}.Graph()
	page := open(t, browser, resultOf(g, truth), Options{})
	page.wantFigures("matrix", "block-graph", "sizes", "pairs", "intervals", "description-length")
	page.wantText("#search .note", "covers the 50,000 leading nodes of 60,000")
	page.wantText("#matrix figcaption", "sample of 50,000")
	hub := int(largestFirst(g.NodeCount(), g.Degree)[0])
	page.search(g.Name(hub))
	page.wantText("#search tbody tr:first-child td", g.Name(hub)+"|"+strconv.Itoa(g.Degree(hub))+"|"+strconv.Itoa(int(truth[hub]))+"|100%")
	page.MustElement("#blocks button").MustClick()
	if rows := len(page.texts("#blocks tbody tr")); rows != 70 {
		t.Errorf("the table of blocks grew to %d rows, want 70", rows)
	}
}

func testHierarchy(t *testing.T, browser *rod.Browser) {
	r := resultOf(build(t, numbered(20, func(from, to int) bool { return from/4 == to/4 })), runsOf(20, 4))
	r.Parents = [][]int32{{0, 1, 2, 1, 0}, {0, 1, 0}}
	page := open(t, browser, r, Options{})
	page.wantFigures("network", "matrix", "block-graph", "sizes", "tree", "pairs", "intervals", "description-length")
	page.wantText("#summary", "The blocks form 3 groups, which form 2 groups.")
	page.wantText("#tree text", "0|4|2|1|3|5 blocks|0|2|1|level 1: 3 groups|0|1|level 2: 2 groups|20 nodes")
}

func testRealFits(t *testing.T, browser *rod.Browser) {
	for _, c := range []struct {
		file    string
		reading read.Options
		options sbm.Options
		// figure must show text.
		figure, text string
	}{
		{"football.csv", read.Options{Nodes: "../../testdata/football-groups.csv"}, sbm.Options{Nested: true}, "attribute-1", "block 0"},
		{"lesmis.csv", read.Options{}, sbm.Options{}, "matrix", "weight"},
		{"lesmis.csv", read.Options{}, sbm.Options{Structure: sbm.None, Blocks: 2}, "intervals", "within 0"},
		{"karate.csv", read.Options{}, sbm.Options{Structure: sbm.Assortative, Blocks: 2}, "block-graph", "inside"},
		{"dolphins.csv", read.Options{Directed: true}, sbm.Options{Structure: sbm.Plain, Blocks: 3}, "pairs", "probability"},
		{"adjnoun.csv", read.Options{Bipartite: true}, sbm.Options{SideBlocks: [2]int{2, 2}}, "matrix", "second-side nodes"},
	} {
		g, _, err := read.File(t.Context(), "../../testdata/"+c.file, c.reading)
		if err != nil {
			t.Fatal(err)
		}
		r, err := sbm.Fit(t.Context(), g, c.options)
		if err != nil {
			t.Fatal(err)
		}
		page := open(t, browser, r, Options{})
		page.wantSoundValues()
		page.wantText("#"+c.figure+" text", c.text)
		page.search(g.Name(0))
		page.wantText("#search tbody tr:first-child td", g.Name(0)+"|")
	}
}

func testOddResults(t *testing.T, browser *rod.Browser) {
	edge := resultOf(build(t, numbered(2, func(int, int) bool { return true })), runsOf(2, 2))
	edge.GradientNorms = []float64{0, 0}
	open(t, browser, edge, Options{}).wantFigures("network", "matrix", "description-length")

	// An empty block, an unbounded interval, unknown values and an estimator that failed.
	list := numbered(6, func(from, to int) bool { return to == from+1 })
	list.Values = &graph.Column{Numbers: []float64{math.NaN(), -1, 0, 1e300, 2}}
	r := resultOf(build(t, list), []int32{0, 0, 0, 2, 2, 2})
	r.Values, r.Converged, r.GradientNorms = &sbm.ValueModel{}, false, []float64{1, math.Inf(1), math.NaN()}
	r.Pairs[0].Estimate = sbm.Estimate{Upper: math.Inf(1)}
	page := open(t, browser, r, Options{})
	page.wantFigures("network", "matrix", "block-graph", "sizes", "pairs", "intervals", "description-length", "convergence")
	page.wantText("#convergence", "did not converge")
	page.wantText("#intervals text", "0 (0 to ∞)")
}
