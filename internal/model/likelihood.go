package model

import (
	"math"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
)

// Likelihood is a model at given parameters, with the memberships that it is conditioned on.
//
// Each factor is an exponential family, and its parameters θ are the Totals that
// it expects. So the gradient of the negative log-likelihood, in the natural
// parameters, is θ less the totals that the memberships give.
type Likelihood struct {
	*counts.Census
	factors []Factor
	// table is nil where there are too many blocks to score them all.
	table *scoreTable
	pool  *parallel.Pool
}

// Factor is one term of the likelihood.
type Factor interface {
	// refresh fits or draws what the factor has beside θ, given the present memberships.
	refresh(t counts.Totals, stream *random.Stream)
	// set conditions on θ, with each parameter off by its noise, in standard errors.
	set(theta, noise counts.Totals)
	// shift follows nodes that have moved since.
	shift(m *MassShifts)
	// appendRows adds the rows of the table whose sum is a node's score for every block.
	appendRows(rows []kernel.Term, node int32, p *counts.Profile) []kernel.Term
	// score is that for one block, where there is no table.
	score(node int32, p *counts.Profile, block int32) float64
	// measure appends the estimates that some totals give for a pair's parameters.
	measure(all []Measurement, t counts.Totals, pair int) []Measurement
}

// Measurement is an estimate of a natural parameter, with its precision were the memberships known.
type Measurement struct{ Estimate, Precision float64 }

// maxTableCells bounds the table over all block pairs: about 1,000 blocks of a bare undirected graph.
const maxTableCells = 1 << 21

// tableRoom lets layers, which multiply the table, take a few cells for each edge.
func tableRoom(g *graph.Graph) int {
	const cellsPerEdge, most = 16, 1 << 28
	return min(max(maxTableCells, cellsPerEdge*g.EdgeCount()*bulk.OneIf(g.Layers() != nil)), most)
}

// NewLikelihood starts from a partition. SetParameters must come before any score.
func NewLikelihood(g *graph.Graph, m Model, start Partition, pool *parallel.Pool) *Likelihood {
	return newLikelihood(g, m, start, tableRoom(g), pool)
}

func newLikelihood(g *graph.Graph, m Model, start Partition, maxCells int, pool *parallel.Pool) *Likelihood {
	evidence := m.evidence(g)
	l := newEmptyLikelihood(g, m, evidence, start, maxCells, pool)
	layers, layered := evidence.(*layering)
	l.factors = []Factor{newShareFactor(l)}
	switch {
	case layered:
		l.factors = append(l.factors, newLayerFactor(l, layers, m.Nested))
	case m.Structure == None:
	case m.Structure == Assortative:
		l.factors = append(l.factors, communityFactor{newRateFactor(l, jeffreys)})
	default:
		l.factors = append(l.factors, newRateFactor(l, goodTuring(l.Totals())))
	}
	if values, ok := m.Values.(family.Likelihood); ok {
		l.factors = append(l.factors, newValueFactor(l, values))
	}
	if m.Attributes != nil {
		l.factors = append(l.factors, newAttributeFactor(l, m.Attributes))
	}
	return l
}

func newEmptyLikelihood(g *graph.Graph, m Model, evidence family.Evidence, start Partition, maxCells int, pool *parallel.Pool) *Likelihood {
	net, blocks := counts.NewNetwork(g, evidence), start.Count
	l := &Likelihood{Census: counts.NewCensus(net, start.Blocks, blocks, m.censusRules(g), pool), pool: pool}
	if max(net.Layers, 1)*(ratePlanes+net.CellWidth)*blocks*blocks<<net.DirectionBits <= maxCells {
		l.table = newScoreTable(net, blocks)
	}
	return l
}

func (m Model) censusRules(g *graph.Graph) counts.CensusRules {
	return counts.CensusRules{ByDegree: m.Structure.CorrectsDegrees() && g.Layers() == nil, Bernoulli: m.Structure.Bernoulli(g), DiagonalFirst: m.Structure.CommunitiesOnly()}
}

// baseFactor ties a factor to its likelihood, and gives it the methods that it has no use for.
type baseFactor struct{ *Likelihood }

func (baseFactor) refresh(counts.Totals, *random.Stream)                           {}
func (baseFactor) shift(*MassShifts)                                               {}
func (baseFactor) measure(all []Measurement, _ counts.Totals, _ int) []Measurement { return all }

