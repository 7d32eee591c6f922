package model

import (
	"slices"

	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/counts"
)

// Impossible is the score of a block that a node cannot be in.
const Impossible = -1e30

// scoreTable holds the factors' rows over the blocks, of which a node's scores are a weighted sum.
// Rows are known by their offsets. A nil table has room for none.
type scoreTable struct {
	net    *counts.Network
	cells  []float32
	stride uint32
	// diagonal is the column of a node's links to itself, after those of the blocks.
	diagonal int32
	ones     uint32 // the first row
}

func newScoreTable(net *counts.Network, blocks int) *scoreTable {
	t := &scoreTable{net: net, stride: uint32(kernel.Pad(blocks)), diagonal: net.Column(int32(blocks), 0)}
	t.cells = slices.Repeat([]float32{1}, int(t.stride))
	return t
}

// reserve adds so many rows of zeros, and returns the first.
func (t *scoreTable) reserve(rows int) uint32 {
	if t == nil {
		return 0
	}
	first := len(t.cells)
	t.cells = append(t.cells, make([]float32, rows*int(t.stride))...)
	return uint32(first)
}

// reservePlanes adds planes, each with a row for every column and the diagonal, and returns the first.
func (t *scoreTable) reservePlanes(planes int) uint32 {
	if t == nil {
		return 0
	}
	return t.reserve(planes * int(t.diagonal+1))
}

// plane returns the plane that lies so many after the first.
func (t *scoreTable) plane(first uint32, after int) uint32 {
	return t.at(first, int32(after)*(t.diagonal+1))
}

// at returns the row that lies so many after the first.
func (t *scoreTable) at(first uint32, after int32) uint32 { return first + uint32(after)*t.stride }

func (t *scoreTable) row(offset uint32) []float32 { return t.cells[offset:][:t.stride] }

// fill sets a row to a weighted sum of others.
func (t *scoreTable) fill(offset uint32, terms ...kernel.Term) {
	kernel.Combine(t.row(offset), t.cells, terms)
}

// setPair sets a pair's cells of a plane, as each of its blocks sees it.
func (t *scoreTable) setPair(plane uint32, pair counts.BlockPair, x float32) {
	t.cells[t.at(plane, t.net.Column(pair.To, 0))+uint32(pair.From)] = x
	t.cells[t.at(plane, t.net.Column(pair.From, int(t.net.DirectionBits)))+uint32(pair.To)] = x
}

func (t *scoreTable) copyDiagonal(plane uint32) {
	for r := range t.net.BlockOf(t.diagonal) {
		t.row(t.at(plane, t.diagonal))[r] = t.row(t.at(plane, t.net.Column(r, 0)))[r]
	}
}
