package model

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/counts"
)

// layerFactor gives each pair of blocks a Poisson rate in each layer, for each unit of
// exposure between the nodes' degrees in that layer. Links between a node's copies count
// as one more layer, whose rates are then a Markov chain's transitions over its shares.
// It always has a table, since each cell of that is paid for in the description length.
type layerFactor struct {
	baseFactor
	*layering
	// rates holds each layer's, or nil for one that does not follow the blocks.
	rates []*layerRates
	spare uint32
	terms []kernel.Term
}

// layerRates is one layer's part of the score table.
type layerRates struct {
	edgePlane, absencePlane uint32
	fieldRows               [2]uint32
	pseudoCount             float64
	// masses follows the nodes' moves.
	masses counts.Masses
}

func newLayerFactor(l *Likelihood, y *layering) *layerFactor {
	f, t := &layerFactor{baseFactor: baseFactor{l}, layering: y, rates: make([]*layerRates, len(y.edges)), spare: l.table.reserve(1)}, l.table
	st := NewState(&Objective{Network: l.Net, Values: y}, l.Labels, make([]Block, len(l.Sides)), counts.MatrixStorage{}, l.Gatherers, l.pool)
	totals, carries := l.Totals(), Carriers(newLayerTerm(st, y).savings())
	for layer, edges := range y.edges {
		if edges > 0 && (layer == y.layers || y.nested || carries[layer]) {
			own, planes := y.totalsOf(totals, l.Pairs().Pairs, layer, layer+1), t.reservePlanes(ratePlanes)
			f.rates[layer] = &layerRates{planes, t.plane(planes, 1), [2]uint32{t.reserve(1), t.reserve(1)}, goodTuring(withEdges(own)), own.Masses()}
		}
	}
	return f
}

// withEdges returns totals with only the cells that have edges, and no masses.
func withEdges(t counts.Totals) counts.Totals {
	kept := t.Empty(t.Blocks, 0)
	for pair := range t.Pairs() {
		if t.Edges(pair) > 0 {
			kept.Numbers = append(kept.Numbers, t.Cell(pair)...)
		}
	}
	return kept
}

// LeastSaving keeps rounding error from passing for a saving.
const LeastSaving = 1e-3

// Carriers marks the layers in which the blocks save nats. If there are none,
// the blocks were imposed, and all layers have a say in them.
func Carriers(savings []float64) []bool {
	carries, none := make([]bool, len(savings)), true
	for _, saving := range savings {
		none = none && saving <= LeastSaving
	}
	for layer, saving := range savings {
		carries[layer] = none || saving > LeastSaving
	}
	return carries
}

// totalsOf returns the totals of a graph that has only a range of the layers.
func (y *layering) totalsOf(t counts.Totals, pairs []counts.BlockPair, first, end int) counts.Totals {
	own := counts.Totals{Directed: t.Directed, Width: y.valueWidth}.Empty(t.Blocks, t.Pairs())
	copy(own.Sizes(), t.Sizes())
	masses := own.Masses()
	for number, pair := range pairs[:t.Pairs()] {
		edges := 0.0
		for _, x := range t.Sums(number)[1+first : 1+end] {
			edges += max(x, 0)
		}
		own.Cell(number)[0] = edges
		for layer := first; layer < min(end, y.valuedLayers()); layer++ {
			floats.Add(own.Sums(number), y.valueSums(t.Sums(number), layer))
		}
		masses.Out[pair.From] += edges
		masses.In[pair.To] += edges
		if !t.Directed {
			masses.Out[pair.To] += edges
			masses.In[pair.From] += edges
		}
	}
	return own
}

// solve draws a log rate towards that of blocks which mix at random.
func (f *layerFactor) solve(layer int, edges, exposure float64) Measurement {
	ends := float64(f.edges[layer] << bulk.OneIf(!f.Net.Directed && (!f.Net.Bipartite() || layer == f.layers)))
	prior := f.rates[layer].pseudoCount
	return Measurement{entropy.LogOf((edges + prior) / (exposure + prior*ends)), edges + prior}
}

// measure watches the counts and not the rates, whose masses take a pass over all pairs.
func (f *layerFactor) measure(all []Measurement, t counts.Totals, pair int) []Measurement {
	for layer, rates := range f.rates {
		if edges := max(t.Sums(pair)[1+layer], 0) + jeffreys; rates != nil {
			all = append(all, Measurement{entropy.LogOf(edges), edges})
		}
	}
	return all
}

