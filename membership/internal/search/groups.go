package search

import (
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/random"
)

// groupLevels is the number of times that clusters are clustered again.
const groupLevels = 3

// clustering groups the nodes within their blocks. A block's groups take the
// numbers of its places in the roster, so blocks can be clustered in parallel.
type clustering struct {
	bulk.Groups
	groupOf []int32
	// innerEnds counts the edge ends within each group, loops aside.
	innerEnds []int32
}

// gather returns a group's profile.
func (c *clustering) gather(g *counts.Gatherer, group int32, labels []uint16) *counts.Profile {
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

// moveGroups clusters the inside of each block and offers each cluster a move.
// A tight group can gain from a move that would cost each of its nodes alone.
func (s *searcher) moveGroups() (gain float64) {
	if s.InnerEdges == 0 {
		return 0
	}
	byBlock, stream := s.roster(), s.nextStream()
	for i := range s.clusterings {
		c := &s.clusterings[i]
		c.Starts, c.Nodes, c.groupOf = bulk.Resized(c.Starts, s.NodeCount+1), bulk.Resized(c.Nodes, s.NodeCount), bulk.Resized(c.groupOf, s.NodeCount)
		c.Starts[0], c.innerEnds = 0, bulk.Resized(c.innerEnds, s.NodeCount)
	}
	s.pool.Run(len(s.Blocks), func(worker, r int) {
		if members := byBlock.Members(int32(r)); len(members) > 0 {
			s.clusterBlock(&s.workers[worker].inside, members, byBlock.Starts[r], stream.Fork(uint64(r)))
		}
	})
	// Large groups go first, since their moves leave the small ones whole.
	for _, c := range slices.Backward(s.clusterings[:]) {
		groups, n := bulk.Resized(s.units, s.NodeCount+1), 0
		for group := range int32(s.NodeCount) {
			groups[n] = group
			n += bulk.OneIf(c.Starts[group+1]-c.Starts[group] > 1)
		}
		s.units, groups = groups, groups[:n]
		if s.pinned != nil {
			groups = slices.DeleteFunc(groups, func(group int32) bool {
				return slices.ContainsFunc(c.Members(group), func(node int32) bool { return s.pinned[node] })
			})
		}
		moved, _ := s.run(&sweep{groups: &c}, groups)
		gain += moved
	}
	return gain
}

func (s *searcher) clusterBlock(in *inside, members []int32, first int32, stream random.Stream) {
	in.load(s, members, s.position)
	for _, c := range s.clusterings {
		clusters := in.cluster(1, 1, &stream)
		bulk.SortByLabel(&in.byCluster, in.clusterOf, clusters, nil)
		local := in.byCluster
		for i, member := range local.Nodes {
			c.Nodes[int(first)+i] = members[member]
			c.groupOf[members[i]] = first + in.clusterOf[i]
			c.Starts[int(first)+i+1] = first + local.Starts[min(i+1, clusters)]
		}
		in.contract(clusters)
		copy(c.innerEnds[first:], in.current.innerEnds)
	}
}
