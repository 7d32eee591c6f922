package model

import (
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model/counts"
)

// uniformTerm is the wiring of a hierarchy's upper levels. All multigraphs with
// the pair counts are equally likely, which costs Σ ln ((n_r n_s, m_rs)).
type uniformTerm struct{ baseTerm }

func (t uniformTerm) length() (nats float64) {
	for p := range t.Cells() {
		nats += entropy.LogMultiset(t.nodePairs(p.From, p.To), p.Edges)
	}
	return nats
}

// nodePairs counts the places for an edge between two blocks.
func (st *State) nodePairs(r, s int32) int {
	if r == s {
		return st.PairsAmong(int(st.Blocks[r].Size))
	}
	return int(st.Blocks[r].Size) * int(st.Blocks[s].Size)
}

// innerChange is that within a block which gains so many nodes and inner edges.
func (t uniformTerm) innerChange(r, growth int32, gained int) float64 {
	inner := t.Inner(r)
	return entropy.LogMultiset(t.PairsAmong(int(t.Blocks[r].Size+growth)), inner+gained) - entropy.LogMultiset(t.nodePairs(r, r), inner)
}

func (t uniformTerm) leaveCost(m *Move) float64 {
	return t.innerChange(m.from, -m.Size, -m.innerLost()) + t.rowChange(m.from, m.from, -m.Size, m.Links[counts.AwayLinks:])
}

func (t uniformTerm) joinCost(m *Move) float64 {
	nats := t.innerChange(m.to, m.Size, m.innerGained()) + t.rowChange(m.to, m.from, m.Size, m.Links[counts.AwayLinks:])
	size, rest := int(t.Blocks[m.to].Size), int(t.Blocks[m.from].Size-m.Size)
	for direction := range t.Directions() {
		left, joined := t.crossing(m, direction)
		nats += entropy.LogMultiset((size+int(m.Size))*rest, joined) - entropy.LogMultiset(size*rest, left)
	}
	return nats
}

// rowChange covers the pairs of block r with all but itself and skipped.
// A change of size touches each of them.
func (t uniformTerm) rowChange(r, skipped, growth int32, links []counts.Tally) (nats float64) {
	row, size := &t.Rows[r], int(t.Blocks[r].Size)
	newSize := size + int(growth)
	for _, l := range links {
		if other := t.BlockOf(l.Key); other != r {
			edges, others := row.Count(l.Key), int(t.Blocks[other].Size)
			after := edges + int(l.Count)
			if growth < 0 {
				after = edges - int(l.Count)
			}
			nats += entropy.LogMultiset(newSize*others, after) - entropy.LogMultiset(newSize*others, edges)
		}
	}
	for column, slot := range row.Columns() {
		if other := t.BlockOf(column); other != r && other != skipped {
			edges, others := int(row.Counts[slot]), int(t.Blocks[other].Size)
			nats += entropy.LogRising(newSize*others, edges) - entropy.LogRising(size*others, edges)
		}
	}
	return nats
}

// growthCost is the change if a block gained so many nodes and no edges.
func (t uniformTerm) growthCost(r, growth int32) float64 {
	return t.innerChange(r, growth, 0) + t.rowChange(r, r, growth, nil)
}

func (t uniformTerm) addBlockSlopes(s *Slopes, r int32) { s.perNode[r] += float32(t.growthCost(r, 1)) }

func (t uniformTerm) addEdgeSlopes(s *Slopes, column int32) {
	gains := s.edgeRow(column)
	other, mirror := t.Mirror(0, column)
	for r := range int32(len(gains)) {
		size := int(t.Blocks[r].Size) + 1
		places, edges := t.PairsAmong(size), t.Inner(r)
		if other != r && int(other) < len(gains) {
			places, edges = size*int(t.Blocks[other].Size), t.Rows[other].Count(t.Column(r, 0)|mirror)
		}
		gains[r] += float32(entropy.Log(edges+1) - entropy.Log(places+edges))
	}
}
