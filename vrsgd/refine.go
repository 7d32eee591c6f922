package vrsgd

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// The theory needs two Newton steps. More are taken only if those two fall short.
	newtonSteps    = 2
	maxNewtonSteps = 12
	maxHalvings    = 10
	// firstReach bounds the first step, in standard deviations of one item. A
	// longer one can land on a plateau, where the gradient is small as well.
	firstReach = 0.25
	// settledErrors is a remaining step, in standard errors, that counts as none.
	settledErrors = 0.05
	// leastEigenvalue bounds the spectrum of the information with unit diagonal.
	leastEigenvalue = 1e-8
)

// Moments describe F near a point. Each is a mean over the items.
type Moments struct {
	// Gradient is ∇F.
	Gradient []float64
	// Information is the observed information I, the Hessian of F.
	Information mat.Symmetric
	// ScoreVariance is V, the variance of one item's gradient.
	ScoreVariance mat.Symmetric
}

// Score sets dst to the posterior mean of an item's complete-data gradient,
// which is the gradient of its negative marginal log-likelihood.
type Score func(dst []float64, item int, theta []float64)

// ItemMoments returns the moments of independent items as a function of θ. It
// finds the information by differencing the mean score, which costs two passes
// over the items for each parameter.
func ItemMoments(items int, score Score) func(theta []float64) Moments {
	return func(theta []float64) Moments {
		n := len(theta)
		one, weight := mat.NewVecDense(n, nil), 1/float64(items)
		mean := func(at []float64, variance *mat.SymDense) []float64 {
			sum := make([]float64, n)
			for item := range items {
				score(one.RawVector().Data, item, at)
				floats.AddScaled(sum, weight, one.RawVector().Data)
				if variance != nil {
					variance.SymRankOne(variance, weight, one)
				}
			}
			return sum
		}
		variance, information := mat.NewSymDense(n, nil), mat.NewSymDense(n, nil)
		gradient := mean(theta, variance)
		for i := range n {
			// The score's spread gives the parameter's scale, whatever its units.
			h := 1e-4 / math.Sqrt(max(variance.At(i, i), 1e-30))
			at := slices.Clone(theta)
			at[i] = theta[i] + h
			above := mean(at, nil)
			at[i] = theta[i] - h
			for j, below := range mean(at, nil)[:i+1] {
				information.SetSym(j, i, (above[j]-below)/(2*h))
			}
		}
		return Moments{gradient, information, variance}
	}
}

// Refined is an estimate with its covariance.
type Refined struct {
	Theta []float64
	// Covariance is the sandwich I⁻¹·V·I⁻¹/n.
	Covariance *mat.SymDense
	// Steps counts the Newton steps taken.
	Steps int
	// Converged reports whether the information is positive definite, and a
	// further step would move the estimate by under 0.05 standard errors.
	Converged bool
}

// StandardError returns that of one parameter.
func (r *Refined) StandardError(i int) float64 { return math.Sqrt(r.Covariance.At(i, i)) }

// Refine takes Theorem 2's two Newton steps on the full data of n items, from
// a start such as Minimize gives.
//
// The steps are safeguarded. The information is made positive definite, a step
// is halved while it overshoots, and up to ten more steps follow if two fall
// short. The first is no longer than a quarter of one item's standard
// deviation, and the bound grows by as much with each step.
func Refine(ctx context.Context, n int, moments func(theta []float64) Moments, start []float64) (*Refined, error) {
	if n <= 0 || moments == nil || len(start) == 0 {
		return nil, errors.New("vrsgd: refinement needs items, their moments and a start")
	}
	at, err := expand(moments, slices.Clone(start))
	if err != nil {
		return nil, err
	}
	settled := func() bool { return float64(n)*at.decrement(at.Gradient) <= settledErrors*settledErrors }
	steps := 0
	for ; steps < newtonSteps || steps < maxNewtonSteps && !settled(); steps++ {
		next, err := at.advance(ctx, moments, firstReach*float64(1+steps))
		if err != nil {
			return nil, err
		}
		if next == nil {
			break
		}
		at = next
	}
	return &Refined{Theta: at.theta, Covariance: at.sandwich(n), Steps: steps, Converged: at.definite && settled()}, nil
}

// expansion is a quadratic model of F about theta.
type expansion struct {
	Moments
	theta    []float64
	inverse  *mat.SymDense // of the information, made positive definite
	definite bool          // whether it was so already
}

func expand(moments func([]float64) Moments, theta []float64) (*expansion, error) {
	e := &expansion{Moments: moments(theta), theta: theta}
	n := len(theta)
	if len(e.Gradient) != n || e.Information == nil || e.ScoreVariance == nil ||
		e.Information.SymmetricDim() != n || e.ScoreVariance.SymmetricDim() != n {
		return nil, errors.New("vrsgd: the moments do not match the parameters in size")
	}
	if sum := floats.Sum(e.Gradient) + mat.Sum(e.Information) + mat.Sum(e.ScoreVariance); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return nil, errors.New("vrsgd: the moments are not finite")
	}
	scale, scaled := make([]float64, n), mat.NewSymDense(n, nil)
	for i := range n {
		scale[i] = 1 / math.Sqrt(max(math.Abs(e.Information.At(i, i)), 1e-30))
		for j := range i + 1 {
			scaled.SetSym(j, i, e.Information.At(j, i)*scale[i]*scale[j])
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(scaled, true) {
		return nil, errors.New("vrsgd: the information has no eigendecomposition")
	}
	var root mat.Dense
	eigen.VectorsTo(&root)
	values := eigen.Values(nil)
	e.definite = floats.Min(values) > leastEigenvalue
	root.Apply(func(i, j int, x float64) float64 {
		return x * scale[i] / math.Sqrt(max(math.Abs(values[j]), leastEigenvalue))
	}, &root)
	e.inverse = mat.NewSymDense(n, nil)
	e.inverse.SymOuterK(1, &root)
	return e, nil
}

// decrement is gᵀ·I⁻¹·g, the squared length of a Newton step in the information's metric.
func (e *expansion) decrement(gradient []float64) float64 {
	g := mat.NewVecDense(len(gradient), gradient)
	return mat.Inner(g, e.inverse, g)
}

// advance takes one safeguarded step of at most reach. It returns nil if no step helps.
func (e *expansion) advance(ctx context.Context, moments func([]float64) Moments, reach float64) (*expansion, error) {
	var step mat.VecDense
	step.MulVec(e.inverse, mat.NewVecDense(len(e.theta), e.Gradient))
	length := reach / max(reach, math.Sqrt(mat.Inner(&step, e.ScoreVariance, &step)))
	for range maxHalvings {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		theta := floats.AddScaledTo(make([]float64, len(e.theta)), e.theta, -length, step.RawVector().Data)
		if next, err := expand(moments, theta); err == nil && e.improvedBy(next, step.RawVector().Data) {
			return next, nil
		}
		length /= 2
	}
	return nil, nil
}

// improvedBy accepts a point with a smaller gradient, or one short of the
// minimum along the step, as happens where F is not convex.
func (e *expansion) improvedBy(next *expansion, step []float64) bool {
	return e.decrement(next.Gradient) <= e.decrement(e.Gradient) || floats.Dot(next.Gradient, step) > 0
}

func (e *expansion) sandwich(items int) *mat.SymDense {
	var product mat.Dense
	product.Product(e.inverse, e.ScoreVariance, e.inverse)
	product.Scale(1/float64(items), &product)
	return mat.NewSymDense(len(e.theta), product.RawMatrix().Data)
}
