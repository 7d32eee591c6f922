package membership

import (
	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/parallel"
)

// barred is the score of a block that a node may not join.
const barred = -1e20

// screen ranks all blocks for a set of nodes at once. Its table holds the
// description length's slopes, so that a block's score, a weighted sum of rows,
// is about the gain from joining it. It may lag behind the state, since it
// only picks the candidates that are then scored exactly.
type screen struct {
	stride int
	// The table has 1+width rows for each column, as many for inner edges,
	// one for each degree class, and one for each side.
	table              []float32
	linkRows           int
	classRow, sideRow  int
	perEnd             [2][]float32
	parentColumns      []int32 // of each block's group, under a ceiling
	changesSinceFilled int
}

// screenable reports whether scoring all blocks is cheaper than sampling candidates.
func (st *state) screenable() bool {
	return len(st.blocks)*len(st.blocks)<<st.shift*(1+st.width) <= denseCells && (st.ceiling == nil || st.ceiling.prices != nil)
}

func (sc *screen) fill(st *state, pool *parallel.Pool) {
	blocks := len(st.blocks)
	columns := blocks << st.shift
	sc.stride, sc.linkRows, sc.changesSinceFilled = kernel.Pad(blocks), 1+st.width, 0
	sc.classRow = (columns + 1) * sc.linkRows
	sc.sideRow = sc.classRow + st.classes
	sc.table = bulk.Resized(sc.table, (sc.sideRow+2)*sc.stride)
	sc.perEnd, sc.parentColumns = [2][]float32{bulk.Resized(sc.perEnd[0], blocks), bulk.Resized(sc.perEnd[1], blocks)}, bulk.Resized(sc.parentColumns, blocks)
	sides := sc.table[sc.sideRow*sc.stride:]
	for i := range sides {
		sides[i] = barred
	}
	pool.Chunks(blocks, 64, func(_, from, to int) {
		for r := from; r < to; r++ {
			sc.fillBlockSlopes(st, int32(r))
		}
	})
	pool.Chunks(columns+1+st.classes, 1+4096/(sc.stride*sc.linkRows), func(_, from, to int) {
		for row := from; row < to; row++ {
			if row <= columns {
				sc.fillLink(st, int32(row))
			} else {
				sc.fillClass(st, row-columns-1)
			}
		}
	})
}

func (sc *screen) row(i int) []float32 { return sc.table[i*sc.stride:][:sc.stride] }

func (sc *screen) fillBlockSlopes(st *state, r int32) {
	b := &st.blocks[r]
	grown := st.blockCost(b.size+1, b.ends)
	for direction := range st.directions() {
		ends := b.ends
		ends[direction]++
		sc.perEnd[direction][r] = float32(st.blockCost(b.size+1, ends) - grown)
	}
	if sc.parentColumns[r] = st.column(b.parent, 0); b.size == 0 {
		return
	}
	perNode := grown - b.cost
	if st.wiring == uniform {
		inner := st.inner(r)
		perNode += st.uniformRowChange(r, r, 1, nil) + st.innerCost(int(b.size+1), inner) - st.innerCost(int(b.size), inner)
	}
	sc.row(sc.sideRow + int(b.side))[r] = float32(-perNode)
}

// fillLink fills the rows for one edge to a column. The column after the last
// stands for an edge within the set.
func (sc *screen) fillLink(st *state, column int32) {
	first := int(column) * sc.linkRows
	clear(sc.table[first*sc.stride:][:sc.linkRows*sc.stride])
	scores := sc.row(first)[:len(st.blocks)]
	if int(st.blockOf(column)) == len(st.blocks) {
		sc.fillInner(st, scores)
	} else {
		sc.fillBetween(st, scores, column)
	}
	if st.values != nil {
		sc.fillValues(st, first+1, column)
	}
}

func (sc *screen) fillInner(st *state, scores []float32) {
	for r := range int32(len(scores)) {
		scores[r] = float32(st.edgeGain(r, st.column(r, 0))) - sc.perEnd[0][r] - sc.perEnd[st.shift][r]
		if parent := st.blocks[r].parent; st.ceiling != nil {
			scores[r] -= float32(st.ceiling.edgePrice(parent, st.column(parent, 0)))
		}
	}
}

