package predict

import (
	"context"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/mixed"
	"github.com/netfit/netfit/sbm/internal/attributes"
)

// pureShare takes the place of fittedShare in a mixed fit, whose draws put the edges of mixed nodes down to rates between blocks.
const pureShare = 0.5

// fittedWeight is that of the fit's own memberships beside the further draws. A draw
// gives each node one block, so it can show doubt about a node that has one, but no shares.
func (p *Predictor) fittedWeight(pair graph.Edge) float64 {
	if p.Mixture == nil {
		return fittedShare
	}
	from, _ := p.Memberships.Of(int(pair.From))
	to, _ := p.Memberships.Of(int(pair.To))
	if len(from) > 1 || len(to) > 1 {
		return 1
	}
	return pureShare
}

// mixedRates returns the unsmoothed table of a mixed fit, in which a node counts towards each block by its share.
func (p *Predictor) mixedRates() *rateTable {
	t := newRateTable(p.Graph.Directed(), p.Graph.Bipartite(), p.Blocks)
	t.sizes = make([]float64, p.Blocks)
	for node := range p.Block {
		blocks, shares := p.Memberships.Of(node)
		for i, block := range blocks {
			share := float64(shares[i])
			out, in := share*p.Out[node], share*p.In[node]
			t.sides[block] = p.Graph.Side(node)
			t.sizes[block] += share
			t.Out[block] += out
			t.In[block] += in
			t.Own[block] += out * in
		}
	}
	for _, pair := range p.Mixture.Pairs {
		t.edges.Increase(int32(pair.From), int32(pair.To), pair.Edges)
	}
	return t
}

// mixedChance adds up the rates between two nodes' blocks, where doubt about them would average the chances.
func (p *Predictor) mixedChance(rates rateCache, pair graph.Edge) float64 {
	rate := 0.0
	p.overBlocks(pair, func(r, s uint16, weight float64) { rate += weight * rates.at(r, s) })
	return p.edgeChance(rate * p.product(pair))
}

// placement returns what gives a wave of new nodes their beliefs, which under mixed membership are shares.
func (p *Predictor) placement(ctx context.Context, g *graph.Graph, evidence *attributes.Evidence) (func(context.Context, []int32, []belief), error) {
	if p.Mixture == nil {
		placer, err := p.newPlacers(ctx, g)
		if err != nil {
			return nil, err
		}
		placer.evidence = evidence
		return placer.update, nil
	}
	placer, err := mixed.NewPlacer(ctx, g, p.Graph, &p.Memberships, p.Mixture, p.Pool)
	return func(_ context.Context, wave []int32, beliefs []belief) {
		placer.Place(wave)
		for _, node := range wave {
			beliefs[node].blocks, beliefs[node].chances = placer.Shares(int(node))
		}
	}, err
}
