package model_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/modeltest"
)

func TestOneBlockLengthsMatchGraphTool(t *testing.T) {
	for name, want := range map[string]float64{
		"karate": 222.890131, "dolphins": 567.920187, "lesmis": 787.613926, "polbooks": 1513.651536, "football": 2035.499822,
	} {
		g := modeltest.ClassicGraph(t, name)
		got, err := model.Measure(g, model.Model{}, model.Partition{Blocks: make([]int32, g.NodeCount())})
		if err != nil || math.Abs(got-want) > 1e-5 {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, want)
		}
	}
}

func TestDescriptionLengthMatchesTheFormulas(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 60 {
		nodes, blocks := 40, 2+trial%9
		if trial < 2 {
			nodes, blocks = 1500, 1100 // too many for a dense table
		}
		g := modeltest.MessyGraph(t, rng, nodes, 4*nodes, trial%2 == 0)
		bottom, parents := modeltest.EveryLabelUsed(rng, nodes, blocks), modeltest.EveryLabelUsed(rng, blocks, 2)
		for _, m := range []model.Model{{}, {Structure: model.Plain}, {Structure: model.Assortative}, {Structure: model.None}, {Nested: true}, {Structure: model.Plain, Nested: true}} {
			levels := [][]int32{bottom}
			if m.Nested {
				levels = append(levels, parents, []int32{0, 0})
			}
			want := modeltest.ReferenceLength(modeltest.EdgesOf(g), g.Directed(), m.Structure, levels)
			got, err := model.Measure(g, m, model.Partition{Blocks: bottom, Parents: [][]int32{parents}})
			if err != nil || math.Abs(got-want) > 1e-9*want {
				t.Fatalf("trial %d, %+v: got %v, %v; want %v", trial, m, got, err, want)
			}
		}
	}
}

func TestDescriptionLengthRefusesBadPartitions(t *testing.T) {
	g := modeltest.GraphOf(t, 3, graph.EdgeList{Edges: []graph.Edge{{From: 0, To: 1}}})
	for _, p := range []model.Partition{{Blocks: []int32{0}}, {Blocks: []int32{0, -1, 0}}, {Blocks: []int32{0, 1, 2}, Parents: [][]int32{{0, 0}}}} {
		if _, err := model.Measure(g, model.Model{Nested: true}, p); err == nil {
			t.Errorf("%v was accepted", p)
		}
	}
}
