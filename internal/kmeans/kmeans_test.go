package kmeans

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netfit/netfit/internal/bulk"
)

func cloud(rng *rand.Rand, count int, spread float64, centre ...float32) (points [][]float32) {
	for range count {
		var point []float32
		for _, x := range centre {
			point = append(point, x+float32(spread*rng.NormFloat64()))
		}
		points = append(points, point)
	}
	return points
}

func TestNearestMatchesAFullSearch(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, count := range []int{1, 8, 9, 70} {
		centres := cloud(rng, count, 1, 0, 0, 0)
		for _, point := range cloud(rng, 200, 2, 0, 0, 0) {
			got := squaredDistance(centres[newIndex(centres).nearest(point)], point)
			for other, centre := range centres {
				if d := squaredDistance(centre, point); d < got-1e-4 {
					t.Fatalf("centre %d of %d lies at %v from %v, and the nearest at %v", other, count, d, point, got)
				}
			}
		}
	}
}

func TestRefinedCentresReachTheMeans(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	points := append(cloud(rng, 400, 0.1, 3, 0), cloud(rng, 400, 0.1, -1, 2)...)
	centres, _ := refine([][]float32{{0.5, 1}, {0, 1}, {50, 50}}, points, 3)
	for i, want := range [][]float32{{3, 0}, {-1, 2}, {50, 50}} { // a centre without points stays
		if off := math.Sqrt(squaredDistance(centres[i], want)); off > 0.02 {
			t.Errorf("centre %d is %v from %v", i, off, want)
		}
	}
}

func TestCloudsOfUnequalSizeBecomeTheClusters(t *testing.T) {
	rng, points, want := rand.New(rand.NewPCG(3, 3)), Points{Width: 2}, []int32(nil)
	for i := range 9 {
		points.Rows = append(points.Rows, slices.Concat(cloud(rng, 20+30*i, 0.02, float32(i/3), float32(i%3))...)...)
		want = append(want, slices.Repeat([]int32{int32(i)}, 20+30*i)...)
	}
	all := bulk.Indices(len(want))
	got := Plan{SamplesPerCluster: 100, Starts: 3, Rounds: 3}.Cluster(points, all, all, 9, 1, nil)
	if bulk.Renumber(got); !slices.Equal(got, want) {
		t.Error("the clusters are not the clouds")
	}
}
