package search

import (
	"fmt"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
)

// A start from fine clusters is tried where this share of the edges is tight,
// and goes ahead where one pass of clustering takes in this share.
const (
	leastTightShare = 0.5
	leastInnerShare = 0.15
)

// startAfresh starts from one block for each side. Where small clusters hold
// much of the edges, as in most real networks, it merges down from those
// instead, which is quicker than growing by splits and ends better.
func (s *searcher) startAfresh() {
	s.rebuildBySide(make([]uint16, s.NodeCount), 1)
	if !s.Structure.ModelsEdges() || s.EdgeCount == 0 || s.onlyPartition() {
		return
	}
	labels, clusters := s.fineClusters()
	if s.loose = labels == nil; s.loose {
		s.startFromBearings()
	}
	if clusters < 2 {
		return
	}
	fewest := s.Occupied
	s.record()
	s.rebuildBySide(labels, clusters)
	s.wakeAll()
	s.sweepNodes(sweep{})
	if s.nested {
		s.record()
	}
	s.mergeDown()
	if s.record(); len(s.best.blocks) == fewest && s.Occupied > fewest {
		s.polish(0)
		s.record()
	}
	if s.clustered = len(s.best.blocks) != fewest; !s.clustered {
		s.restore()
	}
}

// rebuildBySide starts from clusters, each cut into its sides.
func (s *searcher) rebuildBySide(labels []uint16, clusters int) {
	for node := s.FirstSide; node < s.NodeCount; node++ {
		labels[node] += uint16(clusters)
	}
	s.rebuild(labels, make([]model.Block, clusters*(1+bulk.OneIf(s.Bipartite()))))
}

// tightShare estimates the share of edges that close a triangle or have an end
// of low degree. Small clusters can hold few of the other edges.
func (s *searcher) tightShare() float64 {
	const samples, lowDegree, probes = 200, 6, 16
	stream, tight := s.nextStream(), 0
	for range samples {
		node := s.RandomEnd(&stream)
		mine := s.Of(int(node))
		other := mine[stream.IntN(len(mine))]
		if theirs := s.Of(int(other)); len(theirs) < len(mine) {
			other, mine = node, theirs
		}
		closed := len(mine) <= lowDegree
		for probe := 0; probe < probes && !closed; probe++ {
			from, to := s.Span(other, probe&int(s.DirectionBits))
			_, closed = slices.BinarySearch(s.Neighbours[from:to], mine[stream.IntN(len(mine))])
		}
		tight += bulk.OneIf(closed)
	}
	return float64(tight) / samples
}

// fineClusters clusters by modularity into a fraction of √E blocks, the most
// that a flat model can tell apart. It returns nil if they hold few of the edges.
func (s *searcher) fineClusters() (labels []uint16, blocks int) {
	if s.tightShare() < leastTightShare {
		return nil, 0
	}
	in, stream := wholeInside(s.Network, s.pool), s.nextStream()
	goal := min(0.3*math.Sqrt(float64(s.EdgeCount)), model.MaxBlocks/25)
	resolution := float32(max(1, 0.03*goal))
	for passes := 1; ; passes = 3 {
		before := in.current.size()
		clusters := in.cluster(resolution, passes, &stream)
		if in.contract(clusters); passes == 1 && in.innerShare() < leastInnerShare || s.stopped() {
			return nil, 0
		}
		if float64(clusters) < goal || clusters*20 > before*19 {
			break
		}
	}
	// Clusters that stayed small, such as tiny components, are packed together.
	small := in.volume / float32(10*goal)
	blockOf, open, room := make([]uint16, in.current.size()), 0, float32(0)
	for cluster, volume := range in.current.volumes {
		if volume >= small {
			blockOf[cluster] = uint16(blocks)
			blocks++
			continue
		}
		if room <= 0 {
			open, room = blocks, 4*small
			blocks++
		}
		blockOf[cluster] = uint16(open)
		room -= volume
	}
	labels = make([]uint16, s.NodeCount)
	for node, cluster := range in.clusterOf {
		labels[node] = blockOf[cluster]
	}
	return labels, blocks
}

// startFrom starts from a partition. Nodes that it leaves out are placed from their neighbours.
func (s *searcher) startFrom(start []int32) error {
	missing := 0
	for _, r := range start {
		missing += bulk.OneIf(r < 0)
	}
	if 2*missing > len(start) {
		start = s.completed(start)
	}
	type key struct {
		block int32
		side  uint8
	}
	number := map[key]uint16{}
	labels, blocks := make([]uint16, s.NodeCount), []model.Block(nil)
	for node, r := range start {
		k := key{max(r, -1), s.Side(int32(node))}
		if _, seen := number[k]; !seen {
			if len(blocks) == model.MaxBlocks {
				return fmt.Errorf("the start has more than %d blocks", model.MaxBlocks)
			}
			number[k], blocks = uint16(len(blocks)), append(blocks, model.Block{})
		}
		labels[node] = number[k]
		if s.pinned != nil && s.pinned[node] {
			blocks[number[k]].Pinned = true
		}
	}
	s.rebuild(labels, blocks)
	s.record()
	s.wakeAll()
	s.descend()
	s.mergeDown()
	return nil
}

// completed fills in a start that leaves out most nodes, too many to place
// from their neighbours. It searches without the start, and names each block
// found after the given block with which it shares most nodes.
func (s *searcher) completed(start []int32) []int32 {
	o := *s.Objective
	free := newSearcher(&o, s.control)
	free.target = s.target
	free.startAfresh()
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
