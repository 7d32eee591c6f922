package predict

import (
	"context"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/sbm/internal/attributes"
	"github.com/netfit/netfit/sbm/internal/mixed"
)

// sharesWeight is the weight of a mixed fit's shares beside the further draws, in which each node has one block.
const sharesWeight = 0.5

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