func (sc *screen) fillBetween(st *state, scores []float32, column int32) {
	other, mirror := st.mirror(0, column)
	row, perEnd := &st.rows[other], sc.perEnd[st.directionOf(column)][:len(scores)]
	switch {
	case st.wiring != degreeCorrected && st.wiring != plain:
		for r := range scores {
			scores[r] = float32(st.edgeGain(other, st.column(int32(r), 0)|mirror)) - perEnd[r]
		}
	case row.keys == nil:
		counts, shift := row.counts[mirror:], st.shift&1
		for r := range scores {
			scores[r] = float32(entropy.Log(int(counts[r<<shift])+1)) - perEnd[r]
		}
	default:
		for r := range scores {
			scores[r] = -perEnd[r]
		}
		for cell, slot := range row.cells() {
			if st.directionOf(cell) == int(mirror) {
				scores[st.blockOf(cell)] += float32(entropy.Log(int(row.counts[slot]) + 1))
			}
		}
	}
	if st.ceiling != nil {
		prices := st.ceiling.priceRow(st.blocks[other].parent)[mirror:]
		for r, parentColumn := range sc.parentColumns[:len(scores)] {
			scores[r] -= prices[parentColumn]
		}
	}
}

func (sc *screen) fillValues(st *state, first int, column int32) {
	other, mirror := st.mirror(0, column)
	inner := int(other) == len(st.blocks)
	buffer := make([]float64, 2*st.width)
	natural, halved := buffer[:st.width], buffer[st.width:]
	for r := range int32(len(st.blocks)) {
		if inner {
			other = r
		}
		sums := st.sumsAt(other, st.column(r, 0)|mirror)
		if other == r && !st.Directed {
			sums = floats.ScaleTo(halved, 0.5, sums)
		}
		st.values.Row(sums, natural)
		for i, x := range natural {
			sc.table[(first+i)*sc.stride+int(r)] = float32(x)
			if x < barred {
				sc.table[(first+i)*sc.stride+int(r)] = barred
			}
		}
	}
}

// edgeGain is how much one more edge in a cell shortens the description, block costs aside.
func (st *state) edgeGain(row, column int32) float64 {
	size, other := int(st.blocks[row].size), st.blockOf(column)
	if other == row {
		edges := st.inner(row)
		return st.innerCost(size+1, edges) - st.innerCost(size+1, edges+1) +
			st.countsCost(st.occupied, max(st.innerEdges-1, 0)) - st.countsCost(st.occupied, max(st.innerEdges, 1))
	}
	edges, nodePairs := st.rows[row].count(column), size*int(st.blocks[other].size+1)
	if st.wiring == uniform {
		return entropy.Log(edges+1) - entropy.Log(nodePairs+edges)
	}
	return st.betweenCost(nodePairs, edges) - st.betweenCost(nodePairs, edges+1)
}

func (sc *screen) fillClass(st *state, class int) {
	scores := sc.row(sc.classRow + class)
	clear(scores)
	for r := range st.blocks {
		scores[r] = float32(entropy.Log(int(st.degreeCounts[r*st.classes+class]) + 1))
	}
}

// score fills scores for a set on the given side, and returns the highest.
func (sc *screen) score(p *profile, side uint8, scores []float32, terms []kernel.Term) float32 {
	stride, linkStride := uint32(sc.stride), uint32(sc.stride*sc.linkRows)
	terms = append(terms[:0], kernel.Term{Offset: uint32(sc.sideRow+int(side)) * stride, Weight: float32(p.size)})
	for _, d := range p.degrees {
		terms = append(terms, kernel.Term{Offset: uint32(sc.classRow+int(d.key)) * stride, Weight: float32(d.count)})
	}
	p.links[innerLink].key = int32(sc.classRow/sc.linkRows - 1)
	n, terms := len(terms), terms[:cap(terms)]
	for _, l := range p.links[innerLink:] {
		terms[n] = kernel.Term{Offset: uint32(l.key) * linkStride, Weight: float32(l.count)}
		n += int(uint32(-l.count) >> 31) // leaves out empty links, without a branch
	}
	terms = terms[:n]
	for link := innerLink; link < len(p.firstAmount)-1; link++ {
		first := uint32(p.links[link].key)*linkStride + stride
		for _, a := range p.linkAmounts(link) {
			terms = append(terms, kernel.Term{Offset: first + uint32(a.Slot)*stride, Weight: float32(a.Value)})
		}
	}
	return kernel.Combine(scores, sc.table, terms)
}

// homeAdvantage is about how much a set's own edges raise its own block's score.
func (st *state) homeAdvantage(p *profile, home int32) float32 {
	row, nats := &st.rows[home], 0.0
	for _, l := range p.links[homeLink:] {
		edges := row.count(l.key) + 1
		nats += float64(l.count) * (entropy.Log(edges) - entropy.Log(edges-int(l.count)))
	}
	return float32(nats) * float32(1+min(st.width, 2))
}
