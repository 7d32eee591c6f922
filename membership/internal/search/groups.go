package search

import (
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/random"
)

// groupMover holds clusters of each block's nodes, then clusters of those, and so on.
type groupMover struct {
	levels   [4]grouping
	position []int32 // each node's place among its block's members
	// pause counts the cycles to skip, after group moves that did not pay.
	pause int
}

// grouping groups the nodes within their blocks. A block's groups take the
// numbers of its places in the list of members, so blocks can be clustered in parallel.
type grouping struct {
	bulk.Groups
	groupOf []int32
	// innerEnds counts the edge ends within each group, loops aside.
	innerEnds []int32
}

// groupWithinBlocks has a function fill each block's part of some groupings, which starts at first.
func (l *level) groupWithinBlocks(groupings []grouping, fill func(w *worker, r int, members []int32, first int32)) {
	for i := range groupings {
		c := &groupings[i]
		c.Starts, c.Nodes, c.groupOf = bulk.Resized(c.Starts, l.NodeCount+1), bulk.Resized(c.Nodes, l.NodeCount), bulk.Resized(c.groupOf, l.NodeCount)
		c.Starts[0], c.innerEnds = 0, bulk.Resized(c.innerEnds, l.NodeCount)
	}
	byBlock := l.listMembers()
	l.pool.Run(len(l.Blocks), func(worker, r int) {
		if members := byBlock.Members(int32(r)); len(members) > 0 {
			fill(l.workers[worker], r, members, byBlock.Starts[r])
		}
	})
}

// fill enters the clusters of a block's members, but not their inner ends.
func (c *grouping) fill(w *worker, members []int32, first int32, clusterOf []int32, clusters int) {
	bulk.SortByLabel(&w.byCluster, clusterOf, clusters, nil)
	for i, member := range w.byCluster.Nodes {
		c.Nodes[int(first)+i] = members[member]
		c.groupOf[members[i]] = first + clusterOf[i]
		c.Starts[int(first)+i+1] = first + w.byCluster.Starts[min(i+1, clusters)]
	}
}

// gather returns a group's profile.
func (c *grouping) gather(g *counts.Gatherer, group int32, labels []uint16) *counts.Profile {
	if g.Net.Width > 0 {
		return g.GatherGroup(c.Members(group), labels, c.groupOf)
	}
	// Without values it is enough to know how many of the links to the block stay in the group.
	p, ends := g.GatherGroup(c.Members(group), labels, nil), c.innerEnds[group]
	p.Links[counts.InnerLink].Count += ends / 2
	for direction := range g.Net.Directions() {
		p.Links[counts.HomeLink+direction].Count -= ends >> g.Net.DirectionBits
	}
	return p
}

func groupsMayPay(s *searcher) bool { return s.clustered && s.InnerEdges > 0 && isUnsettled(s) }

// moveGroups clusters each block and offers each cluster a move. A tight group
// can gain from a move that would cost each of its nodes alone.
func moveGroups(s *searcher) {
	m := &s.groups
	if m.pause--; m.pause >= 0 {
		return
	}
	stream := s.nextStream()
	m.position = bulk.Resized(m.position, s.NodeCount)
	s.groupWithinBlocks(m.levels[:], func(w *worker, r int, members []int32, first int32) {
		m.clusterBlock(s.level, w, members, first, stream.Fork(uint64(r)))
	})
	gain := 0.0
	for _, c := range slices.Backward(m.levels[:]) { // large groups first, since their moves leave the small ones whole
		gain += s.sweeper.moveGroups(&c)
	}
	if gain < groupsWorthwhile*float64(s.EdgeCount) {
		m.pause = 2
	}
}

func (m *groupMover) clusterBlock(l *level, w *worker, members []int32, first int32, stream random.Stream) {
	for i, node := range members {
		m.position[node] = int32(i)
	}
	w.clustering.LoadBlock(l.Network, l.Labels, members, m.position)
	for _, c := range m.levels {
		clusters := w.clustering.Join(1, 1, &stream)
		c.fill(w, members, first, w.clustering.ClusterOf, clusters)
		copy(c.innerEnds[first:], w.clustering.InnerEnds())
	}
}
