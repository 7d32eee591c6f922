package bulk

import "github.com/netfit/netfit/internal/parallel"

// Groups lists the nodes of each of several disjoint groups, in ascending order.
type Groups struct {
	Starts []int32
	Nodes  []int32
	next   []int32 // scratch space
}

// Members returns the nodes of one group.
func (g Groups) Members(group int32) []int32 { return g.Nodes[g.Starts[group]:g.Starts[group+1]] }

// GroupByLabel is a counting sort of the nodes by their labels, which are below groups.
func GroupByLabel[L uint16 | int32](labels []L, groups int, pool *parallel.Pool) (g Groups) {
	SortByLabel(&g, labels, groups, pool)
	return g
}

// SortByLabel is GroupByLabel in the storage of an earlier grouping.
func SortByLabel[L uint16 | int32](g *Groups, labels []L, groups int, pool *parallel.Pool) {
	tasks := pool.Workers()
	if len(labels) < 1<<14 {
		tasks = 1
	}
	part := func(task int) (from, to int) { return task * len(labels) / tasks, (task + 1) * len(labels) / tasks }
	stride := groups + 16 // keeps the tasks off each other's cache lines
	g.next = Zeroed(g.next, tasks*stride)
	next := g.next
	pool.Run(tasks, func(_, task int) {
		from, to := part(task)
		counts := next[task*stride:]
		for _, label := range labels[from:to] {
			counts[label]++
		}
	})
	g.Starts, g.Nodes = Zeroed(g.Starts, groups+1), Resized(g.Nodes, len(labels))
	for group := range groups {
		end := g.Starts[group]
		for at := group; at < len(next); at += stride {
			next[at], end = end, end+next[at]
		}
		g.Starts[group+1] = end
	}
	pool.Run(tasks, func(_, task int) {
		from, to := part(task)
		next := next[task*stride:]
		for i, label := range labels[from:to] {
			g.Nodes[next[label]] = int32(from + i)
			next[label]++
		}
	})
}
