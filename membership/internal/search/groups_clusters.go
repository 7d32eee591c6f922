package search

import (
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/random"
)

// groupLevels is how often each block is clustered: first its nodes, then those clusters, and so on.
const groupLevels = 4

// clusterBlocks makes a group of each distinct cluster of every level.
func (l *level) clusterBlocks(m *groupMover) {
	stream, byBlock := l.nextStream(), l.listMembers()
	m.place = bulk.Resized(m.place, l.NodeCount)
	for place, node := range byBlock.Nodes {
		m.place[node] = int32(place)
	}
	l.groupWithinBlocks(&m.grouping, byBlock, func(w *worker, groups []group, members []int32, first int32) []group {
		w.clustering.LoadBlock(l.Network, members, m.place)
		starts := w.growTree(len(members), stream.Fork(uint64(first)))
		return m.listTree(w.tree, starts, groups, members, first)
	})
}

// cluster is a node of the tree whose leaves are a block's members.
type cluster struct {
	parent, size, innerEnds int32
	// next is where in the grouping's list its next child starts.
	next int32
}

// treeStarts holds where each level of clusters starts in a tree, which is after the leaves, and then where its root is.
type treeStarts [groupLevels + 1]int

// growTree clusters the block that has been loaded. The root has no size.
func (w *worker) growTree(members int, stream random.Stream) (starts treeStarts) {
	tree, children := bulk.Resized(w.tree, members), 0
	for i := range tree {
		tree[i] = cluster{size: 1}
	}
	for level := range groupLevels {
		starts[level] = len(tree)
		parents := w.clustering.Join(1, 1, &stream)
		for _, ends := range w.clustering.InnerEnds() {
			tree = append(tree, cluster{innerEnds: ends})
		}
		for i, parent := range parents {
			child := &tree[children+i]
			child.parent = int32(starts[level]) + parent
			tree[child.parent].size += child.size
		}
		children = starts[level]
	}
	for i := children; i < len(tree); i++ {
		tree[i].parent = int32(len(tree))
	}
	starts[groupLevels] = len(tree)
	tree = append(tree, cluster{})
	w.tree = tree
	return starts
}

// listTree lists the members in an order that keeps every cluster together, and appends the clusters as groups.
func (c *grouping) listTree(tree []cluster, starts treeStarts, groups []group, members []int32, first int32) []group {
	tree[starts[groupLevels]].next = first
	for level := groupLevels - 1; level >= 0; level-- {
		for i := starts[level]; i < starts[level+1]; i++ {
			own, parent := &tree[i], &tree[tree[i].parent]
			own.next, parent.next = parent.next, parent.next+own.size
			if own.size > 1 && own.size != parent.size { // else it is a node, or its parent again
				groups = append(groups, group{own.next, parent.next, own.innerEnds, uint8(level)})
			}
		}
	}
	for i, node := range members {
		parent := &tree[tree[i].parent]
		c.nodes[parent.next] = node
		parent.next++
	}
	return groups
}
