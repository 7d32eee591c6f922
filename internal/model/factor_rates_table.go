package model

import (
	"math"

	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/counts"
)

// ratePlanes counts the planes of log rates and of absences.
const ratePlanes = 2

// rateRows is a rateFactor's part of the score table.
type rateRows struct {
	edgePlane, absencePlane uint32
	// These are by direction, and unlistedRates then by the far block's side.
	fieldRows, unlistedLogs [2]uint32
	unlistedRates           [2][2]uint32
	spare                   uint32
	terms                   []kernel.Term
}

func reserveRateRows(t *scoreTable) (rows rateRows) {
	for direction := range 2 {
		rows.fieldRows[direction], rows.unlistedLogs[direction] = t.reserve(1), t.reserve(1)
		rows.unlistedRates[direction] = [2]uint32{t.reserve(1), t.reserve(1)}
	}
	rows.spare = t.reserve(1)
	if rows.edgePlane = t.reservePlanes(ratePlanes); t != nil {
		rows.absencePlane = t.plane(rows.edgePlane, 1)
	}
	return rows
}

func (f *rateFactor) fillTable() {
	t := f.table
	f.fillUnlisted()
	f.pool.Chunks(len(f.logRates), 4*pairsPerTask, func(_, from, to int) {
		for number := from; number < to; number++ {
			t.setPair(f.edgePlane, f.Pairs().Pairs[number], f.logRates[number])
			t.setPair(f.absencePlane, f.Pairs().Pairs[number], f.absences[number])
		}
	})
	t.copyDiagonal(f.edgePlane)
	t.copyDiagonal(f.absencePlane)
	for direction := range f.Net.Directions() {
		f.terms = f.terms[:0]
		for s, mass := range f.Masses().End(1 - direction) {
			f.terms = append(f.terms, kernel.Term{Offset: t.at(f.absencePlane, f.Net.Column(int32(s), direction)), Weight: float32(mass)})
		}
		t.fill(f.fieldRows[direction], f.terms...)
	}
}

func (f *rateFactor) fillUnlisted() {
	t := f.table
	for direction := range f.Net.Directions() {
		for r, logRate := range f.unlisted[direction] {
			t.row(f.unlistedLogs[direction])[r] = float32(logRate)
			for side, rates := range f.unlistedRates[direction] {
				if !f.Net.Bipartite() || side != int(f.Sides[r]) {
					t.row(rates)[r] = float32(math.Exp(logRate))
				}
			}
		}
		f.pool.Chunks(len(f.Sides), 64, func(_, from, to int) {
			for s := from; s < to; s++ {
				column, logRate := f.Net.Column(int32(s), direction), f.unlisted[1-direction][s]
				t.fill(t.at(f.edgePlane, column), kernel.Term{Offset: f.unlistedLogs[direction], Weight: 1}, kernel.Term{Offset: t.ones, Weight: float32(logRate)})
				t.fill(t.at(f.absencePlane, column), kernel.Term{Offset: f.unlistedRates[direction][f.Sides[s]], Weight: float32(math.Exp(logRate))})
			}
		})
	}
}

func (f *rateFactor) shiftTable(m *MassShifts) {
	t := f.table
	for direction := range f.Net.Directions() {
		f.terms = append(f.terms[:0], kernel.Term{Offset: f.fieldRows[direction], Weight: 1})
		for _, column := range m.columns {
			if f.Net.DirectionOf(column) == direction {
				f.terms = append(f.terms, kernel.Term{Offset: t.at(f.absencePlane, column), Weight: m.gains[column]})
			}
		}
		t.fill(f.spare, f.terms...)
		copy(t.row(f.fieldRows[direction]), t.row(f.spare))
	}
}

func (f *rateFactor) appendRows(rows []kernel.Term, _ int32, p *counts.Profile) []kernel.Term {
	t := f.table
	for direction := range f.Net.Directions() {
		// The field counts the node itself in its present block; the second row takes it out.
		mass, farMass := f.Mass(p.Ends[direction]), f.Mass(p.Ends[direction^int(f.Net.DirectionBits)])
		rows = append(rows,
			kernel.Term{Offset: f.fieldRows[direction], Weight: -mass},
			kernel.Term{Offset: t.at(f.absencePlane, p.Links[counts.HomeLink+direction].Key), Weight: mass * farMass})
	}
	if !f.Bernoulli {
		rows = append(rows, kernel.Term{Offset: t.at(f.absencePlane, t.diagonal), Weight: -f.loopExposure(p)})
		if loops := p.Links[counts.InnerLink].Count; loops > 0 {
			rows = append(rows, kernel.Term{Offset: t.at(f.edgePlane, t.diagonal), Weight: float32(loops)})
		}
	}
	for _, l := range p.Links[counts.HomeLink:] {
		if l.Count > 0 {
			rows = append(rows, kernel.Term{Offset: t.at(f.edgePlane, l.Key), Weight: float32(l.Count)})
		}
	}
	return rows
}
