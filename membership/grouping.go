package membership

import (
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/parallel"
)

// grouping lists the nodes of each of several disjoint groups, in ascending order.
type grouping struct {
	starts []int32
	nodes  []int32
	next   []int32 // scratch space
}

func (g grouping) members(group int32) []int32 { return g.nodes[g.starts[group]:g.starts[group+1]] }

// groupByLabel is a counting sort of the nodes by their labels, which are below groups.
func groupByLabel[L uint16 | int32](labels []L, groups int, pool *parallel.Pool) (g grouping) {
	sortByLabel(&g, labels, groups, pool)
	return g
}

// sortByLabel is groupByLabel in the storage of an earlier grouping.
func sortByLabel[L uint16 | int32](g *grouping, labels []L, groups int, pool *parallel.Pool) {
	tasks := pool.Workers()
	if len(labels) < 1<<14 {
		tasks = 1
	}
	part := func(task int) (from, to int) { return task * len(labels) / tasks, (task + 1) * len(labels) / tasks }
	stride := groups + 16 // keeps the tasks off each other's cache lines
	g.next = bulk.Zeroed(g.next, tasks*stride)
	next := g.next
	pool.Run(tasks, func(_, task int) {
		from, to := part(task)
		counts := next[task*stride:]
		for _, label := range labels[from:to] {
			counts[label]++
		}
	})
	g.starts, g.nodes = bulk.Zeroed(g.starts, groups+1), bulk.Resized(g.nodes, len(labels))
	for group := range groups {
		end := g.starts[group]
		for at := group; at < len(next); at += stride {
			next[at], end = end, end+next[at]
		}
		g.starts[group+1] = end
	}
	pool.Run(tasks, func(_, task int) {
		from, to := part(task)
		next := next[task*stride:]
		for i, label := range labels[from:to] {
			g.nodes[next[label]] = int32(from + i)
			next[label]++
		}
	})
}

// roster lists each block's members, and gives each node its place in the list.
func (s *searcher) roster() grouping {
	sortByLabel(&s.byBlock, s.labels, len(s.blocks), s.pool)
	byBlock := s.byBlock
	s.position = bulk.Resized(s.position, s.nodes)
	s.pool.Chunks(s.nodes, 1<<14, func(_, from, to int) {
		for at := from; at < to; at++ {
			node := byBlock.nodes[at]
			s.position[node] = int32(at) - byBlock.starts[s.labels[node]]
		}
	})
	return byBlock
}

// gatherBlocks passes on the profiles of all nodes, a few to a block. One
// block's come in order, and different blocks' may come at once.
func gatherBlocks(labels []uint16, blocks int, gatherers []*gatherer, pool *parallel.Pool, absorb func(block int32, side uint8, p *profile)) {
	byBlock := groupByLabel(labels, blocks, pool)
	// Large blocks are gathered in pieces, so that a few of them keep all workers busy.
	var pieces [][]int32
	firstPiece := make([]int, blocks+1)
	for r := range blocks {
		pieces = slices.AppendSeq(pieces, slices.Chunk(byBlock.members(int32(r)), 1<<11))
		firstPiece[r+1] = len(pieces)
	}
	profiles := make([]profile, len(pieces))
	for _, g := range gatherers {
		g.reserve(blocks)
		g.shelf.empty()
	}
	pool.Run(len(pieces), func(worker, piece int) {
		g := gatherers[worker]
		profiles[piece] = g.shelf.keep(g.gatherGroup(pieces[piece], labels, nil))
	})
	pool.Chunks(blocks, 8, func(_, from, to int) {
		for r := from; r < to; r++ {
			for piece := firstPiece[r]; piece < firstPiece[r+1]; piece++ {
				absorb(int32(r), gatherers[0].net.side(pieces[piece][0]), &profiles[piece])
			}
		}
	})
}
