package faint

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/kmeans"
	"github.com/netfit/netfit/internal/random"
)

// The k-means clustering that turns an embedding into first labels.
const (
	samplePerCluster = 200
	restarts         = 5
	lloydRounds      = 12
)

// cluster cuts each side's nodes into the given number of blocks.
func (e embedding) cluster(ctx context.Context, w *wiring, counts []int, stream random.Stream) ([]int32, error) {
	labels, first := make([]int32, w.nodes), 0
	buffer := make([]float32, e.dimensions())
	for side, span := range w.sides {
		centres := bestCentres(e.sample(w, side, samplePerCluster*counts[side], &stream), counts[side], &stream)
		for node := span[0]; node < span[1]; node++ {
			if node%nodesPerPoll == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			label := stream.IntN(counts[side])
			if point, placed := e.point(buffer, node); placed {
				label = centres.Nearest(point)
			}
			labels[node] = int32(first + label)
		}
		first += counts[side]
	}
	return labels, nil
}

// sample draws a side's nodes in proportion to their degree, since more edges place a node better.
func (e embedding) sample(w *wiring, side, size int, stream *random.Stream) [][]float32 {
	span := w.sides[len(w.sides)-1-side] // where this side's nodes stand as neighbours
	ends := w.Neighbours[w.Starts[span[0]<<w.Shift()]:w.Starts[span[1]<<w.Shift()]]
	points := make([][]float32, size)
	for i := range points {
		points[i], _ = e.point(nil, int(ends[stream.IntN(len(ends))]))
	}
	return points
}

func bestCentres(points [][]float32, count int, stream *random.Stream) (best *kmeans.Centres) {
	least := math.Inf(1)
	for range restarts {
		centres := kmeans.New(spreadPoints(points, count, stream)).Refined(points, lloydRounds)
		if cost := floats.Sum(squaredDistances(centres, points)); cost < least {
			best, least = centres, cost
		}
	}
	return best
}

// spreadPoints is the k-means++ start: far points are the likelier to become centres.
func spreadPoints(points [][]float32, count int, stream *random.Stream) [][]float32 {
	chosen := [][]float32{points[stream.IntN(len(points))]}
	for len(chosen) < count {
		chosen = append(chosen, points[pick(squaredDistances(kmeans.New(chosen), points), stream)])
	}
	return chosen
}

func squaredDistances(centres *kmeans.Centres, points [][]float32) []float64 {
	distances := make([]float64, len(points))
	for i, point := range points {
		distances[i] = centres.SquaredDistance(centres.Nearest(point), point)
	}
	return distances
}

// pick draws an index in proportion to its weight. It overwrites the weights.
func pick(weights []float64, stream *random.Stream) int {
	floats.CumSum(weights, weights)
	index, _ := slices.BinarySearch(weights, stream.Float64()*weights[len(weights)-1])
	return index
}
