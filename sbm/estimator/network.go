// Package estimator estimates a block model's parameters from a starting
// partition, with the memberships as latent variables: variance-reduced
// descent on batches of nodes, then refinement on the whole graph.
package estimator

import (
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership"
)

// jeffreys is the pseudo-count of the weak priors.
const jeffreys = 0.5

const parametersPerTask = 1024

// Network is a block model on one graph, with its current memberships.
//
// A parameter vector θ holds first the rates, as logarithms or log odds, and
// then each pair's value parameters. There is a rate for each pair that has
// edges at the start; under the assortative structure there is one for each
// block and a last one for all edges between blocks.
type Network struct {
	*membership.Sampler
	graph     *graph.Graph
	structure membership.Structure
	values    family.Likelihood // nil without values
	prior     []float64         // of the values
	width     int
	blocks    int
	pairs     int // those that θ covers
	seed      uint64
	pool      *parallel.Pool
	// pseudoCount is added to each pair's edges, so that no rate is zero.
	pseudoCount float64
	parameters  membership.Parameters
}

// New returns the model with its memberships at start.
func New(g *graph.Graph, model membership.Model, start membership.Partition, settings membership.SamplerSettings) (*Network, error) {
	sampler, err := membership.NewSampler(g, model, start, settings)
	if err != nil {
		return nil, err
	}
	n := &Network{
		Sampler: sampler, graph: g, structure: model.Structure, blocks: start.Count,
		seed: settings.Seed, pool: settings.Pool, pseudoCount: jeffreys,
	}
	if values, ok := model.Values.(family.Likelihood); ok {
		n.values, n.prior, n.width = values, values.Prior(), values.Width()
	}
	edges := n.Totals().Edges
	n.pairs = len(edges)
	if n.structure != membership.Assortative {
		// Good and Turing: the empty pairs together expect as many edges as there are pairs with one.
		singles := 0.0
		for _, count := range edges {
			if count == 1 {
				singles++
			}
		}
		n.pseudoCount = min(jeffreys, (singles+jeffreys)/(n.possiblePairs()-float64(n.pairs)+1))
	}
	return n, nil
}

func (n *Network) possiblePairs() float64 {
	k := float64(n.blocks)
	if n.graph.Directed() {
		return k * k
	}
	return k * (k + 1) / 2
}

// rates returns the number of rates that cover the given number of pairs.
func (n *Network) rates(pairs int) int {
	switch n.structure {
	case membership.None:
		return 0
	case membership.Assortative:
		return n.blocks + 1
	}
	return pairs
}

// valueParameters is the number that each pair has.
func (n *Network) valueParameters() int { return max(0, n.width-1) }

func (n *Network) dimension(pairs int) int { return n.rates(pairs) + pairs*n.valueParameters() }

// evidence is what bears on one parameter: a count and its exposure for a
// rate, and a sum and its weight for a value parameter. It includes the prior.
type evidence struct{ value, weight float64 }

// weigh returns each parameter's evidence in a part of the whole totals.
func (n *Network) weigh(all []evidence, part, whole *membership.Totals, pairs int) []evidence {
	all = bulk.Resized(all, n.dimension(pairs))
	rates, each := n.rates(pairs), n.valueParameters()
	if n.structure == membership.Assortative {
		n.weighAssortative(all, part, whole)
	}
	ownRates := n.structure != membership.Assortative && rates > 0
	n.pool.Chunks(pairs, 4*parametersPerTask, func(_, from, to int) {
		for number := from; number < to; number++ {
			if ownRates {
				all[number] = evidence{part.Edges[number] + n.pseudoCount, n.exposure(n.Pairs().Pairs[number], part, whole)}
			}
			sums := part.Sums[number*n.width:][:n.width]
			for j := 1; j < n.width; j++ {
				all[rates+number*each+j-1] = evidence{sums[j] + n.prior[j], sums[0] + n.prior[0]}
			}
		}
	})
	return all
}

func (n *Network) weighAssortative(all []evidence, part, whole *membership.Totals) {
	between := evidence{value: n.pseudoCount, weight: 1}
	var wholeOut, wholeIn float64
	for r := range n.blocks {
		wholeOut, wholeIn = wholeOut+whole.Masses[0][r], wholeIn+whole.Masses[1][r]
	}
	for r := range int32(n.blocks) { // the diagonal pairs are numbered first
		all[r] = evidence{part.Edges[r] + n.pseudoCount, n.exposure(membership.BlockPair{From: r, To: r}, part, whole)}
		outward := part.Masses[0][r]*(wholeIn-whole.Masses[1][r]) + part.Masses[1][r]*(wholeOut-whole.Masses[0][r])
		between.weight += outward / 2 * n.diagonalShare()
	}
	for _, edges := range part.Edges[n.blocks:] {
		between.value += edges
	}
	all[n.blocks] = between
}

