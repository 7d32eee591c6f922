package membership

import (
	"math"
	"sync"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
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
	profile
	unit, to int32
	// allowance is the loss that the temperature excuses.
	allowance float64
	cost      float64
}

// chunk holds the proposals of one task of a round.
type chunk struct {
	proposals []proposal
	shelf
	_ [cacheLinePad]byte
}

// worker is one thread's scratch space.
type worker struct {
	_ [cacheLinePad]byte
	*gatherer
	scores  []float32
	indices []int32
	terms   []kernel.Term
	sums    *sumsScratch
	shortlist
	inside
	valueSeeder valueSeeder
}

func (w *worker) reserve(blocks int) {
	if w.gatherer.reserve(blocks); len(w.scores) < kernel.Pad(blocks) {
		room := kernel.Pad(blocks)
		w.scores, w.indices = private[float32](room), private[int32](room)
		w.sums = newSumsScratch(w.net.width)
		w.terms = private[kernel.Term]((awayLinks+(room+1)<<w.net.shift+2)*(1+w.net.width) + w.net.classes)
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
			c.empty()
			for at := task * len(round) / chunksPerRound; at < (task+1)*len(round)/chunksPerRound; at++ {
				if sw.groups == nil {
					s.prefetchLater(round[at:], s.labels)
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
	if s.screenable() && (s.screened != s.state || s.screen.changesSinceFilled*8 > len(s.screen.table)) {
		s.screen.fill(s.state, s.pool)
		s.screened = s.state
	}
}

func (sw *sweep) members(unit *[1]int32) []int32 {
	if sw.groups == nil {
		return unit[:]
	}
	return sw.groups.members(unit[0])
}

func (s *searcher) gatherUnit(sw *sweep, w *worker, unit int32) *profile {
	if sw.groups == nil {
		return w.gather(unit, s.labels)
	}
	return sw.groups.gather(w.gatherer, unit, s.labels)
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
	from := int32(s.labels[members[0]])
	p := s.gatherUnit(sw, w, unit)
	// Haste suits blocks that lie far apart, or are too many to screen.
	if s.isCommunity(from) && p.liesDeep(sw.sibling == nil && (s.vetted || !s.screenable())) {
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
		c.proposals = append(c.proposals, proposal{c.keep(p), unit, to, allowance, cost})
	}
}

// liesDeep reports whether all of a set's edges go to its own block or, in haste,
// several times as many as to any other.
func (p *profile) liesDeep(hasty bool) bool {
	const lead = 3
	if len(p.links) > awayLinks && !hasty {
		return false
	}
	most := 0
	for _, l := range p.links[awayLinks:] {
		most = max(most, int(l.count))
	}
	return int(p.links[homeLink].count)+int(p.links[homeLink+1].count) > 1+lead*most
}

// isCommunity reports whether a block keeps most of its edges to itself, and they are all that counts.
func (st *state) isCommunity(r int32) bool {
	b := &st.blocks[r]
	return st.values == nil && st.wiring != uniform && 4*st.inner(r) > int(b.ends[0])+int(b.ends[1])
}

// settle makes a proposed move if it still pays.
func (s *searcher) settle(sw *sweep, move *proposal) (cost float64, made bool) {
	w, p := s.workers[0], &move.profile
	members := sw.members(&[1]int32{move.unit})
	from, to := int32(s.labels[members[0]]), move.to
	emptiesBlock := s.blocks[from].size == p.size
	if s.blocks[to].size == 0 || emptiesBlock && (sw.sibling != nil || s.target != target{}) {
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
	if p != &move.profile || int(min(s.blocks[from].size, s.blocks[to].size)) < largeBlock*int(p.size) {
		cost = s.moveCost(w, p, from, to)
	}
	if cost >= move.allowance-smallestGain {
		return 0, false
	}
	s.move(p, from, to)
	if sw.gains != nil {
		sw.gains[to] -= cost
	}
	s.screen.changesSinceFilled += len(p.links)
	flags := s.flags
	for _, node := range members {
		s.labels[node] = uint16(to)
		for _, neighbour := range s.Of(int(node)) {
			flags[neighbour].disturb()
		}
		flags[node].wakeIf(cost > 0 || sw.groups != nil)
	}
	return cost, true
}

// sweepNodes offers a move to each node that is awake.
func (s *searcher) sweepNodes(sw sweep) (gain float64, moves int) {
	nodes, n := bulk.Resized(s.units, s.nodes+1), 0
	for node, flags := range s.flags {
		nodes[n] = int32(node)
		n += oneIf(flags.awake())
	}
	s.units, nodes = nodes, nodes[:n]
	if sw.sibling != nil || s.pinned != nil {
		n = 0
		for _, node := range nodes {
			nodes[n] = node
			if (sw.sibling == nil || sw.sibling[s.labels[node]] >= 0) && (s.pinned == nil || !s.pinned[node]) {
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
