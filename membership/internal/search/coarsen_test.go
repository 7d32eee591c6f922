package search

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/modeltest"
	"github.com/netfit/netfit/internal/model/planted"
)

// coarsen returns each rung's group of each node. It also checks the rungs' counts, lengths and nesting.
func coarsen(t *testing.T, g *graph.Graph, m model.Model, p model.Partition, counts ...int) (divisions [][]int32) {
	t.Helper()
	ladder, err := Coarsen(t.Context(), g, m, p, Settings{})
	if err != nil || len(ladder) != len(counts) {
		t.Fatalf("%d rungs, want %v; %v", len(ladder), counts, err)
	}
	m.Nested = false
	for i, rung := range ladder {
		groups := slices.Clone(p.Blocks)
		bulk.Relabel(groups, rung.Groups)
		want, err := model.Measure(g, m, model.Partition{Blocks: groups})
		if used := len(bulk.Renumber(slices.Clone(groups))); err != nil || math.Abs(rung.DescriptionLength()-want) > 1e-7*want || rung.Count != counts[i] || used != counts[i] {
			t.Fatalf("rung of %d: reported %d groups and %v nats; recomputed %d and %v, %v", counts[i], rung.Count, rung.DescriptionLength(), used, want, err)
		}
		above := map[int32]int32{}
		for node := 0; i > 0 && node < len(groups); node++ {
			if group, seen := above[divisions[i-1][node]]; seen && group != groups[node] {
				t.Fatalf("the rung of %d cuts a group of the one before", rung.Count)
			}
			above[divisions[i-1][node]] = groups[node]
		}
		divisions = append(divisions, groups)
	}
	return divisions
}

func TestLadderFollowsAPlantedHierarchy(t *testing.T) {
	spec := planted.Spec{Nodes: 3200, Blocks: 32, Groups: []int{8, 2}, Degree: 30, Noise: 0.02, Seed: 1}
	g, truth := spec.Graph()
	divisions := coarsen(t, g, model.Model{Nested: true}, model.Partition{Blocks: truth, Count: 32}, 16, 8, 4, 2)
	for level, parents := range spec.Parents() {
		if bulk.Relabel(truth, parents); agreement(divisions[1+2*level], truth) < 1-1e-9 {
			t.Errorf("level %d has NMI %v", level+1, agreement(divisions[1+2*level], truth))
		}
	}
}

func TestLadderHoldsForAnyPartitionAndModel(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for trial, structure := range slices.Repeat([]model.Structure{model.DegreeCorrected, model.Plain, model.Assortative, model.None}, 3) {
		g := modeltest.MessyGraph(t, rng, 80, 400, trial%3 == 1)
		m := model.Model{Structure: structure, Values: modeltest.EvidenceOf(t, g, []string{"gaussian", "categorical", ""}[trial/4])}
		blocks := modeltest.EveryLabelUsed(rng, 80, 11)
		bulk.Relabel(blocks, []int32{1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12}) // a draw may leave blocks empty
		coarsen(t, g, m, model.Partition{Blocks: blocks, Count: 14}, 8, 4, 2)
	}
	g := modeltest.MessyGraph(t, rng, 1500, 4000, false)
	coarsen(t, g, model.Model{}, model.Partition{Blocks: modeltest.EveryLabelUsed(rng, 1500, 1200)}, 1024, 512, 256, 128, 64, 32, 16, 8, 4, 2)
	coarsen(t, g, model.Model{}, model.Partition{Blocks: modeltest.EveryLabelUsed(rng, 1500, 2)})
	coarsen(t, g, model.Model{}, model.Partition{Blocks: make([]int32, 1500)})
}

func TestNoRungMixesSides(t *testing.T) {
	g, truth := planted.Spec{Shape: planted.Bipartite, Nodes: 1200, Blocks: 12, Degree: 20, Noise: 0.2, Seed: 1}.Graph()
	for _, groups := range coarsen(t, g, model.Model{}, model.Partition{Blocks: truth, Count: 12}, 8, 4) {
		if first := g.SideCounts()[0]; slices.ContainsFunc(groups[:first], func(group int32) bool { return slices.Contains(groups[first:], group) }) {
			t.Error("a group has nodes of both sides")
		}
	}
}
