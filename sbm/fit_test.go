package sbm_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm"
)

// mustFit fits a graph, and checks what holds of every result.
func mustFit(tb testing.TB, g *graph.Graph, options sbm.Options) *sbm.Result {
	tb.Helper()
	fit, err := sbm.Fit(context.Background(), g, options)
	if err != nil {
		tb.Fatal(err)
	}
	for node, block := range fit.Block {
		blocks, probabilities := fit.Memberships.Of(node)
		sum := float32(0)
		for _, p := range probabilities {
			sum += p
		}
		if int32(blocks[0]) != block || probabilities[0] != slices.Max(probabilities) || sum > 1.001 || fit.Blocks <= 8 && sum < 0.999 {
			tb.Fatalf("node %d of block %d has memberships %v, %v", node, block, blocks, probabilities)
		}
	}
	estimates, edges, shares := slices.Clone(fit.Shares), 0, 0.0
	for _, pair := range fit.Pairs {
		if estimates = append(estimates, pair.Estimate); pair.Parameter == fit.Pairs[0].Parameter {
			edges += pair.Edges
		}
	}
	for _, share := range fit.Shares {
		shares += share.Value
	}
	for _, e := range estimates {
		if !(e.Lower <= e.Value && e.Value <= e.Upper && e.SE >= 0) || math.IsInf(e.Upper+e.SE, 0) {
			tb.Fatalf("%+v is no estimate", e)
		}
	}
	if edges != fit.Graph.EdgeCount() || math.Abs(shares-1) > 1e-9 || len(fit.Draws) == 0 {
		tb.Fatalf("the pairs hold %d of %d edges, the shares sum to %v, and there are %d draws", edges, fit.Graph.EdgeCount(), shares, len(fit.Draws))
	}
	return fit
}

