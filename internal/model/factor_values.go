package model

import (
	"math"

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
	planes         uint32 // one for each value sum in each layer
	refreshes      int
}

func newValueFactor(l *Likelihood, values family.Likelihood) *valueFactor {
	return &valueFactor{baseFactor: baseFactor{l}, family: values, prior: values.Prior(), planes: l.table.reservePlanes(max(l.Net.Layers, 1) * l.Net.CellWidth)}
}

// retuned returns a family with the shared dispersion that suits some totals.
func retuned(values family.Likelihood, t counts.Totals) family.Likelihood {
	return values.Retune(func(yield func([]float64) bool) {
		for pair := 0; pair < t.Pairs() && yield(t.Sums(pair)); {
			pair++
		}
	}).(family.Likelihood)
}

func (f *valueFactor) refresh(t counts.Totals, _ *random.Stream) {
	if f.refreshes++; f.refreshes%retuneInterval == 2 { // the search has tuned it to the start
		f.family = retuned(f.family, t)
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
	for slot := 1; slot < t.Width; slot++ {
		all = append(all, solveValue(f.family, f.prior, t.Sums(pair), slot))
	}
	return all
}

func (f *valueFactor) set(theta, noise counts.Totals) {
	width := theta.Width
	fillRow := func(row, parameters, sums, noise []float64) {
		for slot := 1; slot < width; slot++ {
			m := solveValue(f.family, f.prior, sums, slot)
			parameters[slot-1] = m.Estimate + noise[slot]/math.Sqrt(max(m.Precision, 1))
		}
		f.family.RowAt(parameters, row)
	}
	zeros := make([]float64, width)
	f.rows, f.unlisted = bulk.Resized(f.rows, theta.Pairs()*width), bulk.Resized(f.unlisted, width)
	fillRow(f.unlisted, make([]float64, width-1), zeros, zeros)
	f.pool.Chunks(theta.Pairs(), 1+pairsPerTask/width, func(_, from, to int) {
		parameters := parallel.Private[float64](width - 1)
		for pair := from; pair < to; pair++ {
			fillRow(f.rows[pair*width:][:width], parameters, theta.Sums(pair), noise.Sums(pair))
		}
	})
	if f.table != nil {
		f.pool.Run(width, func(_, slot int) { f.fillPlanes(int32(slot)) })
	}
}

func (f *valueFactor) plane(layer, slot int32) uint32 {
	return f.table.plane(f.planes, int(layer)*f.Net.CellWidth+int(slot))
}

func (f *valueFactor) fillPlanes(slot int32) {
	t, width, layers := f.table, f.Net.CellWidth, int32(max(f.Net.Layers, 1))
	for layer := range layers {
		for column := range t.diagonal {
			t.fill(t.at(f.plane(layer, slot), column), kernel.Term{Offset: t.ones, Weight: float32(f.unlisted[slot])})
		}
	}
	for number, pair := range f.Pairs().Pairs[:len(f.rows)/width] {
		t.setPair(f.plane(pair.Layer, slot), pair, float32(f.rows[number*width+int(slot)]))
	}
	for layer := range layers {
		t.copyDiagonal(f.plane(layer, slot))
	}
}

func (f *valueFactor) appendRows(rows []kernel.Term, _ int32, p *counts.Profile) []kernel.Term {
	t := f.table
	for link := counts.InnerLink; link < len(p.Links); link++ {
		column := p.Links[link].Key
		if link == counts.InnerLink {
			column = t.diagonal
		}
		for _, a := range p.LinkAmounts(link) {
			if layer, slot := f.Net.ValueSum(a.Slot); slot >= 0 {
				rows = append(rows, kernel.Term{Offset: t.at(f.plane(layer, slot), column), Weight: float32(a.Value)})
			}
		}
	}
	return rows
}

func (f *valueFactor) score(_ int32, p *counts.Profile, block int32) (score float64) {
	for link := counts.InnerLink; link < len(p.Links); link++ {
		pair, row := f.pairOf(p, link, block), []float64(nil)
		for _, a := range p.LinkAmounts(link) {
			layer, slot := f.Net.ValueSum(a.Slot)
			if slot < 0 {
				continue
			}
			if row == nil || layer != pair.Layer {
				pair.Layer, row = layer, f.unlisted
				if number := f.Pairs().FindPair(pair); number >= 0 && number*len(row) < len(f.rows) {
					row = f.rows[number*len(row):]
				}
			}
			score += row[slot] * a.Value
		}
	}
	return score
}
