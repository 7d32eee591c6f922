package sbm

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/membership"
)

// maxListedBlocks is the most blocks at which every pair is listed.
const maxListedBlocks = 100

// The names of the structures' parameters.
const (
	affinityName    = "affinity"
	probabilityName = "probability"
)

// pooledTotals holds the totals of every sweep of every chain, in the result's numbering.
type pooledTotals struct {
	*mixing
	observed  []float64 // each pair's edges under Result.Block
	sweeps    []*membership.Totals
	sums      []float64 // the mean over sweeps
	values    family.Likelihood
	width     int
	bernoulli bool
	// inflation turns a sum of squares over sweeps into a variance. It allows
	// for their correlation, and for the error of their mean.
	inflation float64
	// between is the affinity that the assortative structure gives distinct blocks.
	between pairRow
	// deviations is scratch space, one for each sweep.
	deviations []float64
}

func poolTotals(result *Result, chains []*chain, renames [][]int32, pool *parallel.Pool) *pooledTotals {
	index, observed := membership.CountEdges(result.Graph, membership.Partition{Blocks: result.Block, Count: result.Blocks}, pool)
	p := &pooledTotals{mixing: newMixing(result, index), observed: observed, values: chains[0].Values, bernoulli: chains[0].bernoulli}
	if p.values != nil {
		p.width = p.values.Width()
	}
	if result.Blocks <= maxListedBlocks {
		p.addEveryPair()
	}
	numbers := make([][]int, len(chains))
	for i, c := range chains {
		for _, pair := range c.pairs {
			numbers[i] = append(numbers[i], index.Add(renames[i][pair.From], renames[i][pair.To]))
		}
	}
	correlation := 0.0
	for i, c := range chains {
		pool.Run(len(c.Totals), func(_, sweep int) { c.Totals[sweep] = p.renamed(c.Totals[sweep], numbers[i], renames[i]) })
		p.sweeps = append(p.sweeps, c.Totals...)
		c.Totals, correlation = nil, correlation+c.Correlation/float64(len(chains))
	}
	sweeps := float64(len(p.sweeps))
	noise := min(correlation/sweeps, 0.5)
	p.inflation, p.deviations = (1+noise)/(1-noise)/sweeps, make([]float64, len(p.sweeps))
	p.average()
	return p
}

func (p *pooledTotals) addEveryPair() {
	for from, fromSide := range p.sides {
		for to, toSide := range p.sides {
			if !p.graph.Bipartite() || fromSide != toSide {
				p.index.Add(int32(from), int32(to))
			}
		}
	}
}

func (p *pooledTotals) emptyTotals() *membership.Totals {
	pairs, blocks := len(p.index.Pairs), len(p.sides)
	return &membership.Totals{
		Edges: bulk.Zeroed([]float64{}, pairs), Sums: bulk.Zeroed([]float64{}, pairs*p.width),
		Sizes: make([]float64, blocks), Masses: [2][]float64{make([]float64, blocks), make([]float64, blocks)},
	}
}

func (p *pooledTotals) renamed(from *membership.Totals, numbers []int, rename []int32) *membership.Totals {
	to := p.emptyTotals()
	for i, edges := range from.Edges {
		to.Edges[numbers[i]] += edges
		for j := range p.width {
			to.Sums[numbers[i]*p.width+j] += from.Sums[i*p.width+j]
		}
	}
	for block, renamed := range rename {
		to.Sizes[renamed] += from.Sizes[block]
		to.Masses[0][renamed] += from.Masses[0][block]
		to.Masses[1][renamed] += from.Masses[1][block]
	}
	return to
}

// average finds the mean totals, and tunes the values' dispersion to them.
func (p *pooledTotals) average() {
	mean := p.emptyTotals()
	parts := func(t *membership.Totals) [4][]float64 {
		return [4][]float64{t.Edges, t.Sums, t.Masses[0], t.Masses[1]}
	}
	for i, sum := range parts(mean) {
		for _, sweep := range p.sweeps {
			floats.Add(sum, parts(sweep)[i])
		}
		floats.Scale(1/float64(len(p.sweeps)), sum)
	}
	p.setTotals(mean.Edges, mean.Masses)
	if p.sums = mean.Sums; p.values != nil {
		p.values = p.values.Retune(slices.Chunk(p.sums, p.width)).(family.Likelihood)
	}
}

