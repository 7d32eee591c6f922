package sbm_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/sbm"
)

// must returns a value, or panics with the error that came with it.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// allPairs lists the pairs of distinct nodes that could be joined.
func allPairs(g *graph.Graph) (pairs []graph.Edge) {
	for from := range g.NodeCount() {
		for to := range g.NodeCount() {
			if from != to && (g.Directed() || from < to) && (!g.Bipartite() || g.Side(from) != g.Side(to)) {
				pairs = append(pairs, graph.Edge{From: int32(from), To: int32(to)})
			}
		}
	}
	return pairs
}

type predictionCase struct {
	spec    planted.Spec
	options sbm.Options
}

func predictionCases(nodes int) map[string]predictionCase {
	return map[string]predictionCase{
		"even":        {spec: planted.Spec{Nodes: nodes, Blocks: 4, Degree: 14, Noise: 0.25}},
		"heavy tail":  {spec: planted.Spec{Nodes: nodes, Blocks: 4, Degree: 14, Noise: 0.25, Tail: 1.8}},
		"dense":       {spec: planted.Spec{Nodes: nodes / 3, Blocks: 4, Degree: float64(nodes) / 14, Noise: 0.2}},
		"plain":       {planted.Spec{Nodes: nodes / 2, Blocks: 3, Degree: float64(nodes) / 12, Noise: 0.3}, sbm.Options{Structure: sbm.Plain}},
		"assortative": {planted.Spec{Nodes: nodes, Blocks: 4, Degree: 14, Noise: 0.25, Tail: 2.5}, sbm.Options{Structure: sbm.Assortative}},
		"directed":    {spec: planted.Spec{Shape: planted.Roles, Nodes: nodes, Blocks: 5, Degree: 24, Noise: 0.1, Tail: 2.5, Directed: true}},
		"two-sided":   {spec: planted.Spec{Shape: planted.Bipartite, Nodes: nodes, Blocks: 8, Degree: 20, Noise: 0.1, Tail: 2.5}},
		"nested":      {planted.Spec{Nodes: nodes, Blocks: 10, Degree: 14, Noise: 0.2}, sbm.Options{Nested: true}},
	}
}

// Pairs are binned by their probability, an octave a bin, and each bin is
// compared with how often its pairs are joined in fresh graphs from the true model.
func TestPredictionsAreCalibrated(t *testing.T) {
	const freshGraphs = 20
	for name, c := range predictionCases(600) {
		t.Run(name, func(t *testing.T) {
			model := c.spec.Model()
			g := model.Graph(1)
			fit := must(sbm.Fit(t.Context(), g, c.options))
			p := must(fit.Predict(t.Context(), allPairs(g), sbm.PredictOptions{}))
			joined := map[graph.Edge]float64{}
			for seed := range uint64(freshGraphs) {
				for edge := range model.Edges(2 + seed) {
					joined[edge] += 1.0 / freshGraphs
				}
			}
			var expected, observed [32]float64
			for i, pair := range p.Pairs {
				bin := int(min(31, -math.Log2(p.Probabilities[i])))
				expected[bin] += p.Probabilities[i]
				observed[bin] += joined[pair]
			}
			var misplaced, total float64
			for bin := range expected {
				misplaced, total = misplaced+math.Abs(expected[bin]-observed[bin]), total+observed[bin]
			}
			t.Logf("%s: the calibration error is %.3f of the edges", name, misplaced/total)
			if misplaced > 0.08*total {
				t.Errorf("expected edges by bin %.0f, observed %.0f", expected[:12], observed[:12])
			}
		})
	}
}

func assertBestOfAllPairs(t *testing.T, fit *sbm.Result) (unjoined []graph.Edge) {
	t.Helper()
	const n = 50
	options := sbm.PredictOptions{Effort: 0.1}
	unjoined = slices.DeleteFunc(allPairs(fit.Graph), func(e graph.Edge) bool { return fit.Graph.HasEdge(int(e.From), int(e.To)) })
	want := must(fit.Predict(t.Context(), unjoined, options)).Probabilities
	slices.SortFunc(want, func(a, b float64) int { return cmp.Compare(b, a) })
	if got := must(fit.MissingEdges(t.Context(), n, options)).Probabilities; !slices.Equal(got, want[:n]) {
		t.Errorf("the best missing edges have %v, want %v", got, want[:n])
	}
	return unjoined
}

