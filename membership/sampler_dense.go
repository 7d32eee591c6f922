package membership

import (
	"math"

	"github.com/netfit/netfit/internal/kernel"
)

// maxDenseFloats bounds the tables over all block pairs: about 1,000 blocks of
// a bare undirected graph.
const maxDenseFloats = 1 << 21

const pairsPerTask = 2048

// blockScorer finds a node's log conditional probabilities, up to a constant.
type blockScorer interface {
	set(p *Parameters)
	// shift brings the absent-edge term up to date with moved nodes.
	shift(m *massShifts)
	// score fills the voter's offers and scores, and returns the top score.
	score(v *voter, node int32, p *profile) float32
}

func newBlockScorer(c *census) blockScorer {
	if blocks := len(c.sizes); (valuePlanes+c.net.width)*blocks*blocks<<c.net.shift > maxDenseFloats {
		return &sparseScorer{census: c}
	}
	return newDenseScorer(c)
}

// absence returns what one unit of exposure costs a pair, edge or no edge.
func (c *census) absence(logRate float64) float32 {
	rate := math.Exp(logRate)
	if c.bernoulli {
		return float32(math.Log1p(rate))
	}
	return float32(rate)
}

// loopExposure returns a node's exposure to itself.
func (c *census) loopExposure(p *profile) float32 {
	if c.bernoulli {
		return 0
	}
	if c.net.Directed {
		return c.massOf(p, 0) * c.massOf(p, 1)
	}
	return c.massOf(p, 0) * c.massOf(p, 0) / 2
}

// canJoin reports whether edges may run between two blocks.
func (c *census) canJoin(r, s int32) bool { return !c.net.bipartite() || c.sides[r] != c.sides[s] }

// A plane has a row over the blocks for each column of the network, and one
// more, the diagonal, for a node's links to itself.
const (
	edgePlane = iota
	absencePlane
	valuePlanes
)

// denseScorer scores all blocks at once, as a weighted sum of table rows.
type denseScorer struct {
	*census
	table    []float32
	stride   uint32
	plane    uint32 // floats in a plane
	diagonal int32  // the column of a node's links to itself
	// The offsets of the other rows. Fields sum the absence rows over all mass.
	fields, sideMasks, unlistedLogs [2]uint32
	unlistedRates                   [2][2]uint32 // by direction and far side
	priors, ones                    uint32
	terms                           []kernel.Term
	spare                           []float32
}

func newDenseScorer(c *census) *denseScorer {
	blocks := len(c.sizes)
	d := &denseScorer{census: c, stride: uint32(kernel.Pad(blocks)), diagonal: c.net.column(int32(blocks), 0)}
	d.plane = uint32(d.diagonal+1) * d.stride
	size := uint32(valuePlanes+c.net.width) * d.plane
	take := func(rows int) uint32 {
		size += uint32(rows) * d.stride
		return size - uint32(rows)*d.stride
	}
	for i := range 2 {
		d.fields[i], d.sideMasks[i], d.unlistedLogs[i] = take(1), take(1), take(1)
		d.unlistedRates[i] = [2]uint32{take(1), take(1)}
	}
	d.priors, d.ones = take(len(c.classes)/blocks), take(1)
	d.table, d.spare = make([]float32, size), make([]float32, d.stride)
	for r := range d.stride {
		d.row(d.ones)[r] = 1
		for side, mask := range d.sideMasks {
			if int(r) < blocks && int(c.sides[r]) != side {
				d.row(mask)[r] = impossible
			}
		}
		for priors := d.priors; priors < d.ones; priors += d.stride {
			d.row(priors)[r] = impossible // which the padding stays
		}
	}
	return d
}

func (d *denseScorer) row(offset uint32) []float32 { return d.table[offset:][:d.stride] }

func (d *denseScorer) at(plane int, column int32) uint32 {
	return uint32(plane)*d.plane + uint32(column)*d.stride
}

func (d *denseScorer) set(p *Parameters) {
	blocks := len(d.sizes)
	for class := range len(d.classes) / blocks {
		row := d.row(d.priors + uint32(class)*d.stride)
		for r, logPrior := range p.LogPriors[class*blocks:][:blocks] {
			row[r] = float32(logPrior)
		}
	}
	d.setValues(p)
	if d.structure == None {
		return
	}
	d.setUnlistedRates(p)
	d.pool.Chunks(len(p.LogRates), pairsPerTask, func(_, from, to int) {
		for number := from; number < to; number++ {
			d.setPair(edgePlane, d.index.Pairs[number], float32(p.LogRates[number]))
			d.setPair(absencePlane, d.index.Pairs[number], d.absence(p.LogRates[number]))
		}
	})
	d.copyDiagonal(edgePlane)
	d.copyDiagonal(absencePlane)
	for direction := range d.net.directions() {
		d.terms = d.terms[:0]
		for s, mass := range d.masses[direction^int(d.net.shift)] {
			d.terms = append(d.terms, kernel.Term{Offset: d.at(absencePlane, d.net.column(int32(s), direction)), Weight: float32(mass)})
		}
		kernel.Combine(d.row(d.fields[direction]), d.table, d.terms)
	}
}

