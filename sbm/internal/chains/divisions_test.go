package chains

import (
	"math"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/modeltest"
	"github.com/netfit/netfit/sbm/internal/estimator"
)

// Of two blocks of four nodes, the other chain swaps the numbers.
// It also moves node 3, which the sampler is sure of, and node 4, which it doubts.
func TestAChainVotesOnlyAgainstWhatTheSamplerWasSureOf(t *testing.T) {
	own, other := []int32{0, 0, 0, 0, 1, 1, 1, 1}, []int32{1, 1, 1, 0, 1, 0, 0, 0}
	within := model.CollectMemberships(len(own), nil, func(node int, blocks []uint16, probabilities []float32) ([]uint16, []float32) {
		if node == 4 {
			return append(blocks, 1, 0), append(probabilities, 0.8, 0.2)
		}
		return append(blocks, uint16(own[node])), append(probabilities, 1)
	})
	e := &Estimated{
		Graph: modeltest.GraphOf(t, len(own), graph.EdgeList{}), Run: &estimator.Run{Memberships: within}, Others: []model.Partition{{Blocks: other, Count: 2}},
	}
	p := &Pooled{from: e, within: own, overlaps: []counts.Overlaps{counts.AddNodes(counts.NewOverlaps(2, 2), other, own)}}
	c := p.compare(bulk.Indices(2), [][]int32{bulk.Indices(2)})
	if c.stability[0] != 3.0/4 || c.stability[1] != 4.0/5 {
		t.Errorf("the stabilities are %v", c.stability)
	}
	// The reported division has 1.5 votes times its block's stability, and the rest of those are shared evenly.
	for node, want := range map[int]float64{0: (1.125 + 1 + 0.1875) / 2.5, 3: (1.125 + 0.1875) / 2.5, 4: (0.2*(1.2+1) + 0.15) / 2.5} {
		groups, probabilities := c.probabilities(node, nil, nil)
		for i, group := range groups {
			want := math.Abs(float64(group) - want)
			if alone := c.probability(node, int32(group)); len(groups) != 2 || math.Abs(float64(alone)-want)+math.Abs(float64(probabilities[i])-want) > 1e-6 {
				t.Errorf("node %d is in %v with %v, and in %d with %v; want %v", node, groups, probabilities, group, alone, want)
			}
		}
	}
}
