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
	byBlock, stream := s.listMembers(), s.nextStream()
	m.position = bulk.Resized(m.position, s.NodeCount)
	for i := range m.levels {
		c := &m.levels[i]
		c.Starts, c.Nodes, c.groupOf = bulk.Resized(c.Starts, s.NodeCount+1), bulk.Resized(c.Nodes, s.NodeCount), bulk.Resized(c.groupOf, s.NodeCount)
		c.Starts[0], c.innerEnds = 0, bulk.Resized(c.innerEnds, s.NodeCount)
	}
	s.pool.Run(len(s.Blocks), func(worker, r int) {
		if members := byBlock.Members(int32(r)); len(members) > 0 {
			m.clusterBlock(s.level, s.workers[worker], members, byBlock.Starts[r], stream.Fork(uint64(r)))
		}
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
		bulk.SortByLabel(&w.byCluster, w.clustering.ClusterOf, clusters, nil)
		for i, member := range w.byCluster.Nodes {
			c.Nodes[int(first)+i] = members[member]
			c.groupOf[members[i]] = first + w.clustering.ClusterOf[i]
			c.Starts[int(first)+i+1] = first + w.byCluster.Starts[min(i+1, clusters)]
		}
		copy(c.innerEnds[first:], w.clustering.InnerEnds())
	}
}
