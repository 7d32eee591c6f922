package rowwise

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
)

// Correlations is a matrix that could be the sample correlations of normal variables, whose noise
// then has a known law, Wishart's. Each block is one factor, on which its variables have positive loadings.
type Correlations struct {
	g    *graph.Graph
	rows [][]float64
}

// AsCorrelations returns nil unless the values, with 1 on the diagonal, are positive semidefinite
// but for their rounding to a resolution. The graph lists each pair once.
func AsCorrelations(g *graph.Graph, resolution float64) *Correlations {
	const mostTested, singlePrecision = 300, 1e-6
	values, nodes := g.Values().Numbers, g.NodeCount()
	if g.Values().Levels != nil || resolution > 0.1 || floats.Norm(values, math.Inf(1)) > 1+singlePrecision {
		return nil
	}
	c, all := &Correlations{g: g}, mat.NewDense(nodes, nodes, nil)
	for node := range nodes {
		c.rows = append(c.rows, all.RawRowView(node))
		c.rows[node][node] = 1
	}
	for number, edge := range g.Edges() {
		if edge.From != edge.To {
			c.rows[edge.From][edge.To], c.rows[edge.To][edge.From] = values[number], values[number]
		}
	}
	tested := min(nodes, mostTested)
	if math.IsNaN(logDeterminant(tested, math.Sqrt(float64(tested))*max(resolution, singlePrecision), all.At)) {
		return nil
	}
	return c
}

