package search

import "math"

// These are in nats for each edge.
const (
	groupsWorthwhile = 0.005
	sweepWorthwhile  = 0.002
)

// isUnsettled is false if splits have failed since the last stall, and so left the nodes as they were.
func isUnsettled(s *searcher) bool {
	return s.splits > 0 || s.Occupied > s.sides() && (s.stop.stalls == 0 || !s.isCoarse())
}

// isGrowing reports whether so many blocks were just split that the next splits will undo finer work.
func isGrowing(s *searcher) bool { return 3*s.splits >= s.Occupied }

// anneal moves nodes at a falling temperature.
func anneal(s *searcher) {
	const hottest, frozenShare = 0.9, 0.015
	sweeps := 3.0
	if isGrowing(s) {
		sweeps = 1
	}
	sweeps = math.Round(sweeps * math.Pow(s.effort, 0.25))
	s.wakeAll()
	for i := 0.0; i < sweeps; i++ {
		if _, moves := s.sweeper.moveNodes(sweep{temperature: hottest * (1 - i/sweeps)}); float64(moves) < frozenShare*float64(s.NodeCount) {
			return // too few nodes are in doubt for heat to help
		}
	}
}

// descend makes greedy moves of the active nodes until they gain little.
func descend(s *searcher) { s.sweeper.descend(4, sweepWorthwhile*float64(s.EdgeCount)) }

// descendAll offers every node a greedy move, and goes on while any pays.
func descendAll(s *searcher) {
	s.wakeAll()
	s.sweeper.descend(6, smallestGain)
}

// mergeBlocks merges, and lets the nodes settle, until few merges pay and none is demanded.
func mergeBlocks(s *searcher) {
	for settling := true; !s.stopped() || s.hasSurplus(); {
		s.restack(false)
		before := s.Occupied
		merges := s.merger.mergeBest()
		last := merges <= before/20 && !s.hasSurplus()
		if merges > 0 && settling || last && !settling {
			_, moves := s.sweeper.moveNodes(sweep{})
			settling = moves > 0 // after a sweep in vain, the nodes wait for the last merges
		}
		if last {
			return
		}
	}
}

func hasTakenShape(s *searcher) bool {
	return s.reconsider != nil && s.Occupied > s.sides() && !isGrowing(s) && !s.stopped()
}

// reconsiderValues lets the caller change the family, once. A mixture of all
// blocks' values suits other families than each pair's own do.
func reconsiderValues(s *searcher) {
	s.restore()
	values := s.reconsider(s.Labels, len(s.Blocks))
	if s.reconsider = nil; values == nil {
		return
	}
	s.Values, s.best = values, snapshot{length: math.Inf(1)}
	s.SetValues(values)
	s.makeWorkers()
	countFailures(s.Blocks, 0)
	s.rebuild(s.Labels, s.Blocks)
	s.record()
}
