package activity

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Prior is the normal law of one role's activities about their block's level.
type Prior struct {
	// Slope is the mean's rise with the logarithm of the degree.
	Slope    float64 `json:"slope"`
	Variance float64 `json:"variance"`
}

// LogDegree is what a Prior's Slope multiplies, less its mean in the node's block.
func LogDegree(degree int) float64 { return math.Log(float64(max(degree, 1))) }

const (
	leastVariance  = 1e-8
	leastCurvature = 1e-12
)

// population estimates the activities' priors by empirical Bayes. Each activity's
// own edges measure it with some error, which makes this Fay and Herriot's model.
type population struct {
	members []member // by run
	priors  []Prior  // by role
	// A group is a block in one direction. levels holds its mean activity, and logDegrees its mean LogDegree.
	sizes, levels, logDegrees []float64
}

type member struct {
	group, role int32
	// logDegree is centred in the group.
	logDegree float64
	// score and curvature are those of the likelihood of the run's edges.
	score, curvature float64
}

func newPopulation(p Problem) *population {
	adjacency := p.Graph.Adjacency()
	shift := adjacency.Shift()
	groups := int(slices.Max(p.Grouping.Blocks)+1) << shift
	n := &population{
		members: make([]member, p.Graph.NodeCount()<<shift), levels: make([]float64, groups),
		priors: slices.Repeat([]Prior{{Variance: 1}}, Roles),
	}
	sums, sizes := make([]float64, groups), make([]float64, groups)
	for run := range n.members {
		role := Role(p.Graph.Side(run>>shift), run&int(shift))
		m := member{group: p.Grouping.Blocks[run>>shift]<<shift + int32(run&int(shift)), role: int32(role), logDegree: LogDegree(len(adjacency.Run(run)))}
		n.members[run], sums[m.group], sizes[m.group] = m, sums[m.group]+m.logDegree, sizes[m.group]+1
	}
	n.logDegrees = floats.DivTo(sums, sums, sizes)
	for run, m := range n.members {
		n.members[run].logDegree -= n.logDegrees[m.group]
	}
	n.sizes = sizes
	return n
}

// begin sets the priors' variances by the moments of the scores at activity 0. It reports whether those
// scores vary, or follow the degrees, by enough to pay for a prior. That spares most graphs a descent.
func (n *population) begin() (promising bool) {
	var roles [Roles]struct{ count, excess, trend, spread, curvatures float64 }
	for _, m := range n.members {
		if r := &roles[m.role]; m.curvature > 0 {
			r.count, r.excess, r.curvatures = r.count+1, r.excess+m.score*m.score/m.curvature-1, r.curvatures+m.curvature
			r.trend, r.spread = r.trend+m.score*m.logDegree, r.spread+m.curvature*m.logDegree*m.logDegree
		}
	}
	nats := 0.0
	for role, r := range roles {
		if excess := max(r.excess, 0); r.count > 0 {
			n.priors[role].Variance = (excess + math.Sqrt(2*r.count)) / r.curvatures
			nats += excess*excess/r.count/4 + r.trend*r.trend/(r.spread+1)/2 - priorPrice(r.count)
		}
	}
	return nats > 0
}

// priorPrice is that of the slope and the variance of so many activities.
func priorPrice(count float64) float64 { return math.Log(1 + count) }

// resume starts from the priors and the activities of another fit.
func (n *population) resume(priors []Prior, activities []float64) {
	copy(n.priors, priors)
	for run, m := range n.members {
		n.levels[m.group] += activities[run] / n.sizes[m.group]
	}
}

func (n *population) priorMean(m *member) float64 {
	return n.levels[m.group] + n.priors[m.role].Slope*m.logDegree
}

// precision is that with which a member's edges measure its prior's mean.
func (n *population) precision(m *member) float64 {
	return m.curvature / (1 + m.curvature*n.priors[m.role].Variance)
}

// refit improves the levels, the slopes and the variances in turn.
func (n *population) refit(activities []float64) {
	const rounds = 2
	measured := make([]float64, len(n.members))
	for run, m := range n.members {
		measured[run] = activities[run] + m.score/max(m.curvature, leastCurvature)
	}
	for range rounds {
		n.refitMeans(measured)
		n.refitVariances(measured)
	}
}

