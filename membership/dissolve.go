package membership

import (
	"cmp"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
)

// dissolveSmallest tries to share out the nodes of the smallest blocks among the
// others. Such a block may hold strays from everywhere, which no merge suits and
// of which none gains by leaving alone.
func (s *searcher) dissolveSmallest() {
	// The work is bounded by a share of the graph's edge ends, past the first few blocks if they are small.
	const endsShare, firstFew = 0.02, 2
	if s.target != (target{}) || !s.screenable() {
		return
	}
	byBlock, order := groupByLabel(s.labels, len(s.blocks), s.pool), bulk.Indices(len(s.blocks))
	ends := func(r int32) float64 { return float64(s.blocks[r].ends[0]) + float64(s.blocks[r].ends[1]) }
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(ends(a), ends(b)) })
	budget := endsShare * 2 * float64(s.edges)
	for i, r := range order {
		if budget -= ends(r); budget < 0 && (i >= firstFew || ends(r) > float64(s.edges/len(order))) || s.stopped() {
			break
		}
		// A block that has taken in strays has other members by now.
		if members := byBlock.members(r); !s.blocks[r].pinned && len(members) == int(s.blocks[r].size) {
			s.dissolve(r, members)
		}
	}
	s.newMerger().finish()
}

// dissolve moves each member to its best other block, and back if that does not pay.
func (s *searcher) dissolve(r int32, members []int32) {
	s.refreshScreen()
	const natsPerStray = 4 // about the most that one loses by leaving alone
	w, hopeless, total := s.workers[0], 2*s.blockPrice(), 0.0
	for i, node := range members {
		p := w.gather(node, s.labels)
		scores := w.scores[:s.screen.stride]
		s.screen.score(p, s.blocks[r].side, scores, w.terms)
		w.reset(0)
		s.offerAll(w, r, scores, 2)
		to, cost := s.cheapest(w, p, r, noise{gumbels: s.gumbels})
		if total += cost; total > hopeless+natsPerStray*float64(i) || i == len(members)-1 && total > -smallestGain {
			for _, moved := range members[:i] {
				s.move(w.gather(moved, s.labels), int32(s.labels[moved]), r)
				s.labels[moved] = uint16(r)
			}
			return
		}
		s.move(p, r, to)
		s.labels[node], s.flags[node] = uint16(to), awake
	}
}

// cheapest returns the shortlisted block for which a move's cost less its noise is lowest, and that cost.
func (s *searcher) cheapest(w *worker, p *profile, from int32, n noise) (best int32, cost float64) {
	best, cost = from, math.Inf(1)
	leave, lowest := s.leaveCost(p, from, w.sums), cost
	for _, to := range w.listed() {
		if c := leave + s.joinCost(p, from, to, w.sums); c-float64(n.at(to)) < lowest {
			best, cost, lowest = to, c, c-float64(n.at(to))
		}
	}
	return best, cost
}
