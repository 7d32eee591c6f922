package search

import (
	"math"
	"sync"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
)

// A sweep offers a move to each of its units: groups, or nodes that are awake. It
// works in rounds: the workers score a round's units against frozen totals, and then the
// moves are checked again and made in order. So the outcome is the same for any number of workers.
type sweep struct {
	// groups is nil where the units are nodes.
	groups      *clustering
	temperature float64
	// sibling, unless nil, holds the only block that each block's nodes may move to.
	sibling []int32
	// gains, unless nil, adds up the gains of the moves into each block.
	gains  []float64
	stream random.Stream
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

// worker is one thread's scratch space.
type worker struct {
	_ [parallel.CacheLinePad]byte
	*counts.Gatherer
	scores  []float32
	indices []int32
	terms   []kernel.Term
	move    *model.Move
	shortlist
	inside
	valueSeeder valueSeeder
}

func (w *worker) reserve(blocks int) {
	if w.Gatherer.Reserve(blocks); len(w.scores) < kernel.Pad(blocks) {
		room := kernel.Pad(blocks)
		w.scores, w.indices = parallel.Private[float32](room), parallel.Private[int32](room)
		w.terms = parallel.Private[kernel.Term]((counts.AwayLinks+(room+1)<<w.Net.DirectionBits+2)*(1+w.Net.Width) + w.Net.DegreeClasses + w.Net.Traits.Keys)
	}
}

// run sweeps over the units, and returns the gain and the number of moves.
func (s *searcher) run(sw *sweep, units []int32) (gain float64, moves int) {
	sw.stream = s.nextStream()
	size := min(max(len(units)/searchRounds, smallestRound), largestRound)
	for len(units) > 0 && !s.stopped() {
		round := units[:min(size, len(units))]
		units = units[len(round):]
		if sw.sibling == nil {
			s.refreshScreen()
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
				if sw.groups == nil && kernel.Outgrows(s.flags) {
					kernel.Prefetch(s.flags, s.Of(int(proposals[min(i+2, len(proposals)-1)].unit)))
				}
				if cost, made := s.settle(sw, &proposals[i]); made {
					gain -= cost
					moves++
				}
			}
		}
	}
	return gain, moves
}

// refreshScreen refills the screen once the moves since have cost about as much.
func (s *searcher) refreshScreen() {
	if s.HasSlopes() && (s.screened != s.State || s.changesSinceFilled*8 > s.slopes.Cells()) {
		s.slopes.Fill(s.State, s.pool)
		s.screened, s.changesSinceFilled = s.State, 0
	}
}

func (sw *sweep) members(unit *[1]int32) []int32 {
	if sw.groups == nil {
		return unit[:]
	}
	return sw.groups.Members(unit[0])
}

func (s *searcher) gatherUnit(sw *sweep, w *worker, unit int32) *counts.Profile {
	if sw.groups == nil {
		return w.Gather(unit, s.Labels)
	}
	return sw.groups.gather(w.Gatherer, unit, s.Labels)
}

func (s *searcher) propose(sw *sweep, w *worker, unit int32, c *chunk) {
	members := sw.members(&[1]int32{unit})
	if sw.groups == nil {
		s.flags[unit] = reposeFor(1 + len(s.Of(int(unit)))/unrivalledShare)
	} else {
		for _, node := range members {
			s.flags[node] &^= touched
		}
	}
	from := int32(s.Labels[members[0]])
	p := s.gatherUnit(sw, w, unit)
	// Haste suits blocks that lie far apart, or are too many to screen.
	if s.isCommunity(from) && liesDeep(p, sw.sibling == nil && (s.vetted || !s.HasSlopes())) {
		return
	}
	stream := sw.stream.Fork(uint64(unit))
	noise := noise{s.gumbels, stream.Uint64(), float32(sw.temperature)}
	if sw.sibling != nil {
		w.reset(1)
		w.offer(sw.sibling[from], 0)
	} else {
		s.nominate(w, p, members, noise, &stream)
	}
	if w.shortlist.count == 0 {
		return
	}
	to, cost := s.cheapest(w, p, from, noise)
	if sw.groups == nil {
		s.flags[unit] = reposeFor(1 + int(min(max(cost, 0)/natsPerMove, math.MaxUint8)))
		s.flags[unit].wakeIf(cost < temperaturesInDoubt*sw.temperature)
	}
	if allowance := float64(noise.at(to) - noise.at(from)); cost < allowance-smallestGain {
		c.proposals = append(c.proposals, proposal{c.Keep(p), unit, to, allowance, cost})
	}
}

