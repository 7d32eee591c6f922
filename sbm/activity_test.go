package sbm_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/family/familytest"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/sbm"
)

// active is a valued graph whose predictors also hold an activity for each end.
type active struct {
	valued
	// activities is indexed as Result.Activities is.
	activities []float64
}

func plantActivities(name string, spec planted.Spec, spread float64) active {
	return plantActivitiesOf(valueCase(name), spec, spread)
}

func plantActivitiesOf(c familytest.Case, spec planted.Spec, spread float64) active {
	model, rng := spec.Model(), rand.New(rand.NewPCG(spec.Seed, 4))
	a := active{valued: valued{model.List(spec.Seed), model.Blocks}}
	a.Values = &graph.Column{Name: "y", ZeroIsValue: true}
	for range spec.Nodes * a.ends() {
		a.activities = append(a.activities, spread*rng.NormFloat64())
	}
	for _, edge := range a.Edges {
		a.Values.Numbers = append(a.Values.Numbers, c.Draw(a.predictor(edge), rng))
	}
	return a
}

func (a active) ends() int { return int(byPlace(a.Directed, 2, 1)) }

func (a active) predictor(e graph.Edge) float64 {
	return valuePredictors[a.truth[e.From]][a.truth[e.To]] + a.activities[int(e.From)*a.ends()] + a.activities[int(e.To+1)*a.ends()-1]
}

// contacts draws pairs of nodes of uneven activity, and counts their repeats. With two
// blocks, odd and even nodes, it keeps a fifth of the contacts between them.
func contacts(events, nodes, blocks int, seed uint64) *graph.Graph {
	rng, counts := rand.New(rand.NewPCG(seed, 5)), map[graph.Edge]float64{}
	end := func() int32 { return int32(float64(nodes) * math.Pow(rng.Float64(), 2)) }
	list := planted.Model{Blocks: make([]int32, nodes)}.Nodes()
	for range events {
		from, to := end(), end()
		if edge := (graph.Edge{From: min(from, to), To: max(from, to)}); from != to && (int(from+to)%blocks == 0 || rng.IntN(5) == 0) {
			if counts[edge]++; counts[edge] == 1 {
				list.Edges = append(list.Edges, edge)
			}
		}
	}
	list.Values = &graph.Column{Name: "count"}
	for _, edge := range list.Edges {
		list.Values.Numbers = append(list.Values.Numbers, counts[edge])
	}
	return must(graph.New(list))
}

func TestActivityAloneGivesOneBlock(t *testing.T) {
	runs, wrong := max(*valueRuns, 3), map[string]int{}
	for seed := range uint64(runs) {
		edges := 1000 + int(seed%10)*1000
		gravity := plantActivities("lognormal", planted.Spec{Nodes: edges / 12, Blocks: 1, Degree: 24, Seed: seed}, 1)
		for name, g := range map[string]*graph.Graph{"gravity": must(graph.New(gravity.EdgeList)), "contacts": contacts(edges, edges/100, 1, seed)} {
			if fit := must(sbm.Fit(t.Context(), g, sbm.Options{})); fit.Blocks != 1 {
				t.Logf("%s, seed %d: %d blocks under %s", name, seed, fit.Blocks, fit.Values.Family)
				wrong[name]++
			}
		}
	}
	if t.Logf("of %d graphs each, these have blocks: %v", runs, wrong); max(wrong["gravity"], wrong["contacts"]) > runs/50 {
		t.Fail()
	}
}

// Activities could explain these values too, but at a higher price than labels.
func TestLevelsOfValuesAreBlocks(t *testing.T) {
	model, rng := planted.Spec{Nodes: 300, Blocks: 2, Degree: 20, Noise: 1, Seed: 1}.Model(), rand.New(rand.NewPCG(1, 2))
	list := model.List(1)
	list.Values = &graph.Column{Name: "y"}
	for _, e := range list.Edges {
		list.Values.Numbers = append(list.Values.Numbers, float64(3+3*(model.Blocks[e.From]+model.Blocks[e.To]))+rng.NormFloat64()/2)
	}
	for _, blocks := range []int{0, 2} {
		fit := must(sbm.Fit(t.Context(), must(graph.New(list)), sbm.Options{Blocks: blocks}))
		if similarity, _ := sbm.SimilarityOf(fit.Block, model.Blocks); similarity.NMI < 0.99 || fit.Activities != nil {
			t.Errorf("asked for %d blocks, the fit has %d, with NMI %v and %d activities", blocks, fit.Blocks, similarity.NMI, len(fit.Activities))
		}
	}
}

