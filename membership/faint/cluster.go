package faint

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
	buffer := make([]float64, e.dimensions())
	for side, span := range w.sides {
		centres := bestCentres(e.sample(w, side, samplePerCluster*counts[side], &stream), counts[side], &stream)
		for node := span[0]; node < span[1]; node++ {
			if node%nodesPerPoll == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			label := stream.IntN(counts[side])
			if point, placed := e.point(buffer, node); placed {
				label, _ = nearest(centres, point)
			}
			labels[node] = int32(first + label)
		}
		first += counts[side]
	}
	return labels, nil
}

// sample draws a side's nodes in proportion to their degree, since more edges place a node better.
func (e embedding) sample(w *wiring, side, size int, stream *random.Stream) [][]float64 {
	span := w.sides[len(w.sides)-1-side] // where this side's nodes stand as neighbours
	ends := w.Neighbours[w.Starts[span[0]<<w.Shift()]:w.Starts[span[1]<<w.Shift()]]
	points := make([][]float64, size)
	for i := range points {
		points[i], _ = e.point(nil, int(ends[stream.IntN(len(ends))]))
	}
	return points
}

func bestCentres(points [][]float64, count int, stream *random.Stream) [][]float64 {
	var best [][]float64
	least := math.Inf(1)
	for range restarts {
		centres, cost := spreadCentres(points, count, stream), 0.0
		for range lloydRounds {
			centres, cost = recentre(points, centres)
		}
		if cost < least {
			best, least = centres, cost
		}
	}
	return best
}

// spreadCentres is the k-means++ start: far points are the likelier to become centres.
func spreadCentres(points [][]float64, count int, stream *random.Stream) [][]float64 {
	centres, distances := [][]float64{points[stream.IntN(len(points))]}, make([]float64, len(points))
	for len(centres) < count {
		for i, point := range points {
			_, distances[i] = nearest(centres, point)
		}
		centres = append(centres, points[pick(distances, stream)])
	}
	return centres
}

// pick draws an index in proportion to its weight. It overwrites the weights.
func pick(weights []float64, stream *random.Stream) int {
	floats.CumSum(weights, weights)
	index, _ := slices.BinarySearch(weights, stream.Float64()*weights[len(weights)-1])
	return index
}

// recentre returns the mean of each centre's points, and their squared distances from it before.
func recentre(points, centres [][]float64) (means [][]float64, cost float64) {
	sizes := make([]float64, len(centres))
	for _, centre := range centres {
		means = append(means, slices.Clone(centre))
	}
	for _, point := range points {
		c, distance := nearest(centres, point)
		cost += distance
		sizes[c]++
		for i, x := range point {
			means[c][i] += (x - means[c][i]) / sizes[c]
		}
	}
	return means, cost
}

func nearest(centres [][]float64, point []float64) (index int, squaredDistance float64) {
	squaredDistance = math.Inf(1)
	for c, centre := range centres {
		sum := 0.0
		for i, x := range point {
			sum += (x - centre[i]) * (x - centre[i])
		}
		if sum < squaredDistance {
			index, squaredDistance = c, sum
		}
	}
	return index, squaredDistance
}
