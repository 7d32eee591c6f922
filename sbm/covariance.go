package sbm

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/membership"
)

// Covariance returns the covariance of the given elements of Pairs, for
// contrasts between them. It covers affinities, probabilities and, up to 100
// blocks, the first parameter of any value family but the categorical. Above
// 100 blocks, uncertain memberships widen the diagonal only.
func (r *Result) Covariance(rows ...int) (*mat.SymDense, error) {
	if err := r.checkCovariance(rows); err != nil {
		return nil, err
	}
	m := newMixing(r, membership.NewPairIndex(r.Blocks, r.Graph.Directed()))
	var edges []float64
	for i, p := range r.Pairs {
		if m.index.Add(int32(p.From), int32(p.To)) == len(edges) {
			edges = append(edges, r.Spread.Edges[i])
		}
	}
	m.setTotals(edges, r.Spread.Masses)
	covariance := mat.NewSymDense(len(rows), nil)
	for i, a := range rows {
		for j, b := range rows[:i+1] {
			covariance.SetSym(j, i, r.covariance(m, a, b))
		}
	}
	return covariance, nil
}

func (r *Result) checkCovariance(rows []int) error {
	s := &r.Spread
	if len(rows) == 0 {
		return errors.New("a covariance needs at least one parameter")
	}
	if len(s.Edges) != len(r.Pairs) || len(s.Masses[0]) != r.Blocks || len(s.Masses[1]) != r.Blocks || len(r.Draws) == 0 {
		return errors.New("the result holds no covariance")
	}
	for _, row := range rows {
		if row < 0 || row >= len(r.Pairs) {
			return fmt.Errorf("there is no parameter %d among the %d of the pairs", row, len(r.Pairs))
		}
		if name := r.Pairs[row].Parameter; name != affinityName && name != probabilityName && len(s.deviations(row)) == 0 {
			return fmt.Errorf("the result holds no covariance for the parameter %q", name)
		}
	}
	return nil
}

func (s *Spread) deviations(row int) []float32 {
	if row >= len(s.Deviations) {
		return nil
	}
	return s.Deviations[row]
}

func (r *Result) covariance(m *mixing, a, b int) float64 {
	x, y := r.Pairs[a], r.Pairs[b]
	p, q := membership.BlockPair{From: int32(x.From), To: int32(x.To)}, membership.BlockPair{From: int32(y.From), To: int32(y.To)}
	affinities := x.Parameter == affinityName && y.Parameter == affinityName
	if a == b || affinities && m.isTied(p) && m.isTied(q) {
		return x.SE * x.SE
	}
	covariance, first, second := 0.0, r.Spread.deviations(a), r.Spread.deviations(b)
	for i := range min(len(first), len(second)) {
		covariance += float64(first[i]) * float64(second[i]) * x.SE * y.SE
	}
	if affinities {
		covariance += m.covariance(p, q) * x.Value * y.Value
	}
	return covariance
}

// mixing holds the mean edge counts of block pairs, and what follows from them
// for affinities when the memberships are known.
type mixing struct {
	graph     *graph.Graph
	structure Structure
	index     *membership.PairIndex
	sides     []uint8
	edges     []float64
	masses    [2][]float64
	leaving   [2]float64 // the outgoing mass of each side
	between   float64    // edges between distinct blocks
}

func newMixing(r *Result, index *membership.PairIndex) *mixing {
	m := &mixing{graph: r.Graph, structure: r.Options.Structure, index: index, sides: make([]uint8, r.Blocks)}
	for _, block := range r.Draws[0][r.Graph.SideCounts()[0]:] {
		m.sides[block] = 1
	}
	return m
}

func (m *mixing) setTotals(edges []float64, masses [2][]float64) {
	m.edges, m.masses, m.between = edges, masses, float64(m.graph.EdgeCount())
	for r, side := range m.sides {
		m.leaving[side] += masses[0][r]
		m.between -= m.count(int32(r), int32(r))
	}
}

func (m *mixing) count(from, to int32) float64 {
	if number := m.index.Find(from, to); number >= 0 {
		return m.edges[number]
	}
	return 0
}

func (m *mixing) isTied(p membership.BlockPair) bool {
	return m.structure == Assortative && p.From != p.To
}

// orderedShare is 1/2 where each pair of nodes is counted from both ends.
func (m *mixing) orderedShare(p membership.BlockPair) float64 {
	if p.From == p.To && !m.graph.Directed() {
		return 0.5
	}
	return 1
}

// expected returns a pair's edges if blocks of the given masses mixed at random.
func (m *mixing) expected(p membership.BlockPair, masses [2][]float64) float64 {
	return max(masses[0][p.From], 1) * max(masses[1][p.To], 1) / max(m.leaving[m.sides[p.From]], 1) * m.orderedShare(p)
}

// covariance is that of two log affinities, by the delta method over
// independent Poisson counts. A log affinity is the logarithm of the pair's
// count, less those of its two margins, plus that of the total.
func (m *mixing) covariance(p, q membership.BlockPair) float64 {
	total := float64(m.graph.EdgeCount())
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
		covariance += 1 / leastCount(m.count(p.From, p.To))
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
func (m *mixing) tiedCovariance(q membership.BlockPair, total float64) float64 {
	between := leastCount(m.between)
	if m.isTied(q) {
		return 1/between - 1/total
	}
	covariance := 1 / total
	for _, b := range margins(q) {
		covariance -= (1 - m.endsIn(b, q)*m.count(q.From, q.To)/m.mass(b)) / between
	}
	return covariance
}

// margin is a block's outgoing (0) or incoming (1) mass.
type margin struct {
	block int32
	end   int
}

func margins(p membership.BlockPair) [2]margin { return [2]margin{{p.From, 0}, {p.To, 1}} }

func (m *mixing) mass(a margin) float64 { return max(m.masses[a.end][a.block], 1) }

// endsIn returns what one edge of a pair adds to a margin.
func (m *mixing) endsIn(a margin, p membership.BlockPair) (ends float64) {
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
		covariance += m.count(a.block, b.block) / m.orderedShare(membership.BlockPair{From: a.block, To: b.block})
	}
	return covariance
}
