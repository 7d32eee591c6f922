package model

import (
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/parallel"
)

// communityTerm is the wiring of the planted partition model (Zhang and Peixoto,
// Phys. Rev. Research 2, 043271). Each block has its own count of inner edges,
// and the other edges fall on any pair of blocks with the same chance.
type communityTerm struct{ baseTerm }

// countsCost says how many edges are inner ones, and where those and the others lie.
func (t communityTerm) countsCost(blocks, innerEdges int) float64 {
	if blocks == 1 {
		return 0
	}
	outer := t.EdgeCount - innerEdges
	return float64(outer)*entropy.Log(t.PairsAmong(blocks)-blocks) - entropy.LogFactorial(outer) +
		entropy.Log(t.EdgeCount+1) + entropy.LogMultiset(blocks, innerEdges)
}

func (t communityTerm) length() float64 {
	nats := t.countsCost(t.Occupied, t.InnerEdges)
	for r := range int32(len(t.Blocks)) {
		nats += t.innerChange(0, t.Inner(r))
	}
	return nats
}

func (t communityTerm) remainder(pool *parallel.Pool) float64 { return t.repeatsCost(pool) }

func (t communityTerm) leaveCost(m *Move) float64 {
	return t.innerChange(t.Inner(m.from), -m.innerLost()) - t.countsCost(t.Occupied, t.InnerEdges)
}

func (t communityTerm) joinCost(m *Move) float64 {
	gained := m.innerGained()
	return t.innerChange(t.Inner(m.to), gained) + t.countsCost(t.Occupied-bulk.OneIf(t.empties(m)), t.InnerEdges+gained-m.innerLost())
}

func (t communityTerm) addEdgeSlopes(s *Slopes, column int32) {
	gains, first, end := s.edgeRow(column), t.BlockOf(column), t.BlockOf(column)+1
	if int(first) == len(gains) {
		first, end = 0, first // an edge within the set is an inner one in any block
	}
	shared := t.countsCost(t.Occupied, max(t.InnerEdges, 1)) - t.countsCost(t.Occupied, max(t.InnerEdges-1, 0))
	for r := first; r < end; r++ {
		gains[r] -= float32(t.innerChange(t.Inner(r), 1) + shared)
	}
}
