package faint

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership/internal/search"
)

var faintCommunities = planted.Spec{Nodes: 5000, Blocks: 4, Degree: 6, Noise: 0.45}

// nothing is what a search returns when it finds one block a side.
func nothing(g *graph.Graph) *search.Found {
	blocks := make([]int32, g.NodeCount())
	for node := range blocks {
		blocks[node] = int32(g.Side(node))
	}
	return asFound(blocks)
}

func asFound(blocks []int32) *search.Found {
	return &search.Found{Partition: model.Partition{Blocks: blocks, Count: int(slices.Max(blocks)) + 1}}
}

func mustFind(t *testing.T, g *graph.Graph, structure model.Structure, found *search.Found, settings search.Settings) *model.Partition {
	t.Helper()
	blocks, err := Find(t.Context(), g, model.Model{Structure: structure}, found, settings)
	if err != nil {
		t.Fatal(err)
	}
	if blocks == nil {
		return nil
	}
	return &blocks.Partition
}

// purity is the share of nodes that are in their block's commonest true block.
func purity(p *model.Partition, truth []int32) float64 {
	k := int(slices.Max(truth)) + 1
	counts, right := make([]float64, p.Count*k), 0.0
	for node, block := range p.Blocks {
		counts[int(block)*k+int(truth[node])]++
	}
	for row := range slices.Chunk(counts, k) {
		right += slices.Max(row)
	}
	return right / float64(len(truth))
}

