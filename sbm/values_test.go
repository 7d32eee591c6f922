package sbm_test

import (
	"encoding/json"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/family/familytest"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/sbm"
)

var valueRuns = flag.Int("value-runs", 0, "graphs for each family in the long experiments on edge values")

var valuePredictors = [3][3]float64{{1.2, -0.9, 0.1}, {-0.9, 0.5, -1.4}, {0.1, -1.4, -0.3}}

// valued is a graph of three blocks whose values follow valuePredictors.
type valued struct {
	graph.EdgeList
	truth []int32
}

// plantValues plants values on a graph with the given share of randomly placed
// edges. Each slope adds a standard normal covariate.
func plantValues(c familytest.Case, nodes int, degree, noise float64, seed uint64, slopes ...float64) valued {
	model := planted.Spec{Nodes: nodes, Blocks: 3, Degree: degree, Noise: noise, Seed: seed}.Model()
	v := valued{model.List(seed), model.Blocks}
	rng := rand.New(rand.NewPCG(seed, 3))
	v.Values = &graph.Column{Name: "y"}
	for j := range slopes {
		v.Covariates = append(v.Covariates, graph.Column{Name: "x" + strconv.Itoa(j)})
	}
	for i, e := range v.Edges {
		predictor := valuePredictors[v.truth[e.From]][v.truth[e.To]]
		for j, slope := range slopes {
			x := rng.NormFloat64()
			v.Covariates[j].Numbers, predictor = append(v.Covariates[j].Numbers, x), predictor+slope*x
		}
		v.Values.Numbers, v.Lines = append(v.Values.Numbers, c.Draw(predictor, rng)), append(v.Lines, int32(i+1))
	}
	return v
}

func valueCase(name string) familytest.Case {
	return familytest.Cases()[slices.Index(sbm.ValueFamilies(), name)]
}

func (v valued) try(tb testing.TB, options sbm.Options) (*sbm.Result, error) {
	g, err := graph.New(v.EdgeList)
	if err != nil {
		tb.Fatal(err)
	}
	options.Threads = 1
	return sbm.Fit(tb.Context(), g, options)
}

