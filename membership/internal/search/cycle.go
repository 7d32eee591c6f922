package search

import (
	"math"

	"github.com/netfit/netfit/internal/bulk"
)

// A cycle splits blocks, moves nodes at a falling temperature, moves groups,
// moves nodes greedily, and merges blocks.
const (
	hotSweeps      = 3
	hottest        = 0.9
	greedySweeps   = 4
	groupRestAfter = 2 // cycles without group moves, after ones that did not pay

	// These are in nats for each edge.
	groupsWorthwhile = 0.001
	sweepWorthwhile  = 0.002
)

// improve cycles until the description stops shrinking, and ends at the best partition.
func (s *searcher) improve() {
	s.record()
	if s.onlyPartition() {
		return
	}
	started := s.Occupied
	for stalls := 0; stalls < s.patience() && (!s.stopped() || !s.onTarget() && s.ctx.Err() == nil); {
		if s.shaped(started, stalls) {
			s.reconsiderValues()
		}
		if stalls > 0 && stalls%2 == 0 && s.spareCycles() > 0 {
			s.shake()
		}
		kept, decisive := s.split(stalls)
		if kept == 0 && stalls > 0 && s.roomy() {
			stalls++ // the nodes have settled already
			continue
		}
		s.polish(kept)
		// One more block may be a small share of the gains, and still plainly there.
		decisive = decisive && (!s.nested || !s.clustered || s.roomy())
		if gain := s.record(); gain >= s.tolerance() || decisive && gain > 0 {
			stalls = 0
		} else {
			stalls++
		}
	}
	s.restore()
	s.conclude()
}

// conclude makes the last greedy moves, which are not worth their time in a cycle.
func (s *searcher) conclude() {
	const sweeps = 6
	if s.Occupied == 1 || s.nested { // a hierarchy would have to be searched again
		return
	}
	s.dissolveSmallest()
	s.wakeAll()
	for range sweeps {
		if _, moves := s.sweepNodes(sweep{}); moves == 0 {
			break
		}
	}
	s.record()
	s.restore()
}

// shaped reports whether the blocks have stopped doubling.
func (s *searcher) shaped(started, stalls int) bool {
	const severalBlocks = 3
	return s.Occupied > 1+bulk.OneIf(s.Bipartite()) && (stalls > 0 || started >= severalBlocks || s.target != target{} && s.onTarget())
}

// tolerance is the gain below which a cycle counts as a stall: a share of all
// that the search has gained.
func (s *searcher) tolerance() float64 {
	share := 0.0005
	if s.clustered && !s.Structure.CommunitiesOnly() {
		share *= 10 // such graphs go on yielding small gains for hundreds of cycles
	}
	if s.nested {
		share *= 8 // a cycle costs several flat ones
	}
	return 1 + share/s.effort*max(s.firstCost-s.best.cost, 0)
}

// patience is the number of cycles in a row that may gain little.
func (s *searcher) patience() int {
	patience := max(1+s.spareCycles(), 4/s.Occupied)
	if s.roomy() {
		patience = max(patience, splitTries+bulk.OneIf(s.overcut && s.Occupied < fewBlocks))
	}
	return patience
}

// spareCycles is how many more tries are due to a high effort, a hard model,
// or a graph so small that they cost next to nothing.
func (s *searcher) spareCycles() int {
	const spareVisits, mostSpare = 3000, 6
	spare := min(spareVisits/s.NodeCount, mostSpare)
	if s.Structure.CommunitiesOnly() && !s.loose {
		spare = max(spare, 2) // its blocks share one rate, so a bad merge is hard to undo alone
	}
	if !s.Structure.ModelsEdges() {
		spare = max(spare, 4) // a spurious block and some misplaced nodes can hold each other in place
	}
	return int(min(s.effort, 1)*float64(spare) + 2*math.Log2(max(s.effort, 1)))
}

// roomy reports whether the blocks are far larger than the smallest that can
// pay for themselves, so that a missed split would be a costly miss.
func (s *searcher) roomy() bool {
	const endsPerNat = 15
	return 2*float64(s.EdgeCount) > endsPerNat*s.BlockPrice()*float64(s.Occupied)
}

// shrink merges many blocks against their will, and reports whether it was free to.
func (s *searcher) shrink() bool {
	if s.target != (target{}) || s.pinned != nil || s.Occupied < 4 {
		return false
	}
	s.target = target{total: s.Occupied * 3 / 5}
	s.mergeDown()
	s.target = target{}
	return true
}

// shake shrinks the partition and splits it anew, to leave a local optimum.
func (s *searcher) shake() {
	if !s.shrink() {
		return
	}
	for r := range s.Blocks {
		s.Blocks[r].Failures = 0
	}
	kept, _ := s.split(1)
	s.polish(kept)
}

// polish is the rest of a cycle, after so many splits.
func (s *searcher) polish(splits int) {
	if s.Occupied > 1 {
		if 3*splits >= s.Occupied {
			s.anneal(1) // the next splits will undo finer work
		} else {
			s.anneal(hotSweeps)
		}
		if s.groupsRest--; s.groupsRest < 0 && (!s.loose || s.spareCycles() > 0) {
			if s.moveGroups() < groupsWorthwhile*float64(s.EdgeCount) {
				s.groupsRest = groupRestAfter
			}
		}
		s.descend()
	}
	s.mergeDown()
}

func (s *searcher) anneal(sweeps int) {
	const frozenShare = 0.015
	sweeps = int(math.Round(float64(sweeps) * math.Sqrt(s.effort)))
	s.wakeAll()
	for i := 0; i < sweeps && !s.stopped(); i++ {
		_, moves := s.sweepNodes(sweep{temperature: hottest * (1 - float64(i)/float64(sweeps))})
		if float64(moves) < frozenShare*float64(s.NodeCount) {
			return // too few nodes are in doubt for heat to help
		}
	}
}

// descend makes greedy moves until few are left.
func (s *searcher) descend() {
	for range greedySweeps {
		if gain, _ := s.sweepNodes(sweep{}); gain < sweepWorthwhile*float64(s.EdgeCount) {
			return
		}
	}
}

// mergeDown merges blocks, and lets their nodes settle, until few merges pay and none is demanded.
func (s *searcher) mergeDown() {
	for s.ctx.Err() == nil {
		s.restack(false)
		before := s.Occupied
		merges := s.mergeOnce()
		if merges > 0 && s.Occupied > 1 {
			s.sweepNodes(sweep{})
		}
		if over := s.surplus(); merges <= before/20 && over[0] <= 0 && over[1] <= 0 {
			return
		}
	}
}
