package model

import (
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
)

// Move is a set of nodes on its way from one block to another. It changes the
// description length by LeaveCost plus JoinCost, exactly. The first is worked
// out once, and the second for each candidate. Each thread needs its own.
type Move struct {
	_ [parallel.CacheLinePad]byte
	*counts.Profile
	from, to int32
	// target holds the set's links to the new block, by direction.
	target [2]int
	sums   sumsScratch
	layers layerScratch
	_      [parallel.CacheLinePad]byte
}

// NewMove returns a move for one thread to use again and again.
func NewMove(net *counts.Network) *Move { return &Move{sums: newSumsScratch(net.Width)} }

// MoveCost is the whole change from moving a set to an occupied block.
func (st *State) MoveCost(m *Move, p *counts.Profile, from, to int32) float64 {
	return st.LeaveCost(m, p, from) + st.JoinCost(m, to)
}

// LeaveCost begins a move, and returns the change from taking the set out of its block.
func (st *State) LeaveCost(m *Move, p *counts.Profile, from int32) (nats float64) {
	m.Profile, m.from = p, from
	for _, term := range st.terms {
		nats += term.leaveCost(m)
	}
	return nats
}

// JoinCost is the change from then putting the set in another occupied block.
func (st *State) JoinCost(m *Move, to int32) (nats float64) {
	first, out, in := st.Column(to, 0), counts.NoLink, counts.NoLink
	for i, l := range m.Links[counts.AwayLinks:] {
		if l.Key == first {
			out = counts.AwayLinks + i
		}
		if l.Key == first+1 {
			in = counts.AwayLinks + i
		}
	}
	m.to, m.target = to, [2]int{out, in * int(st.DirectionBits)}
	for _, term := range st.terms {
		nats += term.joinCost(m)
	}
	return nats
}

// innerLost and innerGained count the set's edges within its old and its new block.
func (m *Move) innerLost() int   { return m.EdgesWithin(counts.HomeLink, counts.HomeLink+1) }
func (m *Move) innerGained() int { return m.EdgesWithin(m.target[0], m.target[1]) }

func (st *State) empties(m *Move) bool { return st.Blocks[m.from].Size == m.Size }

// crossing returns the edges from the new block to the old one, in a direction,
// once the set has left and once it has joined.
func (st *State) crossing(m *Move, direction int) (left, joined int) {
	left = st.Rows[m.to].Count(st.Column(m.from, direction)) - int(m.Links[m.target[direction^int(st.DirectionBits)]].Count)
	return left, left + int(m.Links[counts.HomeLink+direction].Count)
}
