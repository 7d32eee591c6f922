package counts

import (
	"iter"
	"math/bits"
	"slices"
	"sort"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/family"
)

// DenseCells is the size up to which tables over all block pairs are kept whole.
const DenseCells = 1 << 20

// Matrix holds the edge count and value sums of every block pair, as a row
// for each block with the columns of network.column. Each edge stands in two
// mirrored cells, so an undirected diagonal cell holds twice its edges.
type Matrix struct {
	net  *Network
	Rows []Row
	MatrixStorage
}

// MatrixStorage lies behind a dense table's rows, and can serve another table after it.
type MatrixStorage struct {
	allCounts []int32
	allSums   []float64
}

// Row is indexed by column in a dense table, and is a hash table otherwise.
type Row struct {
	Keys   []int32 // column+1, or 0 for a free slot; nil when dense
	Counts []int32
	Sums   []float64
	Costs  []float64 // a narrow family's cost of each cell, which the model keeps
	// Sparse takes the place of Sums in a hash table of many layers, and lists each cell's in order of slot.
	Sparse [][]family.Amount
	used   int
}

// NewMatrix returns an empty table, in the spare storage if it is dense.
func NewMatrix(net *Network, blocks int, spare MatrixStorage) Matrix {
	return newMatrix(net, blocks, blocks<<net.DirectionBits, spare)
}

func newMatrix(net *Network, blocks, columns int, spare MatrixStorage) Matrix {
	t := Matrix{net: net, Rows: make([]Row, blocks), MatrixStorage: spare}
	if !isDense(net, blocks*columns) {
		for r := range t.Rows {
			t.Rows[r] = newHashRow(0, net)
		}
		return t
	}
	sums, costs := columns*net.Width, columns*bulk.OneIf(net.Width == NarrowWidth)
	t.allCounts, t.allSums = bulk.Zeroed(t.allCounts, blocks*columns), bulk.Zeroed(t.allSums, blocks*(sums+costs))
	for r := range t.Rows {
		numbers := t.allSums[r*(sums+costs):]
		t.Rows[r] = Row{Counts: t.allCounts[r*columns:][:columns], Sums: numbers[:sums], Costs: numbers[sums:][:costs]}
	}
	return t
}

// isDense reports whether a whole table is small, or not much larger than the graph.
func isDense(net *Network, cells int) bool {
	return cells*(1+net.Width/2) <= max(DenseCells/4, min(2*len(net.Neighbours), 16*DenseCells))
}

// newHashRow has room for so many cells, and half as many again.
func newHashRow(cells int, net *Network) Row {
	const narrowest = 8 // a list takes the room of about so many sums
	slots, width := 2, net.Width
	for slots < 3*cells {
		slots *= 2
	}
	if net.Layers > 0 && width > narrowest {
		return Row{Keys: make([]int32, slots), Counts: make([]int32, slots), Sparse: make([][]family.Amount, slots)}
	}
	return Row{
		Keys: make([]int32, slots), Counts: make([]int32, slots),
		Sums: make([]float64, slots*width), Costs: make([]float64, slots*bulk.OneIf(width == NarrowWidth)),
	}
}

// Slot returns where a column's totals are. An absent column's slot holds zeros.
func (row *Row) Slot(column int32) int {
	if row.Keys == nil {
		return int(column)
	}
	for slot := int(uint32(column) * 0x9e3779b1 >> 14); ; slot++ {
		slot &= len(row.Keys) - 1
		if key := row.Keys[slot]; key == 0 || key == column+1 {
			return slot
		}
	}
}

// Count returns the edges in a column.
func (row *Row) Count(column int32) int { return int(row.Counts[row.Slot(column)]) }

// Columns yields the column and slot of every cell that has edges.
func (row *Row) Columns() iter.Seq2[int32, int] {
	return func(yield func(int32, int) bool) {
		// A bit for each cell spares a branch that could not be foreseen.
		for first := 0; first < len(row.Counts); first += 64 {
			filled := uint64(0)
			for _, count := range slices.Backward(row.Counts[first:min(first+64, len(row.Counts))]) {
				filled += filled + uint64(uint32(-count)>>31)
			}
			for ; filled != 0; filled &= filled - 1 {
				slot := first + bits.TrailingZeros64(filled)
				column := int32(slot)
				if row.Keys != nil {
					column = row.Keys[slot] - 1
				}
				if !yield(column, slot) {
					return
				}
			}
		}
	}
}

