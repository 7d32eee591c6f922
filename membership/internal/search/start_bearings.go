package search

import (
	"math"
	"slices"

	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/kmeans"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
)

// startFromBearings saves the splits that it takes to double the blocks up to
// their number, where the graph shows them plainly.
func (s *searcher) startFromBearings() {
	labels, clusters := s.bearingClusters()
	if labels == nil {
		return
	}
	s.record()
	s.rebuildBySide(slices.Clone(labels), clusters)
	s.wakeAll()
	s.reassignAll()
	s.mergeClusters(!s.nested) // a hierarchy pays for fainter blocks than bearings show
	if s.length() > s.firstCost-s.BlockPrice() {
		s.mergeRoughClusters(labels, clusters)
	}
	s.restore()
}

// bearingClusters cuts the nodes into more clusters than there are likely to
// be blocks, by k-means on their bearings. It returns nil if they show no blocks.
func (s *searcher) bearingClusters() (labels []uint16, clusters int) {
	const (
		mostClusters      = 256
		nodesPerCluster   = 64
		samplesPerCluster = 16
		rounds            = 3
	)
	clusters = min(int(0.25*math.Sqrt(float64(s.EdgeCount))), s.NodeCount/nodesPerCluster, mostClusters)
	if asked := s.target.asked(); asked > 0 {
		clusters = min(clusters, 3*asked)
	}
	if clusters < 2*axes {
		return nil, 0
	}
	bearings := s.embed()
	if bearings == nil {
		return nil, 0
	}
	stream, sample := s.nextStream(), make([][]float32, clusters*samplesPerCluster)
	for i := range sample {
		sample[i] = new(bearings[s.RandomEnd(&stream)].vector())[:]
	}
	centres := []*kmeans.Centres{kmeans.New(sample[:clusters]).Refined(sample, rounds)}
	for range s.workers[1:] {
		centres = append(centres, centres[0].Clone())
	}
	labels = make([]uint16, s.NodeCount)
	s.pool.Chunks(s.NodeCount, 512, func(worker, from, to int) {
		for node := from; node < to; node++ {
			point := bearings[node].vector()
			labels[node] = uint16(centres[worker].Nearest(point[:]))
		}
	})
	return labels, clusters
}

// reassignAll gives every node at once the block that the screen rates highest.
// Where most nodes move, that and a recount are quicker than a sweep.
func (s *searcher) reassignAll() {
	if !s.HasSlopes() {
		s.sweepNodes(sweep{})
		return
	}
	s.refreshScreen()
	labels := make([]uint16, s.NodeCount)
	s.pool.Chunks(s.NodeCount, 512, func(worker, from, to int) {
		w := s.workers[worker]
		scores := w.scores[:s.slopes.Stride]
		for node := int32(from); node < int32(to); node++ {
			counts.PrefetchBeyond(s.Network, s.Labels, int(node))
			top := s.slopes.Score(w.Gather(node, s.Labels), s.Side(node), scores, w.terms)
			labels[node] = uint16(kernel.Highest(w.indices, scores, top))
		}
	})
	s.rebuild(labels, make([]model.Block, len(s.Blocks)))
}

// mergeClusters turns clusters into blocks. If they are to be trusted, and most
// of them merge, the blocks count as vetted, unless they are so few that a small
// one may hide in another.
func (s *searcher) mergeClusters(trusted bool) {
	clusters := s.Occupied
	for merges := clusters; merges > s.Occupied/20; {
		merges = s.mergeOnce()
	}
	s.vetted = trusted && 2*s.Occupied <= clusters && s.Occupied >= fewBlocks/2
	s.descend()
	s.mergeDown()
	s.dissolveSmallest()
	s.record()
}

// mergeRoughClusters is for clusters that are mostly noise. Greedy moves would
// fit that too, until no merge paid, so it heats them and then forces merges.
func (s *searcher) mergeRoughClusters(labels []uint16, clusters int) {
	const leastSweeps, mostSweeps, worthwhile = 7, 30, 0.02 // the last in nats for each node
	s.rebuildBySide(labels, clusters)
	s.wakeAll()
	for sweeps := 1; sweeps <= mostSweeps; sweeps++ {
		if gain, _ := s.sweepNodes(sweep{temperature: 1}); sweeps >= leastSweeps && gain < worthwhile*float64(s.NodeCount) {
			break
		}
	}
	s.mergeClusters(false)
	for last := s.length(); s.shrink(); last = s.length() {
		s.descend()
		s.mergeDown()
		if s.record(); s.length() >= last || s.stopped() {
			return
		}
	}
}
