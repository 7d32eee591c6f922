package search

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/modeltest"
	"github.com/netfit/netfit/internal/model/planted"
)

// search also checks that the reported length is that of the reported partition.
func search(t *testing.T, g *graph.Graph, m model.Model, settings Settings) *Found {
	t.Helper()
	found, err := Search(t.Context(), g, m, settings)
	if err != nil {
		t.Fatal(err)
	}
	m.Values = found.Values
	want, err := model.Measure(g, m, found.Partition)
	if err != nil || math.Abs(found.DescriptionLength-want) > 1e-7*(1+math.Abs(want)) {
		t.Fatalf("reported %v nats; recomputed %v, %v", found.DescriptionLength, want, err)
	}
	if used := len(slices.Compact(slices.Sorted(slices.Values(found.Blocks)))); used != found.Count || int(slices.Max(found.Blocks)) != used-1 {
		t.Fatalf("reported %d blocks and used %d", found.Count, used)
	}
	return found
}

// agreement is the normalised mutual information of two labellings.
func agreement(a, b []int32) float64 {
	entropyOf := func(key func(i int) [2]int32) (nats float64) {
		counts := map[[2]int32]float64{}
		for i := range a {
			counts[key(i)] += 1 / float64(len(a))
		}
		for _, share := range counts {
			nats -= share * math.Log(share)
		}
		return nats
	}
	both := entropyOf(func(i int) [2]int32 { return [2]int32{a[i]} }) + entropyOf(func(i int) [2]int32 { return [2]int32{b[i]} })
	return 2 * (both - entropyOf(func(i int) [2]int32 { return [2]int32{a[i], b[i]} })) / both
}

func cliques(t *testing.T, count, size int, ring bool) *graph.Graph {
	t.Helper()
	var list graph.EdgeList
	for node := range int32(count * size) {
		for other := node + 1; int(other)%size != 0; other++ {
			list.Edges = append(list.Edges, graph.Edge{From: node, To: other})
		}
		if ring && int(node)%size == size-1 {
			list.Edges = append(list.Edges, graph.Edge{From: node, To: (node + 1) % int32(count*size)})
		}
	}
	return modeltest.GraphOf(t, count*size, list)
}

func TestNumberOfBlocks(t *testing.T) {
	noise, _ := planted.Spec{Nodes: 1500, Blocks: 1, Degree: 8, Seed: 1}.Graph()
	for _, m := range []model.Model{{}, {Structure: model.Plain}, {Structure: model.Assortative}, {Nested: true}} {
		for name, c := range map[string]struct {
			graph *graph.Graph
			want  int
		}{
			"random": {noise, 1}, "clique": {cliques(t, 1, 30, false), 1}, "edge": {cliques(t, 1, 2, false), 1},
			"no edges": {cliques(t, 5, 1, false), 1}, "two cliques": {cliques(t, 2, 20, false), 2},
		} {
			if got := search(t, c.graph, m, Settings{}).Count; got != c.want {
				t.Errorf("%s under %+v: %d blocks, want %d", name, m, got, c.want)
			}
		}
	}
}

func TestSearchIsNoWorseThanThePlantedBlocks(t *testing.T) {
	for _, shape := range []planted.Shape{planted.Community, planted.Roles, planted.Bipartite} {
		for seed := range uint64(4) {
			g, truth := planted.Spec{Shape: shape, Nodes: 2400, Blocks: 12, Degree: 26, Noise: 0.2, Tail: 1.8, Directed: seed%2 == 1, Seed: seed}.Graph()
			want, _ := model.Measure(g, model.Model{}, model.Partition{Blocks: truth})
			if found := search(t, g, model.Model{}, Settings{}); found.DescriptionLength > want+1 {
				t.Errorf("shape %v, seed %d: %v nats with %d blocks; the truth takes %v", shape, seed, found.DescriptionLength, found.Count, want)
			}
		}
	}
}

