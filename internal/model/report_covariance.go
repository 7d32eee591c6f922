package model

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/counts"
)

// Spread holds what the covariance of a fit's pair estimates needs.
type Spread struct {
	// Edges holds the posterior mean of the edges behind each estimate.
	Edges []float64
	// Masses holds the mean of each block's outgoing and incoming edge ends,
	// where degrees are corrected for.
	Masses [2][]float64
	// Deviations says how each estimate moves with the memberships, sweep
	// by sweep. The dot product of two is the correlation that this gives them.
	// It is empty above 100 blocks, and for a value parameter without a covariance.
	Deviations [][]float32
}

func (s *Spread) deviations(row int) []float32 {
	if row >= len(s.Deviations) {
		return nil
	}
	return s.Deviations[row]
}

// Covariance returns that of some rows among a fit's pair estimates, given one of its draws.
func (s *Spread) Covariance(g *graph.Graph, structure Structure, draw []uint16, pairs []PairEstimate, rows []int) (*mat.SymDense, error) {
	edges := counts.NewPairCounts(len(s.Masses[0]), g.Directed())
	for i, p := range pairs {
		if edges.Find(int32(p.From), int32(p.To)) < 0 {
			edges.Increase(int32(p.From), int32(p.To), s.Edges[i])
		}
	}
	m := newMixing(g, structure, draw, edges, counts.Masses{Out: s.Masses[0], In: s.Masses[1], Directed: g.Directed()})
	covariance := mat.NewSymDense(len(rows), nil)
	for i, a := range rows {
		if a < 0 || a >= len(pairs) {
			return nil, fmt.Errorf("there is no parameter %d among the %d of the pairs", a, len(pairs))
		}
		if !pairs[a].IsRate() && len(s.deviations(a)) == 0 {
			return nil, fmt.Errorf("the result holds no covariance for the parameter %q", pairs[a].Parameter)
		}
		for j, b := range rows[:i+1] {
			covariance.SetSym(j, i, s.covariance(m, pairs, a, b))
		}
	}
	return covariance, nil
}

func (s *Spread) covariance(m *mixing, pairs []PairEstimate, a, b int) float64 {
	x, y := pairs[a], pairs[b]
	p, q := counts.BlockPair{From: int32(x.From), To: int32(x.To)}, counts.BlockPair{From: int32(y.From), To: int32(y.To)}
	affinities := x.Parameter == affinityName && y.Parameter == affinityName
	if a == b || affinities && m.isTied(p) && m.isTied(q) {
		return x.SE * x.SE
	}
	covariance, first, second := 0.0, s.deviations(a), s.deviations(b)
	for i := range min(len(first), len(second)) {
		covariance += float64(first[i]) * float64(second[i]) * x.SE * y.SE
	}
	if affinities {
		covariance += m.covariance(p, q) * x.Value * y.Value
	}
	return covariance
}
