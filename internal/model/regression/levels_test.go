package regression

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/model/family/familytest"
)

// plantLevels draws two text covariates of uneven levels, which lean towards some pairs, and a numeric one.
func plantLevels(t *testing.T, c familytest.Case, edges, pairs int) (Problem, []graph.Column) {
	rng := rand.New(rand.NewPCG(uint64(pairs), 3))
	columns := []graph.Column{{Name: "few"}, {Name: "x"}, {Name: "many"}}
	for level := range 14 {
		columns[2].Levels = append(columns[2].Levels, strconv.Itoa(level))
	}
	columns[0].Levels = columns[2].Levels[:3]
	values, grouping := make([]float64, edges), family.Grouping{Of: make([]int32, edges), Pairs: make([]graph.Edge, pairs)}
	for edge := range values {
		pair, x := rng.IntN(pairs), rng.NormFloat64()
		few, many := (pair+rng.IntN(2))%3, min(rng.IntN(14), rng.IntN(20))
		for j, number := range []float64{float64(few), x, float64(many)} {
			columns[j].Numbers = append(columns[j].Numbers, number)
		}
		values[edge], grouping.Of[edge] = c.Draw(intercepts[pair%4]+0.3*x+0.2*float64(few-many%3), rng), int32(pair)
	}
	return newProblem(t, c, values, columns, grouping, 1), columns
}

// denseEquations have a column for each term and each pair.
func denseEquations(p Problem, columns []graph.Column, fit *Fit) (gradient *mat.VecDense, information, variance *mat.Dense) {
	kept, edges := fit.Kept, len(p.Grouping.Of)
	size := len(kept) + len(fit.Parameters)
	theta := mat.NewVecDense(size, append(pick(nil, fit.Coefficients, kept), fit.Parameters...))
	gradient, information, variance = mat.NewVecDense(size, nil), mat.NewDense(size, size, nil), mat.NewDense(size, size, nil)
	add := func(row *mat.VecDense, score, curvature, spread float64) {
		gradient.AddScaledVec(gradient, score, row)
		information.RankOne(information, curvature, row, row)
		variance.RankOne(variance, spread, row, row)
	}
	for edge, pair := range p.Grouping.Of {
		row := mat.NewVecDense(size, nil)
		for i, term := range pick(nil, p.Design.Terms, kept) {
			column := columns[map[string]int{"few": 0, "x": 1, "many": 2}[term.Column]]
			row.SetVec(i, (term.Read(column)(edge)-term.Centre)/term.Scale)
		}
		row.SetVec(len(kept)+int(pair), 1)
		score, curvature := p.Family.Score(mat.Dot(row, theta), 1, p.Family.Statistics()[edge])
		add(row, score, curvature, score*score*float64(edges)/float64(edges-size))
	}
	for i := range size {
		row, score, curvature := mat.NewVecDense(size, nil), -ridge*theta.AtVec(i), ridge
		if row.SetVec(i, 1); i >= len(kept) {
			score, curvature = p.Family.Score(theta.AtVec(i), p.Family.Prior()[0], p.Family.Prior()[1])
		}
		add(row, score, curvature, curvature)
	}
	return gradient, information, variance
}

func TestLevelsAgreeWithTheDenseEquations(t *testing.T) {
	const edges = 1500
	for _, c := range regressionCases() {
		for _, pairs := range []int{4, 30} { // either the levels or the pairs are absorbed
			p, columns := plantLevels(t, c, edges, pairs)
			kept := p.Design.AllTerms()[pairs/30:]
			fit, err := p.Fit(t.Context(), kept, nil)
			if err != nil || !fit.Converged {
				t.Fatalf("%s: the fit gave %+v, %v", c.Family, fit, err)
			}
			gradient, information, variance := denseEquations(p, columns, fit)
			var inverse, sandwich mat.Dense
			if err := inverse.Inverse(information); err != nil {
				t.Fatal(err)
			}
			if left := math.Sqrt(mat.Inner(gradient, &inverse, gradient)); left > 0.05 {
				t.Errorf("%s, %d pairs: the fit is %.3f standard errors from the optimum", c.Family, pairs, left)
			}
			sandwich.Product(&inverse, variance, &inverse)
			got := variancesOf(t, p, fit)
			for i, j := range kept {
				if !(math.Abs(got.Coefficients[j]/sandwich.At(i, i)-1) < 1e-3) {
					t.Errorf("%s, %d pairs: term %d has variance %v, want %v", c.Family, pairs, j, got.Coefficients[j], sandwich.At(i, i))
				}
			}
			for pair, added := range got.Pairs {
				want := inverse.At(len(kept)+pair, len(kept)+pair) - fit.ParameterVariances[pair]
				if !(math.Abs(added/want-1) < 0.3) { // the values' spread is about the family's
					t.Errorf("%s, %d pairs: the coefficients add %v to the variance of pair %d, want %v", c.Family, pairs, added, pair, want)
				}
			}
		}
	}
}

func TestLevelsOfOneEdgeDoNotThrowTheFit(t *testing.T) {
	const edges, levels = 4000, 600
	rng, column := rand.New(rand.NewPCG(1, 4)), graph.Column{Name: "city"}
	for level := range levels {
		column.Levels = append(column.Levels, strconv.Itoa(level))
	}
	values := make([]float64, edges)
	for edge := range values {
		level := math.Floor(math.Pow(levels, rng.Float64())) - 1
		column.Numbers, values[edge] = append(column.Numbers, level), math.Floor(rng.ExpFloat64()*math.Exp(1+math.Mod(level, 4)))
	}
	grouping := family.Grouping{Of: make([]int32, edges), Pairs: make([]graph.Edge, 1)}
	p := newProblem(t, familytest.Case{Family: "poisson"}, values, []graph.Column{column}, grouping, 1)
	fit := fitAll(t, p)
	// Under Poisson's law each level expects the counts that it has.
	excess := make([]float64, levels)
	for edge, offset := range p.Design.Effects(fit.Coefficients) {
		excess[int(column.Numbers[edge])] += values[edge] - math.Exp(fit.Parameters[0]+offset)
	}
	for level, x := range excess[1:] {
		if !(math.Abs(x) < 0.5) {
			t.Fatalf("level %d has %v more than it expects", level+1, x)
		}
	}
}
