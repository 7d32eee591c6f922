package search

import (
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
)

const (
	siblingSweeps = 2
	// churnShare of a block's nodes must come or go for its failed splits to be forgotten.
	churnShare = 0.3

	// These are in units of the price of a block. Moves between all blocks, which
	// come after the splits, may yet make up an excused loss.
	excusedLoss            = 0.1
	siblingSweepWorthwhile = 0.05
)

// splitBlocks cuts every block that may still hide structure in two, all at once:
// where blocks have roles, one block's split pays only if its partners split
// too. It then undoes the splits that are far from paying.
func splitBlocks(s *searcher) {
	parents, surplus := len(s.Blocks), s.surplus()
	blocks, sibling := addSiblings(s.Blocks, s.stop.tries(s.level), surplus)
	if s.splits = 0; len(blocks) == parents {
		return
	}
	s.rebuild(seedHalves(s, blocks, sibling), blocks)
	for node, r := range s.Labels {
		s.waits[node].wakeIf(sibling[r] >= 0)
	}
	price := s.BlockPrice()
	sortHalves(s, slices.Clone(sibling), parents, price)
	if s.observe != nil && !s.nested {
		s.observe(s.Occupied, s.Length())
	}
	batch, w := s.newMergeBatch(), s.workers[0]
	for half := int32(parents); int(half) < len(blocks); half++ {
		r, p := sibling[half], s.BlockProfile(half, w.Gatherer)
		gain, failures := s.MoveCost(w.move, p, half, r), blocks[r].Failures
		if gain > 0 {
			failures = 0
		}
		blocks[r].Failures, blocks[r].Churn, blocks[half].Failures, blocks[half].Churn = failures, 0, failures, 0
		if gain > -excusedLoss*price || surplus[blocks[r].Side] < 0 {
			s.splits++
		} else {
			batch.merge(p, half, r)
		}
	}
	batch.finish()
}

// cutUp makes the blocks that are still demanded when time is up, by cutting the lists of members evenly.
func cutUp(s *searcher) {
	for side := range uint8(s.sides()) {
		missing := -s.surplus()[side]
		if missing <= 0 {
			continue
		}
		var spare []int32 // the nodes that can leave without emptying their blocks
		byBlock := s.listMembers()
		for r, b := range s.Blocks {
			if free := slices.DeleteFunc(byBlock.Members(int32(r)), s.isPinned); b.Side == side && len(free) > 0 {
				spare = append(spare, free[bulk.OneIf(len(free) == int(b.Size)):]...)
			}
		}
		labels, blocks, cut := slices.Clone(s.Labels), slices.Clone(s.Blocks), -1
		for i, node := range spare {
			if (i+1)*missing/len(spare) > i*missing/len(spare) {
				cut = int(s.Labels[node])
				blocks = append(blocks, model.Block{Parent: blocks[cut].Parent})
			}
			if int(s.Labels[node]) == cut {
				labels[node] = uint16(len(blocks) - 1)
			}
		}
		s.rebuild(labels, blocks)
	}
}

// sortHalves moves nodes between siblings, and gives up on a pair once it gains little or has no hope of being kept.
func sortHalves(s *searcher, sibling []int32, parents int, price float64) {
	const hope = 0.5 // of the sweeps to come, as a share of the last one's gain
	w, gains := s.workers[0], make([]float64, len(sibling))
	for done := range siblingSweeps {
		for half := parents; half < len(sibling); half++ {
			if r := sibling[half]; r >= 0 {
				gain := s.MoveCost(w.move, s.BlockProfile(int32(half), w.Gatherer), int32(half), r)
				if progress := gain - gains[half]; done > 0 && (progress < siblingSweepWorthwhile*price || gain+hope*progress < -excusedLoss*price) {
					sibling[r], sibling[half] = -1, -1
				}
				gains[half] = gain
			}
		}
		s.sweeper.moveNodes(sweep{sibling: sibling})
	}
}

// addSiblings adds a block for each that has tries left, or whose side is short of blocks.
func addSiblings(parents []model.Block, tries int, surplus [2]int) (blocks []model.Block, sibling []int32) {
	blocks, sibling = slices.Clone(parents), slices.Repeat([]int32{-1}, len(parents))
	for r := range parents {
		b := &blocks[r]
		if float64(b.Churn) > churnShare*float64(b.Size) {
			b.Failures, b.Churn = 0, 0
		}
		if b.Size > 1 && len(blocks) < model.MaxBlocks && (int(b.Failures) < tries || surplus[b.Side] < 0) {
			sibling[r] = int32(len(blocks))
			sibling = append(sibling, int32(r))
			blocks = append(blocks, model.Block{Parent: b.Parent})
		}
	}
	return blocks, sibling
}
