package bulk

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netfit/netfit/internal/parallel"
)

func TestSortMatchesStableComparisonSort(t *testing.T) {
	pool := parallel.NewPool(0)
	defer pool.Close()
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, shortRun, shortRun + 1, 1000, ChunkSize + 1, 3 * ChunkSize} {
		for _, mask := range []pair{{0, 3}, {1, 0}, {1023, 1<<20 - 1}, {-1, -1}, {-1 << 24, 0}} {
			pairs := make([]pair, n)
			for i := range pairs {
				pairs[i] = pair{int32(random.Uint32())&mask.From | 1<<12, int32(random.Uint32()) & mask.To}
			}
			want := Indices(n)
			slices.SortStableFunc(want, func(a, b int32) int { return cmp.Compare(Key(pairs[a]), Key(pairs[b])) })
			wantPairs, tags := Pick(Runner{}, pairs, want), Indices(n)
			if err := Sort(NewRunner(t.Context(), pool), pairs, tags); err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(tags, want) || !slices.Equal(pairs, wantPairs) {
				t.Errorf("%d pairs under mask %x are out of order", n, mask)
			}
		}
	}
}

func TestSortEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Sort(NewRunner(ctx, nil), make([]pair, 1000), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