func TestSearchFindsASmallBlockOfASparseGraph(t *testing.T) {
	for seed := range uint64(10) {
		if got := search(t, unevenBlocks(seed), model.Model{}, Settings{}).Count; got != 5 {
			t.Errorf("seed %d: %d blocks", seed, got)
		}
	}
}

func TestSearchFindsTheBestPartitionOfASmallGraph(t *testing.T) {
	g := cliques(t, 2, 6, true)
	for _, structure := range []model.Structure{model.DegreeCorrected, model.Plain, model.Assortative} {
		best, blocks := math.Inf(1), make([]int32, g.NodeCount())
		for subset := 1; subset < 1<<(len(blocks)-1); subset++ {
			for node := range blocks {
				blocks[node] = int32(subset >> node & 1)
			}
			best = min(best, modeltest.ReferenceLength(modeltest.EdgesOf(g), false, structure, [][]int32{blocks}))
		}
		if got := search(t, g, model.Model{Structure: structure}, Settings{Blocks: 2}).DescriptionLength; math.Abs(got-best) > 1e-9 {
			t.Errorf("%s: %v nats; the best of all two-block partitions takes %v", structure, got, best)
		}
	}
}

func TestFootballMatchesGraphTool(t *testing.T) {
	g := modeltest.ClassicGraph(t, "football")
	for m, want := range map[model.Model]float64{{}: 1787.36, {Structure: model.Assortative}: 1764.90, {Nested: true}: 1782.02} {
		if got := search(t, g, m, Settings{}).DescriptionLength; got > want+0.005 {
			t.Errorf("%+v: %v nats; graph-tool reaches %v", m, got, want)
		}
	}
}

func TestAssortativeKarateSplitsIntoItsFactions(t *testing.T) {
	g := modeltest.ClassicGraph(t, "karate")
	instructors := []string{"1", "2", "3", "4", "5", "6", "7", "8", "9", "11", "12", "13", "14", "17", "18", "20", "22"}
	found, errors := search(t, g, model.Model{Structure: model.Assortative}, Settings{Blocks: 2}), 0
	for node, block := range found.Blocks {
		errors += bulk.OneIf((block == found.Blocks[0]) != slices.Contains(instructors, g.Name(node)))
	}
	if errors > 2 {
		t.Errorf("%d members are in the wrong faction, at %v nats", errors, found.DescriptionLength)
	}
}

func TestNestedModelResolvesARingOfCliques(t *testing.T) {
	found := search(t, cliques(t, 200, 10, true), model.Model{Nested: true}, Settings{})
	for node, block := range found.Blocks {
		if found.Count != 200 || block != found.Blocks[node/10*10] {
			t.Fatalf("%d blocks; node %d is in %d and its clique in %d", found.Count, node, block, found.Blocks[node/10*10])
		}
	}
}

func TestNestedModelRecoversAPlantedHierarchy(t *testing.T) {
	for seed := range uint64(3) {
		spec := planted.Spec{Nodes: 6400, Blocks: 64, Groups: []int{16, 4}, Degree: 30, Noise: 0.02, Directed: seed == 2, Seed: seed}
		g, truth := spec.Graph()
		found := search(t, g, model.Model{Nested: true}, Settings{})
		got, parents := found.Blocks, spec.Parents()
		for level := range 3 {
			score := agreement(got, truth)
			t.Logf("seed %d, level %d: %d blocks, NMI %.3f", seed, level, slices.Max(got)+1, score)
			if score < 0.95 || level < 2 && level >= len(found.Parents) {
				t.Fatalf("seed %d, level %d of %d: NMI %.3f", seed, level, 1+len(found.Parents), score)
			}
			for node := 0; level < 2 && node < len(got); node++ {
				got[node], truth[node] = found.Parents[level][got[node]], parents[level][truth[node]]
			}
		}
	}
}

