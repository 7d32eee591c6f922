package membership

// roster lists each block's members, and gives each node its place in the list.
func (s *searcher) roster() grouping {
	byBlock := groupByLabel(s.labels, len(s.blocks))
	s.position = resized(s.position, s.nodes)
	s.pool.Run(len(s.blocks), func(_, r int) {
		for i, node := range byBlock.members(int32(r)) {
			s.position[node] = int32(i)
		}
	})
	return byBlock
}

// moveGroups clusters the inside of each block and offers each cluster a move.
// A tight group can gain from a move that would cost each of its nodes alone.
func (s *searcher) moveGroups(temperature float64) (gain float64) {
	if s.occupied < 2 || s.innerEdges == 0 {
		return 0
	}
	byBlock, stream := s.roster(), s.nextStream()
	levels := make([][]int32, tune.groupLevels)
	for level := range levels {
		levels[level] = make([]int32, s.nodes)
	}
	s.pool.Run(len(s.blocks), func(worker, r int) {
		members, in, stream := byBlock.members(int32(r)), &s.workers[worker].inside, stream.Fork(uint64(r))
		if len(members) == 0 {
			return
		}
		in.load(s.state, members, s.position)
		for level, groupOf := range levels {
			clusters := in.cluster(float32(tune.groupResolution), 1, &stream)
			for i, node := range members {
				groupOf[node] = byBlock.starts[r] + in.clusterOf[i]
			}
			if level+1 < len(levels) {
				in.contract(clusters)
			}
		}
	})
	// Large groups go first, since their moves leave the small ones whole.
	for level := len(levels) - 1; level >= 0; level-- {
		groups := groupByLabel(levels[level], s.nodes)
		s.units = s.units[:0]
		for group := range int32(s.nodes) {
			if members := groups.members(group); len(members) > 1 && !s.anyPinned(members) {
				s.units = append(s.units, group)
			}
		}
		g, _ := s.run(&sweep{groups: &groups, groupOf: levels[level], temperature: temperature}, s.units)
		gain += g
	}
	return gain
}

func (s *searcher) anyPinned(nodes []int32) bool {
	for i := 0; s.pinned != nil && i < len(nodes); i++ {
		if s.pinned[nodes[i]] {
			return true
		}
	}
	return false
}
