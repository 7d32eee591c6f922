package model_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/modeltest"
)

// inLayers deals a graph's edges to three layers, of which the last is sparse. With
// linked, a fourth joins the nodes in runs of four, as it does a node's copies.
func inLayers(t *testing.T, g *graph.Graph, rng *rand.Rand, linked bool) *graph.Graph {
	list := g.EdgeList()
	list.Values, list.Linked, list.Layers = nil, linked, &graph.Column{Levels: make([]string, 3+bulk.OneIf(linked))}
	for range list.Edges {
		list.Layers.Numbers = append(list.Layers.Numbers, float64(rng.IntN(9)/4))
	}
	for node := int32(1); linked && int(node) < g.NodeCount(); node++ {
		if node%4 != 0 {
			list.Edges, list.Layers.Numbers = append(list.Edges, graph.Edge{From: node - 1, To: node}), append(list.Layers.Numbers, 3)
		}
	}
	layered, err := graph.New(list)
	if err != nil {
		t.Fatal(err)
	}
	return layered
}

// withValues gives most edges one of four values.
func withValues(g *graph.Graph, rng *rand.Rand) *graph.Graph {
	numbers := make([]float64, g.EdgeCount())
	for edge := range numbers {
		numbers[edge] = []float64{math.NaN(), 0, 1, 2, 3}[rng.IntN(5)]
	}
	return g.WithNumbers(numbers)
}

// With one family for all, a layer's values cost what they would in a graph of their own.
func TestValuesInLayersAreDescribedApart(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for _, directed := range []bool{false, true} {
		g := withValues(inLayers(t, modeltest.MessyGraph(t, rng, 40, 300, directed), rng, false), rng)
		values, p := modeltest.EvidenceOf(t, g, "gaussian"), model.Partition{Count: 3}
		for range g.NodeCount() {
			p.Blocks = append(p.Blocks, rng.Int32N(3))
		}
		cells, want := map[[3]int32][]float64{}, values.Base()
		for edge, e := range g.Edges() {
			key, o := [3]int32{p.Blocks[e.From], p.Blocks[e.To], int32(g.Layers().Numbers[edge])}, values.Observations()[edge]
			if !directed {
				slices.Sort(key[:2])
			}
			sums := slices.Concat(cells[key], []float64{0, 0})
			cells[key] = []float64{sums[0] + float64(o.Weight), sums[1] + float64(o.Value)}
		}
		for _, sums := range cells {
			want += values.Cost(sums)
		}
		with, _ := model.Measure(g, model.Model{Values: values}, p)
		without, _ := model.Measure(g, model.Model{}, p)
		if !(math.Abs(with-without-want) < 1e-6) {
			t.Errorf("directed %v: the values cost %v, want %v", directed, with-without, want)
		}
	}
}

func TestLayerTermsMatchRecomputation(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for trial := range 48 {
		size, linked := [][2]int{{12, 2}, {50, 4}, {60, 20}, {500, 400}}[trial/4%4], trial&2 != 0
		g := inLayers(t, modeltest.MessyGraph(t, rng, size[0], 5*size[0], trial&1 != 0), rng, linked)
		m := model.Model{Nested: trial%3 == 1}
		if name := []string{"", "gaussian", "categorical"}[trial/16]; name != "" {
			g = withValues(g, rng)
			m.Values = modeltest.EvidenceOf(t, g, name)
		}
		o, err := model.NewObjective(g, m)
		if err != nil {
			t.Fatal(err)
		}
		checkMoves(t, scattered(o, rng, size[1]), rng)
	}
}

// eachMultiset visits every way to choose so many of the kinds, with repeats.
func eachMultiset(kinds, size int, chosen []int, visit func([]int)) {
	if size == 0 {
		visit(chosen)
		return
	}
	for kind := range kinds {
		eachMultiset(kind+1, size-1, append(chosen, kind), visit)
	}
}