// refitMeans is weighted least squares, with a unit normal prior on each slope.
func (n *population) refitMeans(measured []float64) {
	type sums struct {
		weight, x, y, xx, xy float64
		role                 int32
	}
	groups := make([]sums, len(n.levels))
	for run := range n.members {
		m := &n.members[run]
		g, w, x, y := &groups[m.group], n.precision(m), m.logDegree, measured[run]
		*g = sums{g.weight + w, g.x + w*x, g.y + w*y, g.xx + w*x*x, g.xy + w*x*y, m.role}
	}
	var variation, covariation [Roles]float64
	for _, g := range groups {
		if g.weight > 0 {
			variation[g.role] += g.xx - g.x*g.x/g.weight
			covariation[g.role] += g.xy - g.x*g.y/g.weight
		}
	}
	for role := range n.priors {
		n.priors[role].Slope = covariation[role] / (1 + variation[role])
	}
	for group, g := range groups {
		if g.weight > 0 {
			n.levels[group] = (g.y - n.priors[g.role].Slope*g.x) / g.weight
		}
	}
}

// refitVariances takes a step of Fisher scoring on the restricted likelihood.
func (n *population) refitVariances(measured []float64) {
	weights := make([]float64, len(n.levels))
	for run := range n.members {
		weights[n.members[run].group] += n.precision(&n.members[run])
	}
	var scores, curvatures [Roles]float64
	for run := range n.members {
		if m := &n.members[run]; m.curvature > 0 {
			w, residual := n.precision(m), measured[run]-n.priorMean(m)
			scores[m.role] += w * (w*residual*residual - 1 + w/weights[m.group])
			curvatures[m.role] += w * w
		}
	}
	for role, curvature := range curvatures {
		if variance := &n.priors[role].Variance; curvature > 0 {
			// Its own edges alone say little of an activity that starts far off, so it may not fall at once.
			const steepestFall = 4
			*variance = max(*variance+scores[role]/curvature, *variance/steepestFall, leastVariance)
		}
	}
}

// price leaves out the likelihood's expected loss to the posterior's spread, which is the family's to add.
func (n *population) price(activities []float64) (nats float64) {
	var counts [Roles]float64
	for run := range n.members {
		if m := &n.members[run]; m.curvature > 0 {
			variance, residual := n.priors[m.role].Variance, activities[run]-n.priorMean(m)
			narrowing := 1 + m.curvature*variance
			nats += (residual*residual/variance + math.Log(narrowing) + 1/narrowing - 1) / 2
			counts[m.role]++
		}
	}
	for _, count := range counts {
		nats += priorPrice(count)
	}
	return nats
}

// carriedLevels returns the part of each group's main effect that a node would take
// into another group: all that its degree explains, and of the rest as much as its own
// edges outweigh the prior.
func (n *population) carriedLevels(effects []float64) []float64 {
	var logDegrees, weights [Roles]float64
	for _, m := range n.members {
		logDegrees[m.role] += m.curvature * n.logDegrees[m.group]
		weights[m.role] += m.curvature
	}
	levels := make([]float64, len(effects))
	for run := range n.members {
		m := &n.members[run]
		prior := n.priors[m.role]
		byDegree := prior.Slope * (n.logDegrees[m.group] - logDegrees[m.role]/max(weights[m.role], leastCurvature))
		levels[m.group] += (byDegree + prior.Variance*n.precision(m)*(effects[m.group]-byDegree)) / n.sizes[m.group]
	}
	return levels
}

// levelVariances returns what the activities' spread adds to the variance of each block's level.
func (n *population) levelVariances() []float64 {
	precisions, curvatures := make([]float64, len(n.levels)), make([]float64, len(n.levels))
	for run := range n.members {
		m := &n.members[run]
		precisions[m.group] += n.precision(m)
		curvatures[m.group] += m.curvature
	}
	for group, precision := range precisions {
		if precision > 0 {
			precisions[group] = 1/precision - 1/curvatures[group]
		}
	}
	return precisions
}
