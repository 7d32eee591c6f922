package faint

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/membership/internal/spectral"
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
	// factorsPerLog keeps a product of affinities within the range of a float64.
	factorsPerLog = 24
	// negligible is the least probability in a message; smaller floats are slow.
	negligible = 1e-12
)

// belief fits a block model by belief propagation and expectation maximisation
// (Decelle et al., Phys. Rev. E 84, 066106).
type belief struct {
	parameters
	edgeOf []int32
	// messages holds one message for each edge, from the end that was updated
	// last. Nodes are updated in order, so the other end is next to need it.
	messages  []float32
	marginals []float32
	// evidence is the Bethe log likelihood less the penalty, up to a constant of the graph.
	evidence float64

	multiplier *spectral.Multiplier
	// factors holds a row for each edge of the present node, with what it says of the node's block.
	factors, totals        []float32
	posterior, field, logs []float64
	numerators             []float32
	// sent and received queue the two messages of edges, until pairs takes their products.
	sent, received []float32
	queued         int
}

// newBelief starts from labels, in which each side's blocks are numbered together.
func newBelief(p parameters, edgeOf, labels []int32) *belief {
	k := p.blocks
	b := &belief{
		parameters: p, edgeOf: edgeOf, multiplier: spectral.NewMultiplier(p.width),
		messages: make([]float32, p.edges()*k), marginals: make([]float32, p.nodes*k),
		posterior: make([]float64, k, p.width), field: make([]float64, k), logs: make([]float64, k), numerators: make([]float32, p.width),
		sent: make([]float32, spectral.RowsPerBatch*p.width), received: make([]float32, spectral.RowsPerBatch*p.width),
	}
	for run := range len(p.Starts) - 1 {
		node := int32(run >> p.Shift())
		for i, other := range p.Run(run) {
			if p.owns(run, other) {
				b.suggest(b.message(p.Starts[run]+uint32(i)), int(labels[max(node, other)]))
				b.pairs[int(labels[node])*k+int(labels[other])]++
			}
		}
	}
	for node, label := range labels {
		b.marginals[node*k+int(label)] = 1
		b.addMember(node, int(label), 1)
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
	for node := range b.nodes {
		if node%nodesPerPoll == 0 && ctx.Err() != nil {
			return
		}
		b.receive(node)
		b.evidence += b.updatePosterior(node) + floats.Dot(b.posterior, b.field)/2
		b.evidence -= b.send(node)
		b.updateMarginal(node)
	}
	b.countPairs()
	for r := range b.blocks {
		for s := range b.blocks {
			b.pairs[r*b.blocks+s] *= float64(b.table[0][s*b.width+r])
		}
	}
	b.maximise()
}

func (b *belief) message(entry uint32) []float32 {
	return b.messages[int(b.edgeOf[entry])*b.blocks:][:b.blocks]
}

// receive turns a node's incoming messages into factors.
func (b *belief) receive(node int) {
	const distance = 2 // nodes
	first, end := b.Starts[node<<b.Shift()], b.Starts[(node+1)<<b.Shift()]
	if later := min(node+distance, b.nodes-1); kernel.Outgrows(b.messages) {
		kernel.PrefetchRows(b.messages, b.blocks, b.edgeOf[b.Starts[later<<b.Shift()]:b.Starts[(later+1)<<b.Shift()]])
	}
	b.factors = bulk.Resized(b.factors, int(end-first)*b.width)
	for d := range b.runs() {
		from, to := b.Starts[node<<b.Shift()+d], b.Starts[node<<b.Shift()+d+1]
		messages := kernel.Matrix{Numbers: b.messages, Rows: b.edgeOf[from:to], RowStep: b.blocks, ColumnStep: 1}
		kernel.Multiply(b.factors[int(from-first)*b.width:], &messages, b.table[d], b.width)
	}
}

// updatePosterior sets the posterior of a node's block given the factors, and returns the log of its normaliser.
func (b *belief) updatePosterior(node int) float64 {
	b.expect(b.field, node)
	posterior, logs := b.posterior, b.logs
	copy(posterior, b.shares[b.side(node)])
	for r, expected := range b.field {
		logs[r] = -expected
	}
	// Attributes are judged by the other nodes' shares, which therefore need no penalty.
	for _, own := range b.traitsOf(node) {
		count := float64(own.Count)
		for r, share := range b.marginal(node) {
			logs[r] += count * b.attributes.LogWeight(own.Key, max(0, b.traits[int(own.Key)*b.blocks+r]-count*float64(share)))
		}
	}
	for factors := range slices.Chunk(b.factors, factorsPerLog*b.width) {
		if kernel.Product(posterior[:b.width], factors); len(factors) == factorsPerLog*b.width {
			for r, product := range posterior {
				posterior[r], logs[r] = 1, logs[r]+math.Log(product)
			}
		}
	}
	top := math.Inf(-1)
	for r, product := range posterior {
		if product > 0 && logs[r] > top {
			top = logs[r]
		}
	}
	for r, log := range logs {
		if log < top {
			posterior[r] *= math.Exp(log - top)
		}
	}
	total := floats.Sum(posterior)
	floats.Scale(1/total, posterior)
	return top + math.Log(total)
}

// send replaces each incoming message with the node's own, which leaves that
// edge's factor out. It returns the sum of the log normalisers of the node's own edges.
func (b *belief) send(node int) float64 {
	for r, p := range b.posterior {
		b.numerators[r] = float32(p) + negligible
	}
	b.totals = bulk.Resized(b.totals, len(b.factors)/b.width)
	kernel.Quotients(b.factors, b.numerators, b.totals)
	logSum, product, first := 0.0, 1.0, b.Starts[node<<b.Shift()]
	for run := node << b.Shift(); run < (node+1)<<b.Shift(); run++ {
		for entry := b.Starts[run]; entry < b.Starts[run+1]; entry++ {
			i := int(entry - first)
			message, answer := b.message(entry), b.factors[i*b.width:][:b.width]
			if b.owns(run, b.Neighbours[entry]) {
				total := b.totals[i]
				b.queuePair(answer, total, message)
				if product *= float64(total); product > 1e100 || product < 1e-100 {
					logSum, product = logSum+math.Log(product), 1
				}
			}
			copy(message, answer)
		}
	}
	return -logSum - math.Log(product)
}

// queuePair notes an edge, whose ends are in blocks r and s with probability total·answer[r]·affinity·message[s].
func (b *belief) queuePair(answer []float32, total float32, message []float32) {
	copy(b.sent[b.queued*b.width:], answer)
	received := b.received[b.queued*b.width:][:len(message)]
	for s, x := range message {
		received[s] = total * x
	}
	if b.queued++; b.queued == spectral.RowsPerBatch {
		b.countPairs()
	}
}

func (b *belief) countPairs() {
	b.multiplier.AddCross(b.pairs, b.blocks, b.sent[:b.queued*b.width], b.received)
	b.queued = 0
}

func (b *belief) marginal(node int) []float32 { return b.marginals[node*b.blocks:][:b.blocks] }

// updateMarginal makes the posterior the node's marginal. Totals follow at once, or one block would swallow the rest.
func (b *belief) updateMarginal(node int) {
	marginal := b.marginal(node)
	for r, p := range b.posterior {
		b.addMember(node, r, float64(float32(p))-float64(marginal[r]))
		marginal[r] = float32(p)
	}
}