func TestValuesAloneCanCarryTheBlocks(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	list, truth := graph.EdgeList{Values: &graph.Column{}}, make([]int32, 120)
	for node := range int32(len(truth)) {
		truth[node] = node % 2
		for other := range node {
			if rng.Float64() < 0.4 {
				list.Edges = append(list.Edges, graph.Edge{From: node, To: other})
				list.Values.Numbers = append(list.Values.Numbers, rng.NormFloat64()+3*float64((node+other+1)%2))
			}
		}
	}
	g := modeltest.GraphOf(t, len(truth), list)
	for _, structure := range []model.Structure{model.None, model.DegreeCorrected} {
		found := search(t, g, model.Model{Structure: structure, Values: modeltest.EvidenceOf(t, g, "gaussian")}, Settings{})
		if score := agreement(found.Blocks, truth); score < 0.999 {
			t.Errorf("%s: %d blocks, NMI %v", structure, found.Count, score)
		}
	}
}

func TestEveryFixedNumberOfBlocksIsMet(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for trial := range 8 {
		g := modeltest.MessyGraph(t, rng, 12, 1+4*trial, trial%2 == 0)
		for k := 1; k <= g.NodeCount(); k++ {
			m := []model.Model{{}, {Structure: model.Plain}, {Structure: model.Assortative}, {Nested: true}}[(trial/2+k)%4]
			if got := search(t, g, m, Settings{Blocks: k}).Count; got != k {
				t.Errorf("trial %d: asked for %d blocks and got %d", trial, k, got)
			}
		}
		for _, k := range []int{-1, g.NodeCount() + 1} {
			if _, err := Search(t.Context(), g, model.Model{}, Settings{Blocks: k}); err == nil {
				t.Errorf("%d blocks were accepted", k)
			}
		}
	}
}

func TestARangeGivesItsBestNumberOfBlocks(t *testing.T) {
	g, _ := planted.Spec{Nodes: 1200, Blocks: 6, Degree: 20, Noise: 0.2, Seed: 1}.Graph()
	for _, c := range [][3]int{{2, 10, 6}, {0, 4, 4}, {2, 3, 3}, {9, 0, 9}, {8, 5000, 8}, {6, 6, 6}, {0, 1, 1}} {
		for _, m := range []model.Model{{}, {Nested: true}} {
			if got := search(t, g, m, Settings{MinBlocks: c[0], MaxBlocks: c[1]}).Count; got != c[2] {
				t.Errorf("%+v, from %d to %d: %d blocks, want %d", m, c[0], c[1], got, c[2])
			}
		}
	}
	for _, c := range [][2]int{{5, 4}, {-1, 3}, {0, -1}, {1201, 0}} {
		if _, err := Search(t.Context(), g, model.Model{}, Settings{MinBlocks: c[0], MaxBlocks: c[1]}); err == nil {
			t.Errorf("the range %v was accepted", c)
		}
	}
}

func TestNoBlockMixesSides(t *testing.T) {
	g, _ := planted.Spec{Shape: planted.Bipartite, Nodes: 600, Blocks: 6, Degree: 14, Noise: 0.2, Seed: 1}.Graph()
	for _, settings := range []Settings{{}, {Blocks: 5}, {SideBlocks: [2]int{2, 7}}} {
		found := search(t, g, model.Model{}, settings)
		sideOf, counts := map[int32]int{}, [2]int{}
		for node, block := range found.Blocks {
			if _, seen := sideOf[block]; !seen {
				sideOf[block] = g.Side(node)
				counts[g.Side(node)]++
			}
			if sideOf[block] != g.Side(node) {
				t.Fatalf("%+v: block %d mixes the sides", settings, block)
			}
		}
		if settings.SideBlocks != [2]int{} && counts != settings.SideBlocks || settings.Blocks > 0 && found.Count != settings.Blocks {
			t.Errorf("%+v gave %v blocks", settings, counts)
		}
	}
}

