package search

import (
	"math"

	"github.com/netfit/netfit/internal/model/counts"
)

// mergeBatch merges blocks in the totals at once, and in the labels when it finishes.
type mergeBatch struct {
	*level
	into []int32
}

func (s *level) newMergeBatch() *mergeBatch {
	m := &mergeBatch{s, make([]int32, len(s.Blocks))}
	for r := range m.into {
		m.into[r] = int32(r)
	}
	return m
}

func (m *mergeBatch) merge(p *counts.Profile, from, to int32) {
	m.Blocks[to].Pinned = m.Blocks[to].Pinned || m.Blocks[from].Pinned
	m.Blocks[to].Failures = max(m.Blocks[to].Failures, m.Blocks[from].Failures)
	m.Move(p, from, to)
	m.Blocks[to].Churn = 0
	m.into[from] = to
}

func (m *mergeBatch) heir(r int32) int32 {
	for m.into[r] != r {
		m.into[r] = m.into[m.into[r]]
		r = m.into[r]
	}
	return r
}

func (m *mergeBatch) finish() {
	if m.Occupied == len(m.Blocks) {
		return
	}
	for r := range m.into {
		m.into[r] = m.heir(int32(r))
	}
	m.spare, m.State = m.MatrixStorage, m.Compacted(m.into, m.spare, m.gatherers, m.pool)
}

// merger chooses merges.
type merger struct {
	*level
	roots []float32 // see fillRoots
}

type merge struct {
	from, to int32
	cost     float64
}

// mergeBest makes the merges that pay, or that a fixed number of blocks
// demands, best first. It stops at a share of the blocks, after which the
// partners are worth choosing again. It returns the number of merges.
func (s *merger) mergeBest() (merges int) {
	const share = 0.35
	if s.Occupied < 2 || s.stopped() && !s.hasSurplus() {
		return 0
	}
	candidates := s.bestMerges()
	m, w := s.newMergeBatch(), s.workers[0]
	limit, counts := max(1, int(share*float64(s.Occupied))), s.sideCounts()
	changed := make([]bool, len(s.Blocks))
	for i, c := range candidates {
		from, to := m.heir(c.from), m.heir(c.to)
		side := s.Blocks[from].Side
		forced := s.target.surplus(counts)[side] > 0
		if merges == limit || math.IsInf(c.cost, 1) {
			break
		}
		if !s.mayMerge(from, to) || !forced && (c.cost > 0 || !s.target.canSpare(counts, side)) {
			continue
		}
		p := s.BlockProfile(from, w.Gatherer)
		cost := s.MoveCost(w.move, p, from, to)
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
		for node, r := range s.Labels {
			s.waits[node].wakeIf(wake[r])
		}
	}
	m.finish()
	return merges
}
