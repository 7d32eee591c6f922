package family

import (
	"math"

	"github.com/netfit/netfit/internal/entropy"
)

const halfLogTwoPi = 0.9189385332046727

// logGamma returns ln Γ(x) for positive x, to about 1e-12. Whole numbers, which
// the priors are chosen to give, come from a table.
func logGamma(x float64) float64 {
	if n := int(x); float64(n) == x {
		return entropy.LogFactorial(n - 1)
	}
	const seriesFrom = 10
	logProduct := 0.0
	if x < seriesFrom {
		// The ten factors x to x+9 pair up, from the outside in.
		u := x * (x + 9)
		x, logProduct = x+seriesFrom, entropy.LogOf(u*(u+8)*((u+14)*(u+18))*(u+20))
	}
	r := 1 / x
	rr := r * r
	return (x-0.5)*entropy.LogOf(x) - x + halfLogTwoPi - logProduct + r*(1.0/12-rr*(1.0/360-rr*(1.0/1260-rr*(1.0/1680))))
}

func logBeta(a, b float64) float64 { return logGamma(a) + logGamma(b) - logGamma(a+b) }

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func logit(p float64) float64 { return math.Log(p / (1 - p)) }

// softplus returns ln(1 + exp(x)).
func softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

// wholeShape returns the whole prior shape, at least 1, that is nearest to x.
func wholeShape(x float64) float64 { return max(1, math.Round(x)) }

// rising gives ln Γ(shape + step·n) − ln Γ(shape).
type rising struct {
	shape, step, logNorm float64
	table                []float64 // for small whole n
}

func newRising(shape, step float64) rising {
	return rising{shape: shape, step: step, logNorm: logGamma(shape)}
}

// tabulated returns a copy that looks up the first size whole numbers.
func (r rising) tabulated(size int) rising {
	table := make([]float64, size)
	for n := range table {
		table[n] = r.compute(float64(n))
	}
	r.table = table
	return r
}

func (r *rising) at(n float64) float64 {
	if i := int(n); uint(i) < uint(len(r.table)) && float64(i) == n {
		return r.table[i]
	}
	return r.compute(n)
}

// atCount is at for a whole number, and small enough to be inlined.
func (r *rising) atCount(n int) float64 {
	if uint(n) < uint(len(r.table)) {
		return r.table[n]
	}
	return r.compute(float64(n))
}

//go:noinline
func (r *rising) compute(n float64) float64 { return logGamma(r.shape+r.step*n) - r.logNorm }

// logNormalCDF is the logarithm of the standard normal distribution function, far into its lower tail too.
func logNormalCDF(z float64) float64 {
	const tail = -30
	if z < tail {
		return -z*z/2 - math.Log(-z) - halfLogTwoPi
	}
	return math.Log(math.Erfc(-z/math.Sqrt2) / 2)
}
