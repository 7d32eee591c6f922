package activity

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/vrsgd"
)

// descent is the activities' negative log posterior as a vrsgd.Model whose items
// are the runs. Each snapshot refits the pairs' parameters and the priors, and the
// inner steps follow the likelihood's quadratic expansion there.
type descent struct {
	Problem
	*population
	adjacency  graph.Adjacency
	statistics []float64
	units      float64
	batch      []vrsgd.Item

	// The rest is as of the last snapshot.
	activities                 []float64
	parameters, pairCurvatures []float64
	scores, curvatures         []float64 // by edge
}

func newDescent(p Problem, earlier *Fit) *descent {
	edges, pairs := len(p.Values), len(p.Grouping.Pairs)
	d := &descent{
		Problem: p, population: newPopulation(p, earlier), adjacency: p.Graph.Adjacency(),
		statistics: make([]float64, edges), scores: make([]float64, edges), curvatures: make([]float64, edges),
		parameters: make([]float64, pairs), pairCurvatures: make([]float64, pairs),
	}
	if d.activities = make([]float64, len(d.members)); earlier != nil {
		d.activities = earlier.WithLevels()
	}
	// Each pair starts from the mean of its values, less that of its offsets.
	weights, sums, offsets := make([]float64, pairs), make([]float64, pairs), make([]float64, pairs)
	for edge, ends := range p.Graph.Edges() {
		if d.statistics[edge] = p.Values[edge]; !math.IsNaN(p.Values[edge]) {
			pair := p.Grouping.Of[edge]
			d.statistics[edge] = p.Family.Statistic(p.Values[edge])
			weights[pair], sums[pair], offsets[pair] = weights[pair]+1, sums[pair]+d.statistics[edge], offsets[pair]+d.offset(edge, ends)
		}
	}
	prior := p.Family.Prior()
	for pair, weight := range weights {
		d.parameters[pair] = p.Family.Solve(weight+prior[0], sums[pair]+prior[1]) - offsets[pair]/max(weight, 1)
	}
	return d
}

func (d *descent) degree(run int) int { return len(d.adjacency.Run(run)) }

func (d *descent) offset(edge int, ends graph.Edge) float64 {
	from, to := Runs(ends, d.adjacency.Shift())
	if d.Offsets == nil {
		return d.activities[from] + d.activities[to]
	}
	return d.activities[from] + d.activities[to] + d.Offsets[edge]
}

// boundedStep is a step of Fisher scoring that is never longer than 1.
func boundedStep(score, curvature float64) float64 {
	return score / max(curvature, math.Abs(score), leastCurvature)
}

// moveTo takes a snapshot.
func (d *descent) moveTo(activities []float64) {
	copy(d.activities, activities)
	d.stepPairs()
	for run := range d.members {
		m := &d.members[run]
		m.score, m.curvature = 0, 0
		for _, edge := range d.adjacency.Edges[d.adjacency.Starts[run]:d.adjacency.Starts[run+1]] {
			m.score, m.curvature = m.score+d.scores[edge], m.curvature+d.curvatures[edge]
		}
	}
	d.refit(d.activities)
}

// stepPairs takes a scoring step in each pair's parameter, and sets the edges' scores after it.
func (d *descent) stepPairs() {
	prior, steps := d.Family.Prior(), make([]float64, len(d.parameters))
	for pair, parameter := range d.parameters {
		steps[pair], d.pairCurvatures[pair] = d.Family.Score(parameter+d.pairLevel(d.Grouping.Pairs[pair], d.levels), prior[0], prior[1])
	}
	for edge, ends := range d.Graph.Edges() {
		if pair := d.Grouping.Of[edge]; !math.IsNaN(d.statistics[edge]) {
			d.scores[edge], d.curvatures[edge] = d.Family.Score(d.parameters[pair]+d.offset(edge, ends), 1, d.statistics[edge])
			steps[pair] += d.scores[edge]
			d.pairCurvatures[pair] += d.curvatures[edge]
		}
	}
	for pair, score := range steps {
		steps[pair] = boundedStep(score, d.pairCurvatures[pair])
		d.parameters[pair] += steps[pair]
	}
	for edge, pair := range d.Grouping.Of {
		d.scores[edge] -= d.curvatures[edge] * steps[pair]
	}
}

// pairLevel adds up what a table by block and direction holds for a pair's two ends.
func (d *descent) pairLevel(pair graph.Edge, levels []float64) float64 {
	from, to := Runs(pair, d.adjacency.Shift())
	return levels[from] + levels[to]
}

