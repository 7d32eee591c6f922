package membership

import (
	"slices"

	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
)

// ledger keeps each block pair's edges and value sums, by the pair's number.
// It replays the moves on labels of its own, so it can catch up while other
// threads draw the next round.
type ledger struct {
	*gatherer
	index  *PairIndex
	labels []uint16
	edges  []float64
	sums   []float64
	loops  []float64 // by block

	moves []nodeMove // not replayed yet
	// Other threads read the index, so the entries of pairs that it lacks wait here.
	waiting        []pairEntry
	waitingAmounts []family.Amount
}

type nodeMove struct{ node, to int32 }

type pairEntry struct {
	BlockPair
	sign, edges float64
	amounts     []family.Amount
}

// newLedger numbers the pairs that have edges, after each block with itself if diagonalFirst is set.
func newLedger(net *network, partition Partition, diagonalFirst bool, gatherers []*gatherer, pool *parallel.Pool) *ledger {
	l := &ledger{
		gatherer: newGatherer(net), index: newPairIndex(partition.Count, net.Adjacency),
		labels: make([]uint16, net.nodes), loops: make([]float64, partition.Count),
	}
	l.reserve(partition.Count)
	for node, block := range partition.Blocks {
		l.labels[node] = uint16(block)
	}
	table := newPairTable(net, partition.Count, pairStorage{})
	gatherBlocks(l.labels, partition.Count, gatherers, pool, func(r int32, _ uint8, p *profile) {
		table.absorb(r, p, nil)
		l.loops[r] += float64(p.links[innerLink].count)
	})
	for r := range int32(partition.Count * oneIf(diagonalFirst)) {
		l.index.Add(r, r)
	}
	l.number()
	for p := range table.pairs() {
		if number := l.index.Add(p.from, p.to); number < len(l.edges) {
			l.edges[number] = float64(p.edges)
			copy(l.sums[number*net.width:], p.sums)
		} else {
			l.edges, l.sums = append(l.edges, float64(p.edges)), append(l.sums, p.sums...)
		}
	}
	return l
}

// replay enters the moves so far. It only reads the index.
func (l *ledger) replay() {
	net := l.net
	for _, m := range l.moves {
		p, from := l.gather(m.node, l.labels), int32(l.labels[m.node])
		l.labels[m.node] = uint16(m.to)
		if loops := float64(p.links[innerLink].count); loops > 0 {
			l.enter(BlockPair{from, from}, -1, loops, p.linkAmounts(innerLink))
			l.enter(BlockPair{m.to, m.to}, 1, loops, p.linkAmounts(innerLink))
			l.loops[from], l.loops[m.to] = l.loops[from]-loops, l.loops[m.to]+loops
		}
		for link := homeLink; link < len(p.links); link++ {
			if t := p.links[link]; t.count > 0 {
				l.enter(net.pairAt(from, t.key), -1, float64(t.count), p.linkAmounts(link))
				l.enter(net.pairAt(m.to, t.key), 1, float64(t.count), p.linkAmounts(link))
			}
		}
	}
	l.moves = l.moves[:0]
}

func (l *ledger) enter(pair BlockPair, sign, edges float64, amounts []family.Amount) {
	number := l.index.Find(pair.From, pair.To)
	if uint(number) >= uint(len(l.edges)) {
		l.waiting = append(l.waiting, pairEntry{pair, sign, edges, shelve(&l.waitingAmounts, amounts)})
		return
	}
	l.edges[number] += sign * edges
	addAmounts(l.sums[number*l.net.width:], amounts, sign, l.edges[number] == 0)
}

// number brings the ledger up to date, with a number for every pair.
func (l *ledger) number() {
	l.replay()
	for _, entry := range l.waiting {
		l.index.Add(entry.From, entry.To)
	}
	width, added := l.net.width, len(l.index.Pairs)-len(l.edges)
	l.edges, l.sums = append(l.edges, make([]float64, added)...), append(l.sums, make([]float64, added*width)...)
	for _, entry := range l.waiting {
		l.enter(entry.BlockPair, entry.sign, entry.edges, entry.amounts)
	}
	l.waiting, l.waitingAmounts = l.waiting[:0], l.waitingAmounts[:0]
}

// Totals returns a copy of the current totals.
func (c *census) Totals() *Totals {
	l := c.ledger
	l.number()
	t := &Totals{Edges: slices.Clone(l.edges), Sums: slices.Clone(l.sums), Sizes: slices.Clone(c.sizes)}
	t.Masses[0] = slices.Clone(c.masses[0])
	t.Masses[1] = t.Masses[0]
	if c.net.Directed {
		t.Masses[1] = slices.Clone(c.masses[1])
	}
	for r, loops := range l.loops {
		if c.bernoulli && loops > 0 {
			t.Edges[c.index.Find(int32(r), int32(r))] -= loops
		}
	}
	return t
}
