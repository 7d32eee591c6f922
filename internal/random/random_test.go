package random

import (
	"math"
	"testing"
)

func TestStreamMatchesSplitMix64(t *testing.T) {
	var s Stream
	for _, want := range []uint64{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f} {
		if got := s.Uint64(); got != want {
			t.Errorf("got %#x, want %#x", got, want)
		}
	}
}

func TestNeighbouringForksAreUncorrelated(t *testing.T) {
	const draws = 100_000
	sum, products, last := 0.0, 0.0, 0.0
	for key := range uint64(draws) {
		fork := Stream(7).Fork(key)
		x := (fork.Float64() - 0.5) * math.Sqrt(12)
		sum, products, last = sum+x, products+x*last, x
	}
	if limit := 4 * math.Sqrt(draws); math.Abs(sum) > limit || math.Abs(products) > limit {
		t.Errorf("sum %v and lagged products %v should be within %v of 0", sum, products, limit)
	}
}
