package louvain

import (
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
)

// nodesAhead is the number of nodes whose data are drawn into cache together.
const nodesAhead = 64

// prefetch draws in what countLinks reads for some nodes, and returns the clusters around them.
// It goes stage by stage, so that the misses of each overlap.
func (c *Clustering) prefetch(counter *linkCounter, nodes []int32) (clusters []int32) {
	g, around := &c.current, counter.around[:0]
	var starts [nodesAhead]int32
	if g.whole != nil {
		for i, node := range nodes {
			starts[i] = int32(g.whole.Starts[node<<g.whole.DirectionBits])
		}
		kernel.Prefetch(g.whole.Neighbours, starts[:len(nodes)])
		for _, node := range nodes {
			around = append(around, g.whole.Of(int(node))...)
		}
	} else {
		for i, node := range nodes {
			starts[i] = g.starts[node]
		}
		kernel.Prefetch(g.links, starts[:len(nodes)])
		for _, node := range nodes {
			for _, l := range g.links[g.starts[node]:g.starts[node+1]] {
				around = append(around, l.Key)
			}
		}
	}
	bulk.Relabel(around, c.choice)
	kernel.Prefetch(counter.edgesTo, around)
	counter.around = around
	return around
}

// prefetchMoves serves a pass over a range of nodes.
func (c *Clustering) prefetchMoves(counter *linkCounter, from, to int) {
	var nodes [nodesAhead]int32
	for i := range nodes {
		nodes[i] = int32(from + i)
	}
	kernel.Prefetch(c.clusterVolumes, c.prefetch(counter, nodes[:min(to-from, nodesAhead)]))
}
