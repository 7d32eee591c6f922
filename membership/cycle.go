package membership

import "math"

// improve cycles until the description stops shrinking, and ends at the best partition.
func (s *searcher) improve() {
	s.record()
	if s.occupied == s.target[0]+s.target[1]*oneIf(!s.sharedTarget) && s.occupied == 1+oneIf(s.bipartite()) {
		return // there is no other such partition
	}
	for stalls := 0; stalls < s.patience() && (!s.stopped() || !s.onTarget() && s.ctx.Err() == nil); {
		if stalls > 0 && stalls%2 == 0 && s.spareCycles() > 0 {
			s.shake()
		}
		kept, clear := s.split(stalls%2 == 1)
		s.trace("split")
		if kept == 0 && stalls > 0 && s.roomy() && s.occupied > tune.cheapAbove {
			stalls++ // the nodes have settled already
			continue
		}
		s.polish(kept)
		gain := s.record()
		s.trace("== cycle")
		if tune.trace > 0 && s.nested {
			print("   best ", int(s.best.cost+s.fixedCost(nil)), " now ", int(s.levels().cost()+s.fixedCost(nil)))
			for _, u := range s.upper {
				print(" ", u.occupied)
			}
			println()
		}
		if gain < s.tolerance() && !(clear && gain > 0 && !(s.nested && s.clustered)) {
			stalls++
		} else {
			stalls = 0
		}
	}
	s.restore()
}

// tolerance is the gain below which a cycle counts as a stall: a small share
// of all that the search has gained.
func (s *searcher) tolerance() float64 {
	share := tune.tolerance
	if !s.clustered {
		share = tune.grownTolerance
	}
	if s.nested {
		share *= tune.a
	}
	return 1 + share/s.effort*max(s.firstCost-s.best.cost, 0)
}

// patience is the number of cycles in a row that may gain little.
func (s *searcher) patience() int {
	patience := max(1+s.spareCycles(), tune.fewStalls/s.occupied)
	if s.roomy() {
		patience = max(patience, tune.roomyStalls)
	}
	return patience
}

// spareCycles is how many more tries are due to a high effort, or to a graph so
// small that they cost next to nothing.
func (s *searcher) spareCycles() int {
	return int(min(s.effort, 1)*float64(min(tune.smallNodes/s.nodes, tune.smallStalls)) + 2*math.Log2(max(s.effort, 1)))
}

// shake merges many blocks against their will and splits them anew, to leave a local optimum.
func (s *searcher) shake() {
	if s.target != [2]int{} || s.pinned != nil || s.occupied < 4 {
		return
	}
	fewer := s.occupied * 3 / 5
	s.target, s.sharedTarget = [2]int{fewer, fewer}, true
	s.mergeDown()
	s.target = [2]int{}
	for r := range s.blocks {
		s.blocks[r].failures = 0
	}
	kept, _ := s.split(true)
	s.polish(kept)
}

// roomy reports whether the blocks are far larger than the smallest that can
// pay for themselves, so that a missed split would be a costly miss.
func (s *searcher) roomy() bool {
	return 2*float64(s.edges) > tune.roomy*s.blockPrice()*float64(s.occupied)
}

// polish moves nodes and groups after so many splits, and then merges.
func (s *searcher) polish(splits int) {
	if s.occupied > 1 {
		hot := tune.hotSweeps
		if splits*tune.growing >= s.occupied*10 {
			hot = tune.growSweeps
		}
		hot = int(math.Round(float64(hot) * math.Sqrt(s.effort)))
		for i := range hot {
			s.wakeAll()
			_, moves := s.sweepNodes(sweep{temperature: tune.temperature * (1 - tune.cooling*float64(i)/float64(hot))})
			if float64(moves) < tune.frozen*float64(s.nodes) {
				break // too few nodes are in doubt for heat to help
			}
		}
		s.trace("hot")
		if s.groupsRest--; s.groupsRest < 0 && (!s.loose || s.spareCycles() > 0) {
			if s.moveGroups() < tune.groupsPay*float64(s.edges) {
				s.groupsRest = tune.groupsRest
			}
		}
		s.trace("groups")
		s.descend()
		s.trace("descend")
	}
	s.mergeDown()
	s.trace("merge")
}

// descend makes greedy moves until few are left.
func (s *searcher) descend() {
	for range tune.descents {
		if gain, _ := s.sweepNodes(sweep{}); gain < tune.descendStop*float64(s.edges) {
			break
		}
	}
}

func (s *searcher) mergeDown() {
	for {
		s.restack(false)
		before := s.occupied
		merges := s.mergeOnce(tune.mergeShare)
		if merges > 0 && s.occupied > 1 {
			s.sweepNodes(sweep{})
		}
		counts := s.sideCounts()
		if merges <= before/20 && s.surplus(counts, 0) <= 0 && s.surplus(counts, 1) <= 0 {
			return
		}
	}
}