// listed returns the numbers of the pairs to report, in order of their blocks.
func (p *pooledTotals) listed() []int32 {
	numbers := count(len(p.observed))
	if len(p.sides) <= maxListedBlocks {
		numbers = count(len(p.index.Pairs))
	}
	slices.SortFunc(numbers, func(a, b int32) int {
		x, y := p.index.Pairs[a], p.index.Pairs[b]
		return int(cmp.Or(x.From-y.From, x.To-y.To))
	})
	return numbers
}

// report sets the result's Pairs, Spread and Shares.
func (p *pooledTotals) report(result *Result, pool *parallel.Pool) {
	const pairsPerTask = 64
	listed, spread := p.listed(), &result.Spread
	if p.structure == Assortative && len(p.sides) > 1 {
		p.between = pairRow{Pair{Parameter: affinityName, Estimate: p.betweenAffinity()}, 0, p.keptDeviations()}
	}
	each := len(p.appendRows(nil, listed[0])) // every pair has the same parameters
	result.Pairs, spread.Edges, spread.Masses = make([]Pair, each*len(listed)), make([]float64, each*len(listed)), p.masses
	if len(p.sides) <= maxListedBlocks {
		spread.Deviations = make([][]float32, len(result.Pairs))
	}
	pool.Chunks(len(listed), pairsPerTask, func(_, from, to int) {
		own, rows := *p, make([]pairRow, 0, each)
		own.deviations = make([]float64, len(p.sweeps))
		for i := from; i < to; i++ {
			for j, row := range own.appendRows(rows, listed[i]) {
				result.Pairs[i*each+j], spread.Edges[i*each+j] = row.Pair, row.meanEdges
				if spread.Deviations != nil {
					spread.Deviations[i*each+j] = row.deviations
				}
			}
		}
	})
	for block := range p.sides {
		result.Shares = append(result.Shares, p.share(block))
	}
}

// pairRow is one reported parameter, with its part of the result's Spread.
type pairRow struct {
	Pair
	meanEdges  float64
	deviations []float32
}

func (p *pooledTotals) appendRows(rows []pairRow, number int32) []pairRow {
	pair := p.index.Pairs[number]
	row := Pair{From: int(pair.From), To: int(pair.To)}
	if int(number) < len(p.observed) {
		row.Edges = int(p.observed[number])
	}
	add := func(name string, estimate Estimate, deviations []float32) {
		row.Parameter, row.Estimate = name, estimate
		rows = append(rows, pairRow{row, p.edges[number], deviations})
	}
	switch {
	case p.structure == Plain:
		add(probabilityName, p.probability(int(number)), p.keptDeviations())
	case p.isTied(pair):
		add(affinityName, p.between.Estimate, p.between.deviations)
	case p.structure != None:
		add(affinityName, p.affinity(int(number)), p.keptDeviations())
	}
	for i, v := range p.valueParameters(int(number)) {
		var deviations []float32
		if i == 0 && p.width == 2 {
			deviations = p.keptDeviations()
		}
		add(v.Name, estimateOf(v), deviations)
	}
	return rows
}

// keptDeviations returns those of the parameter that was estimated last.
func (p *pooledTotals) keptDeviations() []float32 {
	if len(p.sides) > maxListedBlocks {
		return nil
	}
	kept := make([]float32, len(p.deviations))
	for i, deviation := range p.deviations {
		kept[i] = float32(deviation)
	}
	return kept
}

// totalVariance adds the variance of the deviations to that within a sweep,
// and scales them so that their squares sum to their share of it.
func (p *pooledTotals) totalVariance(within float64) float64 {
	variance := within + p.inflation*floats.Dot(p.deviations, p.deviations)
	if variance > 0 {
		floats.Scale(math.Sqrt(p.inflation/variance), p.deviations)
	}
	return variance
}

// ratio returns the means of a count and its exposure, and sets the deviations
// to how far each sweep's count is from the mean rate.
func (p *pooledTotals) ratio(of func(*membership.Totals) (count, exposure float64)) (count, exposure float64) {
	for _, sweep := range p.sweeps {
		c, e := of(sweep)
		count, exposure = count+c, exposure+e
	}
	rate := count / max(exposure, math.SmallestNonzeroFloat64)
	for i, sweep := range p.sweeps {
		c, e := of(sweep)
		p.deviations[i] = c - rate*e
	}
	return count / float64(len(p.sweeps)), exposure / float64(len(p.sweeps))
}