// rewired returns the graph with its edges changed.
func rewired(t *testing.T, list graph.EdgeList, edges []graph.Edge) *graph.Graph {
	t.Helper()
	list.Edges = edges
	g, err := graph.New(list)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestFindsBlocksThatDoNotPayForTheirLabels(t *testing.T) {
	for name, spec := range map[string]planted.Spec{
		"communities":    faintCommunities,
		"isolated nodes": {Nodes: 8000, Blocks: 2, Degree: 3, Noise: 0.25},
		"heavy tail":     {Nodes: 5000, Blocks: 4, Degree: 6, Noise: 0.45, Tail: 1.8},
		"many blocks":    {Nodes: 6000, Blocks: 14, Degree: 10, Noise: 0.6},
		"roles":          {Nodes: 5000, Blocks: 4, Degree: 6, Noise: 0.45, Shape: planted.Roles},
		"directed":       {Nodes: 5000, Blocks: 3, Degree: 6, Noise: 0.45, Directed: true},
		"cyclic flow":    {Nodes: 5000, Blocks: 3, Degree: 6, Noise: 0.4, Directed: true, Shape: planted.Roles},
		"two sides":      {Nodes: 5000, Blocks: 6, Degree: 6, Noise: 0.45, Shape: planted.Bipartite},
	} {
		g, truth := spec.Graph()
		structures := []model.Structure{model.DegreeCorrected, model.Plain}
		if spec.Tail > 0 {
			structures = structures[:1]
		}
		for _, structure := range structures {
			p := mustFind(t, g, structure, nothing(g), search.Settings{})
			if p == nil || p.Count != spec.Blocks || purity(p, truth) < 0.6 {
				t.Errorf("%s, %s: the blocks were missed", name, structure)
				continue
			}
			// A true draw from the posterior fits the edges as well as the truth does, and no better.
			if got, want := payoff(g, *p), payoff(g, asFound(truth).Partition); math.Abs(got/want-1) > 0.1 || want > 1.1 {
				t.Errorf("%s, %s: the draw has payoff %.3f, the truth %.3f", name, structure, got, want)
			}
		}
	}
}

func TestReportsNoMixturesOfBlocksThatCannotBeToldApart(t *testing.T) {
	for seed := range uint64(3) {
		g, _ := planted.Spec{Nodes: 20000, Blocks: 32, Degree: 3, Noise: 0.42, Seed: seed}.Graph()
		if p := mustFind(t, g, model.DegreeCorrected, nothing(g), search.Settings{}); p != nil {
			t.Errorf("seed %d: 32 blocks at the threshold were taken for %d", seed, p.Count)
		}
	}
}

func TestTheFringeOfManyBlocksEndsTheLook(t *testing.T) {
	g, _ := planted.Spec{Nodes: 200_000, Blocks: 71, Degree: 2, Noise: 0.3}.Graph()
	simple, err := simplify(t.Context(), g)
	if err != nil {
		t.Fatal(err)
	}
	for seed := range random.Stream(2) {
		f := finder{graph: simple, searched: nothing(g).Partition, counts: []int{1}, stream: seed}
		if places := f.embed(t.Context()); places.Width > 0 {
			t.Errorf("seed %d: %d outliers are to be weighed", seed, places.Width)
		}
	}
}

func TestOtherStartsAgreeOnBlocksThatCanBeToldApart(t *testing.T) {
	g, truth := faintCommunities.Graph()
	blocks, err := Find(t.Context(), g, model.Model{}, nothing(g), search.Settings{})
	if err != nil || blocks == nil {
		t.Fatal(blocks, err)
	}
	chosen, _ := blocks.Division(t.Context(), 0)
	other, _ := blocks.Division(t.Context(), 1)
	if shared, right := purity(&other, chosen.Blocks), purity(&other, truth); shared < 0.97 || right < purity(&blocks.Partition, truth) {
		t.Errorf("another start shares %.3f of the nodes, and has %.3f right", shared, right)
	}
}

func TestFindsFaintBlocksInsideClearOnes(t *testing.T) {
	const n = 6000
	m := planted.Model{Blocks: planted.Shuffled(1, n/4, n/4, n/4, n/4), Background: 0.2 / n}
	for r := range int32(4) {
		m.Rates = append(m.Rates, planted.Rate{From: r, To: r, Value: 31.0 / n})
		if r%2 == 0 {
			m.Rates = append(m.Rates, planted.Rate{From: r, To: r + 1, Value: 9.0 / n})
		}
	}
	halves := slices.Clone(m.Blocks)
	for node := range halves {
		halves[node] /= 2
	}
	p := mustFind(t, m.Graph(1), model.DegreeCorrected, asFound(halves), search.Settings{})
	if p == nil || p.Count != 4 || purity(p, m.Blocks) < 0.8 {
		t.Error("the inner blocks were missed")
	}
}

func TestKeepsAGivenNumberOfBlocks(t *testing.T) {
	g, truth := faintCommunities.Graph()
	for _, k := range []int{2, 4} {
		guess := planted.Shuffled(9, slices.Repeat([]int{g.NodeCount() / k}, k)...)
		p := mustFind(t, g, model.DegreeCorrected, asFound(guess), search.Settings{Blocks: k})
		if p == nil || p.Count != k || purity(p, truth) < 0.15*float64(k) {
			t.Errorf("%d blocks were asked for and not found", k)
		}
	}
}

func TestIsNotPutOffByATinyClearBlock(t *testing.T) {
	m := planted.Spec{Nodes: 4000, Blocks: 2, Degree: 6, Noise: 0.35}.Model()
	list, searched := m.List(1), make([]int32, len(m.Blocks))
	for i := range int32(6) {
		searched[i] = 1
		for j := range i {
			list.Edges = append(list.Edges, graph.Edge{From: j, To: i})
		}
	}
	p := mustFind(t, rewired(t, list, list.Edges), model.DegreeCorrected, asFound(searched), search.Settings{Blocks: 2})
	if p == nil || purity(p, m.Blocks) < 0.75 {
		t.Error("the two large blocks were missed")
	}
}

func TestSeesNothingInNoise(t *testing.T) {
	for seed := range uint64(48) {
		spec := planted.Spec{
			Nodes: 200 << (seed % 4), Blocks: 2, Degree: float64(2 + seed%5*3), Noise: 1,
			Tail: float64(seed%3) * 1.5, Directed: seed%7 < 2, Seed: seed,
		}
		if seed%11 < 3 {
			spec.Shape = planted.Bipartite
		}
		list := spec.Model().List(seed)
		edges := list.Edges
		if seed%13 < 4 { // every edge repeated or answered, and loops
			for _, e := range list.Edges {
				edges = append(edges, graph.Edge{From: e.To, To: e.From})
				if spec.Shape != planted.Bipartite {
					edges = append(edges, graph.Edge{From: e.To, To: e.To})
				}
			}
		}
		g := rewired(t, list, edges)
		if p := mustFind(t, g, model.DegreeCorrected, nothing(g), search.Settings{}); p != nil {
			t.Errorf("%+v: found %d blocks", spec, p.Count)
		}
	}
}

func TestSeesNothingInTreesAndRings(t *testing.T) {
	const n = 600
	list := planted.Model{Blocks: make([]int32, n)}.List(0)
	for name, other := range map[string]func(int32) int32{
		"ring":  func(i int32) int32 { return (i + 1) % n },
		"star":  func(int32) int32 { return 0 },
		"tree":  func(i int32) int32 { return i / 3 },
		"loops": func(i int32) int32 { return i },
	} {
		var edges []graph.Edge
		for i := range int32(n) {
			edges = append(edges, graph.Edge{From: i, To: other(i)})
		}
		g := rewired(t, list, edges)
		if p := mustFind(t, g, model.DegreeCorrected, nothing(g), search.Settings{}); p != nil {
			t.Errorf("%s: found %d blocks", name, p.Count)
		}
	}
}

func TestLeavesTheSearchAlone(t *testing.T) {
	g, truth := faintCommunities.Graph()
	for name, settings := range map[string]search.Settings{
		"one block": {Blocks: 1},
		"start":     {Start: truth},
		"pins":      {Start: truth, Pinned: make([]bool, len(truth))},
		"deadline":  {Deadline: time.Unix(1, 0)},
	} {
		if mustFind(t, g, model.DegreeCorrected, nothing(g), settings) != nil {
			t.Errorf("%s: got a partition", name)
		}
	}
	g, _ = planted.Spec{Nodes: 5000, Blocks: 2, Degree: 6, Noise: 0.4, Shape: planted.Roles}.Graph()
	if mustFind(t, g, model.Assortative, nothing(g), search.Settings{}) != nil {
		t.Error("the assortative structure got blocks that are not communities")
	}
	g, truth = planted.Spec{Nodes: 2000, Blocks: 4, Degree: 16, Noise: 0.2}.Graph()
	if mustFind(t, g, model.DegreeCorrected, asFound(truth), search.Settings{}) != nil {
		t.Error("clear blocks were replaced")
	}
}

func TestStopsWhenCancelled(t *testing.T) {
	g, _ := faintCommunities.Graph()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Find(ctx, g, model.Model{}, nothing(g), search.Settings{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v", err)
	}
}

func TestThreadsDoNotChangeTheDraw(t *testing.T) {
	g, _ := faintCommunities.Graph()
	alone := mustFind(t, g, model.DegreeCorrected, nothing(g), search.Settings{})
	shared := mustFind(t, g, model.DegreeCorrected, nothing(g), search.Settings{Threads: 1})
	if !slices.Equal(alone.Blocks, shared.Blocks) {
		t.Error("the draws differ")
	}
}

func TestADrawSurvivesABlockThatDrewNoNode(t *testing.T) {
	g, _ := planted.Spec{Nodes: 4, Blocks: 1, Degree: 2}.Graph()
	drawn := []int32{3, 0, 3, 2}
	if p := (&finder{counts: []int{2}}).withoutEmptyBlocks(g, drawn); p == nil || p.Count != 3 || !slices.Equal(p.Blocks, []int32{0, 1, 0, 2}) {
		t.Errorf("got %+v", p)
	}
	if p := (&finder{counts: []int{4}}).withoutEmptyBlocks(g, drawn); p != nil {
		t.Errorf("got %+v, with fewer blocks than the search had", p)
	}
}
