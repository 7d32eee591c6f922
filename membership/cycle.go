package membership

// improve cycles until the description stops shrinking, and ends at the best partition.
func (s *searcher) improve() {
	s.record()
	if s.occupied == s.target[0]+s.target[1]*oneIf(!s.sharedTarget) && s.occupied == 1+oneIf(s.bipartite()) {
		return // there is no other such partition
	}
	for stalls := 0; stalls < s.patience() && (!s.stopped() || !s.onTarget()); {
		kept, clear := s.split()
		s.trace("split")
		if kept == 0 && stalls > 0 && s.roomy() && s.occupied > tune.cheapAbove {
			stalls++ // the nodes have settled already
			continue
		}
		s.polish(kept)
		gain := s.record()
		s.trace("== cycle")
		if s.brief {
			break
		}
		if gain < tune.tolerance/s.effort*(s.firstCost-s.best.cost)+1 && !(clear && gain > 0) {
			stalls++
		} else {
			stalls = 0
		}
	}
	s.restore()
}

// patience is the number of cycles in a row that may gain little.
func (s *searcher) patience() int {
	// Cycles on a small graph cost next to nothing, and miss more by chance.
	patience := max(1+min(tune.smallNodes/s.nodes, tune.smallStalls), tune.fewStalls/s.occupied)
	if s.roomy() {
		patience = max(patience, tune.roomyStalls)
	}
	return patience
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
		for i := range hot {
			s.wakeAll()
			s.sweepNodes(sweep{temperature: tune.temperature * (1 - tune.cooling*float64(i)/float64(hot))})
		}
		s.trace("hot")
		if s.groupsRest--; s.groupsRest < 0 {
			if s.moveGroups(tune.groupTemperature) < tune.groupsPay*float64(s.edges) {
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
