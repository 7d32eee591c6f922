package family

import (
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
)

// Grouping sorts edges by the pair of blocks that they join.
type Grouping struct {
	// Blocks holds each node's block.
	Blocks []int32
	// Of holds each edge's index into Pairs.
	Of []int32
	// Pairs holds the block pairs that have an edge.
	Pairs []graph.Edge
}

// Measure tunes a family to a grouping, and returns it with the description
// length of its values.
func Measure(family Family, grouping Grouping) (tuned Family, length float64) {
	width := family.Width()
	sums := make([]float64, width*len(grouping.Pairs))
	for edge, o := range family.Observations() {
		pair := sums[int(grouping.Of[edge])*width:]
		pair[0] += float64(o.Weight)
		pair[o.Slot] += float64(o.Value)
	}
	tuned = family.Retune(slices.Chunk(sums, width)).(Family)
	length = tuned.Base()
	for pair := range slices.Chunk(sums, width) {
		length += tuned.Cost(pair)
	}
	if math.IsNaN(length) {
		return tuned, math.Inf(1)
	}
	return tuned, length
}
