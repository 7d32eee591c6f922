package faint

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/parallel"
)

const (
	minSweeps = 6
	maxSweeps = 60
	// settledGain is the gain in a sweep, as a share of the penalty, at which propagation stops.
	settledGain = 0.01
	// patience is the number of sweeps in which a fit must be on course to pass its rival.
	patience = 20
	// doubt is the share of a first message that is spread over all blocks.
	doubt = 0.2
	// A round is cut into so many tasks, unless they would have too few nodes.
	tasksPerRound, leastTaskNodes = 32, 128
)

// belief fits a block model by belief propagation and expectation maximisation
// (Decelle et al., Phys. Rev. E 84, 066106).
type belief struct {
	parameters
	*schedule
	// messages holds one message for each edge, from the end that was updated
	// last. Nodes are updated in order, so the other end is next to need it.
	messages  []float32
	marginals []float32
	// evidence is the Bethe log likelihood less the penalty, up to a constant of the graph.
	evidence float64

	pool       *parallel.Pool
	messengers []*messenger // by worker
	findings   []findings   // by task
}

// newBelief starts from labels, in which each side's blocks are numbered together.
func newBelief(p parameters, order *schedule, labels []int32, pool *parallel.Pool) *belief {
	k := p.blocks
	b := &belief{parameters: p, schedule: order, pool: pool, messages: make([]float32, p.edges()*k), marginals: make([]float32, p.nodes*k)}
	for range pool.Workers() {
		b.messengers = append(b.messengers, newMessenger(b))
	}
	for range tasksPerRound {
		b.findings = append(b.findings, findings{totals: newTotals(k)})
	}
	for run := range len(p.Starts) - 1 {
		node := int32(run >> p.Shift())
		for i, other := range p.Run(run) {
			if p.owns(run, other) {
				b.suggest(b.message(p.Starts[run]+uint32(i)), int(labels[b.later(node, other)]))
				b.pairs[int(labels[node])*k+int(labels[other])]++
			}
		}
	}
	for node, label := range labels {
		b.marginals[node*k+int(label)] = 1
		b.addMember(&b.totals, node, int(label), 1)
		b.addTraits(node, int(label), 1)
	}
	b.maximise()
	return b
}

// suggest sets a first message, which favours one block and allows the others of its side.
func (b *belief) suggest(message []float32, block int) {
	side := b.sideOfBlock(block)
	for r := range b.counts[side] {
		message[side*b.counts[0]+r] = doubt / float32(b.counts[side])
	}
	message[block] += 1 - doubt
}

// converge sweeps until the evidence settles, or has no hope of passing a rival's.
func (b *belief) converge(ctx context.Context, rival float64) {
	lastChange := math.Inf(1)
	for sweep := 1; sweep <= maxSweeps && ctx.Err() == nil; sweep++ {
		before := b.evidence
		b.sweep(ctx)
		change := math.Abs(b.evidence - before)
		pace := max(change, lastChange)
		settled := pace < settledGain*b.penalty() || b.evidence+patience*pace < rival
		if sweep >= minSweeps && settled || b.blocks == len(b.sides) {
			break
		}
		lastChange = change
	}
}

func (b *belief) sweep(ctx context.Context) {
	clear(b.pairs)
	b.evidence = -b.penalty()
	for _, round := range b.rounds {
		if ctx.Err() != nil {
			return
		}
		b.pass(round)
	}
	for r := range b.blocks {
		for s := range b.blocks {
			b.pairs[r*b.blocks+s] *= float64(b.table[0][s*b.width+r])
		}
	}
	b.maximise()
}

// pass updates a round's nodes. The totals follow after each round, or one block would swallow the rest.
func (b *belief) pass(round []int32) {
	b.setFields()
	size := max(leastTaskNodes, 1+len(round)/tasksPerRound)
	b.pool.Chunks(len(round), size, func(worker, from, to int) {
		b.messengers[worker].update(round[from:to], &b.findings[from/size])
	})
	for task := range (len(round) + size - 1) / size {
		floats.Add(b.numbers, b.findings[task].numbers)
		b.evidence += b.findings[task].evidence
		for i, change := range b.findings[task].changes {
			b.addTraits(int(round[task*size+i/b.blocks]), i%b.blocks, change)
		}
	}
}

func (b *belief) message(entry uint32) []float32 {
	return b.messages[int(b.edgeOf[entry])*b.blocks:][:b.blocks]
}

func (b *belief) marginal(node int) []float32 { return b.marginals[node*b.blocks:][:b.blocks] }
