package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
)

// Transition is the chance that a node of one block is in another, or the same, when it is next seen.
type Transition struct {
	From, To int
	Estimate
}

// Transitions estimates them from draws of the copies' blocks, where node i has the copies from
// first[i] up to first[i+1]. Above 100 blocks it leaves out those that no draw has.
func Transitions(g *graph.Graph, first []int32, draws [][]uint16, blocks int) (all []Transition) {
	index, steps, leaving := counts.NewPairIndex(blocks, true), make([]counts.PairCounts, len(draws)), make([][]float64, len(draws))
	sides := sidesOf(g, draws[0], blocks)
	for pair := range int32(blocks * blocks * bulk.OneIf(blocks <= maxListedBlocks)) {
		if from, to := pair/int32(blocks), pair%int32(blocks); sides[from] == sides[to] {
			index.Add(from, to)
		}
	}
	for i, draw := range draws {
		steps[i].PairIndex, leaving[i] = index, make([]float64, blocks)
		for node, from := range first[:len(first)-1] {
			for at := from + 1; at < first[node+1]; at++ {
				steps[i].Increase(int32(draw[at-1]), int32(draw[at]), 1)
				leaving[i][draw[at-1]]++
			}
		}
	}
	n := float64(len(draws))
	for _, pair := range index.Pairs {
		var count, trials, between float64
		for i := range draws {
			count, trials = count+steps[i].Count(pair.From, pair.To)/n, trials+leaving[i][pair.From]/n
		}
		if trials == 0 {
			continue
		}
		for i := range draws {
			between += square(steps[i].Count(pair.From, pair.To)-count/trials*leaving[i][pair.From]) * (1 + 1/n) / math.Max(n-1, 1)
		}
		within := leastCount(count) * leastCount(trials-count) / trials
		e := ProportionEstimate(count, trials, 1+between/within)
		e.Value = count / trials // so that a block's chances sum to 1
		e.Lower = min(e.Lower, e.Value)
		all = append(all, Transition{int(pair.From), int(pair.To), e})
	}
	slices.SortFunc(all, func(a, b Transition) int { return cmp.Or(a.From-b.From, a.To-b.To) })
	return all
}
