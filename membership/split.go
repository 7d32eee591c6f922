package membership

import (
	"slices"

	"github.com/netfit/netfit/internal/random"
)

// seeding is a way to pick the half of a block that a split starts from.
type seeding uint8

const (
	byEdges      seeding = iota // grows it through the block's own edges: finds communities
	byNeighbours                // grows it through shared neighbours: finds roles
	byDegree                    // takes the hubs: finds cores and their leaves
)

// tries counts the splits of one seeding, and those that paid.
type tries struct{ made, paid float64 }

func (t tries) success() float64 { return (t.paid + 0.5) / (t.made + 1) }

// split cuts every block that may still hide structure in two, all at once:
// where blocks have roles, one block's split pays only if its partners split
// too. It then undoes the splits that are far from paying. It returns the
// number kept, and whether any of them paid several times over.
func (s *searcher) split(bold bool) (kept int, clear bool) {
	parents := len(s.blocks)
	short := [2]bool{s.belowTarget(0), s.belowTarget(1)}
	blocks, sibling := s.planSplits(short)
	if len(blocks) == parents {
		return 0, false
	}
	seedings := s.seedHalves(sibling, blocks)
	price := s.blockPrice()
	for range tune.splitSweeps {
		if gain, _ := s.sweepNodes(sweep{sibling: sibling}); gain < tune.splitStop*price*float64(len(blocks)-parents) {
			break
		}
	}
	// Moves between all blocks, which come next, may yet make up a small loss.
	excuse := tune.excuse * price
	if bold {
		excuse = tune.boldExcuse * price
	}
	if s.target != [2]int{} {
		excuse = price // the number of blocks will be the same in the end
	}
	m, w := s.newMerger(), s.workers[0]
	for half := int32(parents); int(half) < len(blocks); half++ {
		r := sibling[half]
		if s.blocks[half].size == 0 {
			continue
		}
		p := s.blockProfile(half, w.gatherer)
		gain := s.leaveCost(p, half, w.sums) + s.joinCost(p, half, r, w.sums)
		failures := uint8(oneIf(gain <= 0)) * (s.blocks[r].failures + uint8(oneIf(seedings[r] != byDegree)))
		for _, b := range []int32{r, half} {
			s.blocks[b].failures, s.blocks[b].churn = min(failures, 100), 0
		}
		t := &s.splitTries[oneIf(seedings[r] == byDegree)]
		t.made, t.paid = t.made+1, t.paid+float64(oneIf(gain > 0))
		if gain > -excuse || short[s.blocks[r].side] {
			kept, clear = kept+1, clear || gain > tune.clear*price
		} else {
			m.merge(p, half, r)
		}
	}
	m.finish()
	return kept, clear
}

// planSplits adds a sibling for each block that is worth a try, or whose side is short of blocks.
func (s *searcher) planSplits(short [2]bool) (blocks []block, sibling []int32) {
	blocks, sibling = slices.Clone(s.blocks), slices.Repeat([]int32{-1}, len(s.blocks))
	patience := tune.failures + tune.fewFailures/s.occupied
	for r := range s.blocks {
		b := &blocks[r]
		if float64(b.churn) > tune.churn*float64(b.size) {
			b.failures, b.churn = 0, 0
		}
		if b.size > 1 && len(blocks) < MaxBlocks && (int(b.failures) < patience || short[b.side]) {
			sibling[r] = int32(len(blocks))
			sibling = append(sibling, int32(r))
			blocks = append(blocks, block{parent: b.parent})
		}
	}
	return blocks, sibling
}

// blockPrice is about what the description of one more block costs.
func (s *searcher) blockPrice() float64 {
	n := min(s.occupied, s.nodes-1)
	price := sizesCost(s.nodes, n+1) - sizesCost(s.nodes, n)
	if s.wiring != assortative {
		price += s.countsCost(n+1, s.innerEdges) - s.countsCost(n, s.innerEdges)
	}
	for group, children := range s.children {
		more := s.ceiling.groupCost(int32(group), children+1) - s.ceiling.groupCost(int32(group), children)
		price += more * float64(children) / float64(s.occupied)
	}
	return max(price, 10)
}

// seedHalves gives about half of each splitting block's nodes to its sibling.
func (s *searcher) seedHalves(sibling []int32, blocks []block) []seeding {
	byBlock, stream, labels := s.roster(), s.nextStream(), slices.Clone(s.labels)
	seedings, diffused := make([]seeding, len(s.blocks)), make([]bool, len(s.blocks))
	var leanings []int8
	if s.roomy() && s.wiring != uniform && s.wiring != unobserved {
		for r, b := range blocks[:len(diffused)] {
			diffused[r] = sibling[r] >= 0 && ((int(b.failures)+oneIf(s.clustered))%2 == 0 || int(b.ends[0])+int(b.ends[1]) > 1<<22)
		}
		if slices.Contains(diffused, true) {
			leanings = s.diffuse(diffused)
		}
	}
	s.pool.Run(len(s.blocks), func(worker, r int) {
		if sibling[r] < 0 {
			return
		}
		members, stream := byBlock.members(int32(r)), stream.Fork(uint64(r))
		chosen := s.pickByValues(&s.workers[worker].valueSeeder, members, &stream)
		if chosen == nil && diffused[r] {
			chosen = make([]int32, len(members))
			for i, node := range members {
				chosen[i] = int32(oneIf(leanings[node] > 0))
			}
		}
		if chosen == nil {
			seedings[r] = s.chooseSeeding(int32(r), &stream)
			chosen = s.pickHalf(&s.workers[worker].inside, members, seedings[r], &stream)
		}
		moved, free := 0, int32(-1)
		for i, node := range members {
			s.flags[node] = awake
			if s.pinned == nil || !s.pinned[node] {
				labels[node] += uint16(chosen[i] * (sibling[r] - int32(r)))
				moved, free = moved+int(chosen[i]), node
			}
		}
		if moved%len(members) == 0 && free >= 0 {
			labels[free] ^= uint16(r) ^ uint16(sibling[r]) // neither half may be empty
		}
	})
	s.rebuild(labels, blocks)
	return seedings
}

// chooseSeeding favours the seedings that suit the block, and those that have paid so far.
func (s *searcher) chooseSeeding(r int32, stream *random.Stream) seeding {
	if s.wiring == assortative {
		return byEdges
	}
	b := &s.blocks[r]
	hubs, others := s.splitTries[1].success(), s.splitTries[0].success()
	if (b.failures > 0 || s.occupied > tune.fewBlocks) && stream.Float64()*(hubs*tune.byDegree+others) < hubs*tune.byDegree {
		return byDegree
	}
	if stream.Float64()*tune.innerShare*(float64(b.ends[0])+float64(b.ends[1])) < 2*float64(s.inner(r)) {
		return byEdges
	}
	return byNeighbours
}

// pickHalf returns 1 for each member that starts in the new half, and 0 for the others.
func (s *searcher) pickHalf(in *inside, members []int32, how seeding, stream *random.Stream) []int32 {
	switch how {
	case byEdges:
		in.load(s.state, members, s.position)
	case byNeighbours:
		in.loadShared(s.state, members)
	case byDegree:
		return in.hubs(s.network, members)
	}
	return in.halve(stream)
}