func TestPinnedNodesStayAndPlaceTheRest(t *testing.T) {
	g, truth := planted.Spec{Nodes: 1000, Blocks: 5, Degree: 20, Noise: 0.2, Seed: 1}.Graph()
	for _, every := range []int{2, 40} {
		start, pinned := slices.Repeat([]int32{-1}, len(truth)), make([]bool, len(truth))
		for node := 0; node < len(truth); node += every {
			start[node], pinned[node] = truth[node], true
		}
		start[0] = (truth[0] + 1) % 5 // against the evidence
		found, blockOf := search(t, g, model.Model{}, Settings{Start: start, Pinned: pinned}), map[int32]int32{}
		for node := len(truth) - every; node >= 0; node -= every {
			if block, seen := blockOf[start[node]]; seen && block != found.Blocks[node] {
				t.Fatalf("pinned node %d left its block", node)
			}
			blockOf[start[node]] = found.Blocks[node]
		}
		if score := agreement(found.Blocks, truth); found.Count != 5 || score < 0.98 {
			t.Errorf("one node in %d pinned: %d blocks, NMI %v", every, found.Count, score)
		}
	}
}

func TestThreadsDoNotChangeTheOutcome(t *testing.T) {
	for _, degree := range []float64{4, 14} {
		g, _ := planted.Spec{Nodes: 17_000, Blocks: 20, Degree: degree, Noise: 0.1, Tail: 1.8, Seed: 1}.Graph()
		m := model.Model{Nested: degree < 5}
		if diff := cmp.Diff(search(t, g, m, Settings{Threads: 1}), search(t, g, m, Settings{})); diff != "" {
			t.Errorf("degree %v: %.300s", degree, diff)
		}
	}
}

func TestSearchCanBeStopped(t *testing.T) {
	g, _ := planted.Spec{Nodes: 1000, Blocks: 5, Degree: 20, Noise: 0.2, Seed: 1}.Graph()
	if found := search(t, g, model.Model{}, Settings{Blocks: 5, Deadline: time.Unix(1, 0)}); !found.CutShort || found.Count != 5 {
		t.Errorf("past the deadline: cut short %v, %d blocks", found.CutShort, found.Count)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Search(ctx, g, model.Model{Nested: true}, Settings{Blocks: 5}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestAskedBlocksAreMadeWhenTimeIsUp(t *testing.T) {
	g, _ := planted.Spec{Shape: planted.Bipartite, Nodes: 300, Blocks: 4, Degree: 12, Noise: 0.1, Seed: 1}.Graph()
	pinned := make([]bool, g.NodeCount())
	pinned[0], pinned[1] = true, true
	for want, settings := range map[int]Settings{
		7:             {SideBlocks: [2]int{3, 4}},
		90:            {Blocks: 90, Start: make([]int32, g.NodeCount()), Pinned: pinned},
		g.NodeCount(): {MinBlocks: g.NodeCount()},
	} {
		settings.Deadline = time.Unix(1, 0)
		for _, nested := range []bool{false, true} {
			if found := search(t, g, model.Model{Nested: nested}, settings); found.Count != want || settings.Pinned != nil && found.Blocks[0] != found.Blocks[1] {
				t.Errorf("%d blocks, want %d, with the pinned nodes in %v", found.Count, want, found.Blocks[:2])
			}
		}
	}
}

func TestSeedsAgreeOnFewBlocksOfManyClusters(t *testing.T) {
	spec := planted.Spec{Nodes: 3000, Blocks: 48, Groups: []int{4}, Degree: 8, Noise: 0.02, Seed: 1}
	g, truth := spec.Graph()
	bulk.Relabel(truth, spec.Parents()[0])
	want, err := model.Measure(g, model.Model{}, model.Partition{Blocks: truth})
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(4) {
		if found := search(t, g, model.Model{}, Settings{Blocks: 4, Seed: seed}); found.DescriptionLength > want*1.0005 {
			t.Errorf("seed %d: %v nats, and the planted groups have %v", seed, found.DescriptionLength, want)
		}
	}
}
