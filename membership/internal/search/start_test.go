package search

import (
	"math"
	"slices"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/model/modeltest"
	"github.com/netfit/netfit/internal/model/planted"
)

func searcherOf(t *testing.T, g *graph.Graph) *searcher {
	t.Helper()
	return searcherUnder(t, g, model.Model{})
}

func searcherUnder(t *testing.T, g *graph.Graph, m model.Model) *searcher {
	t.Helper()
	o, err := model.NewObjective(g, m)
	if err != nil {
		t.Fatal(err)
	}
	c, finish := newControl(t.Context(), Settings{})
	t.Cleanup(finish)
	return newSearcher(newLevel(o, c), nodePlan(false, g.NodeCount(), 1))
}

func TestTheStartAloneFindsPlainBlocks(t *testing.T) {
	for _, shape := range []planted.Shape{planted.Community, planted.Roles, planted.Bipartite} {
		for seed := range uint64(2) {
			g, truth := planted.Spec{Shape: shape, Nodes: 8000, Blocks: 24, Degree: 30, Noise: 0.3, Directed: seed == 1, Seed: seed}.Graph()
			s := searcherOf(t, g)
			startAfresh(s)
			if score := agreement(bulk.Converted[int32](s.Labels), truth); hasTightClusters(s.level) || score < 0.9 {
				t.Errorf("shape %v, seed %d: %d blocks with NMI %.3f", shape, seed, s.Occupied, score)
			}
		}
	}
}

func TestTheSpectralStartFindsCommunitiesThatShareOneRate(t *testing.T) {
	g, truth := planted.Spec{Nodes: 60_000, Blocks: 40, Degree: 16, Noise: 0.5, Seed: 1}.Graph()
	s := searcherUnder(t, g, model.Model{Structure: model.Assortative})
	s.rebuildBySide(make([]int32, g.NodeCount()), 1)
	startFromEmbedding(s)
	if score := agreement(bulk.Converted[int32](s.Labels), truth); score < 0.9 {
		t.Errorf("%d blocks with NMI %.3f", s.Occupied, score)
	}
}

// A whole round of nodes would join the one small block, each as if the others did not.
func TestGreedyMovesDoNotOvershoot(t *testing.T) {
	g, truth := planted.Spec{Nodes: 30_000, Blocks: 3, Degree: 6, Noise: 0.6, Seed: 1}.Graph()
	for _, structure := range []model.Structure{model.DegreeCorrected, model.Plain, model.Assortative} {
		s, labels := searcherUnder(t, g, model.Model{Structure: structure}), bulk.Converted[uint16](truth)
		for node := range 250 {
			labels[node] = 3
		}
		s.rebuild(labels, make([]model.Block, 4))
		s.wakeAll()
		before := s.Length()
		claimed, _ := s.sweeper.moveNodes(sweep{})
		if gain := before - s.Length(); gain < 0.8*claimed {
			t.Errorf("%s: the moves claim %.0f nats, and gain %.0f", structure, claimed, gain)
		}
	}
}

// No split of one block pays here, and greedy moves fit the clusters' noise.
func TestSearchFindsManyBlocksThatOnlyPayTogether(t *testing.T) {
	g, truth := planted.Spec{Nodes: 20_000, Blocks: 30, Degree: 12, Noise: 0.55, Tail: 1.8, Seed: 1}.Graph()
	if found := search(t, g, model.Model{}, Settings{}); agreement(found.Blocks, truth) < 0.6 {
		t.Errorf("%d blocks with NMI %.3f", found.Count, agreement(found.Blocks, truth))
	}
}

func TestWeakBlocksAmongHubsShowAPatternAndNoiseNone(t *testing.T) {
	for noise, want := range map[float64]bool{0.55: true, 1: false} {
		g, _ := planted.Spec{Nodes: 10_000, Blocks: 30, Degree: 12, Noise: noise, Tail: 1.8}.Graph()
		s := searcherOf(t, g)
		s.rebuildBySide(make([]int32, g.NodeCount()), 1)
		if _, patterned := embed(s.level, nil); patterned != want {
			t.Errorf("noise %v: patterned is %v", noise, patterned)
		}
	}
}

func TestFineClustersDoNotNeedScatteredNodes(t *testing.T) {
	const size = 5
	labels, _ := louvainClusters(searcherOf(t, cliques(t, 2000, size, false)).level)
	for node, label := range labels {
		if label != labels[node/size*size] {
			t.Fatalf("node %d is parted from its clique", node)
		}
	}
}

func TestOnlyABlockOfStraysIsDissolved(t *testing.T) {
	rates := make([][]float64, 5)
	for r := range rates {
		rates[r] = slices.Repeat([]float64{0.001}, 5)
		rates[r][r] = 0.03
	}
	rates[4][4] = 0.9
	m := planted.Model{Blocks: planted.Shuffled(1, 800, 800, 800, 800, 15), Rates: planted.Matrix(rates, false)}
	labels := bulk.Converted[uint16](m.Blocks)
	for node := range 25 {
		if labels[node] < 4 {
			labels[node] = 5
		}
	}
	s := searcherOf(t, m.Graph(1))
	s.rebuild(labels, make([]model.Block, 6))
	s.wakeAll()
	forceMerges(s, 1)
	s.restore()
	if got := bulk.Converted[int32](s.Labels); agreement(got, m.Blocks) < 1-1e-9 {
		t.Errorf("%d blocks with NMI %v", s.Occupied, agreement(got, m.Blocks))
	}
	if kept, recounted := s.Length(), model.NewState(s.Objective, s.Labels, slices.Clone(s.Blocks), counts.MatrixStorage{}, s.gatherers, nil).Length(); math.Abs(kept-recounted) > 1e-6 {
		t.Errorf("the totals give %v, and a recount %v", kept, recounted)
	}
}

func TestSearchFindsFaintBlocksInTheValues(t *testing.T) {
	p, truth := blocksInValues(t, 2000, 6, 0)
	found := search(t, p.graph, p.model, Settings{})
	if score := agreement(found.Blocks, truth); score < 0.7 {
		t.Errorf("%d blocks with NMI %.3f", found.Count, score)
	}
}

func TestSearchGoesOnUnderReconsideredValues(t *testing.T) {
	spec := planted.Spec{Nodes: 600, Blocks: 4, Degree: 20, Noise: 0.2, Seed: 1}
	list := spec.Model().List(1)
	list.Names, list.Values = nil, &graph.Column{}
	for i := range list.Edges {
		list.Values.Numbers = append(list.Values.Numbers, float64(1+i%5))
	}
	g, calls := modeltest.GraphOf(t, spec.Nodes, list), 0
	other := modeltest.EvidenceOf(t, g, "poisson")
	found := search(t, g, model.Model{Values: modeltest.EvidenceOf(t, g, "categorical")}, Settings{Reconsider: func([]uint16, int) family.Evidence {
		calls++
		return other
	}})
	if calls != 1 || found.Values != other || found.Count != spec.Blocks {
		t.Errorf("%d calls and %d blocks, under values of width %d", calls, found.Count, found.Values.Width())
	}
}

func TestLouvainJoinsTheNodesOfADenseGraph(t *testing.T) {
	g, _ := planted.Spec{Nodes: 900, Blocks: 3, Degree: 400, Noise: 0.9, Seed: 1}.Graph()
	if _, clusters := louvainClusters(searcherOf(t, g).level); clusters > g.NodeCount()/4 {
		t.Errorf("%d nodes are left in %d clusters", g.NodeCount(), clusters)
	}
}
