package search

import (
	"math"
	"slices"

	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/random"
)

// shortlist keeps the few blocks with the highest scores of those offered.
type shortlist struct {
	blocks       [12]int32
	merits       [12]float32
	count, limit int
	sealed       int // entries that later offers cannot displace
}

func (l *shortlist) reset(limit int) { l.count, l.sealed, l.limit = 0, 0, limit }

// extend keeps the entries so far, and makes room for more.
func (l *shortlist) extend(more int) { l.sealed, l.limit = l.count, l.count+more }

func (l *shortlist) listed() []int32 { return l.blocks[:l.count] }

func (l *shortlist) offer(block int32, merit float32) {
	if l.count == l.limit && merit <= l.merits[l.count-1] || slices.Contains(l.listed(), block) {
		return
	}
	l.count = min(l.count+1, l.limit)
	i := l.count - 1
	for ; i > l.sealed && merit > l.merits[i-1]; i-- {
		l.blocks[i], l.merits[i] = l.blocks[i-1], l.merits[i-1]
	}
	l.blocks[i], l.merits[i] = block, merit
}

func (l *shortlist) dropBelow(merit float32) {
	for l.count > 0 && l.merits[l.count-1] < merit {
		l.count--
	}
}

// The slopes may be out by slopeError nats for each node of a set. For one node without values, errorPerEnd for each edge end is the usual bound.
const slopeError, errorPerEnd = 1.5, 0.05

// nominate shortlists the blocks to which a set's move is worth scoring exactly.
// It reports whether the slopes show any block close to home, even one that the noise now rules out.
func (s *level) nominate(w *worker, p *counts.Profile, members []int32, n noise, stream *random.Stream) (inDoubt bool) {
	from := int32(s.Labels[members[0]])
	w.reset(0)
	if !s.HasSlopes() {
		s.nominateLinked(w, p, 3)
		if !s.isCommunity(from) {
			s.nominateAlike(w, members, 2, stream)
		}
		return false
	}
	w.extend(2)
	scores := w.scores[:s.slopes.Stride]
	top := s.slopes.Score(p, s.Blocks[from].Side, scores, w.terms)
	home := scores[from]
	if top == home {
		home -= s.HomeAdvantage(p, from)
		top = home
	}
	floor := top - slopeError*float32(p.Size) - 2*n.temperature // noise may add a few temperatures
	scores[from] = model.Barred
	for _, to := range kernel.Above(w.indices, scores, max(floor, model.Barred/2)) {
		if s.Blocks[to].Size > 0 {
			w.offer(to, scores[to]+n.at(to))
		}
	}
	if inDoubt = w.count > 0; inDoubt && p.Size == 1 && s.Width == 0 {
		w.dropBelow(max(w.merits[0], home+n.at(from)) - errorPerEnd*float32(p.Ends[0]+p.Ends[1]))
	}
	return inDoubt
}

// nominateLinked adds the blocks with which the set has most edges.
func (s *level) nominateLinked(w *worker, p *counts.Profile, count int) {
	if s.Bipartite() {
		return
	}
	w.extend(count)
	for _, l := range p.Links[counts.AwayLinks:] {
		to := s.BlockOf(l.Key)
		b := &s.Blocks[to]
		w.offer(to, float32(l.Count)+1/float32(2+b.Ends[0])) // ties go to the smaller block
	}
}

// nominateAlike adds the blocks of nodes that share a neighbour with the set.
func (s *level) nominateAlike(w *worker, members []int32, count int, stream *random.Stream) {
	w.extend(count)
	from := s.Labels[members[0]]
	for range count {
		node := members[stream.IntN(len(members))]
		for range 2 {
			if neighbours := s.Of(int(node)); len(neighbours) > 0 {
				node = neighbours[stream.IntN(len(neighbours))]
			} else {
				node = int32(stream.IntN(s.NodeCount))
			}
		}
		if to := s.Labels[node]; to != from && s.Blocks[to].Side == s.Blocks[from].Side {
			w.offer(int32(to), 0)
		}
	}
}

// nominateAny adds the smallest of some random blocks, for a block that shares no neighbours.
func (s *level) nominateAny(w *worker, from int32, count int, stream *random.Stream) {
	w.extend(count)
	for range 8 * count {
		if to := int32(stream.IntN(len(s.Blocks))); s.mayMerge(from, to) {
			w.offer(to, -float32(s.Blocks[to].Size))
		}
	}
}

// cheapest returns the shortlisted block for which a move's cost less its noise is lowest, and that cost.
func (s *level) cheapest(w *worker, p *counts.Profile, from int32, n noise) (best int32, cost float64) {
	best, cost = from, math.Inf(1)
	leave, lowest := s.LeaveCost(w.move, p, from), cost
	for _, to := range w.listed() {
		if c := leave + s.JoinCost(w.move, to); c-float64(n.at(to)) < lowest {
			best, cost, lowest = to, c, c-float64(n.at(to))
		}
	}
	return best, cost
}
