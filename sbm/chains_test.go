package sbm_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/modeltest"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/sbm"
)

// ring joins each node to its next few. Any cut into arcs fits as well as its rotations.
func ring(t *testing.T, nodes, reach int) *graph.Graph {
	var edges []graph.Edge
	for node := range nodes {
		for step := 1; step <= reach; step++ {
			edges = append(edges, graph.Edge{From: int32(node), To: int32((node + step) % nodes)})
		}
	}
	return graphOf(t, nodes, false, edges)
}

// rerun returns the mean probability that a fit claims, and the share of nodes that another keeps in the matching block.
func rerun(fit, other *sbm.Result) (claimed, kept float64) {
	partner, _ := counts.AddNodes(counts.NewOverlaps(fit.Blocks, other.Blocks), fit.Block, other.Block).Match(0)
	for node, block := range fit.Block {
		_, probabilities := fit.Memberships.Of(node)
		claimed, kept = claimed+float64(probabilities[0]), kept+indicator(partner[block] == other.Block[node])
	}
	return claimed / float64(len(fit.Block)), kept / float64(len(fit.Block))
}

func TestClaimsSurviveARerun(t *testing.T) {
	g := ring(t, 1500, 4)
	excess := func(chains int) (mean float64) {
		const seeds = 6
		var fits []*sbm.Result
		for seed := range uint64(seeds) {
			fits = append(fits, mustFit(t, g, sbm.Options{Chains: chains, Seed: seed}))
		}
		for i, fit := range fits {
			claimed, kept := rerun(fit, fits[(i+1)%seeds])
			mean += (claimed - kept) / seeds
		}
		return mean
	}
	if one, auto := excess(1), excess(0); one < 0.15 || math.Abs(auto) > 0.07 {
		t.Errorf("one chain claims %.2f more than a rerun keeps, and the default %.2f; want much and little", one, auto)
	}
}

func TestOtherDivisionsReachEveryPartOfTheResult(t *testing.T) {
	g := ring(t, 1500, 4)
	one, auto := mustFit(t, g, sbm.Options{Chains: 1}), mustFit(t, g, sbm.Options{})
	if one.Stability != nil || one.Weighed() || len(auto.ChainBlocks) < 4 || stat.Mean(auto.Stability, nil) > 0.85 || auto.Agreement > 0.9 {
		t.Errorf("one chain has the stability %v; the default has %v, and chains of %v blocks that agree on %v", one.Stability, auto.Stability, auto.ChainBlocks, auto.Agreement)
	}
	measure := func(fit *sbm.Result) (width, moved float64) {
		for _, share := range fit.Shares {
			width += share.SE
		}
		for node, block := range fit.Draws[0] {
			moved += indicator(block != fit.Draws[1][node])
		}
		return width, moved
	}
	oneWidth, oneMoved := measure(one)
	if width, moved := measure(auto); width < 1.5*oneWidth || moved < 3*oneMoved {
		t.Errorf("the shares' errors sum to %v and two draws differ in %v nodes; with one chain, %v and %v", width, moved, oneWidth, oneMoved)
	}
	if slices.Contains(auto.Sizes(), 0) || auto.DescriptionLength > one.DescriptionLength {
		t.Errorf("the blocks have %v nodes, in %v nats against one chain's %v", auto.Sizes(), auto.DescriptionLength, one.DescriptionLength)
	}
}

func TestChainsThatAgreeChangeLittle(t *testing.T) {
	g, _ := planted.Spec{Nodes: 3000, Blocks: 6, Degree: 14, Noise: 0.3, Seed: 2}.Graph()
	one, auto := mustFit(t, g, sbm.Options{Chains: 1}), mustFit(t, g, sbm.Options{})
	oneClaims, _ := rerun(one, auto)
	if claims, kept := rerun(auto, one); len(auto.ChainBlocks) != 2 || slices.Min(auto.Stability) < 0.99 || math.Abs(claims-oneClaims) > 0.002 || kept < 0.995 {
		t.Errorf("chains of %v blocks with stability %v claim %v, and one %v; %v of the nodes are alike", auto.ChainBlocks, auto.Stability, claims, oneClaims, kept)
	}
}

func TestImposedBlocksAreNeverEmpty(t *testing.T) {
	noise, _ := planted.Spec{Nodes: 600, Blocks: 1, Degree: 6, Noise: 1, Seed: 3}.Graph()
	for _, g := range []*graph.Graph{noise, modeltest.ClassicGraph(t, "karate")} {
		for _, options := range []sbm.Options{{Blocks: 2}, {Blocks: 5, Chains: 1}, {Blocks: 9, Chains: 6}, {MinBlocks: 4}} {
			fit := mustFit(t, g, options)
			if fit.Blocks != max(options.Blocks, options.MinBlocks) || slices.Contains(fit.Sizes(), 0) {
				t.Errorf("%+v gave blocks of %v nodes", options, fit.Sizes())
			}
			if !strings.Contains(strings.Join(fit.Notes, " "), "Fewer blocks describe") {
				t.Errorf("%+v: no note says that fewer blocks are better: %q", options, fit.Notes)
			}
		}
	}
}

func TestCoarserDivisionsShowThePlantedGroups(t *testing.T) {
	simulation, err := sbm.Generate(t.Context(), sbm.Planted{Nodes: 2400, Blocks: 12, Groups: []int{2}, Degree: 30, Noise: 0.05, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	g, err := simulation.Graph(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	camps := slices.Clone(simulation.Blocks)
	bulk.Relabel(camps, simulation.Parents[0])
	fit := mustFit(t, g, sbm.Options{Nested: true})
	for _, level := range []sbm.Level{fit.Hierarchy[len(fit.Hierarchy)-1], fit.Ladder[len(fit.Ladder)-1]} {
		groups := slices.Clone(fit.Block)
		bulk.Relabel(groups, level.Groups)
		if similarity, _ := sbm.SimilarityOf(groups, camps); similarity.NMI < 0.99 || slices.Min(level.Probabilities) < 0.5 || slices.Min(level.Stability) < 0.99 {
			t.Errorf("%s has NMI %v with the two groups, and the stability %v", level.Name, similarity.NMI, level.Stability)
		}
	}
	for _, level := range fit.Ladder {
		groups := slices.Clone(fit.Partition)
		bulk.Relabel(groups, level.Groups)
		if score, err := sbm.Score(t.Context(), g, sbm.Options{}, groups); err != nil || math.Abs(score.DescriptionLength-level.DescriptionLength) > 1e-3 {
			t.Errorf("%s has %v nats, and its groups score %+v, %v", level.Name, level.DescriptionLength, score, err)
		}
	}
}
