package family

import "math"

// Predictor is each edge's linear predictor: its pair's parameter plus its own offset.
type Predictor struct {
	PairOf              []int32
	Parameters, Offsets []float64
	// Variances, unless nil, holds each offset's posterior variance. A value pays its mean
	// log density over that, so that many effects cannot make the dispersion collapse.
	Variances []float64
}

// At returns one edge's.
func (p *Predictor) At(edge int) float64 { return p.Parameters[p.PairOf[edge]] + p.Offsets[edge] }

func (p *Predictor) variance(edge int) float64 {
	if p.Variances == nil {
		return 0
	}
	return p.Variances[edge]
}

// Expansion is a family's log-likelihood to second order about a predictor, as of the last StepPairs.
type Expansion struct {
	Predictor
	Family Regression
	// Statistics is NaN, and the other two are 0, for an edge whose value is unknown.
	Statistics, Scores, Curvatures []float64
	PairCurvatures                 []float64
}

// NewExpansion starts each pair from the mean of its statistics, less that of its offsets. It keeps the slices.
func NewExpansion(f Regression, pairOf []int32, pairs int, statistics, offsets []float64) *Expansion {
	x := &Expansion{
		Predictor: Predictor{PairOf: pairOf, Parameters: make([]float64, pairs), Offsets: offsets},
		Family:    f, Statistics: statistics, PairCurvatures: make([]float64, pairs),
		Scores: make([]float64, len(pairOf)), Curvatures: make([]float64, len(pairOf)),
	}
	sums := make([]struct{ weight, statistic, offset float64 }, pairs)
	for edge, statistic := range statistics {
		if s := &sums[pairOf[edge]]; !math.IsNaN(statistic) {
			s.weight, s.statistic, s.offset = s.weight+1, s.statistic+statistic, s.offset+offsets[edge]
		}
	}
	prior := f.Prior()
	for pair, s := range sums {
		x.Parameters[pair] = f.Solve(s.weight+prior[0], s.statistic+prior[1]) - s.offset/max(s.weight, 1)
	}
	return x
}

// StepPairs takes a scoring step in each pair's parameter, and returns twice the nats that this should gain.
// Levels, unless nil, holds the part of each pair's offsets that its prior applies to as well.
func (x *Expansion) StepPairs(levels []float64) (gain float64) {
	prior, steps := x.Family.Prior(), make([]float64, len(x.Parameters))
	for pair, parameter := range x.Parameters {
		if levels != nil {
			parameter += levels[pair]
		}
		steps[pair], x.PairCurvatures[pair] = x.Family.Score(parameter, prior[0], prior[1])
	}
	for edge, statistic := range x.Statistics {
		if pair := x.PairOf[edge]; !math.IsNaN(statistic) {
			score, curvature := x.Family.Score(x.At(edge), 1, statistic)
			x.Scores[edge], x.Curvatures[edge] = score, curvature
			steps[pair] += score
			x.PairCurvatures[pair] += curvature
		}
	}
	for pair, score := range steps {
		steps[pair] = BoundedStep(score, x.PairCurvatures[pair])
		x.Parameters[pair] += steps[pair]
		gain += score * steps[pair]
	}
	for edge, pair := range x.PairOf {
		x.Scores[edge] -= x.Curvatures[edge] * steps[pair]
	}
	return gain
}

// BoundedStep is a step of Fisher scoring that is never longer than 1.
func BoundedStep(score, curvature float64) float64 {
	return score / max(curvature, math.Abs(score), math.SmallestNonzeroFloat64)
}
