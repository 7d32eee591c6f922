package counts

import (
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
)

// pairTotals keeps each block pair's edges and value sums, by the pair's number.
// It replays the moves on labels of its own, so it can catch up while other
// threads draw the next round.
type pairTotals struct {
	*Gatherer
	index  *PairIndex
	labels []uint16
	cells  []float64 // as in Totals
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

// newPairTotals numbers the pairs that have edges, after each block with itself if diagonalFirst is set.
func newPairTotals(net *Network, labels []uint16, blocks int, diagonalFirst bool, gatherers []*Gatherer, pool *parallel.Pool) *pairTotals {
	l := &pairTotals{Gatherer: newGatherer(net), index: newPairIndex(blocks, net.Adjacency), labels: labels, loops: make([]float64, blocks)}
	l.Reserve(blocks)
	table := NewMatrix(net, blocks, MatrixStorage{})
	GatherBlocks(labels, blocks, gatherers, pool, func(r int32, _ uint8, p *Profile) {
		table.Absorb(r, p, nil)
		l.loops[r] += float64(p.Links[InnerLink].Count)
	})
	for r := range int32(blocks * bulk.OneIf(diagonalFirst)) {
		l.index.Add(r, r)
	}
	for p := range table.Cells() {
		number := l.index.Add(p.From, p.To)
		l.makeCells()
		l.cell(number)[0] = float64(p.Edges)
		copy(l.cell(number)[1:], p.Sums)
	}
	return l
}

func (l *pairTotals) cell(number int) []float64 {
	return l.cells[number*(1+l.Net.Width):][:1+l.Net.Width]
}

func (l *pairTotals) makeCells() {
	l.cells = append(l.cells, make([]float64, len(l.index.Pairs)*(1+l.Net.Width)-len(l.cells))...)
}

// replay enters the moves so far. It only reads the index.
func (l *pairTotals) replay() {
	net := l.Net
	for _, m := range l.moves {
		p, from := l.Gather(m.node, l.labels), int32(l.labels[m.node])
		l.labels[m.node] = uint16(m.to)
		if loops := float64(p.Links[InnerLink].Count); loops > 0 {
			l.enter(BlockPair{from, from}, -1, loops, p.LinkAmounts(InnerLink))
			l.enter(BlockPair{m.to, m.to}, 1, loops, p.LinkAmounts(InnerLink))
			l.loops[from], l.loops[m.to] = l.loops[from]-loops, l.loops[m.to]+loops
		}
		for link := HomeLink; link < len(p.Links); link++ {
			if t := p.Links[link]; t.Count > 0 {
				l.enter(net.PairAt(from, t.Key), -1, float64(t.Count), p.LinkAmounts(link))
				l.enter(net.PairAt(m.to, t.Key), 1, float64(t.Count), p.LinkAmounts(link))
			}
		}
	}
	l.moves = l.moves[:0]
}

func (l *pairTotals) enter(pair BlockPair, sign, edges float64, amounts []family.Amount) {
	number := l.index.Find(pair.From, pair.To)
	if number < 0 || number*(1+l.Net.Width) >= len(l.cells) {
		l.waiting = append(l.waiting, pairEntry{pair, sign, edges, storeCopy(&l.waitingAmounts, amounts)})
		return
	}
	cell := l.cell(number)
	cell[0] += sign * edges
	addAmounts(cell[1:], amounts, sign, cell[0] == 0)
}

// settle brings the totals up to date, with a number for every pair.
func (l *pairTotals) settle() {
	l.replay()
	for _, entry := range l.waiting {
		l.index.Add(entry.From, entry.To)
	}
	l.makeCells()
	for _, entry := range l.waiting {
		l.enter(entry.BlockPair, entry.sign, entry.edges, entry.amounts)
	}
	l.waiting, l.waitingAmounts = l.waiting[:0], l.waitingAmounts[:0]
}
