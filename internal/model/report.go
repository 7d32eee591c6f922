package model

import (
	"cmp"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
)

// maxListedBlocks is the most blocks at which every pair is listed.
const maxListedBlocks = 100

// The names of the structures' parameters.
const (
	affinityName    = "affinity"
	probabilityName = "probability"
)

// PairEstimate is one parameter of a pair of blocks. From is at most To in an undirected graph.
type PairEstimate struct {
	From, To int
	// Parameter is "probability" (plain), "affinity" (edges over those expected
	// from degrees alone), or a value family's "mean", "sd" and so on.
	Parameter string
	Estimate
	// Edges counts the edges between the two blocks under each node's likeliest block.
	Edges int
}

// IsRate reports whether the parameter is one of the wiring, and not of the values.
func (p *PairEstimate) IsRate() bool {
	return p.Parameter == affinityName || p.Parameter == probabilityName
}

// Posterior is what the estimator has found, in one numbering of blocks and pairs.
type Posterior struct {
	// Theta is the estimate, and Sweeps holds the totals of each draw of the memberships.
	Theta  counts.Totals
	Sweeps []counts.Totals
	// Independent is the number of independent draws that those are worth.
	Independent float64
	// Divisions, unless empty, holds the totals of one draw, and then those that it would have in each other division.
	Divisions []counts.Totals
	// Observed lists the pairs, and counts their edges under each node's likeliest block.
	Observed *counts.PairCounts
	// Index is what numbers the totals: Observed's, or one that keeps the layers apart.
	Index *counts.PairIndex
	// Likeliest holds that block.
	Likeliest []int32
	// Draw is any one draw of the memberships.
	Draw []uint16
}

// ListPairs returns the pairs that a report lists, with their edges under each node's likeliest block.
func ListPairs(g *graph.Graph, likeliest []int32, draw []uint16, blocks int, pool *parallel.Pool) *counts.PairCounts {
	observed, sides := counts.CountEdges(g, likeliest, blocks, pool), sidesOf(g, draw, blocks)
	for from := 0; from < blocks && blocks <= maxListedBlocks; from++ {
		for to, side := range sides {
			if !g.Bipartite() || side != sides[from] {
				observed.Increase(int32(from), int32(to), 0)
			}
		}
	}
	return observed
}

// TotalsIndex returns an index for the totals of a graph's listed pairs.
func TotalsIndex(g *graph.Graph, listed *counts.PairCounts, blocks int) *counts.PairIndex {
	if g.Layers() == nil {
		return listed.PairIndex
	}
	return counts.NewLayerIndex(blocks, len(g.Layers().Levels), g.Adjacency())
}

// CountDraws returns the totals of some draws of the memberships, for the pairs that an index numbers.
// With layers it gains any that it lacks, since a layer's masses are summed from its pairs.
func CountDraws(g *graph.Graph, m Model, draws [][]uint16, blocks int, index *counts.PairIndex, pool *parallel.Pool) []counts.Totals {
	if len(draws) == 0 {
		return nil
	}
	net, rules := counts.NewNetwork(g, m.evidence(g)), m.censusRules(g)
	all, pairs := make([]counts.Totals, len(draws)), make([][]counts.BlockPair, len(draws))
	pool.Run(len(draws), func(_, i int) {
		census := counts.NewCensus(net, bulk.Converted[int32](draws[i]), blocks, rules, nil)
		all[i], pairs[i] = census.Totals(), census.Pairs().Pairs
	})
	for i, own := range pairs {
		numbers := make([]int, len(own))
		for j, pair := range own {
			if numbers[j] = index.FindPair(pair); net.Layers > 0 {
				numbers[j] = index.AddPair(pair)
			}
		}
		all[i] = all[i].Renamed(bulk.Indices(blocks), numbers, len(index.Pairs))
	}
	return all
}

// Report holds a fit's parameters as users read them.
type Report struct {
	Pairs  []PairEstimate
	Spread Spread
	Shares []Estimate
	// Values is the family with its shared dispersion fitted, or nil.
	Values family.Likelihood
	// Layers holds each layer's own pairs. Pairs then pools the layers.
	Layers [][]PairEstimate
}