func graphOf(tb testing.TB, nodes int, directed bool, edges []graph.Edge) *graph.Graph {
	tb.Helper()
	list := graph.EdgeList{Directed: directed, Edges: edges}
	for node := range nodes {
		list.Names = append(list.Names, strconv.Itoa(node))
	}
	g, err := graph.New(list)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

func cliques(tb testing.TB, count, size int32) *graph.Graph {
	var edges []graph.Edge
	for i := range count * size {
		for j := i + 1; j < (i/size+1)*size; j++ {
			edges = append(edges, graph.Edge{From: i, To: j})
		}
	}
	return graphOf(tb, int(count*size), false, edges)
}

func communities(nodes, blocks int) (*graph.Graph, []int32) {
	return planted.Spec{Shape: planted.Community, Nodes: nodes, Blocks: blocks, Degree: 12, Noise: 0.2, Tail: 2.5, Seed: 7}.Graph()
}

func TestFitCliques(t *testing.T) {
	for _, size := range []int32{2, 20} {
		plain := mustFit(t, cliques(t, 1, size), sbm.Options{Structure: sbm.Plain})
		if plain.Blocks != 1 || plain.Pairs[0].Value != 1 || !plain.Converged {
			t.Errorf("a plain clique of %d gave %+v, converged %v", size, plain.Pairs, plain.Converged)
		}
		if fit := mustFit(t, cliques(t, 1, size), sbm.Options{}); fit.Blocks != 1 || math.Abs(fit.Pairs[0].Value-1) > 1e-12 {
			t.Errorf("a clique of %d gave %+v", size, fit.Pairs)
		}
	}
	fit := mustFit(t, cliques(t, 2, 20), sbm.Options{})
	if fit.Blocks != 2 || math.Abs(fit.Pairs[0].Value-2) > 1e-9 || fit.Pairs[1].Lower != 0 || fit.Pairs[1].Upper > 0.05 {
		t.Errorf("two cliques gave %+v", fit.Pairs)
	}
}

func TestFitIsTheSameOnAnyThreads(t *testing.T) {
	g, _ := communities(4000, 6)
	one, all := mustFit(t, g, sbm.Options{Threads: 1, Chains: 2}), mustFit(t, g, sbm.Options{Chains: 2})
	if one.Options = all.Options; !reflect.DeepEqual(one, all) {
		t.Error("the result depends on the threads")
	}
	if all.Blocks != 6 || !all.Converged || all.Agreement < 0.97 || all.Agreement == 1 {
		t.Errorf("got %d blocks, converged %v, agreement %v", all.Blocks, all.Converged, all.Agreement)
	}
	sizes := make([]int, all.Blocks)
	for block, nodes := range all.Communities() {
		sizes[block] = -len(nodes)
	}
	if !slices.IsSorted(sizes) {
		t.Errorf("the blocks are not largest first: %v", sizes)
	}
}

func TestPartitionKeepsItsDescriptionLength(t *testing.T) {
	for _, options := range []sbm.Options{{Chains: 1}, {Chains: 1, Nested: true}, {}, {Nested: true}} {
		g, nested := cliques(t, 120, 8), options.Nested
		fit := mustFit(t, g, options)
		partition := membership.Partition{Blocks: fit.Partition, Count: fit.Blocks, Parents: fit.Parents}
		length, err := membership.DescriptionLength(g, membership.Model{Structure: sbm.DegreeCorrected, Nested: nested}, partition)
		if err != nil || math.Abs(length/fit.DescriptionLength-1) > 1e-9 || options.Chains == 1 && !slices.Equal(fit.Block, fit.Partition) {
			t.Errorf("nested %v: the partition takes %v nats (%v), and the fit says %v", nested, length, err, fit.DescriptionLength)
		}
	}
}

func TestFitKeepsSidesApart(t *testing.T) {
	g, _ := planted.Spec{Shape: planted.Bipartite, Nodes: 1200, Blocks: 4, Degree: 14, Noise: 0.2, Seed: 3}.Graph()
	list := graph.EdgeList{}
	for node := range g.NodeCount() {
		list.Names, list.Sides = append(list.Names, g.Name(node)), append(list.Sides, uint8(g.Side(node)))
	}
	for _, e := range g.Edges() {
		list.Edges = append(list.Edges, e)
	}
	g, err := graph.New(list)
	if err != nil {
		t.Fatal(err)
	}
	if fit := mustFit(t, g, sbm.Options{SideBlocks: [2]int{1, 1}}); len(fit.Pairs) != 1 || math.Abs(fit.Pairs[0].Value-1) > 1e-12 {
		t.Errorf("one block a side gave %+v, want one affinity of 1", fit.Pairs)
	}
	fit, sides := mustFit(t, g, sbm.Options{SideBlocks: [2]int{3, 4}, Chains: 2}), map[uint16]int{}
	for _, draw := range fit.Draws {
		for node, block := range draw {
			if sides[block] |= 1 << g.Side(node); sides[block] == 3 {
				t.Fatalf("block %d mixes the sides", block)
			}
		}
	}
	if len(fit.Pairs) != 12 {
		t.Errorf("got %d pairs, want the 12 across the sides", len(fit.Pairs))
	}
}

func TestFitLeavesPinnedNodes(t *testing.T) {
	g, truth := communities(900, 3)
	fixed := slices.Repeat([]int32{-1}, len(truth))
	copy(fixed, truth[:60])
	fixed[0] = (fixed[0] + 1) % 3
	fit := mustFit(t, g, sbm.Options{Fixed: fixed, Blocks: 3})
	for node, block := range fixed[:60] {
		if blocks, _ := fit.Memberships.Of(node); len(blocks) != 1 || int32(blocks[0]) != block {
			t.Errorf("node %d, pinned to %d, is in %v", node, block, blocks)
		}
	}
}

// One block describes the karate club better than two, so a free sampler would wander off.
func TestFitStaysInItsMode(t *testing.T) {
	g, _, err := read.File(t.Context(), "../testdata/karate.csv", read.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(5) {
		fit := mustFit(t, g, sbm.Options{Structure: sbm.Assortative, Blocks: 2, Seed: seed})
		strayed := 0
		for node, block := range fit.Block {
			strayed += int(block ^ fit.Partition[node])
		}
		if strayed > 1 {
			t.Errorf("seed %d: %d nodes left the partition that was found", seed, strayed)
		}
	}
}

func TestFitWithManyBlocks(t *testing.T) {
	const blocks = 1100 // too many for whole tables
	m := planted.Model{Blocks: planted.Shuffled(1, slices.Repeat([]int{12}, blocks)...), Background: 1.0 / (12 * blocks)}
	for r := range int32(blocks) {
		m.Rates = append(m.Rates, planted.Rate{From: r, To: r, Value: 0.8})
	}
	fit := mustFit(t, m.Graph(1), sbm.Options{Blocks: blocks, Init: m.Blocks, Effort: 0.5})
	right := 0
	for node, block := range fit.Block {
		if block == m.Blocks[node] {
			right++
		}
	}
	if right < len(m.Blocks)*98/100 || slices.ContainsFunc(fit.Pairs, func(p sbm.Pair) bool { return p.Edges == 0 }) {
		t.Errorf("%d of %d nodes are right, or a pair without edges is listed", right, len(m.Blocks))
	}
}

func TestFitSaysWhenItStopsShort(t *testing.T) {
	g, _ := planted.Spec{Shape: planted.Community, Nodes: 3000, Blocks: 20, Degree: 12, Noise: 0.2, Tail: 1.5, Seed: 7}.Graph()
	if fit := mustFit(t, g, sbm.Options{TimeLimit: time.Nanosecond, Chains: 3}); !fit.CutShort || fit.Converged {
		t.Errorf("out of time: cut short %v, converged %v", fit.CutShort, fit.Converged)
	}
	if fit := mustFit(t, g, sbm.Options{Schedule: sbm.PaperSchedule}); fit.Converged || !strings.Contains(strings.Join(fit.Notes, " "), "stalled") {
		t.Errorf("the paper's schedule on uneven degrees: converged %v, notes %q", fit.Converged, fit.Notes)
	}
	for _, stage := range []string{"search", "estimate", "refine"} {
		ctx, cancel := context.WithCancel(t.Context())
		done := 0.0
		_, err := sbm.Fit(ctx, g, sbm.Options{Progress: func(p sbm.Progress) {
			if p.Done < done || p.Done > 1 {
				t.Errorf("progress went from %v to %v", done, p.Done)
			}
			if done = p.Done; p.Stage == stage {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled during %s, got %v", stage, err)
		}
	}
}

func TestFitRefusesBadOptions(t *testing.T) {
	g := cliques(t, 2, 5)
	for _, options := range []sbm.Options{
		{Blocks: -1}, {Blocks: 11}, {SideBlocks: [2]int{1, 1}}, {SideBlocks: [2]int{0, 2}}, {Structure: "flat"}, {Structure: sbm.None},
		{Schedule: "fast"}, {Chains: -1}, {Effort: math.NaN()}, {Effort: -1}, {Threads: -1}, {TimeLimit: -1}, {Init: []int32{0}},
	} {
		if _, err := sbm.Fit(t.Context(), g, options); err == nil {
			t.Errorf("%+v gave no error", options)
		}
	}
	for _, empty := range []*graph.Graph{nil, graphOf(t, 3, false, nil)} {
		if _, err := sbm.Fit(t.Context(), empty, sbm.Options{}); err == nil {
			t.Error("a graph without edges gave no error")
		}
	}
}

// With certain memberships the covariance of affinities is the delta method's,
// which finite differences in the counts give independently.
func TestCovarianceMatchesFiniteDifferences(t *testing.T) {
	for _, directed := range []bool{false, true} {
		c := coverageCase{nodes: 300, shares: []float64{0.5, 0.3, 0.2}, rates: [][]float64{{60, 9, 4}, {6, 90, 12}, {8, 5, 99}}, directed: directed}
		m := c.model(1)
		fit := mustFit(t, m.Graph(1), sbm.Options{Blocks: 3, Fixed: m.Blocks})
		affinities := func(changed int, by float64) table {
			ends := make(table, 9)
			for i, p := range fit.Pairs {
				edges := float64(p.Edges) + by*indicator(i == changed)
				ends[3*p.From+p.To] += edges
				ends[3*p.To+p.From] += edges * indicator(!directed)
			}
			return c.parameters(ends, nil)
		}
		rows := []int{0, 1, 2, 3, 4, 5, 6, 7, 8}[:len(fit.Pairs)]
		got, err := fit.Covariance(rows...)
		if err != nil {
			t.Fatal(err)
		}
		for a, p := range fit.Pairs {
			for b, q := range fit.Pairs {
				want, i, j := 0.0, 3*p.From+p.To, 3*q.From+q.To
				for changed, pair := range fit.Pairs {
					up, down := affinities(changed, 0.005), affinities(changed, -0.005)
					want += (up[i] - down[i]) * (up[j] - down[j]) * 1e4 * float64(pair.Edges)
				}
				if math.Abs(got.At(a, b)-want) > 1e-5*p.SE*q.SE {
					t.Errorf("directed %v: covariance %d,%d is %v, want %v", directed, a, b, got.At(a, b), want)
				}
			}
		}
		if _, err := fit.Covariance(len(fit.Pairs)); err == nil {
			t.Error("a row out of range gave no error")
		}
	}
}

func TestDescribeSchedule(t *testing.T) {
	if d := sbm.DescribeSchedule(cliques(t, 2, 20), ""); !d.InsideTheory || len(d.Classes) != 1 || math.Abs(d.Alpha0-math.Log(19)/math.Log(40)) > 1e-12 {
		t.Errorf("cliques: %+v", d)
	}
	g, _ := communities(2000, 2)
	classes, paper := sbm.DescribeSchedule(g, sbm.ClassSchedule), sbm.DescribeSchedule(g, sbm.PaperSchedule)
	if classes.InsideTheory || len(paper.Classes) != 1 || classes.Step < 10*paper.Step {
		t.Errorf("uneven degrees: %+v and %+v", classes, paper)
	}
}
func TestFitAwkwardGraphs(t *testing.T) {
	edges := []graph.Edge{{From: 0, To: 0}, {From: 0, To: 1}, {From: 0, To: 1}, {From: 1, To: 2}, {From: 3, To: 2}, {From: 4, To: 4}}
	for _, structure := range []sbm.Structure{sbm.DegreeCorrected, sbm.Plain, sbm.Assortative} {
		for _, directed := range []bool{false, structure != sbm.Assortative} {
			for _, list := range [][]graph.Edge{edges, edges[2:], edges[:1]} {
				for blocks := range 8 {
					fit := mustFit(t, graphOf(t, 7, directed, list), sbm.Options{Structure: structure, Blocks: blocks, Chains: 2, Effort: 0.1})
					if blocks > 0 && fit.Blocks != blocks {
						t.Errorf("%s: asked for %d blocks and got %d", structure, blocks, fit.Blocks)
					}
				}
			}
		}
	}
}
