package model

import (
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
)

// retuneInterval is the number of refreshes between fits of a shared dispersion.
const retuneInterval = 8

// valueFactor gives each pair of blocks its own parameters of the value family.
type valueFactor struct {
	baseFactor
	family family.Likelihood
	prior  []float64
	// rows holds the family's row for each of the first numbered pairs, and unlisted that of the rest.
	rows, unlisted []float64
	planes         uint32 // one for each value sum
	refreshes      int
	// first is the slot at which a pair's value sums start. From there on it has the family's once for each layer.
	first int
}

// newValueFactor takes nil for no layers.
func newValueFactor(l *Likelihood, values family.Likelihood, layers *layering) *valueFactor {
	f := &valueFactor{baseFactor: baseFactor{l}, family: values, prior: values.Prior()}
	if layers != nil {
		f.first = layers.firstValueSlot(0)
	}
	f.planes = l.table.reservePlanes(l.Net.Width - f.first)
	return f
}

// retuned returns a family with the shared dispersion that suits some totals, whose value sums start at a slot.
func retuned(values family.Likelihood, t counts.Totals, first int) family.Likelihood {
	return values.Retune(func(yield func([]float64) bool) {
		for pair := range t.Pairs() {
			for sums := range slices.Chunk(t.Sums(pair)[first:], values.Width()) {
				if !yield(sums) {
					return
				}
			}
		}
	}).(family.Likelihood)
}

func (f *valueFactor) refresh(t counts.Totals, _ *random.Stream) {
	if f.refreshes++; f.refreshes%retuneInterval == 2 { // the search has tuned it to the start
		f.family = retuned(f.family, t, f.first)
		f.prior = f.family.Prior()
	}
}

// solveValue returns the parameter that suits one of a pair's sums.
func solveValue(values family.Likelihood, prior, sums []float64, slot int) Measurement {
	weight, value := sums[0]+prior[0], sums[slot]+prior[slot]
	estimate := values.Solve(weight, value)
	_, precision := values.Score(estimate, weight, value)
	return Measurement{estimate, precision}
}

func (f *valueFactor) measure(all []Measurement, t counts.Totals, pair int) []Measurement {
	for sums := range slices.Chunk(t.Sums(pair)[f.first:], len(f.prior)) {
		for slot := 1; slot < len(sums); slot++ {
			all = append(all, solveValue(f.family, f.prior, sums, slot))
		}
	}
	return all
}

func (f *valueFactor) set(theta, noise counts.Totals) {
	width, own := theta.Width, len(f.prior)
	fillRow := func(row, parameters, sums, noise []float64) {
		for first := f.first; first < width; first += own {
			for slot := 1; slot < own; slot++ {
				m := solveValue(f.family, f.prior, sums[first:], slot)
				parameters[slot-1] = m.Estimate + noise[first+slot]/math.Sqrt(max(m.Precision, 1))
			}
			f.family.RowAt(parameters, row[first:first+own])
		}
	}
	zeros := make([]float64, width)
	f.rows, f.unlisted = bulk.Resized(f.rows, theta.Pairs()*width), bulk.Resized(f.unlisted, width)
	fillRow(f.unlisted, make([]float64, own-1), zeros, zeros)
	f.pool.Chunks(theta.Pairs(), 1+pairsPerTask/width, func(_, from, to int) {
		parameters := parallel.Private[float64](own - 1)
		for pair := from; pair < to; pair++ {
			fillRow(f.rows[pair*width:][:width], parameters, theta.Sums(pair), noise.Sums(pair))
		}
	})
	if f.table != nil {
		f.pool.Run(width-f.first, func(_, i int) { f.fillPlane(f.first + i) })
	}
}

func (f *valueFactor) fillPlane(slot int) {
	t, plane, width := f.table, f.table.plane(f.planes, slot-f.first), f.Net.Width
	for column := range t.diagonal {
		t.fill(t.at(plane, column), kernel.Term{Offset: t.ones, Weight: float32(f.unlisted[slot])})
	}
	for number, pair := range f.Pairs().Pairs[:len(f.rows)/width] {
		t.setPair(plane, pair, float32(f.rows[number*width+slot]))
	}
	t.copyDiagonal(plane)
}

func (f *valueFactor) appendRows(rows []kernel.Term, _ int32, p *counts.Profile) []kernel.Term {
	t := f.table
	for link := counts.InnerLink; link < len(p.Links); link++ {
		column := p.Links[link].Key
		if link == counts.InnerLink {
			column = t.diagonal
		}
		for _, a := range p.LinkAmounts(link) {
			if plane := int(a.Slot) - f.first; plane >= 0 {
				rows = append(rows, kernel.Term{Offset: t.at(t.plane(f.planes, plane), column), Weight: float32(a.Value)})
			}
		}
	}
	return rows
}

func (f *valueFactor) score(_ int32, p *counts.Profile, block int32) (score float64) {
	for link, l := range p.Links {
		if l.Count == 0 {
			continue
		}
		pair, row := f.pairOf(p, link, block), f.unlisted
		if number := f.Pairs().Find(pair.From, pair.To); number >= 0 && number*len(row) < len(f.rows) {
			row = f.rows[number*len(row):]
		}
		for _, a := range p.LinkAmounts(link) {
			score += row[a.Slot] * a.Value
		}
	}
	return score
}