func (f *layerFactor) set(theta, noise counts.Totals) {
	f.pool.Chunks(len(f.rates), 1+pairsPerTask/(theta.Blocks*theta.Blocks), func(_, from, to int) {
		for layer := from; layer < to; layer++ {
			if f.rates[layer] != nil {
				f.setLayer(layer, f.totalsOf(theta, f.Pairs().Pairs, layer, layer+1), noise)
			}
		}
	})
}

func (f *layerFactor) setLayer(layer int, theta, noise counts.Totals) {
	t, rates, masses, blocks := f.table, f.rates[layer], theta.Masses(), int32(theta.Blocks)
	for from := range blocks {
		for to := from * int32(1-f.Net.DirectionBits); to < blocks; to++ {
			if f.Net.Bipartite() && (f.Sides[from] == f.Sides[to]) != (layer == f.layers) { // links stay on one side
				continue
			}
			pair, edges, shake := counts.BlockPair{From: from, To: to}, 0.0, 0.0
			if number := f.Pairs().Find(from, to); uint(number) < uint(theta.Pairs()) {
				edges, shake = theta.Edges(number), noise.Sums(number)[1+layer]
			}
			m := f.solve(layer, edges, masses.Exposure(pair))
			logRate := m.Estimate + jitter(shake, m.Precision)
			t.setPair(rates.edgePlane, pair, float32(logRate))
			t.setPair(rates.absencePlane, pair, float32(math.Exp(logRate)))
		}
	}
	t.copyDiagonal(rates.edgePlane)
	t.copyDiagonal(rates.absencePlane)
	terms := make([]kernel.Term, blocks)
	for direction := range f.Net.Directions() {
		for s, mass := range rates.masses.End(1 - direction) {
			terms[s] = kernel.Term{Offset: t.at(rates.absencePlane, f.Net.Column(int32(s), direction)), Weight: float32(mass)}
		}
		t.fill(rates.fieldRows[direction], terms...)
	}
}

func (f *layerFactor) shift(m *MassShifts) {
	t := f.table
	for _, move := range m.moves {
		for _, e := range f.endsOf(move.node) {
			rates := f.rates[e.layer]
			for direction := 0; rates != nil && direction < f.Net.Directions(); direction++ {
				mass, masses := e.ends[direction^int(f.Net.DirectionBits)], rates.masses.End(1-direction)
				masses[move.from] -= float64(mass)
				masses[move.to] += float64(mass)
				f.terms = append(f.terms[:0], kernel.Term{Offset: rates.fieldRows[direction], Weight: 1},
					kernel.Term{Offset: t.at(rates.absencePlane, f.Net.Column(move.from, direction)), Weight: -float32(mass)},
					kernel.Term{Offset: t.at(rates.absencePlane, f.Net.Column(move.to, direction)), Weight: float32(mass)})
				t.fill(f.spare, f.terms...)
				copy(t.row(rates.fieldRows[direction]), t.row(f.spare))
			}
		}
	}
}

func (f *layerFactor) appendRows(rows []kernel.Term, node int32, p *counts.Profile) []kernel.Term {
	t, in := f.table, int(f.Net.DirectionBits&1)
	for _, e := range f.endsOf(node) {
		rates := f.rates[e.layer]
		if rates == nil {
			continue
		}
		for direction := range f.Net.Directions() {
			// The field counts the node itself in its present block; the second row takes it out.
			mass := float32(e.ends[direction])
			rows = append(rows,
				kernel.Term{Offset: rates.fieldRows[direction], Weight: -mass},
				kernel.Term{Offset: t.at(rates.absencePlane, p.Links[counts.HomeLink+direction].Key), Weight: mass * float32(e.ends[direction^in])})
		}
		rows = append(rows, kernel.Term{Offset: t.at(rates.absencePlane, t.diagonal), Weight: -float32(e.ends[0]) * float32(e.ends[in]) / float32(2-in)})
	}
	for link := counts.InnerLink; link < len(p.Links); link++ {
		column := p.Links[link].Key
		if link == counts.InnerLink {
			column = t.diagonal
		}
		for _, a := range p.LinkAmounts(link) {
			if uint(a.Slot-1) < uint(len(f.rates)) && f.rates[a.Slot-1] != nil {
				rows = append(rows, kernel.Term{Offset: t.at(f.rates[a.Slot-1].edgePlane, column), Weight: float32(a.Value)})
			}
		}
	}
	return rows
}

// score is never asked for, since there is a table.
func (f *layerFactor) score(int32, *counts.Profile, int32) float64 { return math.NaN() }