// Among so few nodes every pair is joined, and the busiest could pass for a block.
func TestTheBusiestOfFewNodesIsNoBlock(t *testing.T) {
	for seed := range uint64(max(*valueRuns, 12)) {
		if fit := must(sbm.Fit(t.Context(), contacts(700, 6+int(seed%3), 1, seed), sbm.Options{})); fit.Blocks != 1 {
			t.Errorf("seed %d: %d blocks under %s", seed, fit.Blocks, fit.Values.Family)
		}
	}
}

func TestDiscreteLognormalHoldsWhereMostCountsAreTheLeast(t *testing.T) {
	c, runs := familytest.DiscreteLognormal(0), max(*valueRuns, 1)
	for _, spread := range []float64{0, 0.5} {
		var covered, all float64
		for seed := range uint64(runs) {
			a := plantActivitiesOf(c, planted.Spec{Nodes: 240, Blocks: 3, Degree: 40, Noise: 0.6, Seed: seed}, spread)
			fit := a.fit(t, sbm.Options{Values: c.Family})
			blocks, _ := a.match(fit)
			if fit.Blocks != 3 {
				t.Logf("spread %v, seed %d: %d blocks", spread, seed, fit.Blocks)
			}
			for _, p := range fit.Pairs {
				if want, ok := c.Truth(valuePredictors[blocks[p.From]][blocks[p.To]])[p.Parameter]; ok {
					all, covered = all+1, covered+byPlace(p.Lower <= want && want <= p.Upper, 1, 0)
					if seed == 0 && !(math.Abs(p.Value-want) < 4*p.SE) {
						t.Errorf("spread %v: got %+v, want %v", spread, p, want)
					}
				}
			}
		}
		if t.Logf("spread %v: coverage %.1f%%", spread, 100*covered/all); all == 0 || runs >= 100 && math.Abs(covered/all-0.95) > 0.02 {
			t.Fail()
		}
	}
}

func TestBlocksAreFoundBesideActivity(t *testing.T) {
	for _, name := range []string{"lognormal", "gaussian", "poisson", "negative-binomial", "exponential", "discrete-lognormal"} {
		var covered, all, lost float64
		runs := max(*valueRuns, 1)
		for seed := range uint64(runs) {
			a := plantActivities(name, planted.Spec{Nodes: 300, Blocks: 3, Degree: 24, Noise: 0.55, Tail: 3, Directed: seed%4 == 3, Seed: seed}, 0.6)
			fit, fromTruth := a.fit(t, sbm.Options{}), a.fit(t, sbm.Options{Init: a.truth, Chains: 1})
			lost += must(sbm.SimilarityOf(fromTruth.Block, a.truth)).NMI - must(sbm.SimilarityOf(fit.Block, a.truth)).NMI
			if fit.Activities == nil || fit.Blocks != 3 {
				t.Logf("%s, seed %d: %d blocks, and %d activities", name, seed, fit.Blocks, len(fit.Activities))
			}
			if len(fit.Ladder) > 0 && fit.Ladder[0].DescriptionLength < fit.DescriptionLength {
				t.Errorf("%s: a coarser division has %v nats, and the fit %v", name, fit.Ladder[0].DescriptionLength, fit.DescriptionLength)
			}
			blocks, _ := a.match(fit)
			for _, p := range fit.Pairs {
				if want, ok := valueCase(name).Truth(valuePredictors[blocks[p.From]][blocks[p.To]])[p.Parameter]; ok {
					all, covered = all+1, covered+byPlace(p.Lower <= want && want <= p.Upper, 1, 0)
					if runs == 1 && !(math.Abs(p.Value-want) < 4*p.SE) {
						t.Errorf("%s: got %+v, want %v", name, p, want)
					}
				}
			}
		}
		t.Logf("%s: NMI %.4f below a fit from the truth, coverage %.1f%%", name, lost/float64(runs), 100*covered/all)
		if lost > 0.02*float64(runs) || all == 0 || runs >= 100 && math.Abs(covered/all-0.95) > 0.02 {
			t.Fail()
		}
	}
}

