package membership

import (
	"math"

	"github.com/netfit/netfit/internal/kernel"
)

// bearingClusters cuts the nodes into more clusters than there are likely to
// be blocks, by k-means on their bearings. It returns nil if they show no blocks.
func (s *searcher) bearingClusters() (labels []uint16, clusters int) {
	const (
		mostClusters      = 256
		nodesPerCluster   = 64
		samplesPerCluster = 16
		passes            = 3
	)
	clusters = min(int(0.25*math.Sqrt(float64(s.edges))), s.nodes/nodesPerCluster, mostClusters)
	if wanted := s.target.total + s.target.sides[0] + s.target.sides[1]; wanted > 0 {
		clusters = min(clusters, 3*wanted)
	}
	if clusters < 2*axes {
		return nil, 0
	}
	bearings := s.embed()
	if bearings == nil {
		return nil, 0
	}
	stream, sample := s.nextStream(), make([]bearing, clusters*samplesPerCluster)
	for i := range sample {
		sample[i] = bearings[s.Neighbours[stream.IntN(len(s.Neighbours))]]
	}
	labels = make([]uint16, s.nodes)
	for cluster := range clusters {
		labels[cluster] = uint16(cluster)
	}
	centres := centresOf(sample[:clusters], labels, clusters)
	for range passes {
		s.labelByNearest(labels, sample, centres)
		centres = centresOf(sample, labels, clusters)
	}
	s.labelByNearest(labels, bearings, centres)
	return labels, clusters
}

// centresOf returns a table of the clusters' mean directions, with a row for
// each axis and one that bars the empty clusters.
func centresOf(bearings []bearing, labels []uint16, clusters int) []float32 {
	stride := kernel.Pad(clusters)
	sums, table := make([]vector, stride), make([]float32, (axes+1)*stride)
	for i, b := range bearings {
		for axis, x := range b.vector() {
			sums[labels[i]][axis] += x
		}
	}
	for cluster, sum := range sums {
		length := sum.length()
		for axis, x := range sum {
			table[axis*stride+cluster] = x / length
		}
		if sum == (vector{}) && cluster > 0 {
			table[axes*stride+cluster] = barred
		}
	}
	return table
}

func (s *searcher) labelByNearest(labels []uint16, bearings []bearing, centres []float32) {
	stride := len(centres) / (axes + 1)
	for _, w := range s.workers {
		w.reserve(stride)
	}
	s.pool.Chunks(len(bearings), 512, func(worker, from, to int) {
		w := s.workers[worker]
		for i := from; i < to; i++ {
			v := bearings[i].vector()
			terms, scores := v.terms(stride), w.scores[:stride]
			labels[i] = w.highest(scores, kernel.Combine(scores, centres, terms[:]))
		}
	})
}
