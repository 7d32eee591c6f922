package membership

import (
	"fmt"
	"math"
)

// startAfresh starts from one block for each side. Where small clusters hold
// much of the edges, as in most real networks, it merges down from those
// instead, which is quicker than growing by splits and ends better.
func (s *searcher) startAfresh() {
	labels := make([]uint16, s.nodes)
	for node := range labels {
		labels[node] = uint16(s.side(int32(node)))
	}
	s.rebuild(labels, make([]block, 1+oneIf(s.bipartite())))
	if s.bipartite() || s.wiring == unobserved || s.edges == 0 {
		return
	}
	labels, blocks := s.fineClusters()
	s.trace("clusters")
	if blocks < 2 {
		return
	}
	s.record()
	s.rebuild(labels, make([]block, blocks))
	s.wakeAll()
	s.sweepNodes(sweep{})
	s.trace("sweep")
	if s.nested {
		s.record()
	}
	s.mergeDown()
	s.trace("merge")
	if s.record() < 0 && s.occupied > 1 {
		s.polish(0)
	}
	if s.record() < 0 {
		s.restore()
	}
}

// fineClusters clusters by modularity into about √E blocks, the most that a
// flat model can tell apart. It returns none if they hold few of the edges.
func (s *searcher) fineClusters() (labels []uint16, blocks int) {
	in, stream := &s.workers[0].inside, s.nextStream()
	defer func() { *in = inside{} }() // it holds a copy of the graph
	in.load(s.state, s.roster().nodes, s.position)
	goal := min(math.Sqrt(float64(s.edges))*tune.startBlocks, MaxBlocks/8)
	resolution := float32(max(1, goal*tune.startResolution))
	if s.nested {
		goal, resolution = goal*tune.a, resolution*float32(tune.b)
	}
	for level := 0; !s.stopped(); level++ {
		before := in.current.size()
		clusters := in.cluster(resolution, 1+(tune.startPasses-1)*min(level, 1), &stream)
		if level == 0 {
			share := in.innerShare()
			if tune.trace > 0 {
				fmt.Println("inner share", share)
			}
			if share < tune.startShare {
				return nil, 0
			}
		}
		in.contract(clusters)
		if float64(clusters) < goal || clusters*20 > before*19 {
			break
		}
	}
	// Clusters that stayed small, such as tiny components, are packed together.
	small := in.volume / float32(goal) * float32(tune.pack)
	blockOf, open, room := make([]uint16, in.current.size()), 0, float32(0)
	for cluster, volume := range in.current.volumes {
		if volume >= small {
			blockOf[cluster] = uint16(blocks)
			blocks++
			continue
		}
		if room <= 0 {
			open, room = blocks, float32(tune.packRoom)*small
			blocks++
		}
		blockOf[cluster] = uint16(open)
		room -= volume
	}
	labels = make([]uint16, s.nodes)
	for node, cluster := range in.clusterOf {
		labels[node] = blockOf[cluster]
	}
	return labels, blocks
}

// startFrom starts from a partition. Nodes that it leaves out are placed from their neighbours.
func (s *searcher) startFrom(start []int32) error {
	type key struct {
		block int32
		side  uint8
	}
	number := map[key]uint16{}
	labels, blocks := make([]uint16, s.nodes), []block(nil)
	for node, r := range start {
		k := key{max(r, -1), s.side(int32(node))}
		if _, seen := number[k]; !seen {
			if len(blocks) == MaxBlocks {
				return fmt.Errorf("the start has more than %d blocks", MaxBlocks)
			}
			number[k], blocks = uint16(len(blocks)), append(blocks, block{})
		}
		labels[node] = number[k]
		if s.pinned != nil && s.pinned[node] {
			blocks[number[k]].pinned = true
		}
	}
	s.rebuild(labels, blocks)
	s.record()
	s.wakeAll()
	s.descend()
	s.mergeDown()
	return nil
}