// Weak activities take up the blocks' levels, and what is left is too faint for a search beside them.
func TestActivitiesDoNotHideBlocks(t *testing.T) {
	a := plantActivities("gaussian", planted.Spec{Nodes: 1000, Blocks: 2, Degree: 30, Noise: 1, Seed: 1}, 0)
	rng := rand.New(rand.NewPCG(1, 9))
	for i, e := range a.Edges {
		r, s := a.truth[e.From], a.truth[e.To]
		a.Values.Numbers[i] = 0.5*float64(r+s) + byPlace(r == s, 0.4, 0) + rng.NormFloat64()
	}
	if fit := a.fit(t, sbm.Options{Chains: 1}); fit.Blocks != 2 || fit.Activities != nil {
		t.Errorf("%d blocks, and %d activities", fit.Blocks, len(fit.Activities))
	}
}

func TestActivitiesServePredictionsTwinsAndNewNodes(t *testing.T) {
	for _, directed := range []bool{false, true} {
		a := plantActivities("gaussian", planted.Spec{Nodes: 240, Blocks: 3, Degree: 50, Noise: 0.6, Directed: directed, Seed: 1}, 1.5)
		whole := must(graph.New(a.EdgeList))
		const known = 200
		a.Names, a.Edges, a.Values = a.Names[:known], nil, &graph.Column{Name: "y"}
		for number, edge := range whole.Edges() {
			if max(edge.From, edge.To) < known {
				a.Edges, a.Values.Numbers = append(a.Edges, edge), append(a.Values.Numbers, whole.Values().Numbers[number])
			}
		}
		fit := a.fit(t, sbm.Options{})
		p := must(fit.Predict(t.Context(), allPairs(fit.Graph), sbm.PredictOptions{Effort: 0.01}))
		for i, pair := range p.Pairs {
			p.Values[i] -= 20 + a.predictor(pair)
		}
		if bias, spread := stat.MeanStdDev(p.Values, nil); math.Hypot(bias, spread) > 0.4 {
			t.Errorf("directed %v: predictions are off by %v ± %v, where activities spread them by 2.1", directed, bias, spread)
		}
		if s := checkedStatistic(t, must(fit.Check(t.Context(), nil, sbm.CheckOptions{})), "value_sd"); math.Abs(s.Observed/s.Mean-1) > 0.05 {
			t.Errorf("directed %v: twins give %+v", directed, s)
		}
		blocks, _ := a.match(fit)
		placed, wrong := must(fit.Assign(t.Context(), whole, sbm.AssignOptions{})), 0
		for i, node := range placed.Nodes {
			wrong += int(byPlace(blocks[placed.Block[i]] == int(a.truth[node]), 0, 1))
		}
		if wrong > 2 {
			t.Errorf("directed %v: %d of %d new nodes are misplaced among %d blocks", directed, wrong, len(placed.Nodes), fit.Blocks)
		}
		if without := a.fit(t, sbm.Options{Activity: "none"}); without.Activities != nil || without.DescriptionLength < fit.DescriptionLength {
			t.Errorf("directed %v: without activities the length is %v, and with them %v", directed, without.DescriptionLength, fit.DescriptionLength)
		}
		if score := must(sbm.Score(t.Context(), fit.Graph, sbm.Options{}, fit.Partition)); math.Abs(score.DescriptionLength-fit.DescriptionLength) > 2 {
			t.Errorf("directed %v: the fit's partition scores %v, not %v", directed, score.DescriptionLength, fit.DescriptionLength)
		}
	}
}

func TestUnlistedPairsAreRankedByTheirActivities(t *testing.T) {
	a := plantActivities("gaussian", planted.Spec{Nodes: 150, Blocks: 1, Degree: 30, Seed: 1}, 1)
	fit := a.fit(t, sbm.Options{Structure: sbm.None, Activity: "auto"})
	unlisted := slices.DeleteFunc(allPairs(fit.Graph), func(e graph.Edge) bool { return fit.Graph.HasEdge(int(e.From), int(e.To)) })
	want := slices.Max(must(fit.Predict(t.Context(), unlisted, sbm.PredictOptions{})).Values)
	if got := must(fit.MissingEdges(t.Context(), 1, sbm.PredictOptions{})).Values[0]; got != want || want < 24 {
		t.Errorf("the best unlisted pair has %v, want %v", got, want)
	}
}

