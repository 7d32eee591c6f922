package counts

import (
	"math/rand/v2"
	"testing"

	"github.com/netfit/netfit/internal/bulk"
)

func TestGroupedOverlapsMatchARecount(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(count, below int) []int32 {
		labels := bulk.Indices(count)
		for i := below; i < count; i++ {
			labels[i] = random.Int32N(int32(below))
		}
		return labels
	}
	from, to, fromGroups, toGroups := draw(300, 12), draw(300, 7), draw(12, 3), draw(7, 4)
	got := AddNodes(NewOverlaps(12, 7), from, to).Grouped(fromGroups, toGroups)
	var want [3][4]float64
	for node := range from {
		want[fromGroups[from[node]]][toGroups[to[node]]]++
	}
	for r, row := range want {
		for s, nodes := range row {
			if count := got.Count(int32(r), int32(s)); count != nodes {
				t.Errorf("groups %d and %d share %v nodes, want %v", r, s, count, nodes)
			}
		}
	}
}
