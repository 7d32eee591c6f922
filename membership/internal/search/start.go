package search

import (
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/kmeans"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/membership/internal/louvain"
)

// startAfresh leaves one block for each side, to grow by splits, unless a start
// beats that. Each cuts the nodes into many clusters and merges down from them.
func startAfresh(s *searcher) {
	single := make([]int32, s.NodeCount)
	s.rebuildBySide(single, 1)
	s.record()
	toBeat := s.length() - s.BlockPrice()
	for _, start := range s.starts {
		if s.EdgeCount == 0 || s.onlyPartition() || !start.isDue(s) || s.stopped() {
			continue
		}
		start.run(s)
		if s.record(); min(s.length(), s.best.length) < toBeat {
			s.undivided = embedding{}
			break
		}
		if s.Occupied > s.sides() {
			s.upper = nil
			s.PlaceUnder(nil)
			s.rebuildBySide(single, 1)
		}
	}
	s.restore()
}

func isClustered(s *searcher) bool { return s.clustered }

func isLoose(s *searcher) bool { return !s.clustered && s.Structure.ModelsEdges() }

func hasValues(s *searcher) bool { return s.Values != nil }

// hasTightClusters reports whether most edges close a triangle or have an end of
// low degree, as in most real networks. Small clusters can hold few of the other edges.
func hasTightClusters(l *level) bool {
	const samples, lowDegree, probes = 200, 6, 16
	stream, tight := l.nextStream(), 0
	for range samples * min(l.EdgeCount, 1) {
		node := l.RandomEnd(&stream)
		mine := l.Of(int(node))
		other := mine[stream.IntN(len(mine))]
		if theirs := l.Of(int(other)); len(theirs) < len(mine) {
			other, mine = node, theirs
		}
		closed := len(mine) <= lowDegree
		for probe := 0; probe < probes && !closed; probe++ {
			from, to := l.Span(other, probe&int(l.DirectionBits))
			_, closed = slices.BinarySearch(l.Neighbours[from:to], mine[stream.IntN(len(mine))])
		}
		tight += bulk.OneIf(closed)
	}
	return 2*tight >= samples
}

func startFromLouvain(s *searcher) {
	s.rebuildBySide(louvainClusters(s.level))
	s.sweeper.moveNodes(sweep{})
	regroupSurplus(s)
	s.restack(true) // a hierarchy pays for many more blocks
	mergeBlocks(s)
}

// louvainClusters clusters by modularity into a fraction of √E blocks, the most that a flat model can tell apart.
func louvainClusters(l *level) (labels []int32, blocks int) {
	c, stream := louvain.New(l.Network, l.pool), l.nextStream()
	goal := min(0.3*math.Sqrt(float64(l.EdgeCount)), model.MaxBlocks/25)
	density := float64(len(l.Neighbours)) / float64(l.NodeCount) / float64(l.NodeCount)
	resolution := float32(max(1, min(0.03*goal, 0.5/density))) // past 1/density, no two usual nodes would join
	labels = bulk.Indices(l.NodeCount)
	for passes := 1; !l.stopped(); passes = 3 {
		before := len(c.Volumes())
		bulk.Relabel(labels, c.Join(resolution, passes, &stream))
		if clusters := len(c.Volumes()); float64(clusters) < goal || clusters*20 > before*19 {
			break
		}
	}
	// Clusters that stayed small, such as tiny components, are packed together.
	small := float32(len(l.Neighbours)) / float32(10*goal)
	blockOf, open, room := make([]int32, len(c.Volumes())), 0, float32(0)
	for cluster, volume := range c.Volumes() {
		if volume >= small {
			blockOf[cluster] = int32(blocks)
			blocks++
			continue
		}
		if room <= 0 {
			open, room = blocks, 4*small
			blocks++
		}
		blockOf[cluster] = int32(open)
		room -= volume
	}
	bulk.Relabel(labels, blockOf)
	return labels, blocks
}

// startFromEmbedding counts the merges that made many blocks as failed splits of them.
func startFromEmbedding(s *searcher) {
	if !clusterByEmbedding(s.level, nil) {
		return
	}
	reassignAll(s.level)
	mergeClusters(s)
	countFailures(s.Blocks, min(2*s.Occupied/fewBlocks, 2))
	forceMerges(s, 1)
}

