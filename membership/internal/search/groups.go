package search

import (
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/random"
)

// groupLevels is how often each block is clustered: first its nodes, then those clusters, and so on.
const groupLevels = 4

// A group is several nodes of one block that may move as one.
type group struct {
	// Its nodes lie from first to end in the grouping's list.
	first, end int32
	// innerEnds counts the edge ends among them, loops aside.
	innerEnds int32
	level     uint8
}

// grouping holds groups within the blocks. Each block has its own stretch of the list of nodes, so they can be grouped in parallel.
type grouping struct {
	nodes   []int32
	byBlock [][]group
	// offered lists the groups of the present sweep.
	offered []group
}

func (c *grouping) members(g group) []int32 { return c.nodes[g.first:g.end] }

// groupMover clusters the blocks.
type groupMover struct {
	grouping
	place []int32 // each node's in the list of all blocks' members
	// pause counts the cycles to skip, after group moves that did not pay.
	pause int
}

// groupWithinBlocks has a function append each block's groups, and list their nodes from first on.
func (l *level) groupWithinBlocks(c *grouping, byBlock bulk.Groups, find func(w *worker, groups []group, members []int32, first int32) []group) {
	c.nodes, c.byBlock = bulk.Resized(c.nodes, l.NodeCount), bulk.Resized(c.byBlock, len(l.Blocks))
	l.pool.Run(len(l.Blocks), func(worker, r int) {
		c.byBlock[r] = c.byBlock[r][:0]
		if members := byBlock.Members(int32(r)); len(members) > 1 {
			c.byBlock[r] = find(l.workers[worker], c.byBlock[r], members, byBlock.Starts[r])
		}
	})
}

func groupsMayPay(s *searcher) bool { return s.clustered && s.InnerEdges > 0 && isUnsettled(s) }

// moveGroups clusters each block and offers each cluster a move. A tight group
// can gain from a move that would cost each of its nodes alone.
func moveGroups(s *searcher) {
	m := &s.groups
	if m.pause--; m.pause >= 0 {
		return
	}
	stream, byBlock := s.nextStream(), s.listMembers()
	m.place = bulk.Resized(m.place, s.NodeCount)
	for place, node := range byBlock.Nodes {
		m.place[node] = int32(place)
	}
	s.groupWithinBlocks(&m.grouping, byBlock, func(w *worker, groups []group, members []int32, first int32) []group {
		w.clustering.LoadBlock(s.Network, members, m.place)
		return m.clusterBlock(w, groups, members, first, stream.Fork(uint64(first)))
	})
	gain := 0.0
	for level := groupLevels - 1; level >= 0; level-- { // large groups first, since their moves leave the small ones whole
		gain += s.sweeper.moveGroups(&m.grouping, uint8(level))
	}
	if gain < groupsWorthwhile*float64(s.EdgeCount) {
		m.pause = 2
	}
}

// cluster is a node of the tree of a block's clusters.
type cluster struct {
	parent, size, innerEnds int32
	// next is where in the list its next child starts.
	next int32
}

// clusterBlock lists the members in an order that keeps each cluster of every level together.
func (c *grouping) clusterBlock(w *worker, groups []group, members []int32, first int32, stream random.Stream) []group {
	var starts [groupLevels + 2]int // of the members in the tree, and then of each level
	tree := bulk.Resized(w.tree, len(members))
	for i := range tree {
		tree[i] = cluster{size: 1}
	}
	for level := range groupLevels {
		starts[level+1] = len(tree)
		parents := w.clustering.Join(1, 1, &stream)
		for _, ends := range w.clustering.InnerEnds() {
			tree = append(tree, cluster{innerEnds: ends})
		}
		for i, parent := range parents {
			child := &tree[starts[level]+i]
			child.parent = int32(starts[level+1]) + parent
			tree[child.parent].size += child.size
		}
	}
	starts[groupLevels+1] = len(tree)
	for i := range tree[starts[groupLevels]:] {
		tree[starts[groupLevels]+i].parent = int32(len(tree))
	}
	tree = append(tree, cluster{next: first})
	for level := groupLevels - 1; level >= 0; level-- {
		for i := starts[level+1]; i < starts[level+2]; i++ {
			own, parent := &tree[i], &tree[tree[i].parent]
			own.next, parent.next = parent.next, parent.next+own.size
			if own.size > 1 && own.size != parent.size { // else it is its parent again
				groups = append(groups, group{own.next, parent.next, own.innerEnds, uint8(level)})
			}
		}
	}
	for i, node := range members {
		parent := &tree[tree[i].parent]
		c.nodes[parent.next] = node
		parent.next++
	}
	w.tree = tree
	return groups
}

// moveGroups offers a move to each group of a level.
func (s *sweeper) moveGroups(c *grouping, level uint8) (gain float64) {
	c.offered, s.units = c.offered[:0], s.units[:0]
	for _, groups := range c.byBlock {
		for _, g := range groups {
			if g.level == level && (s.pinned == nil || !slices.ContainsFunc(c.members(g), s.isPinned)) {
				c.offered, s.units = append(c.offered, g), append(s.units, int32(len(c.offered)))
			}
		}
	}
	s.clearWaits(stale)
	gain, _ = s.run(&sweep{groups: c}, s.units)
	return gain
}
