package membership

import (
	"context"
	"errors"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
)

// A round scores its nodes in parallel against frozen totals, so it must be a
// small part of the graph. Tiny graphs are sampled one node at a time.
const (
	roundsPerSweep   = 32
	maxRoundNodes    = 8192
	nodesPerTask     = 32
	tasksPerRound    = 32
	minRoundingNodes = 512
	// wakeInterval is the number of sweeps after which settled nodes are scored
	// again, since the parameters have moved.
	wakeInterval = 32
)

// SamplerSettings configure a Sampler. The zero value is a good default.
type SamplerSettings struct {
	// Pinned marks nodes that are never redrawn.
	Pinned []bool
	Seed   uint64
	Pool   *parallel.Pool
}

// Sampler redraws each node's block given the parameters and all other nodes'
// blocks. It never empties a block. Its draws do not depend on the number of
// threads, and one goroutine at a time may use it.
type Sampler struct {
	*census
	pinned []bool
	stream random.Stream
	scorer blockScorer
	voters []*voter
	anchor anchor

	// rest holds how many neighbours must move before a node is scored again.
	rest []uint8
	// disturbed holds the round, modulo 256, in which a neighbour last moved.
	disturbed []uint8
	round     uint64
	sweeps    int
	roundSize int
	nodes     []int32
	proposals []int32 // a block for each node of the round, or -1 to stay unscored
	shifts    massShifts
	votes     *ballotBox // nil until Tally
}

// NewSampler starts a sampler from a partition, which must not change while
// the sampler is in use. SetParameters must come before the first draw.
func NewSampler(g *graph.Graph, model Model, start Partition, settings SamplerSettings) (*Sampler, error) {
	n := g.NodeCount()
	if len(start.Blocks) != n || settings.Pinned != nil && len(settings.Pinned) != n {
		return nil, errors.New("membership: the sampler's start and pins must match the nodes")
	}
	if n == 0 || start.Count > MaxBlocks || slices.Min(start.Blocks) < 0 || int(slices.Max(start.Blocks)) >= start.Count {
		return nil, errors.New("membership: the sampler's start has a block out of range")
	}
	s := &Sampler{
		census: newCensus(g, model, start, settings.Pool),
		pinned: settings.Pinned, stream: random.Stream(settings.Seed),
		anchor: newAnchor(start), rest: make([]uint8, n), disturbed: make([]uint8, n), roundSize: 1,
	}
	if n >= minRoundingNodes {
		s.roundSize = min(n/roundsPerSweep, maxRoundNodes)
	}
	s.nodes, s.proposals = make([]int32, s.roundSize), make([]int32, s.roundSize)
	s.shifts = newMassShifts(s.net, start.Count)
	s.scorer = newBlockScorer(s.census)
	for _, g := range s.gatherers {
		s.voters = append(s.voters, newVoter(g, start.Count))
	}
	return s, nil
}

// Parameters are what a Sampler conditions on. They cover a leading part of its
// Pairs; every other pair is unlisted.
type Parameters struct {
	// LogRates holds each pair's log of edges per product of masses, or its
	// log odds of an edge where the sampler is Bernoulli.
	LogRates []float64
	// Unlisted gives an unlisted pair the log rate Unlisted[0][from] + Unlisted[1][to].
	// Such rates are small, so their edges are always taken as Poisson.
	Unlisted [2][]float64
	// ValueRows holds each pair's row of the value family, and UnlistedRow that of the rest.
	ValueRows, UnlistedRow []float64
	// LogPriors holds, at class·blocks + block, the block's log prior
	// probability for a node in that one of the sampler's Classes.
	LogPriors []float64
}

// SetParameters sets the parameters of the draws that follow. The sampler
// reads them until the next call.
func (s *Sampler) SetParameters(p *Parameters) { s.scorer.set(p) }

// Blocks returns each node's current block. The next draw overwrites it.
func (s *Sampler) Blocks() []uint16 { return s.labels }

// Sweep redraws every node in turn.
func (s *Sampler) Sweep(ctx context.Context) error {
	if s.sweeps++; s.sweeps%wakeInterval == 0 {
		clear(s.rest)
	}
	for first := 0; first < len(s.labels); first += s.roundSize {
		if s.round%roundsPerSweep == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		nodes := s.nodes[:min(s.roundSize, len(s.labels)-first)]
		for i := range nodes {
			nodes[i] = int32(first + i)
		}
		s.redrawRound(nodes, s.votes)
	}
	if s.votes != nil {
		s.votes.sweeps++
	}
	return nil
}

// Redraw redraws the given nodes, which must be distinct. It ends any tally.
func (s *Sampler) Redraw(ctx context.Context, nodes []int32) error {
	s.votes = nil
	for round := range slices.Chunk(nodes, s.roundSize) {
		if s.round%roundsPerSweep == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		s.redrawRound(round, nil)
	}
	return nil
}

