package membership

import (
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/parallel"
)

// block holds one block's totals.
type block struct {
	size   int32
	ends   [2]int32
	cost   float64 // objective.blockCost of the above
	parent int32   // its group under a ceiling
	side   uint8
	pinned bool
	// failures counts the splits that did not pay since the block last changed much.
	failures uint8
	// churn counts the nodes that came or went since failures was last reset.
	churn int32
}

// state is a partition with the totals that its description length depends on.
type state struct {
	*objective
	labels []uint16
	blocks []block
	pairTable
	degreeCounts []int32 // for each block, the nodes in each degree class
	occupied     int
	innerEdges   int
	pricing      *sumsScratch
	children     []int32 // blocks in each group of the ceiling
}

// emptyState keeps only what each block inherits: all but its totals.
func emptyState(o *objective, labels []uint16, inherited []block, spare pairStorage) *state {
	st := &state{objective: o, labels: labels, blocks: inherited, pairTable: newPairTable(o.network, len(inherited), spare)}
	for r := range st.blocks {
		st.blocks[r].size, st.blocks[r].ends = 0, [2]int32{}
	}
	st.degreeCounts, st.pricing = bulk.Zeroed([]int32{}, len(inherited)*o.classes), newSumsScratch(o.width)
	return st
}

// newState counts the totals from the graph. It takes over labels and inherited.
func newState(o *objective, labels []uint16, inherited []block, spare pairStorage, pool *parallel.Pool, workers []*worker) *state {
	st, gatherers := emptyState(o, labels, inherited, spare), make([]*gatherer, len(workers))
	for i, w := range workers {
		w.reserve(len(inherited))
		gatherers[i] = w.gatherer
	}
	gatherBlocks(labels, len(inherited), gatherers, pool, func(r int32, side uint8, p *profile) {
		st.blocks[r].side = side
		st.absorb(r, p, nil)
	})
	st.summarise()
	return st
}

// compacted returns the state without its empty blocks, after nodes labelled r
// have gone to block into[r]. It takes over the labels.
func (st *state) compacted(into []int32, spare pairStorage, workers []*worker, pool *parallel.Pool) *state {
	rename := make([]int32, len(st.blocks))
	var kept []block
	for r, b := range st.blocks {
		if rename[r] = int32(len(kept)); b.size > 0 {
			kept = append(kept, b)
		}
	}
	next := emptyState(st.objective, st.labels, kept, spare)
	pool.Chunks(len(st.blocks), 32, func(worker, from, to int) {
		for r := from; r < to; r++ {
			if st.blocks[r].size > 0 {
				next.absorb(rename[r], st.blockProfile(int32(r), workers[worker].gatherer), rename)
			}
		}
	})
	pool.Chunks(len(st.labels), 1<<14, func(_, from, to int) {
		for node := from; node < to; node++ {
			st.labels[node] = uint16(rename[into[st.labels[node]]])
		}
	})
	next.summarise()
	return next
}

func (st *state) absorb(r int32, p *profile, rename []int32) {
	st.pairTable.absorb(r, p, rename)
	st.addTotals(r, p, 1)
}

func (st *state) addTotals(r int32, p *profile, sign int32) {
	b := &st.blocks[r]
	b.size += sign * p.size
	b.ends[0] += sign * p.ends[0]
	b.ends[1] += sign * p.ends[1]
	b.cost = st.blockCost(b.size, b.ends)
	counts := st.degreesOf(r)
	for _, d := range p.degrees {
		counts[d.key] += sign * d.count
	}
}

func (st *state) degreesOf(r int32) []int32 {
	return st.degreeCounts[int(r)*st.classes:][:st.classes]
}

func (st *state) summarise() {
	st.occupied, st.innerEdges = 0, 0
	st.priceCells()
	if st.ceiling != nil {
		st.children = make([]int32, st.ceiling.groups())
	}
	for r, b := range st.blocks {
		if b.size > 0 {
			st.countBlock(int32(r), 1)
			st.innerEdges += st.inner(int32(r))
		}
	}
}

func (st *state) countBlock(r, sign int32) {
	st.occupied += int(sign)
	if st.ceiling != nil {
		st.children[st.blocks[r].parent] += sign
	}
}

// move updates every total, and no label, for a set that joins an occupied block.
func (st *state) move(p *profile, from, to int32) {
	st.innerEdges -= st.inner(from) + st.inner(to)
	st.pairTable.move(p, from, to)
	st.reprice(p, from, to)
	st.innerEdges += st.inner(from) + st.inner(to)
	st.addTotals(from, p, -1)
	st.addTotals(to, p, 1)
	st.blocks[from].churn += p.size
	st.blocks[to].churn += p.size
	if st.blocks[from].size == 0 {
		st.countBlock(from, -1)
	}
}

// blockProfile returns the profile of a whole block, in the gatherer's storage.
func (st *state) blockProfile(r int32, g *gatherer) *profile {
	row := &st.rows[r]
	g.size, g.ends, g.degrees = st.blocks[r].size, st.blocks[r].ends, g.degrees[:0]
	for column, slot := range row.cells() {
		if st.blockOf(column) == r {
			column = st.column(g.inner, st.directionOf(column))
		}
		g.touched[g.used], g.counts[column] = column, row.counts[slot]
		g.used++
		if st.width > 0 {
			copy(g.columnSums[int(column)*st.width:], row.sums[slot*st.width:][:st.width])
			g.columnSlots[column] = 1<<min(st.width, 64) - 1
		}
	}
	for class, count := range st.degreesOf(r) {
		if count > 0 {
			g.degrees = append(g.degrees, tally{int32(class), count})
		}
	}
	return g.finish(r)
}
