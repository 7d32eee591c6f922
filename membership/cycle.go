package membership

import "math"

// improve cycles until the description stops shrinking, and ends at the best partition.
func (s *searcher) improve() {
	s.record()
	for stalls, cycles := 0, 0; stalls < tune.stalls+2*oneIf(s.occupied <= 2) && (!s.stopped() || !s.onTarget()); cycles++ {
		before := s.occupied
		s.cycle()
		gain := s.record()
		s.trace("== cycle")
		if gain < tune.tolerance/s.effort*float64(s.edges) && float64(s.occupied) < 1.1*float64(before)+0.5 {
			stalls++
		} else {
			stalls = 0
		}
	}
	s.restore()
}

func (s *searcher) cycle() {
	s.split()
	s.trace("split")
	if s.occupied > 1 {
		for i := range tune.hotSweeps {
			s.wakeAll()
			s.sweepNodes(sweep{temperature: tune.temperature * float64(tune.hotSweeps-i) / float64(tune.hotSweeps)})
		}
		s.trace("hot")
		s.moveGroups(tune.groupTemperature)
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

// startFromClusters starts from a fine clustering of each block by modularity.
func (s *searcher) startFromClusters() {
	in, stream := &s.workers[0].inside, s.nextStream()
	byBlock := s.roster()
	in.load(s.state, byBlock.nodes, s.position)
	goal := math.Sqrt(float64(s.edges)) * tune.startBlocks
	for {
		before := in.current.size()
		clusters := in.cluster(float32(goal*tune.startResolution), tune.startPasses, &stream)
		in.contract(clusters)
		if float64(clusters) < goal || clusters*20 > before*19 {
			break
		}
	}
	// Small components and the like are packed together.
	share := in.volume / float32(goal) * float32(tune.pack)
	blockOf, blocks, open, filled := make([]uint16, in.current.size()), 0, 0, share
	for cluster, volume := range in.current.volumes {
		if volume >= share {
			blockOf[cluster] = uint16(blocks)
			blocks++
			continue
		}
		if filled >= share*4 || blocks == 0 || open == 0 {
			open, filled = blocks+1, 0
			blocks++
		}
		blockOf[cluster] = uint16(open - 1)
		filled += volume
	}
	labels := make([]uint16, s.nodes)
	for node, cluster := range in.clusterOf {
		labels[node] = blockOf[cluster]
	}
	s.rebuild(labels, make([]block, blocks))
	s.trace("clusters")
	s.wakeAll()
	s.sweepNodes(sweep{})
	s.trace("sweep")
	s.mergeDown()
	s.trace("merge")
}
