package membership

import (
	"iter"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/family"
)

// denseCells is the size up to which tables over all block pairs are kept whole.
const denseCells = 1 << 20

// pairTable holds the edge count and value sums of every block pair, as a row
// for each block with the columns of network.column. Each edge stands in two
// mirrored cells, so an undirected diagonal cell holds twice its edges.
type pairTable struct {
	net  *network
	rows []pairRow
	pairStorage
}

// pairStorage lies behind a dense table's rows, and can serve another table after it.
type pairStorage struct {
	allCounts []int32
	allSums   []float64
}

// pairRow is indexed by column in a dense table, and is a hash table otherwise.
type pairRow struct {
	keys   []int32 // column+1, or 0 for a free slot; nil when dense
	counts []int32
	sums   []float64
	costs  []float64 // see priceCells
	used   int
}

func newPairTable(net *network, blocks int, spare pairStorage) pairTable {
	t := pairTable{net: net, rows: make([]pairRow, blocks), pairStorage: spare}
	if !isDense(net, blocks) {
		for r := range t.rows {
			t.rows[r] = newHashRow(0, net.width)
		}
		return t
	}
	columns := blocks << net.shift
	sums, costs := columns*net.width, columns*oneIf(net.width == narrow)
	t.allCounts, t.allSums = bulk.Zeroed(t.allCounts, blocks*columns), bulk.Zeroed(t.allSums, blocks*(sums+costs))
	for r := range t.rows {
		numbers := t.allSums[r*(sums+costs):]
		t.rows[r] = pairRow{counts: t.allCounts[r*columns:][:columns], sums: numbers[:sums], costs: numbers[sums:][:costs]}
	}
	return t
}

// isDense reports whether a whole table is small, or not much larger than the graph.
func isDense(net *network, blocks int) bool {
	return blocks*blocks<<net.shift*(1+net.width/2) <= max(denseCells/4, min(2*len(net.Neighbours), 16*denseCells))
}

// newHashRow has room for so many cells, and half as many again.
func newHashRow(cells, width int) pairRow {
	slots := 2
	for slots < 3*cells {
		slots *= 2
	}
	return pairRow{
		keys: make([]int32, slots), counts: make([]int32, slots),
		sums: make([]float64, slots*width), costs: make([]float64, slots*oneIf(width == narrow)),
	}
}

// slot returns where a column's totals are. An absent column's slot holds zeros.
func (row *pairRow) slot(column int32) int {
	if row.keys == nil {
		return int(column)
	}
	for slot := int(uint32(column) * 0x9e3779b1 >> 14); ; slot++ {
		slot &= len(row.keys) - 1
		if key := row.keys[slot]; key == 0 || key == column+1 {
			return slot
		}
	}
}

func (row *pairRow) count(column int32) int { return int(row.counts[row.slot(column)]) }

// cells yields the column and slot of every cell that has edges.
func (row *pairRow) cells() iter.Seq2[int32, int] {
	return func(yield func(int32, int) bool) {
		for slot, count := range row.counts {
			if count == 0 {
				continue
			}
			column := int32(slot)
			if row.keys != nil {
				column = row.keys[slot] - 1
			}
			if !yield(column, slot) {
				return
			}
		}
	}
}

// add adds sign times a count and its sums to one cell, and not to its mirror.
func (row *pairRow) add(column, sign, count int32, amounts []family.Amount, width int) {
	slot := row.slot(column)
	if row.keys != nil && row.keys[slot] == 0 {
		slot = row.claim(column, width)
	}
	row.counts[slot] += sign * count
	addAmounts(row.sums[slot*width:][:width], amounts, float64(sign), row.counts[slot] == 0)
}

// addAmounts adds a multiple of the amounts to a pair's sums. One that has been emptied sheds its rounding error.
func addAmounts(sums []float64, amounts []family.Amount, multiple float64, emptied bool) {
	keep := float64(oneIf(!emptied))
	for _, a := range amounts {
		sums[a.Slot] = keep * (sums[a.Slot] + multiple*a.Value)
	}
}

