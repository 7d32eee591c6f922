package search

import (
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
)

// rivals are other good partitions. A cell, the nodes that share a block both
// here and in a rival, often belongs together, and so is worth moving as one.
type rivals [][]int32

// withRivals lets a plan learn from other partitions.
func (p plan) withRivals(others rivals) plan {
	p.settle = []step{{"regroup", regroupSurplus, nil}, {"warm merges", mergeWarmly, nil}, {"move groups", moveGroups, groupsMayPay}, {"cool", others.cool, nil}}
	// The start is nearly as good as it gets, and heat would only undo the cooling.
	p.cycle = slices.DeleteFunc(p.cycle, func(st step) bool { return st.name == "anneal" })
	p.stop.share, p.stop.coarsePatience = 2*p.stop.share, 0
	return p
}

// cut splits off the largest sets of nodes that all partitions keep together: as many
// as there are blocks, or more where these are few and capped, and so can be regrouped.
func (others rivals) cut(settings Settings, volume func(node int) int) []int32 {
	const piecesToRegroup = 200
	start := slices.Clone(settings.Start)
	blocks, cellOf := len(bulk.Renumber(start)), start
	pieces := min(2*blocks, model.MaxBlocks/2)
	if settings.CapsAtFew(blocks) {
		pieces = piecesToRegroup
	}
	for _, rival := range others {
		cellOf = cellsOf(cellOf, len(start), rival)
	}
	volumes, cells := make([]int, len(start)), []int32(nil)
	for node, cell := range cellOf {
		if volumes[cell] += 1 + volume(node); int(cell) == node {
			cells = append(cells, cell)
		}
	}
	slices.SortStableFunc(cells, func(a, b int32) int { return volumes[b] - volumes[a] })
	into, seen, next := slices.Clone(start), make([]bool, blocks), blocks
	for _, cell := range cells {
		if seen[start[cell]] && next < pieces {
			into[cell], next = int32(next), next+1
		}
		seen[start[cell]] = true
	}
	bulk.Relabel(cellOf, into)
	return cellOf
}

// cellsOf names each node's cell after its last node. Labels are below count.
func cellsOf(labels []int32, count int, rival []int32) []int32 {
	byLabel := bulk.GroupByLabel(labels, count, nil)
	cellOf, last := make([]int32, len(labels)), make([]int32, slices.Max(rival)+1)
	for label := range int32(count) {
		members := byLabel.Members(label)
		for _, node := range members {
			last[rival[node]] = node
		}
		for _, node := range members {
			cellOf[node] = last[rival[node]]
		}
	}
	return cellOf
}

// cell counts the nodes that one block shares with one of a rival, and says which group they are.
type cell struct{ size, group int32 }

// groupCells makes a group of each cell of several nodes.
func (s *level) groupCells(c *grouping, rival []int32) {
	rivalBlocks := int(slices.Max(rival)) + 1
	s.groupWithinBlocks(c, s.listMembers(), func(w *worker, groups []group, members []int32, first int32) []group {
		w.cells = bulk.Resized(w.cells, rivalBlocks)
		cells, labels := w.cells, s.Labels
		for _, node := range members {
			cells[rival[node]].size++
		}
		for i, node := range members {
			s.PrefetchRuns(members, i)
			own := &cells[rival[node]]
			if own.size == 1 || 2*int(own.size) > len(members) { // the largest would cost most to score, and merges cover it
				continue
			}
			if own.group == 0 {
				groups = append(groups, group{first: first, end: first})
				own.group, first = int32(len(groups)), first+own.size
			}
			g := &groups[own.group-1]
			c.nodes[g.end] = node
			g.end++
			for _, neighbour := range s.Of(int(node)) {
				g.innerEnds += int32(bulk.OneIf(labels[neighbour] == labels[node]) & bulk.OneIf(rival[neighbour] == rival[node]) & bulk.OneIf(neighbour != node))
			}
		}
		for _, node := range members {
			cells[rival[node]] = cell{}
		}
		return groups
	})
}

// mergeWarmly merges, and lets the nodes in doubt wander between.
func mergeWarmly(s *searcher) {
	for {
		s.sweeper.moveNodes(sweep{temperature: 1})
		s.restack(false)
		if before := s.Occupied; s.merger.mergeBest() <= before/50 {
			break
		}
	}
	if !s.onTarget() {
		mergeBlocks(s)
	}
}

// cool anneals slowly, and offers the cells of each rival in turn a move.
func (others rivals) cool(s *searcher) {
	const coolest, sweepsPerTurn = 0.25, 3
	sweeps := 2 * int(12*math.Sqrt(s.effort)+1)
	s.restack(false)
	s.wakeAll()
	for i := range sweeps {
		s.sweeper.moveNodes(sweep{temperature: coolest + float64(sweeps-i)/float64(sweeps)})
		if i%sweepsPerTurn == 1 {
			s.groupCells(&s.groups.grouping, others[i/sweepsPerTurn%len(others)])
			s.sweeper.moveGroups(&s.groups.grouping, 0)
		}
	}
	descend(s)
	if !s.nested && !s.isCoarse() { // the cut has tried what a split would
		countFailures(s.Blocks, 1)
	}
}