// slope is the derivative in one activity, with the others as at the snapshot.
func (d *descent) slope(run int, activity float64) float64 {
	m := &d.members[run]
	return m.curvature*(activity-d.activities[run]) - m.score + (activity-d.priorMean(m))/d.priors[m.role].Variance
}

func (d *descent) fullGradient(dst, activities []float64) {
	d.moveTo(activities)
	for run, activity := range activities {
		dst[run] = d.slope(run, activity) / d.units
	}
}

// curvature is never below the gradient's size, so a step stays short where the expansion is poor.
func (d *descent) curvature(dst, activities []float64) {
	for run, m := range d.members {
		dst[run] = max(m.curvature+1/d.priors[m.role].Variance, math.Abs(d.slope(run, activities[run]))) / d.units
	}
}

// Draw implements vrsgd.Model. Given the blocks, nothing is latent.
func (d *descent) Draw(_ []float64, batch []vrsgd.Item, _ *rand.Rand) { d.batch = batch }

// Gradient implements vrsgd.Model. A run stands for the derivative in its own activity.
func (d *descent) Gradient(dst, activities []float64) {
	clear(dst)
	a, moved := &d.adjacency, !slices.Equal(activities, d.activities)
	for _, item := range d.batch {
		run := item.Index
		slope := d.slope(run, activities[run])
		for entry := a.Starts[run]; moved && entry < a.Starts[run+1]; entry++ {
			far := int(a.Neighbours[entry])<<a.Shift() + ^run&int(a.Shift())
			slope += d.curvatures[a.Edges[entry]] * (activities[far] - d.activities[far])
		}
		dst[run] = item.Weight * slope
	}
}

func (d *descent) summarise() *Fit {
	fit := &Fit{
		Of: d.activities, Priors: make([]Prior, Roles), Parameters: d.parameters, Price: d.price(d.activities),
		Variances: make([]float64, len(d.members)), last: d,
	}
	for run, m := range d.members {
		fit.Variances[run] = 1 / (m.curvature + 1/d.priors[m.role].Variance)
	}
	d.allowForSpread(fit.Variances)
	for run, m := range d.members {
		fit.Priors[m.role] = d.priors[m.role]
		fit.Of[run] -= d.levels[m.group]
	}
	levelVariances := d.levelVariances()
	for number, pair := range d.Grouping.Pairs {
		variance := d.pairLevel(pair, levelVariances)
		if pair.From == pair.To && !d.adjacency.Directed {
			variance *= 2 // both ends have the one level
		}
		fit.Parameters[number] += d.pairLevel(pair, d.levels)
		fit.ParameterVariances = append(fit.ParameterVariances, variance+1/d.pairCurvatures[number])
	}
	fit.levels = d.carriedLevels(d.mainEffects(fit.Parameters))
	return fit
}

// allowForSpread steps each pair's parameter by its score averaged over the activities' posterior.
// At their mode alone it is biased wherever the likelihood is skewed.
func (d *descent) allowForSpread(variances []float64) {
	scores := make([]float64, len(d.parameters))
	for edge, ends := range d.Graph.Edges() {
		if pair := d.Grouping.Of[edge]; !math.IsNaN(d.statistics[edge]) {
			from, to := Runs(ends, d.adjacency.Shift())
			predictor, spread := d.parameters[pair]+d.offset(edge, ends), math.Sqrt(variances[from]+variances[to])
			above, _ := d.Family.Score(predictor+spread, 1, d.statistics[edge])
			below, _ := d.Family.Score(predictor-spread, 1, d.statistics[edge])
			scores[pair] += (above+below)/2 - d.scores[edge]
		}
	}
	for pair, score := range scores {
		d.parameters[pair] += boundedStep(score, d.pairCurvatures[pair])
	}
}

// mainEffects fits the pairs' parameters by a constant and a term for each end, by block and direction.
func (d *descent) mainEffects(parameters []float64) []float64 {
	const rounds = 20
	effects, overall := make([]float64, len(d.levels)), stat.Mean(parameters, d.pairCurvatures)
	for range rounds {
		residuals, weights := make([]float64, len(effects)), make([]float64, len(effects))
		for number, pair := range d.Grouping.Pairs {
			from, to := Runs(pair, d.adjacency.Shift())
			for _, end := range [2]int32{from, to} {
				residuals[end] += d.pairCurvatures[number] * (parameters[number] - overall - d.pairLevel(pair, effects))
				weights[end] += 2 * d.pairCurvatures[number] // both ends move at once
			}
		}
		for end, weight := range weights {
			effects[end] += residuals[end] / max(weight, leastCurvature)
		}
	}
	return effects
}
