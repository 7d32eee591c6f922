package search

import (
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/random"
)

// seeding is a way to pick the half of a block that a split starts from.
type seeding uint8

const (
	byEdges      seeding = iota // grows it through the block's own edges: finds communities
	byNeighbours                // grows it through shared neighbours: finds roles
	byDiffusion                 // follows the strongest pattern left: finds faint splits of large blocks
	byValues                    // follows the strongest pattern in the values
	byDegree                    // takes the hubs: finds cores and their leaves
)

// fewBlocks is a number of blocks below which each split matters much.
const fewBlocks = 20

// tries counts the splits of one seeding, and those that paid.
type tries struct{ made, paid float64 }

func (t tries) success() float64 { return (t.paid + 0.5) / (t.made + 1) }

// seedHalves gives about half of each splitting block's nodes to its sibling.
func (s *searcher) seedHalves(sibling []int32, blocks []model.Block, stalls int) []seeding {
	byBlock, stream, labels := s.roster(), s.nextStream(), slices.Clone(s.Labels)
	seedings, diffused := make([]seeding, len(s.Blocks)), s.planDiffusion(sibling, blocks, stalls)
	var leanings []leaning
	if slices.Contains(diffused, true) {
		leanings = s.diffuse(diffused, s.Occupied < fewBlocks && stalls > 0)
	}
	s.pool.Run(len(s.Blocks), func(worker, r int) {
		if sibling[r] < 0 {
			return
		}
		w, members, stream := s.workers[worker], byBlock.Members(int32(r)), stream.Fork(uint64(r))
		chosen := s.pickByValues(&w.valueSeeder, members, &stream)
		switch {
		case chosen != nil:
			seedings[r] = byValues
		case diffused[r]:
			seedings[r], w.choice = byDiffusion, bulk.Resized(w.choice, len(members))
			chosen = w.choice
			for i, node := range members {
				chosen[i] = int32(bulk.OneIf(leanings[node].value > 0))
			}
		default:
			seedings[r] = s.chooseSeeding(int32(r), &stream)
			chosen = s.pickHalf(&w.inside, members, seedings[r], &stream)
		}
		s.handOver(labels, members, chosen, uint16(r), uint16(sibling[r]))
	})
	s.rebuild(labels, blocks)
	for node, r := range labels {
		s.flags[node].wakeIf(sibling[r] >= 0)
	}
	return seedings
}

// planDiffusion marks the blocks to seed by diffusion: large ones at every other
// try, and always those too large to copy.
func (s *searcher) planDiffusion(sibling []int32, blocks []model.Block, stalls int) []bool {
	const mostEndsToCopy = 1 << 22
	marked := make([]bool, len(s.Blocks))
	if s.roomy() && s.Repeats == nil && s.Structure.ModelsEdges() {
		for r, b := range blocks[:len(marked)] {
			itsTurn := (int(b.Failures)+bulk.OneIf(s.clustered))%2 == 0 && stalls == 0 || stalls%2 == 1
			marked[r] = sibling[r] >= 0 && (itsTurn || int(b.Ends[0])+int(b.Ends[1]) > mostEndsToCopy) &&
				(s.Values == nil || !s.valuesLead(int32(r)))
		}
	}
	return marked
}

// handOver relabels the chosen members that are free to move.
func (s *searcher) handOver(labels []uint16, members, chosen []int32, home, sibling uint16) {
	moved, free := 0, int32(-1)
	for i, node := range members {
		if s.pinned == nil || !s.pinned[node] {
			labels[node] = home + uint16(chosen[i])*(sibling-home)
			moved, free = moved+int(chosen[i]), node
		}
	}
	if moved%len(members) == 0 && free >= 0 {
		labels[free] ^= home ^ sibling // neither half may be empty
	}
}

// chooseSeeding favours the seedings that suit the block, and those that have paid so far.
func (s *searcher) chooseSeeding(r int32, stream *random.Stream) seeding {
	if s.Structure.CommunitiesOnly() {
		return byEdges
	}
	// While blocks are few, an early split by degree traps the hubs together.
	b := &s.Blocks[r]
	hubs, others := s.hubSplits.success(), s.otherSplits.success()
	if (b.Failures > 0 || s.Occupied > fewBlocks) && stream.Float64()*(hubs+others) < hubs {
		return byDegree
	}
	if stream.Float64()*(float64(b.Ends[0])+float64(b.Ends[1])) < 4*float64(s.Inner(r)) {
		return byEdges
	}
	return byNeighbours
}

// pickHalf returns 1 for each member that starts in the new half, and 0 for the others.
func (s *searcher) pickHalf(in *inside, members []int32, how seeding, stream *random.Stream) []int32 {
	if how == byDegree {
		return in.hubs(s.Network, members)
	}
	if how == byEdges {
		in.load(s, members, s.position)
	} else {
		in.loadShared(s.State, members)
	}
	if !s.Structure.CommunitiesOnly() {
		return in.halve(stream)
	}
	// Only a cut between clusters has few enough edges to pay here.
	const fewClusters = 8
	for level := 0; level < groupLevels && in.current.size() > fewClusters; level++ {
		in.contract(in.cluster(2, 3, stream))
	}
	half := in.halve(stream)
	for member, cluster := range in.clusterOf {
		in.clusterOf[member] = half[cluster]
	}
	return in.clusterOf
}

// halve grows half of the block's volume from a random seed, and returns for
// each node of the current graph 1 if it is in that half.
func (in *inside) halve(stream *random.Stream) []int32 {
	g := &in.current
	n := g.size()
	in.choice = bulk.Resized(in.choice, n)
	clear(in.choice)
	queue, goal := in.seen[:0], (in.volume+float32(n))/2
	take := func(node int32) {
		if in.choice[node] == 0 && goal > (g.volumes[node]+1)/2 {
			in.choice[node], goal, queue = 1, goal-g.volumes[node]-1, append(queue, node)
		}
	}
	first, done := stream.IntN(n), 0
	for seed := first; seed < first+n && goal > 0; seed++ {
		for take(int32(seed % n)); done < len(queue) && goal > 0; done++ {
			for _, l := range g.of(queue[done]) {
				take(l.Key)
			}
		}
	}
	in.seen = queue
	return in.choice
}

// hubs returns 1 for the members of highest degree, which hold about half of the edge ends.
func (in *inside) hubs(net *counts.Network, members []int32) []int32 {
	in.choice = bulk.Resized(in.choice, len(members))
	ends := 0
	for i, node := range members {
		in.choice[i] = int32(len(net.Of(int(node))))
		ends += int(in.choice[i])
	}
	in.seen = append(in.seen[:0], in.choice...)
	slices.Sort(in.seen)
	highestLeaf, left := int32(0), ends/2
	for _, degree := range in.seen {
		if left -= int(degree); left >= 0 {
			highestLeaf = degree
		}
	}
	for i, degree := range in.choice {
		in.choice[i] = int32(bulk.OneIf(degree > highestLeaf))
	}
	return in.choice
}
