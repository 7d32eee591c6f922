package membership

import (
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
	changesSinceFilled int
}

// screenable reports whether scoring all blocks is cheaper than sampling candidates.
func (st *state) screenable() bool {
	return len(st.blocks)*len(st.blocks)<<st.shift*(1+st.width) <= denseCells
}

func (sc *screen) fill(st *state, pool *parallel.Pool) {
	blocks := len(st.blocks)
	columns := blocks << st.shift
	sc.stride, sc.linkRows, sc.changesSinceFilled = kernel.Pad(blocks), 1+st.width, 0
	sc.classRow = (columns + 1) * sc.linkRows
	sc.sideRow = sc.classRow + st.classes
	sc.table = resized(sc.table, (sc.sideRow+2)*sc.stride)
	sc.fillBlockSlopes(st)
	pool.Chunks(columns+1+st.classes, 1+4096/sc.stride, func(_, from, to int) {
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

func (sc *screen) fillBlockSlopes(st *state) {
	sc.perEnd = [2][]float32{resized(sc.perEnd[0], len(st.blocks)), resized(sc.perEnd[1], len(st.blocks))}
	sides := sc.table[sc.sideRow*sc.stride:]
	for i := range sides {
		sides[i] = barred
	}
	for r, b := range st.blocks {
		grown := st.blockCost(b.size+1, b.ends)
		for direction := range st.directions() {
			ends := b.ends
			ends[direction]++
			sc.perEnd[direction][r] = float32(st.blockCost(b.size+1, ends) - grown)
		}
		if b.size == 0 {
			continue
		}
		perNode := grown - b.cost
		if st.wiring == uniform {
			inner := st.inner(int32(r))
			perNode += st.uniformRowChange(int32(r), int32(r), 1, nil) + st.innerCost(int(b.size+1), inner) - st.innerCost(int(b.size), inner)
		}
		sc.row(sc.sideRow + int(b.side))[r] = float32(-perNode)
	}
}

// fillLink fills the rows for one edge to a column. The column after the last
// stands for an edge within the set.
func (sc *screen) fillLink(st *state, column int32) {
	first := int(column) * sc.linkRows
	clear(sc.table[first*sc.stride:][:sc.linkRows*sc.stride])
	scores, perEnd := sc.row(first)[:len(st.blocks)], sc.perEnd[st.directionOf(column)]
	other, inner := st.blockOf(column), int(st.blockOf(column)) == len(st.blocks)
	_, mirror := st.mirror(0, column)
	if !inner && (st.wiring == degreeCorrected || st.wiring == plain) {
		row := &st.rows[other]
		for r := range scores {
			scores[r] = float32(entropy.Log(row.count(st.column(int32(r), 0)|mirror)+1)) - perEnd[r]
		}
		if st.ceiling == nil && st.values == nil {
			return
		}
	}
	var buffer [2]float64
	natural := resized(buffer[:], st.width)
	var halved []float64
	for r := range int32(len(scores)) {
		if inner {
			other = r
		}
		if inner || st.wiring != degreeCorrected && st.wiring != plain {
			scores[r] = float32(st.edgeGain(other, st.column(r, 0)|mirror)) - perEnd[r]
		}
		if inner {
			scores[r] -= sc.perEnd[st.shift][r]
		}
		if st.ceiling != nil {
			scores[r] -= float32(st.ceiling.edgePrice(st.blocks[other].parent, st.column(st.blocks[r].parent, 0)|mirror))
		}
		if st.values == nil {
			continue
		}
		sums := st.sumsAt(other, st.column(r, 0)|mirror)
		if other == r && !st.Directed {
			for _, sum := range sums {
				halved = append(halved, sum/2)
			}
			sums, halved = halved, halved[:0]
		}
		st.values.Row(sums, natural)
		for i, x := range natural {
			sc.row(first + 1 + i)[r] = max(float32(x), barred)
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