func (p *pooledTotals) affinity(number int) Estimate {
	pair := p.index.Pairs[number]
	edges, expected := p.ratio(func(t *membership.Totals) (float64, float64) { return t.Edges[number], p.expected(pair, t.Masses) })
	return rateEstimate(edges, expected, p.totalVariance(square(leastCount(edges))*max(0, p.covariance(pair, pair))))
}

// betweenAffinity is the one that the assortative structure gives all pairs of distinct blocks.
func (p *pooledTotals) betweenAffinity() Estimate {
	edges, expected := p.ratio(func(t *membership.Totals) (edges, expected float64) {
		edges, expected = float64(p.graph.EdgeCount()), float64(p.graph.EdgeCount())
		for r := range int32(len(p.sides)) {
			if number := p.index.Find(r, r); number >= 0 {
				edges -= t.Edges[number]
			}
			expected -= p.expected(membership.BlockPair{From: r, To: r}, t.Masses)
		}
		return edges, max(expected, 0.5)
	})
	pair := membership.BlockPair{From: 0, To: 1}
	return rateEstimate(edges, expected, p.totalVariance(square(leastCount(edges))*max(0, p.covariance(pair, pair))))
}

func (p *pooledTotals) probability(number int) Estimate {
	pair := p.index.Pairs[number]
	edges, trials := p.ratio(func(t *membership.Totals) (float64, float64) {
		trials := t.Sizes[pair.From] * t.Sizes[pair.To]
		if pair.From == pair.To && p.bernoulli {
			trials -= t.Sizes[pair.From]
		}
		return t.Edges[number], trials * p.orderedShare(pair)
	})
	if p.bernoulli {
		trials = max(trials, 1)
		within := leastCount(edges) * leastCount(trials-edges) / trials
		return proportionEstimate(edges, trials, p.totalVariance(within)/within)
	}
	rate := rateEstimate(edges, max(trials, 0.5), p.totalVariance(leastCount(edges)))
	atLeastOne := func(rate float64) float64 { return -math.Expm1(-rate) }
	return Estimate{atLeastOne(rate.Value), rate.SE * math.Exp(-rate.Value), atLeastOne(rate.Lower), atLeastOne(rate.Upper)}
}

// share takes the number of nodes on each side as given.
func (p *pooledTotals) share(block int) Estimate {
	sideNodes := float64(p.graph.SideCounts()[p.sides[block]])
	nodes, _ := p.ratio(func(t *membership.Totals) (float64, float64) { return t.Sizes[block], sideNodes })
	e, within := Estimate{1, 0, 1, 1}, nodes*(sideNodes-nodes)/sideNodes
	if within > 0 {
		e = proportionEstimate(nodes, sideNodes, p.totalVariance(within)/within)
	}
	scale := sideNodes / float64(p.graph.NodeCount())
	return Estimate{e.Value * scale, e.SE * scale, e.Lower * scale, e.Upper * scale}
}

func (p *pooledTotals) valueParameters(number int) []family.Parameter {
	if p.values == nil {
		return nil
	}
	prior, at := p.values.Prior(), number*p.width
	parameters, errors := make([]float64, p.width-1), make([]float64, p.width-1)
	for j := range parameters {
		weight, value := p.sums[at]+prior[0], p.sums[at+1+j]+prior[1+j]
		parameters[j] = p.values.Solve(weight, value)
		_, curvature := p.values.Score(parameters[j], weight, value)
		perWeight, _ := p.values.Score(parameters[j], 1, 0)
		perValue, _ := p.values.Score(parameters[j], 0, 1)
		for i, sweep := range p.sweeps {
			p.deviations[i] = (perWeight*(sweep.Sums[at]+prior[0]) + perValue*(sweep.Sums[at+1+j]+prior[1+j])) / curvature
		}
		errors[j] = math.Sqrt(p.totalVariance(1 / curvature))
	}
	return p.values.Report(parameters, errors)
}