// settle makes a proposed move if it still pays.
func (s *searcher) settle(sw *sweep, move *proposal) (cost float64, made bool) {
	w, p := s.workers[0], &move.Profile
	members := sw.members(&[1]int32{move.unit})
	from, to := int32(s.Labels[members[0]]), move.to
	emptiesBlock := s.Blocks[from].Size == p.Size
	if s.Blocks[to].Size == 0 || emptiesBlock && (sw.sibling != nil || s.target != target{}) {
		return 0, false
	}
	for _, node := range members {
		if s.flags[node]&touched != 0 {
			p = s.gatherUnit(sw, w, move.unit)
			break
		}
	}
	// One round's moves hardly change the gain between two large blocks.
	const largeBlock = 200
	cost = move.cost
	if p != &move.Profile || int(min(s.Blocks[from].Size, s.Blocks[to].Size)) < largeBlock*int(p.Size) {
		cost = s.MoveCost(w.move, p, from, to)
	}
	if cost >= move.allowance-smallestGain {
		return 0, false
	}
	s.Move(p, from, to)
	if sw.gains != nil {
		sw.gains[to] -= cost
	}
	s.changesSinceFilled += len(p.Links)
	flags := s.flags
	for _, node := range members {
		s.Labels[node] = uint16(to)
		for _, neighbour := range s.Of(int(node)) {
			flags[neighbour].disturb()
		}
		flags[node].wakeIf(cost > 0 || sw.groups != nil)
	}
	return cost, true
}

// sweepNodes offers a move to each node that is awake.
func (s *searcher) sweepNodes(sw sweep) (gain float64, moves int) {
	nodes, n := bulk.Resized(s.units, s.NodeCount+1), 0
	for node, flags := range s.flags {
		nodes[n] = int32(node)
		n += bulk.OneIf(flags.awake())
	}
	s.units, nodes = nodes, nodes[:n]
	if sw.sibling != nil || s.pinned != nil {
		n = 0
		for _, node := range nodes {
			nodes[n] = node
			if (sw.sibling == nil || sw.sibling[s.Labels[node]] >= 0) && (s.pinned == nil || !s.pinned[node]) {
				n++
			}
		}
	}
	return s.run(&sw, nodes[:n])
}

func (s *searcher) wakeAll() { clear(s.flags) }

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

// liesDeep reports whether all of a set's edges go to its own block or, in haste,
// several times as many as to any other.
func liesDeep(p *counts.Profile, hasty bool) bool {
	const lead = 3
	if len(p.Links) > counts.AwayLinks && !hasty {
		return false
	}
	most := 0
	for _, l := range p.Links[counts.AwayLinks:] {
		most = max(most, int(l.Count))
	}
	return int(p.Links[counts.HomeLink].Count)+int(p.Links[counts.HomeLink+1].Count) > 1+lead*most
}

// isCommunity reports whether a block keeps most of its edges to itself, and they are all that counts.
func (s *searcher) isCommunity(r int32) bool {
	b := &s.Blocks[r]
	return s.Values == nil && s.Attributes == nil && s.Repeats == nil && 4*s.Inner(r) > int(b.Ends[0])+int(b.Ends[1])
}
