package model

import (
	"math"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/counts"
)

// layerFactor gives each pair of blocks a Poisson rate in each layer, for each unit of
// exposure between the nodes' degrees in that layer. Links between a node's copies count
// as one more layer, whose rates are then a Markov chain's transitions over its shares.
type layerFactor struct {
	baseFactor
	*layering
	// rates holds each layer's, or nil for one that does not follow the blocks.
	rates []*layerRates
	// numbered holds the rates of the pairs that θ has.
	numbered []float32
	spare    uint32
	terms    []kernel.Term
}

// layerRates is what one layer's pairs share.
type layerRates struct {
	// pairs holds the numbers of those that θ has.
	pairs []int32
	// A rate is drawn towards that of random mixing, as if by pseudoCount more edges in pseudoExposure.
	pseudoCount, pseudoExposure float64
	// An even layer has one rate between all distinct blocks.
	even    bool
	between float64
	// expected holds θ's masses, and masses follows the nodes' moves.
	expected, masses counts.Masses
	// fields sums, by direction, each block's rates over all mass. With a table they are among its rows.
	fields                  [2][]float32
	edgePlane, absencePlane uint32
	fieldRows               [2]uint32
}

// newLayerFactor leaves out the layers that do not follow the blocks, unless all are wanted.
func newLayerFactor(l *Likelihood, y *layering, all bool) *layerFactor {
	f, t := &layerFactor{baseFactor: baseFactor{l}, layering: y, rates: make([]*layerRates, len(y.edges)), spare: l.table.reserve(1)}, l.table
	st := NewState(&Objective{Network: l.Net, Values: y}, l.Labels, make([]Block, len(l.Sides)), counts.MatrixStorage{}, l.Gatherers, l.pool)
	totals, term := l.Totals(), newLayerTerm(st, y)
	carries, byLayer := Carriers(term.savings), pairsByLayer(l.Pairs().Pairs, len(y.edges))
	for layer, edges := range y.edges {
		if edges == 0 || layer < y.layers && !all && !carries[layer] {
			continue
		}
		pairs, own := byLayer.Members(int32(layer)), totals.Empty(totals.Blocks, 0)
		for _, number := range pairs {
			own.Numbers = append(own.Numbers, totals.Cell(int(number))...)
		}
		rates := &layerRates{pseudoCount: goodTuring(own), even: layer < y.layers && term.even[layer], masses: massesIn(totals, l.Pairs().Pairs, pairs)}
		rates.pseudoExposure = rates.pseudoCount * float64(edges<<bulk.OneIf(!l.Net.Directed && (!l.Net.Bipartite() || layer == y.layers)))
		rates.edgePlane, rates.absencePlane, rates.fieldRows = t.reservePlanes(1), t.reservePlanes(1), [2]uint32{t.reserve(1), t.reserve(1)}
		f.rates[layer] = rates
	}
	return f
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

func pairsByLayer(pairs []counts.BlockPair, layers int) bulk.Groups {
	layerOf := make([]int32, len(pairs))
	for number, pair := range pairs {
		layerOf[number] = pair.Layer
	}
	return bulk.GroupByLabel(layerOf, layers, nil)
}

// massesIn returns the blocks' edge ends in some of the numbered pairs.
func massesIn(t counts.Totals, pairs []counts.BlockPair, numbers []int32) counts.Masses {
	masses := t.Empty(t.Blocks, 0).Masses()
	for _, number := range numbers {
		masses.AddEdges(pairs[number], max(t.Edges(int(number)), 0))
	}
	return masses
}

// rate is that of a pair with so many edges.
func (r *layerRates) rate(pair counts.BlockPair, edges float64) float64 {
	if r.even && pair.From != pair.To {
		return r.between
	}
	return (edges + r.pseudoCount) / (r.expected.Exposure(pair) + r.pseudoExposure)
}

// joinable reports whether a pair can have edges. Links stay on one side.
func (f *layerFactor) joinable(pair counts.BlockPair) bool {
	return !f.Net.Bipartite() || (f.Sides[pair.From] == f.Sides[pair.To]) == (int(pair.Layer) == f.layers)
}

// measure watches the counts and not the rates, whose masses take a pass over all pairs.
func (f *layerFactor) measure(all []Measurement, t counts.Totals, pair int) []Measurement {
	if edges := max(t.Edges(pair), 0) + jeffreys; f.rates[f.Pairs().Pairs[pair].Layer] != nil {
		all = append(all, Measurement{entropy.LogOf(edges), edges})
	}
	return all
}

func (f *layerFactor) set(theta, noise counts.Totals) {
	byLayer := pairsByLayer(f.Pairs().Pairs[:theta.Pairs()], len(f.rates))
	f.numbered = bulk.Resized(f.numbered, theta.Pairs())
	f.pool.Chunks(len(f.rates), 1+pairsPerTask/(theta.Blocks*theta.Blocks), func(_, from, to int) {
		for layer := int32(from); layer < int32(to); layer++ {
			if rates := f.rates[layer]; rates != nil {
				rates.pairs = byLayer.Members(layer)
				if f.setRates(rates, theta, noise); f.table != nil {
					f.fillTable(layer, rates)
				} else {
					f.sumFields(layer, rates)
				}
			}
		}
	})
}

func (f *layerFactor) setRates(rates *layerRates, theta, noise counts.Totals) {
	pairs := f.Pairs().Pairs
	rates.expected = massesIn(theta, pairs, rates.pairs)
	outer := 0.0
	for _, number := range rates.pairs {
		outer += max(theta.Edges(int(number)), 0) * float64(bulk.OneIf(pairs[number].From != pairs[number].To))
	}
	rates.between = (outer + rates.pseudoCount) / (rates.expected.Between() + rates.pseudoExposure)
	for _, number := range rates.pairs {
		pair, edges := pairs[number], max(theta.Edges(int(number)), 0)
		rate := rates.rate(pair, edges)
		if !rates.even || pair.From == pair.To {
			rate *= math.Exp(jitter(noise.Edges(int(number)), edges+rates.pseudoCount))
		}
		f.numbered[number] = float32(rate)
	}
}

func (f *layerFactor) fillTable(layer int32, rates *layerRates) {
	t, blocks := f.table, int32(len(f.Sides))
	for from := range blocks {
		for to := from * int32(1-f.Net.DirectionBits); to < blocks; to++ {
			if pair := (counts.BlockPair{From: from, To: to, Layer: layer}); f.joinable(pair) {
				rate := f.rateOf(pair)
				t.setPair(rates.edgePlane, pair, float32(entropy.LogOf(rate)))
				t.setPair(rates.absencePlane, pair, float32(rate))
			}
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

// sumFields takes every pair to be empty, and then corrects those that θ has.
func (f *layerFactor) sumFields(layer int32, rates *layerRates) {
	for direction := range f.Net.Directions() {
		fields := bulk.Zeroed(rates.fields[direction], len(f.Sides))
		for s, mass := range rates.masses.End(1 - direction) {
			for r := 0; mass > 0 && r < len(fields); r++ {
				pair := f.Net.PairAt(int32(r), f.Net.Column(int32(s), direction))
				if pair.Layer = layer; f.joinable(pair) {
					fields[r] += float32(mass * rates.rate(pair, 0))
				}
			}
		}
		rates.fields[direction] = fields
	}
	in := int(f.Net.DirectionBits & 1)
	for _, number := range rates.pairs {
		pair := f.Pairs().Pairs[number]
		excess := float64(f.numbered[number]) - rates.rate(pair, 0)
		rates.fields[0][pair.From] += float32(excess * rates.masses.In[pair.To])
		if f.Net.Directed || pair.From != pair.To {
			rates.fields[in][pair.To] += float32(excess * rates.masses.End(1 - in)[pair.From])
		}
	}
}

func (f *layerFactor) rateOf(pair counts.BlockPair) float64 {
	if number := f.Pairs().FindPair(pair); uint(number) < uint(len(f.numbered)) {
		return float64(f.numbered[number])
	}
	return f.rates[pair.Layer].rate(pair, 0) * float64(bulk.OneIf(f.joinable(pair)))
}

func (f *layerFactor) shift(m *MassShifts) {
	for _, move := range m.moves {
		for _, e := range f.endsOf(move.node) {
			for direction := 0; f.rates[e.layer] != nil && direction < f.Net.Directions(); direction++ {
				f.shiftMass(e.layer, direction, move, float32(e.ends[direction^int(f.Net.DirectionBits)]))
			}
		}
	}
}

func (f *layerFactor) shiftMass(layer int32, direction int, move nodeMove, mass float32) {
	t, rates := f.table, f.rates[layer]
	masses := rates.masses.End(1 - direction)
	masses[move.from] -= float64(mass)
	masses[move.to] += float64(mass)
	if t == nil { // as in rateFactor, only a block's own mass is followed
		rates.fields[direction][move.from] -= mass * float32(f.rateOf(counts.BlockPair{From: move.from, To: move.from, Layer: layer}))
		rates.fields[direction][move.to] += mass * float32(f.rateOf(counts.BlockPair{From: move.to, To: move.to, Layer: layer}))
		return
	}
	f.terms = append(f.terms[:0], kernel.Term{Offset: rates.fieldRows[direction], Weight: 1},
		kernel.Term{Offset: t.at(rates.absencePlane, f.Net.Column(move.from, direction)), Weight: -mass},
		kernel.Term{Offset: t.at(rates.absencePlane, f.Net.Column(move.to, direction)), Weight: mass})
	t.fill(f.spare, f.terms...)
	copy(t.row(rates.fieldRows[direction]), t.row(f.spare))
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

func (f *layerFactor) score(node int32, p *counts.Profile, block int32) (score float64) {
	in := int(f.Net.DirectionBits & 1)
	rateAt := func(link int, layer int32) float64 {
		pair := f.pairOf(p, link, block)
		pair.Layer = layer
		return f.rateOf(pair)
	}
	for _, e := range f.endsOf(node) {
		if rates := f.rates[e.layer]; rates != nil {
			for direction := range f.Net.Directions() {
				score -= float64(e.ends[direction]) * (float64(rates.fields[direction][block]) - float64(e.ends[direction^in])*rateAt(counts.HomeLink+direction, e.layer))
			}
			score -= float64(e.ends[0]) * float64(e.ends[in]) / float64(2-in) * rateAt(counts.InnerLink, e.layer)
		}
	}
	for link := counts.InnerLink; link < len(p.Links); link++ {
		for _, a := range p.LinkAmounts(link) {
			if uint(a.Slot-1) < uint(len(f.rates)) && f.rates[a.Slot-1] != nil {
				score += a.Value * entropy.LogOf(rateAt(link, a.Slot-1))
			}
		}
	}
	return score
}