// Refresh redraws or refits the nuisance parameters, which are no part of θ:
// the degrees that each block holds, and the values' shared dispersion. t holds the present totals.
func (l *Likelihood) Refresh(t counts.Totals, stream *random.Stream) {
	for _, f := range l.factors {
		f.refresh(t, stream)
	}
}

// SetParameters conditions on θ. Unless it is empty, noise holds a standard
// normal number for each of θ's, which moves the parameter by as many standard errors.
func (l *Likelihood) SetParameters(theta, noise counts.Totals) {
	if noise.Numbers == nil {
		noise = theta.Empty(theta.Blocks, theta.Pairs())
	}
	for _, f := range l.factors {
		f.set(theta, noise)
	}
}

// Shift brings the term for absent edges up to date with moved nodes.
func (l *Likelihood) Shift(m *MassShifts) {
	if len(m.columns) > 0 {
		for _, f := range l.factors {
			f.shift(m)
		}
		m.reset()
	}
}

// TableCells is the size of the table that SetParameters fills, or 0 if ScoreAll may not be used.
func (l *Likelihood) TableCells() int {
	if l.table == nil {
		return 0
	}
	return len(l.table.cells)
}

// ScoreAll sets a node's log conditional probability of each block, up to a
// constant, and returns the highest. It overwrites rows.
func (l *Likelihood) ScoreAll(scores []float32, rows *[]kernel.Term, node int32, p *counts.Profile) float32 {
	all := (*rows)[:0]
	for _, f := range l.factors {
		all = f.appendRows(all, node, p)
	}
	*rows = all
	return kernel.Combine(scores, l.table.cells, all)
}

// Score is ScoreAll for one block of the node's side, where there is no table.
func (l *Likelihood) Score(node int32, p *counts.Profile, block int32) (score float64) {
	for _, f := range l.factors {
		score += f.score(node, p, block)
	}
	return score
}

// Measure appends the estimates that some totals give for a pair's parameters.
func (l *Likelihood) Measure(all []Measurement, t counts.Totals, pair int) []Measurement {
	for _, f := range l.factors {
		all = f.measure(all, t, pair)
	}
	return all
}

// pairOf returns the pair that a profile's link falls in, if its nodes are in the given block.
func (l *Likelihood) pairOf(p *counts.Profile, link int, block int32) counts.BlockPair {
	if link == counts.InnerLink {
		return counts.BlockPair{From: block, To: block}
	}
	return l.Net.PairAt(block, p.Links[link].Key)
}

// jitter moves the logarithm of a count by so many standard errors, and keeps the
// count's mean. It spares an empty one, which a draw would nearly always shut for good.
func jitter(noise, count float64) float64 {
	if count < 1 || noise == 0 {
		return 0
	}
	return (noise*math.Sqrt(count) - 0.5) / count
}

// MassShifts collects how much mass each column has gained in a round.
type MassShifts struct {
	gains   []float32
	listed  []bool
	columns []int32
	moves   []nodeMove
}

type nodeMove struct{ node, from, to int32 }

// NewMassShifts returns an empty collection.
func NewMassShifts(net *counts.Network, blocks int) MassShifts {
	return MassShifts{gains: make([]float32, blocks<<net.DirectionBits), listed: make([]bool, blocks<<net.DirectionBits)}
}

func (m *MassShifts) reset() {
	for _, column := range m.columns {
		m.gains[column], m.listed[column] = 0, false
	}
	m.columns, m.moves = m.columns[:0], m.moves[:0]
}

// AddMove notes a move that the likelihood's census is about to make.
func (m *MassShifts) AddMove(l *Likelihood, node, to int32) {
	ends, from := l.Net.Ends(node), int32(l.Labels[node])
	m.moves = append(m.moves, nodeMove{node, from, to})
	for direction := range l.Net.Directions() {
		// A node's own out-mass is what others' in-links run into.
		mass, seenAs := l.Mass(ends[direction]), direction^int(l.Net.DirectionBits)
		m.add(l.Net.Column(from, seenAs), -mass)
		m.add(l.Net.Column(to, seenAs), mass)
	}
}

func (m *MassShifts) add(column int32, gain float32) {
	if !m.listed[column] {
		m.listed[column] = true
		m.columns = append(m.columns, column)
	}
	m.gains[column] += gain
}
