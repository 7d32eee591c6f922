package model

import "github.com/netfit/netfit/internal/model/counts"

// attributeTerm gives the nodes' attributes. With n_v of a block's n observations at
// level v, whose share overall is p_v, that is ln α^(n) − Σ_v ln (α p_v)^(n_v) in rising
// powers. What they take without blocks is subtracted, so the term is the blocks' saving, negated.
type attributeTerm struct{ baseTerm }

// traitsOf holds a block's counts by key.
func (st *State) traitsOf(r int32) []int32 {
	return st.traitCounts[int(r)*st.Traits.Keys:][:st.Traits.Keys]
}

func (t attributeTerm) length() (nats float64) {
	for r := range int32(len(t.Blocks)) {
		for key, count := range t.traitsOf(r) {
			if count > 0 {
				nats += t.Attributes.cost(int32(key), 0, count)
			}
		}
	}
	return nats - t.Attributes.unaided
}

func (t attributeTerm) leaveCost(m *Move) (nats float64) {
	held := t.traitsOf(m.from)
	for _, own := range m.Traits {
		nats -= t.Attributes.cost(own.Key, held[own.Key]-own.Count, own.Count)
	}
	return nats
}

func (t attributeTerm) joinCost(m *Move) (nats float64) {
	held := t.traitsOf(m.to)
	for _, own := range m.Traits {
		nats += t.Attributes.cost(own.Key, held[own.Key], own.Count)
	}
	return nats
}

func (t attributeTerm) addBlockSlopes(s *Slopes, r int32) {
	for key, count := range t.traitsOf(r) {
		s.row(s.traitRow + key)[r] = float32(t.Attributes.LogWeight(int32(key), float64(count)))
	}
}

// traitAdvantage is how much a set's own attributes raise its own block's slopes.
func (st *State) traitAdvantage(p *counts.Profile, home int32) (nats float64) {
	held := st.traitsOf(home)
	for _, own := range p.Traits {
		nats += st.Attributes.ownWeight(own, held[own.Key])
	}
	return nats
}

// ownWeight is how much higher some observations score in a block for being among those that it holds.
func (m *Attributes) ownWeight(own counts.Tally, held int32) float64 {
	return float64(own.Count) * (m.LogWeight(own.Key, float64(held)) - m.LogWeight(own.Key, float64(held-own.Count)))
}
