package kmeans

import (
	"math"
	"math/rand/v2"
	"testing"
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
		centres := New(cloud(rng, count, 1, 0, 0, 0))
		for _, point := range cloud(rng, 200, 2, 0, 0, 0) {
			got := centres.SquaredDistance(centres.Clone().Nearest(point), point)
			for other := range count {
				if d := centres.SquaredDistance(other, point); d < got-1e-4 {
					t.Fatalf("centre %d of %d lies at %v from %v, and the nearest at %v", other, count, d, point, got)
				}
			}
		}
	}
}

func TestRefinedCentresReachTheMeans(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	points := append(cloud(rng, 400, 0.1, 3, 0), cloud(rng, 400, 0.1, -1, 2)...)
	centres := New([][]float32{{0.5, 1}, {0, 1}, {50, 50}}).Refined(points, 3)
	for i, want := range [][]float32{{3, 0}, {-1, 2}, {50, 50}} { // a centre without points stays
		if off := math.Sqrt(centres.SquaredDistance(i, want)); off > 0.02 {
			t.Errorf("centre %d is %v from %v", i, off, want)
		}
	}
}