func TestMissingEdgesAreTheBestOfAllPairs(t *testing.T) {
	for name, c := range predictionCases(240) {
		t.Run(name, func(t *testing.T) {
			g, _ := c.spec.Graph()
			fit := must(sbm.Fit(t.Context(), g, c.options))
			unjoined := assertBestOfAllPairs(t, fit)
			every := must(fit.MissingEdges(t.Context(), len(unjoined)+5, sbm.PredictOptions{Effort: 1e-9})).Pairs
			slices.SortFunc(every, func(a, b graph.Edge) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
			if !slices.Equal(every, unjoined) {
				t.Errorf("asked for everything, it listed %d pairs, not the %d unjoined ones", len(every), len(unjoined))
			}
		})
	}
}

func TestAPairsProbabilityDependsOnNothingElse(t *testing.T) {
	g, _ := planted.Spec{Nodes: 600, Blocks: 4, Degree: 8, Noise: 0.3, Tail: 2}.Graph()
	fit := must(sbm.Fit(t.Context(), g, sbm.Options{}))
	pairs := allPairs(g)[:20_000]
	together := must(fit.Predict(t.Context(), pairs, sbm.PredictOptions{Effort: 0.3, Threads: 1}))
	reversed := []graph.Edge{{From: pairs[7].To, To: pairs[7].From}, {From: pairs[9000].To, To: pairs[9000].From}}
	alone := must(fit.Predict(t.Context(), reversed, sbm.PredictOptions{Effort: 0.3}))
	if want := []float64{together.Probabilities[7], together.Probabilities[9000]}; !slices.Equal(alone.Probabilities, want) {
		t.Errorf("alone, reversed and on all threads %v; together %v", alone.Probabilities, want)
	}
}

func TestCliquesArePredictedAsSuch(t *testing.T) {
	g := planted.Model{Blocks: slices.Repeat([]int32{0, 1}, 20), Rates: planted.Matrix([][]float64{{1, 0}, {0, 1}}, false)}.Graph(1)
	for _, structure := range []sbm.Structure{sbm.DegreeCorrected, sbm.Plain, sbm.Assortative} {
		fit := must(sbm.Fit(t.Context(), g, sbm.Options{Structure: structure}))
		p := must(fit.Predict(t.Context(), []graph.Edge{{From: 0, To: 2}, {From: 0, To: 1}, {From: 3, To: 3}}, sbm.PredictOptions{})).Probabilities
		if p[0] < 0.97 || p[1] > 0.01 || p[1] == 0 || p[2] != 0 {
			t.Errorf("%s: inside, between and loop have %v", structure, p)
		}
	}
}

func TestTheHierarchyInformsEmptyPairs(t *testing.T) {
	// Blocks 0 and 1 share no edge, but the rest of their group is well knit; 0 and 15 lie in separate groups.
	const blocks, size = 16, 20
	model := planted.Model{}
	for r := range int32(blocks) {
		model.Blocks = append(model.Blocks, slices.Repeat([]int32{r}, size)...)
		model.Rates = append(model.Rates, planted.Rate{From: r, To: r, Value: 0.9})
		for s := max(r+1, 2); s < blocks && s/8 == r/8; s++ {
			model.Rates = append(model.Rates, planted.Rate{From: r, To: s, Value: 0.02})
		}
	}
	fit := must(sbm.Fit(t.Context(), model.Graph(1), sbm.Options{Nested: true}))
	p := must(fit.Predict(t.Context(), []graph.Edge{{From: 0, To: size}, {From: 0, To: 15 * size}}, sbm.PredictOptions{})).Probabilities
	if p[0] < 5*p[1] {
		t.Errorf("an empty pair within a group has %v, and one across groups %v", p[0], p[1])
	}
}

// In a ring lattice blocks are arcs, within which only shared neighbours tell near from far.
func TestSharedNeighboursCountWhereTheyMatter(t *testing.T) {
	const nodes, reach = 600, 4
	for _, directed := range []bool{false, true} {
		list := planted.Model{Directed: directed, Blocks: make([]int32, nodes)}.List(1)
		var removed []graph.Edge
		for node := range int32(nodes) {
			for step := int32(1); step <= reach; step++ {
				if edge := (graph.Edge{From: node, To: (node + step) % nodes}); step == 2 && node%50 == 0 {
					removed = append(removed, edge)
				} else {
					list.Edges = append(list.Edges, edge)
				}
			}
		}
		fit := must(sbm.Fit(t.Context(), must(graph.New(list)), sbm.Options{}))
		with := must(fit.Predict(t.Context(), removed, sbm.PredictOptions{})).Probabilities
		without := must(fit.Predict(t.Context(), removed, sbm.PredictOptions{BlocksOnly: true})).Probabilities
		if floats.Sum(with) < 1.1*floats.Sum(without) {
			t.Errorf("directed %v: the removed edges have %.2f, and %.2f from blocks alone", directed, with, without)
		}
		assertBestOfAllPairs(t, fit)
	}
}

func TestAGivenNumberOfBlocksIsKeptTo(t *testing.T) {
	g, _ := planted.Spec{Nodes: 100, Blocks: 10, Degree: 8, Noise: 0.05}.Graph()
	fit := must(sbm.Fit(t.Context(), g, sbm.Options{Blocks: 1, Structure: sbm.Plain}))
	p := must(fit.Predict(t.Context(), allPairs(g), sbm.PredictOptions{})).Probabilities
	if density := float64(g.EdgeCount()) / float64(len(p)); slices.Min(p) != slices.Max(p) || math.Abs(p[0]/density-1) > 0.01 {
		t.Errorf("the probabilities run from %v to %v at a density of %v", slices.Min(p), slices.Max(p), density)
	}
}

// valuedGraph has two blocks that only its values tell apart, odd and even nodes.
func valuedGraph(nodes int, density float64, levels []string, draw func(source *rand.Rand, inside bool) float64) *graph.Graph {
	list := planted.Model{Blocks: make([]int32, nodes), Background: density}.List(1)
	source := rand.New(rand.NewPCG(1, 2))
	list.Values = &graph.Column{Name: "value", Levels: levels}
	for _, edge := range list.Edges {
		list.Values.Numbers = append(list.Values.Numbers, draw(source, edge.From%2 == edge.To%2))
	}
	return must(graph.New(list))
}

func byPlace(inside bool, within, between float64) float64 {
	if inside {
		return within
	}
	return between
}

func gaussianValue(source *rand.Rand, inside bool) float64 {
	return byPlace(inside, 2, -1) + source.NormFloat64()
}

func coinValue(source *rand.Rand, inside bool) float64 {
	return byPlace(source.Float64() < byPlace(inside, 0.85, 0.1), 1, 0)
}

func TestPredictRefusesCovariatesOutOfRange(t *testing.T) {
	list := valuedGraph(30, 0.5, nil, gaussianValue).EdgeList()
	for bad, levels := range map[float64][]string{2: {"a", "b"}, math.Inf(1): nil} {
		column := graph.Column{Name: "x", Levels: levels}
		for edge := range list.Edges {
			column.Numbers = append(column.Numbers, float64(edge%2))
		}
		list.Covariates = []graph.Column{column}
		fit := must(sbm.Fit(t.Context(), must(graph.New(list)), sbm.Options{Blocks: 1}))
		column.Numbers = []float64{bad}
		if _, err := fit.Predict(t.Context(), []graph.Edge{{To: 1}}, sbm.PredictOptions{Covariates: []graph.Column{column}}); err == nil {
			t.Errorf("%v was accepted", bad)
		}
	}
}

func TestExpectedValues(t *testing.T) {
	pairs := []graph.Edge{{From: 0, To: 2}, {From: 0, To: 1}}
	for name, c := range map[string]struct {
		graph                 *graph.Graph
		structure             sbm.Structure
		values, probabilities [2]float64
	}{
		"numbers":        {valuedGraph(120, 0.4, nil, gaussianValue), sbm.Plain, [2]float64{2, -1}, [2]float64{0.4, 0.4}},
		"labels":         {valuedGraph(120, 0.4, []string{"foe", "friend"}, coinValue), sbm.Plain, [2]float64{1, 0}, [2]float64{0.4, 0.4}},
		"listed numbers": {valuedGraph(120, 0.4, nil, gaussianValue), sbm.None, [2]float64{2, -1}, [2]float64{1, 1}},
		"listed ties":    {valuedGraph(120, 0.4, nil, coinValue), sbm.None, [2]float64{0.85, 0.1}, [2]float64{0.85, 0.1}},
	} {
		t.Run(name, func(t *testing.T) {
			fit := must(sbm.Fit(t.Context(), c.graph, sbm.Options{Structure: c.structure}))
			p := must(fit.Predict(t.Context(), pairs, sbm.PredictOptions{}))
			for i := range pairs {
				if !(math.Abs(p.Values[i]-c.values[i]) < 0.12 && math.Abs(p.Probabilities[i]-c.probabilities[i]) < 0.06) {
					t.Errorf("values %v and probabilities %v, want %v and %v", p.Values, p.Probabilities, c.values, c.probabilities)
				}
			}
			if !slices.Equal(p.Labels, c.graph.Values().Levels) {
				t.Errorf("the labels are %q", p.Labels)
			}
			if c.structure != sbm.None {
				return
			}
			for _, pair := range must(fit.MissingEdges(t.Context(), 20, sbm.PredictOptions{})).Pairs {
				if pair.From%2 != pair.To%2 || c.graph.HasEdge(int(pair.From), int(pair.To)) {
					t.Errorf("%v is not an unlisted pair of high value", pair)
				}
			}
		})
	}
}

func TestCovariatesShiftExpectedValues(t *testing.T) {
	list := valuedGraph(120, 0.4, nil, gaussianValue).EdgeList()
	distance, values := graph.Column{Name: "distance"}, graph.Column{Name: "value"}
	for edge, value := range list.Values.Numbers {
		distance.Numbers = append(distance.Numbers, float64(edge%5))
		values.Numbers = append(values.Numbers, value-0.5*float64(edge%5))
	}
	list.Values, list.Covariates = &values, []graph.Column{distance}
	fit := must(sbm.Fit(t.Context(), must(graph.New(list)), sbm.Options{Structure: sbm.None}))
	pairs := []graph.Edge{{From: 0, To: 2}, {From: 0, To: 2}}
	options := sbm.PredictOptions{Covariates: []graph.Column{{Name: "distance", Numbers: []float64{0, 4}}}}
	if got := must(fit.Predict(t.Context(), pairs, options)).Values; math.Abs(got[0]-2) > 0.15 || math.Abs(got[1]) > 0.15 {
		t.Errorf("at distances 0 and 4 the values are %v, want 2 and 0", got)
	}
	if _, err := fit.Predict(t.Context(), pairs[:1], options); err == nil {
		t.Error("two rows of covariates were accepted for one pair")
	}
}

func TestPredictRefuses(t *testing.T) {
	g, _ := planted.Spec{Nodes: 60, Blocks: 2, Degree: 8}.Graph()
	fit := must(sbm.Fit(t.Context(), g, sbm.Options{}))
	if _, err := fit.Predict(t.Context(), []graph.Edge{{From: 0, To: 60}}, sbm.PredictOptions{}); err == nil {
		t.Error("a node past the last was accepted")
	}
	_, err := fit.Locate(graph.EdgeList{Names: []string{"1", "2", "x"}, Edges: []graph.Edge{{From: 0, To: 1}, {From: 1, To: 2}}, Lines: []int32{4, 9}})
	if unknown, ok := errors.AsType[*sbm.UnknownNodeError](err); !ok || unknown.Name != "x" || unknown.Line != 9 {
		t.Errorf("an unknown node gave %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := fit.MissingEdges(ended, 3, sbm.PredictOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("an ended context gave %v", err)
	}
}

func BenchmarkMissingEdges(b *testing.B) {
	g, _ := planted.Spec{Nodes: 100_000, Blocks: 50, Degree: 20, Noise: 0.3, Tail: 1.8}.Graph()
	fit := must(sbm.Fit(b.Context(), g, sbm.Options{}))
	for b.Loop() {
		must(fit.MissingEdges(b.Context(), 1000, sbm.PredictOptions{}))
	}
}