func (v valued) fit(tb testing.TB, options sbm.Options) *sbm.Result {
	tb.Helper()
	result, err := v.try(tb, options)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

// match returns the planted block of each fitted one, and the share of nodes that agree.
func (v valued) match(result *sbm.Result) (planted []int, accuracy float64) {
	overlaps := make([][3]int, result.Blocks)
	for node, block := range result.Block {
		overlaps[block][v.truth[node]]++
	}
	for _, overlap := range overlaps {
		most := slices.Max(overlap[:])
		planted, accuracy = append(planted, slices.Index(overlap[:], most)), accuracy+float64(most)/float64(len(v.truth))
	}
	return planted, accuracy
}

func hasNote(result *sbm.Result, text string) bool {
	return strings.Contains(strings.Join(result.Notes, " "), text)
}

func TestValuesAloneCarryTheBlocks(t *testing.T) {
	for _, c := range familytest.Cases() {
		var covered, all, chosen float64
		runs := max(*valueRuns, 1)
		for seed := range uint64(runs) {
			v := plantValues(c, 240, 100, 1, seed)
			result := v.fit(t, sbm.Options{Structure: sbm.None})
			if name := result.Values.Family; name == c.Family || name == c.Containing {
				chosen++
			}
			blocks, accuracy := v.match(result)
			if result.Blocks != 3 || accuracy < 0.9 {
				t.Errorf("%s, seed %d: %d blocks with accuracy %.2f", c.Family, seed, result.Blocks, accuracy)
			}
			for _, p := range result.Pairs {
				want, ok := c.Truth(valuePredictors[blocks[p.From]][blocks[p.To]])[p.Parameter]
				if !ok {
					continue
				}
				if all++; p.Lower <= want && want <= p.Upper {
					covered++
				}
				if seed == 0 && !(math.Abs(p.Value-want) < 4*p.SE) {
					t.Errorf("%s: got %+v, want %v", c.Family, p, want)
				}
			}
		}
		t.Logf("%s: chosen %v times of %d, coverage %.1f%%", c.Family, chosen, runs, 100*covered/all)
		if int(chosen) != runs || all == 0 || runs >= 100 && math.Abs(covered/all-0.95) > 0.02 {
			t.Errorf("%s is not chosen, or not covered", c.Family)
		}
	}
}

func TestCoefficientsAreFoundWithTheBlocks(t *testing.T) {
	slopes := []float64{0.6, -0.3}
	for _, c := range familytest.Cases() {
		v := plantValues(c, 240, 60, 1, 1, slopes...)
		result, err := v.try(t, sbm.Options{Structure: sbm.None, Values: c.Family})
		if c.Family == "categorical" {
			if err == nil || !strings.Contains(err.Error(), "linear predictor") {
				t.Errorf("four categories with covariates gave %v", err)
			}
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		if _, accuracy := v.match(result); result.Blocks != 3 || accuracy < 0.9 {
			t.Errorf("%s: %d blocks with accuracy %.2f", c.Family, result.Blocks, accuracy)
		}
		for j, want := range slopes {
			if got := result.Coefficients[j]; !(math.Abs(got.Value-want) < 4*got.SE) || got.SE > 0.05 {
				t.Errorf("%s: got %+v, want %v", c.Family, got, want)
			}
		}
		if name := v.fit(t, sbm.Options{Structure: sbm.None}).Values.Family; name != c.Family && name != c.Containing {
			t.Errorf("chose %s for %s", name, c.Family)
		}
	}
}

func TestAutoL1KeepsTheRealCovariates(t *testing.T) {
	slopes := make([]float64, 50)
	copy(slopes[20:], []float64{0.2, -0.2, 0.3, -0.5, 0.2})
	nodes, runs, exact := 500, 1, 0
	if *valueRuns > 0 {
		nodes, runs = 10_000, *valueRuns // 100,000 edges
	}
	for seed := range runs {
		c := valueCase([]string{"gaussian", "poisson", "bernoulli"}[seed%3])
		result := plantValues(c, nodes, 20, 1, uint64(seed), slopes...).fit(t, sbm.Options{Structure: sbm.None, AutoL1: true})
		if slices.EqualFunc(result.Coefficients, slopes, func(got sbm.Coefficient, want float64) bool { return (got.Value == 0) == (want == 0) }) {
			exact++
		} else {
			t.Logf("seed %d keeps %v", seed, result.Coefficients)
		}
	}
	t.Logf("exactly the five in %d of %d runs", exact, runs)
	if 100*exact < 95*runs {
		t.Fail()
	}
}

func TestUnitsChangeNoBlock(t *testing.T) {
	for _, name := range []string{"gaussian", "lognormal", "exponential"} {
		v := plantValues(valueCase(name), 300, 12, 0.8, 2)
		for i, value := range v.Values.Numbers {
			v.Values.Numbers[i] = math.Ceil(value*1000) / 1000
		}
		before := v.fit(t, sbm.Options{})
		for i, value := range v.Values.Numbers {
			v.Values.Numbers[i] = math.Round(value * 1000)
		}
		if after := v.fit(t, sbm.Options{}); before.Blocks < 2 || !slices.Equal(before.Block, after.Block) {
			t.Errorf("%s gave %d blocks, and %s others on the values times 1000", before.Values.Family, before.Blocks, after.Values.Family)
		}
	}
}

func TestConstantValuesAreIgnored(t *testing.T) {
	v := plantValues(valueCase("gaussian"), 150, 10, 0.2, 1)
	bare := v.fit(t, sbm.Options{Values: sbm.NoValues})
	for _, constant := range []float64{0, 2.5, math.NaN()} {
		v.Values.Numbers = slices.Repeat([]float64{constant}, len(v.Edges))
		got := v.fit(t, sbm.Options{})
		if got.Values != nil || got.DescriptionLength != bare.DescriptionLength || !hasNote(got, "constant") {
			t.Errorf("a column of %v gave %+v and %q", constant, got.Values, got.Notes)
		}
	}
}

func TestZerosAreNoEdgeAndUnknownValuesAreEdges(t *testing.T) {
	v := plantValues(valueCase("lognormal"), 150, 10, 0.2, 1)
	copy(v.Values.Numbers, []float64{0, 0, 0, math.NaN(), math.NaN()})
	got := v.fit(t, sbm.Options{})
	if got.Graph.EdgeCount() != len(v.Edges)-3 || !hasNote(got, "3 listed pairs") {
		t.Errorf("%d of %d edges are left, with %q", got.Graph.EdgeCount(), len(v.Edges), got.Notes)
	}
	if kept := v.fit(t, sbm.Options{Structure: sbm.None}).Graph.EdgeCount(); kept != len(v.Edges) {
		t.Errorf("structure none kept %d of %d edges", kept, len(v.Edges))
	}
	v.Values.Numbers[9] = -1
	if kept := v.fit(t, sbm.Options{}).Graph.EdgeCount(); kept != len(v.Edges) {
		t.Errorf("a signed column kept %d of %d edges", kept, len(v.Edges))
	}
}

func TestCodesForMissingDoNotHideTheBlocks(t *testing.T) {
	v := plantValues(valueCase("gaussian"), 150, 60, 1, 1)
	v.Values.Numbers[3] = 45 // far out, and no code
	if clean := v.fit(t, sbm.Options{}); hasNote(clean, "missing") {
		t.Fatalf("clean values gave %q", clean.Notes)
	}
	copy(v.Values.Numbers, []float64{-999, 9999.9, -999, 20})
	if got := v.fit(t, sbm.Options{}); got.Blocks != 3 || got.Values.Family != "gaussian" || !hasNote(got, "missing, on 3 edges") {
		t.Errorf("%d blocks under %s, with %q", got.Blocks, got.Values.Family, got.Notes)
	}
	if named := v.fit(t, sbm.Options{Values: "gaussian"}); hasNote(named, "missing") {
		t.Errorf("a named family left values out: %q", named.Notes)
	}
}

func TestListingEveryPairDefaultsToStructureNone(t *testing.T) {
	square := []graph.Edge{{From: 0, To: 2}, {From: 0, To: 3}, {From: 1, To: 2}, {From: 1, To: 3}}
	with := func(more ...graph.Edge) []graph.Edge { return slices.Concat(square, more) }
	complete := with(graph.Edge{From: 0, To: 1}, graph.Edge{From: 2, To: 3})
	for name, c := range map[string]struct {
		list graph.EdgeList
		want sbm.Structure
	}{
		"complete":            {graph.EdgeList{Edges: complete}, sbm.None},
		"one way only":        {graph.EdgeList{Edges: complete, Directed: true}, sbm.DegreeCorrected},
		"a loop and a repeat": {graph.EdgeList{Edges: with(graph.Edge{From: 1, To: 1}, square[0])}, sbm.DegreeCorrected},
		"two sides":           {graph.EdgeList{Edges: square, Sides: []uint8{0, 0, 1, 1}}, sbm.None},
	} {
		c.list.Names = []string{"a", "b", "c", "d"}
		c.list.Values = &graph.Column{Numbers: []float64{1, 4, 2, 7, 3, 3}[:len(c.list.Edges)]}
		if got := (valued{EdgeList: c.list}).fit(t, sbm.Options{}).Options.Structure; got != c.want {
			t.Errorf("%s: the structure is %s", name, got)
		}
	}
}

func TestMeasurementsThatAreOftenZeroGiveFewBlocks(t *testing.T) {
	flows := familytest.Case{Draw: func(x float64, rng *rand.Rand) float64 {
		return valueCase("bernoulli").Draw(2*x-1, rng) * valueCase("lognormal").Draw(x, rng)
	}}
	v := plantValues(flows, 60, 1000, 1, 1) // every pair
	if got := v.fit(t, sbm.Options{}); got.Blocks != 3 || !hasNote(got, "exact zeros") {
		t.Errorf("%d blocks, with %q", got.Blocks, got.Notes)
	}
}

func TestSeparatingCovariateIsFlagged(t *testing.T) {
	v := plantValues(valueCase("bernoulli"), 60, 20, 1, 1, 1e6)
	if got := v.fit(t, sbm.Options{Structure: sbm.None, Values: "bernoulli"}); got.Converged || !hasNote(got, "separate") {
		t.Errorf("got %+v, with %q", got.Coefficients, got.Notes)
	}
}

func TestBadValuesAreRefusedByLine(t *testing.T) {
	for _, c := range []struct {
		options sbm.Options
		value   float64
		want    string
	}{
		{sbm.Options{}, math.Inf(-1), "line 8: the value is infinite"},
		{sbm.Options{Values: "poisson"}, 2.5, "line 8: the value is 2.5"},
		{sbm.Options{Values: "geometric"}, -1, "line 8: the value is -1"},
		{sbm.Options{Values: "bernoulli"}, 2, "line 8: the value is 2"},
		{sbm.Options{Values: "exponential"}, -0.5, "line 8: the value is -0.5"},
		{sbm.Options{Values: "exponential"}, 1e200, "orders of magnitude"},
		{sbm.Options{Values: "cauchy"}, 1, "cauchy"},
		{sbm.Options{AutoL1: true}, 1, "covariates"},
		{sbm.Options{Values: sbm.NoValues, Structure: sbm.None}, 1, "needs edge values"},
	} {
		v := plantValues(valueCase("bernoulli"), 30, 6, 1, 1)
		v.Values.Numbers[7], v.Values.Numbers[20] = c.value, c.value
		if _, err := v.try(t, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestTextValuesWithCovariatesPredictAfterSaving(t *testing.T) {
	v := plantValues(valueCase("bernoulli"), 240, 60, 1, 1, 0.8)
	v.Values.Levels = []string{"foe", "friend"}
	result := v.fit(t, sbm.Options{Structure: sbm.None})
	text, err := json.Marshal(result.Values)
	if result.Values = nil; err != nil || json.Unmarshal(text, &result.Values) != nil {
		t.Fatalf("saving gave %s, %v", text, err)
	}
	d, err := result.ValueDistribution()
	if err != nil {
		t.Fatal(err)
	}
	xs := []float64{-1, 2}
	offsets, err := d.Offsets([]graph.Column{{Name: "x0", Numbers: xs}})
	if err != nil {
		t.Fatal(err)
	}
	codes, err := d.Encode(&graph.Column{Numbers: []float64{0, 1}, Levels: []string{"friend", "stranger"}})
	if err != nil || !math.IsInf(d.LogDensity(0, 0, 0, codes[1]), -1) {
		t.Fatalf("encoding gave %v, %v", codes, err)
	}
	blocks, _ := v.match(result)
	for i, x := range xs {
		want := 1 / (1 + math.Exp(-valuePredictors[blocks[1]][blocks[0]]-0.8*x))
		if got := math.Exp(d.LogDensity(1, 0, offsets[i], codes[0])); math.Abs(got-want) > 0.05 {
			t.Errorf("at %v a friend has probability %v, want %v", x, got, want)
		}
	}
}

func TestInitKeepsItsNumberingAndFixedNodesStay(t *testing.T) {
	v := plantValues(valueCase("gaussian"), 300, 40, 0.3, 1)
	given := make([]int32, len(v.truth))
	for shift := range int32(3) {
		for node, block := range v.truth {
			given[node] = (block + shift) % 3
		}
		if got := v.fit(t, sbm.Options{Init: given}); !slices.Equal(got.Block, given) || !slices.Equal(got.Partition, given) {
			t.Errorf("the numbering shifted by %d was lost", shift)
		}
	}
	fixed := slices.Repeat([]int32{-1}, len(given))
	copy(fixed, given[:30])
	given[0] = (given[0] + 1) % 3 // against all the evidence
	fixed[0] = given[0]
	if got := v.fit(t, sbm.Options{Fixed: fixed}); !slices.Equal(got.Block, given) {
		t.Errorf("pinning gave %v, want %v", got.Block, given)
	}
	for _, options := range []sbm.Options{{Fixed: fixed, Blocks: 2}, {Init: given[1:]}} {
		if _, err := v.try(t, options); err == nil {
			t.Errorf("no error for %d blocks and %d starts", options.Blocks, len(options.Init))
		}
	}
}
