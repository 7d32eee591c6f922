package sbm

import (
	"context"
	"errors"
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

func (p *predictor) offsets(covariates []graph.Column, pairs int) (linearOffsets, error) {
	if p.values == nil || len(covariates) == 0 {
		return nil, nil
	}
	for _, column := range covariates {
		if len(column.Numbers) != pairs {
			return nil, fmt.Errorf("covariate %q has %d values for %d pairs", column.Name, len(column.Numbers), pairs)
		}
	}
	return p.values.Offsets(covariates)
}

// observed returns a graph's values in the fit's coding, and its covariates'
// effects. The values are nil unless both the graph and the fit have some.
func (p *predictor) observed(g *graph.Graph) (values []float64, offsets linearOffsets, err error) {
	if p.values == nil || g.Values() == nil {
		return nil, nil, nil
	}
	if values, err = p.values.Encode(g.Values()); err != nil {
		return nil, nil, err
	}
	offsets, err = p.offsets(g.Covariates(), g.EdgeCount())
	return values, offsets, err
}

// givenEdge averages a function of a pair's blocks over their posterior, given that the pair is joined.
func (p *predictor) givenEdge(rates rateCache, pair graph.Edge, f func(r, s int) float64) float64 {
	var sum, total float64
	p.overBlocks(pair, func(r, s uint16, weight float64) {
		if p.Options.Structure != None {
			weight *= p.edgeChance(rates.at(r, s) * p.product(pair))
		}
		if weight > 0 {
			sum, total = sum+weight*f(int(r), int(s)), total+weight
		}
	})
	return sum / total
}

// valueChance returns the probability of a value, per step of its column's resolution.
func (p *predictor) valueChance(rates rateCache, pair graph.Edge, offset, value float64) float64 {
	return p.givenEdge(rates, pair, func(r, s int) float64 { return math.Exp(p.values.LogDensity(r, s, offset, value)) })
}

// expectedValues returns each pair's mean value, or the number of its likeliest label.
func (p *predictor) expectedValues(ctx context.Context, pairs []graph.Edge, offsets linearOffsets) []float64 {
	values := make([]float64, len(pairs))
	rates, text := p.fitted.cached(len(pairs)), p.values.Labels() != nil
	p.inChunks(ctx, len(pairs), func(from, to int) {
		for i := from; i < to; i++ {
			if offset := offsets.at(i); text {
				values[i] = p.likeliestLabel(rates, pairs[i], offset)
			} else {
				values[i] = p.givenEdge(rates, pairs[i], func(r, s int) float64 { return p.values.Mean(r, s, offset) })
			}
		}
	})
	return values
}

// likeliestLabel chooses among the labels that are likeliest for one of the pair's possible blocks.
func (p *predictor) likeliestLabel(rates rateCache, pair graph.Edge, offset float64) float64 {
	best, bestChance := math.NaN(), 0.0
	p.overBlocks(pair, func(r, s uint16, _ float64) {
		if label := float64(p.values.Likeliest(int(r), int(s), offset)); label != best {
			if chance := p.valueChance(rates, pair, offset, label); chance > bestChance {
				best, bestChance = label, chance
			}
		}
	})
	return best
}

// nonzeroProbabilities stands for edge probabilities under the structure None.
func (p *predictor) nonzeroProbabilities(ctx context.Context, pairs []graph.Edge, offsets linearOffsets) []float64 {
	probabilities := slices.Repeat([]float64{1}, len(pairs))
	zeroIsAbsent := p.values != nil && p.Graph.Values().ZeroMeansNoEdge()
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
func (p *predictor) valueSurprises(ctx context.Context, pairs []graph.Edge, values []float64, offsets linearOffsets) []float64 {
	surprises := make([]float64, len(pairs))
	rates := p.fitted.cached(len(pairs))
	p.inChunks(ctx, len(pairs), func(from, to int) {
		for i := from; i < to; i++ {
			surprises[i] = surpriseOf(p.valueChance(rates, pairs[i], offsets.at(i), values[i]))
		}
	})
	return surprises
}

// readAlike returns another graph as the fit would have seen it: where zeros
// stood for absent edges there, they are dropped.
func (r *Result) readAlike(g *graph.Graph) (*graph.Graph, error) {
	if g.Directed() != r.Graph.Directed() || g.Bipartite() != r.Graph.Bipartite() {
		return nil, errors.New("the edges must be directed, or bipartite, exactly if the fitted graph is")
	}
	if r.Options.Structure == None || r.Options.Values == NoValues || !g.Values().ZeroMeansNoEdge() {
		return g, nil
	}
	if fitted := r.Graph.Values(); fitted != nil && slices.ContainsFunc(fitted.Numbers, func(x float64) bool { return x <= 0 }) {
		return g, nil
	}
	return g.Filter(func(edge int) bool { return g.Values().Numbers[edge] != 0 }), nil
}
