package report

import (
	"encoding/csv"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/io/result"
	"github.com/netfit/netfit/sbm"
)

var needBrowsers = flag.Bool("browsers", false, "fail, and do not skip, if a browser or the test's packages are missing")

// TestInBrowsers writes some pages, each beside its tables and its edges, and runs browser/page.test.js on them.
func TestInBrowsers(t *testing.T) {
	missing := (*testing.T).Skip
	if *needBrowsers {
		missing = (*testing.T).Fatal
	}
	if _, err := os.Stat("node_modules"); err != nil || testing.Short() {
		missing(t, "needs `npm ci` in io/report, and a run without -short")
	}
	dir := t.TempDir()
	for name, r := range samplePages(t) {
		writeSample(t, filepath.Join(dir, name), r)
	}
	for browser, programs := range map[string][]string{"chrome": {"chromium", "google-chrome"}, "firefox": {"firefox-esr", "firefox"}} {
		t.Run(browser, func(t *testing.T) {
			path, err := exec.LookPath(programs[0])
			if err != nil {
				path, err = exec.LookPath(programs[1])
			}
			if err != nil {
				missing(t, err)
			}
			t.Parallel()
			node := exec.CommandContext(t.Context(), "node", "browser/page.test.js")
			node.Env = append(os.Environ(), "REPORT_PAGES="+dir, "REPORT_BROWSER="+browser, "REPORT_PROGRAM="+path)
			output, err := node.CombinedOutput()
			if t.Log(string(output)); err != nil {
				t.Error(err)
			}
		})
	}
}

