package search

import (
	"math"
	"slices"
	"sync"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
)

// A sweep offers a move to each of its units: groups, or nodes that are active. It
// works in rounds: the workers score a round's units against frozen totals, and then the
// moves are checked again and made in order. So the outcome is the same for any number of workers.
type sweep struct {
	// groups is nil where the units are nodes.
	groups      *grouping
	temperature float64
	// sibling, unless nil, holds the only block that each block's nodes may move to.
	sibling []int32
	stream  random.Stream
}

const (
	searchRounds   = 8
	smallestRound  = 512
	largestRound   = 4096
	chunksPerRound = 8
	// smallestGain keeps rounding error from passing for a gain.
	smallestGain = 1e-7
)

// proposal is a move that paid when it was scored.
type proposal struct {
	counts.Profile
	unit, to int32
	// allowance is the loss that the temperature excuses.
	allowance float64
	cost      float64
}

// chunk holds the proposals of one task of a round.
type chunk struct {
	proposals []proposal
	counts.ProfileStore
	_ [parallel.CacheLinePad]byte
}

// sweeper moves nodes and groups.
type sweeper struct {
	*level
	chunks [chunksPerRound]chunk
	units  []int32
}

// moveNodes offers a move to each active node.
func (s *sweeper) moveNodes(sw sweep) (gain float64, moves int) {
	if s.Occupied == s.sides() {
		return 0, 0
	}
	s.units = bulk.Resized(s.units, s.NodeCount+1)
	nodes, n := s.units, 0
	for node, wait := range s.waits {
		nodes[n] = int32(node)
		n += bulk.OneIf(wait.active())
	}
	if nodes = nodes[:n]; sw.sibling != nil || s.pinned != nil {
		nodes = slices.DeleteFunc(nodes, func(node int32) bool { return sw.sibling != nil && sw.sibling[s.Labels[node]] < 0 || s.isPinned(node) })
	}
	return s.run(&sw, nodes)
}

// descend makes greedy sweeps, while they gain enough.
func (s *sweeper) descend(sweeps int, worthwhile float64) {
	for range sweeps {
		if gain, _ := s.moveNodes(sweep{}); gain < worthwhile {
			return
		}
	}
}

// run sweeps over the units, and returns the gain and the number of moves.
func (s *sweeper) run(sw *sweep, units []int32) (gain float64, moves int) {
	sw.stream = s.nextStream()
	size := min(max(len(units)/searchRounds, smallestRound), largestRound)
	for len(units) > 0 && !s.stopped() {
		round := units[:min(size, len(units))]
		units = units[len(round):]
		if sw.sibling == nil {
			s.refreshSlopes()
		}
		s.pool.Run(chunksPerRound, func(worker, task int) {
			c := &s.chunks[task]
			c.proposals = c.proposals[:0]
			c.Reset()
			for at := task * len(round) / chunksPerRound; at < (task+1)*len(round)/chunksPerRound; at++ {
				if sw.groups == nil {
					s.PrefetchLater(round[at:], s.Labels)
				}
				s.propose(sw, s.workers[worker], round[at], c)
			}
		})
		for task := range s.chunks {
			proposals := s.chunks[task].proposals
			for i := range proposals {
				if sw.groups == nil && kernel.Outgrows(s.waits) {
					kernel.Prefetch(s.waits, s.Of(int(proposals[min(i+2, len(proposals)-1)].unit)))
				}
				if cost, made := s.commit(sw, &proposals[i]); made {
					gain -= cost
					moves++
				}
			}
		}
	}
	return gain, moves
}

func (sw *sweep) members(unit *[1]int32) []int32 {
	if sw.groups == nil {
		return unit[:]
	}
	return sw.groups.members(sw.groups.offered[unit[0]])
}

func (s *sweeper) gatherUnit(sw *sweep, w *worker, unit int32) *counts.Profile {
	if sw.groups == nil {
		return w.Gather(unit, s.Labels)
	}
	g := sw.groups.offered[unit]
	return w.GatherGroup(sw.groups.members(g), s.Labels, g.innerEnds)
}

