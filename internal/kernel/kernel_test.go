package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomCase(rng *rand.Rand, width, count int) ([]float32, []Term) {
	table := make([]float32, 20*width)
	for i := range table {
		table[i] = float32(10 * rng.NormFloat64())
	}
	terms := make([]Term, count)
	for i := range terms {
		terms[i] = Term{uint32(rng.IntN(20) * width), float32(rng.NormFloat64())}
	}
	return table, terms
}

func TestKernelsMatchTheirTwinsBitForBit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for width := Lanes; width <= 424; width += Lanes {
		for _, count := range []int{0, 1, 2, 17} {
			table, terms := randomCase(rng, width, count)
			got, want := make([]float32, width+1), make([]float32, width+1)
			top, wantTop := Combine(got[:width], table, terms), combinePortable(want[:width], table, terms)
			sameBits := func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }
			if !slices.EqualFunc(got, want, sameBits) || top != wantTop || top != slices.Max(got[:width]) {
				t.Fatalf("width %d, %d terms: %v with top %v, want %v with top %v", width, count, got, top, want, wantTop)
			}
			for _, floor := range []float32{top, top - 8, -1e9} {
				twin := make([]int32, width)
				twin = twin[:abovePortable(twin, got[:width], floor)]
				if found := Above(make([]int32, width), got[:width], floor); !slices.Equal(found, twin) {
					t.Fatalf("width %d, above %v: %v, want %v", width, floor, found, twin)
				}
			}
		}
	}
}

func TestCombineSumsWeightedRows(t *testing.T) {
	table := []float32{1, 2, 3, 4, 5, 6, 7, 8, 8, 0, 0, 0, 0, 0, 0, 9}
	dst := make([]float32, Lanes)
	top := Combine(dst, table, []Term{{0, 2}, {8, -1}})
	if want := []float32{-6, 4, 6, 8, 10, 12, 14, 7}; !slices.Equal(dst, want) || top != 14 {
		t.Errorf("got %v with top %v, want %v", dst, top, want)
	}
}

func TestLabelsAreCountedAndListedOnce(t *testing.T) {
	labels, neighbours := []uint16{2, 0, 2, 1, 0}, []int32{0, 1, 2, 3, 3, 4, 0}
	for _, count := range []func(_, _ []int32, _ int, _ []int32, _ []uint16, _, _, _, _ int32) int{CountLabels, countLabelsPortable} {
		counts, touched := make([]int32, 8), make([]int32, 9)
		used := count(counts, touched, 0, nil, labels, 3, 3, 1, 0)
		used = count(counts, touched, used, neighbours[:2], labels, 3, 3, 1, 0)
		used = count(counts, touched, used, neighbours, labels, 3, 3, 1, 1)
		if !slices.Equal(counts, []int32{1, 2, 0, 0, 1, 3, 0, 2}) || !slices.Equal(touched[:used], []int32{4, 0, 5, 1, 7}) {
			t.Errorf("the counts are %v, under the keys %v", counts, touched[:used])
		}
	}
}

func TestHintsReadNothing(t *testing.T) {
	items := []float32{1, 2, 3}
	Pause()
	Prefetch(items, nil)
	if PrefetchRows(items, 1<<20, []int32{0, 1 << 30}); !slices.Equal(items, []float32{1, 2, 3}) {
		t.Errorf("the items became %v", items)
	}
}

func BenchmarkCombine(b *testing.B) {
	table, terms := randomCase(rand.New(rand.NewPCG(1, 2)), 128, 10)
	dst := make([]float32, 128)
	for name, combine := range map[string]func(dst, table []float32, terms []Term) float32{"chosen": Combine, "portable": combinePortable} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				combine(dst, table, terms)
			}
		})
	}
}

