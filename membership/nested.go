package membership

import "slices"

// restack rebuilds the upper levels from the groups that the bottom one's blocks
// inherited, searches them too if asked, and sets each level's ceiling.
func (s *searcher) restack(search bool) {
	if !s.nested {
		return
	}
	s.newMerger().finish()
	levels := hierarchy{s.state}
	for level := 0; levels[level].occupied > 1; level++ {
		var old *state
		if level < len(s.upper) {
			old = s.upper[level]
		}
		levels = append(levels, s.regroup(levels[level], old, search))
	}
	if search {
		levels = s.withoutIdleLevels(levels)
	}
	for level := len(levels) - 1; level >= 0; level-- {
		var above *state
		if level+1 < len(levels) {
			above = levels[level+1]
		}
		levels[level].placeUnder(above)
	}
	s.upper, s.screened = levels[1:], nil
}

// regroup searches for the groups of a level's blocks. old is the level that
// grouped them before they changed, or nil.
func (s *searcher) regroup(below, old *state, search bool) *state {
	up := upperSearcher(below, s.control)
	labels, groups := make([]uint16, up.nodes), make([]block, 1)
	if old != nil {
		for r, b := range below.blocks {
			labels[r] = uint16(b.parent)
		}
		groups, up.ceiling = slices.Clone(old.blocks), old.ceiling
		for r := range groups {
			groups[r].failures = 0
		}
	}
	up.rebuild(labels, groups)
	if search && up.nodes > 2 {
		up.improveUpper(s.tolerance(), s.spareCycles()/2)
	}
	up.newMerger().finish()
	return up.state
}

// withoutIdleLevels drops each middle level that costs more than it saves.
func (s *searcher) withoutIdleLevels(levels hierarchy) hierarchy {
	for level := len(levels) - 2; level > 0; level-- {
		idle, above := levels[level], levels[level+1]
		labels := make([]uint16, idle.nodes)
		for node, r := range idle.labels {
			labels[node] = above.labels[r]
		}
		joined := newSearcher(newObjective(idle.network, uniform, nil), s.control)
		joined.rebuild(labels, slices.Clone(above.blocks))
		if (hierarchy{joined.state}).cost() < levels[level:level+2].cost() || idle.occupied == idle.nodes {
			levels = slices.Replace(levels, level, level+2, joined.state)
		}
	}
	return levels
}

// placeUnder makes a level the ceiling of this one. It is nil at the top.
func (st *state) placeUnder(above *state) {
	st.ceiling, st.children = nil, nil
	for r := range st.blocks {
		st.blocks[r].parent = 0
	}
	if above != nil {
		st.ceiling = newCeiling(above)
		for r, group := range above.labels {
			st.blocks[r].parent = int32(group)
		}
	}
	st.summarise()
}

// improveUpper is a lighter improve, since the level will be searched again
// after the next cycle below it.
func (s *searcher) improveUpper(tolerance float64, spareCycles int) {
	s.record()
	const fewNodes = 24
	for stalls := 0; stalls <= spareCycles*oneIf(s.nodes < fewNodes) && !s.stopped(); {
		before := s.occupied
		s.split(stalls)
		s.wakeAll()
		s.sweepNodes(sweep{temperature: 0.5})
		s.sweepNodes(sweep{})
		s.mergeDown()
		if growing := 5*s.occupied >= 7*before; s.record() < tolerance || !growing {
			stalls++
		}
	}
	s.restore()
}
