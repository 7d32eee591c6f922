package regression

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/model/family/familytest"
)

var intercepts = []float64{-0.8, 0, 0.5, 1}

// plant draws normal covariates whose mean, over the pairs, rises by tilt times the intercept.
func plant(t *testing.T, c familytest.Case, edges int, slopes []float64, tilt float64, seed uint64) Problem {
	rng := rand.New(rand.NewPCG(seed, 2))
	columns := make([]graph.Column, len(slopes))
	for j := range columns {
		columns[j] = graph.Column{Name: "x" + strconv.Itoa(j), Numbers: make([]float64, edges)}
	}
	values := make([]float64, edges)
	grouping := family.Grouping{Of: make([]int32, edges), Pairs: make([]graph.Edge, len(intercepts))}
	for edge := range values {
		pair := rng.IntN(len(intercepts))
		predictor := intercepts[pair]
		for j, slope := range slopes {
			columns[j].Numbers[edge] = tilt*intercepts[pair] + rng.NormFloat64()
			predictor += slope * columns[j].Numbers[edge]
		}
		values[edge], grouping.Of[edge] = c.Draw(predictor, rng), int32(pair)
	}
	return newProblem(t, c, values, columns, grouping, seed)
}

func newProblem(t *testing.T, c familytest.Case, values []float64, columns []graph.Column, grouping family.Grouping, seed uint64) Problem {
	design, err := NewDesign(values, columns)
	if err != nil {
		t.Fatal(err)
	}
	f, err := family.New(c.Family, family.NewColumn(values, nil, 0))
	if err != nil {
		t.Fatal(err)
	}
	f, _ = family.Measure(f, grouping)
	return Problem{Design: design, Family: f.(family.Regression), Grouping: grouping, Seed: seed}
}

func fitAll(t *testing.T, p Problem) *Fit {
	fit, err := p.Fit(t.Context(), p.Design.AllTerms(), nil)
	if err != nil || !fit.Converged {
		t.Fatalf("the fit gave %+v, %v", fit, err)
	}
	return fit
}

func variancesOf(t *testing.T, p Problem, fit *Fit) *Variances {
	variances, err := p.Variances(fit)
	if err != nil {
		t.Fatal(err)
	}
	return variances
}

func regressionCases() []familytest.Case {
	return slices.DeleteFunc(familytest.Cases(), func(c familytest.Case) bool { return c.Family == family.Categorical })
}

func TestIntervalsCoverPlantedCoefficients(t *testing.T) {
	slopes := []float64{0.5, -0.3, 0}
	var covered, all float64
	for _, c := range regressionCases() {
		for seed := range uint64(60) {
			p := plant(t, c, 600, slopes, 1, seed)
			fit := fitAll(t, p)
			variances := variancesOf(t, p, fit)
			for j, want := range slopes {
				scale := p.Family.Unit() / p.Design.Terms[j].Scale
				errors := math.Abs(scale*fit.Coefficients[j]-want) / (scale * math.Sqrt(variances.Coefficients[j]))
				if all++; errors < 1.96 {
					covered++
				}
				if !(errors < 5) {
					t.Errorf("%s: coefficient %d is %.1f standard errors out", c.Family, j, errors)
				}
			}
		}
	}
	if share := covered / all; share < 0.93 || share > 0.97 {
		t.Errorf("the intervals cover %.1f%%", 100*share)
	}
}

func TestDescentAloneReachesTheOptimum(t *testing.T) {
	for _, c := range regressionCases() {
		p := plant(t, c, 3000, []float64{0.5, -0.3, 0}, 1, 1)
		fit := fitAll(t, p)
		descended, err := p.newProfile(p.Design, make([]float64, 3)).descend(t.Context(), 0, 30, 1)
		if err != nil {
			t.Fatal(err)
		}
		for j, got := range descended {
			if math.Abs(got-fit.Coefficients[j]) > 0.2*math.Sqrt(variancesOf(t, p, fit).Coefficients[j]) {
				t.Errorf("%s: VR-SGD stopped at %v, and the optimum is %v", c.Family, descended, fit.Coefficients)
			}
		}
	}
}

