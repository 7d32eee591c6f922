// Package entropy counts arrangements, in nats. Description lengths are sums of these counts.
package entropy

import "math"

const (
	tableBits = 14
	tableSize = 1 << tableBits
	pointBits = 8
)

// The tables are filled at start-up, in about 0.1 ms, so that a look-up needs no guard.
var (
	logs, logFactorials [tableSize]float64
	// logPoints are evenly spaced from 1 to 2. perUnit is a float's last place over the point.
	logPoints [1 << pointBits]struct{ log, perUnit float64 }
)

func init() { //nolint:gochecknoinits // see above
	for i := range logPoints {
		point := 1 + float64(i)/float64(len(logPoints))
		logPoints[i].log, logPoints[i].perUnit = math.Log(point), 0x1p-52/point
	}
	for n := 2; n < tableSize; n++ {
		logs[n] = LogOf(float64(n))
		logFactorials[n] = logFactorials[n-1] + logs[n]
	}
}

// Log returns ln n, and 0 for n = 0.
func Log(n int) float64 {
	if uint(n) < tableSize {
		return logs[n]
	}
	return largeLog(n)
}

//go:noinline
func largeLog(n int) float64 { return LogOf(float64(n)) }

// LogOf returns the logarithm of a positive, finite and normal number, to within
// about 1e-15 in all or a rounding error, in a third of the time of math.Log.
// It looks up the leading bits and adds a series for the rest.
func LogOf(x float64) float64 {
	const fractionBits, bias = 52, 1023
	word := math.Float64bits(x)
	point := &logPoints[word>>(fractionBits-pointBits)%uint64(len(logPoints))]
	r := float64(int64(word&(1<<(fractionBits-pointBits)-1))) * point.perUnit
	rr := r * r
	return float64(int(word>>fractionBits)-bias)*math.Ln2 + point.log + r + rr*(-1.0/2+r*(1.0/3)+rr*(-1.0/4+r*(1.0/5)))
}

// LogFactorial returns ln n!.
func LogFactorial(n int) float64 {
	if uint(n) < tableSize {
		return logFactorials[n]
	}
	return stirling(n)
}

//go:noinline
func stirling(n int) float64 {
	const halfLogTwoPi = 0.918938533204672741780329736405617639
	x := float64(n)
	return (x+0.5)*LogOf(x) - x + halfLogTwoPi + 1/(12*x)
}

// LogFactorialRatio returns ln n!/m!.
func LogFactorialRatio(n, m int) float64 {
	if uint(n|m) < tableSize {
		return logFactorials[n] - logFactorials[m]
	}
	return largeFactorialRatio(n, m)
}

// largeFactorialRatio expands the logarithms of a few factors about their middle one.
func largeFactorialRatio(n, m int) float64 {
	const fewFactors = 64
	if uint(n-m+fewFactors) > 2*fewFactors {
		return LogFactorial(n) - LogFactorial(m)
	}
	factors, middle := float64(n-m), float64(n+m+1)/2
	return factors * (LogOf(middle) - (factors*factors-1)/(24*middle*middle))
}

// LogBinomial returns ln C(n, k).
func LogBinomial(n, k int) float64 {
	k = min(k, n-k)
	if n < 1<<24 || k == 0 {
		return LogFactorial(n) - LogFactorial(k) - LogFactorial(n-k)
	}
	// Stirling's formula for n!/(n-k)!, arranged so that huge terms do not cancel.
	x, y := float64(n), float64(k)
	return y*math.Log(x) - y - (x-y+0.5)*math.Log1p(-y/x) - LogFactorial(k)
}

// LogMultiset returns the log of the number of ways to put m like items in n bins.
func LogMultiset(n, m int) float64 {
	if m == 0 || n == 0 {
		return 0
	}
	return LogBinomial(n+m-1, m)
}

// LogRising returns ln n(n+1)…(n+m−1), which is LogMultiset(n, m) + ln m!.
func LogRising(n, m int) float64 {
	if n > 0 && uint(n+m-1) < tableSize {
		return logFactorials[n+m-1] - logFactorials[n-1]
	}
	return LogMultiset(n, m) + LogFactorial(m)
}

// LogRisingOf returns ln x(x+1)…(x+m−1), for a positive x that need not be whole.
func LogRisingOf(x float64, m int) float64 {
	const mostFactors = 12 // their product cannot overflow
	if m > mostFactors {
		high, _ := math.Lgamma(x + float64(m))
		low, _ := math.Lgamma(x)
		return high - low
	}
	product := 1.0
	for i := range m {
		product *= x + float64(i)
	}
	return LogOf(product)
}
