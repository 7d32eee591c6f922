package model

import (
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
)

// Barred is the score of a block that a node may not join.
const Barred = -1e20

// Slopes ranks all blocks for a set of nodes at once. Its table holds the
// description length's slopes, so that a block's score, a weighted sum of rows,
// is about the gain from joining it. It may lag behind the state, since it
// only picks the candidates that are then scored exactly.
type Slopes struct {
	Stride int
	// The table has 1+width rows for each column, as many for inner edges,
	// one for each degree class and key of the traits, and one for each side.
	table                       []float32
	linkRows                    int
	classRow, traitRow, sideRow int
	// perNode and perEnd hold what one more node, and edge end by direction, costs each block.
	perNode []float32
	perEnd  [2][]float32
}

// HasSlopes reports whether scoring all blocks is cheaper than sampling candidates.
func (st *State) HasSlopes() bool {
	return len(st.Blocks)*len(st.Blocks)<<st.DirectionBits*(1+st.Width) <= counts.DenseCells && (st.Above == nil || st.Above.prices != nil)
}

// Fill asks the state's terms for their slopes.
func (sc *Slopes) Fill(st *State, pool *parallel.Pool) {
	blocks := len(st.Blocks)
	columns := blocks << st.DirectionBits
	sc.Stride, sc.linkRows = kernel.Pad(blocks), 1+st.Width
	sc.classRow = (columns + 1) * sc.linkRows
	sc.traitRow = sc.classRow + st.DegreeClasses
	sc.sideRow = sc.traitRow + st.Traits.Keys
	sc.table = bulk.Resized(sc.table, (sc.sideRow+2)*sc.Stride)
	sc.perNode, sc.perEnd = bulk.Zeroed(sc.perNode, blocks), [2][]float32{bulk.Zeroed(sc.perEnd[0], blocks), bulk.Zeroed(sc.perEnd[1], blocks)}
	clear(sc.table[sc.classRow*sc.Stride:])
	for i := sc.sideRow * sc.Stride; i < len(sc.table); i++ {
		sc.table[i] = Barred
	}
	pool.Chunks(blocks, 64, func(_, from, to int) {
		for r := int32(from); r < int32(to); r++ {
			if b := &st.Blocks[r]; b.Size > 0 {
				for _, term := range st.terms {
					term.addBlockSlopes(sc, r)
				}
				sc.row(sc.sideRow + int(b.Side))[r] = -sc.perNode[r]
			}
		}
	})
	pool.Chunks(columns+1, 1+4096/(sc.Stride*sc.linkRows), func(_, from, to int) {
		for column := int32(from); column < int32(to); column++ {
			sc.fillColumn(st, column)
		}
	})
}

// fillColumn fills the rows for one edge to a column. The column after the last
// stands for an edge within the set, which has both of its ends there.
func (sc *Slopes) fillColumn(st *State, column int32) {
	clear(sc.table[int(column)*sc.linkRows*sc.Stride:][:sc.linkRows*sc.Stride])
	gains := sc.edgeRow(column)
	for r, cost := range sc.perEnd[st.DirectionOf(column)][:len(gains)] {
		gains[r] = -cost
	}
	if int(st.BlockOf(column)) == len(gains) {
		for r, cost := range sc.perEnd[st.DirectionBits] {
			gains[r] -= cost
		}
	}
	for _, term := range st.terms {
		term.addEdgeSlopes(sc, column)
	}
}

// addSlopesOf adds those of a cost that depends on a block's size and edge ends.
func (sc *Slopes) addSlopesOf(cost func(size int32, ends [2]int32) float64, st *State, r int32) {
	b := &st.Blocks[r]
	grown := cost(b.Size+1, b.Ends)
	sc.perNode[r] += float32(grown - cost(b.Size, b.Ends))
	for direction := range st.Directions() {
		ends := b.Ends
		ends[direction]++
		sc.perEnd[direction][r] += float32(cost(b.Size+1, ends) - grown)
	}
}

// Cells is the size of the table, and so about the cost of filling it.
func (sc *Slopes) Cells() int { return len(sc.table) }

// edgeRow holds each block's gain from an edge to a column, and valueRows that from its value.
func (sc *Slopes) edgeRow(column int32) []float32 {
	return sc.row(int(column) * sc.linkRows)[:len(sc.perNode)]
}

func (sc *Slopes) valueRows(column int32) []float32 {
	return sc.table[(int(column)*sc.linkRows+1)*sc.Stride:]
}

func (sc *Slopes) row(i int) []float32 { return sc.table[i*sc.Stride:][:sc.Stride] }

// Score fills scores for a set on the given side, and returns the highest.
func (sc *Slopes) Score(p *counts.Profile, side uint8, scores []float32, terms []kernel.Term) float32 {
	stride, linkStride := uint32(sc.Stride), uint32(sc.Stride*sc.linkRows)
	terms = append(terms[:0], kernel.Term{Offset: uint32(sc.sideRow+int(side)) * stride, Weight: float32(p.Size)})
	for _, d := range p.Degrees {
		terms = append(terms, kernel.Term{Offset: uint32(sc.classRow+int(d.Key)) * stride, Weight: float32(d.Count)})
	}
	for _, t := range p.Traits {
		terms = append(terms, kernel.Term{Offset: uint32(sc.traitRow+int(t.Key)) * stride, Weight: float32(t.Count)})
	}
	p.Links[counts.InnerLink].Key = int32(sc.classRow/sc.linkRows - 1)
	n, terms := len(terms), terms[:cap(terms)]
	for _, l := range p.Links[counts.InnerLink:] {
		terms[n] = kernel.Term{Offset: uint32(l.Key) * linkStride, Weight: float32(l.Count)}
		n += int(uint32(-l.Count) >> 31) // leaves out empty links, without a branch
	}
	terms = terms[:n]
	for link := counts.InnerLink; link < len(p.FirstAmount)-1; link++ {
		first := uint32(p.Links[link].Key)*linkStride + stride
		for _, a := range p.LinkAmounts(link) {
			terms = append(terms, kernel.Term{Offset: first + uint32(a.Slot)*stride, Weight: float32(a.Value)})
		}
	}
	return kernel.Combine(scores, sc.table, terms)
}

// HomeAdvantage is about how much a set's own edges and attributes raise its own block's score.
func (st *State) HomeAdvantage(p *counts.Profile, home int32) float32 {
	row, nats := &st.Rows[home], 0.0
	for _, l := range p.Links[counts.HomeLink:] {
		edges := row.Count(l.Key) + 1
		nats += float64(l.Count) * (entropy.Log(edges) - entropy.Log(edges-int(l.Count)))
	}
	return float32(nats)*float32(1+min(st.Width, 2)) + float32(st.traitAdvantage(p, home))
}
