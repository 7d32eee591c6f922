package family

import (
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
)

// Grouping sorts edges by the pair of blocks that they join.
type Grouping struct {
	// Blocks holds each node's block.
	Blocks []int32
	// Of holds each edge's index into Pairs.
	Of []int32
	// Pairs holds the block pairs that have an edge.
	Pairs []graph.Edge
	// Layers, unless nil, holds each pair's layer. A pair is then listed once for each in which it has an edge.
	Layers []int32
}

// InLayers parts each pair's edges by their layers.
func (g Grouping) InLayers(layerOf []float64) Grouping {
	cells := make([]graph.Edge, len(g.Of))
	for edge, pair := range g.Of {
		cells[edge] = graph.Edge{From: pair, To: int32(layerOf[edge])}
	}
	parted := Grouping{Blocks: g.Blocks}
	cells, parted.Of = bulk.Distinct(cells)
	for _, cell := range cells {
		parted.Pairs, parted.Layers = append(parted.Pairs, g.Pairs[cell.From]), append(parted.Layers, cell.To)
	}
	return parted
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
