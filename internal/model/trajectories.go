package model

import (
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/counts"
)

// LikeliestTrajectories gives each node's copies their likeliest sequence of blocks, by Viterbi's
// algorithm, at the rates of a partition and with all other copies held still. A spell of several
// windows can so move at once, where each of its copies alone would cost two changes of block.
// Node i has the copies from first[i] up to first[i+1], and changes with the given chance at each step.
// No copy gets the block without, which may be -1.
func LikeliestTrajectories(g *graph.Graph, m Model, p Partition, first []int32, chance float64, without int) []int32 {
	m.Values, m.Attributes = nil, nil
	l := NewLikelihood(g, m, p, nil)
	f := l.factors[1].(*layerFactor)
	f.rates[f.layers] = nil
	l.SetParameters(l.Totals(), counts.Totals{})
	bySide := [2][]float32{slices.Repeat([]float32{Barred}, p.Count), slices.Repeat([]float32{Barred}, p.Count)}
	for r, size := range l.Sizes() {
		if r != without {
			bySide[l.Sides[r]][r] = float32(math.Log(size / float64(g.NodeCount())))
		}
	}
	change, scores, blocks := float32(math.Log(chance/(1-chance))), make([]float32, kernel.Pad(p.Count)), make([]int32, g.NodeCount())
	var rows []kernel.Term
	var best []float32
	var stays []bool
	for node, from := range first[:len(first)-1] {
		entries := bySide[g.Side(int(from))]
		best, stays = append(best[:0], entries...), stays[:0]
		for at := from; at < first[node+1]; at++ {
			rows = f.appendRows(append(rows[:0], kernel.Term{Offset: l.table.ones}), at, l.Gatherers[0].Gather(at, l.Labels))
			kernel.Combine(scores, l.table.cells, rows)
			leader := slices.Max(best)
			for r, entry := range entries {
				stays = append(stays, best[r] >= leader+change+entry)
				best[r] = max(best[r], leader+change+entry) - leader + scores[r]
			}
			blocks[at] = int32(slices.Index(best, slices.Max(best)))
		}
		for at := first[node+1] - 1; at > from; at-- {
			if stays[int(at-from)*p.Count+int(blocks[at])] {
				blocks[at-1] = blocks[at]
			}
		}
	}
	return blocks
}
