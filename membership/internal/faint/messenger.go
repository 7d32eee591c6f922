package faint

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/membership/internal/spectral"
)

const (
	// factorsPerLog keeps a product of affinities within the range of a float64.
	factorsPerLog = 24
	// negligible is the least probability in a message; smaller floats are slow.
	negligible = 1e-12
)

// findings are what the updates of some nodes add to a belief.
type findings struct {
	totals
	evidence float64
	// changes holds those of the nodes' marginals, where there are attributes.
	changes []float64
}

// logProduct is the number rest·exp(log). It takes a logarithm only when it must.
type logProduct struct{ log, rest float64 }

func (p *logProduct) times(x float64) {
	if p.rest *= x; p.rest > 1e30 || p.rest < 1e-30 {
		p.log, p.rest = p.log+math.Log(p.rest), 1
	}
}

// messenger updates a belief's nodes. Each worker has its own.
type messenger struct {
	*belief
	found *findings
	// likelihood is Bethe's: the product of the normalisers of the nodes and of their own edges.
	likelihood logProduct
	multiplier *spectral.Multiplier
	// factors holds a row for each edge of the present node, with what it says of the node's block.
	factors, normalisers   []float32
	posterior, field, logs []float64
	numerators             []float32
	// sent and received queue the two messages of edges, until pairs takes their products.
	sent, received []float32
	queued         int
	_              [parallel.CacheLinePad]byte
}

func newMessenger(b *belief) *messenger {
	queue := spectral.RowsPerBatch * b.width
	return &messenger{
		belief: b, multiplier: spectral.NewMultiplier(b.width), numerators: parallel.Private[float32](b.width),
		factors: parallel.Private[float32](queue), normalisers: parallel.Private[float32](spectral.RowsPerBatch),
		posterior: parallel.Private[float64](b.width)[:b.blocks], field: parallel.Private[float64](b.blocks), logs: parallel.Private[float64](b.blocks),
		sent: make([]float32, queue), received: make([]float32, queue),
	}
}

// update passes the messages of nodes that are not neighbours.
func (m *messenger) update(nodes []int32, found *findings) {
	const distance = 4 // nodes
	clear(found.numbers)
	found.changes = found.changes[:0]
	m.found, m.likelihood = found, logProduct{rest: 1}
	for i, number := range nodes {
		if later := nodes[min(i+distance, len(nodes)-1)]; kernel.Outgrows(m.messages) {
			kernel.PrefetchRows(m.messages, m.blocks, m.edgeOf[m.Starts[later<<m.Shift()]:m.Starts[(later+1)<<m.Shift()]])
		}
		node := int(number)
		m.receive(node)
		m.updatePosterior(node)
		m.send(node)
		m.updateMarginal(node)
	}
	m.countPairs()
	found.evidence = m.likelihood.log + math.Log(m.likelihood.rest)
}

// receive turns a node's incoming messages into factors.
func (m *messenger) receive(node int) {
	first, end := m.Starts[node<<m.Shift()], m.Starts[(node+1)<<m.Shift()]
	m.factors = bulk.Resized(m.factors, int(end-first)*m.width)
	for d := range m.runs() {
		from, to := m.Starts[node<<m.Shift()+d], m.Starts[node<<m.Shift()+d+1]
		messages := kernel.Matrix{Numbers: m.messages, Rows: m.edgeOf[from:to], RowStep: m.blocks, ColumnStep: 1}
		kernel.Multiply(m.factors[int(from-first)*m.width:], &messages, m.table[d], m.width)
	}
}

// updatePosterior sets the posterior of a node's block given the factors.
func (m *messenger) updatePosterior(node int) {
	m.expect(m.field, node)
	posterior, logs := m.posterior, m.logs
	copy(posterior, m.shares[m.side(node)])
	for r, expected := range m.field {
		logs[r] = -expected
	}
	// Attributes are judged by the other nodes' shares, which therefore need no penalty.
	for _, own := range m.traitsOf(node) {
		count := float64(own.Count)
		for r, share := range m.marginal(node) {
			logs[r] += count * m.attributes.LogWeight(own.Key, max(0, m.traits[int(own.Key)*m.blocks+r]-count*float64(share)))
		}
	}
	for factors := range slices.Chunk(m.factors, factorsPerLog*m.width) {
		if kernel.Product(posterior[:m.width], factors); len(factors) == factorsPerLog*m.width {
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
	m.likelihood.log += top + floats.Dot(posterior, m.field)/2
	m.likelihood.times(total)
}

// send replaces each incoming message with the node's own, which leaves that
// edge's factor out.
func (m *messenger) send(node int) {
	for r, p := range m.posterior {
		m.numerators[r] = float32(p) + negligible
	}
	m.normalisers = bulk.Resized(m.normalisers, len(m.factors)/m.width)
	kernel.Quotients(m.factors, m.numerators, m.normalisers)
	first := m.Starts[node<<m.Shift()]
	for run := node << m.Shift(); run < (node+1)<<m.Shift(); run++ {
		for entry := m.Starts[run]; entry < m.Starts[run+1]; entry++ {
			i := int(entry - first)
			message, answer := m.message(entry), m.factors[i*m.width:][:m.width]
			if m.owns(run, m.Neighbours[entry]) {
				m.queuePair(answer, m.normalisers[i], message)
				m.likelihood.times(float64(m.normalisers[i]))
			}
			copy(message, answer)
		}
	}
}

// queuePair notes an edge, whose ends are in blocks r and s with probability total·answer[r]·affinity·message[s].
func (m *messenger) queuePair(answer []float32, total float32, message []float32) {
	copy(m.sent[m.queued*m.width:], answer)
	received := m.received[m.queued*m.width:][:len(message)]
	for s, x := range message {
		received[s] = total * x
	}
	if m.queued++; m.queued == spectral.RowsPerBatch {
		m.countPairs()
	}
}

func (m *messenger) countPairs() {
	m.multiplier.AddCross(m.found.pairs, m.blocks, m.sent[:m.queued*m.width], m.received)
	m.queued = 0
}

// updateMarginal makes the posterior the node's marginal.
func (m *messenger) updateMarginal(node int) {
	marginal := m.marginal(node)
	for r, p := range m.posterior {
		change := float64(float32(p)) - float64(marginal[r])
		if m.addMember(&m.found.totals, node, r, change); m.attributes != nil {
			m.found.changes = append(m.found.changes, change)
		}
		marginal[r] = float32(p)
	}
}
