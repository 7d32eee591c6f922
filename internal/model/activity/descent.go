package activity

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/vrsgd"
)

// descent is the activities' negative log posterior as a vrsgd.Model whose items
// are the runs. Each snapshot refits the pairs' parameters and the priors, and the
// inner steps follow the likelihood's quadratic expansion there.
type descent struct {
	Problem
	*population
	// The expansion and the activities are as of the last snapshot.
	*family.Expansion
	activities []float64
	adjacency  graph.Adjacency
	units      float64
	batch      []vrsgd.Item
	moves      []float64
}

func newDescent(p Problem, earlier *Fit) *descent {
	d := &descent{Problem: p, population: newPopulation(p), adjacency: p.Graph.Adjacency()}
	if d.activities, d.moves = make([]float64, len(d.members)), make([]float64, len(d.members)); earlier != nil {
		d.activities = earlier.withLevels()
		d.resume(earlier.Priors, d.activities)
	}
	d.Expansion = family.NewExpansion(p.Under, p.Grouping.Of, len(p.Grouping.Pairs), p.Under.Statistics(), d.byEdge(nil, d.activities, p.Held))
	d.expand()
	return d
}

func (d *descent) degree(run int) int { return len(d.adjacency.Run(run)) }

// byEdge adds up what a table by run holds for each edge's two ends, and any more. It reuses dst.
func (d *descent) byEdge(dst, byRun, more []float64) []float64 {
	dst, shift := bulk.Resized(dst, len(d.Grouping.Of)), d.adjacency.Shift()
	for edge, ends := range d.Graph.Edges() {
		from, to := runs(ends, shift)
		dst[edge] = byRun[from] + byRun[to]
	}
	if more != nil {
		floats.Add(dst, more)
	}
	return dst
}

// moveTo takes a snapshot.
func (d *descent) moveTo(activities []float64) {
	if !slices.Equal(activities, d.activities) {
		copy(d.activities, activities)
		d.byEdge(d.Offsets, activities, d.Held)
		d.expand()
	}
	d.refit(d.activities)
}

// expand steps the pairs' parameters, and sums the edges' scores after that for each run.
func (d *descent) expand() {
	d.StepPairs(d.byPair(d.levels))
	for run := range d.members {
		var score, curvature float64
		for _, edge := range d.edgesOf(run) {
			score, curvature = score+d.Scores[edge], curvature+d.Curvatures[edge]
		}
		d.members[run].score, d.members[run].curvature = score, curvature
	}
}

func (d *descent) edgesOf(run int) []int32 {
	return d.adjacency.Edges[d.adjacency.Starts[run]:d.adjacency.Starts[run+1]]
}

// byPair adds up what a table by block and direction holds for each pair's two ends.
func (d *descent) byPair(levels []float64) []float64 {
	sums := make([]float64, len(d.Grouping.Pairs))
	for number, pair := range d.Grouping.Pairs {
		from, to := runs(pair, d.adjacency.Shift())
		sums[number] = levels[from] + levels[to]
	}
	return sums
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
	for _, item := range d.batch {
		dst[item.Index] = item.Weight
	}
	a, shift, moves := &d.adjacency, d.adjacency.Shift(), floats.SubTo(d.moves, activities, d.activities)
	moved := slices.ContainsFunc(moves, func(move float64) bool { return move != 0 })
	for run, weight := range dst { // in order, which spares the cache
		if weight == 0 {
			continue
		}
		slope := d.slope(run, activities[run])
		if moved {
			edges, far := d.edgesOf(run), moves[^run&int(shift):]
			for i, neighbour := range a.Run(run) {
				slope += d.Curvatures[edges[i]] * far[neighbour<<shift]
			}
		}
		dst[run] = weight * slope
	}
}

func (d *descent) summarise() *Fit {
	fit := &Fit{
		Of: d.activities, Priors: make([]Prior, Roles), Parameters: d.Parameters, Price: d.price(d.activities),
		Variances: make([]float64, len(d.members)), ParameterVariances: d.byPair(d.levelVariances()), last: d,
	}
	for run, m := range d.members {
		fit.Variances[run], fit.Priors[m.role] = 1/(m.curvature+1/d.priors[m.role].Variance), d.priors[m.role]
		fit.Of[run] -= d.levels[m.group]
	}
	d.Variances = d.byEdge(nil, fit.Variances, nil)
	d.allowForSpread()
	floats.Add(fit.Parameters, d.byPair(d.levels))
	for number, pair := range d.Grouping.Pairs {
		if pair.From == pair.To && !d.adjacency.Directed {
			fit.ParameterVariances[number] *= 2 // both ends have the one level
		}
		fit.ParameterVariances[number] += 1 / d.PairCurvatures[number]
	}
	fit.levels = d.carriedLevels(d.mainEffects(fit.Parameters))
	d.Offsets, d.Scores = d.byEdge(d.Offsets, fit.Of, d.Held), nil
	return fit
}

// allowForSpread steps each pair's parameter by its score averaged over the activities' posterior.
// At their mode alone it is biased wherever the likelihood is skewed.
func (d *descent) allowForSpread() {
	scores := make([]float64, len(d.Parameters))
	for edge, statistic := range d.Statistics {
		if !math.IsNaN(statistic) {
			predictor, spread := d.At(edge), math.Sqrt(d.Variances[edge])
			above, _ := d.Under.Score(predictor+spread, 1, statistic)
			below, _ := d.Under.Score(predictor-spread, 1, statistic)
			scores[d.PairOf[edge]] += (above+below)/2 - d.Scores[edge]
		}
	}
	for pair, score := range scores {
		d.Parameters[pair] += family.BoundedStep(score, d.PairCurvatures[pair])
	}
}

// mainEffects fits the pairs' parameters by a constant and a term for each end, by block and direction.
func (d *descent) mainEffects(parameters []float64) []float64 {
	const rounds = 20
	effects, overall := make([]float64, len(d.levels)), stat.Mean(parameters, d.PairCurvatures)
	for range rounds {
		residuals, weights := make([]float64, len(effects)), make([]float64, len(effects))
		for number, pair := range d.Grouping.Pairs {
			from, to := runs(pair, d.adjacency.Shift())
			for _, end := range [2]int32{from, to} {
				residuals[end] += d.PairCurvatures[number] * (parameters[number] - overall - effects[from] - effects[to])
				weights[end] += 2 * d.PairCurvatures[number] // both ends move at once
			}
		}
		for end, weight := range weights {
			effects[end] += residuals[end] / max(weight, leastCurvature)
		}
	}
	return effects
}
