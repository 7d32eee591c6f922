// Package predict says what a fit expects of pairs of nodes and of new nodes.
package predict

import (
	"context"
	"math"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/sbm/internal/fitted"
)

// highestChance keeps an edge from being called certain, which no fit to a real graph can support.
const highestChance = 0.9999

// Predictions holds what a fit expects of some pairs of nodes.
type Predictions struct {
	// Pairs index the nodes of the fitted graph.
	Pairs []graph.Edge
	// Probabilities holds each pair's chance of an edge in a new graph from the
	// model. Under the structure None it is the chance of a value other than 0,
	// or 1 where 0 is a value like any other.
	Probabilities []float64
	// Values holds the value expected of each pair, given that it is joined. It
	// is nil without a model of values.
	Values []float64
	// Labels is not nil where values are text. Values then index the likeliest label.
	Labels []string
	// Layers and Windows, unless nil, say in which of them each pair is meant.
	Layers, Windows *graph.Column
}

// Predictor answers for pairs of a result's nodes.
type Predictor struct {
	*fitted.Model
	propensities
	Pool *parallel.Pool
	// likeliest has the result's own blocks, and further the draws made for prediction.
	likeliest *blockView
	further   []*blockView
	closure   closure
	// finer says that its layers are to use shared neighbours, and oneOfLayers that it is one itself.
	finer, oneOfLayers bool
}

// New prepares a predictor from the fit alone.
func New(r *fitted.Model, pool *parallel.Pool) *Predictor {
	p := &Predictor{Model: r, propensities: newPropensities(r), Pool: pool}
	p.likeliest = p.likeliestView()
	return p
}

// DrawFurther adds further draws of the blocks. With finer set, it also adds
// structure too fine for the fit to report: parts of blocks, and shared neighbours.
func (p *Predictor) DrawFurther(ctx context.Context, finer bool, effort float64) (err error) {
	if p.finer = finer; p.Layers != nil {
		return nil
	}
	parts := 1
	if finer {
		parts, p.closure = blockParts, p.estimateClosure(ctx)
	}
	p.further, err = p.drawFurther(ctx, parts, effort)
	return err
}

// Predict answers for some pairs, which may have covariates.
func (p *Predictor) Predict(ctx context.Context, pairs []graph.Edge, covariates []graph.Column) (*Predictions, error) {
	covariates, err := p.withPairCovariates(covariates, p.Graph, func() []graph.Edge { return pairs })
	if err != nil {
		return nil, err
	}
	offsets, err := p.offsets(covariates, len(pairs))
	if err != nil {
		return nil, err
	}
	predictions := &Predictions{Pairs: pairs, Probabilities: p.probabilities(ctx, pairs, offsets)}
	if p.Values != nil {
		predictions.Values, predictions.Labels = p.expectedValues(ctx, pairs, offsets), p.Values.Labels()
	} else if p.Counted {
		predictions.Values = p.expectedCounts(ctx, pairs)
	}
	return predictions, ctx.Err()
}

// inChunks runs do over ranges of [0, n), and skips the rest once the context has ended.
func (p *Predictor) inChunks(ctx context.Context, n int, do func(from, to int)) {
	const chunk = 4096
	p.Pool.Chunks(n, chunk, func(_, from, to int) {
		if ctx.Err() == nil {
			do(from, to)
		}
	})
}

func (p *Predictor) probabilities(ctx context.Context, pairs []graph.Edge, offsets linearOffsets) []float64 {
	if p.PairsGiven {
		return p.nonzeroProbabilities(ctx, pairs, offsets)
	}
	probabilities := p.blockChances(ctx, pairs)
	loopChances := p.loopChances()
	p.inChunks(ctx, len(pairs), func(from, to int) {
		for i, pair := range pairs[from:to] {
			chance := probabilities[from+i]
			if pair.From == pair.To {
				chance = loopChances[p.Block[pair.From]]
			} else if p.closure.share > 0 {
				chance = p.withClosure(pair, chance)
			}
			probabilities[from+i] = highestChance * chance
		}
	})
	return probabilities
}

