package sbm_test

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/sbm"
)

func checkedStatistic(t *testing.T, check *sbm.Check, name string) sbm.CheckedStatistic {
	i := slices.IndexFunc(check.Statistics, func(s sbm.CheckedStatistic) bool { return s.Name == name })
	if i < 0 {
		t.Fatalf("%s is not among %v", name, check.Statistics)
	}
	return check.Statistics[i]
}

func checkOf(t *testing.T, g *graph.Graph, options sbm.Options) *sbm.Check {
	return must(must(sbm.Fit(t.Context(), g, options)).Check(t.Context(), nil, sbm.CheckOptions{}))
}

func TestCheckAgreesWithNetworkxOnKarate(t *testing.T) {
	g, _, err := read.File(t.Context(), "../testdata/karate.csv", read.Options{Weight: "none"})
	check := checkOf(t, must(g, err), sbm.Options{})
	for name, want := range map[string]float64{
		"mean_degree": 4.588235, "degree_sd": 3.820361, "max_degree": 17, "clustering": 0.255682, "assortativity": -0.475613,
	} {
		if got := checkedStatistic(t, check, name).Observed; math.Abs(got-want) > 1e-6 {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
}

// closedShare walks every path of the given number of edges.
func closedShare(g *graph.Graph, length int) float64 {
	var paths, closed float64
	var walk func(path []int32)
	walk = func(path []int32) {
		last := int(path[len(path)-1])
		if len(path) > length {
			paths, closed = paths+1, closed+byPlace(g.HasEdge(int(path[0]), last), 1, 0)
			return
		}
		for _, next := range g.Out(last) {
			if !slices.Contains(path, next) {
				walk(append(path, next))
			}
		}
	}
	for node := range int32(g.NodeCount()) {
		walk(append(make([]int32, 0, length+1), node))
	}
	return closed / paths
}

func TestClusteringAgreesWithEnumeration(t *testing.T) {
	for name, c := range map[string]struct {
		spec      planted.Spec
		length    int
		tolerance float64
	}{
		"sampled":   {planted.Spec{Nodes: 600, Blocks: 4, Degree: 40, Noise: 0.2, Tail: 2}, 2, 0.003},
		"two-sided": {planted.Spec{Shape: planted.Bipartite, Nodes: 100, Blocks: 4, Degree: 8, Tail: 2}, 3, 1e-12},
	} {
		g, _ := c.spec.Graph()
		check := must(must(sbm.Fit(t.Context(), g, sbm.Options{})).Check(t.Context(), nil, sbm.CheckOptions{Simulations: 2}))
		if got, want := checkedStatistic(t, check, "clustering").Observed, closedShare(g, c.length); math.Abs(got-want) > c.tolerance {
			t.Errorf("%s: the clustering is %v, want %v", name, got, want)
		}
	}
}

func TestCheckPassesTheModelsOwnGraphs(t *testing.T) {
	for name, c := range predictionCases(400) {
		g, _ := c.spec.Graph()
		for _, s := range checkOf(t, g, c.options).Statistics {
			if s.Observed < s.Lower-s.SD || s.Observed > s.Upper+s.SD {
				t.Errorf("%s: %+v", name, s)
			}
		}
	}
}

func TestCheckFindsWhatTheModelMisses(t *testing.T) {
	b := graph.Builder{Directed: true}
	for node := range 300 {
		for _, step := range []int{1, 2, 298, 299} {
			b.AddEdge(strconv.Itoa(node), strconv.Itoa((node+step)%300))
		}
	}
	check := checkOf(t, must(b.Graph()), sbm.Options{Blocks: 1})
	for name, want := range map[string]float64{"clustering": 0.5, "reciprocity": 1} {
		if s := checkedStatistic(t, check, name); s.Observed != want || s.Upper > 0.1 {
			t.Errorf("a ring lattice has %+v", s)
		}
	}
}

func TestCheckFindsPiecesAndStrayEdges(t *testing.T) {
	list := planted.Model{Blocks: slices.Repeat([]int32{0, 1}, 20), Rates: planted.Matrix([][]float64{{1, 0}, {0, 1}}, false)}.List(1)
	cliques := must(graph.New(list))
	pieces := checkOf(t, cliques, sbm.Options{Blocks: 1}).Disconnected
	if want := (sbm.DisconnectedBlock{Nodes: 40, Pieces: 2, Largest: 20, SimulatedPieces: 1}); len(pieces) != 1 || pieces[0] != want {
		t.Errorf("two cliques in one block give %+v", pieces)
	}
	fit := must(sbm.Fit(t.Context(), cliques, sbm.Options{}))
	list.Edges = append(list.Edges, graph.Edge{From: 4, To: 9})
	check := must(fit.Check(t.Context(), must(graph.New(list)), sbm.CheckOptions{}))
	if first := check.Surprising[0]; first.Source != "4" || first.Target != "9" || check.Surprising[1].Surprise > 0.1 || len(check.Disconnected) > 0 {
		t.Errorf("a stray edge gives %+v", check)
	}
	list.Names[0] = "stranger"
	_, err := fit.Check(t.Context(), must(graph.New(list)), sbm.CheckOptions{})
	if _, ok := errors.AsType[*sbm.UnknownNodeError](err); !ok {
		t.Errorf("an unknown node gave %v", err)
	}
}

// The fit is of the clean graph, since one that saw the stray value may give its ends a block of their own.
func TestCheckFindsAStrayValue(t *testing.T) {
	clean := valuedGraph(100, 0.3, nil, gaussianValue)
	list := clean.EdgeList()
	list.Values = &graph.Column{Name: "value", Numbers: slices.Clone(list.Values.Numbers)}
	list.Values.Numbers[50] = -9
	for _, structure := range []sbm.Structure{sbm.DegreeCorrected, sbm.None} {
		fit := must(sbm.Fit(t.Context(), clean, sbm.Options{Structure: structure}))
		check := must(fit.Check(t.Context(), must(graph.New(list)), sbm.CheckOptions{}))
		if s := checkedStatistic(t, check, "value_sd"); check.Surprising[0].Value != "-9" || s.Observed < s.Lower || s.Observed > s.Upper {
			t.Errorf("%s: %+v", structure, check)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	g, _ := planted.Spec{Nodes: 100_000, Blocks: 50, Degree: 20, Noise: 0.3, Tail: 1.8}.Graph()
	fit := must(sbm.Fit(b.Context(), g, sbm.Options{}))
	for b.Loop() {
		must(fit.Check(b.Context(), nil, sbm.CheckOptions{}))
	}
}
