package regression

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/vrsgd"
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
	// centres holds each pair's mean row, weighted by curvature. A pair's best
	// parameter falls by its centre times a small change of the coefficients.
	centres []float64
}

func (problem Problem) newProfile(design *Design) *profile {
	under, grouping := problem.Family, problem.Grouping
	items, pairs := len(design.edges), len(grouping.Pairs)
	p := &profile{
		Design: design, family: under, pairOf: make([]int32, items), statistics: make([]float64, items), held: make([]float64, items),
		offsets: make([]float64, items), scores: make([]float64, items), curvatures: make([]float64, items),
		parameters: make([]float64, pairs), pairCurvatures: make([]float64, pairs),
		centres: make([]float64, pairs*len(design.Terms)), at: make([]float64, len(design.Terms)),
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

func (p *profile) centre(pair int32) []float64 {
	return p.centres[int(pair)*len(p.Terms) : int(pair+1)*len(p.Terms)]
}

func (p *profile) moveTo(coefficients []float64) {
	for pair := range p.parameters {
		centre := p.centre(int32(pair))
		p.parameters[pair] -= floats.Dot(centre, coefficients) - floats.Dot(centre, p.at)
	}
	copy(p.at, coefficients)
	for item := range p.offsets {
		p.offsets[item] = p.held[item] + floats.Dot(p.row(item), coefficients)
	}
	p.solvePairs()
	clear(p.centres)
	for item, pair := range p.pairOf {
		floats.AddScaled(p.centre(pair), p.curvatures[item]/p.pairCurvatures[pair], p.row(item))
	}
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
	floats.ScaleTo(dst, ridge, coefficients)
	for item, score := range p.scores {
		floats.AddScaled(dst, -score, p.row(item))
	}
	floats.Scale(1/float64(len(p.scores)), dst)
}

// diagonal sets dst to the diagonal of the information where the profile stands.
func (p *profile) diagonal(dst, _ []float64) {
	for j := range dst {
		dst[j] = ridge
	}
	for item, pair := range p.pairOf {
		centre, curvature := p.centre(pair), p.curvatures[item]
		for j, entry := range p.row(item) {
			dst[j] += curvature * (entry - centre[j]) * (entry - centre[j])
		}
	}
	// A term that the pairs explain has almost no curvature, and must not leap.
	const leastShare = 0.01
	least := leastShare * floats.Sum(p.curvatures)
	for j := range dst {
		dst[j] = max(dst[j], least) / float64(len(p.scores))
	}
}

// Draw implements vrsgd.ItemModel. Given the blocks, nothing is latent.
func (*profile) Draw(int, []float64, *rand.Rand) struct{} { return struct{}{} }

// AddGradient implements vrsgd.ItemModel, with the pair's parameter following
// the coefficients linearly from where the profile stands.
func (p *profile) AddGradient(dst []float64, weight float64, item int, _ struct{}, coefficients []float64) {
	pair := p.pairOf[item]
	row, centre := p.row(item), p.centre(pair)
	predictor := p.parameters[pair] + p.offsets[item]
	for j, entry := range row {
		predictor += (entry - centre[j]) * (coefficients[j] - p.at[j])
	}
	score, _ := p.family.Score(predictor, 1, p.statistics[item])
	floats.AddScaled(dst, -weight*score, row)
	floats.AddScaled(dst, weight*score, centre)
}

// moments moves the profile, and returns what a Newton step needs.
func (p *profile) moments(coefficients []float64) vrsgd.Moments {
	gradient := make([]float64, len(coefficients))
	p.fullGradient(gradient, coefficients)
	// Fitting shrinks the residuals, by one edge's worth for each parameter.
	items := float64(len(p.scores))
	inflation := math.Sqrt(items / max(1, items-float64(len(p.parameters)+len(coefficients))))
	variance := p.gram(func(item int) float64 { return inflation * p.scores[item] })
	return vrsgd.Moments{Gradient: gradient, Information: p.information(), ScoreVariance: variance}
}

func (p *profile) information() *mat.SymDense {
	return p.gram(func(item int) float64 { return math.Sqrt(p.curvatures[item]) })
}

// gram returns the mean outer product of the centred rows, each times its
// factor, with the priors' part added.
func (p *profile) gram(factor func(item int) float64) *mat.SymDense {
	const batch = 256 // rows at a time, so that they stay in cache
	terms, items := len(p.Terms), len(p.scores)
	gram := mat.NewSymDense(terms, nil)
	columns := make([]float64, terms*batch)
	for from := 0; from < items; from += batch {
		count := min(batch, items-from)
		for i := range count {
			centre, scale := p.centre(p.pairOf[from+i]), factor(from+i)
			for j, entry := range p.row(from + i) {
				columns[j*batch+i] = scale * (entry - centre[j])
			}
		}
		blas64.Syrk(blas.NoTrans, 1, blas64.General{Rows: terms, Cols: count, Stride: batch, Data: columns}, 1, gram.RawSymmetric())
	}
	prior := p.family.Prior()
	for pair, parameter := range p.parameters {
		_, curvature := p.family.Score(parameter, prior[0], prior[1])
		gram.SymRankOne(gram, curvature, mat.NewVecDense(terms, p.centre(int32(pair))))
	}
	for j := range terms {
		gram.SetSym(j, j, gram.At(j, j)+ridge)
	}
	gram.ScaleSym(1/float64(items), gram)
	return gram
}

// adjusted returns the family with the offsets of where the profile stands.
func (p *profile) adjusted() family.Regression {
	a := family.NewAdjustment(len(p.values))
	for item, edge := range p.edges {
		a.Offsets[edge], a.Predictors[edge] = p.offsets[item], p.offsets[item]+p.parameters[p.pairOf[item]]
	}
	return p.family.WithOffsets(a)
}