// blockChances averages each pair's chance of an edge over the fit's memberships and the further draws.
func (p *Predictor) blockChances(ctx context.Context, pairs []graph.Edge) []float64 {
	chances := make([]float64, len(pairs))
	rates := p.likeliest.cached(len(pairs))
	p.inChunks(ctx, len(pairs), func(from, to int) {
		for i := from; i < to; i++ {
			chances[i] = p.averageChance(rates, pairs[i])
		}
	})
	if len(p.further) == 0 {
		return chances
	}
	products, weights := make([]float64, len(pairs)), make([]float64, len(pairs))
	for i, pair := range pairs {
		own := p.fittedWeight(pair)
		chances[i], products[i], weights[i] = own*chances[i], p.product(pair), (1-own)/float64(len(p.further))
	}
	for _, view := range p.further {
		rates := view.cached(len(pairs))
		p.inChunks(ctx, len(pairs), func(from, to int) {
			labels, chances, products, weights := view.labels, chances[from:to], products[from:to], weights[from:to]
			for i, pair := range pairs[from:to] {
				chance := rates.at(labels[pair.From], labels[pair.To]) * products[i]
				if chance >= sparseDensity || p.repeats { // else edgeChance changes nothing, and the call would double the cost
					chance = p.edgeChance(chance)
				}
				chances[i] += weights[i] * chance
			}
		})
	}
	return chances
}

// averageChance averages a pair's chance of an edge over both nodes' membership probabilities.
func (p *Predictor) averageChance(rates rateCache, pair graph.Edge) float64 {
	if p.Mixture != nil {
		return p.mixedChance(rates, pair)
	}
	var chance, total float64
	product := p.product(pair)
	p.overBlocks(pair, func(r, s uint16, weight float64) {
		chance += weight * p.edgeChance(rates.at(r, s)*product)
		total += weight
	})
	return chance / total
}

// overBlocks visits the pairs of blocks that two nodes may be in, with their
// probabilities. Those may sum to less than 1.
func (p *Predictor) overBlocks(pair graph.Edge, visit func(r, s uint16, weight float64)) {
	if !p.Graph.Directed() && pair.From > pair.To {
		pair.From, pair.To = pair.To, pair.From // so that both orders round alike
	}
	fromBlocks, fromChances := p.Memberships.Of(int(pair.From))
	toBlocks, toChances := p.Memberships.Of(int(pair.To))
	for i, r := range fromBlocks {
		for j, s := range toBlocks {
			visit(r, s, float64(fromChances[i])*float64(toChances[j]))
		}
	}
}

func (p *Predictor) product(pair graph.Edge) float64 {
	return p.Out[pair.From] * p.In[pair.To]
}

// edgeChance turns a pair's rate into its chance of an edge. Where edges repeat
// their number is Poisson. Elsewhere the rate is itself the chance, and
// x/(1 + x⁴)^¼ keeps close to that while it bends the hubs' rates to below 1.
func (p *Predictor) edgeChance(rate float64) float64 {
	square := rate * rate
	switch {
	case p.repeats:
		return -math.Expm1(-rate)
	case rate < sparseDensity:
		return rate
	}
	return rate / math.Sqrt(math.Sqrt(1+square*square))
}

// rateFor inverts edgeChance for a graph without repeats.
func rateFor(chance float64) float64 {
	square := chance * chance
	return chance / math.Sqrt(math.Sqrt(1-square*square))
}

// loopChances returns each block's share of nodes with a loop, shrunk towards the graph's.
func (p *Predictor) loopChances() []float64 {
	chances := make([]float64, p.Blocks)
	looped := 0.0
	for i, node := range p.loops {
		if i == 0 || node != p.loops[i-1] {
			chances[p.Block[node]]++
			looped++
		}
	}
	for block, nodes := range p.Sizes {
		chances[block] = (chances[block] + looped/float64(len(p.Block))) / float64(nodes+1)
	}
	return chances
}
