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
	family           family.Regression
	pairOf           []int32   // by item
	statistics, held []float64 // by item

	// The rest is as of the last moveTo.
	at                          []float64
	offsets, scores, curvatures []float64 // by item
	parameters, pairCurvatures  []float64 // by pair
	// Scratch space.
	moves, pairMoves []float64
}

func (problem Problem) newProfile(design *Design) *profile {
	under, grouping := problem.Family, problem.Grouping
	items, pairs := len(design.edges), len(grouping.Pairs)
	p := &profile{
		Design: design, family: under, pairOf: make([]int32, items), statistics: make([]float64, items), held: make([]float64, items),
		offsets: make([]float64, items), scores: make([]float64, items), curvatures: make([]float64, items),
		parameters: make([]float64, pairs), pairCurvatures: make([]float64, pairs),
		moves: make([]float64, items), pairMoves: make([]float64, pairs),
	}
	sums := make([][2]float64, pairs)
	for item, edge := range design.edges {
		pair := grouping.Of[edge]
		p.pairOf[item], p.statistics[item] = pair, under.Statistic(design.values[edge])
		if problem.Held != nil {
			p.held[item] = problem.Held[edge]
		}
		sums[pair][0]++
		sums[pair][1] += p.statistics[item]
	}
	prior := under.Prior()
	for pair, sum := range sums {
		p.parameters[pair] = under.Solve(sum[0]+prior[0], sum[1]+prior[1])
	}
	return p
}

// moveTo starts each pair's parameter from where it would be best were the likelihood quadratic.
func (p *profile) moveTo(coefficients []float64) {
	if p.at != nil && slices.Equal(p.at, coefficients) {
		return
	}
	copy(p.moves, p.offsets)
	p.predict(p.offsets, coefficients)
	floats.Add(p.offsets, p.held)
	if p.at != nil {
		floats.Sub(p.moves, p.offsets)
		floats.Add(p.parameters, p.pairMeans(p.moves))
	}
	p.at = append(make([]float64, 0, len(coefficients)), coefficients...)
	p.solvePairs()
}

// pairMeans weighs the items by their curvatures, and each pair's prior as a 0.
func (p *profile) pairMeans(numbers []float64) []float64 {
	clear(p.pairMoves)
	for item, pair := range p.pairOf {
		p.pairMoves[pair] += p.curvatures[item] * numbers[item]
	}
	floats.Div(p.pairMoves, p.pairCurvatures)
	return p.pairMoves
}

// solvePairs finds each pair's parameter by bounded Fisher scoring.
func (p *profile) solvePairs() {
	const maxSteps, longest, settled = 100, 1.0, 1e-6
	prior, gradients := p.family.Prior(), make([]float64, len(p.parameters))
	for range maxSteps {
		for pair, parameter := range p.parameters {
			gradients[pair], p.pairCurvatures[pair] = p.family.Score(parameter, prior[0], prior[1])
		}
		for item, pair := range p.pairOf {
			p.scores[item], p.curvatures[item] = p.family.Score(p.parameters[pair]+p.offsets[item], 1, p.statistics[item])
			gradients[pair] += p.scores[item]
			p.pairCurvatures[pair] += p.curvatures[item]
		}
		gain := 0.0
		for pair, gradient := range gradients {
			step := gradient / p.pairCurvatures[pair]
			gain += step * gradient
			p.parameters[pair] += min(max(step, -longest), longest)
		}
		if gain < settled || math.IsNaN(gain) {
			return
		}
	}
}

// fullGradient moves the profile, and sets dst to its gradient there.
func (p *profile) fullGradient(dst, coefficients []float64) {
	p.moveTo(coefficients)
	p.sum(dst, p.scores)
	floats.AddScaled(dst, -ridge, coefficients)
	floats.Scale(-1/float64(len(p.scores)), dst)
}

// diagonal sets dst to each coefficient's curvature where the profile stands, were the pairs' parameters held.
func (p *profile) diagonal(dst []float64) {
	p.sumSquares(dst, p.curvatures)
	for j, squares := range dst {
		dst[j] = (max(squares, 0) + ridge) / float64(len(p.scores))
	}
}

// timesInformation multiplies a change of the coefficients by the information where the profile stands.
func (p *profile) timesInformation(dst, change []float64) {
	p.predict(p.moves, change)
	means := p.pairMeans(p.moves)
	for item, pair := range p.pairOf {
		p.moves[item] = p.curvatures[item] * (p.moves[item] - means[pair])
	}
	p.sum(dst, p.moves)
	floats.AddScaled(dst, ridge, change)
	floats.Scale(1/float64(len(p.scores)), dst)
}

// adjusted returns the family with the offsets of where the profile stands.
func (p *profile) adjusted() family.Regression {
	a := family.NewAdjustment(len(p.values))
	for item, edge := range p.edges {
		a.Offsets[edge], a.Predictors[edge] = p.offsets[item], p.offsets[item]+p.parameters[p.pairOf[item]]
	}
	return p.family.WithOffsets(a)
}
