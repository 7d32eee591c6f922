package entropy

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
)

// exactUpTo is the largest total whose partitions are counted exactly. It is
// graph-tool's, so that description lengths compare.
const exactUpTo = 10_000

// Sum asks for q(Total, Parts): the number of ways to write Total as an
// unordered sum of at most Parts positive integers.
type Sum struct{ Total, Parts int }

// LogPartitions returns the sum of ln q over the given sums.
func LogPartitions(sums []Sum) float64 {
	var small, sieved []Sum
	nats := 0.0
	for _, s := range sums {
		s.Parts = min(s.Parts, s.Total)
		switch {
		case s.Total == 0:
		case s.Total <= exactUpTo && s.Parts*s.Parts > 9*s.Total:
			sieved = append(sieved, s)
		case s.Total <= exactUpTo:
			small = append(small, s)
		case fewParts(s.Total, s.Parts):
			nats += logDistinctParts(s.Total, s.Parts)
		default:
			root := math.Sqrt(float64(s.Total))
			u := float64(s.Parts) / root
			c := szekeresAt(u, szekeresRoot(u, u))
			nats += c.offset + root*c.slope - Log(s.Total)
		}
	}
	return nats + logPartitionsByRecurrence(small) + logPartitionsBySieve(sieved)
}

// logPartitionsByRecurrence runs q(m, n) = q(m, n-1) + q(m-n, n) once for all sums.
func logPartitionsByRecurrence(sums []Sum) float64 {
	slices.SortFunc(sums, func(a, b Sum) int { return cmp.Or(a.Parts-b.Parts, a.Total-b.Total) })
	needed := make([]int, len(sums)+1) // the largest total still to come
	for i := len(sums) - 1; i >= 0; i-- {
		needed[i] = max(needed[i+1], sums[i].Total)
	}
	ways := make([]float64, needed[0]+1)
	ways[0] = 1
	nats, parts := 0.0, 0
	for i, s := range sums {
		for parts < s.Parts {
			parts++
			allowPart(ways[:needed[i]+1], parts)
		}
		nats += math.Log(ways[s.Total])
	}
	return nats
}

// logPartitionsBySieve starts from all partitions, and takes out those with a part above n by inclusion
// and exclusion: q(m, n) is the coefficient of x^m in P(x) Σ (−1)^k x^(nk + k(k+1)/2) / ((1−x)…(1−x^k)).
// From n = 3√m the terms fall fast, and hardly cancel. Their series is the same for all sums.
func logPartitionsBySieve(sums []Sum) (nats float64) {
	var ways []float64
	found := make([]float64, len(sums))
	for k, sign := 0, 1.0; len(sums) > 0; k, sign = k+1, -sign {
		most := slices.MaxFunc(sums, func(a, b Sum) int { return a.Total - b.Total }).Total
		if k == 0 {
			ways = slices.Clone(allPartitions()[:most+1])
		} else {
			allowPart(ways[:most+1], k)
		}
		open := 0
		for i, s := range sums {
			sum, next := found[i]+sign*ways[s.Total], Sum{s.Total - s.Parts - k - 1, s.Parts}
			if next.Total < 0 || ways[s.Total] < 1e-13*sum {
				nats += math.Log(sum)
			} else {
				sums[open], found[open], open = next, sum, open+1
			}
		}
		sums = sums[:open]
	}
	return nats
}

// allPartitions holds p(m). Past 400, the first term of Rademacher's series is right to 1e-11.
var allPartitions = sync.OnceValue(func() []float64 {
	const counted = 400
	ways := make([]float64, exactUpTo+1)
	ways[0] = 1
	for part := 1; part <= counted; part++ {
		allowPart(ways[:counted+1], part)
	}
	for total := counted + 1; total <= exactUpTo; total++ {
		m := float64(total) - 1.0/24
		x := math.Pi * math.Sqrt(2*m/3)
		ways[total] = math.Exp(x) * (1 - 1/x) / (4 * math.Sqrt(3) * m)
	}
	return ways
})

func allowPart(ways []float64, part int) {
	if part < 16 { // too short for vector instructions
		for total := part; total < len(ways); total++ {
			ways[total] += ways[total-part]
		}
		return
	}
	for from := part; from < len(ways); from += part {
		to := min(from+part, len(ways))
		floats.Add(ways[from:to], ways[from-part:to-part])
	}
}

func fewParts(total, parts int) bool { return parts < 1<<15 && parts*parts*parts*parts < total }

func logDistinctParts(total, parts int) float64 {
	return LogBinomial(total-1, parts-1) - LogFactorial(parts)
}

// szekeres holds the two functions of u = n/√m in Szekeres' asymptotic formula
// ln q(m, n) ≈ offset + slope·√m − ln m.
type szekeres struct{ offset, slope float64 }

func szekeresAt(u, v float64) szekeres {
	filled := -math.Expm1(-v)
	return szekeres{
		offset: math.Log(v/(2*math.Sqrt2*math.Pi*u)) - math.Log(filled-math.Exp(-v)*u*u/2)/2,
		slope:  2*v/u - u*math.Log(filled),
	}
}

// szekeresRoot solves v² = u² Li₂(1 − e^−v) by Newton's method, from a guess above the root.
func szekeresRoot(u, v float64) float64 {
	v = max(v, min(u*u, 1.3*u))
	for range 60 {
		dilogarithm := real(mathext.Li2(complex(-math.Expm1(-v), 0)))
		step := (v*v - u*u*dilogarithm) / (2*v - u*u*v/math.Expm1(v))
		v -= step
		if math.Abs(step) < 1e-7*v { // the next step would be its square
			break
		}
	}
	return v
}

const (
	smallTotals = 96
	curvePoints = 384
	// The curve is tabulated by ln u². Few parts are counted apart, and many change nothing.
	curveStart, curveEnd = -12.0, 5.6
	pointsPerUnit        = curvePoints / (curveEnd - curveStart)
)

// PartitionTable approximates ln q in a few nanoseconds, for scoring moves.
type PartitionTable struct {
	small [smallTotals][smallTotals]float32
	curve [curvePoints + 2]szekeres
}

// Partitions returns the table, which is built on first use.
var Partitions = sync.OnceValue(func() *PartitionTable {
	t := new(PartitionTable)
	ways := [smallTotals]float64{1}
	for parts := 1; parts < smallTotals; parts++ {
		allowPart(ways[:], parts)
		for total := parts; total < smallTotals; total++ {
			t.small[total][parts] = float32(math.Log(ways[total]))
		}
	}
	for i := range t.curve {
		u := math.Exp((curveStart + float64(i)/pointsPerUnit) / 2)
		t.curve[i] = szekeresAt(u, szekeresRoot(u, 0))
	}
	return t
})

// Log returns about ln q(total, parts).
func (t *PartitionTable) Log(total, parts int) float64 {
	parts = min(parts, total)
	if total < smallTotals {
		return float64(t.small[total][parts])
	}
	if fewParts(total, parts) {
		return logDistinctParts(total, parts)
	}
	logTotal := Log(total)
	x := (2*Log(parts) - logTotal - curveStart) * pointsPerUnit
	if x > curvePoints {
		x = curvePoints
	}
	i := int(x)
	a, b := t.curve[i], t.curve[i+1]
	x -= float64(i)
	return a.offset + x*(b.offset-a.offset) + math.Sqrt(float64(total))*(a.slope+x*(b.slope-a.slope)) - logTotal
}