func (row *pairRow) claim(column int32, width int) (slot int) {
	if 2*row.used >= len(row.keys) {
		live := 0
		for range row.cells() {
			live++
		}
		grown := newHashRow(live+1, width)
		for column, slot := range row.cells() {
			grown.add(column, 1, row.counts[slot], nil, width)
			copy(grown.sums[grown.slot(column)*width:], row.sums[slot*width:][:width])
			if width == narrow {
				grown.costs[grown.slot(column)] = row.costs[slot]
			}
		}
		*row = grown
	}
	slot = row.slot(column)
	row.keys[slot] = column + 1
	row.used++
	return slot
}

func (t *pairTable) sumsAt(row, column int32) []float64 {
	r := &t.rows[row]
	return r.sums[r.slot(column)*t.net.width:][:t.net.width]
}

// edgesPerCount is 1/2 on an undirected diagonal, whose cells are their own mirrors.
func (t *pairTable) edgesPerCount(row, column int32) float64 {
	if t.net.shift == 0 && row == column {
		return 0.5
	}
	return 1
}

// inner returns the number of edges within a block.
func (t *pairTable) inner(block int32) int {
	return t.rows[block].count(t.net.column(block, 0)) >> (1 - t.net.shift)
}

// pair is a block pair that has edges.
type pair struct {
	from, to int32
	edges    int
	sums     []float64 // valid until the next pair
}

// pairs yields each pair that has edges once.
func (t *pairTable) pairs() iter.Seq[pair] {
	return func(yield func(pair) bool) {
		net := t.net
		sums := make([]float64, net.width)
		for from := range int32(len(t.rows)) {
			row := &t.rows[from]
			for column, slot := range row.cells() {
				to := net.blockOf(column)
				if net.directionOf(column) == 1 || net.shift == 0 && to < from {
					continue
				}
				share := t.edgesPerCount(from, column)
				for i := range sums {
					sums[i] = share * row.sums[slot*net.width+i]
				}
				if !yield(pair{from, to, int(share * float64(row.counts[slot])), sums}) {
					return
				}
			}
		}
	}
}

// absorb adds a profile to its block's own row, and to no mirror. Once every
// node has been absorbed the table is whole, and rows can be filled in parallel.
// rename, unless nil, maps the profile's blocks to the table's.
func (t *pairTable) absorb(block int32, p *profile, rename []int32) {
	net, row := t.net, &t.rows[block]
	if row.keys != nil && row.used == 0 {
		*row = newHashRow(len(p.links), net.width)
	}
	for link := homeLink; link < len(p.links); link++ {
		l := p.links[link]
		if l.count == 0 {
			continue
		}
		if rename != nil {
			l.key = net.column(rename[net.blockOf(l.key)], net.directionOf(l.key))
		}
		row.add(l.key, 1, l.count, p.linkAmounts(link), net.width)
	}
	if inner := p.links[innerLink].count; inner > 0 {
		t.addEdges(block, net.column(block, 0), 1, inner, p.linkAmounts(innerLink))
	}
}

// addEdges changes a cell and its mirror.
func (t *pairTable) addEdges(row, column, sign, count int32, amounts []family.Amount) {
	t.rows[row].add(column, sign, count, amounts, t.net.width)
	row, column = t.net.mirror(row, column)
	t.rows[row].add(column, sign, count, amounts, t.net.width)
}

// move carries a profile's edges from one block to another.
func (t *pairTable) move(p *profile, from, to int32) {
	net := t.net
	if inner := p.links[innerLink].count; inner > 0 {
		t.addEdges(from, net.column(from, 0), -1, inner, p.linkAmounts(innerLink))
		t.addEdges(to, net.column(to, 0), 1, inner, p.linkAmounts(innerLink))
	}
	if source, target := &t.rows[from], &t.rows[to]; source.keys == nil && net.width == 0 {
		for _, l := range p.links[homeLink:] {
			other, mirror := net.mirror(0, l.key)
			source.counts[l.key] -= l.count
			target.counts[l.key] += l.count
			counts := t.rows[other].counts
			counts[net.column(from, 0)|mirror] -= l.count
			counts[net.column(to, 0)|mirror] += l.count
		}
		return
	}
	for link := homeLink; link < len(p.links); link++ {
		if l := p.links[link]; l.count > 0 {
			t.addEdges(from, l.key, -1, l.count, p.linkAmounts(link))
			t.addEdges(to, l.key, 1, l.count, p.linkAmounts(link))
		}
	}
}
