package search

import (
	"errors"
	"fmt"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
)

// target is the number of blocks asked for, in all or on each side. Zero leaves a number free.
type target struct {
	total int
	sides [2]int
}

func (t target) binds(side uint8) bool { return t.total > 0 || t.sides[side] > 0 }

// asked is the number of blocks asked for in all, leaving out a side that is free.
func (t target) asked() int { return t.total + t.sides[0] + t.sides[1] }

// surplus is how many more blocks each side has than were asked for.
func (t target) surplus(counts [2]int) (over [2]int) {
	for side, wanted := range t.sides {
		if wanted > 0 {
			over[side] = counts[side] - wanted
		} else if t.total > 0 {
			over[side] = counts[0] + counts[1] - t.total
		}
	}
	return over
}

func (s *level) sideCounts() (counts [2]int) {
	for _, b := range s.Blocks {
		counts[b.Side] += bulk.OneIf(b.Size > 0)
	}
	return counts
}

func (s *level) surplus() [2]int { return s.target.surplus(s.sideCounts()) }

func (s *level) onTarget() bool { return s.surplus() == [2]int{} }

// onlyPartition reports whether one block for each side was asked for, and is there.
func (s *level) onlyPartition() bool {
	return s.Occupied == s.sides() && s.Occupied == s.target.asked()
}

// constrain takes in the fixed numbers of blocks and the pins.
func (s *level) constrain(settings Settings) error {
	if settings.Start != nil && len(settings.Start) != s.NodeCount || settings.Pinned != nil && len(settings.Pinned) != len(settings.Start) {
		return errors.New("the start and the pins must have one entry for each node")
	}
	s.pinned, s.target = settings.Pinned, target{sides: settings.SideBlocks}
	if s.target == (target{}) {
		s.target.total = settings.Blocks
	}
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
		checkCount(s.target.total, fewest[0]+fewest[1], most[0]+most[1]),
		checkCount(s.target.sides[0], fewest[0], most[0]),
		checkCount(s.target.sides[1], fewest[1], most[1]),
	)
}

func checkCount(blocks, fewest, most int) error {
	most = min(most, model.MaxBlocks/2) // splits need room for twice as many
	if blocks != 0 && (blocks < fewest || blocks > most) {
		return fmt.Errorf("cannot make %d blocks here: the number must be from %d to %d", blocks, fewest, most)
	}
	return nil
}
