package attributes

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
)

// likenessEdges is about the most edges whose ends are set side by side.
const likenessEdges = 200_000

// Sameness gives, for each attribute, the chance that the ends of an edge agree in it: in their
// category, their range of numbers, or a feature drawn from each. It is NaN if no edge has both ends known.
func (s Set) Sameness(g *graph.Graph) (chances []float64) {
	for _, c := range s {
		sum, pairs := 0.0, 0.0
		for product, sizes := range c.products(g, make([]float64, c.Keys)) {
			sum, pairs = sum+product/sizes, pairs+1
		}
		chances = append(chances, sum/pairs)
	}
	return chances
}

// likeness says by how many standard errors the ends of an edge share more levels than chance has it.
func (c *Column) likeness(g *graph.Graph) float64 {
	// The shares are those over edge ends, so that a level of hubs is not taken for likeness.
	shares := make([]float64, c.Keys)
	for node := range g.NodeCount() {
		for _, own := range c.TraitsOf(int32(node)) {
			shares[own.Key] += float64(own.Count) * float64(g.Degree(node))
		}
	}
	floats.Scale(1/max(floats.Sum(shares), 1), shares)
	sum, squares := 0.0, 0.0
	for product := range c.products(g, shares) {
		sum, squares = sum+product, squares+product*product
	}
	return sum / math.Sqrt(squares+1e-9)
}

// products yields, for joined pairs with observations at both ends, the inner product of the ends'
// counts less those expected at some shares, and the product of their numbers of observations.
func (c *Column) products(g *graph.Graph, shares []float64) iter.Seq2[float64, float64] {
	return func(yield func(product, sizes float64) bool) {
		held, chance := make([]float64, c.Keys), floats.Dot(shares, shares)
		for node := 0; node < g.NodeCount(); node += 1 + g.EdgeCount()/likenessEdges {
			own := c.TraitsOf(int32(node))
			size, common := observations(own), 0.0
			for _, t := range own {
				held[t.Key], common = float64(t.Count), common+float64(t.Count)*shares[t.Key]
			}
			for _, other := range laterNeighbours(g, node) {
				product, sizes := 0.0, size*observations(c.TraitsOf(other))
				for _, t := range c.TraitsOf(other) {
					product += float64(t.Count) * (held[t.Key] - size*shares[t.Key] - common + size*chance)
				}
				if sizes > 0 && !yield(product, sizes) {
					return
				}
			}
			for _, t := range own {
				held[t.Key] = 0
			}
		}
	}
}

// laterNeighbours lists those with a higher number, once each.
func laterNeighbours(g *graph.Graph, node int) []int32 {
	adjacency := g.Adjacency()
	later := slices.DeleteFunc(slices.Clone(adjacency.Of(node)), func(other int32) bool { return int(other) <= node })
	slices.Sort(later)
	return slices.Compact(later)
}
