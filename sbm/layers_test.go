package sbm_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/sbm"
)

// plantedLayer has so many edges for each node, of which a share go to any node, and the rest to the block that lies shift further on.
type plantedLayer struct {
	degree, noise float64
	shift         int32
}

// layerPlanter draws edges between nodes whose blocks it knows.
type layerPlanter struct {
	*rand.Rand
	graph.EdgeList
	truth  []int32
	blocks int32
	column graph.Column
}

func newLayerPlanter(nodes int, blocks int32, seed uint64) *layerPlanter {
	p := &layerPlanter{Rand: rand.New(rand.NewPCG(seed, 16)), blocks: blocks}
	for node := range nodes {
		p.Names, p.truth = append(p.Names, strconv.Itoa(node)), append(p.truth, p.Int32N(blocks))
	}
	return p
}

// add draws a layer by thinning, so that each pair's count is about Poisson. It returns the true affinities.
func (p *layerPlanter) add(l plantedLayer) (affinity func(r, s int32) float64) {
	k, nodes, number := float64(p.blocks), int32(len(p.truth)), float64(len(p.column.Levels))
	rate := func(r, s int32) float64 {
		forth, back := bulk.OneIf((r+l.shift)%p.blocks == s), bulk.OneIf((s+l.shift)%p.blocks == r)
		if p.Directed {
			back = forth
		}
		return l.noise + (1-l.noise)*k*float64(forth+back)/2
	}
	for range int(l.degree * float64(nodes) / 2 * k) {
		if i, j := p.Int32N(nodes), p.Int32N(nodes); p.Float64()*k < rate(p.truth[i], p.truth[j]) {
			p.Edges, p.column.Numbers = append(p.Edges, graph.Edge{From: i, To: j}), append(p.column.Numbers, number)
		}
	}
	p.column.Levels = append(p.column.Levels, strconv.Itoa(int(number)))
	ends, total := [2][]float64{make([]float64, p.blocks), make([]float64, p.blocks)}, 0.0
	sizes := make([]float64, p.blocks)
	for _, r := range p.truth {
		sizes[r]++
	}
	for pair := range p.blocks * p.blocks {
		r, s := pair/p.blocks, pair%p.blocks
		edges := sizes[r] * sizes[s] * rate(r, s)
		ends[0][r], ends[1][s], total = ends[0][r]+edges, ends[1][s]+edges, total+edges
	}
	return func(r, s int32) float64 { return sizes[r] * sizes[s] * rate(r, s) * total / (ends[0][r] * ends[1][s]) }
}

