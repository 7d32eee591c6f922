package graph

import (
	"sort"

	"github.com/netfit/netfit/internal/bulk"
)

const (
	linkBatch = 512
	// Every part reads all edges, so more parts than this only crowd the memory bus.
	maxLinkParts = 8
)

// entry is one end of an edge on its way into the adjacency.
type entry struct{ run, neighbour, edge int32 }

// link fills the adjacency from edges that are ordered by From and To, or by
// their lower and higher end; either leaves each run sorted. Each thread takes
// a range of runs and picks its entries from all edges, which needs neither
// locks nor a second copy of the edges.
func (g *Graph) link(runner bulk.Runner, edges []Edge, directed, numbered bool) error {
	a := Adjacency{Directed: directed, Neighbours: make([]int32, 2*len(edges))}
	if numbered {
		a.Edges = make([]int32, len(a.Neighbours))
	}
	runs, parts := g.NodeCount()<<a.Shift(), min(runner.Workers(), maxLinkParts)
	// next[run] is first the run's length, then its start, and in the end the next run's start.
	a.Starts = make([]uint32, runs+1)
	next := a.Starts[1:]
	loops := make([]int, parts)
	err := runner.Run(parts, func(_, part int) {
		a.entries(runner, edges, runs*part/parts, runs*(part+1)/parts, func(batch []entry) {
			loops[part] += a.count(batch, next)
		})
	})
	if err != nil {
		return err
	}
	total := uint32(0)
	for run, length := range next {
		next[run], total = total, total+length
	}
	bounds := make([]int, parts+1)
	for part := range parts {
		g.loops += loops[part]
		share := uint32(int64(total) * int64(part+1) / int64(parts))
		bounds[part+1] = sort.Search(runs, func(run int) bool { return next[run] >= share })
	}
	g.loops /= 2
	g.adjacency = a
	return runner.Run(parts, func(_, part int) {
		a.entries(runner, edges, bounds[part], bounds[part+1], func(batch []entry) { a.place(batch, next) })
	})
}

// entries passes on, in batches, the entries of the runs from first up to last.
func (a *Adjacency) entries(runner bulk.Runner, edges []Edge, first, last int, use func([]entry)) {
	var batch [2 * linkBatch]entry
	for from := 0; from < len(edges) && runner.Err() == nil; from += linkBatch {
		n := gather(&batch, edges[from:min(len(edges), from+linkBatch)], int32(from), a.Shift(), uint32(first), uint32(last-first))
		use(batch[:n])
	}
}

// gather writes every entry and steps past only those in range, since a branch would be a coin toss.
func gather(batch *[2 * linkBatch]entry, edges []Edge, number int32, shift uint, first, width uint32) uint {
	n := uint(0)
	shift &= 1
	for _, e := range edges {
		out, in := e.From<<shift, e.To<<shift+int32(shift)
		batch[n%(2*linkBatch)] = entry{out, e.To, number}
		n += uint((uint64(uint32(out)-first) - uint64(width)) >> 63)
		batch[n%(2*linkBatch)] = entry{in, e.From, number}
		n += uint((uint64(uint32(in)-first) - uint64(width)) >> 63)
		number++
	}
	return n
}

// count adds entries to the lengths of their runs and returns how many belong to loops.
func (a *Adjacency) count(batch []entry, lengths []uint32) (loopEnds int) {
	shift := a.Shift()
	for _, e := range batch {
		lengths[e.run]++
		if e.run>>shift == e.neighbour {
			loopEnds++
		}
	}
	return loopEnds
}

func (a *Adjacency) place(batch []entry, next []uint32) {
	neighbours, numbers := a.Neighbours, a.Edges
	for _, e := range batch {
		at := next[e.run]
		next[e.run] = at + 1
		neighbours[at] = e.neighbour
		if numbers != nil {
			numbers[at] = e.edge
		}
	}
}