func (s *sweeper) propose(sw *sweep, w *worker, unit int32, c *chunk) {
	members := sw.members(&[1]int32{unit})
	if sw.groups == nil {
		s.waits[unit] = waitFor(1 + len(s.Of(int(unit)))/neighboursPerMove)
	}
	from := int32(s.Labels[members[0]])
	p := s.gatherUnit(sw, w, unit)
	if len(p.Links) == counts.AwayLinks && p.EdgesWithin(counts.HomeLink, counts.HomeLink+1) > 1+int(p.Links[counts.InnerLink].Count) && s.isCommunity(from) {
		if sw.groups == nil {
			s.waits[unit] |= inside
		}
		return // all of its neighbours are at home
	}
	stream := sw.stream.Fork(uint64(unit))
	noise := noise{gumbelQuantiles(), stream.Uint64(), float32(sw.temperature)}
	if sw.sibling != nil {
		w.reset(1)
		w.offer(sw.sibling[from], 0)
	} else if s.nominate(w, p, members, noise, &stream) && sw.groups == nil {
		s.waits[unit] = waitFor(bulk.OneIf(sw.temperature == 0))
	}
	if w.count == 0 {
		return
	}
	to, cost := s.cheapest(w, p, from, noise)
	if sw.groups == nil {
		s.waits[unit] = waitFor(1 + int(min(max(cost, 0)/natsPerMove, math.MaxUint8)))
		s.waits[unit].wakeIf(cost < temperaturesInDoubt*sw.temperature)
	}
	if allowance := float64(noise.at(to) - noise.at(from)); cost < allowance-smallestGain {
		c.proposals = append(c.proposals, proposal{c.Keep(p), unit, to, allowance, cost})
	}
}

// commit makes a proposed move if it still pays.
func (s *sweeper) commit(sw *sweep, move *proposal) (cost float64, made bool) {
	w, p := s.workers[0], &move.Profile
	members := sw.members(&[1]int32{move.unit})
	from, to := int32(s.Labels[members[0]]), move.to
	emptiesBlock := s.Blocks[from].Size == p.Size
	if s.Blocks[to].Size == 0 || emptiesBlock && (sw.sibling != nil || s.target != target{} && !s.target.canSpare(s.sideCounts(), s.Blocks[from].Side)) {
		return 0, false
	}
	if s.anyStale(members) {
		p = s.gatherUnit(sw, w, move.unit)
	}
	// One round's moves hardly change the gain between two large blocks, if each pair has a rate of its own.
	const largeBlock = 200
	cost = move.cost
	if p != &move.Profile || s.Structure.CommunitiesOnly() || int(min(s.Blocks[from].Size, s.Blocks[to].Size)) < largeBlock*int(p.Size) {
		cost = s.MoveCost(w.move, p, from, to)
	}
	if cost >= move.allowance-smallestGain {
		return 0, false
	}
	s.Move(p, from, to)
	s.changedCells += len(p.Links)
	waits := s.waits
	for _, node := range members {
		s.Labels[node] = uint16(to)
		for _, neighbour := range s.Of(int(node)) {
			waits[neighbour].neighbourMoved()
		}
		waits[node] &^= inside
		waits[node].wakeIf(cost > 0 || sw.groups != nil)
	}
	return cost, true
}

// noise gives each block a Gumbel draw, scaled by the temperature. The block
// with the lowest cost less its noise is a draw from the Boltzmann distribution.
type noise struct {
	gumbels     *gumbelTable
	key         uint64
	temperature float32
}

type gumbelTable [256]float32

var gumbelQuantiles = sync.OnceValue(func() *gumbelTable {
	t := new(gumbelTable)
	for i := range t {
		t[i] = float32(-math.Log(-math.Log((float64(i) + 0.5) / float64(len(t)))))
	}
	return t
})

func (n noise) at(block int32) float32 {
	return n.temperature * n.gumbels[(n.key^uint64(block)*0x9e3779b97f4a7c15)*0xbf58476d1ce4e5b9>>56]
}

// isCommunity reports whether a block keeps most of its edges to itself, and they are all that counts.
func (s *level) isCommunity(r int32) bool {
	return s.Values == nil && s.Attributes == nil && s.Repeats == nil && 4*s.Inner(r) > s.Blocks[r].Volume()
}
