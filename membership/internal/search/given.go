package search

import (
	"fmt"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
)

// startFrom starts from a partition. Nodes that it leaves out are placed from their neighbours.
func startFrom(s *searcher, start []int32) error {
	start = slices.Clone(start)
	bulk.Renumber(start)
	missing := 0
	for _, r := range start {
		missing += bulk.OneIf(r < 0)
	}
	if 2*missing > len(start) {
		start = completed(s, start)
	}
	keys := make([]int32, s.NodeCount) // a block for each side, and one for the nodes left out
	for node, r := range start {
		keys[node] = 2*(max(r, -1)+1) + int32(s.Side(int32(node)))
	}
	blocks := make([]model.Block, len(bulk.Renumber(keys)))
	if len(blocks) > model.MaxBlocks {
		return fmt.Errorf("the start has more than %d blocks", model.MaxBlocks)
	}
	for node, pinned := range s.pinned {
		blocks[keys[node]].Pinned = blocks[keys[node]].Pinned || pinned
	}
	s.rebuild(bulk.Converted[uint16](keys), blocks)
	s.record()
	s.wakeAll()
	s.runSteps(s.settle)
	return nil
}

// completed fills in a start that leaves out most nodes, too many to place
// from their neighbours. It searches without the start, and names each block
// found after the given block with which it shares most nodes.
func completed(s *searcher, start []int32) []int32 {
	o := *s.Objective
	free := newSearcher(newLevel(&o, s.control), s.plan)
	free.target, free.clustered = s.target, s.clustered
	startAfresh(free)
	free.improve()
	names, _ := counts.AddNodes(counts.NewOverlaps(len(free.Blocks), int(slices.Max(start))+2), free.Labels, start).Match(0)
	unused, whole := slices.Max(start)+1, slices.Clone(start)
	for node, found := range free.Labels {
		if names[found] < 0 {
			names[found], unused = unused, unused+1
		}
		if whole[node] < 0 {
			whole[node] = names[found]
		}
	}
	return whole
}
