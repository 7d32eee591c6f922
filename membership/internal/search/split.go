package search

import (
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
)

const (
	// splitTries is how often a block's split may fail before the block is left alone.
	splitTries    = 3
	siblingSweeps = 3
	// restlessShare of a block's nodes must come or go for it to be tried again.
	restlessShare = 0.15

	// These are in units of BlockPrice. Moves between all blocks, which come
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
	parents, surplus := len(s.Blocks), s.surplus()
	s.vetted = s.vetted && surplus[0] >= 0 && surplus[1] >= 0
	blocks, sibling := s.planSplits(surplus)
	if len(blocks) == parents {
		return 0, false
	}
	seedings := s.seedHalves(sibling, blocks, stalls)
	price := s.BlockPrice()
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
		s.observe(s.Occupied, s.Length())
	}
	m, w := s.newMerger(), s.workers[0]
	for half := int32(parents); int(half) < len(blocks); half++ {
		r := sibling[half]
		if s.Blocks[half].Size == 0 {
			continue
		}
		p := s.BlockProfile(half, w.Gatherer)
		gain := s.MoveCost(w.move, p, half, r)
		s.noteSplit(r, half, seedings[r], gain > 0)
		if gain > -excuse || surplus[s.Blocks[r].Side] < 0 {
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
	worthwhile, trying := siblingSweepWorthwhile*s.BlockPrice(), len(sibling)-parents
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
		if s.MoveCost(w.move, s.BlockProfile(half, w.Gatherer), half, r)+hope < -excuse {
			sw.sibling[r], sw.sibling[half] = -1, -1
			dropped++
		}
	}
	return dropped
}

func (s *searcher) noteSplit(r, half int32, how seeding, paid bool) {
	record, failures := &s.hubSplits, s.Blocks[r].Failures
	if how != byDegree {
		record, failures = &s.otherSplits, min(failures+1, 100)
	}
	if record.made++; paid {
		record.paid++
		failures, s.vetted = 0, false
	}
	for _, b := range []int32{r, half} {
		s.Blocks[b].Failures, s.Blocks[b].Churn = failures, 0
	}
}

// triesFor is how often a block's split may fail. Chance matters less the larger
// the block, and a miss matters more while blocks are few.
func (s *searcher) triesFor(b *model.Block, frugal bool) int {
	if s.Occupied < fewBlocks {
		return splitTries + 4/s.Occupied - bulk.OneIf(s.vetted) + bulk.OneIf(s.overcut)
	}
	if frugal {
		return 1
	}
	return max(1, splitTries-bulk.OneIf(b.Size > 200)-bulk.OneIf(b.Size > 40_000)-bulk.OneIf(s.vetted))
}

// planSplits adds a sibling for each block that is worth a try, or whose side is short of blocks.
func (s *searcher) planSplits(surplus [2]int) (blocks []model.Block, sibling []int32) {
	blocks, sibling = slices.Clone(s.Blocks), slices.Repeat([]int32{-1}, len(s.Blocks))
	// Blocks near the smallest that can pay seldom split, and their nodes always drift.
	frugal, restless := s.clustered && !s.roomy() && s.spareCycles() == 0 && !s.nested, restlessShare
	if frugal {
		restless *= 4
	}
	for r := range s.Blocks {
		b := &blocks[r]
		if float64(b.Churn) > restless*float64(b.Size) {
			b.Failures, b.Churn = 0, 0
		}
		if b.Size > 1 && len(blocks) < model.MaxBlocks && (int(b.Failures) < s.triesFor(b, frugal) || surplus[b.Side] < 0) {
			sibling[r] = int32(len(blocks))
			sibling = append(sibling, int32(r))
			blocks = append(blocks, model.Block{Parent: b.Parent})
		}
	}
	return blocks, sibling
}
