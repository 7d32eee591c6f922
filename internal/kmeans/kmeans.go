// Package kmeans clusters points of a few dimensions.
package kmeans

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
)

// Points holds a row of Width coordinates for each item.
type Points struct {
	Rows  []float32
	Width int
}

// At returns an item's coordinates.
func (p Points) At(item int) []float32 { return p.Rows[item*p.Width:][:p.Width] }

// Plan says how hard to look for the centres.
type Plan struct {
	// SamplesPerCluster sizes the sample, on which each of the Starts runs so many Rounds of Lloyd's algorithm.
	SamplesPerCluster, Starts, Rounds int
}

// Cluster fits centres to items drawn from a population, and returns the nearest centre of each of the items.
func (p Plan) Cluster(points Points, items, population []int32, clusters int, stream random.Stream, pool *parallel.Pool) []int32 {
	sample := make([][]float32, clusters*p.SamplesPerCluster)
	for i := range sample {
		sample[i] = points.At(int(population[stream.IntN(len(population))]))
	}
	var best [][]float32
	least := math.Inf(1)
	for range p.Starts {
		if centres, cost := refine(spread(sample, clusters, &stream), sample, p.Rounds); cost < least {
			best, least = centres, cost
		}
	}
	labels := make([]int32, len(items))
	pool.Chunks(len(items), max(len(items)/16, 1024), func(_, from, to int) {
		index := newIndex(best)
		for i := from; i < to; i++ {
			labels[i] = int32(index.nearest(points.At(int(items[i]))))
		}
	})
	return labels
}

// spread is the k-means++ start: far points are the likelier to become centres.
func spread(points [][]float32, count int, stream *random.Stream) [][]float32 {
	centres := [][]float32{points[0]}
	distances, sums := slices.Repeat([]float64{math.Inf(1)}, len(points)), make([]float64, len(points))
	for len(centres) < count {
		for i, point := range points {
			distances[i] = min(distances[i], squaredDistance(centres[len(centres)-1], point))
		}
		floats.CumSum(sums, distances)
		next, _ := slices.BinarySearch(sums, stream.Float64()*sums[len(sums)-1])
		centres = append(centres, points[next])
	}
	return centres
}

// refine moves each centre to the mean of the points nearest to it, so many
// times over. The cost is the last round's sum of squared distances.
func refine(centres, points [][]float32, rounds int) (means [][]float32, cost float64) {
	for _, centre := range centres {
		means = append(means, slices.Clone(centre))
	}
	for range rounds {
		index, sizes := newIndex(means), make([]float32, len(means))
		cost = 0
		for _, point := range points {
			i := index.nearest(point)
			cost += squaredDistance(means[i], point)
			sizes[i]++
			share := 1 / sizes[i]
			for d, x := range point {
				means[i][d] += float32(share * (x - means[i][d]))
			}
		}
	}
	return means, cost
}

func squaredDistance(a, b []float32) float64 {
	var sum float32
	for d, x := range a {
		sum += float32((x - b[d]) * (x - b[d]))
	}
	return float64(sum)
}

// index finds the nearest centre with the vector kernel. One goroutine at a time may use it.
type index struct {
	// table has a row over the centres for each dimension, and one for −|c|²/2.
	table   []float32
	scores  []float32
	terms   []kernel.Term
	indices []int32
}

func newIndex(centres [][]float32) *index {
	stride, dimensions := kernel.Pad(len(centres)), len(centres[0])
	c := &index{
		table: make([]float32, (dimensions+1)*stride), scores: parallel.Private[float32](stride),
		terms: parallel.Private[kernel.Term](dimensions + 1), indices: parallel.Private[int32](stride),
	}
	offsets := c.table[dimensions*stride:]
	for i := len(centres); i < stride; i++ {
		offsets[i] = -math.MaxFloat32
	}
	for i, centre := range centres {
		for d, x := range centre {
			c.table[d*stride+i], offsets[i] = x, offsets[i]-float32(x*x)/2
		}
	}
	for d := range c.terms {
		c.terms[d] = kernel.Term{Offset: uint32(d * stride), Weight: 1}
	}
	return c
}

func (c *index) nearest(point []float32) int {
	for d, x := range point {
		c.terms[d].Weight = x
	}
	return kernel.Highest(c.indices, c.scores, kernel.Combine(c.scores, c.table, c.terms))
}