// A description is a code only if Kraft's sum over all that it can describe is at most 1. With one
// block nothing is wasted but the bits that say which layers follow the blocks, so the sum is known.
func TestLayersAreDescribedByACode(t *testing.T) {
	const nodes, edges, layers = 3, 4, 2
	for _, directed := range []bool{false, true} {
		var places []graph.Edge
		for i := range int32(nodes * nodes) {
			if directed || i/nodes <= i%nodes {
				places = append(places, graph.Edge{From: i / nodes, To: i % nodes})
			}
		}
		var single, split float64
		eachMultiset(layers*len(places), edges, nil, func(chosen []int) {
			list := graph.EdgeList{Directed: directed, Layers: &graph.Column{Levels: make([]string, layers)}}
			for _, kind := range chosen {
				list.Edges, list.Layers.Numbers = append(list.Edges, places[kind/layers]), append(list.Layers.Numbers, float64(kind%layers))
			}
			g := modeltest.GraphOf(t, nodes, list)
			one, _ := model.Measure(g, model.Model{}, model.Partition{Blocks: []int32{0, 0, 0}})
			two, _ := model.Measure(g, model.Model{}, model.Partition{Blocks: []int32{0, 0, 1}})
			single, split = single+math.Exp(-one), split+math.Exp(-two)
		})
		// The partitions have the chances 1/3 and 1/3 · 1/2 · 1/3.
		if single, split = 3*single, 18*split; math.Abs(single-0.25) > 1e-9 || split <= 0.25 || split > 1 {
			t.Errorf("directed %v: Kraft's sum is %v with one block, want 1/4, and %v with two, want from 1/4 to 1", directed, single, split)
		}
	}
}

// layeredLogJoint sums over every pair of nodes in every layer, at the rates that the partition start gives.
func layeredLogJoint(g *graph.Graph, start model.Partition, z []uint16) (sum float64) {
	for _, block := range z {
		sum += math.Log(float64(1 + len(slices.DeleteFunc(slices.Clone(start.Blocks), func(r int32) bool { return r != int32(block) }))))
	}
	savings, _ := model.LayerSavings(g, model.Model{}, start.Blocks)
	for layer, carries := range model.Carriers(savings) {
		own := g.Filter(func(edge int) bool { return int(g.Layers().Numbers[edge]) == layer })
		if own.EdgeCount() == 0 || !carries {
			continue
		}
		pairs := counts.CountEdges(own, start.Blocks, start.Count, nil)
		singles, possible := 0.5, start.Count*(start.Count+1)/2
		for _, edges := range pairs.Counts {
			singles += float64(bulk.OneIf(edges == 1))
		}
		if g.Directed() {
			possible = start.Count * start.Count
		}
		prior, ends := min(0.5, singles/float64(1+possible-len(pairs.Counts))), float64(own.EdgeCount()<<bulk.OneIf(!g.Directed() && !g.Bipartite()))
		exposure, exposures := make(map[graph.Edge]float64), counts.NewPairCounts(start.Count, g.Directed())
		for i := range int32(len(z)) {
			for j := range int32(len(z)) {
				if (g.Directed() || i <= j) && (!g.Bipartite() || g.Side(int(i)) != g.Side(int(j))) {
					x := float64(len(own.Out(int(i)))*len(own.In(int(j)))) / float64(1+bulk.OneIf(i == j && !g.Directed()))
					exposure[graph.Edge{From: i, To: j}] = x
					exposures.Increase(start.Blocks[i], start.Blocks[j], x)
				}
			}
		}
		rate := func(e graph.Edge) float64 {
			r, s := int32(z[e.From]), int32(z[e.To])
			return (pairs.Count(r, s) + prior) / (exposures.Count(r, s) + prior*ends)
		}
		for e, x := range exposure {
			sum -= x * rate(e)
		}
		for _, e := range own.Edges() {
			sum += math.Log(rate(e))
		}
	}
	return sum
}

func TestTheLayerFactorScoresAsTheLikelihoodDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for _, c := range modeltest.TinyCases(t) {
		g := inLayers(t, c.Graph, rng, false)
		l := model.NewLikelihood(g, model.Model{}, c.Start, nil)
		l.SetParameters(l.Totals(), counts.Totals{})
		wander(c, l)
		for node, own := range l.Labels {
			scores, z := make([]float32, kernel.Lanes), slices.Clone(l.Labels)
			l.ScoreAll(scores, new([]kernel.Term), int32(node), l.Gatherers[0].Gather(int32(node), l.Labels))
			for block, side := range l.Sides {
				z[node] = uint16(block)
				got, want := float64(scores[block]-scores[own]), layeredLogJoint(g, c.Start, z)-layeredLogJoint(g, c.Start, l.Labels)
				if int(side) == g.Side(node) && !(math.Abs(got-want) < 1e-3) {
					t.Errorf("%s: node %d gains %v in block %d, want %v", c.Name, node, got, block, want)
				}
			}
		}
	}
}
