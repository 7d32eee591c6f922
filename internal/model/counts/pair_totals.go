package counts

import (
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
)

// pairTotals keeps each block pair's edges and value sums, by the pair's number, and apart for each layer in which it has had edges.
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
// It passes on the profiles as GatherBlocks does.
func newPairTotals(net *Network, labels []uint16, blocks int, diagonalFirst bool, gatherers []*Gatherer, pool *parallel.Pool, absorb func(int32, uint8, *Profile)) *pairTotals {
	l := &pairTotals{Gatherer: newGatherer(net), index: NewLayerIndex(blocks, max(net.Layers, 1), net.Adjacency), labels: labels, loops: make([]float64, blocks)}
	l.Reserve(blocks)
	table := NewMatrix(net, blocks, MatrixStorage{})
	GatherBlocks(labels, blocks, gatherers, pool, func(r int32, side uint8, p *Profile) {
		absorb(r, side, p)
		table.Absorb(r, p, nil)
		l.loops[r] += float64(p.Links[InnerLink].Count)
	})
	for r := range int32(blocks * bulk.OneIf(diagonalFirst)) {
		l.index.Add(r, r)
	}
	for p := range table.Cells() {
		if net.Layers == 0 {
			l.addCell(BlockPair{From: p.From, To: p.To}, float64(p.Edges), p.Sums)
		}
		for layer, edges := range p.Sums[min(1, net.Layers):][:net.Layers] {
			if edges > 0 { // a last layer of links has no value sums
				l.addCell(BlockPair{p.From, p.To, int32(layer)}, edges, p.Sums[net.FirstValueSum(layer):])
			}
		}
	}
	return l
}

func (l *pairTotals) addCell(pair BlockPair, edges float64, sums []float64) {
	number := l.index.AddPair(pair)
	l.makeCells()
	l.cell(number)[0] = edges
	copy(l.cell(number)[1:], sums)
}

func (l *pairTotals) cell(number int) []float64 {
	return l.cells[number*(1+l.Net.CellWidth):][:1+l.Net.CellWidth]
}

func (l *pairTotals) makeCells() {
	l.cells = append(l.cells, make([]float64, len(l.index.Pairs)*(1+l.Net.CellWidth)-len(l.cells))...)
}

// replay enters the moves so far. It only reads the index.
func (l *pairTotals) replay() {
	net := l.Net
	for _, m := range l.moves {
		p, from := l.Gather(m.node, l.labels), int32(l.labels[m.node])
		l.labels[m.node] = uint16(m.to)
		if loops := float64(p.Links[InnerLink].Count); loops > 0 {
			l.enter(BlockPair{From: from, To: from}, -1, loops, p.LinkAmounts(InnerLink))
			l.enter(BlockPair{From: m.to, To: m.to}, 1, loops, p.LinkAmounts(InnerLink))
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
	if l.Net.Layers == 0 {
		l.enterCell(pair, sign, edges, amounts)
		return
	}
	for _, a := range amounts {
		if pair.Layer = a.Slot - 1; uint(pair.Layer) < uint(l.Net.Layers) {
			l.enterCell(pair, sign, a.Value, nil)
		}
	}
	for _, a := range amounts { // after the counts, which tell whether a cell is emptied
		if pair.Layer, a.Slot = l.Net.ValueSum(a.Slot); a.Slot >= 0 {
			l.enterCell(pair, sign, 0, []family.Amount{a})
		}
	}
}

func (l *pairTotals) enterCell(pair BlockPair, sign, edges float64, amounts []family.Amount) {
	number := l.index.FindPair(pair)
	if number < 0 || number*(1+l.Net.CellWidth) >= len(l.cells) {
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
		l.index.AddPair(entry.BlockPair)
	}
	l.makeCells()
	for _, entry := range l.waiting {
		l.enterCell(entry.BlockPair, entry.sign, entry.edges, entry.amounts)
	}
	l.waiting, l.waitingAmounts = l.waiting[:0], l.waitingAmounts[:0]
}
