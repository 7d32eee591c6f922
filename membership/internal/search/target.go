package search

import (
	"errors"
	"fmt"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
)

// bounds holds the fewest and the most blocks. Zero leaves an end open.
type bounds struct{ fewest, most int }

func exactly(blocks int) bounds { return bounds{blocks, blocks} }

// surplus is how far a number lies above the bounds, or negative, below them.
func (b bounds) surplus(blocks int) int {
	if b.most > 0 && blocks > b.most {
		return blocks - b.most
	}
	return min(blocks-b.fewest, 0)
}

// target bounds the number of blocks, in all or else on each side.
type target struct {
	total bounds
	sides [2]bounds
}

func (s Settings) target() target {
	switch {
	case s.SideBlocks != [2]int{}:
		return target{sides: [2]bounds{exactly(s.SideBlocks[0]), exactly(s.SideBlocks[1])}}
	case s.Blocks != 0:
		return target{total: exactly(s.Blocks)}
	}
	return target{total: bounds{s.MinBlocks, s.MaxBlocks}}
}

// surplus is that of each side, given its number of blocks.
func (t target) surplus(counts [2]int) (over [2]int) {
	for side, b := range t.sides {
		over[side] = b.surplus(counts[side]) + t.total.surplus(counts[0]+counts[1])
	}
	return over
}

// most is the largest number of blocks in all, or 0 for no bound.
func (t target) most() int { return t.total.most + t.sides[0].most + t.sides[1].most }

// canSpare reports whether a side may have one block fewer.
func (t target) canSpare(counts [2]int, side uint8) bool {
	counts[side]--
	return t.surplus(counts)[side] >= 0
}

func (s *level) sideCounts() (counts [2]int) {
	for _, b := range s.Blocks {
		counts[b.Side] += bulk.OneIf(b.Size > 0)
	}
	return counts
}

func (s *level) surplus() [2]int { return s.target.surplus(s.sideCounts()) }

func (s *level) hasSurplus() bool {
	over := s.surplus()
	return max(over[0], over[1]) > 0
}

func (s *level) onTarget() bool { return s.surplus() == [2]int{} }

// onlyPartition reports whether one block for each side is the most that was asked for, and is there.
func (s *level) onlyPartition() bool {
	return s.Occupied == s.sides() && s.isCapped()
}

// isCapped reports whether no further block is allowed.
func (s *level) isCapped() bool { return s.Occupied == s.target.most() }

// constrain takes in the bounds on the number of blocks and the pins.
func (s *level) constrain(settings Settings) error {
	if settings.Start != nil && len(settings.Start) != s.NodeCount || settings.Pinned != nil && len(settings.Pinned) != len(settings.Start) {
		return errors.New("the start and the pins must have one entry for each node")
	}
	s.pinned, s.target = settings.Pinned, settings.target()
	// Pinned blocks stay apart, and each other block needs a free node.
	var fewest, most [2]int
	seen := [2]map[int32]bool{{}, {}}
	for node := range int32(s.NodeCount) {
		side := s.Side(node)
		switch {
		case s.pinned == nil || !s.pinned[node]:
			most[side]++
		case settings.Start[node] < 0:
			return errors.New("a pinned node needs a block to start in")
		default:
			seen[side][settings.Start[node]] = true
		}
	}
	for side := range seen {
		most[side] += len(seen[side])
		fewest[side] = max(len(seen[side]), min(most[side], 1))
	}
	return errors.Join(
		s.target.total.check(fewest[0]+fewest[1], most[0]+most[1]),
		s.target.sides[0].check(fewest[0], most[0]),
		s.target.sides[1].check(fewest[1], most[1]),
	)
}

// check reports bounds that no number from fewest to most meets.
func (b bounds) check(fewest, most int) error {
	most = min(most, model.MaxBlocks/2) // splits need room for twice as many
	blocks := b.fewest
	if b.most != 0 && b.most < max(fewest, b.fewest) {
		blocks, fewest = b.most, max(fewest, b.fewest)
	} else if blocks >= 0 && blocks <= most {
		return nil
	}
	return fmt.Errorf("cannot make %d blocks here: the number must be from %d to %d", blocks, fewest, most)
}