func writeSample(t *testing.T, dir string, r *sbm.Result) {
	g := r.Graph
	var nodes, edges strings.Builder
	if err := result.WriteNodes(t.Context(), &nodes, r); err != nil {
		t.Fatal(err)
	}
	records := [][]string{{"source", "target", "value", "layer"}}
	for i, e := range g.Edges() {
		value, layer := "", ""
		if g.Layers() != nil {
			layer = g.Layers().Levels[int(g.Layers().Numbers[i])]
		}
		if g.Values() != nil {
			value = fmt.Sprint(g.Values().Numbers[i])
		}
		records = append(records, []string{g.Name(int(e.From)), g.Name(int(e.To)), value, layer})
	}
	if err := csv.NewWriter(&edges).WriteAll(records); err != nil {
		t.Fatal(err)
	}
	opts := Options{Title: filepath.Base(dir), Command: hostileNames[0], Reading: hostileNames}
	err := os.Mkdir(dir, 0o700)
	if isFitted := r.Draws != nil; isFitted && err == nil {
		err = result.Save(t.Context(), dir, r, result.Options{})
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{"report.html": render(t, r, opts), "nodes.csv": nodes.String(), "edges.csv": edges.String()} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func samplePages(t *testing.T) map[string]*sbm.Result {
	huge, truth := planted.Spec{Nodes: 60_000, Blocks: 1_500, Degree: 5, Noise: 0.2, Tail: 2}.Graph()
	return map[string]*sbm.Result{
		"football":   fitted(t, readSample(t, "football.csv", read.Options{Nodes: "../../testdata/football-groups.csv"}), sbm.Options{}),
		"lesmis":     fitted(t, readSample(t, "lesmis.csv", read.Options{}), sbm.Options{Nested: true}),
		"active":     fitted(t, readSample(t, "lesmis.csv", read.Options{}), sbm.Options{}),
		"plain":      fitted(t, readSample(t, "dolphins.csv", read.Options{Directed: true}), sbm.Options{Structure: sbm.Plain, Blocks: 3}),
		"two-sided":  fitted(t, twoSidedGraph(t), sbm.Options{SideBlocks: [2]int{2, 2}}),
		"signed":     fitted(t, signedGraph(t), sbm.Options{Blocks: 3}),
		"covariates": fitted(t, covariateGraph(t), sbm.Options{Blocks: 1, Values: "gaussian"}),
		"attributes": attributeResult(t),
		"nested":     nestedResult(),
		"huge":       resultOf(huge, truth),
		"hostile":    hostileResult(t),
		"one-edge":   resultOf(build(t, numbered(2, func(int, int) bool { return true })), runsOf(2, 2)),
		"layered":    layeredResult(t),
		"timed":      timedResult(t),
		"mixed":      mixedResult(t),
		"topics":     fitted(t, twoSidedGraph(t), sbm.Options{Mixed: true, Blocks: 2}),
		"informed":   informedResult(t),
		"counted":    fitted(t, readSample(t, "lesmis.csv", read.Options{}), sbm.Options{Values: sbm.Multiplicities}),
		"odd":        oddResult(t),
	}
}

func readSample(t *testing.T, file string, options read.Options) *graph.Graph {
	g, _, err := read.File(t.Context(), "../../testdata/"+file, options)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func twoSidedGraph(t *testing.T) *graph.Graph {
	var text strings.Builder
	for person := range 20 {
		for event := range 30 {
			if person/10 == event/15 && (person+event)%4 > 0 || person == event+10 {
				fmt.Fprintf(&text, "person%d event%d\n", person, event)
			}
		}
	}
	g, _, err := read.From(t.Context(), strings.NewReader(text.String()), "events.txt", read.Options{Bipartite: true})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// signedGraph has three camps, two of them at odds, and ratings of which most tie at +1.
func signedGraph(t *testing.T) *graph.Graph {
	random := rand.New(rand.NewPCG(1, 2))
	list := numbered(27, func(int, int) bool { return random.Float64() < 0.7 })
	list.Directed, list.Values = true, &graph.Column{Name: "rating"}
	for i, e := range list.Edges {
		rating := 1.0
		if from, to := e.From/9, e.To/9; from == 0 && to == 1 {
			rating = -float64(6 + random.IntN(5))
		} else if from == to && random.Float64() < 0.7 {
			rating = float64(2 + random.IntN(9))
		}
		if list.Values.Numbers = append(list.Values.Numbers, rating); i%2 == 0 {
			list.Edges[i] = graph.Edge{From: e.To, To: e.From}
		}
	}
	return build(t, list)
}

// covariateGraph has a covariate in small units that adds 2.9 for each standard deviation, and one that adds 0.29.
func covariateGraph(t *testing.T) *graph.Graph {
	random := rand.New(rand.NewPCG(3, 4))
	list := numbered(40, func(int, int) bool { return true })
	list.Values, list.Covariates = &graph.Column{Name: "price"}, []graph.Column{{Name: "metres"}, {Name: "share"}}
	for range list.Edges {
		metres, share := 1e6*random.Float64(), random.Float64()
		list.Covariates[0].Numbers = append(list.Covariates[0].Numbers, metres)
		list.Covariates[1].Numbers = append(list.Covariates[1].Numbers, share)
		list.Values.Numbers = append(list.Values.Numbers, 1e-5*metres+share+random.NormFloat64())
	}
	return build(t, list)
}

func attributeResult(t *testing.T) *sbm.Result {
	const nodes, size = 240, 60
	list := numbered(nodes, func(from, to int) bool { return from/size == to/size && (from+to)%5 == 0 || to == from+size })
	list.Names[0], list.Names[1], list.Names[2] = "Søren Łukasz", "O'Neil-Straße", "Søren"
	for name, text := range []func(node int) string{
		func(node int) string { return strconv.Itoa(20 + node*node%17) },
		func(node int) string { return string(rune('a' + node*7%11)) },
		func(node int) string {
			return "The Department of Very Long Names, " + strings.Repeat("and more ", 9) + []string{"North", "South", "East"}[node/80]
		},
	} {
		attribute := graph.Attribute{Name: []string{"age", "letter", "department"}[name]}
		for node := range nodes {
			attribute.Texts = append(attribute.Texts, text(node))
		}
		list.Attributes = append(list.Attributes, attribute)
	}
	g, blocks := build(t, list), make([]int32, nodes)
	for i, name := range list.Names {
		node, _ := g.Find(name, 0)
		blocks[node] = int32(i / size)
	}
	return resultOf(g, blocks)
}

// nestedResult has 300 blocks in 30 groups, which form 3, and a ladder that cuts across those.
func nestedResult() *sbm.Result {
	r := resultOf(planted.Spec{Nodes: 6_000, Blocks: 300, Degree: 8, Noise: 0.1, Tail: 2.5}.Graph())
	r.Parents = [][]int32{make([]int32, 300), runsOf(30, 10)}
	for block := range r.Parents[0] {
		r.Parents[0][block] = int32(block % 30)
	}
	r.Ladder = []sbm.Level{
		{Name: "coarse_4", Groups: runsOf(300, 75), DescriptionLength: 4444, Stability: []float64{0.1, 0.2, 0.3, 0.4}},
		{Name: "coarse_2", Groups: runsOf(300, 150), DescriptionLength: 5555},
	}
	return r
}

// oddResult has an empty block, an unbounded interval, unknown values and an estimator that failed.
func oddResult(t *testing.T) *sbm.Result {
	list := numbered(6, func(from, to int) bool { return to == from+1 })
	list.Values = &graph.Column{Numbers: []float64{math.NaN(), -1, 0, 1e300, 2}}
	r := resultOf(build(t, list), []int32{0, 0, 0, 2, 2, 2})
	r.Values, r.Converged, r.GradientNorms = &sbm.ValueModel{}, false, []float64{1, math.Inf(1), math.NaN()}
	r.Pairs[0].Estimate = sbm.Estimate{Upper: math.Inf(1)}
	return r
}