// redrawRound proposes blocks in parallel and applies them in order. A node
// whose neighbour has moved meanwhile is scored again, as Gibbs sampling requires.
func (s *Sampler) redrawRound(nodes []int32, votes *ballotBox) {
	s.round++
	stream, stamp := s.stream.Fork(s.round), uint8(s.round)
	if len(nodes) <= nodesPerTask {
		s.proposeAll(s.voters[0], nodes, s.proposals, stream, votes)
	} else {
		size := max(nodesPerTask, len(nodes)/tasksPerRound&^(nodesPerTask-1))
		s.pool.Run(1+(len(nodes)+size-1)/size, func(worker, task int) {
			if task == 0 {
				s.ledger.replay()
				return
			}
			from, to := (task-1)*size, min(task*size, len(nodes))
			s.proposeAll(s.voters[worker], nodes[from:to], s.proposals[from:to], stream, votes)
		})
	}
	for i, to := range s.proposals[:len(nodes)] {
		if to < 0 {
			continue
		}
		node := nodes[i]
		if s.disturbed[node] == stamp {
			votes.creditUpTo(node, s.labels[node], 1) // unless it has voted
			to = s.propose(s.voters[0], node, stream)
		}
		if from := int32(s.labels[node]); to != from && s.sizes[from] > 1 {
			s.relabel(node, from, to)
		}
	}
	s.settleShifts()
}

func (s *Sampler) settleShifts() {
	if len(s.shifts.columns) > 0 {
		s.scorer.shift(&s.shifts)
		s.shifts.reset()
	}
}

// proposeAll leaves -1 for a node that is not drawn.
func (s *Sampler) proposeAll(v *voter, nodes, proposals []int32, stream random.Stream, votes *ballotBox) {
	due, places, n := bulk.Resized(v.due, len(nodes)), bulk.Resized(v.places, len(nodes)), 0
	v.due, v.places = due, places
	for i, node := range nodes {
		proposals[i], due[n], places[n] = -1, node, int32(i)
		n += oneIf(s.rest[node] == 0)
	}
	for i, node := range due[:n] {
		s.net.prefetchLater(due[i:n], s.labels)
		if s.pinned != nil && s.pinned[node] || s.sizes[s.labels[node]] == 1 {
			continue
		}
		proposals[places[i]] = s.propose(v, node, stream)
		if votes != nil && s.rest[node] == 0 {
			votes.cast(node, s.labels[node], v)
		}
	}
}

// propose draws a block from a node's conditional distribution, which it leaves in v.
func (s *Sampler) propose(v *voter, node int32, stream random.Stream) int32 {
	top := s.scorer.score(v, node, v.gather(node, s.labels))
	v.weigh(top)
	if len(v.choices) == 0 { // the parameters are not finite, so the node stays
		s.rest[node] = 1
		return int32(s.labels[node])
	}
	s.rest[node] = 0
	if len(v.choices) > 1 {
		stream = stream.Fork(uint64(node))
		return v.draw(stream.Float64())
	}
	only := v.offered[v.choices[0]]
	if only == s.labels[node] && s.roundSize > 1 {
		s.rest[node] = v.slack(top)
	}
	return int32(only)
}

func (s *Sampler) relabel(node, from, to int32) {
	ends := s.net.ends(node)
	class := s.classOf(ends)
	s.ledger.moves = append(s.ledger.moves, nodeMove{node, to})
	s.enrol(ends, class, from, -1)
	s.enrol(ends, class, to, 1)
	s.labels[node] = uint16(to)
	s.anchor.move(node, from, to)
	for direction := range s.net.directions() {
		// A node's own out-mass is what others' in-links run into.
		mass, seenAs := s.mass(ends[direction]), direction^int(s.net.shift)
		s.shifts.add(s.net.column(from, seenAs), -mass)
		s.shifts.add(s.net.column(to, seenAs), mass)
	}
	for _, neighbour := range s.net.Of(int(node)) {
		s.disturbed[neighbour] = uint8(s.round)
		s.rest[neighbour] -= min(s.rest[neighbour], 1)
	}
}

// massShifts collects how much mass each column has gained in a round.
type massShifts struct {
	gains   []float32
	listed  []bool
	columns []int32
}

func newMassShifts(net *network, blocks int) massShifts {
	return massShifts{gains: make([]float32, blocks<<net.shift), listed: make([]bool, blocks<<net.shift)}
}

func (m *massShifts) add(column int32, gain float32) {
	if !m.listed[column] {
		m.listed[column] = true
		m.columns = append(m.columns, column)
	}
	m.gains[column] += gain
}

func (m *massShifts) reset() {
	for _, column := range m.columns {
		m.gains[column], m.listed[column] = 0, false
	}
	m.columns = m.columns[:0]
}
