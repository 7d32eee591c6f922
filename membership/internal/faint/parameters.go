package faint

import (
	"math"
	"slices"

	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
)

// priorEdges is added to every pair's count, so that no affinity is zero.
const priorEdges = 0.01

// parameters are a block model in which runs u and v, of blocks r and s, expect
// weight(u)·weight(v)·affinity[r][s]/ends edges. Arrays of two hold one entry for
// each run of a node: outgoing then incoming, or only the first if undirected.
type parameters struct {
	*simpleGraph
	// counts holds the number of blocks on each side, and blocks their sum.
	counts        []int
	blocks, width int
	plain         bool
	// table[d][s·width + r] is the affinity of block r for a neighbour, in run d, of block s.
	// Its padding is 1, which can be divided by.
	table [2][]float32
	// shares holds each side's prior over the blocks.
	shares [][]float64
	totals
	// fields holds the edges that a unit of a run's weight expects, in each block.
	fields [2][]float64
	// attributes may be nil. Otherwise traits[key·blocks + r] totals a block's counts.
	attributes *model.Attributes
	traits     []float64
}

// totals are sums over the memberships. All lie in numbers.
type totals struct {
	numbers []float64
	// mass and sizes total the weights and the memberships in each block.
	mass  [2][]float64
	sizes []float64
	// pairs[r·blocks + s] totals the edges from r to s.
	pairs []float64
}

func newTotals(k int) totals {
	all := parallel.Private[float64]((3 + k) * k)
	return totals{numbers: all, mass: [2][]float64{all[:k], all[k : 2*k]}, sizes: all[2*k : 3*k], pairs: all[3*k:]}
}

func newParameters(w *simpleGraph, counts []int, m model.Model) parameters {
	p := parameters{simpleGraph: w, counts: counts, blocks: sum(counts), plain: !m.Structure.CorrectsDegrees(), attributes: m.Attributes}
	if m.Attributes != nil {
		p.traits = make([]float64, m.Attributes.Keys*p.blocks)
	}
	p.width, p.totals = kernel.Pad(p.blocks), newTotals(p.blocks)
	for d := range p.table {
		p.table[d], p.fields[d] = slices.Repeat([]float32{1}, p.blocks*p.width), make([]float64, p.blocks)
	}
	for range counts {
		p.shares = append(p.shares, make([]float64, p.blocks))
	}
	return p
}

func (p *parameters) runs() int { return 1 << p.Shift() }

// ends is the total weight of one kind of run.
func (p *parameters) ends() float64 { return float64(len(p.Neighbours) >> p.Shift()) }

func (p *parameters) weight(run int) float64 {
	if p.plain {
		return p.ends() / float64(p.nodes)
	}
	return float64(p.Starts[run+1] - p.Starts[run])
}

func (p *parameters) side(node int) int {
	if node < p.sides[0][1] {
		return 0
	}
	return 1
}

func (p *parameters) sideOfBlock(block int) int { return min(block/p.counts[0], 1) }

// addMember adds an amount of a node to a block's totals.
func (p *parameters) addMember(t *totals, node, block int, amount float64) {
	t.sizes[block] += amount
	for d := range p.runs() {
		t.mass[d][block] += amount * p.weight(node<<p.Shift()+d)
	}
}

// addTraits does so for its attributes, whose totals are too many for each task to have its own.
func (p *parameters) addTraits(node, block int, amount float64) {
	for _, own := range p.traitsOf(node) {
		p.traits[int(own.Key)*p.blocks+block] += amount * float64(own.Count)
	}
}

func (p *parameters) traitsOf(node int) []counts.Tally {
	if p.attributes == nil {
		return nil
	}
	return p.attributes.TraitsOf(int32(node))
}

// edgesOf counts a pair's edges, with the prior's.
func (p *parameters) edgesOf(pair counts.BlockPair) float64 {
	r, s := int(pair.From), int(pair.To)
	if p.Directed || r == s {
		return priorEdges + p.pairs[r*p.blocks+s]
	}
	return priorEdges + p.pairs[r*p.blocks+s] + p.pairs[s*p.blocks+r]
}

// maximise sets the parameters that best fit the totals.
func (p *parameters) maximise() {
	masses := counts.Masses{Out: p.mass[0], In: p.mass[p.Shift()], Directed: p.Directed}
	for r := range p.blocks {
		for s := range p.blocks {
			pair := counts.BlockPair{From: int32(r), To: int32(s)}
			affinity := float32(p.edgesOf(pair) * p.ends() / (masses.Exposure(pair) + 1))
			p.table[0][s*p.width+r], p.table[1][r*p.width+s] = affinity, affinity
		}
	}
	first := 0
	for side, span := range p.sides {
		for r := first; r < first+p.counts[side]; r++ {
			p.shares[side][r] = (p.sizes[r] + 1) / float64(span[1]-span[0]+p.counts[side])
		}
		first += p.counts[side]
	}
}

// setFields brings the fields up to date with the masses.
func (p *parameters) setFields() {
	for d, field := range p.fields[:p.runs()] {
		clear(field)
		for s, mass := range p.mass[d^int(p.Shift())] {
			for r := range field {
				field[r] += mass / p.ends() * float64(p.table[d][s*p.width+r])
			}
		}
	}
}

// expect fills field with the number of edges that a node would expect in each
// block. Absent edges enter the likelihood only through it.
func (p *parameters) expect(field []float64, node int) {
	clear(field)
	for d := range p.runs() {
		weight := p.weight(node<<p.Shift() + d)
		for r, perUnit := range p.fields[d] {
			field[r] += weight * perUnit
		}
	}
}

// penalty is the Bayesian information criterion's price for the parameters, in nats.
// Each of them is learnt from its own share of the edges.
func (p *parameters) penalty() float64 {
	pairs := p.blocks * (p.blocks + 1) / 2
	switch {
	case len(p.counts) == 2:
		pairs = p.counts[0] * p.counts[1] * p.runs()
	case p.Directed:
		pairs = p.blocks * p.blocks
	}
	return float64(pairs+p.blocks) / 2 * math.Log1p(float64(p.edges())/float64(pairs))
}
