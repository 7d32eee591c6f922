package membership

import (
	"cmp"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/kernel"
)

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
	m.state = m.compacted(m.into, m.workers, m.pool)
}

type merge struct {
	from, to int32
	cost     float64
}

// mergeOnce makes the merges that pay, or that a fixed number of blocks
// demands, best first. It stops at a share of the blocks, after which the
// partners are worth choosing again. It returns the number of merges.
func (s *searcher) mergeOnce(share float64) (merges int) {
	if s.occupied < 2 {
		return 0
	}
	candidates := s.bestMerges()
	m, w := s.newMerger(), s.workers[0]
	limit, counts := max(1, int(share*float64(s.occupied))), s.sideCounts()
	changed := make([]bool, len(s.blocks))
	for i, c := range candidates {
		from, to := m.heir(c.from), m.heir(c.to)
		side := s.blocks[from].side
		forced := s.surplus(counts, side) > 0
		if merges == limit || math.IsInf(c.cost, 1) {
			break
		}
		if from == to || s.blocks[from].pinned && s.blocks[to].pinned || !forced && (c.cost > 0 || s.target[side] > 0) {
			continue
		}
		p := s.blockProfile(from, w.gatherer)
		cost := s.leaveCost(p, from, w.sums) + s.joinCost(p, from, to, w.sums)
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
		wake := make([]uint8, len(changed))
		for r := range wake {
			wake[r] = awake * uint8(oneIf(changed[m.heir(int32(r))]))
		}
		for node, r := range s.labels {
			s.flags[node] |= wake[r]
		}
	}
	m.finish()
	return merges
}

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
			w.shortlist.reset(0)
			s.nominateLinked(w, p, from, tune.mergeLinked)
			if s.screenable() {
				s.nominateSimilar(w, p, from, tune.mergeSimilar)
			} else {
				stream := stream.Fork(uint64(from))
				s.nominateLinked(w, p, from, 2)
				s.nominateAlike(w, byBlock.members(from), 4, &stream)
				s.nominateAny(w, from, 2, &stream)
			}
			leave := s.leaveCost(p, from, w.sums)
			for _, to := range w.listed() {
				if cost := leave + s.joinCost(p, from, to, w.sums); cost < best.cost && !(s.blocks[from].pinned && s.blocks[to].pinned) {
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
	s.roots = resized(s.roots, (columns+s.classes+1)*stride)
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
	return from != to && b.size > 0 && a.side == b.side && !(a.pinned && b.pinned)
}
