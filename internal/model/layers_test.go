package model_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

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
		o.FixLayerCodes(trial%3 == 0, false, trial%3 != 1)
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
// block nothing is wasted but the choice among three codes for each layer, so the sum is known.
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
		if single, split = 3*single, 18*split; math.Abs(9*single-1) > 1e-9 || 9*split <= 1 || split > 1 {
			t.Errorf("directed %v: Kraft's sum is %v with one block, want 1/9, and %v with two, want from 1/9 to 1", directed, single, split)
		}
	}
}

// layeredLogJoint sums over every pair of nodes in every layer, at the rates that the partition start gives.
func layeredLogJoint(g *graph.Graph, start model.Partition, isEven func(layer int) bool, z []uint16) (sum float64) {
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
		// In an even layer the first pair of distinct blocks stands for all.
		poolOf := func(r, s int32, x float64) (int32, int32, float64) {
			if r != s && isEven(layer) {
				return 0, 1, x
			}
			return r, s, x
		}
		pairs = counts.NewPairCounts(start.Count, g.Directed())
		for _, e := range own.Edges() {
			pairs.Increase(poolOf(start.Blocks[e.From], start.Blocks[e.To], 1))
		}
		exposure, exposures := make(map[graph.Edge]float64), counts.NewPairCounts(start.Count, g.Directed())
		for i := range int32(len(z)) {
			for j := range int32(len(z)) {
				if (g.Directed() || i <= j) && (!g.Bipartite() || g.Side(int(i)) != g.Side(int(j))) {
					x := float64(len(own.Out(int(i)))*len(own.In(int(j)))) / float64(1+bulk.OneIf(i == j && !g.Directed()))
					exposure[graph.Edge{From: i, To: j}] = x
					exposures.Increase(poolOf(start.Blocks[i], start.Blocks[j], x))
				}
			}
		}
		rate := func(e graph.Edge) float64 {
			r, s, _ := poolOf(int32(z[e.From]), int32(z[e.To]), 0)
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

// scoresOf returns a node's score for each block, from the table if there is one.
func scoresOf(l *model.Likelihood, node int32) []float32 {
	scores, p := make([]float32, kernel.Pad(len(l.Sides))), l.Gatherers[0].Gather(node, l.Labels)
	if l.TableCells() > 0 {
		l.ScoreAll(scores, new([]kernel.Term), node, p)
		return scores
	}
	for block := range l.Sides {
		scores[block] = float32(l.Score(node, p, int32(block)))
	}
	return scores
}

func TestTheLayerFactorScoresAsTheLikelihoodDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for _, c := range modeltest.TinyCases(t) {
		g := inLayers(t, c.Graph, rng, false)
		for _, cells := range []int{math.MaxInt, 0} {
			l := model.NewLikelihoodWithin(g, model.Model{}, c.Start, cells, nil)
			theta := l.Totals()
			l.SetParameters(theta, counts.Totals{})
			if wander(c, l); cells == 0 { // only a table follows every move
				l.SetParameters(theta, counts.Totals{})
			}
			for node, own := range l.Labels {
				scores, z := scoresOf(l, int32(node)), slices.Clone(l.Labels)
				for block, side := range l.Sides {
					z[node] = uint16(block)
					got, want := float64(scores[block]-scores[own]), layeredLogJoint(g, c.Start, l.IsEven, z)-layeredLogJoint(g, c.Start, l.IsEven, l.Labels)
					if int(side) == g.Side(node) && !(math.Abs(got-want) < 1e-3) {
						t.Errorf("%s, table %v: node %d gains %v in block %d, want %v", c.Name, cells > 0, node, got, block, want)
					}
				}
			}
		}
	}
}

// The totals keep a cell only for a pair and layer that has had edges.
func TestTotalsInLayersFollowMoves(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for trial := range 4 {
		g, p := withValues(inLayers(t, modeltest.MessyGraph(t, rng, 60, 200, trial&1 != 0), rng, trial&2 != 0), rng), model.Partition{Count: 12}
		for node := range g.NodeCount() {
			p.Blocks = append(p.Blocks, int32(node%p.Count))
		}
		m := model.Model{Values: modeltest.EvidenceOf(t, g, "gaussian")}
		tabled, bare := model.NewLikelihood(g, m, p, nil), model.NewLikelihoodWithin(g, m, p, 0, nil)
		for _, l := range []*model.Likelihood{tabled, bare} {
			l.SetParameters(l.Totals(), counts.Totals{})
		}
		for node := range int32(g.NodeCount()) {
			gaps := scoresOf(tabled, node)[:p.Count]
			for block, score := range scoresOf(bare, node)[:p.Count] {
				gaps[block] -= score
			}
			if !(slices.Max(gaps)-slices.Min(gaps) < 1e-2) {
				t.Fatalf("trial %d: the scores of node %d differ by %v without a table", trial, node, gaps)
			}
		}
		for range 100 {
			bare.Move(rng.Int32N(60), rng.Int32N(12))
		}
		totals := bare.Totals()
		for edge, e := range g.Edges() {
			layer, o := int32(g.Layers().Numbers[edge]), m.Values.Observations()[edge]
			cell := totals.Cell(bare.Pairs().FindPair(counts.BlockPair{From: int32(bare.Labels[e.From]), To: int32(bare.Labels[e.To]), Layer: layer}))
			if cell[0]--; layer < 3 {
				cell[1], cell[2] = cell[1]-float64(o.Weight), cell[2]-float64(o.Value)
			}
		}
		for pair := range totals.Pairs() {
			if floats.Norm(totals.Cell(pair), 1) > 1e-6 {
				t.Fatalf("trial %d: %v is off by %v", trial, bare.Pairs().Pairs[pair], totals.Cell(pair))
			}
		}
	}
}
