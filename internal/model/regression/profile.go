package regression

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/model/family"
)

// ridge is the precision of a wide normal prior on each standardised
// coefficient. It keeps one finite where a covariate separates the outcomes.
const ridge = 0.01

// profile is the negative log-likelihood per edge as a function of the
// coefficients alone: at each point, every pair's parameter is at its best.
type profile struct {
	*Design
	held []float64 // by item, or nil
	// The expansion, which is by item, and the coefficients at which it stands are as of the last moveTo.
	*family.Expansion
	at []float64
	// Scratch space.
	moves, pairMoves []float64
}

func (problem Problem) newProfile(design *Design, at []float64) *profile {
	pairs := len(problem.Grouping.Pairs)
	p := &profile{Design: design, held: byItem(design, problem.Held), at: slices.Clone(at), pairMoves: make([]float64, pairs)}
	offsets := p.offsetsAt(nil, at)
	p.Expansion = family.NewExpansion(problem.Family, byItem(design, problem.Grouping.Of), pairs, byItem(design, problem.Family.Statistics()), offsets)
	p.solvePairs()
	return p
}

func (p *profile) offsetsAt(dst, coefficients []float64) []float64 {
	if dst = p.predict(dst, coefficients); p.held != nil {
		floats.Add(dst, p.held)
	}
	return dst
}

// moveTo starts each pair's parameter from where it would be best were the likelihood quadratic.
func (p *profile) moveTo(coefficients []float64) {
	if slices.Equal(p.at, coefficients) {
		return
	}
	p.at = slices.Clone(coefficients)
	p.moves, p.Offsets = p.Offsets, p.offsetsAt(p.moves, coefficients)
	floats.Sub(p.moves, p.Offsets)
	floats.Add(p.Parameters, p.pairMeans(p.moves))
	p.solvePairs()
}

// pairMeans weighs the items by their curvatures, and each pair's prior as a 0.
func (p *profile) pairMeans(numbers []float64) []float64 {
	clear(p.pairMoves)
	for item, pair := range p.PairOf {
		p.pairMoves[pair] += p.Curvatures[item] * numbers[item]
	}
	floats.Div(p.pairMoves, p.PairCurvatures)
	return p.pairMoves
}

func (p *profile) solvePairs() {
	const maxSteps, settled = 100, 1e-3
	for range maxSteps {
		if gain := p.StepPairs(nil); gain < settled || math.IsNaN(gain) {
			return
		}
	}
}

// fullGradient moves the profile, and sets dst to its gradient there.
func (p *profile) fullGradient(dst, coefficients []float64) {
	p.moveTo(coefficients)
	p.sum(dst, p.Scores)
	floats.AddScaled(dst, -ridge, coefficients)
	floats.Scale(-1/float64(len(p.Scores)), dst)
}

// diagonal sets dst to each coefficient's curvature where the profile stands, were the pairs' parameters held.
func (p *profile) diagonal(dst []float64) {
	p.sumSquares(dst, p.Curvatures)
	for j, squares := range dst {
		dst[j] = (max(squares, 0) + ridge) / float64(len(p.Scores))
	}
}

// timesInformation multiplies a change of the coefficients by the information where the profile stands.
func (p *profile) timesInformation(dst, change []float64) {
	p.moves = p.predict(p.moves, change)
	means := p.pairMeans(p.moves)
	for item, pair := range p.PairOf {
		p.moves[item] = p.Curvatures[item] * (p.moves[item] - means[pair])
	}
	p.sum(dst, p.moves)
	floats.AddScaled(dst, ridge, change)
	floats.Scale(1/float64(len(p.Scores)), dst)
}
