package model

import (
	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
)

// reportLayers reports all layers together, and then each alone, as if it were a graph of its own.
func (p *Posterior) reportLayers(g *graph.Graph, m Model, pool *parallel.Pool) *Report {
	m = m.Prepared(g)
	values, valued := m.Values.(family.Likelihood)
	if valued {
		values = retuned(values, p.Theta)
	}
	likeliest := CountDraws(g, m, [][]uint16{bulk.Converted[uint16](p.Likeliest)}, p.Theta.Blocks, p.Index, nil)[0]
	byLayer, listed := pairsByLayer(p.Index.Pairs, len(m.prepared.edges)), p.Observed.Pairs[:len(p.Observed.Counts)]
	listsEmpty := m.prepared.layers*len(listed) <= max(g.EdgeCount(), maxListedBlocks*maxListedBlocks)
	reportOf := func(layers []int32, pooled bool, pool *parallel.Pool) *Report {
		var numbers []int32
		for _, layer := range layers {
			numbers = append(numbers, byLayer.Members(layer)...)
		}
		shown := listed[:len(listed)*bulk.OneIf(pooled || listsEmpty)]
		own, observed := p.within(numbers, shown, likeliest)
		r := own.newReporter(g, Model{Structure: DegreeCorrected})
		r.total, r.values = max(floats.Sum(own.Observed.Counts), 1), values
		return own.report(r, pool, func(number int32) bool {
			pair := r.Pairs[number]
			possible := !g.Bipartite() || r.sides[pair.From] != r.sides[pair.To] // else only links join them
			return own.Observed.Counts[number] > 0 || possible && int(number) < len(shown) && (pooled || observed.Out[pair.From] > 0 && observed.In[pair.To] > 0)
		})
	}
	report := reportOf(bulk.Indices(m.prepared.layers), true, pool)
	report.Layers = make([][]PairEstimate, m.prepared.layers)
	pool.Run(len(report.Layers), func(_, layer int) {
		if m.prepared.edges[layer] > 0 {
			report.Layers[layer] = reportOf([]int32{int32(layer)}, false, nil).Pairs
		}
	})
	return report
}

// within returns the posterior of a graph that has only the edges of some numbered pairs, with their
// layers merged, and its masses under the likeliest blocks. The given pairs come first in its index.
func (p *Posterior) within(numbers []int32, first []counts.BlockPair, likeliest counts.Totals) (*Posterior, counts.Masses) {
	index, places := counts.NewPairIndex(p.Theta.Blocks, p.Theta.Directed), make([]int, len(numbers))
	for _, pair := range first {
		index.Add(pair.From, pair.To)
	}
	for i, number := range numbers {
		places[i] = index.Add(p.Index.Pairs[number].From, p.Index.Pairs[number].To)
	}
	project := func(all ...counts.Totals) (projected []counts.Totals) {
		for _, t := range all {
			own := t.Empty(t.Blocks, len(index.Pairs))
			copy(own.Sizes(), t.Sizes())
			masses, known := own.Masses(), t.Pairs()
			for i, number := range numbers {
				if int(number) < known && t.Edges(int(number)) > 0 {
					floats.Add(own.Cell(places[i]), t.Cell(int(number)))
					masses.AddEdges(index.Pairs[places[i]], t.Edges(int(number)))
				}
			}
			projected = append(projected, own)
		}
		return projected
	}
	own, observed := *p, project(likeliest)[0]
	own.Theta, own.Sweeps, own.Divisions = project(p.Theta)[0], project(p.Sweeps...), project(p.Divisions...)
	own.Observed, own.Index = &counts.PairCounts{PairIndex: index}, index
	for pair := range index.Pairs {
		own.Observed.Counts = append(own.Observed.Counts, observed.Edges(pair))
	}
	return &own, observed.Masses()
}
