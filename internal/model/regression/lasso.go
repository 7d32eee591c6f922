package regression

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Select returns the terms that proximal VR-SGD keeps under an L1 penalty on
// the standardised coefficients, added to the negative log-likelihood per edge.
func (p Problem) Select(ctx context.Context, penalty float64, earlier *Fit) ([]int, error) {
	const epochs = 100
	coefficients, err := p.newProfile(p.Design, p.start(earlier)).descend(ctx, penalty, epochs, p.Seed)
	return support(coefficients), err
}

func support(coefficients []float64) []int {
	var kept []int
	for j, coefficient := range coefficients {
		if coefficient != 0 {
			kept = append(kept, j)
		}
	}
	return kept
}

// ChoosePenalty follows the lasso path of the likelihood's quadratic expansion
// about an earlier fit, or about 0. It finds the terms with the best extended BIC
// when refitted freely, and returns the middle of the penalties that keep them, with the path's point there.
func (p Problem) ChoosePenalty(earlier *Fit) (penalty float64, at *Fit) {
	const shrink = 0.9
	about := p.start(earlier)
	q, items := p.expand(about), p.Design.items
	coefficients := make([]float64, len(about))
	// Under one standard error's worth of penalty, only noise is left to enter.
	least := math.Sqrt(q.dispersion * mat.Trace(q.information) / float64(len(about)*items))
	penalty = 2 * max(floats.Norm(q.pull, math.Inf(1)), least)
	var last, best []int
	bestLength, highest, lowest := 0.0, penalty, penalty
	for ; penalty > least/2; penalty *= shrink {
		q.lasso(coefficients, penalty)
		kept := support(coefficients)
		if !slices.Equal(kept, last) {
			if length := price(len(kept), len(about), items) - float64(items)*q.gain(kept); length < bestLength {
				best, bestLength, highest = kept, length, penalty
			}
		}
		if last = kept; slices.Equal(kept, best) {
			lowest = penalty
		}
	}
	penalty = math.Sqrt(highest * lowest)
	q.lasso(coefficients, penalty)
	return penalty, &Fit{Kept: best, Coefficients: coefficients}
}

// quadratic is the loss βᵀ·information·β/2 − pullᵀ·β per edge.
type quadratic struct {
	information *mat.Dense
	pull        []float64
	// dispersion is how much wider the values spread than the family allows, at least 1.
	dispersion float64
}

func (p Problem) expand(about []float64) quadratic {
	profile := p.newProfile(p.Design, about)
	gradient := make([]float64, len(about))
	profile.fullGradient(gradient, about)
	q := quadratic{
		information: mat.NewDense(len(about), len(about), nil),
		dispersion:  max(1, floats.Dot(profile.Scores, profile.Scores)/floats.Sum(profile.Curvatures)),
	}
	for j, g := range gradient {
		unit := make([]float64, len(about))
		unit[j] = 1
		profile.timesInformation(q.information.RawRowView(j), unit)
		q.pull = append(q.pull, floats.Dot(q.information.RawRowView(j), about)-g)
	}
	return q
}

// lasso minimises the penalised loss by coordinate descent from the given coefficients.
func (q quadratic) lasso(coefficients []float64, penalty float64) {
	const maxSweeps, settled = 200, 1e-4
	for range maxSweeps {
		change := 0.0
		for j, old := range coefficients {
			row := q.information.RawRowView(j)
			pull := q.pull[j] - floats.Dot(row, coefficients) + row[j]*old
			coefficients[j] = math.Copysign(max(math.Abs(pull)-penalty, 0), pull) / row[j]
			change = max(change, row[j]*math.Abs(coefficients[j]-old))
		}
		if change < settled*penalty {
			return
		}
	}
}

// gain returns how far the loss falls when the kept terms are free and the rest zero.
func (q quadratic) gain(kept []int) float64 {
	if len(kept) == 0 {
		return 0
	}
	information := mat.NewSymDense(len(kept), nil)
	for a, i := range kept {
		for b, j := range kept[:a+1] {
			information.SetSym(b, a, q.information.At(i, j))
		}
	}
	var cholesky mat.Cholesky
	var best mat.VecDense
	pull := mat.NewVecDense(len(kept), pick(nil, q.pull, kept))
	if !cholesky.Factorize(information) || cholesky.SolveVecTo(&best, pull) != nil {
		return 0
	}
	return mat.Dot(pull, &best) / 2 / q.dispersion
}
