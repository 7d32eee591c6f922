package sbm_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/sbm"
)

// fitAndTwin fits a simulation, and returns the fit with the graph of its twin.
func fitAndTwin(t *testing.T, s *sbm.Simulation, options sbm.Options) (*sbm.Result, *graph.Graph) {
	t.Helper()
	g, err := s.Graph(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	fit, err := sbm.Fit(t.Context(), g, options)
	if err != nil {
		t.Fatal(err)
	}
	twin, err := fit.Simulate(t.Context(), sbm.TwinOptions{Seed: 7})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(twin.Blocks, fit.Block) || len(twin.Parents) != len(fit.Parents) {
		t.Error("the twin's labels are not the fit's")
	}
	if g, err = twin.Graph(t.Context()); err != nil {
		t.Fatal(err)
	}
	return fit, g
}

// valuesByPair lists the edges' values, or zeros, under each pair of blocks.
func valuesByPair(g *graph.Graph, blocks []int32) map[[2]int32][]float64 {
	pairs := map[[2]int32][]float64{}
	for i, e := range g.Edges() {
		pair, value := [2]int32{blocks[e.From], blocks[e.To]}, 0.0
		if !g.Directed() {
			slices.Sort(pair[:])
		}
		if g.Values() != nil {
			value = g.Values().Numbers[i]
		}
		pairs[pair] = append(pairs[pair], value)
	}
	return pairs
}

func TestTwinHasTheEdgesOfTheOriginal(t *testing.T) {
	for name, c := range map[string]struct {
		planted sbm.Planted
		options sbm.Options
		repeats bool
	}{
		"heavy tail":         {planted: sbm.Planted{Tail: 1.8}},
		"directed":           {planted: sbm.Planted{Tail: 2.5, Directed: true, Shape: sbm.RolesShape}},
		"two sides":          {planted: sbm.Planted{Tail: 2.5, Shape: sbm.BipartiteShape}},
		"directed two sides": {planted: sbm.Planted{Directed: true, Shape: sbm.BipartiteShape}},
		"plain":              {options: sbm.Options{Structure: sbm.Plain}},
		"assortative":        {options: sbm.Options{Structure: sbm.Assortative}},
		"nested":             {planted: sbm.Planted{Groups: []int{2}}, options: sbm.Options{Nested: true}},
		"repeats":            {repeats: true},
		"plain repeats":      {options: sbm.Options{Structure: sbm.Plain}, repeats: true},
	} {
		c.planted.Nodes, c.planted.Blocks, c.planted.Degree, c.planted.Noise, c.options.Blocks = 600, 4, 24, 0.2, 4
		s := mustGenerate(t, c.planted)
		if c.repeats {
			s.Edges = append(s.Edges, s.Edges...)
		}
		fit, twin := fitAndTwin(t, s, c.options)
		got := valuesByPair(twin, fit.Block)
		for pair, edges := range valuesByPair(fit.Graph, fit.Block) {
			if want := float64(len(edges)); math.Abs(float64(len(got[pair]))-want) > 4.5*math.Sqrt(want)+2 {
				t.Errorf("%s: pair %v has %d edges, want about %v", name, pair, len(got[pair]), want)
			}
		}
		if repeats := len(slices.Compact(twin.EdgeList().Edges)) < twin.EdgeCount(); repeats != c.repeats {
			t.Errorf("%s: repeats is %v", name, repeats)
		}
		var degrees [2][]float64
		for node := range twin.NodeCount() {
			degrees[0] = append(degrees[0], float64(len(fit.Graph.Out(node))))
			degrees[1] = append(degrees[1], float64(len(twin.Out(node))))
		}
		if correlation := stat.Correlation(degrees[0], degrees[1], nil); c.planted.Tail > 0 && correlation < 0.85 {
			t.Errorf("%s: degrees correlate by %v", name, correlation)
		}
	}
}

func TestTwinHasTheValuesOfTheOriginal(t *testing.T) {
	for _, family := range sbm.PlantedFamilies() {
		for _, structure := range []sbm.Structure{sbm.DegreeCorrected, sbm.None} {
			s := mustGenerate(t, sbm.Planted{Nodes: 300, Blocks: 2, Degree: 30, Noise: 0.4, Values: family})
			fit, twin := fitAndTwin(t, s, sbm.Options{Structure: structure, Values: family, Init: s.Blocks, Blocks: 2})
			if same := slices.Equal(twin.EdgeList().Edges, s.Edges); same != (structure == sbm.None) {
				t.Errorf("%s, %s: same edges is %v", family, structure, same)
			}
			got := valuesByPair(twin, fit.Block)
			for pair, values := range valuesByPair(fit.Graph, fit.Block) {
				want, sd := stat.MeanStdDev(values, nil)
				if mean := stat.Mean(got[pair], nil); mean == want || math.Abs(mean-want) > 6*sd/math.Sqrt(float64(len(values))) {
					t.Errorf("%s, %s: pair %v has mean %v, want about %v", family, structure, pair, mean, want)
				}
			}
		}
	}
}

func TestTwinKeepsTheEffectOfACovariate(t *testing.T) {
	s := mustGenerate(t, sbm.Planted{Nodes: 300, Blocks: 2, Degree: 30, Noise: 0.3, Values: "gaussian"})
	distance := make([]float64, len(s.Edges))
	for i := range distance {
		distance[i] = float64(i % 7)
		s.Values.Numbers[i] += 2 * distance[i]
	}
	s.Covariates = []graph.Column{{Name: "distance", Numbers: distance}}
	_, twin := fitAndTwin(t, s, sbm.Options{Values: "gaussian"})
	if _, slope := stat.LinearRegression(twin.Covariates()[0].Numbers, twin.Values().Numbers, nil, false); math.Abs(slope-2) > 0.05 {
		t.Errorf("the slope is %v, want 2", slope)
	}
}

func TestTwinOfAOneWayGraphRunsOneWay(t *testing.T) {
	s := must(sbm.Generate(t.Context(), sbm.Planted{Shape: sbm.BipartiteShape, Nodes: 200, Blocks: 2, Degree: 8}))
	s.Directed = true
	_, twin := fitAndTwin(t, s, sbm.Options{Structure: sbm.Plain, SideBlocks: [2]int{10, 10}})
	for _, edge := range twin.Edges() {
		if twin.Side(int(edge.From)) != 0 {
			t.Fatalf("%v runs from the second side", edge)
		}
	}
}
