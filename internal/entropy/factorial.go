// Package entropy counts arrangements, in nats. Description lengths are sums of these counts.
package entropy

import (
	"math"
	"math/bits"
)

const (
	tableBits = 14
	tableSize = 1 << tableBits
)

// The tables are filled at start-up, in about 0.1 ms, so that a look-up needs no guard.
var logs, logFactorials [tableSize]float64

func init() { //nolint:gochecknoinits // see above
	for n := 2; n < tableSize; n++ {
		logs[n] = math.Log(float64(n))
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

// largeLog looks up n's leading bits and adds a series for the rest, which is
// as exact as math.Log and takes a third of the time.
//
//go:noinline
func largeLog(n int) float64 {
	shift := uint(bits.Len(uint(n))-tableBits) & 63
	leading := n >> shift
	x := float64(n-leading<<shift) / float64(leading<<shift)
	return logs[leading&(tableSize-1)] + float64(shift)*math.Ln2 + x*(1-x*(0.5-x*(1.0/3)))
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
	return (x+0.5)*largeLog(n) - x + halfLogTwoPi + 1/(12*x)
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
