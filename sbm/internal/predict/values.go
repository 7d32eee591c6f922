package predict

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
)

// linearOffsets holds the covariates' effect on each pair. Nil stands for average covariates.
type linearOffsets []float64

func (o linearOffsets) at(pair int) float64 {
	if o == nil {
		return 0
	}
	return o[pair]
}

func (p *Predictor) offsets(covariates []graph.Column, pairs int) (linearOffsets, error) {
	if p.Values == nil || len(covariates) == 0 {
		return nil, nil
	}
	for _, column := range covariates {
		if len(column.Numbers) != pairs {
			return nil, fmt.Errorf("covariate %q has %d values for %d pairs", column.Name, len(column.Numbers), pairs)
		}
	}
	return p.Values.Offsets(covariates)
}

// observed returns a graph's values in the fit's coding, and its covariates'
// effects. The values are nil unless both the graph and the fit have some.
func (p *Predictor) observed(g *graph.Graph) (values []float64, offsets linearOffsets, err error) {
	if p.Values == nil || g.Values() == nil {
		return nil, nil, nil
	}
	if values, err = p.Values.Encode(g.Values()); err != nil {
		return nil, nil, err
	}
	covariates, err := p.withPairCovariates(g.Covariates(), g, func() []graph.Edge { return g.EdgeList().Edges })
	if err != nil {
		return nil, nil, err
	}
	offsets, err = p.offsets(covariates, g.EdgeCount())
	return values, offsets, err
}

// givenEdge averages a function of a pair's blocks over their posterior, given that the pair is joined.
func (p *Predictor) givenEdge(rates rateCache, pair graph.Edge, f func(r, s int) float64) float64 {
	var sum, total float64
	p.overBlocks(pair, func(r, s uint16, weight float64) {
		if !p.PairsGiven {
			weight *= p.edgeChance(rates.at(r, s) * p.product(pair))
		}
		if weight > 0 {
			sum, total = sum+weight*f(int(r), int(s)), total+weight
		}
	})
	return sum / total
}

// overValues is givenEdge for a function of the pair's offset too, which it averages over
// the posterior of the two activities by the three-point rule of Gauss and Hermite.
func (p *Predictor) overValues(rates rateCache, pair graph.Edge, offset float64, f func(r, s int, offset float64) float64) float64 {
	from, fromError := p.Values.Activity(pair.From, 0)
	to, toError := p.Values.Activity(pair.To, 1)
	centre, reach := offset+(from+to), math.Sqrt(3*(fromError*fromError+toError*toError))
	return p.givenEdge(rates, pair, func(r, s int) float64 {
		if reach == 0 {
			return f(r, s, centre)
		}
		return f(r, s, centre-reach)/6 + f(r, s, centre)*2/3 + f(r, s, centre+reach)/6
	})
}

// activitiesOf returns a fitted node's offsets as a sender and as a receiver.
func (p *Predictor) activitiesOf(node int32) (offsets [2]float64) {
	for end := 0; end < len(offsets) && p.Values != nil; end++ {
		offsets[end], _ = p.Values.Activity(node, end)
	}
	return offsets
}

// expectedCounts returns the number of edges expected between two nodes that have one.
func (p *Predictor) expectedCounts(ctx context.Context, pairs []graph.Edge) []float64 {
	counts, rates := make([]float64, len(pairs)), p.likeliest.cached(len(pairs))
	p.inChunks(ctx, len(pairs), func(from, to int) {
		for i := from; i < to; i++ {
			counts[i] = p.givenEdge(rates, pairs[i], func(r, s int) float64 {
				rate := rates.at(uint16(r), uint16(s)) * p.product(pairs[i])
				return rate / -math.Expm1(-rate)
			})
		}
	})
	return counts
}

// valueChance returns the probability of a value, per step of its column's resolution.
func (p *Predictor) valueChance(rates rateCache, pair graph.Edge, offset, value float64) float64 {
	return p.overValues(rates, pair, offset, func(r, s int, offset float64) float64 {
		return math.Exp(p.Values.LogDensity(r, s, offset, value))
	})
}

// expectedValues returns each pair's mean value, or the number of its likeliest label.
func (p *Predictor) expectedValues(ctx context.Context, pairs []graph.Edge, offsets linearOffsets) []float64 {
	values := make([]float64, len(pairs))
	rates, text := p.likeliest.cached(len(pairs)), p.Values.Labels() != nil
	p.inChunks(ctx, len(pairs), func(from, to int) {
		for i := from; i < to; i++ {
			if offset := offsets.at(i); text {
				values[i] = p.likeliestLabel(rates, pairs[i], offset)
			} else {
				values[i] = p.overValues(rates, pairs[i], offset, p.Values.Mean)
			}
		}
	})
	return values
}

// likeliestLabel chooses among the labels that are likeliest for one of the pair's possible blocks.
func (p *Predictor) likeliestLabel(rates rateCache, pair graph.Edge, offset float64) float64 {
	best, bestChance := math.NaN(), 0.0
	activities := p.activitiesOf(pair.From)[0] + p.activitiesOf(pair.To)[1]
	p.overBlocks(pair, func(r, s uint16, _ float64) {
		if label := float64(p.Values.Likeliest(int(r), int(s), offset+activities)); label != best {
			if chance := p.valueChance(rates, pair, offset, label); chance > bestChance {
				best, bestChance = label, chance
			}
		}
	})
	return best
}

// nonzeroProbabilities stands for edge probabilities under the structure None.
func (p *Predictor) nonzeroProbabilities(ctx context.Context, pairs []graph.Edge, offsets linearOffsets) []float64 {
	probabilities := slices.Repeat([]float64{1}, len(pairs))
	zeroIsAbsent := p.Values != nil && p.Graph.Values().ZeroMeansNoEdge()
	p.inChunks(ctx, len(pairs), func(from, to int) {
		for i := from; i < to; i++ {
			if pair := pairs[i]; p.Graph.Bipartite() && p.Graph.Side(int(pair.From)) == p.Graph.Side(int(pair.To)) {
				probabilities[i] = 0
			} else if zeroIsAbsent {
				probabilities[i] = max(0, 1-p.valueChance(rateCache{}, pair, offsets.at(i), 0))
			}
		}
	})
	return probabilities
}

// valueSurprises returns minus the log probability of each pair's value, which is 0 for an unknown one.
func (p *Predictor) valueSurprises(ctx context.Context, pairs []graph.Edge, values []float64, offsets linearOffsets) []float64 {
	surprises := make([]float64, len(pairs))
	rates := p.likeliest.cached(len(pairs))
	p.inChunks(ctx, len(pairs), func(from, to int) {
		for i := from; i < to; i++ {
			surprises[i] = surpriseOf(p.valueChance(rates, pairs[i], offsets.at(i), values[i]))
		}
	})
	return surprises
}
