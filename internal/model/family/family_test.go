package family

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/family/familytest"
)

var predictors = []float64{-1.2, -0.5, 0, 0.4, 0.9, 1.3}

// plant draws values for one pair at each of the predictors.
func plant(c familytest.Case, perPair int, seed uint64) ([]float64, Grouping) {
	rng := rand.New(rand.NewPCG(seed, 1))
	var values []float64
	grouping := Grouping{Pairs: make([]graph.Edge, len(predictors))}
	for pair, x := range predictors {
		for range perPair {
			values, grouping.Of = append(values, c.Draw(x, rng)), append(grouping.Of, int32(pair))
		}
	}
	return values, grouping
}

func fitted(tb testing.TB, name string, values []float64, grouping Grouping) (Family, float64) {
	tb.Helper()
	f, err := New(name, NewColumn(values, nil, 0))
	if err != nil {
		tb.Fatal(err)
	}
	return Measure(f, grouping)
}

func sumsOf(f Family, grouping Grouping, pair int) []float64 {
	sums := make([]float64, f.Width())
	for edge, o := range f.Observations() {
		if int(grouping.Of[edge]) == pair {
			sums[0] += float64(o.Weight)
			sums[o.Slot] += float64(o.Value)
		}
	}
	return sums
}

func estimate(f Family, sums []float64) (parameters, errors []float64) {
	prior := f.Prior()
	for j := 1; j < len(sums); j++ {
		parameter := f.Solve(sums[0]+prior[0], sums[j]+prior[j])
		_, curvature := f.Score(parameter, sums[0]+prior[0], sums[j]+prior[j])
		parameters, errors = append(parameters, parameter), append(errors, 1/math.Sqrt(curvature))
	}
	return parameters, errors
}

