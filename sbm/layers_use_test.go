package sbm_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm"
	"github.com/netfit/netfit/sbm/internal/layers"
)

// plantValuedLayers has wiring that is noise, and values that rise within blocks in one layer and fall in the other.
func plantValuedLayers(t *testing.T, contrast, secondSpread float64) (*graph.Graph, []int32) {
	p := newLayerPlanter(240, 2, 5)
	p.add(plantedLayer{14, 1, 0})
	p.add(plantedLayer{14, 1, 0})
	p.Values = new(graph.Column)
	for edge, e := range p.Edges {
		within := contrast * indicator(p.truth[e.From] == p.truth[e.To])
		p.Values.Numbers = append(p.Values.Numbers, []float64{5 + within + p.NormFloat64(), -within + secondSpread*p.NormFloat64()}[int(p.column.Numbers[edge])])
	}
	return p.graph(t, false), p.truth
}

func TestValuesInLayers(t *testing.T) {
	g, truth := plantValuedLayers(t, 2, 1)
	fit := mustFit(t, g, sbm.Options{})
	if nmi := nmiOf(t, fit.Block, truth); nmi < 0.95 {
		t.Fatalf("the NMI is %v", nmi)
	}
	for i, layer := range fit.Layering.Layers {
		for _, pair := range layer.Pairs {
			within := 2 * indicator(pair.From == pair.To)
			if want := []float64{5 + within, -within}[i]; pair.Parameter == "mean" && math.Abs(pair.Value-want) > 4*pair.SE || !layer.Carries() {
				t.Errorf("layer %d saves %v nats, and has %+v for a mean of %v", i, layer.Saving, pair, want)
			}
		}
	}
	same := graph.Edge{To: int32(1 + slices.Index(truth[1:], truth[0]))}
	got := must(fit.Predict(t.Context(), []graph.Edge{same, same}, sbm.PredictOptions{Layers: &graph.Column{Levels: []string{"1", "0"}, Numbers: []float64{0, 1}}}))
	if math.Abs(got.Values[0]+2) > 0.3 || math.Abs(got.Values[1]-7) > 0.3 {
		t.Errorf("the values expected are %v, want -2 and 7", got.Values)
	}
}

func TestUnlikeValuesAreNotBlocks(t *testing.T) {
	g, _ := plantValuedLayers(t, 0, 20)
	if fit := mustFit(t, g, sbm.Options{Chains: 1}); fit.Blocks != 1 || fit.Values != nil || !strings.Contains(strings.Join(fit.Notes, ""), "set aside") {
		t.Errorf("%d blocks, with the notes %q", fit.Blocks, fit.Notes)
	}
}

func TestNestedLayers(t *testing.T) {
	// A flat model pays dearly for so many blocks in each layer, unless they are communities.
	p := newLayerPlanter(600, 60, 1)
	for range 3 {
		for range 2400 {
			i, j := p.Int32N(600), p.Int32N(10)
			p.Edges, p.column.Numbers = append(p.Edges, graph.Edge{From: i, To: (i/10^1)*10 + j}), append(p.column.Numbers, float64(len(p.column.Levels)))
		}
		p.column.Levels = append(p.column.Levels, strconv.Itoa(len(p.column.Levels)))
	}
	g := p.graph(t, false)
	flat, nested := mustFit(t, g, sbm.Options{Chains: 1}), mustFit(t, g, sbm.Options{Chains: 1, Nested: true})
	if nested.Blocks != 60 || len(nested.Hierarchy) == 0 || nested.DescriptionLength >= flat.DescriptionLength {
		t.Errorf("nested, %d blocks take %v nats, and flat, %d take %v", nested.Blocks, nested.DescriptionLength, flat.Blocks, flat.DescriptionLength)
	}
}

func TestWindowsOnTwoSidesWithAttributes(t *testing.T) {
	const nodes = 300
	p := newLayerPlanter(nodes, 2, 7)
	p.Attributes = []graph.Attribute{{Name: "start"}}
	for node, block := range p.truth {
		p.Sides, p.Attributes[0].Texts = append(p.Sides, uint8(2*node/nodes)), append(p.Attributes[0].Texts, "in "+strconv.Itoa(int(block)))
	}
	truths := plantWindows(p, 5, 0.1, plantedLayer{24, 0.3, 0})
	var across []int32
	for edge, e := range p.Edges {
		if p.Sides[e.From] != p.Sides[e.To] {
			across = append(across, int32(edge))
		}
	}
	p.Edges, p.column = bulk.Pick(bulk.Runner{}, p.Edges, across), *p.column.Pick(across)
	for _, truth := range truths {
		for node, side := range p.Sides {
			truth[node] += 2 * int32(side)
		}
	}
	fit := mustFit(t, p.graph(t, true), sbm.Options{Attributes: []string{"start"}})
	if nmi := nmiOf(t, fit.Timeline.Block, truthsAlong(fit.Timeline, truths)); nmi < 0.95 || len(fit.Timeline.Transitions) != 8 || fit.Attributes[0].Saving < 50 {
		t.Errorf("the NMI is %v, with %d transitions and %+v", nmi, len(fit.Timeline.Transitions), fit.Attributes)
	}
}