// add adds sign times a count and its sums to one cell, and not to its mirror.
func (row *Row) add(column, sign, count int32, amounts []family.Amount, net *Network) {
	slot := row.Slot(column)
	if row.Keys != nil && row.Keys[slot] == 0 {
		slot = row.claim(column, net)
	}
	row.Counts[slot] += sign * count
	if row.Sparse != nil {
		row.Sparse[slot] = addSparse(row.Sparse[slot], amounts, float64(sign), row.Counts[slot] == 0)
		return
	}
	addAmounts(row.Sums[slot*net.Width:][:net.Width], amounts, float64(sign), row.Counts[slot] == 0)
}

// addSparse is addAmounts for a list.
func addSparse(sums, amounts []family.Amount, multiple float64, emptied bool) []family.Amount {
	if emptied {
		return sums[:0]
	}
	sums = slices.Grow(sums, len(amounts)*bulk.OneIf(len(sums) == 0))
	for _, a := range amounts {
		at, listed := findSum(sums, a.Slot)
		if !listed {
			sums = slices.Insert(sums, at, family.Amount{Slot: a.Slot})
		}
		sums[at].Value += multiple * a.Value
	}
	return sums
}

// SumsIn returns a slot's value sums, in the scratch space if the row is sparse. That must have their width.
func (row *Row) SumsIn(slot int, scratch []float64) []float64 {
	if row.Sparse == nil {
		return row.Sums[slot*len(scratch):][:len(scratch)]
	}
	clear(scratch)
	for _, a := range row.Sparse[slot] {
		scratch[a.Slot] = a.Value
	}
	return scratch
}

// Sum returns one of a slot's value sums.
func (row *Row) Sum(slot int, which int32, width int) float64 {
	if row.Sparse == nil {
		return row.Sums[slot*width+int(which)]
	}
	if at, listed := findSum(row.Sparse[slot], which); listed {
		return row.Sparse[slot][at].Value
	}
	return 0
}

func findSum(sums []family.Amount, slot int32) (at int, listed bool) {
	at = sort.Search(len(sums), func(i int) bool { return sums[i].Slot >= slot })
	return at, at < len(sums) && sums[at].Slot == slot
}

// EachSum yields those of a slot's value sums that are not zero.
func (row *Row) EachSum(slot, width int) iter.Seq[family.Amount] {
	return func(yield func(family.Amount) bool) {
		if row.Sparse != nil {
			for _, a := range row.Sparse[slot] {
				if a.Value != 0 && !yield(a) {
					return
				}
			}
			return
		}
		for i, sum := range row.Sums[slot*width:][:width] {
			if sum != 0 && !yield(family.Amount{Slot: int32(i), Value: sum}) {
				return
			}
		}
	}
}

// addAmounts adds a multiple of the amounts to a pair's sums. One that has been emptied sheds its rounding error.
func addAmounts(sums []float64, amounts []family.Amount, multiple float64, emptied bool) {
	keep := float64(bulk.OneIf(!emptied))
	for _, a := range amounts {
		sums[a.Slot] = keep * (sums[a.Slot] + multiple*a.Value)
	}
}

func (row *Row) claim(column int32, net *Network) (slot int) {
	if 2*row.used >= len(row.Keys) {
		live := 0
		for range row.Columns() {
			live++
		}
		grown, width := newHashRow(live+1, net), net.Width
		for column, slot := range row.Columns() {
			grown.add(column, 1, row.Counts[slot], nil, net)
			if row.Sparse != nil {
				grown.Sparse[grown.Slot(column)] = row.Sparse[slot]
				continue
			}
			copy(grown.Sums[grown.Slot(column)*width:], row.Sums[slot*width:][:width])
			if width == NarrowWidth {
				grown.Costs[grown.Slot(column)] = row.Costs[slot]
			}
		}
		*row = grown
	}
	slot = row.Slot(column)
	row.Keys[slot] = column + 1
	row.used++
	return slot
}

