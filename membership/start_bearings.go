package membership

import (
	"math"
	"slices"

	"github.com/netfit/netfit/internal/kernel"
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
	s.vetting = !s.nested // a hierarchy pays for fainter blocks than bearings show
	s.mergeClusters()
	s.vetting = false
	if s.cost() > s.firstCost-s.blockPrice() {
		s.rebuildBySide(labels, clusters)
		s.mergeRoughClusters()
	}
	s.restore()
}

// reassignAll gives every node at once the block that the screen rates highest.
// Where most nodes move, that and a recount are quicker than a sweep.
func (s *searcher) reassignAll() {
	if !s.screenable() {
		s.sweepNodes(sweep{})
		return
	}
	s.refreshScreen()
	labels := make([]uint16, s.nodes)
	s.pool.Chunks(s.nodes, 512, func(worker, from, to int) {
		w := s.workers[worker]
		scores := w.scores[:s.screen.stride]
		for node := int32(from); node < int32(to); node++ {
			prefetchBeyond(s.network, s.labels, 2, int(node))
			labels[node] = w.highest(scores, s.screen.score(w.gather(node, s.labels), s.side(node), scores, w.terms))
		}
	})
	s.rebuild(labels, make([]block, len(s.blocks)))
}

// highest returns the first block that has the top score.
func (w *worker) highest(scores []float32, top float32) uint16 {
	return uint16(kernel.Above(w.indices, scores, math.Nextafter32(top, -math.MaxFloat32))[0])
}

func (s *searcher) mergeClusters() {
	for s.mergeOnce() > s.occupied/20 {
	}
	s.descend()
	s.mergeDown()
	s.dissolveSmallest()
	s.record()
}

// mergeRoughClusters is for clusters that are mostly noise. Greedy moves would
// fit that too, until no merge paid, so it heats them and then forces merges.
func (s *searcher) mergeRoughClusters() {
	const sweeps = 7
	s.wakeAll()
	for range sweeps {
		s.sweepNodes(sweep{temperature: 1})
	}
	s.mergeClusters()
	for last := s.cost(); s.shrink(); last = s.cost() {
		s.descend()
		s.mergeDown()
		if s.record(); s.cost() >= last || s.stopped() {
			return
		}
	}
}