// Where layers cancel, only a use that heeds them can tell anything.
func TestUsesOfLayers(t *testing.T) {
	const newNodes = 40
	g, truth := plantLayers(t, 2, plantedLayer{8, 0.2, 0}, plantedLayer{8, 0.2, 1})
	list, old := g.EdgeList(), int32(len(truth)-newNodes)
	known := g.Filter(func(edge int) bool { return list.Edges[edge].To < old }).EdgeList()
	known.Names = known.Names[:old]
	fit := mustFit(t, must(graph.New(known)), sbm.Options{Chains: 1})

	placed := must(fit.Assign(t.Context(), g, sbm.AssignOptions{}))
	if nmi := nmiOf(t, append(slices.Clone(fit.Block), placed.Block...), truth); nmi < 0.97 || len(placed.Nodes) != newNodes {
		t.Errorf("with %d nodes placed, the NMI is %v", len(placed.Nodes), nmi)
	}
	if _, err := fit.Assign(t.Context(), g.WithoutLayers(), sbm.AssignOptions{}); err == nil {
		t.Error("edges without layers were placed")
	}

	var within []graph.Edge
	for node := int32(1); node < old; node++ {
		if truth[node] == truth[node-1] {
			within = append(within, graph.Edge{From: node - 1, To: node})
		}
	}
	for name, want := range map[string]float64{"0": 1.8 * 8 / 600, "1": 0.2 * 8 / 600, "": 2.0 * 8 / 600} {
		var options sbm.PredictOptions
		if name != "" {
			options.Layers = &graph.Column{Levels: []string{name}, Numbers: make([]float64, len(within))}
		}
		mean := 0.0
		for _, chance := range must(fit.Predict(t.Context(), within, options)).Probabilities {
			mean += chance / float64(len(within))
		}
		if math.Abs(mean/want-1) > 0.15 {
			t.Errorf("in layer %q a pair within a block has the chance %v, want %v", name, mean, want)
		}
	}
	top := must(fit.MissingEdges(t.Context(), 50, sbm.PredictOptions{}))
	for i, pair := range top.Pairs {
		if (truth[pair.From] == truth[pair.To]) != (top.Layers.Numbers[i] == 0) {
			t.Errorf("%v is missing from layer %v", pair, top.Layers.Numbers[i])
		}
	}

	twin := must(fit.Simulate(t.Context(), sbm.TwinOptions{}))
	if nmi := nmiOf(t, mustFit(t, must(twin.Graph(t.Context())), sbm.Options{Chains: 1}).Block, twin.Blocks); nmi < 0.95 {
		t.Errorf("the twin's NMI is %v", nmi)
	}
	misses, check := 0, must(fit.Check(t.Context(), nil, sbm.CheckOptions{}))
	for _, s := range check.Statistics {
		misses += bulk.OneIf(s.Observed < s.Lower || s.Observed > s.Upper)
	}
	if misses > 2 || len(check.Statistics) != 15 || check.Surprising[0].Layer == "" {
		t.Errorf("the model's own graph has the check %+v", check)
	}
}

func TestUsesOfWindows(t *testing.T) {
	p := newLayerPlanter(200, 2, 4)
	truths := plantWindows(p, 4, 0.3, plantedLayer{14, 0.1, 0})
	fit := mustFit(t, p.graph(t, true), sbm.Options{Chains: 1})
	var pairs []graph.Edge
	for node := range int32(199) {
		pairs = append(pairs, graph.Edge{From: node, To: node + 1})
	}
	for window, truth := range map[float64][]int32{0: truths[0], 3: truths[3], 9: truths[3]} {
		windows := &graph.Column{Numbers: slices.Repeat([]float64{window}, len(pairs))}
		wrong := 0
		for i, chance := range must(fit.Predict(t.Context(), pairs, sbm.PredictOptions{Windows: windows})).Probabilities {
			wrong += bulk.OneIf((chance > 0.05) != (truth[i] == truth[i+1]))
		}
		if wrong > 4 {
			t.Errorf("in window %v, %d pairs have the chance of other blocks", window, wrong)
		}
	}
	twin, within := must(fit.Simulate(t.Context(), sbm.TwinOptions{})), 0.0
	for edge, e := range twin.Edges {
		truth := truths[int(twin.Windows.Numbers[edge])]
		within += indicator(truth[e.From] == truth[e.To]) / float64(len(twin.Edges))
	}
	if math.Abs(within-0.95) > 0.02 {
		t.Errorf("%v of the twin's edges are within their window's blocks", within)
	}
	still := must(sbm.Score(t.Context(), fit.Graph, sbm.Options{}, fit.Block))
	if saving := fit.Timeline.Saving; saving < 100 || still.DescriptionLength < fit.DescriptionLength+saving {
		t.Errorf("nobody moving scores %v, but the fit has %v and saves %v", still.DescriptionLength, fit.DescriptionLength, fit.Timeline.Saving)
	}
}

// Each window has rates of its own, so only the nodes' staying put ties its numbers to those of the last.
func TestBlocksKeepTheirNumbers(t *testing.T) {
	p := newLayerPlanter(300, 3, 8)
	plantWindows(p, 6, 0, plantedLayer{14, 0.1, 0})
	copies := must(layers.Unfold(t.Context(), p.graph(t, true), 1))
	start := copies.Spread(p.truth)
	for at, window := range copies.Windows {
		start[at] = (start[at] + window/2) % 3
	}
	found := must(copies.Search(t.Context(), membership.Model{}, membership.Settings{Start: start}))
	if changes := layers.Changes(copies.First, found.Blocks); changes > 3 || found.Count != 3 {
		t.Errorf("%d blocks, with %d changes", found.Count, changes)
	}
}
