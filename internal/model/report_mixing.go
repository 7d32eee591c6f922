package model

import (
	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
)

// mixing holds the mean edge counts of block pairs, and what follows from them
// for affinities when the memberships are known.
type mixing struct {
	graph     *graph.Graph
	structure Structure
	*counts.PairCounts
	sides   []uint8
	masses  counts.Masses
	leaving [2]float64 // the outgoing mass of each side
	total   float64    // edges
	between float64    // edges between distinct blocks
}

// newMixing takes the blocks' sides from a draw of the memberships.
func newMixing(g *graph.Graph, structure Structure, draw []uint16, edges *counts.PairCounts, masses counts.Masses) *mixing {
	m := &mixing{graph: g, structure: structure, PairCounts: edges, masses: masses, sides: sidesOf(g, draw, len(masses.Out)), total: float64(g.EdgeCount())}
	m.between = m.total
	for r, side := range m.sides {
		m.leaving[side] += masses.Out[r]
		m.between -= m.Count(int32(r), int32(r))
	}
	return m
}

func sidesOf(g *graph.Graph, draw []uint16, blocks int) []uint8 {
	sides := make([]uint8, blocks)
	for _, block := range draw[g.SideCounts()[0]:] {
		sides[block] = 1
	}
	return sides
}

func (m *mixing) isTied(p counts.BlockPair) bool {
	return m.structure == Assortative && p.From != p.To
}

// covariance is that of two log affinities, by the delta method over
// independent Poisson counts. A log affinity is the logarithm of the pair's
// count, less those of its two margins, plus that of the total.
func (m *mixing) covariance(p, q counts.BlockPair) float64 {
	total := m.total
	if m.graph.Directed() {
		if m.sides[p.From] != m.sides[q.From] {
			return 0
		}
		total = max(m.leaving[m.sides[p.From]], 1)
	}
	if m.isTied(q) {
		p, q = q, p
	}
	if m.isTied(p) {
		return m.tiedCovariance(q, total)
	}
	covariance := -1 / total
	if p == q {
		covariance += 1 / leastCount(m.Count(p.From, p.To))
	}
	for _, a := range margins(p) {
		covariance -= m.endsIn(a, q) / m.mass(a)
		for _, b := range margins(q) {
			covariance += m.shared(a, b) / (m.mass(a) * m.mass(b))
		}
	}
	for _, b := range margins(q) {
		covariance -= m.endsIn(b, p) / m.mass(b)
	}
	return covariance
}

// tiedCovariance takes the log affinity between blocks as that of their share
// of the edges, which is exact for blocks of equal mass and errs wide otherwise.
func (m *mixing) tiedCovariance(q counts.BlockPair, total float64) float64 {
	between := leastCount(m.between)
	if m.isTied(q) {
		return 1/between - 1/total
	}
	covariance := 1 / total
	for _, b := range margins(q) {
		covariance -= (1 - m.endsIn(b, q)*m.Count(q.From, q.To)/m.mass(b)) / between
	}
	return covariance
}

// margin is a block's outgoing (0) or incoming (1) mass.
type margin struct {
	block int32
	end   int
}

func margins(p counts.BlockPair) [2]margin { return [2]margin{{p.From, 0}, {p.To, 1}} }

func (m *mixing) mass(a margin) float64 { return max(m.masses.End(a.end)[a.block], 1) }

// endsIn returns what one edge of a pair adds to a margin.
func (m *mixing) endsIn(a margin, p counts.BlockPair) (ends float64) {
	for _, b := range margins(p) {
		if b.block == a.block && (b.end == a.end || !m.graph.Directed()) {
			ends++
		}
	}
	return ends
}

// shared returns the covariance of two margins.
func (m *mixing) shared(a, b margin) (covariance float64) {
	if a.end > b.end {
		a, b = b, a
	}
	directed := m.graph.Directed()
	if a.block == b.block && (a.end == b.end || !directed) {
		covariance = m.mass(a)
	}
	if a.end != b.end || !directed {
		covariance += m.Count(a.block, b.block) * float64(1+bulk.OneIf(a.block == b.block && !directed))
	}
	return covariance
}
