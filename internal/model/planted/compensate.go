package planted

import (
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
)

const (
	// Compensation stops within this share of a pair's edges, or after so many steps.
	compensationTolerance = 1e-4
	compensationSteps     = 50
)

// Compensate raises the listed rates until each pair of blocks expects the
// edges that it would if probabilities could pass 1. With loops set it also makes
// up for the edges that would join a node to itself. It reports whether every
// pair has room for its edges; one that has not is filled.
func (m Model) Compensate(loops bool) bool {
	blocks := m.propensitiesByBlock()
	room := true
	for i := range m.Rates {
		rate := &m.Rates[i]
		if int(max(rate.From, rate.To)) >= len(blocks) {
			continue
		}
		pair := blockPair{blocks[rate.From], blocks[rate.To], rate.From == rate.To}
		_, cells := pair.expected(0)
		target := rate.Value * cells
		if loops {
			target = rate.Value * pair.from.out.total() * pair.to.in.total()
		}
		if m.Repeats && cells > 0 {
			rate.Value = target / cells
		} else if !m.Repeats {
			room = pair.reach(&rate.Value, target) && room
		}
	}
	return room
}

// ladder holds weights in ascending order, with their running sums from 0.
type ladder struct{ weights, sums []float64 }

func newLadder(weights []float64) ladder {
	l := ladder{slices.Clone(weights), make([]float64, len(weights)+1)}
	slices.Sort(l.weights)
	floats.CumSum(l.sums[1:], l.weights)
	return l
}

func (l ladder) total() float64 { return l.sums[len(l.weights)] }

// propensities are those of one block; own holds each node's out times its in.
type propensities struct {
	out, in ladder
	own     []float64
}

func (m Model) propensitiesByBlock() []*propensities {
	count := slices.Max(m.Blocks) + 1
	out, in := make([][]float64, count), make([][]float64, count)
	for node, block := range m.Blocks {
		out[block] = append(out[block], weightOf(m.Out, node))
		in[block] = append(in[block], weightOf(m.incoming(), node))
	}
	blocks := make([]*propensities, count)
	for r := range blocks {
		p := &propensities{out: newLadder(out[r])}
		if p.in = p.out; m.Directed {
			p.in = newLadder(in[r])
		}
		p.own, blocks[r] = floats.MulTo(out[r], out[r], in[r]), p
	}
	return blocks
}

// blockPair is the ordered pairs of distinct nodes from one block to another.
type blockPair struct {
	from, to *propensities
	same     bool
}

// reach raises a rate by Newton's method, which cannot overshoot on a concave function.
func (p blockPair) reach(rate *float64, target float64) bool {
	for range compensationSteps {
		edges, slope := p.expected(*rate)
		if edges >= target*(1-compensationTolerance) {
			return true
		}
		if slope <= 1e-9*p.from.out.total()*p.to.in.total() {
			return false
		}
		*rate += (target - edges) / slope
	}
	return false
}

// expected returns the sum of the pairs' probabilities at a rate, and its
// derivative. It visits only the rows in which some probability is 1.
func (p blockPair) expected(rate float64) (edges, slope float64) {
	rows, columns := p.from.out, p.to.in
	row := len(rows.weights)
	for ; row > 0; row-- {
		weight := rows.weights[row-1]
		open := sort.Search(len(columns.weights), func(j int) bool { return rate*weight*columns.weights[j] >= 1 })
		if open == len(columns.weights) {
			break
		}
		edges += float64(len(columns.weights) - open)
		slope += weight * columns.sums[open]
	}
	slope += rows.sums[row] * columns.total()
	for i := 0; p.same && i < len(p.from.own); i++ {
		if own := p.from.own[i]; rate*own >= 1 {
			edges--
		} else {
			slope -= own
		}
	}
	return edges + rate*slope, slope
}