// reporter gives each parameter its variance with the blocks known, plus those between sweeps and between divisions.
type reporter struct {
	*Posterior
	*mixing
	values    family.Likelihood
	bernoulli bool
	// inflation turns a sum of squares over sweeps into a variance. It allows
	// for their correlation, and for the error of their mean.
	inflation float64
	// tied is the affinity that the assortative structure gives distinct blocks.
	tied pairRow
	// deviations is scratch space, one for each sweep and other division.
	deviations []float64
}

// pairRow is one reported parameter, with its part of the Spread.
type pairRow struct {
	PairEstimate
	deviations []float32
}

func (p *Posterior) newReporter(g *graph.Graph, m Model) *reporter {
	edges := &counts.PairCounts{PairIndex: p.Observed.PairIndex, Counts: make([]float64, p.Theta.Pairs())}
	for pair := range edges.Counts {
		edges.Counts[pair] = p.Theta.Edges(pair)
	}
	noise := min(1/p.Independent, 0.5)
	r := &reporter{
		Posterior: p, mixing: newMixing(g, m.Structure, p.Draw, edges, p.Theta.Masses()), bernoulli: m.Structure.Bernoulli(g),
		inflation: (1 + noise) / (1 - noise) / float64(len(p.Sweeps)), deviations: make([]float64, len(p.Sweeps)+max(0, len(p.Divisions)-1)),
	}
	if values, ok := m.Values.(family.Likelihood); ok {
		r.values = retuned(values, p.Theta)
	}
	if m.Structure == Assortative && p.Theta.Blocks > 1 {
		r.tied = pairRow{PairEstimate{Estimate: r.tiedAffinity()}, r.keptDeviations()}
	}
	return r
}

// Report gives the parameters of the listed pairs, in order of their blocks, and the blocks' shares.
func (p *Posterior) Report(g *graph.Graph, m Model, pool *parallel.Pool) *Report {
	if g.Layers() != nil {
		return p.reportLayers(g, m, pool)
	}
	return p.report(p.newReporter(g, m), pool, func(int32) bool { return true })
}

func (p *Posterior) report(r *reporter, pool *parallel.Pool, keep func(pair int32) bool) *Report {
	listed := slices.DeleteFunc(bulk.Indices(len(p.Observed.Counts)), func(number int32) bool { return !keep(number) })
	slices.SortFunc(listed, func(a, b int32) int {
		x, y := r.Pairs[a], r.Pairs[b]
		return int(cmp.Or(x.From-y.From, x.To-y.To))
	})
	each := len(r.appendRows(nil, 0)) // every pair has the same parameters
	report := &Report{
		Pairs: make([]PairEstimate, each*len(listed)), Values: r.values,
		Spread: Spread{Edges: make([]float64, each*len(listed)), Masses: [2][]float64{r.masses.Out, r.masses.In}},
	}
	if p.Theta.Blocks <= maxListedBlocks {
		report.Spread.Deviations = make([][]float32, len(report.Pairs))
	}
	pool.Chunks(len(listed), 64, func(_, from, to int) {
		own, rows := *r, make([]pairRow, 0, each)
		own.deviations = make([]float64, len(r.deviations))
		for i := from; i < to; i++ {
			for j, row := range own.appendRows(rows, int(listed[i])) {
				report.Pairs[i*each+j], report.Spread.Edges[i*each+j] = row.PairEstimate, r.Counts[listed[i]]
				if report.Spread.Deviations != nil {
					report.Spread.Deviations[i*each+j] = row.deviations
				}
			}
		}
	})
	for block := range r.sides {
		report.Shares = append(report.Shares, r.share(block))
	}
	return report
}

func (p *reporter) appendRows(rows []pairRow, number int) []pairRow {
	pair := p.Pairs[number]
	add := func(name string, estimate Estimate, deviations []float32) {
		rows = append(rows, pairRow{PairEstimate{int(pair.From), int(pair.To), name, estimate, int(p.Observed.Counts[number])}, deviations})
	}
	switch {
	case p.structure == Plain:
		add(probabilityName, p.probability(number), p.keptDeviations())
	case p.isTied(pair):
		add(affinityName, p.tied.Estimate, p.tied.deviations)
	case p.structure != None:
		add(affinityName, p.affinity(number), p.keptDeviations())
	}
	for i, v := range p.valueParameters(number) {
		var deviations []float32
		if i == 0 && p.Theta.Width == counts.NarrowWidth {
			deviations = p.keptDeviations()
		}
		add(v.Name, EstimateOf(v), deviations)
	}
	return rows
}
