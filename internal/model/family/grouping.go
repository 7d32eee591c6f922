package family

import (
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
)

// Grouping sorts edges by the pair of blocks that they join.
type Grouping struct {
	// Of holds each edge's index into Pairs.
	Of []int32
	// Pairs holds the block pairs that have an edge.
	Pairs []graph.Edge
}

// Group sorts a graph's edges by their ends' blocks, of which there are count.
func Group[Block int32 | uint16](g *graph.Graph, blocks []Block, count int) Grouping {
	grouping := Grouping{Of: make([]int32, g.EdgeCount())}
	// Both tables hold an index plus one. The dense one serves while it is no larger than the edges.
	var dense []int32
	sparse := map[graph.Edge]int32{}
	if count*count <= g.EdgeCount() {
		dense = make([]int32, count*count)
	}
	for number, edge := range g.Edges() {
		pair := graph.Edge{From: int32(blocks[edge.From]), To: int32(blocks[edge.To])}
		if !g.Directed() && pair.From > pair.To {
			pair.From, pair.To = pair.To, pair.From
		}
		var index int32
		cell := &index
		if dense != nil {
			cell = &dense[int(pair.From)*count+int(pair.To)]
		} else {
			index = sparse[pair]
		}
		if *cell == 0 {
			grouping.Pairs = append(grouping.Pairs, pair)
			*cell = int32(len(grouping.Pairs))
			sparse[pair] = *cell
		}
		grouping.Of[number] = *cell - 1
	}
	return grouping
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