// logDeterminant is that of a symmetric matrix with a ridge on its diagonal, or NaN unless that is positive definite.
func logDeterminant(size int, ridge float64, at func(i, j int) float64) float64 {
	m := mat.NewSymDense(size, nil)
	for i := range size {
		for j := range i {
			m.SetSym(j, i, at(i, j))
		}
		m.SetSym(i, i, at(i, i)+ridge)
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(m) {
		return math.NaN()
	}
	return cholesky.LogDet()
}

// Merge joins the blocks that sampling noise alone tells apart, and then those that differ only
// in how strongly they load on one factor. It leaves no fewer than fewest.
func (c *Correlations) Merge(ctx context.Context, p model.Partition, fewest int) (model.Partition, error) {
	samples := c.samples(c.factors(p, freeLoadings))
	if math.IsNaN(samples) {
		return p, nil
	}
	t, even := newTable(c.g, c.g.Values().Numbers, p), c.factors(p, evenLoadings)
	for shortest := length(even, samples); len(even) > fewest && ctx.Err() == nil; {
		kept, gone := t.closest()
		t.merge(kept, gone)
		if even = c.joined(even, kept, gone, evenLoadings); length(even, samples) < shortest {
			shortest, p = length(even, samples), c.partition(even)
		}
	}
	free := c.factors(p, freeLoadings)
	for r, failures := 0, 0; failures < len(free) && len(free) > fewest && ctx.Err() == nil; r = (r + 1) % len(free) {
		s := nearest(free, r)
		failures++
		if fewer := c.joined(free, r, s, freeLoadings); length(fewer, samples)+idleLoadings(free[r], free[s], samples) < length(free, samples) {
			free, failures = fewer, 0
		}
	}
	return c.partition(free), ctx.Err()
}

// idleLoadings returns what the loadings of the weaker of two blocks cost if they show no factor in common.
// Otherwise loadings are free, so that no block pays merely by narrowing their range.
func idleLoadings(a, b *factor, samples float64) (nats float64) {
	const standardErrors = 3
	if a.correlation(b)*math.Sqrt(samples) > standardErrors {
		return 0
	}
	if stat.Mean(b.loadings, nil) < stat.Mean(a.loadings, nil) {
		a = b
	}
	return float64(len(a.members)) * math.Log(samples) / 2
}

// factor is one block. Its score is the weighted sum of its members that estimates the factor best, at variance 1.
type factor struct {
	members           []int32
	loadings, weights []float64
	// reach holds the score's correlation with each node.
	reach []float64
	// nats is the negative log-likelihood of one sample, less that of independent variables.
	nats float64
}

// These are the numbers of sweeps that refine a block's loadings from equal ones.
const evenLoadings, freeLoadings = 0, 12

func (c *Correlations) newFactor(members []int32, sweeps int) *factor {
	const least, most = 1e-3, 0.9995
	size := float64(len(members))
	f := &factor{members: members, weights: slices.Repeat([]float64{1}, len(members)), reach: make([]float64, len(c.rows))}
	f.loadings = slices.Clone(f.weights)
	load := func(i int, loading float64) {
		f.loadings[i] = min(max(loading, least), most)
		f.weights[i] = f.loadings[i] / f.noise(i)
	}
	within := -size
	for _, node := range members {
		within += f.weigh(c.rows[node])
	}
	for i := range members {
		load(i, math.Sqrt(max(within, 0)/max(size*(size-1), 1)))
	}
	for range sweeps * min(len(members)-1, 1) {
		for i, node := range members { // the likelihood's stationary point in one loading
			f.weights[i] = 0
			load(i, f.weigh(c.rows[node])/floats.Dot(f.weights, f.loadings))
		}
	}
	for i, node := range members {
		floats.AddScaled(f.reach, f.weights[i], c.rows[node])
		f.nats += (math.Log(f.noise(i)) + 1/f.noise(i) - 1) / 2
	}
	signal, variance := 1+floats.Dot(f.weights, f.loadings), f.weigh(f.reach)
	f.nats += (math.Log(signal) - variance/signal) / 2
	scale := 1 / math.Sqrt(max(variance, least*least*least))
	floats.Scale(scale, f.weights)
	floats.Scale(scale, f.reach)
	return f
}

// noise returns the share of a member's variance that is its own.
func (f *factor) noise(i int) float64 { return 1 - f.loadings[i]*f.loadings[i] }

func (f *factor) weigh(byNode []float64) (sum float64) {
	for i, node := range f.members {
		sum += f.weights[i] * byNode[node]
	}
	return sum
}

func (f *factor) correlation(other *factor) float64 { return f.weigh(other.reach) }

func nearest(factors []*factor, r int) int {
	correlations := make([]float64, len(factors))
	for s, other := range factors {
		correlations[s] = factors[r].correlation(other)
	}
	correlations[r] = math.Inf(-1)
	return floats.MaxIdx(correlations)
}

// factors returns those of the blocks that have members.
func (c *Correlations) factors(p model.Partition, sweeps int) (all []*factor) {
	blocks := bulk.GroupByLabel(p.Blocks, p.Count, nil)
	for r := range int32(p.Count) {
		if members := blocks.Members(r); len(members) > 0 {
			all = append(all, c.newFactor(members, sweeps))
		}
	}
	return all
}

func (c *Correlations) joined(factors []*factor, kept, gone, sweeps int) []*factor {
	fewer := slices.Clone(factors)
	fewer[kept] = c.newFactor(slices.Concat(factors[kept].members, factors[gone].members), sweeps)
	return slices.Delete(fewer, gone, gone+1)
}

func (c *Correlations) partition(factors []*factor) model.Partition {
	p := model.Partition{Blocks: make([]int32, len(c.rows)), Count: len(factors)}
	for r, f := range factors {
		for _, node := range f.members {
			p.Blocks[node] = int32(r)
		}
	}
	return p
}

// length returns the nats for the blocks and the samples, up to a constant. The likelihood parts into
// one for each factor and that of their scores, whose covariance is summed out under an inverse Wishart prior.
func length(factors []*factor, samples float64) (nats float64) {
	scores := func(count int, logDeterminant float64) float64 {
		freedom := float64(count + 1) // which makes each correlation uniform
		return (freedom+samples)/2*logDeterminant - mathext.MvLgamma((freedom+samples)/2, count) + mathext.MvLgamma(freedom/2, count)
	}
	var sizes []float64
	for _, f := range factors {
		sizes, nats = append(sizes, float64(len(f.members))), nats+samples*f.nats+math.Log(samples)/2-scores(1, math.Log(1+samples))
	}
	spread := logDeterminant(len(factors), 1, func(r, s int) float64 { return samples * factors[r].correlation(factors[s]) })
	if math.IsNaN(spread) { // by rounding
		return math.Inf(1)
	}
	return nats + scores(len(factors), spread) + model.PartitionLength(sizes)
}

// samples estimates their number from what is left of each correlation once the scores of its ends'
// blocks are taken out. It returns NaN if nothing is.
func (c *Correlations) samples(factors []*factor) float64 {
	const fewest, most = 2, 1e9
	var expected, squares float64
	for r, a := range factors {
		for _, b := range factors[:r+1] {
			towardsA, towardsB := a.explained(b), b.explained(a)
			shared, scaleA, scaleB := floats.Dot(a.weights, towardsB), floats.Dot(a.weights, a.loadings), floats.Dot(b.weights, b.loadings)
			for i, from := range a.members {
				x := a.loadings[i] / scaleA
				for j, to := range b.members {
					if y := b.loadings[j] / scaleB; a != b || j < i {
						residual := c.rows[from][to] - x*towardsA[j] - y*towardsB[i] + x*y*shared
						squares += residual * residual
						expected += a.noise(i) * (1 - x*a.weights[i]) * b.noise(j) * (1 - y*b.weights[j])
					}
				}
			}
		}
	}
	if expected < 1e-9 {
		return math.NaN()
	}
	return min(max(expected/squares, fewest), most)
}

// explained returns the score's covariance with each of a block's members, less what a member's own noise adds.
func (f *factor) explained(block *factor) []float64 {
	covariances := bulk.Pick(bulk.Runner{}, f.reach, block.members)
	for i := range covariances {
		if block == f {
			covariances[i] -= f.weights[i] * f.noise(i)
		}
	}
	return covariances
}

// Errors returns the standard error of the mean correlation between two blocks, by the delta method. It may be NaN.
func (c *Correlations) Errors(p model.Partition) func(r, s int) float64 {
	samples, sizes, sums := c.samples(c.factors(p, freeLoadings)), make([]float64, p.Count), mat.NewDense(p.Count, p.Count, nil)
	for node, r := range p.Blocks {
		sizes[r]++
		for other, s := range p.Blocks {
			sums.RawRowView(int(r))[s] += c.rows[node][other]
		}
	}
	// The covariance of two blocks' mean variables, and half the variance of one block's mean square.
	covariance := func(r, s int) float64 { return sums.At(r, s) / sizes[r] / sizes[s] }
	within := func(r int) float64 { return (sums.At(r, r) - sizes[r]) / sizes[r] / max(sizes[r]-1, 1) }
	squares := func(r int) float64 { return math.Pow(within(r), 2)*(1-1/sizes[r]) + 1/sizes[r] }
	return func(r, s int) float64 {
		a, b, cc := covariance(r, r), covariance(s, s), math.Pow(covariance(r, s), 2)
		if r == s {
			return (1 - within(r)) * a * math.Sqrt(2*sizes[r]/(sizes[r]-1)/samples)
		}
		return math.Sqrt((a*b + cc*(1-2*(a+b)+(squares(r)+squares(s))/2+cc)) / samples)
	}
}
