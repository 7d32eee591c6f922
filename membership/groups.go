package membership

import (
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/random"
)

// groupLevels is the number of times that clusters are clustered again.
const groupLevels = 3

// clustering groups the nodes within their blocks. A block's groups take the
// numbers of its places in the roster, so blocks can be clustered in parallel.
type clustering struct {
	grouping
	groupOf []int32
	// innerEnds counts the edge ends within each group, loops aside.
	innerEnds []int32
}

// gather returns a group's profile.
func (c *clustering) gather(g *gatherer, group int32, labels []uint16) *profile {
	if g.net.width > 0 {
		return g.gatherGroup(c.members(group), labels, c.groupOf)
	}
	// Without values it is enough to know how many of the links to the block stay in the group.
	p, ends := g.gatherGroup(c.members(group), labels, nil), c.innerEnds[group]
	p.links[innerLink].count += ends / 2
	for direction := range g.net.directions() {
		p.links[homeLink+direction].count -= ends >> g.net.shift
	}
	return p
}

// moveGroups clusters the inside of each block and offers each cluster a move.
// A tight group can gain from a move that would cost each of its nodes alone.
func (s *searcher) moveGroups() (gain float64) {
	if s.innerEdges == 0 {
		return 0
	}
	byBlock, stream := s.roster(), s.nextStream()
	for i := range s.clusterings {
		c := &s.clusterings[i]
		c.starts, c.nodes, c.groupOf = bulk.Resized(c.starts, s.nodes+1), bulk.Resized(c.nodes, s.nodes), bulk.Resized(c.groupOf, s.nodes)
		c.starts[0], c.innerEnds = 0, bulk.Resized(c.innerEnds, s.nodes)
	}
	s.pool.Run(len(s.blocks), func(worker, r int) {
		if members := byBlock.members(int32(r)); len(members) > 0 {
			s.clusterBlock(&s.workers[worker].inside, members, byBlock.starts[r], stream.Fork(uint64(r)))
		}
	})
	// Large groups go first, since their moves leave the small ones whole.
	for _, c := range slices.Backward(s.clusterings[:]) {
		groups, n := bulk.Resized(s.units, s.nodes+1), 0
		for group := range int32(s.nodes) {
			groups[n] = group
			n += oneIf(c.starts[group+1]-c.starts[group] > 1)
		}
		s.units, groups = groups, groups[:n]
		if s.pinned != nil {
			groups = slices.DeleteFunc(groups, func(group int32) bool {
				return slices.ContainsFunc(c.members(group), func(node int32) bool { return s.pinned[node] })
			})
		}
		moved, _ := s.run(&sweep{groups: &c}, groups)
		gain += moved
	}
	return gain
}

func (s *searcher) clusterBlock(in *inside, members []int32, first int32, stream random.Stream) {
	in.load(s.state, members, s.position)
	for _, c := range s.clusterings {
		clusters := in.cluster(1, 1, &stream)
		sortByLabel(&in.byCluster, in.clusterOf, clusters, nil)
		local := in.byCluster
		for i, member := range local.nodes {
			c.nodes[int(first)+i] = members[member]
			c.groupOf[members[i]] = first + in.clusterOf[i]
			c.starts[int(first)+i+1] = first + local.starts[min(i+1, clusters)]
		}
		in.contract(clusters)
		copy(c.innerEnds[first:], in.current.innerEnds)
	}
}
