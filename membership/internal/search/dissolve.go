package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
)

// dissolveSmallest tries to share out the nodes of the smallest blocks among the
// others. Such a block may hold strays from everywhere, which no merge suits and
// of which none gains by leaving alone.
func (s *searcher) dissolveSmallest() {
	// The work is bounded by a share of the graph's edge ends, past the first few blocks if they are small.
	const endsShare, firstFew = 0.02, 2
	if s.target != (target{}) || !s.HasSlopes() {
		return
	}
	byBlock, order := bulk.GroupByLabel(s.Labels, len(s.Blocks), s.pool), bulk.Indices(len(s.Blocks))
	ends := func(r int32) float64 { return float64(s.Blocks[r].Ends[0]) + float64(s.Blocks[r].Ends[1]) }
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(ends(a), ends(b)) })
	budget := endsShare * 2 * float64(s.EdgeCount)
	for i, r := range order {
		if budget -= ends(r); budget < 0 && (i >= firstFew || ends(r) > float64(s.EdgeCount/len(order))) || s.stopped() {
			break
		}
		// A block that has taken in strays has other members by now.
		if members := byBlock.Members(r); !s.Blocks[r].Pinned && len(members) == int(s.Blocks[r].Size) {
			s.dissolve(r, members)
		}
	}
	s.newMerger().finish()
}

// dissolve moves each member to its best other block, and back if that does not pay.
func (s *searcher) dissolve(r int32, members []int32) {
	s.refreshScreen()
	const natsPerStray = 4 // about the most that one loses by leaving alone
	w, hopeless, total := s.workers[0], 2*s.BlockPrice(), 0.0
	for i, node := range members {
		p := w.Gather(node, s.Labels)
		scores := w.scores[:s.slopes.Stride]
		s.slopes.Score(p, s.Blocks[r].Side, scores, w.terms)
		w.reset(0)
		s.offerAll(w, r, scores, 2)
		to, cost := s.cheapest(w, p, r, noise{gumbels: s.gumbels})
		if total += cost; total > hopeless+natsPerStray*float64(i) || i == len(members)-1 && total > -smallestGain {
			for _, moved := range members[:i] {
				s.Move(w.Gather(moved, s.Labels), int32(s.Labels[moved]), r)
				s.Labels[moved] = uint16(r)
			}
			return
		}
		s.Move(p, r, to)
		s.Labels[node], s.flags[node] = uint16(to), awake
	}
}

// cheapest returns the shortlisted block for which a move's cost less its noise is lowest, and that cost.
func (s *searcher) cheapest(w *worker, p *counts.Profile, from int32, n noise) (best int32, cost float64) {
	best, cost = from, math.Inf(1)
	leave, lowest := s.LeaveCost(w.move, p, from), cost
	for _, to := range w.listed() {
		if c := leave + s.JoinCost(w.move, to); c-float64(n.at(to)) < lowest {
			best, cost, lowest = to, c, c-float64(n.at(to))
		}
	}
	return best, cost
}
