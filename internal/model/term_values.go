package model

import (
	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
)

// valueTerm is minus the log marginal likelihood of each block pair's values.
type valueTerm struct {
	baseTerm
	values  family.Evidence
	scratch sumsScratch
}

// newValueTerm fills the cells' costs, which spare a narrow family half of its work.
func newValueTerm(st *State, values family.Evidence) *valueTerm {
	t := &valueTerm{baseTerm: baseTerm{st}, values: values, scratch: newSumsScratch(st.Width)}
	if st.Width == counts.NarrowWidth {
		for p := range st.Cells() {
			t.priceCell(p.From, st.Column(p.To, 0))
		}
	}
	return t
}

func (t *valueTerm) length() float64 {
	nats := t.values.Base()
	for p := range t.Cells() {
		nats += valuesCost(t.values, p.Sums)
	}
	return nats
}

func (t *valueTerm) leaveCost(m *Move) float64 {
	return t.change(m.Profile, m.from, m.from, -1, [2]int{counts.HomeLink, counts.HomeLink + 1}, &m.sums)
}

func (t *valueTerm) joinCost(m *Move) float64 {
	return t.change(m.Profile, m.to, m.from, 1, m.target, &m.sums)
}

// change is that from leaving block r (sign −1, r = from) or
// joining it (sign 1). own holds the set's links to r.
func (t *valueTerm) change(p *counts.Profile, r, from int32, sign float64, own [2]int, scratch *sumsScratch) (nats float64) {
	row := &t.Rows[r]
	wide, _ := t.values.(family.Wide)
	layers, _ := t.values.(*layering)
	// grow returns the cost of adding a multiple of the change to a cell's share of its sums.
	grow := func(column int32, change []family.Amount, sign float64) (nats float64) {
		slot := row.Slot(column)
		sums, share := row.SumsIn(slot, scratch.cell), t.EdgesPerCount(r, column)
		if wide == nil {
			return valuesCost(t.values, scratch.moved(sums, share, change, sign)) - row.Costs[slot]
		}
		if layers != nil && layers.values != nil {
			nats = layers.valuesChange(sums, share, change, sign, scratch.sums)
		}
		if share < 1 {
			sums = scratch.part(sums, share, change)
		}
		return nats + wide.Change(sums, change, sign)
	}
	for link := counts.AwayLinks; link < len(p.Links); link++ {
		if link != own[0] && link != own[1] {
			nats += grow(p.Links[link].Key, p.LinkAmounts(link), sign)
		}
	}
	if change := scratch.total(p.LinkAmounts(counts.InnerLink), p.LinkAmounts(own[0]), p.LinkAmounts(own[1])); len(change) > 0 {
		nats += grow(t.Column(r, 0), change, sign)
	}
	for direction := 0; r != from && direction < t.Directions(); direction++ {
		// Edges to the old block enter this pair. Leaving it has counted those to the new block out.
		column, entering, left := t.Column(from, direction), p.LinkAmounts(counts.HomeLink+direction), p.LinkAmounts(own[direction^int(t.DirectionBits)])
		switch {
		case len(entering) == 0:
		case len(left) == 0:
			nats += grow(column, entering, 1)
		default:
			nats += grow(column, scratch.difference(entering, left), 1) - grow(column, left, -1)
		}
	}
	return nats
}

// priceCell sets the cost of a cell and its mirror.
func (t *valueTerm) priceCell(r, column int32) {
	cost := valuesCost(t.values, t.scratch.moved(t.SumsAt(r, column, t.scratch.cell), t.EdgesPerCount(r, column), nil, 0))
	mirrorRow, mirrorColumn := t.Mirror(r, column)
	row, mirror := &t.Rows[r], &t.Rows[mirrorRow]
	row.Costs[row.Slot(column)], mirror.Costs[mirror.Slot(mirrorColumn)] = cost, cost
}

func (t *valueTerm) moved(p *counts.Profile, from, to int32) {
	if t.Width != counts.NarrowWidth {
		return
	}
	for _, r := range [2]int32{from, to} {
		t.priceCell(r, t.Column(r, 0))
		for _, l := range p.Links[counts.HomeLink:] {
			if l.Count > 0 {
				t.priceCell(r, l.Key)
			}
		}
	}
}

func (t *valueTerm) addEdgeSlopes(s *Slopes, column int32) {
	other, mirror := t.Mirror(0, column)
	inner := int(other) == len(t.Blocks)
	buffer := make([]float64, 2*t.Width)
	natural, halved, slopes := buffer[:t.Width], buffer[t.Width:], s.valueRows(column)
	for r := range int32(len(t.Blocks)) {
		if inner {
			other = r
		}
		sums := t.SumsAt(other, t.Column(r, 0)|mirror, halved)
		if other == r && !t.Directed {
			sums = floats.ScaleTo(halved, 0.5, sums)
		}
		t.values.Row(sums, natural)
		for i, x := range natural {
			slopes[i*s.Stride+int(r)] = float32(x)
			if x < Barred {
				slopes[i*s.Stride+int(r)] = Barred
			}
		}
	}
}
