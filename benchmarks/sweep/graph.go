package sweep

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
)

const (
	blocks = 4
	// noise is the share of edge ends that are paired without regard to blocks.
	noise = 0.4
	// tail is the exponent of the degrees' Pareto law.
	tail = 1.5
)

// affinity is the true one of two blocks: their edges over those expected from degrees alone.
func affinity(r, s int32) float64 {
	if r == s {
		return noise + (1-noise)*blocks
	}
	return noise
}

// chernoffRate is the c for which a node of degree d, told its neighbours'
// blocks, is misplaced with probability exp(−c·d), up to lesser factors.
func chernoffRate() float64 {
	within, between := affinity(0, 0)/blocks, affinity(0, 1)/blocks
	return -math.Log(2*math.Sqrt(within*between) + (blocks-2)*between)
}

// degreeAt returns the quantile, from 0 to 1, of the setting's degrees.
func (s Setting) degreeAt(quantile float64) int {
	beyond := math.Pow(s.maxDegree()/s.minDegree(), -tail)
	return int(math.Round(s.minDegree() * math.Pow(1-quantile*(1-beyond), -1/tail)))
}

// draw returns a degree-corrected graph and its blocks, which all have the same
// degrees. It pairs edge ends at random, loops and repeats included, because
// independent edges would leave d_min and d_max to chance.
func (s Setting) draw(ctx context.Context, rng *rand.Rand) (*graph.Graph, []int32, error) {
	return s.drawEnds(ctx, rng, func(node int32) int32 { return node % blocks })
}

// drawEnds asks for the block of each edge end.
func (s Setting) drawEnds(ctx context.Context, rng *rand.Rand, blockOfEnd func(node int32) int32) (*graph.Graph, []int32, error) {
	truth := make([]int32, s.Nodes)
	var inside [blocks][]int32
	var anywhere []int32
	for node := range int32(s.Nodes) {
		truth[node] = node % blocks
		for range s.degreeAt(float64(node/blocks) / float64(s.Nodes/blocks-1)) {
			if rng.Float64() < noise {
				anywhere = append(anywhere, node)
			} else {
				block := blockOfEnd(node)
				inside[block] = append(inside[block], node)
			}
		}
	}
	list := planted.Model{Blocks: truth}.Nodes()
	pairOff := func(ends []int32) (odd []int32) {
		rng.Shuffle(len(ends), func(i, j int) { ends[i], ends[j] = ends[j], ends[i] })
		even := len(ends) &^ 1
		for pair := range slices.Chunk(ends[:even], 2) {
			list.Edges = append(list.Edges, graph.Edge{From: pair[0], To: pair[1]})
		}
		return ends[even:]
	}
	for _, ends := range inside {
		anywhere = append(anywhere, pairOff(ends)...)
	}
	pairOff(anywhere)
	g, err := graph.Build(ctx, list, 1)
	return g, truth, err
}
