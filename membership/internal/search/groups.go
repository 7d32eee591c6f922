package search

import (
	"slices"

	"github.com/netfit/netfit/internal/bulk"
)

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
	s.clusterBlocks(m)
	gain := 0.0
	for level := groupLevels - 1; level >= 0; level-- { // large groups first, since their moves leave the small ones whole
		gain += s.sweeper.moveGroups(&m.grouping, uint8(level))
	}
	if gain < groupsWorthwhile*float64(s.EdgeCount) {
		m.pause = 2
	}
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
