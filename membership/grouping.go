package membership

import "github.com/netfit/netfit/internal/parallel"

// grouping lists the nodes of each of several disjoint groups, in ascending order.
type grouping struct {
	starts []int32
	nodes  []int32
}

func (g grouping) members(group int32) []int32 { return g.nodes[g.starts[group]:g.starts[group+1]] }

// groupByLabel is a counting sort of the nodes by their labels, which are below groups.
func groupByLabel[L uint16 | int32](labels []L, groups int, pool *parallel.Pool) grouping {
	tasks := pool.Workers()
	if len(labels) < 1<<14 {
		tasks = 1
	}
	part := func(task int) (from, to int) { return task * len(labels) / tasks, (task + 1) * len(labels) / tasks }
	stride := groups + 16 // keeps the tasks off each other's cache lines
	next := make([]int32, tasks*stride)
	pool.Run(tasks, func(_, task int) {
		from, to := part(task)
		counts := next[task*stride:]
		for _, label := range labels[from:to] {
			counts[label]++
		}
	})
	g := grouping{make([]int32, groups+1), make([]int32, len(labels))}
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
	return g
}

// roster lists each block's members, and gives each node its place in the list.
func (s *searcher) roster() grouping {
	byBlock := groupByLabel(s.labels, len(s.blocks), s.pool)
	s.position = resized(s.position, s.nodes)
	s.pool.Chunks(s.nodes, 1<<14, func(_, from, to int) {
		for at := from; at < to; at++ {
			node := byBlock.nodes[at]
			s.position[node] = int32(at) - byBlock.starts[s.labels[node]]
		}
	})
	return byBlock
}
