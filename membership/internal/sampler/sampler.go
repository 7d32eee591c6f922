// Package sampler draws memberships at given parameters, by Gibbs sampling.
package sampler

import (
	"context"
	"errors"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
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

// Settings configure a Sampler. The zero value is a good default.
type Settings struct {
	// Pinned marks nodes that are never redrawn.
	Pinned []bool
	Seed   uint64
	// Threads limits the cores used; 0 uses all. It never changes the draws.
	Threads int
}

// Sampler redraws each node's block given the parameters and all other nodes'
// blocks. It never empties a block. Its draws do not depend on the number of
// threads, and one goroutine at a time may use it.
type Sampler struct {
	*model.Likelihood
	threads      *parallel.Pool
	pinned       []bool
	stream       random.Stream
	conditionals []*conditional
	anchor       anchor

	// rest holds how many neighbours must move before a node is scored again.
	rest []uint8
	// disturbed holds the round, modulo 256, in which a neighbour last moved.
	disturbed []uint8
	round     uint64
	sweeps    int
	roundSize int
	proposals []int32 // a block for each node of the round, or -1 to stay unscored
	shifts    model.MassShifts
	sums      *probabilitySums // nil until Tally
}

// New starts a sampler from a partition, which must not change while
// the sampler is in use. SetParameters must come before the first draw.
func New(g *graph.Graph, m model.Model, start model.Partition, settings Settings) (*Sampler, error) {
	n := g.NodeCount()
	if err := m.Check(g); err != nil {
		return nil, err
	}
	if len(start.Blocks) != n || settings.Pinned != nil && len(settings.Pinned) != n {
		return nil, errors.New("the sampler's start and pins must match the nodes")
	}
	if start.Count > model.MaxBlocks || slices.Min(start.Blocks) < 0 || int(slices.Max(start.Blocks)) >= start.Count {
		return nil, errors.New("the sampler's start has a block out of range")
	}
	s := &Sampler{
		threads: parallel.NewPool(settings.Threads), pinned: settings.Pinned, stream: random.Stream(settings.Seed),
		anchor: newAnchor(start), rest: make([]uint8, n), disturbed: make([]uint8, n), roundSize: 1,
	}
	if n >= minRoundingNodes {
		s.roundSize = min(n/roundsPerSweep, maxRoundNodes)
	}
	s.Likelihood = model.NewLikelihood(g, m, start, s.threads)
	s.proposals, s.shifts = make([]int32, s.roundSize), model.NewMassShifts(s.Net, start.Count)
	for _, g := range s.Gatherers {
		s.conditionals = append(s.conditionals, newConditional(g, start.Count))
	}
	return s, nil
}

// Close ends the sampler's threads.
func (s *Sampler) Close() { s.threads.Close() }

// Sweep redraws every node in turn.
func (s *Sampler) Sweep(ctx context.Context) error {
	defer s.EndSweep()
	return s.Redraw(ctx, bulk.Indices(len(s.Labels)))
}

// Redraw redraws the given nodes. A tally needs each node drawn once before EndSweep.
func (s *Sampler) Redraw(ctx context.Context, nodes []int32) error {
	if len(s.Sides) == 1 {
		return ctx.Err()
	}
	for round := range slices.Chunk(nodes, s.roundSize) {
		if s.round%roundsPerSweep == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		s.redrawRound(round)
	}
	return nil
}

// EndSweep follows the last Redraw of a sweep.
func (s *Sampler) EndSweep() {
	if s.sweeps++; s.sweeps%wakeInterval == 0 {
		clear(s.rest)
	}
	if s.sums != nil {
		s.sums.sweeps++
	}
}

// Blocks returns each node's current block. The next draw overwrites it.
func (s *Sampler) Blocks() []uint16 { return s.Labels }

// redrawRound proposes blocks in parallel and applies them in order. A node
// whose neighbour has moved meanwhile is scored again, as Gibbs sampling requires.
func (s *Sampler) redrawRound(nodes []int32) {
	s.round++
	stream, stamp := s.stream.Fork(s.round), uint8(s.round)
	if len(nodes) <= nodesPerTask {
		s.proposeAll(s.conditionals[0], nodes, s.proposals, stream)
	} else {
		size := max(nodesPerTask, len(nodes)/tasksPerRound&^(nodesPerTask-1))
		s.threads.Run(1+(len(nodes)+size-1)/size, func(worker, task int) {
			if task == 0 {
				s.CatchUp()
				return
			}
			from, to := (task-1)*size, min(task*size, len(nodes))
			s.proposeAll(s.conditionals[worker], nodes[from:to], s.proposals[from:to], stream)
		})
	}
	for i, to := range s.proposals[:len(nodes)] {
		if to < 0 {
			continue
		}
		node := nodes[i]
		if s.disturbed[node] == stamp {
			s.sums.creditUpTo(node, s.Labels[node], 1) // unless its conditional was added
			to = s.propose(s.conditionals[0], node, stream)
		}
		if from := int32(s.Labels[node]); to != from && s.Sizes()[from] > 1 {
			s.relabel(node, from, to)
		}
	}
	s.Shift(&s.shifts)
}

// proposeAll leaves -1 for a node that is not drawn.
func (s *Sampler) proposeAll(v *conditional, nodes, proposals []int32, stream random.Stream) {
	due, places, n := bulk.Resized(v.due, len(nodes)), bulk.Resized(v.places, len(nodes)), 0
	v.due, v.places = due, places
	for i, node := range nodes {
		proposals[i], due[n], places[n] = -1, node, int32(i)
		n += bulk.OneIf(s.rest[node] == 0)
	}
	for i, node := range due[:n] {
		s.Net.PrefetchLater(due[i:n], s.Labels)
		if s.pinned != nil && s.pinned[node] || s.Sizes()[s.Labels[node]] == 1 {
			continue
		}
		proposals[places[i]] = s.propose(v, node, stream)
		if s.sums != nil && s.rest[node] == 0 {
			s.sums.addConditional(node, s.Labels[node], v)
		}
	}
}

// propose draws a block from a node's conditional distribution, which it leaves in v.
func (s *Sampler) propose(v *conditional, node int32, stream random.Stream) int32 {
	top := s.score(v, node)
	v.weigh(top)
	if len(v.choices) == 0 { // the parameters are not finite, so the node stays
		s.rest[node] = 1
		return int32(s.Labels[node])
	}
	s.rest[node] = 0
	if len(v.choices) > 1 {
		stream = stream.Fork(uint64(node))
		return v.draw(stream.Float64())
	}
	only := v.offered[v.choices[0]]
	if only == s.Labels[node] && s.roundSize > 1 {
		s.rest[node] = v.slack(top)
	}
	return int32(only)
}

func (s *Sampler) relabel(node, from, to int32) {
	s.shifts.AddMove(s.Likelihood, node, to)
	s.Move(node, to)
	s.anchor.move(node, from, to)
	for _, neighbour := range s.Net.Of(int(node)) {
		s.disturbed[neighbour] = uint8(s.round)
		s.rest[neighbour] -= min(s.rest[neighbour], 1)
	}
}