// total sums a probability over a family's range, by the midpoint rule where it is continuous.
func total(spec Spec, logProbability func(value float64) float64) (sum float64) {
	holds, from, step, perStep := spec.Range(), -10.0, 1.0, 1.0
	if !spec.Whole {
		from, step = -10+0.0025, 0.005
		perStep = step / spec.Resolution
	}
	for value := from; value < 3000; value += step {
		if holds(value) {
			sum += math.Exp(logProbability(value)) * perStep
		}
	}
	return sum
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

// subject is a family fitted to its planted values, with the estimates of one pair.
type subject struct {
	Family
	planted          familytest.Case
	values           []float64
	sums, parameters []float64
}

func TestEveryFamily(t *testing.T) {
	var tested []string
	for _, c := range familytest.Cases() {
		tested = append(tested, c.Family)
		values, grouping := plant(c, 300, 0)
		s := subject{planted: c, values: values}
		s.Family, _ = fitted(t, c.Family, values, grouping)
		s.sums = sumsOf(s, grouping, 1)
		s.parameters, _ = estimate(s, s.sums)
		t.Run(c.Family+"/density sums to 1", s.testDensity)
		if c.Bounded {
			t.Run(c.Family+"/bound", s.testBound)
		} else {
			t.Run(c.Family+"/gradient", s.testGradient)
			t.Run(c.Family+"/marginal likelihood", s.testMarginal)
		}
		t.Run(c.Family+"/saved and drawn", s.testSavedDraws)
		t.Run(c.Family+"/intervals", s.testIntervals)
		t.Run(c.Family+"/chosen", s.testChoice)
	}
	if !slices.Equal(tested, Names()) {
		t.Errorf("tested %v of %v", tested, Names())
	}
}

func (s subject) testDensity(t *testing.T) {
	near(t, "the total", total(s.Describe(), func(value float64) float64 { return s.LogDensity(s.parameters, 0.3, value) }), 1, 1e-5)
}

// testBound checks that the sums and the base never promise a shorter code than the density gives, nor a much longer one.
func (s subject) testBound(t *testing.T) {
	bound, exact, row := s.Base(), 0.0, make([]float64, s.Width())
	for edge, o := range s.Observations() {
		parameters := []float64{s.Family.(Regression).Statistic(math.Exp(3 + predictors[edge*len(predictors)/len(s.values)]))}
		s.RowAt(parameters, row)
		bound -= float64(o.Weight)*row[0] + float64(o.Value)*row[1]
		exact -= s.LogDensity(parameters, 0, s.values[edge])
	}
	if slack := (bound - exact) / float64(len(s.values)); slack < 0 || slack > 0.02 {
		t.Errorf("the bound is %v nats, and the exact length %v", bound, exact)
	}
}

// testGradient checks Score, and the sampler's row, against differences of the density.
func (s subject) testGradient(t *testing.T) {
	const h, count = 1e-5, 300
	observations := s.Observations()[:count]
	sums := make([]float64, s.Width())
	for _, o := range observations {
		sums[0] += float64(o.Weight)
		sums[o.Slot] += float64(o.Value)
	}
	for j := range s.parameters {
		var byDensity, byRow float64
		for _, sign := range []float64{-1, 1} {
			moved, row := slices.Clone(s.parameters), make([]float64, s.Width())
			moved[j] += sign * h
			s.RowAt(moved, row)
			for edge, o := range observations {
				byDensity += sign * s.LogDensity(moved, 0, s.values[edge]) / (2 * h)
				byRow += sign * (float64(o.Weight)*row[0] + float64(o.Value)*row[o.Slot]) / (2 * h)
			}
		}
		gradient, _ := s.Score(s.parameters[j], sums[0], sums[1+j])
		if len(s.parameters) > 1 {
			// A level's score against all others is the joint score over 1 − p.
			gradient *= 1 - logistic(s.parameters[j])
		}
		near(t, "the gradient", gradient, byDensity, 1e-3)
		near(t, "the row's gradient", byRow, byDensity, 1e-3)

		best := s.Solve(sums[0], sums[1+j])
		above, _ := s.Score(best+h, sums[0], sums[1+j])
		below, _ := s.Score(best-h, sums[0], sums[1+j])
		gradient, curvature := s.Score(best, sums[0], sums[1+j])
		near(t, "the gradient at the solution", gradient, 0, 1e-9)
		near(t, "the curvature", curvature, (below-above)/(2*h), 1e-4)
	}
}

// testMarginal checks that Cost's increments give a probability for the next
// value, after no others and after many, and that Base holds the other terms.
func (s subject) testMarginal(t *testing.T) {
	row := make([]float64, s.Width())
	s.RowAt(s.parameters, row)
	observe := func(value float64) (slot int, statistic, rest float64) {
		if r, ok := s.Family.(Regression); ok {
			slot, statistic = 1, r.Statistic(value)
		} else {
			slot, statistic = 1+slices.Index(s.Describe().Levels, value), 1
		}
		return slot, statistic, s.LogDensity(s.parameters, 0, value) - row[0] - statistic*row[slot]
	}
	empty := make([]float64, s.Width())
	near(t, "the cost of nothing", s.Cost(empty), 0, 1e-12)
	wide, isWide := s.Family.(Wide)
	if isWide != (s.Width() > 2) {
		t.Errorf("a family of width %d is Wide: %t", s.Width(), isWide)
	}
	if isWide {
		near(t, "emptying a pair", wide.Change(s.sums, amountsOf(s.sums), -1), -s.Cost(s.sums), 1e-9)
	}
	for _, sums := range [][]float64{empty, s.sums} {
		if isWide {
			near(t, "a change", wide.Change(sums, amountsOf(s.sums), 1), s.Cost(floats.AddTo(make([]float64, len(sums)), sums, s.sums))-s.Cost(sums), 1e-9)
		}
		cost, more := s.Cost(sums), make([]float64, len(sums))
		near(t, "the next value's total", total(s.Describe(), func(value float64) float64 {
			slot, statistic, rest := observe(value)
			copy(more, sums)
			more[0]++
			more[slot] += statistic
			return cost - s.Cost(more) + rest
		}), 1, 5e-3) // the prior's tail reaches past the sum's end
	}
	price := s.Base()
	for _, value := range s.values {
		_, _, rest := observe(value)
		price += rest
	}
	if most := 2 * math.Log(float64(len(s.values))); price < -1e-3 || price > most {
		t.Errorf("the base holds %v nats for shared parameters, want 0 to %v", price, most)
	}
}

func (s subject) testSavedDraws(t *testing.T) {
	text, err := json.Marshal(s.Describe())
	var spec Spec
	if err != nil || json.Unmarshal(text, &spec) != nil {
		t.Fatalf("saving gave %s, %v", text, err)
	}
	loaded, err := Load(spec)
	if err != nil {
		t.Fatal(err)
	}
	reported := map[string]float64{}
	for _, p := range s.Report(estimate(s, s.sums)) {
		reported[p.Name] = p.Value
	}
	parameters := loaded.Parameters(reported)
	near(t, "a loaded density", loaded.LogDensity(parameters, 0.2, s.values[0]), s.LogDensity(s.parameters, 0.2, s.values[0]), 1e-9)
	near(t, "the mean", loaded.Mean(parameters, 0), reported["mean"], 1e-6)

	source, draws, holds := rand.NewPCG(1, 2), make([]float64, 20_000), spec.Range()
	for i := range draws {
		if draws[i] = loaded.Draw(parameters, 0.2, source); !holds(draws[i]) {
			t.Fatalf("drew %v", draws[i])
		}
	}
	mean, deviation := stat.MeanStdDev(draws, nil)
	near(t, "the mean draw", mean, loaded.Mean(parameters, 0.2), 4*deviation/math.Sqrt(float64(len(draws))))
}

func (s subject) testIntervals(t *testing.T) {
	var covered, all float64
	for seed := range uint64(500) {
		values, grouping := plant(s.planted, 100, seed)
		f, _ := fitted(t, s.planted.Family, values, grouping)
		for pair, x := range predictors {
			truth := s.planted.Truth(x)
			for _, p := range f.Report(estimate(f, sumsOf(f, grouping, pair))) {
				if all++; p.Lower <= truth[p.Name] && truth[p.Name] <= p.Upper {
					covered++
				}
				if seed == 0 {
					near(t, p.Name, p.Value, truth[p.Name], 4*p.SE)
				}
			}
		}
	}
	t.Logf("coverage %.1f%%", 100*covered/all)
	near(t, "the coverage", covered/all, 0.95, 0.02)
}

func (s subject) testChoice(t *testing.T) {
	for seed := range uint64(5) {
		values, grouping := plant(s.planted, 300, seed)
		if best := shortest(t, values, grouping); best != s.planted.Family && best != s.planted.Containing {
			t.Errorf("chose %s with seed %d", best, seed)
		}
	}
}

func shortest(t *testing.T, values []float64, grouping Grouping) (best string) {
	least := math.Inf(1)
	for _, name := range Candidates(NewColumn(values, nil, 0)) {
		if _, length := fitted(t, name, values, grouping); length < least {
			best, least = name, length
		}
	}
	return best
}

// A continuous density can be made as tall as one likes on tied values.
func TestTiesDoNotFavourContinuousFamilies(t *testing.T) {
	rare := familytest.Case{Draw: func(x float64, rng *rand.Rand) float64 {
		return 1 + familytest.Cases()[1].Draw(x-4, rng)
	}}
	values, grouping := plant(rare, 500, 1)
	_, discrete := fitted(t, Categorical, values, grouping)
	for _, name := range []string{"gaussian", "lognormal", "exponential"} {
		if _, length := fitted(t, name, values, grouping); length < discrete {
			t.Errorf("%s takes %v nats, and the table of frequencies %v", name, length, discrete)
		}
	}
}

func TestUnitsDoNotChangeTheLength(t *testing.T) {
	values, grouping := plant(familytest.Cases()[5], 200, 1)
	for i, value := range values {
		values[i] = math.Ceil(value*1000) / 1000
	}
	for _, factor := range []float64{1000, 1e-200, 1e200} {
		scaled := make([]float64, len(values))
		for i, value := range values {
			scaled[i] = value * factor
		}
		for _, name := range []string{"gaussian", "lognormal", "exponential"} {
			before, want := fitted(t, name, values, grouping)
			after, got := fitted(t, name, scaled, grouping)
			near(t, name, got, want, 1e-3)
			if name != "exponential" && !slices.Equal(before.(Regression).Statistics(), after.(Regression).Statistics()) {
				t.Errorf("%s: a factor of %v changes the statistics", name, factor)
			}
		}
	}
}

func TestLogGamma(t *testing.T) {
	for _, x := range []float64{1e-6, 0.3, 1, 2, 2.5, 9.99, 10.01, 123.4, 20_000, 1e9 + 0.5, 1e19, 1e30} {
		want, _ := math.Lgamma(x)
		near(t, "ln Γ", logGamma(x), want, 1e-11*max(1, want))
	}
}

func TestDamagedSpecIsRefused(t *testing.T) {
	for _, spec := range []Spec{
		{Family: "cauchy", Scale: 1},
		{Family: "gaussian"},
		{Family: Categorical, Scale: 1},
		{Family: Categorical, Scale: 1, Levels: []float64{0, 1, 2}, Shares: []float64{1}},
		{Family: Categorical, Scale: 1, Levels: []float64{0, 5}, Shares: []float64{0.5, 0.5}, Labels: []string{"a", "b"}},
	} {
		if _, err := Load(spec); err == nil {
			t.Errorf("loaded %+v", spec)
		}
	}
}

func BenchmarkCost(b *testing.B) {
	for _, c := range familytest.Cases() {
		values, grouping := plant(c, 300, 0)
		f, _ := fitted(b, c.Family, values, grouping)
		sums := sumsOf(f, grouping, 1)
		b.Run(c.Family, func(b *testing.B) {
			for b.Loop() {
				f.Cost(sums)
			}
		})
	}
}

func amountsOf(sums []float64) (amounts []Amount) {
	for slot, sum := range sums {
		amounts = append(amounts, Amount{int32(slot), sum})
	}
	return amounts
}

func TestHugeCountsHaveAnHonestLengthOrAreRefused(t *testing.T) {
	rng, values := rand.New(rand.NewPCG(5, 5)), make([]float64, 2000)
	grouping := Grouping{Of: make([]int32, len(values)), Pairs: make([]graph.Edge, 2)}
	want := 0.0
	for edge := range values {
		mean := []float64{1e8, 1e11}[edge%2]
		values[edge], grouping.Of[edge] = math.Round(mean+math.Sqrt(mean)*rng.NormFloat64()), int32(edge%2)
		want += (1 + math.Log(2*math.Pi*mean)) / 2 // a Poisson count's entropy
	}
	poisson, _ := New("poisson", NewColumn(values, nil, 0))
	_, length := Measure(poisson, grouping)
	near(t, "the length over the entropy", length/want, 1, 0.01)
	values[0] = 1e14
	if column := NewColumn(values, nil, 0); Check("poisson", column, func(edge int) int { return edge }) == nil || slices.Contains(Candidates(column), "poisson") {
		t.Error("a count of 1e14 was taken")
	}
}

func TestExactScoresAndMeansFollowTheDensity(t *testing.T) {
	const h = 1e-3
	values, grouping := plant(familytest.DiscreteLognormal(0), 100, 1)
	bound, _ := fitted(t, discreteLognormal, values, grouping)
	exact := Exact(bound)
	for _, parameter := range []float64{-4, -1, 0, 2, 4} {
		at := func(value, offset float64) float64 { return exact.LogDensity([]float64{parameter}, offset, value) }
		for _, value := range []float64{0, 1, 7, 300, 1e5} {
			gradient, curvature := exact.Score(parameter, 1, exact.Statistic(value))
			near(t, "the gradient", gradient, (at(value, h)-at(value, -h))/(2*h), 0.01)
			near(t, "the curvature", curvature, (2*at(value, 0)-at(value, h)-at(value, -h))/(h*h), 0.02)
		}
		mean := total(exact.Describe(), func(value float64) float64 { return at(value, 0) + math.Log(value) })
		near(t, "the mean over its sum", exact.Mean([]float64{parameter}, 0)/mean, 1, 0.005)
	}
}
