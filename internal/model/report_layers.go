package model

import (
	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
)

// reportLayers reports all layers together and then each alone, as if it were a graph of its own.
func (p *Posterior) reportLayers(g *graph.Graph, m Model, pool *parallel.Pool) *Report {
	m = m.Prepared(g)
	y := m.evidence(g).(*layering)
	values, valued := m.Values.(family.Likelihood)
	if valued {
		values = retuned(values, p.Theta, y.firstValueSlot(0))
	}
	likeliest := CountDraws(g, m, [][]uint16{bulk.Converted[uint16](p.Likeliest)}, p.Theta.Blocks, p.Observed.PairIndex, nil)[0]
	listsEmpty := y.layers*len(p.Observed.Counts) <= max(g.EdgeCount(), maxListedBlocks*maxListedBlocks)
	reportOf := func(first, end int, pool *parallel.Pool) *Report {
		project := func(all ...counts.Totals) (own []counts.Totals) {
			for _, t := range all {
				own = append(own, y.totalsOf(t, p.Observed.Pairs, first, end))
			}
			return own
		}
		own, observed := *p, project(likeliest)[0]
		own.Theta, own.Sweeps, own.Divisions = project(p.Theta)[0], project(p.Sweeps...), project(p.Divisions...)
		own.Observed = &counts.PairCounts{PairIndex: p.Observed.PairIndex}
		for pair := range p.Observed.Counts {
			own.Observed.Counts = append(own.Observed.Counts, observed.Edges(pair))
		}
		r := own.newReporter(g, Model{Structure: DegreeCorrected})
		r.total, r.values = max(floats.Sum(own.Observed.Counts), 1), values
		masses := observed.Masses()
		return own.report(r, pool, func(number int32) bool {
			pair := r.Pairs[number]
			possible := !g.Bipartite() || r.sides[pair.From] != r.sides[pair.To] // else only links join them
			shown := observed.Edges(int(number)) > 0 || listsEmpty && masses.Out[pair.From] > 0 && masses.In[pair.To] > 0
			return possible && (shown || end-first == y.layers)
		})
	}
	report := reportOf(0, y.layers, pool)
	report.Layers = make([][]PairEstimate, y.layers)
	pool.Run(y.layers, func(_, layer int) { report.Layers[layer] = reportOf(layer, layer+1, nil).Pairs })
	return report
}
