package membership

import "slices"

const (
	// splitTries is how often a block's split may fail before the block is left alone.
	splitTries    = 3
	siblingSweeps = 3
	// restlessShare of a block's nodes must come or go for it to be tried again.
	restlessShare = 0.15

	// These are in units of blockPrice. Moves between all blocks, which come
	// after the splits, may yet make up an excused loss.
	excusedLoss            = 0.15
	boldLoss               = 0.7
	decisiveGain           = 5
	siblingSweepWorthwhile = 0.05
)

// split cuts every block that may still hide structure in two, all at once:
// where blocks have roles, one block's split pays only if its partners split
// too. It then undoes the splits that are far from paying, and tries harder
// after an odd number of stalled cycles. It returns the number of splits kept,
// and whether any paid several times over.
func (s *searcher) split(stalls int) (kept int, decisive bool) {
	bold := stalls%2 == 1
	parents, surplus := len(s.blocks), s.surplus()
	s.vetted = s.vetted && surplus[0] >= 0 && surplus[1] >= 0
	blocks, sibling := s.planSplits(surplus)
	if len(blocks) == parents {
		return 0, false
	}
	seedings := s.seedHalves(sibling, blocks, stalls)
	price := s.blockPrice()
	sweeps := siblingSweeps
	if bold && parents < fewBlocks/2 {
		sweeps *= 4 // a small block within a large one emerges slowly
	}
	excuse := excusedLoss * price
	if bold {
		excuse = boldLoss * price
	}
	s.sortHalves(slices.Clone(sibling), parents, sweeps, excuse)
	if s.observe != nil && !s.nested {
		s.observe(s.occupied, s.cost())
	}
	m, w := s.newMerger(), s.workers[0]
	for half := int32(parents); int(half) < len(blocks); half++ {
		r := sibling[half]
		if s.blocks[half].size == 0 {
			continue
		}
		p := s.blockProfile(half, w.gatherer)
		gain := s.moveCost(w, p, half, r)
		s.noteSplit(r, half, seedings[r], gain > 0)
		if gain > -excuse || surplus[s.blocks[r].side] < 0 {
			kept, decisive = kept+1, decisive || gain > decisiveGain*price
		} else {
			m.merge(p, half, r)
		}
	}
	m.finish()
	return kept, decisive
}

// sortHalves moves nodes between siblings. Vetted blocks' hopeless splits get only one sweep.
func (s *searcher) sortHalves(sibling []int32, parents, sweeps int, excuse float64) {
	worthwhile, trying := siblingSweepWorthwhile*s.blockPrice(), len(sibling)-parents
	sw := sweep{sibling: sibling, gains: make([]float64, len(sibling))}
	for i := 0; i < sweeps && trying > 0; i++ {
		if gain, _ := s.sweepNodes(sw); gain < worthwhile*float64(trying) {
			return
		}
		if i == 0 && s.vetted {
			trying -= s.dropHopeless(&sw, parents, sweeps, excuse)
		}
	}
}

// dropHopeless takes out of a first sweep's pairs of siblings those that would
// not be kept even with a hopeful gain from the other sweeps.
func (s *searcher) dropHopeless(sw *sweep, parents, sweeps int, excuse float64) (dropped int) {
	const hopePerSweep = 0.2 // as a share of the first one's gain
	w := s.workers[0]
	for half := int32(parents); int(half) < len(sw.sibling); half++ {
		r := sw.sibling[half]
		hope := hopePerSweep * float64(sweeps) * (sw.gains[r] + sw.gains[half])
		if s.moveCost(w, s.blockProfile(half, w.gatherer), half, r)+hope < -excuse {
			sw.sibling[r], sw.sibling[half] = -1, -1
			dropped++
		}
	}
	return dropped
}

func (s *searcher) noteSplit(r, half int32, how seeding, paid bool) {
	record, failures := &s.hubSplits, s.blocks[r].failures
	if how != byDegree {
		record, failures = &s.otherSplits, min(failures+1, 100)
	}
	if record.made++; paid {
		record.paid++
		failures, s.vetted = 0, false
	}
	for _, b := range []int32{r, half} {
		s.blocks[b].failures, s.blocks[b].churn = failures, 0
	}
}

// triesFor is how often a block's split may fail. Chance matters less the larger
// the block, and a miss matters more while blocks are few.
func (s *searcher) triesFor(b *block, frugal bool) int {
	if s.occupied < fewBlocks {
		return splitTries + 4/s.occupied - oneIf(s.vetted) + oneIf(s.overcut)
	}
	if frugal {
		return 1
	}
	return max(1, splitTries-oneIf(b.size > 200)-oneIf(b.size > 40_000)-oneIf(s.vetted))
}

// planSplits adds a sibling for each block that is worth a try, or whose side is short of blocks.
func (s *searcher) planSplits(surplus [2]int) (blocks []block, sibling []int32) {
	blocks, sibling = slices.Clone(s.blocks), slices.Repeat([]int32{-1}, len(s.blocks))
	// Blocks near the smallest that can pay seldom split, and their nodes always drift.
	frugal, restless := s.clustered && !s.roomy() && s.spareCycles() == 0 && !s.nested, restlessShare
	if frugal {
		restless *= 4
	}
	for r := range s.blocks {
		b := &blocks[r]
		if float64(b.churn) > restless*float64(b.size) {
			b.failures, b.churn = 0, 0
		}
		if b.size > 1 && len(blocks) < MaxBlocks && (int(b.failures) < s.triesFor(b, frugal) || surplus[b.side] < 0) {
			sibling[r] = int32(len(blocks))
			sibling = append(sibling, int32(r))
			blocks = append(blocks, block{parent: b.parent})
		}
	}
	return blocks, sibling
}

// blockPrice is about what the description of one more block costs.
func (s *searcher) blockPrice() float64 {
	n := min(s.occupied, s.nodes-1)
	price := sizesCost(s.nodes, n+1) - sizesCost(s.nodes, n)
	if s.wiring != assortative {
		price += s.countsCost(n+1, s.innerEdges) - s.countsCost(n, s.innerEdges)
	}
	for group, children := range s.children {
		more := s.ceiling.groupCost(int32(group), children+1) - s.ceiling.groupCost(int32(group), children)
		price += more * float64(children) / float64(s.occupied)
	}
	return max(price, 10)
}