func (d *denseScorer) setValues(p *Parameters) {
	d.pool.Run(d.net.width, func(_, i int) {
		for column := range d.diagonal {
			d.fill(d.at(valuePlanes+i, column), kernel.Term{Offset: d.ones, Weight: float32(p.UnlistedRow[i])})
		}
		for number := range len(p.ValueRows) / d.net.width {
			d.setPair(valuePlanes+i, d.index.Pairs[number], float32(p.ValueRows[number*d.net.width+i]))
		}
		d.copyDiagonal(valuePlanes + i)
	})
}

func (d *denseScorer) setUnlistedRates(p *Parameters) {
	for direction := range d.net.directions() {
		for r, logRate := range p.Unlisted[direction] {
			d.row(d.unlistedLogs[direction])[r] = float32(logRate)
			for side, rates := range d.unlistedRates[direction] {
				if !d.net.bipartite() || side != int(d.sides[r]) {
					d.row(rates)[r] = float32(math.Exp(logRate))
				}
			}
		}
		d.pool.Chunks(len(d.sizes), 64, func(_, from, to int) {
			for s := from; s < to; s++ {
				column, logRate := d.net.column(int32(s), direction), p.Unlisted[1-direction][s]
				d.fill(d.at(edgePlane, column), kernel.Term{Offset: d.unlistedLogs[direction], Weight: 1}, kernel.Term{Offset: d.ones, Weight: float32(logRate)})
				d.fill(d.at(absencePlane, column), kernel.Term{Offset: d.unlistedRates[direction][d.sides[s]], Weight: float32(math.Exp(logRate))})
			}
		})
	}
}

func (d *denseScorer) fill(offset uint32, terms ...kernel.Term) {
	kernel.Combine(d.row(offset), d.table, terms)
}

func (d *denseScorer) setPair(plane int, pair BlockPair, x float32) {
	d.table[d.at(plane, d.net.column(pair.To, 0))+uint32(pair.From)] = x
	d.table[d.at(plane, d.net.column(pair.From, int(d.net.shift)))+uint32(pair.To)] = x
}

func (d *denseScorer) copyDiagonal(plane int) {
	for r := range int32(len(d.sizes)) {
		d.row(d.at(plane, d.diagonal))[r] = d.row(d.at(plane, d.net.column(r, 0)))[r]
	}
}

func (d *denseScorer) shift(m *massShifts) {
	for direction := range d.net.directions() {
		d.terms = append(d.terms[:0], kernel.Term{Offset: d.fields[direction], Weight: 1})
		for _, column := range m.columns {
			if d.net.directionOf(column) == direction {
				d.terms = append(d.terms, kernel.Term{Offset: d.at(absencePlane, column), Weight: m.gains[column]})
			}
		}
		kernel.Combine(d.spare, d.table, d.terms)
		copy(d.row(d.fields[direction]), d.spare)
	}
}

func (d *denseScorer) score(v *voter, node int32, p *profile) float32 {
	v.terms = append(v.terms[:0], kernel.Term{Offset: d.priors + uint32(d.classOf(p.ends))*d.stride, Weight: 1})
	if d.net.bipartite() {
		v.terms = append(v.terms, kernel.Term{Offset: d.sideMasks[d.net.side(node)], Weight: 1})
	}
	if d.structure != None {
		v.terms = d.appendWiring(v.terms, p)
	}
	if d.net.width > 0 {
		v.terms = d.appendValues(v.terms, p)
	}
	return kernel.Combine(v.scores, d.table, v.terms)
}

func (d *denseScorer) appendWiring(terms []kernel.Term, p *profile) []kernel.Term {
	for direction := range d.net.directions() {
		// The field counts the node itself in its present block; the second term takes it out.
		mass, farMass := d.massOf(p, direction), d.massOf(p, direction^int(d.net.shift))
		terms = append(terms,
			kernel.Term{Offset: d.fields[direction], Weight: -mass},
			kernel.Term{Offset: d.at(absencePlane, p.links[homeLink+direction].key), Weight: mass * farMass})
	}
	if !d.bernoulli {
		terms = append(terms, kernel.Term{Offset: d.at(absencePlane, d.diagonal), Weight: -d.loopExposure(p)})
		if loops := p.links[innerLink].count; loops > 0 {
			terms = append(terms, kernel.Term{Offset: d.at(edgePlane, d.diagonal), Weight: float32(loops)})
		}
	}
	for _, l := range p.links[homeLink:] {
		if l.count > 0 {
			terms = append(terms, kernel.Term{Offset: d.at(edgePlane, l.key), Weight: float32(l.count)})
		}
	}
	return terms
}

func (d *denseScorer) appendValues(terms []kernel.Term, p *profile) []kernel.Term {
	for link, l := range p.links {
		if l.count == 0 {
			continue
		}
		if link == innerLink {
			l.key = d.diagonal
		}
		for _, a := range p.linkAmounts(link) {
			terms = append(terms, kernel.Term{Offset: d.at(valuePlanes+int(a.Slot), l.key), Weight: float32(a.Value)})
		}
	}
	return terms
}
