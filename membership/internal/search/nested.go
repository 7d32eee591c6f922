package search

import (
	"slices"

	"github.com/netfit/netfit/internal/model"
)

// restack rebuilds the upper levels from the groups that the bottom one's blocks
// inherited, searches them too if asked, and sets the prices that each level has from those above.
func (s *searcher) restack(search bool) {
	if !s.nested {
		return
	}
	s.dropEmptyBlocks()
	levels := model.Hierarchy{s.State}
	for level := 0; levels[level].Occupied > 1; level++ {
		var old *model.State
		if level < len(s.upper) {
			old = s.upper[level]
		}
		levels = append(levels, regroup(s.control, levels[level], old, search))
	}
	if search {
		levels = withoutIdleLevels(s.control, levels)
	}
	for level := len(levels) - 1; level >= 0; level-- {
		var above *model.State
		if level+1 < len(levels) {
			above = levels[level+1]
		}
		levels[level].PlaceUnder(above)
	}
	s.upper, s.slopesOf = levels[1:], nil
}

// regroup searches for the groups of a level's blocks. old is the level that
// grouped them before they changed, or nil.
func regroup(c *control, below, old *model.State, search bool) *model.State {
	up := newSearcher(newLevel(model.UpperObjective(below.BlockGraph()), c), upperPlan())
	labels, groups := make([]uint16, up.NodeCount), make([]model.Block, 1)
	if old != nil {
		for r, b := range below.Blocks {
			labels[r] = uint16(b.Parent)
		}
		groups, up.Above = slices.Clone(old.Blocks), old.Above
		countFailures(groups, 0)
	}
	up.rebuild(labels, groups)
	if search && up.NodeCount > 2 {
		up.improve()
	}
	up.dropEmptyBlocks()
	return up.State
}

// withoutIdleLevels drops each middle level that costs more than it saves.
func withoutIdleLevels(c *control, levels model.Hierarchy) model.Hierarchy {
	for level := len(levels) - 2; level > 0; level-- {
		idle, above := levels[level], levels[level+1]
		labels := make([]uint16, idle.NodeCount)
		for node, r := range idle.Labels {
			labels[node] = above.Labels[r]
		}
		joined := newLevel(model.UpperObjective(idle.Network), c)
		joined.rebuild(labels, slices.Clone(above.Blocks))
		if (model.Hierarchy{joined.State}).Length() < levels[level:level+2].Length() || idle.Occupied == idle.NodeCount {
			levels = slices.Replace(levels, level, level+2, joined.State)
		}
	}
	return levels
}
