package sbm_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/sbm"
)

// withoutNodes returns a graph less some nodes and their edges.
func withoutNodes(g *graph.Graph, withheld func(node int) bool) *graph.Graph {
	b := graph.Builder{Directed: g.Directed(), Bipartite: g.Bipartite()}
	for number, edge := range g.Edges() {
		from, to := int(edge.From), int(edge.To)
		switch {
		case withheld(from) || withheld(to):
		case g.Values() != nil:
			b.AddValuedEdge(g.Name(from), g.Name(to), g.Values().Numbers[number])
		default:
			b.AddEdge(g.Name(from), g.Name(to))
		}
	}
	return must(b.Graph())
}

// commonestTruth names each of a fit's blocks after its commonest true block. Node i is named i.
func commonestTruth(fit *sbm.Result, truth []int32) []int32 {
	votes := make([][]int, fit.Blocks)
	for block := range votes {
		votes[block] = make([]int, slices.Max(truth)+1)
	}
	for node, block := range fit.Block {
		votes[block][truth[must(strconv.Atoi(fit.Graph.Name(node)))]]++
	}
	names := make([]int32, fit.Blocks)
	for block, counts := range votes {
		names[block] = int32(slices.Index(counts, slices.Max(counts)))
	}
	return names
}

func TestAssignPlacesWithheldNodesAsAFullFitDoes(t *testing.T) {
	cases := predictionCases(3000)
	delete(cases, "dense")
	cases["plain"] = predictionCase{planted.Spec{Nodes: 3000, Blocks: 3, Degree: 10, Noise: 0.35}, sbm.Options{Structure: sbm.Plain}}
	cases["sparse"] = predictionCase{spec: planted.Spec{Nodes: 10_000, Blocks: 10, Degree: 9, Noise: 0.3, Tail: 1.8}}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			g, truth := c.spec.Graph()
			full := must(sbm.Fit(t.Context(), g, c.options))
			part := must(sbm.Fit(t.Context(), withoutNodes(g, func(node int) bool { return node%10 == 0 }), c.options))
			a := must(part.Assign(t.Context(), g, sbm.AssignOptions{}))
			fullNames, partNames := commonestTruth(full, truth), commonestTruth(part, truth)
			var fitted, assigned, claimed float64
			share := 1 / float64(len(a.Nodes))
			for i, node := range a.Nodes {
				fitted += byPlace(fullNames[full.Block[node]] == truth[node], share, 0)
				assigned += byPlace(partNames[a.Block[i]] == truth[node], share, 0)
				_, probabilities := a.Memberships.Of(i)
				claimed += share * float64(probabilities[0])
			}
			t.Logf("%s: accuracy %.3f, claimed %.3f; full fit %.3f", name, assigned, claimed, fitted)
			if assigned < fitted-0.015 || math.Abs(claimed-assigned) > 0.04 {
				t.Error("the placement is worse than a full fit's, or than it claims")
			}
		})
	}
}

// With blocks beyond doubt and many edges, Bayes' rule at the true parameters is the answer.
func TestAssignFollowsBayesRule(t *testing.T) {
	rates, sizes := [][]float64{{0.012, 0.004}, {0.001, 0.016}}, []float64{1800, 1200}
	blocks := slices.Concat(make([]int32, 1800), slices.Repeat([]int32{1}, 1200))
	g := planted.Model{Directed: true, Blocks: blocks, Rates: planted.Matrix(rates, true)}.Graph(1)
	fit := must(sbm.Fit(t.Context(), g, sbm.Options{Structure: sbm.Plain}))
	out, in := [2]int{7, 12}, [2]int{13, 8}
	b := graph.Builder{Directed: true}
	logOdds := math.Log(sizes[0] / sizes[1])
	for s := range 2 {
		for i := range out[s] {
			b.AddEdge("new", strconv.Itoa(s*1800+i))
		}
		for i := range in[s] {
			b.AddEdge(strconv.Itoa(s*1800+i), "new")
		}
		binomial := func(edges int, p float64) float64 {
			return float64(edges)*math.Log(p) + (sizes[s]-float64(edges))*math.Log1p(-p)
		}
		logOdds += binomial(out[s], rates[0][s]) - binomial(out[s], rates[1][s]) + binomial(in[s], rates[s][0]) - binomial(in[s], rates[s][1])
	}
	a := must(fit.Assign(t.Context(), must(b.Graph()), sbm.AssignOptions{}))
	placed, probabilities := a.Memberships.Of(0)
	got := math.Log(float64(probabilities[slices.Index(placed, 0)] / probabilities[slices.Index(placed, 1)]))
	if math.Abs(got-logOdds) > 0.5 {
		t.Errorf("the log odds are %.2f, want %.2f", got, logOdds)
	}
}

func TestAssignReachesThroughNewNodes(t *testing.T) {
	g, _ := planted.Spec{Nodes: 200, Blocks: 2, Degree: 16, Noise: 0.05}.Graph()
	fit := must(sbm.Fit(t.Context(), g, sbm.Options{}))
	var b graph.Builder
	for _, edge := range [][2]string{{"7", "a"}, {"a", "b"}, {"b", "c"}, {"x", "y"}} {
		b.AddEdge(edge[0], edge[1])
	}
	a := must(fit.Assign(t.Context(), must(b.Graph()), sbm.AssignOptions{}))
	var chances []float32
	for i := range a.Nodes {
		_, probabilities := a.Memberships.Of(i)
		chances = append(chances, probabilities[0])
	}
	if !slices.Equal(a.Block[:3], slices.Repeat(fit.Block[7:8], 3)) || a.Unreached != 2 ||
		!(chances[0] > chances[1] && chances[1] > chances[2] && chances[2] > 0.8 && chances[3] < 0.55) {
		t.Errorf("blocks %v with probabilities %v, and %d unreached", a.Block, chances, a.Unreached)
	}
}

func TestAssignUsesValues(t *testing.T) {
	g := valuedGraph(120, 0.3, nil, gaussianValue)
	for _, structure := range []sbm.Structure{sbm.DegreeCorrected, sbm.None} {
		fit := must(sbm.Fit(t.Context(), withoutNodes(g, func(node int) bool { return node >= 100 }), sbm.Options{Structure: structure}))
		a := must(fit.Assign(t.Context(), g, sbm.AssignOptions{}))
		if want := slices.Repeat(fit.Block[:2], 10); want[0] == want[1] || !slices.Equal(a.Block, want) {
			t.Errorf("%s: the blocks are %v, want %v", structure, a.Block, want)
		}
	}
}

func BenchmarkAssign(b *testing.B) {
	g, _ := planted.Spec{Nodes: 100_000, Blocks: 50, Degree: 20, Noise: 0.3, Tail: 1.8}.Graph()
	fit := must(sbm.Fit(b.Context(), withoutNodes(g, func(node int) bool { return node%10 == 0 }), sbm.Options{}))
	for b.Loop() {
		must(fit.Assign(b.Context(), g, sbm.AssignOptions{}))
	}
}
