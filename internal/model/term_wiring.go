package model

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
)

// wiringTerm pairs up the edge ends, given the m_rs edges between each two
// blocks: −Σ ln m_rs!, with 2^m_rr more ways within an undirected block.
type wiringTerm struct{ baseTerm }

// innerChange is that of a block which gains so many edges within it.
func (st *State) innerChange(edges, growth int) float64 {
	return entropy.LogFactorialRatio(edges, edges+growth) - float64(growth*bulk.OneIf(!st.Directed))*math.Ln2
}

func (t wiringTerm) length() (nats float64) {
	for p := range t.Cells() {
		if p.From == p.To {
			nats += t.innerChange(0, p.Edges)
		} else {
			nats -= entropy.LogFactorial(p.Edges)
		}
	}
	return nats
}

func (t wiringTerm) remainder(pool *parallel.Pool) float64 { return t.repeatsCost(pool) }

func (t wiringTerm) leaveCost(m *Move) float64 {
	row, nats := &t.Rows[m.from], t.innerChange(t.Inner(m.from), -m.innerLost())
	for _, l := range m.Links[counts.AwayLinks:] {
		edges := row.Count(l.Key)
		nats += entropy.LogFactorialRatio(edges, edges-int(l.Count))
	}
	return nats
}

func (t wiringTerm) joinCost(m *Move) float64 {
	row, nats := &t.Rows[m.to], t.innerChange(t.Inner(m.to), m.innerGained())
	for _, l := range m.Links[counts.AwayLinks:] {
		edges, away := row.Count(l.Key), bulk.OneIf(t.BlockOf(l.Key) != m.to)
		nats += entropy.LogFactorialRatio(edges*away, (edges+int(l.Count))*away)
	}
	for direction := range t.Directions() {
		nats += entropy.LogFactorialRatio(t.crossing(m, direction))
	}
	return nats
}

func (t wiringTerm) addEdgeSlopes(s *Slopes, column int32) {
	gains := s.edgeRow(column)
	other, mirror := t.Mirror(0, column)
	if int(other) == len(t.Blocks) {
		for r := range gains {
			gains[r] -= float32(t.innerChange(t.Inner(int32(r)), 1))
		}
		return
	}
	if row := &t.Rows[other]; row.Keys == nil {
		edges, shift := row.Counts[mirror:], t.DirectionBits&1
		for r := range gains {
			gains[r] += float32(entropy.Log(int(edges[r<<shift]) + 1))
		}
	} else {
		for cell, slot := range row.Columns() {
			if t.DirectionOf(cell) == int(mirror) {
				gains[t.BlockOf(cell)] += float32(entropy.Log(int(row.Counts[slot]) + 1))
			}
		}
	}
}

// repeatsCost is the Σ ln A_ij! by which repeated edges and loops cannot be told apart.
func (st *State) repeatsCost(pool *parallel.Pool) float64 {
	const chunk = 1 << 12
	runs := st.NodeCount << st.DirectionBits
	parts := make([]float64, (runs+chunk-1)/chunk)
	pool.Chunks(runs, chunk, func(_, from, to int) {
		nats := 0.0
		for run := from; run < to; run++ {
			nats += st.runRepeatsCost(int32(run>>st.DirectionBits), st.Run(run))
		}
		parts[from/chunk] = nats
	})
	return floats.Sum(parts)
}

func (st *State) runRepeatsCost(node int32, neighbours []int32) (nats float64) {
	repeats := 1
	for i := 1; i < len(neighbours); i++ {
		if neighbours[i] != neighbours[i-1] {
			repeats = 1
			continue
		}
		repeats++
		if st.Directed || neighbours[i] != node {
			nats += entropy.Log(repeats) / 2 // the other end adds the rest
		} else if repeats%2 == 0 {
			nats += entropy.Log(repeats)
		}
	}
	return nats
}

// flatCountsTerm describes the pair counts where no upper level does: all ways
// to share the edges among the pairs of blocks are equally likely.
type flatCountsTerm struct{ baseTerm }

func (t flatCountsTerm) at(blocks int) float64 {
	return entropy.LogMultiset(t.PairsAmong(blocks), t.EdgeCount)
}

func (t flatCountsTerm) length() float64 { return t.at(t.Occupied) }

func (t flatCountsTerm) leaveCost(m *Move) float64 {
	if t.empties(m) {
		return t.at(t.Occupied-1) - t.at(t.Occupied)
	}
	return 0
}

func (t flatCountsTerm) blockPrice() float64 { return t.at(t.Occupied+1) - t.at(t.Occupied) }
