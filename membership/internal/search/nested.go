package search

import (
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
)

// restack rebuilds the upper levels from the groups that the bottom one's blocks
// inherited, searches them too if asked, and sets each level's ceiling.
func (s *searcher) restack(search bool) {
	if !s.nested {
		return
	}
	s.newMerger().finish()
	levels := model.Hierarchy{s.State}
	for level := 0; levels[level].Occupied > 1; level++ {
		var old *model.State
		if level < len(s.upper) {
			old = s.upper[level]
		}
		levels = append(levels, s.regroup(levels[level], old, search))
	}
	if search {
		levels = s.withoutIdleLevels(levels)
	}
	for level := len(levels) - 1; level >= 0; level-- {
		var above *model.State
		if level+1 < len(levels) {
			above = levels[level+1]
		}
		levels[level].PlaceUnder(above)
	}
	s.upper, s.screened = levels[1:], nil
}

// regroup searches for the groups of a level's blocks. old is the level that
// grouped them before they changed, or nil.
func (s *searcher) regroup(below, old *model.State, search bool) *model.State {
	up := newSearcher(model.UpperObjective(below.BlockGraph()), s.control)
	labels, groups := make([]uint16, up.NodeCount), make([]model.Block, 1)
	if old != nil {
		for r, b := range below.Blocks {
			labels[r] = uint16(b.Parent)
		}
		groups, up.Above = slices.Clone(old.Blocks), old.Above
		for r := range groups {
			groups[r].Failures = 0
		}
	}
	up.rebuild(labels, groups)
	if search && up.NodeCount > 2 {
		up.improveUpper(s.tolerance(), s.spareCycles()/2)
	}
	up.newMerger().finish()
	return up.State
}

// withoutIdleLevels drops each middle level that costs more than it saves.
func (s *searcher) withoutIdleLevels(levels model.Hierarchy) model.Hierarchy {
	for level := len(levels) - 2; level > 0; level-- {
		idle, above := levels[level], levels[level+1]
		labels := make([]uint16, idle.NodeCount)
		for node, r := range idle.Labels {
			labels[node] = above.Labels[r]
		}
		joined := newSearcher(model.UpperObjective(idle.Network), s.control)
		joined.rebuild(labels, slices.Clone(above.Blocks))
		if (model.Hierarchy{joined.State}).Length() < levels[level:level+2].Length() || idle.Occupied == idle.NodeCount {
			levels = slices.Replace(levels, level, level+2, joined.State)
		}
	}
	return levels
}

// improveUpper is a lighter improve, since the level will be searched again
// after the next cycle below it.
func (s *searcher) improveUpper(tolerance float64, spareCycles int) {
	s.record()
	const fewNodes = 24
	for stalls := 0; stalls <= spareCycles*bulk.OneIf(s.NodeCount < fewNodes) && !s.stopped(); {
		before := s.Occupied
		s.split(stalls)
		s.wakeAll()
		s.sweepNodes(sweep{temperature: 0.5})
		s.sweepNodes(sweep{})
		s.mergeDown()
		if growing := 5*s.Occupied >= 7*before; s.record() < tolerance || !growing {
			stalls++
		}
	}
	s.restore()
}
