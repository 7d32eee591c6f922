package entropy

import (
	"math"
	"math/big"
	"slices"
	"testing"
)

func logOf(x *big.Int) float64 {
	mantissa := new(big.Float)
	exponent := new(big.Float).SetInt(x).MantExp(mantissa)
	m, _ := mantissa.Float64()
	return math.Log(m) + float64(exponent)*math.Ln2
}

func TestLogMatchesTheLibrary(t *testing.T) {
	for n := 1; n < 1<<60; n += 1 + n/7 {
		if got, want := Log(n), math.Log(float64(n)); math.Abs(got-want) > 1e-15*want {
			t.Errorf("ln %d = %v, want %v", n, got, want)
		}
	}
}

func TestBinomialsMatchExactIntegers(t *testing.T) {
	for _, c := range [][2]int{{1, 0}, {10, 3}, {16383, 8000}, {16384, 2}, {90_000, 700}, {1 << 24, 1}, {1 << 40, 50}, {1 << 30, 1 << 30}} {
		want := logOf(new(big.Int).Binomial(int64(c[0]), int64(c[1])))
		if got := LogBinomial(c[0], c[1]); math.Abs(got-want) > 1e-8 {
			t.Errorf("ln C%v = %v, want %v", c, got, want)
		}
	}
}

func TestPartitionsMatchPublishedCounts(t *testing.T) {
	for s, want := range map[Sum]float64{
		{0, 4}: 1, {7, 1}: 1, {10, 3}: 14, {100, 3}: 884, {100, 100}: 190569292, {100, 500}: 190569292,
		{1000, 1000}: 2.4061467864032622e31, {10_000, 10_000}: 3.6167251325636294e106,
	} {
		if got := LogPartitions([]Sum{s}); math.Abs(got-math.Log(want)) > 1e-9 {
			t.Errorf("q%v = %v, want %v", s, math.Exp(got), want)
		}
	}
}

func TestSieveAgreesWithTheRecurrence(t *testing.T) {
	var all []Sum
	for _, total := range []int{10, 57, 400, 401, 1234, exactUpTo} {
		for parts := int(3 * math.Sqrt(float64(total))); parts <= total; parts += 1 + parts/2 {
			s := Sum{total, parts}
			all = append(all, s)
			if got, want := logPartitionsBySieve([]Sum{s}), logPartitionsByRecurrence([]Sum{s}); math.Abs(got-want) > 1e-9 {
				t.Errorf("ln q%v = %v, want %v", s, got, want)
			}
		}
	}
	if got, want := logPartitionsBySieve(slices.Clone(all)), logPartitionsByRecurrence(all); !(math.Abs(got-want) < 1e-8) {
		t.Errorf("all at once they add up to %v, want %v", got, want)
	}
}

func TestPartitionsAddUpInOnePass(t *testing.T) {
	sums := []Sum{{900, 4}, {20, 20}, {300, 70}, {50_000, 300}, {50_000, 3}, {20, 4}}
	want := 0.0
	for _, s := range sums {
		want += LogPartitions([]Sum{s})
	}
	if got := LogPartitions(sums); math.Abs(got-want) > 1e-9 {
		t.Errorf("together %v, one by one %v", got, want)
	}
}

func TestAsymptoticsJoinTheExactCounts(t *testing.T) {
	for _, parts := range []int{30, 100, 400, 3000} {
		exact, next := LogPartitions([]Sum{{exactUpTo, parts}}), LogPartitions([]Sum{{exactUpTo + 1, parts}})
		if math.Abs(next-exact) > 0.03 {
			t.Errorf("%d parts: %v then %v", parts, exact, next)
		}
	}
}

func TestTableFollowsTheCounts(t *testing.T) {
	for total := 1; total < 3_000_000; total += 1 + total/2 {
		for parts := 1; parts < 2*total; parts += 1 + parts/2 {
			want := LogPartitions([]Sum{{total, parts}})
			if got := Partitions().Log(total, parts); math.Abs(got-want) > 0.2+2e-4*want {
				t.Errorf("ln q(%d, %d) = %v, want %v", total, parts, got, want)
			}
		}
	}
}

func TestLogOfMatchesTheLibrary(t *testing.T) {
	for x := 1e-300; x < 1e300; x *= 1.0137 {
		if got, want := LogOf(x), math.Log(x); math.Abs(got-want) > 1e-15*(1+math.Abs(want)) {
			t.Fatalf("ln %v = %v, want %v", x, got, want)
		}
	}
}

func TestFactorialRatiosMatchExactIntegers(t *testing.T) {
	for _, m := range []int{0, 7, tableSize - 64, tableSize - 1, tableSize, 1 << 20} {
		for _, factors := range []int{0, 1, 2, 64, 65, 1000} {
			want := logOf(new(big.Int).MulRange(int64(m+1), int64(m+factors)))
			if up, down := LogFactorialRatio(m+factors, m), LogFactorialRatio(m, m+factors); math.Abs(up-want) > 1e-8 || up != -down {
				t.Errorf("ln %d!/%d! = %v, and %v turned over; want %v", m+factors, m, up, down, want)
			}
		}
	}
}
