package family

// Likelihood is Evidence with explicit parameters, as the estimator and the
// sampler see it. A block pair has Width()-1 unconstrained parameters, and
// parameter j depends only on weight = sums[0] and value = sums[1+j], so the
// complete-data curvature is diagonal. Retune returns a Likelihood too.
type Likelihood interface {
	Evidence
	// Prior returns the weak prior, as sums to add to those of every pair.
	Prior() []float64
	// Solve returns the parameter at which Score's gradient is zero. The sums
	// must include the prior.
	Solve(weight, value float64) float64
	// Score returns the log-likelihood's derivative in one parameter, and minus
	// its expected second derivative. Both are linear in the sums.
	Score(parameter, weight, value float64) (gradient, curvature float64)
	// RowAt is Row at the given parameters of a pair.
	RowAt(parameters, row []float64)
	// Report turns a pair's parameters and their standard errors into what
	// users read, the shared dispersion included.
	Report(parameters, errors []float64) []Parameter
}

// Parameter is a reported quantity with its standard error and 95% interval.
type Parameter struct {
	Name                    string
	Value, SE, Lower, Upper float64
}