func TestGaussianFitIsLeastSquares(t *testing.T) {
	p := plant(t, regressionCases()[4], 2000, []float64{0.5, -0.3}, 1, 1)
	x := mat.NewDense(2000, 2+len(intercepts), nil)
	for edge, pair := range p.Grouping.Of {
		x.Set(edge, 0, p.Design.columns[0].entries[edge])
		x.Set(edge, 1, p.Design.columns[1].entries[edge])
		x.Set(edge, 2+int(pair), 1)
	}
	var want mat.VecDense
	if err := want.SolveVec(x, mat.NewVecDense(2000, p.Family.Statistics())); err != nil {
		t.Fatal(err)
	}
	for j, got := range fitAll(t, p).Coefficients {
		if p.Family.Unit()*math.Abs(got-want.AtVec(j)) > 1e-3 {
			t.Errorf("coefficient %d is %v, and least squares gives %v", j, got, want.AtVec(j))
		}
	}
}

// The search sees covariates only through weighted sums, which must still point at each pair's parameter.
func TestAdjustedSumsEstimateThePairs(t *testing.T) {
	for _, c := range regressionCases() {
		p := plant(t, c, 20_000, []float64{0.8}, 0.5, 1)
		fit := fitAll(t, p)
		sums := make([][2]float64, len(intercepts))
		for edge, o := range p.Family.WithOffsets(fit.Predictor).Observations() {
			sums[p.Grouping.Of[edge]][0] += float64(o.Weight)
			sums[p.Grouping.Of[edge]][1] += float64(o.Value)
		}
		for pair, sum := range sums {
			if got := p.Family.Solve(sum[0], sum[1]); math.Abs(got-fit.Parameters[pair]) > math.Sqrt(fit.ParameterVariances[pair]+variancesOf(t, p, fit).Pairs[pair]) {
				t.Errorf("%s: the sums give %v for a parameter of %v", c.Family, got, fit.Parameters[pair])
			}
		}
	}
}

// With independent standardised covariates and unit information, the lasso keeps what exceeds the penalty.
func TestPenaltyIsAThreshold(t *testing.T) {
	p := plant(t, regressionCases()[6], 20_000, []float64{0.4, 0, -0.2, 0.1}, 0, 1)
	for penalty, want := range map[float64][]int{0.05: {0, 2, 3}, 0.15: {0, 2}, 0.3: {0}, 0.6: nil} {
		if got, err := p.Select(t.Context(), penalty, nil); err != nil || !slices.Equal(got, want) {
			t.Errorf("a penalty of %v keeps %v, %v; want %v", penalty, got, err, want)
		}
	}
}

func TestChosenPenaltyKeepsTheRealTerms(t *testing.T) {
	for _, c := range regressionCases() {
		for _, want := range [][]int{{1, 4, 7}, nil} {
			slopes := make([]float64, 12)
			for i, j := range want {
				slopes[j] = []float64{0.2, -0.5, 0.3}[i]
			}
			p := plant(t, c, 8000, slopes, 0.3, 3)
			penalty, at := p.ChoosePenalty(nil)
			if got, err := p.Select(t.Context(), penalty, at); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s keeps %v, %v; want %v", c.Family, got, err, want)
			}
		}
	}
}

func TestDesignOfLevelsConstantsAndCopies(t *testing.T) {
	values := []float64{1, 2, math.NaN(), 4, 5}
	design, err := NewDesign(values, []graph.Column{
		{Name: "kind", Numbers: []float64{0, 1, 2, 3, 0}, Levels: []string{"rail", "air", "unused", "sea"}},
		{Name: "year", Numbers: []float64{7, 7, 9, 7, 7}},
		{Name: "wet", Numbers: []float64{0, 0, 0, 3, 0}},
	})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, term := range design.Terms {
		names = append(names, term.Name())
	}
	if !slices.Equal(names, []string{"kind:rail", "kind:sea", "wet"}) || !slices.Equal(design.Constant, []string{"year"}) {
		t.Errorf("the terms are %v and the constants %v", names, design.Constant)
	}
	if err := design.CheckRank(); err == nil || !strings.Contains(err.Error(), `"wet"`) {
		t.Errorf("a copy of a level gave %v", err)
	}
}