// SumsAt is SumsIn for a cell.
func (t *Matrix) SumsAt(row, column int32, scratch []float64) []float64 {
	r := &t.Rows[row]
	return r.SumsIn(r.Slot(column), scratch)
}

// EdgesPerCount is 1/2 on an undirected diagonal, whose cells are their own mirrors.
func (t *Matrix) EdgesPerCount(row, column int32) float64 {
	if t.net.DirectionBits == 0 && row == column {
		return 0.5
	}
	return 1
}

// Inner returns the number of edges within a block.
func (t *Matrix) Inner(block int32) int {
	return t.Rows[block].Count(t.net.Column(block, 0)) >> (1 - t.net.DirectionBits)
}

// Cell is a block pair that has edges.
type Cell struct {
	From, To int32
	Edges    int
	Sums     []float64 // valid until the next pair
}

// Cells yields each pair that has edges once.
func (t *Matrix) Cells() iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		net := t.net
		sums := make([]float64, net.Width)
		for from := range int32(len(t.Rows)) {
			row := &t.Rows[from]
			for column, slot := range row.Columns() {
				to := net.BlockOf(column)
				if net.DirectionOf(column) == 1 || net.DirectionBits == 0 && to < from {
					continue
				}
				share := t.EdgesPerCount(from, column)
				for i, sum := range row.SumsIn(slot, sums) {
					sums[i] = share * sum
				}
				if !yield(Cell{from, to, int(share * float64(row.Counts[slot])), sums}) {
					return
				}
			}
		}
	}
}

// Absorb adds a profile to its block's own row, and to no mirror. Once every
// node has been absorbed the table is whole, and rows can be filled in parallel.
// rename, unless nil, maps the profile's blocks to the table's.
func (t *Matrix) Absorb(block int32, p *Profile, rename []int32) {
	net, row := t.net, &t.Rows[block]
	if row.Keys != nil && row.used == 0 {
		*row = newHashRow(len(p.Links), net)
	}
	for link := HomeLink; link < len(p.Links); link++ {
		l := p.Links[link]
		if l.Count == 0 {
			continue
		}
		if rename != nil {
			l.Key = net.Column(rename[net.BlockOf(l.Key)], net.DirectionOf(l.Key))
		}
		row.add(l.Key, 1, l.Count, p.LinkAmounts(link), net)
	}
	if inner := p.Links[InnerLink].Count; inner > 0 {
		t.addEdges(block, net.Column(block, 0), 1, inner, p.LinkAmounts(InnerLink))
	}
}

// addEdges changes a cell and its mirror.
func (t *Matrix) addEdges(row, column, sign, count int32, amounts []family.Amount) {
	t.Rows[row].add(column, sign, count, amounts, t.net)
	row, column = t.net.Mirror(row, column)
	t.Rows[row].add(column, sign, count, amounts, t.net)
}

// Move carries a profile's edges from one block to another.
func (t *Matrix) Move(p *Profile, from, to int32) {
	net := t.net
	if inner := p.Links[InnerLink].Count; inner > 0 {
		t.addEdges(from, net.Column(from, 0), -1, inner, p.LinkAmounts(InnerLink))
		t.addEdges(to, net.Column(to, 0), 1, inner, p.LinkAmounts(InnerLink))
	}
	if source, target := &t.Rows[from], &t.Rows[to]; source.Keys == nil && net.Width == 0 {
		for _, l := range p.Links[HomeLink:] {
			other, mirror := net.Mirror(0, l.Key)
			source.Counts[l.Key] -= l.Count
			target.Counts[l.Key] += l.Count
			counts := t.Rows[other].Counts
			counts[net.Column(from, 0)|mirror] -= l.Count
			counts[net.Column(to, 0)|mirror] += l.Count
		}
		return
	}
	for link := HomeLink; link < len(p.Links); link++ {
		if l := p.Links[link]; l.Count > 0 {
			t.addEdges(from, l.Key, -1, l.Count, p.LinkAmounts(link))
			t.addEdges(to, l.Key, 1, l.Count, p.LinkAmounts(link))
		}
	}
}

// NarrowWidth is the width of every family that is not family.Wide.
const NarrowWidth = 2
