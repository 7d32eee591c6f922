package sbm_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/modeltest"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/sbm"
)

func readCase(t *testing.T, name string) *graph.Graph {
	g, _, err := read.File(t.Context(), "../testdata/cases/"+name, read.Options{})
	return must(g, err)
}

func TestCasesGiveTheirBlocks(t *testing.T) {
	for name, want := range map[string][]int{
		"one-strong-module.csv":          {92, 8},
		"correlations-unit-diagonal.csv": {20, 20, 20},
		"correlations-two-decimals.csv":  {20, 20, 20},
	} {
		if got := must(sbm.Fit(t.Context(), readCase(t, name), sbm.Options{})).Sizes(); !slices.Equal(got, want) {
			t.Errorf("%s has blocks of %v nodes, want %v", name, got, want)
		}
	}
}

func TestCorrelationsOfOneFactorAreOneBlockWithTheErrorOfTheirSample(t *testing.T) {
	const nodes, samples = 50, 400
	rng, variables, factor := rand.New(rand.NewPCG(1, 8)), make([][]float64, nodes), make([]float64, samples)
	for i := range factor {
		factor[i] = rng.NormFloat64()
	}
	loading := func(node int) float64 { return 0.2 + 0.7*float64(node)/nodes }
	for name, cell := range map[string]func(from, to int) float64{
		"sample":      func(from, to int) float64 { return stat.Correlation(variables[from], variables[to], nil) },
		"independent": func(from, to int) float64 { return loading(from)*loading(to) + 0.05*rng.NormFloat64() },
	} {
		list := planted.Model{Blocks: make([]int32, nodes)}.Nodes()
		list.Values, rng = new(graph.Column), rand.New(rand.NewPCG(2, 8))
		for from := range variables {
			variables[from] = nil
			for _, f := range factor {
				variables[from] = append(variables[from], loading(from)*f+math.Sqrt(1-loading(from)*loading(from))*rng.NormFloat64())
			}
			for to := range from {
				list.Edges, list.Values.Numbers = append(list.Edges, graph.Edge{From: int32(from), To: int32(to)}), append(list.Values.Numbers, cell(from, to))
			}
		}
		// The cells' own noise would give the mean an error of 0.001.
		if fit := must(sbm.Fit(t.Context(), must(graph.New(list)), sbm.Options{})); fit.Blocks != 1 || name == "sample" && fit.Pairs[0].SE < 0.012 {
			t.Errorf("%s: %d blocks, and %+v", name, fit.Blocks, fit.Pairs[0])
		}
	}
}

func TestPValuesGiveNumbersOfTheirOwnSize(t *testing.T) {
	g := readCase(t, "p-values.csv")
	fit := must(sbm.Fit(t.Context(), g, sbm.Options{}))
	numbers := slices.Concat(
		must(fit.MissingEdges(t.Context(), 20, sbm.PredictOptions{})).Values,
		must(fit.Simulate(t.Context(), sbm.TwinOptions{})).Values.Numbers)
	for _, p := range fit.Pairs {
		if p.Parameter == "mean" {
			numbers = append(numbers, p.Value, p.SE, p.Lower, p.Upper)
		}
	}
	if least, most := slices.Min(numbers), slices.Max(numbers); !(least > 0 && most <= slices.Max(g.Values().Numbers)) {
		t.Errorf("means, predictions and twins run from %v to %v", least, most)
	}
}

// The exact upper bound for 0 of 23 is 0.148.
func TestAnUnseenCategoryHasAnIntervalNearZero(t *testing.T) {
	list := planted.Model{Blocks: make([]int32, 48)}.Nodes()
	list.Values = &graph.Column{Levels: []string{"a", "b", "c"}}
	fixed := make([]int32, 48)
	for node := range int32(47) {
		fixed[node+1] = (node + 1) / 24
		list.Edges = append(list.Edges, graph.Edge{From: node, To: node + 1})
		list.Values.Numbers = append(list.Values.Numbers, byPlace(node == 40, 2, float64(node%2)))
	}
	fit := must(sbm.Fit(t.Context(), must(graph.New(list)), sbm.Options{Fixed: fixed}))
	p := fit.Pairs[slices.IndexFunc(fit.Pairs, func(p sbm.Pair) bool { return p.Parameter == "probability:c" })]
	if p.Edges != 23 || p.Lower > 0.001 || math.Abs(p.Upper-0.148) > 0.02 {
		t.Errorf("got %+v", p)
	}
}

func TestAStarHasNothingToHoldOut(t *testing.T) {
	if sbm.CheckHoldout(readCase(t, "star.csv"), 0.1) == nil || sbm.CheckHoldout(readCase(t, "p-values.csv"), 0.1) != nil {
		t.Error("a star was accepted, or a graph with cycles refused")
	}
}

// rewire swaps the ends of random edges, and keeps the degrees and the graph simple.
func rewire(g *graph.Graph, seed uint64) *graph.Graph {
	list, rng, joined := g.EdgeList(), rand.New(rand.NewPCG(seed, 7)), map[graph.Edge]bool{}
	mark := func(e graph.Edge, is bool) {
		if joined[e] = is; !list.Directed {
			joined[graph.Edge{From: e.To, To: e.From}] = is
		}
	}
	for _, edge := range list.Edges {
		mark(edge, true)
	}
	for range 30 * len(list.Edges) {
		a, b := &list.Edges[rng.IntN(len(list.Edges))], &list.Edges[rng.IntN(len(list.Edges))]
		if !list.Directed && rng.IntN(2) == 0 {
			a.From, a.To = a.To, a.From
		}
		x, y := graph.Edge{From: a.From, To: b.To}, graph.Edge{From: b.From, To: a.To}
		if x.From != x.To && y.From != y.To && !joined[x] && !joined[y] {
			mark(*a, false)
			mark(*b, false)
			mark(x, true)
			mark(y, true)
			*a, *b = x, y
		}
	}
	return must(graph.New(list))
}

// Its degrees leave no other graph, but the law that says so is far from where the weighing starts.
func TestALargeStarIsOneBlock(t *testing.T) {
	var list graph.EdgeList
	for leaf := range int32(200_000) {
		list.Edges = append(list.Edges, graph.Edge{To: leaf + 1})
	}
	if fit := must(sbm.Fit(t.Context(), modeltest.GraphOf(t, len(list.Edges)+1, list), sbm.Options{})); fit.Blocks != 1 {
		t.Errorf("%d blocks, with %q", fit.Blocks, fit.Notes)
	}
}

func TestRewiredGraphsGiveOneBlock(t *testing.T) {
	for _, directed := range []bool{false, true} {
		model := planted.Spec{Nodes: 600, Blocks: 2, Degree: 14, Noise: 0.1, Directed: directed}.Model()
		for node := range model.Blocks {
			model.Out = append(model.Out, 60*math.Pow(float64(node+1), -0.85))
		}
		g := model.Graph(1)
		if fit := must(sbm.Fit(t.Context(), g, sbm.Options{})); fit.Blocks < 2 {
			t.Errorf("directed %v: the planted blocks were lost", directed)
		}
		if fit := must(sbm.Fit(t.Context(), rewire(g, 1), sbm.Options{})); fit.Blocks != 1 || !hasNote(fit, "degrees alone") {
			t.Errorf("directed %v: %d blocks, with %q", directed, fit.Blocks, fit.Notes)
		}
	}
}
