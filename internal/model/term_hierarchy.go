package model

import (
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
)

// hierarchyTerm describes the pair counts by the levels above, at their present prices.
type hierarchyTerm struct {
	baseTerm
	children []int32 // the occupied blocks in each group
}

func newHierarchyTerm(st *State) *hierarchyTerm {
	t := &hierarchyTerm{baseTerm: baseTerm{st}, children: make([]int32, st.Above.groups())}
	for _, b := range st.Blocks {
		t.children[b.Parent] += int32(bulk.OneIf(b.Size > 0))
	}
	return t
}

func (t *hierarchyTerm) length() (nats float64) {
	for p := range t.Cells() {
		nats += float64(p.Edges) * t.Above.edgePrice(t.Blocks[p.From].Parent, t.Column(t.Blocks[p.To].Parent, 0))
	}
	for group, children := range t.children {
		nats += t.Above.groupCost(int32(group), children)
	}
	return nats
}

// groupChange is that of a group which gains so many blocks.
func (t *hierarchyTerm) groupChange(group, growth int32) float64 {
	return t.Above.groupCost(group, t.children[group]+growth) - t.Above.groupCost(group, t.children[group])
}

func (t *hierarchyTerm) leaveCost(m *Move) float64 {
	if t.empties(m) {
		return t.groupChange(t.Blocks[m.from].Parent, -1)
	}
	return 0
}

func (t *hierarchyTerm) joinCost(m *Move) float64 {
	prices, from, to := t.Above, t.Blocks[m.from].Parent, t.Blocks[m.to].Parent
	if from == to {
		return 0
	}
	nats := float64(m.Links[counts.InnerLink].Count) * (prices.edgePrice(to, t.Column(to, 0)) - prices.edgePrice(from, t.Column(from, 0)))
	for _, l := range m.Links[counts.HomeLink:] {
		column := t.Column(t.Blocks[t.BlockOf(l.Key)].Parent, t.DirectionOf(l.Key))
		nats += float64(l.Count) * (prices.edgePrice(to, column) - prices.edgePrice(from, column))
	}
	return nats
}

func (t *hierarchyTerm) moved(_ *counts.Profile, from, _ int32) {
	if b := &t.Blocks[from]; b.Size == 0 {
		t.children[b.Parent]--
	}
}

func (t *hierarchyTerm) blockPrice() (nats float64) {
	for group, children := range t.children {
		nats += t.groupChange(int32(group), 1) * float64(children) / float64(t.Occupied)
	}
	return nats
}

func (t *hierarchyTerm) addEdgeSlopes(s *Slopes, column int32) {
	gains := s.edgeRow(column)
	other, mirror := t.Mirror(0, column)
	if int(other) == len(gains) {
		for r, b := range t.Blocks {
			gains[r] -= float32(t.Above.edgePrice(b.Parent, t.Column(b.Parent, 0)))
		}
		return
	}
	prices, shift := t.Above.priceRow(t.Blocks[other].Parent)[mirror:], t.DirectionBits&1
	for r := range t.Blocks {
		gains[r] -= prices[t.Blocks[r].Parent<<shift]
	}
}
