package membership

import (
	"slices"

	"github.com/netfit/netfit/internal/random"
)

// split cuts every block that may still hide structure in two, all at once:
// where blocks have roles, one block's split pays only if its partners split
// too. It then undoes the splits that are far from paying, and returns the
// numbers tried and kept.
func (s *searcher) split() (tried, kept int) {
	blocks := slices.Clone(s.blocks)
	sibling := make([]int32, len(blocks), 2*len(blocks))
	for r := range s.blocks {
		b := &blocks[r]
		if float64(b.churn) > tune.churn*float64(b.size) {
			b.failures, b.churn = 0, 0
		}
		sibling[r] = -1
		if b.size > 1 && len(blocks) < MaxBlocks && (int(b.failures) < tune.failures || s.belowTarget(b.side)) {
			sibling[r], sibling = int32(len(blocks)), append(sibling, int32(r))
			blocks = append(blocks, block{parent: b.parent})
		}
	}
	old := s.blocks
	if tried = len(blocks) - len(old); tried == 0 {
		return 0, 0
	}
	s.seedHalves(sibling, blocks)
	sw := sweep{sibling: sibling}
	for range tune.splitSweeps {
		if gain, _ := s.sweepNodes(sw); gain < tune.splitStop*s.blockPrice()*float64(tried) {
			break
		}
	}
	m := s.newMerger()
	w, excuse := s.workers[0], tune.excuse*s.blockPrice()
	for r, b := range blocks[:len(old)] {
		half := sibling[r]
		if half < 0 || s.blocks[half].size == 0 {
			continue
		}
		p := s.blockProfile(half, w.gatherer)
		cost := s.leaveCost(p, half, w.sums) + s.joinCost(p, half, int32(r), w.sums)
		if cost > -excuse || s.belowTarget(b.side) {
			kept++
			s.blocks[r].failures = b.failures + 1
			s.blocks[half].failures = b.failures + 1
			if cost > 0 {
				s.blocks[r].failures, s.blocks[half].failures = 0, 0
			}
			s.blocks[r].churn, s.blocks[half].churn = 0, 0
			continue
		}
		m.merge(p, half, int32(r))
		s.blocks[r].failures, s.blocks[r].churn = b.failures+1, 0
	}
	m.finish()
	return tried, kept
}

// blockPrice is about what the description of one more block costs.
func (s *searcher) blockPrice() float64 {
	n := min(s.occupied, s.nodes-1)
	price := sizesCost(s.nodes, n+1) - sizesCost(s.nodes, n) + s.countsCost(n+1, s.innerEdges) - s.countsCost(n, s.innerEdges)
	if s.wiring == assortative {
		price = 0
	}
	return max(price, 10)
}

// seedHalves gives about half of each splitting block's nodes to its sibling.
func (s *searcher) seedHalves(sibling []int32, blocks []block) {
	byBlock, stream, labels := s.roster(), s.nextStream(), slices.Clone(s.labels)
	s.pool.Run(len(s.blocks), func(worker, r int) {
		if sibling[r] < 0 {
			return
		}
		members, in, own := byBlock.members(int32(r)), &s.workers[worker].inside, stream.Fork(uint64(r))
		b := &s.blocks[r]
		innerShare := 2 * float64(s.inner(int32(r))) / (float64(b.ends[0]) + float64(b.ends[1]) + 1)
		var chosen []int32
		if byEdges := s.wiring == assortative || innerShare > tune.innerShare*own.Float64(); byEdges {
			in.load(s.state, members, s.position)
			for range tune.seedLevels {
				if in.current.size() > 8 {
					in.contract(in.cluster(float32(tune.seedResolution), 1, &own))
				}
			}
			chosen = in.halve(&own)
		}
		moved := 0
		for i, node := range members {
			s.flags[node] = awake
			if s.pinned != nil && s.pinned[node] {
				continue
			}
			if chosen != nil && chosen[in.clusterOf[i]] == 1 || chosen == nil && s.leansAway(node, stream) {
				labels[node] = uint16(sibling[r])
				moved++
			}
		}
		if node := members[own.IntN(len(members))]; moved%len(members) == 0 && (s.pinned == nil || !s.pinned[node]) {
			labels[node] ^= uint16(r) ^ uint16(sibling[r]) // neither half may be empty
		}
	})
	s.rebuild(labels, blocks)
}

// leansAway tosses a coin on which nodes with the same neighbours tend to agree.
func (s *searcher) leansAway(node int32, stream random.Stream) bool {
	own := stream.Fork(uint64(node))
	lean := 0.01 * (own.Float64() - 0.5)
	for _, neighbour := range s.Of(int(node)) {
		theirs := stream.Fork(uint64(neighbour))
		lean += theirs.Float64() - 0.5
	}
	return lean > 0
}
