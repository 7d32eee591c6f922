package membership

import "math"

// merger merges blocks in the totals at once, and in the labels when it finishes.
type merger struct {
	*searcher
	into []int32
}

func (s *searcher) newMerger() *merger {
	m := &merger{s, make([]int32, len(s.blocks))}
	for r := range m.into {
		m.into[r] = int32(r)
	}
	return m
}

func (m *merger) merge(p *profile, from, to int32) {
	m.blocks[to].pinned = m.blocks[to].pinned || m.blocks[from].pinned
	m.blocks[to].failures = max(m.blocks[to].failures, m.blocks[from].failures)
	churn := m.blocks[to].churn
	m.move(p, from, to)
	m.blocks[to].churn = churn
	m.into[from] = to
}

func (m *merger) heir(r int32) int32 {
	for m.into[r] != r {
		m.into[r] = m.into[m.into[r]]
		r = m.into[r]
	}
	return r
}

func (m *merger) finish() {
	if m.occupied == len(m.blocks) {
		return
	}
	for r := range m.into {
		m.into[r] = m.heir(int32(r))
	}
	m.spare, m.state = m.pairStorage, m.compacted(m.into, m.spare, m.workers, m.pool)
}

type merge struct {
	from, to int32
	cost     float64
}

// mergeOnce makes the merges that pay, or that a fixed number of blocks
// demands, best first. It stops at a third of the blocks, after which the
// partners are worth choosing again. It returns the number of merges.
func (s *searcher) mergeOnce() (merges int) {
	if s.occupied < 2 {
		return 0
	}
	candidates := s.bestMerges()
	s.overcut = s.target != target{} && candidates[0].cost < 0
	m, w := s.newMerger(), s.workers[0]
	limit, counts := max(1, s.occupied*35/100), s.sideCounts()
	changed := make([]bool, len(s.blocks))
	for i, c := range candidates {
		from, to := m.heir(c.from), m.heir(c.to)
		side := s.blocks[from].side
		forced := s.target.surplus(counts)[side] > 0
		if merges == limit || math.IsInf(c.cost, 1) {
			break
		}
		if !s.mayMerge(from, to) || !forced && (c.cost > 0 || s.target.binds(side)) {
			continue
		}
		p := s.blockProfile(from, w.gatherer)
		cost := s.moveCost(w, p, from, to)
		// A merge whose blocks have grown must still be among the best.
		rival := candidates[min(i+limit-merges, len(candidates)-1)].cost
		if (changed[from] || changed[to]) && cost > rival || !forced && cost > -smallestGain {
			continue
		}
		m.merge(p, from, to)
		changed[to] = true
		counts[side]--
		merges++
	}
	if merges > 0 {
		wake := make([]bool, len(changed))
		for r := range wake {
			wake[r] = changed[m.heir(int32(r))]
		}
		for node, r := range s.labels {
			s.flags[node].wakeIf(wake[r])
		}
	}
	m.finish()
	return merges
}