// clusterByEmbedding cuts the nodes into more clusters than there are likely to be blocks, unless they show no pattern.
func clusterByEmbedding(l *level, weights []float32) (patterned bool) {
	const fewest, most, nodesPerCluster = 16, 256, 64
	clusters := min(int(0.25*math.Sqrt(float64(l.EdgeCount))), l.NodeCount/nodesPerCluster, most)
	if clusters < fewest {
		return false // splits find so few blocks as quickly
	}
	if asked := l.target.total.most; asked > 0 {
		clusters = min(clusters, max(3*asked, fewest))
	}
	places, patterned := embed(l, weights)
	if patterned {
		plan := kmeans.Plan{SamplesPerCluster: 16, Starts: 1, Rounds: 3}
		l.rebuildBySide(plan.Cluster(places, bulk.Indices(l.NodeCount), l.Neighbours, clusters, l.nextStream(), l.pool), clusters)
	}
	return patterned
}

// reassignAll gives every node at once the block that the slopes rate highest.
// Where most nodes move, that and a recount are quicker than a sweep. If all pairs
// share one rate, small blocks draw every node, and would swell far past the others.
func reassignAll(l *level) {
	if !l.HasSlopes() || l.Structure.CommunitiesOnly() {
		return
	}
	l.refreshSlopes()
	labels := slices.Clone(l.Labels)
	l.pool.Chunks(l.NodeCount, 512, func(worker, from, to int) {
		w := l.workers[worker]
		scores := w.scores[:l.slopes.Stride]
		for node := int32(from); node < int32(to); node++ {
			counts.PrefetchBeyond(l.Network, l.Labels, int(node))
			top := l.slopes.Score(w.Gather(node, l.Labels), l.Side(node), scores, w.terms)
			// Slopes flatter a block that has fewer edges than there are blocks.
			if best := kernel.Highest(w.indices, scores, top); l.Blocks[best].Volume() > len(l.Blocks) {
				labels[node] = uint16(best)
			}
		}
	})
	l.rebuild(labels, make([]model.Block, len(l.Blocks)))
}

// mergeClusters spares the sweeps between its first merges, which join parts of one block.
func mergeClusters(s *searcher) {
	for merges := s.Occupied; merges > s.Occupied/20; {
		merges = s.merger.mergeBest()
	}
	descend(s)
	mergeBlocks(s)
}

func startFromFaintEdges(s *searcher) { annealClusters(s, nil) }

func startFromFaintValues(s *searcher) { annealClusters(s, valueResiduals(s.level)) }

// annealClusters is for an embedding that is mostly noise. Greedy moves would
// fit that too, until no merge paid, so it heats the clusters and then forces merges.
func annealClusters(s *searcher, weights []float32) {
	const leastSweeps, mostSweeps, worthwhile = 7, 30, 0.02 // the last in nats for each node
	if !clusterByEmbedding(s.level, weights) {
		return
	}
	for sweeps := 1; sweeps <= mostSweeps; sweeps++ {
		if gain, _ := s.sweeper.moveNodes(sweep{temperature: 1}); sweeps >= leastSweeps && gain < worthwhile*float64(s.NodeCount) {
			break
		}
	}
	mergeClusters(s)
	forceMerges(s, 0.6)
}

// forceMerges cuts the blocks to a share of their number, by one at least, and lets the nodes
// settle, for as long as that pays. No single merge or move may, as with a block of strays from everywhere.
func forceMerges(s *searcher, share float64) {
	s.record()
	asked := s.target.total
	for last := s.length(); s.target.sides == [2]bounds{} && s.Occupied > max(3, asked.fewest); last = s.length() {
		s.target.total = exactly(max(min(int(share*float64(s.Occupied)), s.Occupied-1), asked.fewest))
		mergeBlocks(s)
		s.target.total = asked
		descend(s)
		mergeBlocks(s)
		if s.record(); s.length() >= last || s.stopped() {
			return
		}
	}
}