// A property of the ends is measured as often as there are nodes, not edges.
func TestCoefficientsAllowForActivities(t *testing.T) {
	runs, covered := max(*valueRuns, 1), 0.0
	for seed := range uint64(runs) {
		a := plantActivities("gaussian", planted.Spec{Nodes: 200, Blocks: 1, Degree: 30, Seed: seed}, 1)
		rng, ages := rand.New(rand.NewPCG(seed, 6)), make([]float64, len(a.truth))
		for node := range ages {
			ages[node] = rng.NormFloat64()
		}
		a.Covariates = []graph.Column{{Name: "ages"}, {Name: "distance"}}
		for i, e := range a.Edges {
			for j, x := range []float64{ages[e.From] + ages[e.To], rng.NormFloat64()} {
				a.Covariates[j].Numbers = append(a.Covariates[j].Numbers, x)
				a.Values.Numbers[i] += 0.5 * x
			}
		}
		fit := a.fit(t, sbm.Options{Chains: 1, Effort: 0.1, Values: "gaussian"})
		for j, se := range []float64{1 / math.Sqrt(200), 0.8 / math.Sqrt(float64(len(a.Edges)))} {
			got := fit.Coefficients[j]
			if covered += byPlace(got.Lower <= 0.5 && 0.5 <= got.Upper, 1, 0); math.Abs(got.SE/se-1) > 0.3 || math.Abs(got.Value-0.5) > 4.5*se {
				t.Errorf("seed %d: got %+v, want 0.5 ± %v", seed, got, se)
			}
		}
	}
	t.Logf("coverage %.1f%%", 50*covered/float64(runs))
}

func TestCountsOfIndependentEventsAreMultiplicities(t *testing.T) {
	g := contacts(8000, 60, 2, 1)
	fit := must(sbm.Fit(t.Context(), g, sbm.Options{}))
	if fit.Values.Family != sbm.Multiplicities || fit.Blocks != 2 || fit.Block[0] != fit.Block[2] || fit.Block[0] == fit.Block[1] {
		t.Fatalf("%s with blocks %v", fit.Values.Family, fit.Block)
	}
	// Nodes 0 and 2 are drawn with chances √(1/60) and √(3/60) − √(2/60).
	want := 8000 * 2 * math.Sqrt(1.0/60) * (math.Sqrt(3.0/60) - math.Sqrt(2.0/60))
	if got := must(fit.Predict(t.Context(), []graph.Edge{{From: 0, To: 2}}, sbm.PredictOptions{})).Values[0]; math.Abs(got/want-1) > 0.3 {
		t.Errorf("the busiest pair expects %v contacts, want %v", got, want)
	}
	if s := checkedStatistic(t, must(fit.Check(t.Context(), g, sbm.CheckOptions{})), "mean_degree"); s.Observed < s.Lower || s.Observed > s.Upper {
		t.Errorf("the counts, checked again, give %+v", s)
	}
	if score := must(sbm.Score(t.Context(), g, sbm.Options{}, fit.Partition)); math.Abs(score.DescriptionLength-fit.DescriptionLength) > 1e-6 {
		t.Errorf("the fit's partition scores %v, not %v", score.DescriptionLength, fit.DescriptionLength)
	}
	if _, err := fit.Holdout(t.Context(), 0.1); err != nil {
		t.Error(err)
	}
	fractions := plantValues(valueCase("gaussian"), 30, 6, 1, 1)
	if _, err := fractions.try(t, sbm.Options{Values: sbm.Multiplicities}); err == nil {
		t.Error("fractions were taken as multiplicities")
	}
}

func TestATimeLimitEndsCovariatesActivitiesAndHoldouts(t *testing.T) {
	a := plantActivities("gaussian", planted.Spec{Nodes: 200, Blocks: 3, Degree: 20, Seed: 1}, 1)
	city := graph.Column{Name: "city"}
	for edge := range a.Edges {
		if city.Numbers = append(city.Numbers, float64(edge%20)); edge < 20 {
			city.Levels = append(city.Levels, strconv.Itoa(edge))
		}
	}
	for _, covariates := range [][]graph.Column{nil, {city}} {
		a.Covariates = covariates
		fit := a.fit(t, sbm.Options{TimeLimit: time.Nanosecond})
		if !fit.CutShort || fit.Activities != nil || fit.Coefficients != nil || covariates != nil && !hasNote(fit, "before the covariates") {
			t.Errorf("cut short %v, with %d activities, %v and %q", fit.CutShort, len(fit.Activities), fit.Coefficients, fit.Notes)
		}
		if score := must(fit.Holdout(t.Context(), 0.1)); !score.CutShort || math.IsNaN(*score.ValueLogLoss) {
			t.Errorf("the holdout gives %+v", score)
		}
	}
}
