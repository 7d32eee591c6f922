package sbm_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/sbm"
)

func mustGenerate(t *testing.T, p sbm.Planted) *sbm.Simulation {
	t.Helper()
	s, err := sbm.Generate(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func ExampleGenerate() {
	ctx := context.Background()
	planted, _ := sbm.Generate(ctx, sbm.Planted{Nodes: 600, Blocks: 3, Degree: 12, Noise: 0.2})
	g, _ := planted.Graph(ctx)
	fit, _ := sbm.Fit(ctx, g, sbm.Options{})
	fmt.Println(g.NodeCount(), "nodes in", fit.Blocks, "blocks")
	// Output: 600 nodes in 3 blocks
}

func TestGenerateKeepsItsDegreeUnderAHeavyTail(t *testing.T) {
	for _, shape := range []sbm.Shape{sbm.CommunityShape, sbm.RolesShape, sbm.BipartiteShape} {
		for _, directed := range []bool{false, true} {
			s := mustGenerate(t, sbm.Planted{Shape: shape, Nodes: 2000, Blocks: 20, Degree: 30, Noise: 0.1, Tail: 1.5, Directed: directed})
			g, err := s.Graph(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if math.Abs(float64(g.EdgeCount())/30000-1) > 0.02 || g.Degrees().Max < 90 || g.LoopCount() > 0 ||
				g.Directed() != directed || g.Bipartite() != (shape == sbm.BipartiteShape) {
				t.Errorf("%s, directed %v: %d edges, degrees %+v", shape, directed, g.EdgeCount(), g.Degrees())
			}
		}
	}
}

func TestGenerateHalvesTheEdgesAtEachLevel(t *testing.T) {
	s := mustGenerate(t, sbm.Planted{Nodes: 4000, Blocks: 8, Degree: 20, Groups: []int{4, 2}})
	var shares [4]float64 // by the lowest level that holds both ends
	for _, e := range s.Edges {
		r, t, level := s.Blocks[e.From], s.Blocks[e.To], 0
		for ; r != t && level < 2; level++ {
			r, t = s.Parents[level][r], s.Parents[level][t]
		}
		if r != t {
			level++
		}
		shares[level] += 1 / float64(len(s.Edges))
	}
	// Levels take 4/7, 2/7 and 1/7, and each spreads its share evenly over the blocks below it.
	for level, want := range []float64{(4 + 1 + 0.25) / 7, (1 + 0.25) / 7, 0.5 / 7, 0} {
		if math.Abs(shares[level]-want) > 0.01 {
			t.Errorf("level %d has %.3f of the edges, want %.3f", level, shares[level], want)
		}
	}
}

func TestGeneratedValuesFollowTheirFamily(t *testing.T) {
	variances := map[string]func(mean float64) float64{
		"gaussian":    func(float64) float64 { return 1 },
		"lognormal":   func(mean float64) float64 { return mean * mean * (math.E - 1) },
		"exponential": func(mean float64) float64 { return mean * mean },
		"poisson":     func(mean float64) float64 { return mean - 1 },
		"geometric":   func(mean float64) float64 { return mean * (mean - 1) },
	}
	for _, family := range sbm.PlantedFamilies() {
		s := mustGenerate(t, sbm.Planted{Nodes: 4000, Blocks: 2, Degree: 60, Noise: 1, Values: family})
		var byPair [3][]float64
		for i, e := range s.Edges {
			pair := s.Blocks[e.From] + s.Blocks[e.To]
			byPair[pair] = append(byPair[pair], s.Values.Numbers[i])
		}
		for _, values := range byPair {
			if mean, variance := stat.MeanVariance(values, nil); math.Abs(variance/variances[family](mean)-1) > 0.15 {
				t.Errorf("%s: mean %v and variance %v", family, mean, variance)
			}
		}
		if math.Abs(stat.Mean(byPair[0], nil)-stat.Mean(byPair[1], nil)) < 0.05 {
			t.Errorf("%s: the pairs have the same mean", family)
		}
	}
}

func TestGenerateDependsOnTheSeedAlone(t *testing.T) {
	p := sbm.Planted{Nodes: 8000, Degree: 20, Noise: 0.3, Values: "gaussian", Threads: 1}
	first := mustGenerate(t, p)
	p.Threads = 2
	second := mustGenerate(t, p)
	p.Seed = 1
	if !reflect.DeepEqual(first.EdgeList, second.EdgeList) || reflect.DeepEqual(first.Edges, mustGenerate(t, p).Edges) {
		t.Error("threads changed the graph, or the seed did not")
	}
}

func TestGenerateRefusesTheImpossible(t *testing.T) {
	for _, p := range []sbm.Planted{
		{},
		{Nodes: -5, Degree: 1},
		{Nodes: 100, Degree: math.NaN()},
		{Nodes: 100, Degree: 4, Noise: 1.5},
		{Nodes: 100, Degree: 4, Tail: 0.01},
		{Nodes: 100, Degree: 4, Blocks: 101},
		{Nodes: 100, Degree: 30, Blocks: 10},
		{Nodes: 100, Degree: 4, Blocks: 1, Shape: sbm.RolesShape},
		{Nodes: 100, Degree: 4, Blocks: 4, Groups: []int{2, 2}},
		{Nodes: 100, Degree: 4, Shape: "ring"},
		{Nodes: 100, Degree: 4, Values: "cauchy"},
		{Nodes: 400_000_000, Degree: 100},
		{Nodes: 1_000_000, Degree: 4, Blocks: 100_000, Groups: []int{2}},
	} {
		if _, err := sbm.Generate(t.Context(), p); !errors.Is(err, sbm.ErrImpossible) {
			t.Errorf("%+v: got error %v", p, err)
		}
	}
}

func BenchmarkGenerateTenMillionEdges(b *testing.B) {
	for b.Loop() {
		if _, err := sbm.Generate(b.Context(), sbm.Planted{Nodes: 1_000_000, Degree: 20, Noise: 0.3, Tail: 1.8}); err != nil {
			b.Fatal(err)
		}
	}
}

func TestPlantedLayersWindowsAndAttributes(t *testing.T) {
	p := sbm.Planted{Nodes: 2000, Blocks: 4, Degree: 6, Noise: 0.2, Layers: 2, NoiseLayers: 1, Windows: 3, Redrawn: 0.2, Attributes: 1, AttributeNoise: 0.4, Values: "gaussian"}
	s, err := sbm.Generate(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	near := func(what string, got, want float64) {
		if math.Abs(got-want) > 0.03 {
			t.Errorf("%s is %v, want %v", what, got, want)
		}
	}
	var inner [3]float64
	for i, e := range s.Edges {
		blocks := s.InWindows[int(s.Windows.Numbers[i])]
		inner[int(s.Layers.Numbers[i])] += indicator(blocks[e.From] == blocks[e.To]) / (3 * 6000)
	}
	for layer, want := range []float64{0.85, 0.85, 0.25} {
		near("a layer's share of inner edges", inner[layer], want)
	}
	var moved, named float64
	for node, block := range s.Blocks {
		moved += indicator(s.InWindows[1][node] != s.InWindows[2][node]) / 2000
		named += indicator(s.Attributes[0].Texts[node] == "c"+strconv.Itoa(int(block))) / 2000
	}
	near("the share that moves", moved, 0.15)
	near("the share whose attribute names its block", named, 0.7)
	if _, err := s.Graph(t.Context()); err != nil {
		t.Error(err)
	}
}
