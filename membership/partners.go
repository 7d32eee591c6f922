package membership

import (
	"cmp"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
)

// bestMerges returns each block's best merge, the best first.
func (s *searcher) bestMerges() []merge {
	var byBlock grouping
	if s.screenable() {
		s.fillRoots()
		if s.values != nil {
			s.screened = nil
			s.refreshScreen()
		}
	} else {
		byBlock = groupByLabel(s.labels, len(s.blocks), s.pool)
	}
	stream, merges := s.nextStream(), make([]merge, len(s.blocks))
	s.pool.Chunks(len(s.blocks), 8, func(worker, first, end int) {
		w := s.workers[worker]
		for from := int32(first); from < int32(end); from++ {
			best := &merges[from]
			*best = merge{from, from, math.Inf(1)}
			if s.blocks[from].size == 0 {
				continue
			}
			p := s.blockProfile(from, w.gatherer)
			w.reset(0)
			s.nominateLinked(w, p, 1)
			if s.screenable() {
				s.nominateSimilar(w, p, from, 3)
			} else {
				stream := stream.Fork(uint64(from))
				s.nominateLinked(w, p, 2)
				s.nominateAlike(w, byBlock.members(from), 4, &stream)
				s.nominateAny(w, from, 2, &stream)
			}
			leave := s.leaveCost(p, from, w.sums)
			for _, to := range w.listed() {
				if cost := leave + s.joinCost(p, from, to, w.sums); cost < best.cost && s.mayMerge(from, to) {
					best.to, best.cost = to, cost
				}
			}
		}
	})
	slices.SortStableFunc(merges, func(a, b merge) int { return cmp.Compare(a.cost, b.cost) })
	return merges
}

// fillRoots tabulates the square roots of the counts that merges add up: a row
// for each column and degree class, and one for the blocks' edge ends.
func (s *searcher) fillRoots() {
	stride, columns := kernel.Pad(len(s.blocks)), len(s.blocks)<<s.shift
	s.roots = bulk.Resized(s.roots, (columns+s.classes+1)*stride)
	clear(s.roots)
	s.pool.Chunks(len(s.blocks), 16, func(_, first, end int) {
		for r := int32(first); r < int32(end); r++ {
			for column, slot := range s.rows[r].cells() {
				other, mirror := s.mirror(r, column)
				s.roots[int(mirror)*stride+int(other)] = root(s.rows[r].counts[slot])
			}
			for class, count := range s.degreesOf(r) {
				if count > 0 {
					s.roots[(columns+class)*stride+int(r)] = root(count)
				}
			}
			s.roots[(columns+s.classes)*stride+int(r)] = root(s.blocks[r].ends[0] + s.blocks[r].ends[1] + s.blocks[r].size*int32(s.directions()))
		}
	})
}

func root(count int32) float32 { return float32(math.Sqrt(float64(count))) }

// nominateSimilar adds the blocks whose rows are nearest to this one's. As
// ln C(a+b, a) is about 2 ln 2 √(ab), a merge costs about their Hellinger
// distance, which the kernel gives for all blocks at once.
func (s *searcher) nominateSimilar(w *worker, p *profile, from int32, count int) {
	stride, columns := kernel.Pad(len(s.blocks)), len(s.blocks)<<s.shift
	terms := w.terms[:0]
	add := func(row int, sign float32) {
		terms = append(terms, kernel.Term{Offset: uint32(row * stride), Weight: sign * s.roots[row*stride+int(from)]})
	}
	add(columns+s.classes, -1)
	for _, l := range p.links[homeLink : homeLink+s.directions()] {
		add(int(l.key), 1)
	}
	for _, l := range p.links[awayLinks:] {
		add(int(l.key), 1)
	}
	for _, d := range p.degrees {
		add(columns+int(d.key), 1)
	}
	scores := w.scores[:stride]
	kernel.Combine(scores, s.roots, terms)
	s.offerAll(w, from, scores, count)
	if s.values != nil {
		s.screen.score(p, s.blocks[from].side, scores, w.terms)
		s.offerAll(w, from, scores, count)
	}
}

func (s *searcher) offerAll(w *worker, from int32, scores []float32, count int) {
	w.extend(count)
	for to, score := range scores[:len(s.blocks)] {
		if (w.shortlist.count < w.limit || score > w.merits[w.limit-1]) && s.mayMerge(from, int32(to)) {
			w.offer(int32(to), score)
		}
	}
}

func (s *searcher) mayMerge(from, to int32) bool {
	a, b := &s.blocks[from], &s.blocks[to]
	return from != to && b.size > 0 && a.side == b.side && (!a.pinned || !b.pinned)
}