func TestRowKernelsMatchTheirTwinsBitForBit(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for width := Lanes; width <= 5*Lanes; width += Lanes {
		for _, rows := range []int{0, 1, 4, 7} {
			numbers, _ := randomCase(rng, width, 0)
			left := &Matrix{Numbers: numbers, Rows: []int32{4, 0, 9, 9, 2, 1, 3}[:rows], RowStep: 3, ColumnStep: 2}
			got, want := make([]float32, rows*width+1), make([]float32, rows*width+1)
			Multiply(got, left, numbers[:5*width], width)
			if multiplyPortable(want[:rows*width], left, numbers[:5*width], width); !slices.Equal(got, want) {
				t.Fatalf("Multiply at width %d gives %v, want %v", width, got, want)
			}
			products, wantProducts := slices.Repeat([]float64{0.3}, width), slices.Repeat([]float64{0.3}, width)
			Product(products, got[:rows*width])
			if productPortable(wantProducts, got[:rows*width]); !slices.Equal(products, wantProducts) {
				t.Fatalf("Product at width %d gives %v, want %v", width, products, wantProducts)
			}
			totals, wantTotals := make([]float32, rows+1), make([]float32, rows+1)
			Quotients(got[:rows*width], numbers[:width], totals)
			quotientsPortable(want[:rows*width], numbers[:width], wantTotals[:rows])
			if !slices.Equal(got, want) || !slices.Equal(totals, wantTotals) {
				t.Fatalf("Quotients at width %d gives %v and %v, want %v and %v", width, got, totals, want, wantTotals)
			}
		}
	}
}

func TestRowKernelsOnKnownNumbers(t *testing.T) {
	right, rows := []float32{1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 1, 1, 1, 1}, make([]float32, 2*Lanes)
	Multiply(rows, &Matrix{Numbers: []float32{1, 3, 2, 0}, Rows: []int32{1, 0}, RowStep: 2, ColumnStep: 1}, right, Lanes)
	if want := []float32{2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 4, 4, 4, 4}; !slices.Equal(rows, want) {
		t.Fatalf("Multiply gives %v, want %v", rows, want)
	}
	products := slices.Repeat([]float64{3}, Lanes)
	if Product(products, rows); products[0] != 6 || products[7] != 24 {
		t.Errorf("Product gives %v", products)
	}
	totals := make([]float32, 2)
	if Quotients(rows, right[:Lanes], totals); totals[0] != 4 || totals[1] != 5 || rows[0] != 0.125 || rows[15] != 0.05 {
		t.Errorf("Quotients gives %v and %v", rows, totals)
	}
}

func TestSparseProductsAndLengthsMatchTheirTwinsBitForBit(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for width := Lanes; width <= 4*Lanes; width += Lanes {
		right, _ := randomCase(rng, width, 0)
		left := Sparse{First: 3, Columns: make([]int32, 90)}
		for i := range left.Columns {
			left.Columns[i] = rng.Int32N(20)
		}
		for _, end := range []uint32{3, 4, 9, 9, 60, 90} {
			left.Rows = append(left.Rows, SparseRow{end, float32(rng.NormFloat64()), float32(rng.NormFloat64())})
		}
		for step, weights := range [][]float32{{1}, right[:90]} {
			got, want, size := slices.Clone(right), slices.Clone(right), len(left.Rows)*width
			MultiplySparse(got, &left, right, width)
			if multiplySparsePortable(want, left.Rows, 3, left.Columns, weights, step, right, width); !slices.Equal(got, want) {
				t.Fatalf("MultiplySparse at width %d gives %v, want %v", width, got, want)
			}
			clear(got[:width])
			clear(want[:width])
			Normalise(got[:size], width)
			if normalisePortable(want[:size], width); !slices.Equal(got, want) {
				t.Fatalf("Normalise at width %d gives %v, want %v", width, got, want)
			}
			left.Weights = right[:90]
		}
	}
}

func TestSparseProductsAndLengthsOnKnownNumbers(t *testing.T) {
	right, rows := []float32{1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, []float32{2, 0, 0, 0, 0, 0, 0, 0}
	MultiplySparse(rows, &Sparse{Rows: []SparseRow{{End: 4, Sum: 2, Own: 0.5}}, First: 1, Columns: []int32{0, 1, 0, 1}}, right, Lanes)
	if want := []float32{3, 0, 0, 0, 0, 0, 0, 4}; !slices.Equal(rows, want) {
		t.Fatalf("MultiplySparse gives %v, want %v", rows, want)
	}
	if Normalise(rows, Lanes); math.Abs(float64(rows[0])-0.6)+math.Abs(float64(rows[7])-0.8) > 1e-6 {
		t.Errorf("Normalise gives %v", rows)
	}
}