func (p *layerPlanter) graph(tb testing.TB, timed bool) *graph.Graph {
	list := p.EdgeList
	if list.Layers = &p.column; timed {
		list.Layers, list.Windows = nil, &graph.Column{Numbers: p.column.Numbers}
	}
	g, err := graph.New(list)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

func plantLayers(tb testing.TB, blocks int32, layers ...plantedLayer) (*graph.Graph, []int32) {
	p := newLayerPlanter(600, blocks, 1)
	for _, l := range layers {
		p.add(l)
	}
	return p.graph(tb, false), p.truth
}

// plantWindows redraws a share of the nodes' blocks after each window, and returns those of each.
func plantWindows(p *layerPlanter, windows int, redrawn float64, l plantedLayer) (truths [][]int32) {
	for range windows {
		p.add(l)
		truths = append(truths, slices.Clone(p.truth))
		for node := range p.truth {
			if p.Float64() < redrawn {
				p.truth[node] = p.Int32N(p.blocks)
			}
		}
	}
	return truths
}

func truthsAlong(line *sbm.Timeline, truths [][]int32) (truth []int32) {
	for node, from := range line.First[:len(line.First)-1] {
		for _, window := range line.Windows[from:line.First[node+1]] {
			truth = append(truth, truths[window][node])
		}
	}
	return truth
}

func nmiOf(tb testing.TB, a, b []int32) float64 {
	alike, err := sbm.SimilarityOf(a, b)
	if err != nil {
		tb.Fatal(err)
	}
	return alike.NMI
}

func TestLayersThatCancelWhenMerged(t *testing.T) {
	g, truth := plantLayers(t, 2, plantedLayer{8, 0.3, 0}, plantedLayer{8, 0.3, 1})
	fit := mustFit(t, g, sbm.Options{})
	if nmi := nmiOf(t, fit.Block, truth); nmi < 0.95 || fit.Layering.Likeness > 1e-6 {
		t.Errorf("the NMI is %v, and the layers are alike with p = %v", nmi, fit.Layering.Likeness)
	}
	score, err := sbm.Score(t.Context(), g, sbm.Options{}, fit.Partition)
	if err != nil || math.Abs(score.DescriptionLength-fit.DescriptionLength) > 1e-6 {
		t.Errorf("the partition scores %+v, %v, and the fit has %v", score, err, fit.DescriptionLength)
	}
}

func TestLayersOfNoise(t *testing.T) {
	signal := plantedLayer{6, 0.4, 0}
	g, truth := plantLayers(t, 4, signal, signal)
	clean := nmiOf(t, mustFit(t, g, sbm.Options{}).Block, truth)
	for _, degree := range []float64{6, 24} {
		noise := plantedLayer{degree, 1, 0}
		g, _ = plantLayers(t, 4, signal, signal, noise, noise, noise)
		fit := mustFit(t, g, sbm.Options{})
		nmi := nmiOf(t, fit.Block, truth)
		if t.Logf("NMI %.3f, and %.3f with noise of degree %v", clean, nmi, degree); clean < 0.8 || nmi < clean-0.02 {
			t.Error("the noise costs too much")
		}
		for i, layer := range fit.Layering.Layers {
			if layer.Carries() != (i < 2) {
				t.Errorf("the blocks save %v nats in layer %d", layer.Saving, i)
			}
		}
	}
	noise := plantedLayer{6, 1, 0}
	if g, _ = plantLayers(t, 4, noise, noise, noise); mustFit(t, g, sbm.Options{}).Blocks != 1 {
		t.Error("noise alone has blocks")
	}
}

// No layer alone could pay for a count in each pair of blocks.
func TestManySparseLayersShowManyCommunities(t *testing.T) {
	p := newLayerPlanter(900, 18, 1)
	for range 30 {
		p.add(plantedLayer{0.5, 0.3, 0})
	}
	if fit := mustFit(t, p.graph(t, false), sbm.Options{Chains: 1}); nmiOf(t, fit.Block, p.truth) < 0.95 {
		t.Errorf("%d blocks with an NMI of %v", fit.Blocks, nmiOf(t, fit.Block, p.truth))
	}
}

// changingWindow is as noisy as makes one window alone give an NMI of about 0.75.
var changingWindow = plantedLayer{12, 0.52, 0}

func TestNodesThatMove(t *testing.T) {
	p := newLayerPlanter(500, 4, 1)
	truths := plantWindows(p, 12, 0.08, changingWindow)
	g := p.graph(t, true)
	first := g.Filter(func(edge int) bool { return g.Windows().Numbers[edge] == 0 }).EdgeList()
	first.Windows = nil
	single, err := graph.New(first)
	if err != nil {
		t.Fatal(err)
	}
	line, alone := mustFit(t, g, sbm.Options{}).Timeline, nmiOf(t, mustFit(t, single, sbm.Options{Blocks: 4}).Block, truths[0])
	nmi := nmiOf(t, line.Block, truthsAlong(line, truths))
	if t.Logf("NMI %.3f over the windows, and %.3f in one alone", nmi, alone); nmi < 0.92 || alone > 0.78 || line.Saving <= 0 {
		t.Errorf("the windows do not help each other; moving saves %v nats", line.Saving)
	}
}

// In the pooled windows they form a block of their own.
func TestNodesThatMoveTogether(t *testing.T) {
	p, l := newLayerPlanter(400, 4, 1), plantedLayer{12, 0.2, 0}
	truths := plantWindows(p, 5, 0, l)
	for node, block := range p.truth[:60] {
		p.truth[node] = max(block, 1)
	}
	truths = append(truths, plantWindows(p, 5, 0, l)...)
	if fit := mustFit(t, p.graph(t, true), sbm.Options{Chains: 1}); fit.Blocks != 4 || nmiOf(t, fit.Timeline.Block, truthsAlong(fit.Timeline, truths)) < 0.99 {
		t.Errorf("%d blocks, or the movers are not followed", fit.Blocks)
	}
}

// Pooled, so many windows show no blocks.
func TestNodesThatKeepMoving(t *testing.T) {
	p := newLayerPlanter(240, 10, 1)
	truths := plantWindows(p, 50, 0.15, plantedLayer{8, 0.2, 0})
	if fit := mustFit(t, p.graph(t, true), sbm.Options{Chains: 1}); fit.Blocks != 10 || nmiOf(t, fit.Timeline.Block, truthsAlong(fit.Timeline, truths)) < 0.95 {
		t.Errorf("%d blocks, or the movers are not followed", fit.Blocks)
	}
}

func TestNodesThatStay(t *testing.T) {
	for _, c := range []struct {
		window plantedLayer
		blocks int
	}{{changingWindow, 4}, {plantedLayer{4, 1, 0}, 1}} {
		p := newLayerPlanter(400, 4, 2)
		plantWindows(p, 12, 0, c.window)
		fit := mustFit(t, p.graph(t, true), sbm.Options{})
		movers, _ := fit.Timeline.Movers()
		if t.Logf("%d movers", movers); fit.Blocks != c.blocks || movers >= 4 || fit.Timeline.Saving > 1 {
			t.Errorf("%d blocks, %d movers, and a saving of %v", fit.Blocks, movers, fit.Timeline.Saving)
		}
	}
}

func TestWindowsAreTheSameOnAnyThreads(t *testing.T) {
	p := newLayerPlanter(150, 3, 3)
	p.Directed = true
	plantWindows(p, 5, 0.1, plantedLayer{10, 0.3, 1})
	p.Names = append(p.Names, "isolated")
	pins := slices.Repeat([]int32{-1}, len(p.Names))
	pins[0] = 2
	for _, fixed := range [][]int32{nil, pins} {
		one, three := mustFit(t, p.graph(t, true), sbm.Options{Threads: 1, Fixed: fixed}), mustFit(t, p.graph(t, true), sbm.Options{Threads: 3, Fixed: fixed})
		if !reflect.DeepEqual(one.Timeline, three.Timeline) || !reflect.DeepEqual(one.Layering, three.Layering) || one.Blocks != 3 {
			t.Errorf("the fits differ, or have %d blocks", one.Blocks)
		}
		if line := one.Timeline; fixed != nil && slices.ContainsFunc(line.Block[:line.First[1]], func(block int32) bool { return block != 2 }) {
			t.Error("a pinned node moved")
		}
	}
}

// tally counts how often intervals cover, and how far probabilities are from how often they come true.
type tally struct {
	covered, intervals float64
	gaps               [10]float64
	nodes              float64
}

func (s *tally) interval(e sbm.Estimate, truth float64) {
	s.covered, s.intervals = s.covered+indicator(e.Lower <= truth && truth <= e.Upper), s.intervals+1
}

// blocks returns each block's true one.
func (s *tally) blocks(m *sbm.Memberships, truth []int32, blocks int) []int32 {
	shared, names := make([]int, blocks*blocks), make([]int32, blocks)
	for node, block := range m.Likeliest() {
		shared[int(block)*blocks+int(truth[node])]++
	}
	for block := range names {
		row := shared[block*blocks:][:blocks]
		names[block] = int32(slices.Index(row, slices.Max(row)))
	}
	for node := range truth {
		own, probabilities := m.Of(node)
		s.gaps[min(int(10*probabilities[0]), 9)] += float64(probabilities[0]) - indicator(names[own[0]] == truth[node])
		s.nodes++
	}
	return names
}

func (s *tally) check(t *testing.T, what string, correlated float64) {
	coverage, gap := s.covered/s.intervals, 0.0
	for _, x := range s.gaps {
		gap += math.Abs(x) / s.nodes
	}
	t.Logf("%s: %.1f%% of %v intervals cover, and the probabilities are off by %.4f", what, 100*coverage, s.intervals, gap)
	if slack := 0.02 + 2*math.Sqrt(0.05*0.95*correlated/s.intervals); math.Abs(coverage-0.95) > slack || gap > 0.03 {
		t.Errorf("%s: not calibrated", what)
	}
}

var layerGraphs = flag.Int("layer-graphs", 8, "planted graphs for the coverage of layers and transitions")

func TestLayerCoverage(t *testing.T) {
	var rates, transitions tally
	unlike := 0
	for seed := range uint64(*layerGraphs) {
		p := newLayerPlanter(450, 3, seed)
		p.Directed = seed%2 == 1
		affinities := []func(r, s int32) float64{p.add(plantedLayer{7, 0.4, 0}), p.add(plantedLayer{6, 0.4, 1}), p.add(plantedLayer{4, 1, 0})}
		fit := mustFit(t, p.graph(t, false), sbm.Options{Blocks: 3})
		names := rates.blocks(&fit.Memberships, p.truth, 3)
		for i, layer := range fit.Layering.Layers {
			for _, pair := range layer.Pairs {
				rates.interval(pair.Estimate, affinities[i](names[pair.From], names[pair.To]))
			}
		}

		const redrawn = 0.12
		p = newLayerPlanter(240, 3, seed)
		p.Directed = seed%2 == 1
		truths := plantWindows(p, 6, redrawn, plantedLayer{10, 0.45, 0})
		fit = mustFit(t, p.graph(t, true), sbm.Options{Blocks: 3})
		transitions.blocks(&fit.Timeline.Memberships, truthsAlong(fit.Timeline, truths), 3)
		for _, step := range fit.Timeline.Transitions {
			transitions.interval(step.Estimate, redrawn/3+(1-redrawn)*indicator(step.From == step.To))
		}
		unlike += bulk.OneIf(fit.Layering.Likeness < 0.05)
	}
	rates.check(t, "affinities in layers", 2)
	transitions.check(t, "transitions", 2)
	if t.Logf("windows with the same rates differ at the 5%% level in %d of %d graphs", unlike, *layerGraphs); 4*unlike > *layerGraphs {
		t.Error("like windows are said to differ")
	}
}

func TestLayersRefuseWhatTheyCannotDo(t *testing.T) {
	g, _ := plantLayers(t, 2, plantedLayer{4, 0, 0}, plantedLayer{4, 0, 0})
	for _, options := range []sbm.Options{{Mixed: true}, {Structure: sbm.Plain}} {
		if _, err := sbm.Fit(t.Context(), g, options); err == nil || !strings.Contains(err.Error(), "layer") {
			t.Errorf("%+v: got %v", options, err)
		}
	}
}

// BenchmarkLayers shows how the cost grows with ten times the edges, the layers or the windows.
func BenchmarkLayers(b *testing.B) {
	for _, timed := range []bool{false, true} {
		for _, size := range [][2]int{{1000, 5}, {10_000, 5}, {1000, 50}} {
			p := newLayerPlanter(size[0], 8, 1)
			plantWindows(p, size[1], 0.05*indicator(timed), plantedLayer{10, 0.3, 0})
			g := p.graph(b, timed)
			b.Run(fmt.Sprintf("timed=%v/nodes=%d/layers=%d", timed, size[0], size[1]), func(b *testing.B) {
				var fit *sbm.Result
				for b.Loop() {
					fit = mustFit(b, g, sbm.Options{Chains: 1, Threads: 1})
				}
				b.ReportMetric(float64(fit.Blocks), "blocks")
			})
		}
	}
}