// diagonalShare turns ordered pairs of nodes into pairs that can have an edge.
func (n *Network) diagonalShare() float64 {
	if n.graph.Directed() {
		return 1
	}
	return 0.5
}

func (n *Network) exposure(pair membership.BlockPair, part, whole *membership.Totals) float64 {
	exposure := (part.Masses[0][pair.From]*whole.Masses[1][pair.To] + whole.Masses[0][pair.From]*part.Masses[1][pair.To]) / 2
	if pair.From == pair.To {
		if n.Bernoulli() {
			exposure -= part.Sizes[pair.From]
		}
		exposure *= n.diagonalShare()
	}
	if n.Bernoulli() {
		return exposure + n.pseudoCount + jeffreys
	}
	return max(exposure, jeffreys)
}

// solve returns the complete-data estimate of a rate or a value parameter.
func (n *Network) solve(e evidence, isRate bool) float64 {
	switch {
	case !isRate:
		return n.values.Solve(e.weight, e.value)
	case n.Bernoulli():
		return math.Log(e.value / (e.weight - e.value))
	}
	return math.Log(e.value / e.weight)
}

// score returns the derivative of the negative log-likelihood, and its curvature.
func (n *Network) score(parameter float64, e evidence, isRate bool) (gradient, curvature float64) {
	if !isRate {
		gradient, curvature = n.values.Score(parameter, e.weight, e.value)
		return -gradient, curvature
	}
	rate := math.Exp(parameter)
	if n.Bernoulli() {
		expected := e.weight * rate / (1 + rate)
		return expected - e.value, expected / (1 + rate)
	}
	return e.weight*rate - e.value, e.weight * rate
}

// Solve returns the θ that fits the current memberships best: the start of the
// descent, and the M step of stochastic EM.
func (n *Network) Solve() []float64 {
	totals := n.Totals()
	theta := make([]float64, n.dimension(n.pairs))
	for i, e := range n.weigh(nil, totals, totals, n.pairs) {
		theta[i] = n.solve(e, i < n.rates(n.pairs))
	}
	return theta
}

// SetTheta makes the sampler draw at theta. The blocks' shares are those of the current memberships.
func (n *Network) SetTheta(theta []float64) {
	n.condition(theta, n.pairs, nil)
}

// condition hands the sampler a θ that covers the given number of pairs.
// The blocks' shares are drawn from the stream, or are those counted if it is nil.
func (n *Network) condition(theta []float64, pairs int, stream *random.Stream) {
	rates := n.rates(pairs)
	n.setRates(theta[:rates], pairs)
	n.setValues(theta[rates:], pairs)
	n.setLogPriors(stream)
	n.SetParameters(&n.parameters)
}

func (n *Network) setRates(rates []float64, pairs int) {
	p := &n.parameters
	if n.structure == membership.Assortative {
		between := rates[n.blocks]
		p.LogRates = append(p.LogRates[:0], rates[:min(n.blocks, pairs)]...)
		p.Unlisted[0] = slices.Repeat([]float64{between / 2}, n.blocks)
		p.Unlisted[1] = p.Unlisted[0]
		return
	}
	p.LogRates = append(p.LogRates[:0], rates...)
	root := math.Sqrt(n.pseudoCount)
	for end, masses := range n.Masses() {
		p.Unlisted[end] = p.Unlisted[end][:0]
		for _, mass := range masses {
			p.Unlisted[end] = append(p.Unlisted[end], math.Log(root/max(mass, 1)))
		}
	}
}

func (n *Network) setValues(parameters []float64, pairs int) {
	if n.values == nil {
		return
	}
	p, each := &n.parameters, n.valueParameters()
	p.ValueRows = bulk.Resized(p.ValueRows, pairs*n.width)
	n.pool.Chunks(pairs, 1+parametersPerTask/each, func(_, from, to int) {
		for number := from; number < to; number++ {
			n.values.RowAt(parameters[number*each:][:each], p.ValueRows[number*n.width:][:n.width])
		}
	})
	unlisted := make([]float64, each)
	for j := range unlisted {
		unlisted[j] = n.values.Solve(n.prior[0], n.prior[1+j])
	}
	p.UnlistedRow = make([]float64, n.width)
	n.values.RowAt(unlisted, p.UnlistedRow)
}
