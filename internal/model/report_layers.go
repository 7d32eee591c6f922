package model

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
)

// reportLayers reports all layers together and then each alone, as if it were a graph of its own.
func (p *Posterior) reportLayers(g *graph.Graph, m Model, pool *parallel.Pool) *Report {
	y := m.evidence(g).(*layering)
	likeliest := CountDraws(g, Model{Values: y}, [][]uint16{bulk.Converted[uint16](p.Likeliest)}, p.Theta.Blocks, p.Observed.PairIndex, nil)[0]
	reportOf := func(first, end int, pool *parallel.Pool) *Report {
		project := func(all ...counts.Totals) (own []counts.Totals) {
			for _, t := range all {
				own = append(own, layerTotals(t, p.Observed.Pairs, first, end))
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
		r.total = max(floats.Sum(own.Observed.Counts), 1)
		return own.report(r, pool)
	}
	report := reportOf(0, y.layers, pool)
	report.Layers = make([][]PairEstimate, y.layers)
	pool.Run(y.layers, func(_, layer int) {
		masses := layerTotals(likeliest, p.Observed.Pairs, layer, layer+1).Masses()
		report.Layers[layer] = slices.DeleteFunc(reportOf(layer, layer+1, nil).Pairs, func(pair PairEstimate) bool {
			return masses.Out[pair.From] == 0 || masses.In[pair.To] == 0
		})
	})
	return report
}
