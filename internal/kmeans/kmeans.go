// Package kmeans clusters points of a few dimensions.
package kmeans

import (
	"math"
	"slices"

	"github.com/netfit/netfit/internal/kernel"
)

// Centres is a set of points among which the nearest to another is quickly found.
// It has scratch space, so each goroutine needs its own Clone.
type Centres struct {
	// table has a row over the centres for each dimension, and one for −|c|²/2.
	table   []float32
	scores  []float32
	terms   []kernel.Term
	indices []int32
	points  [][]float32
}

// New returns the given points as centres. There must be at least one.
func New(points [][]float32) *Centres {
	const padding = 32 // keeps clones off each other's cache lines
	stride, dimensions := kernel.Pad(len(points)), len(points[0])
	c := &Centres{
		table: make([]float32, (dimensions+1)*stride), points: points, scores: make([]float32, stride, stride+padding),
		terms: make([]kernel.Term, dimensions+1, dimensions+padding), indices: make([]int32, stride+padding),
	}
	offsets := c.table[dimensions*stride:]
	for i := len(points); i < stride; i++ {
		offsets[i] = -math.MaxFloat32
	}
	for i, point := range points {
		for d, x := range point {
			c.table[d*stride+i], offsets[i] = x, offsets[i]-float32(x*x)/2
		}
	}
	for d := range c.terms {
		c.terms[d] = kernel.Term{Offset: uint32(d * stride), Weight: 1}
	}
	return c
}

// Clone returns the same centres with scratch space of their own.
func (c *Centres) Clone() *Centres { return New(c.points) }

// Nearest returns the first centre that is nearest to a point.
func (c *Centres) Nearest(point []float32) int {
	for d, x := range point {
		c.terms[d].Weight = x
	}
	return kernel.Highest(c.indices, c.scores, kernel.Combine(c.scores, c.table, c.terms))
}

// SquaredDistance returns that from a point to one of the centres.
func (c *Centres) SquaredDistance(centre int, point []float32) (sum float64) {
	for d, x := range c.points[centre] {
		sum += float64(x-point[d]) * float64(x-point[d])
	}
	return sum
}

// Refined moves each centre to the mean of the points nearest to it, so many times over.
func (c *Centres) Refined(points [][]float32, rounds int) *Centres {
	for range rounds {
		means, sizes := make([][]float32, len(c.points)), make([]float32, len(c.points))
		for i, centre := range c.points {
			means[i] = slices.Clone(centre)
		}
		for _, point := range points {
			i := c.Nearest(point)
			sizes[i]++
			share := 1 / sizes[i]
			for d, x := range point {
				means[i][d] += float32(share * (x - means[i][d]))
			}
		}
		c = New(means)
	}
	return c
}
