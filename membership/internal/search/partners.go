package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/counts"
)

// bestMerges returns each block's best merge, the best first.
func (s *merger) bestMerges() []merge {
	var byBlock bulk.Groups
	if s.HasSlopes() {
		s.fillRoots()
		if s.Values != nil {
			s.slopesOf = nil
			s.refreshSlopes()
		}
	} else {
		byBlock = s.listMembers()
	}
	stream, merges := s.nextStream(), make([]merge, len(s.Blocks))
	s.pool.Chunks(len(s.Blocks), 8, func(worker, first, end int) {
		w := s.workers[worker]
		for from := int32(first); from < int32(end); from++ {
			best := &merges[from]
			*best = merge{from, from, math.Inf(1)}
			if s.Blocks[from].Size == 0 {
				continue
			}
			p := s.BlockProfile(from, w.Gatherer)
			w.reset(0)
			s.nominateLinked(w, p, 1)
			if s.HasSlopes() {
				s.nominateSimilar(w, p, from, 3)
			} else {
				stream := stream.Fork(uint64(from))
				s.nominateLinked(w, p, 2)
				if len(s.Labels) == s.NodeCount { // else the labels are those of finer blocks
					s.nominateAlike(w, byBlock.Members(from), 4, &stream)
				}
				s.nominateAny(w, from, 2, &stream)
			}
			leave := s.LeaveCost(w.move, p, from)
			for _, to := range w.listed() {
				if cost := leave + s.JoinCost(w.move, to); cost < best.cost && s.mayMerge(from, to) {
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
func (s *merger) fillRoots() {
	stride, columns := kernel.Pad(len(s.Blocks)), len(s.Blocks)<<s.DirectionBits
	s.roots = bulk.Resized(s.roots, (columns+s.DegreeClasses+1)*stride)
	clear(s.roots)
	s.pool.Chunks(len(s.Blocks), 16, func(_, first, end int) {
		for r := int32(first); r < int32(end); r++ {
			for column, slot := range s.Rows[r].Columns() {
				other, mirror := s.Mirror(r, column)
				s.roots[int(mirror)*stride+int(other)] = root(s.Rows[r].Counts[slot])
			}
			for class, count := range s.DegreesOf(r) {
				if count > 0 {
					s.roots[(columns+class)*stride+int(r)] = root(count)
				}
			}
			s.roots[(columns+s.DegreeClasses)*stride+int(r)] = root(s.Blocks[r].Ends[0] + s.Blocks[r].Ends[1] + s.Blocks[r].Size*int32(s.Directions()))
		}
	})
}

func root(count int32) float32 { return float32(math.Sqrt(float64(count))) }

// nominateSimilar adds the blocks whose rows are nearest to this one's. As
// ln C(a+b, a) is about 2 ln 2 √(ab), a merge costs about their Hellinger
// distance, which the kernel gives for all blocks at once.
func (s *merger) nominateSimilar(w *worker, p *counts.Profile, from int32, count int) {
	stride, columns := kernel.Pad(len(s.Blocks)), len(s.Blocks)<<s.DirectionBits
	terms := w.terms[:0]
	add := func(row int, sign float32) {
		terms = append(terms, kernel.Term{Offset: uint32(row * stride), Weight: sign * s.roots[row*stride+int(from)]})
	}
	add(columns+s.DegreeClasses, -1)
	for _, l := range p.Links[counts.HomeLink : counts.HomeLink+s.Directions()] {
		add(int(l.Key), 1)
	}
	for _, l := range p.Links[counts.AwayLinks:] {
		add(int(l.Key), 1)
	}
	for _, d := range p.Degrees {
		add(columns+int(d.Key), 1)
	}
	scores := w.scores[:stride]
	kernel.Combine(scores, s.roots, terms)
	s.offerAll(w, from, scores, count)
	if s.Values != nil {
		s.slopes.Score(p, s.Blocks[from].Side, scores, w.terms)
		s.offerAll(w, from, scores, count)
	}
}

func (s *merger) offerAll(w *worker, from int32, scores []float32, count int) {
	w.extend(count)
	for to, score := range scores[:len(s.Blocks)] {
		if (w.count < w.limit || score > w.merits[w.limit-1]) && s.mayMerge(from, int32(to)) {
			w.offer(int32(to), score)
		}
	}
}

func (s *level) mayMerge(from, to int32) bool {
	a, b := &s.Blocks[from], &s.Blocks[to]
	return from != to && b.Size > 0 && a.Side == b.Side && (!a.Pinned || !b.Pinned)
}
