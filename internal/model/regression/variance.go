package regression

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Variances say how uncertain a fit's coefficients are.
type Variances struct {
	// Coefficients holds the sandwich variance of every term, and 0 for those not kept.
	Coefficients []float64
	// Pairs holds what they add to the variance of each pair's parameter.
	Pairs []float64
}

// Variances returns those of a fit of the problem.
func (p Problem) Variances(fit *Fit) (*Variances, error) {
	profile, terms := p.newProfile(p.Design.subset(fit.Kept), pick(nil, fit.Coefficients, fit.Kept)), len(fit.Kept)
	priors, prior := slices.Repeat([]float64{ridge}, terms), p.Family.Prior()
	for _, parameter := range profile.Parameters {
		_, curvature := p.Family.Score(parameter, prior[0], prior[1])
		priors = append(priors, curvature)
	}
	// Fitting shrinks the residuals, by one edge's worth for each parameter.
	items := len(profile.Scores)
	inflation := float64(items) / float64(max(1, items-len(priors)))
	modelled, sandwich, err := newNormal(profile.Design, profile.PairOf, func(item int32) weights {
		return weights{profile.Curvatures[item], inflation * profile.Scores[item] * profile.Scores[item]}
	}, priors).variances()
	if err != nil {
		return nil, err
	}
	v := &Variances{Coefficients: make([]float64, len(p.Design.Terms))}
	for i, j := range fit.Kept {
		v.Coefficients[j] = sandwich[i]
	}
	// A pair may have too few edges for a sandwich of its own.
	dispersion := inflation * floats.Dot(profile.Scores, profile.Scores) / floats.Sum(profile.Curvatures)
	for pair, curvature := range profile.PairCurvatures {
		v.Pairs = append(v.Pairs, dispersion*max(0, modelled[terms+pair]-1/curvature))
	}
	return v, nil
}

// variances returns, by unknown, the diagonals of I⁻¹ and of I⁻¹·V·I⁻¹.
func (n *normal) variances() (modelled, sandwich []float64, err error) {
	var inverse, covariance mat.Dense
	if err = inverse.Inverse(n.information); err != nil && !isSolved(err) {
		return nil, nil, errors.New("fitting the covariates: their information is singular")
	}
	covariance.Product(&inverse, n.variance, &inverse)
	modelled, sandwich = make([]float64, len(n.placeOf)), make([]float64, len(n.placeOf))
	for unknown, place := range n.placeOf {
		if place != none {
			modelled[unknown], sandwich[unknown] = inverse.At(place, place), max(0, covariance.At(place, place))
		}
	}
	for _, a := range n.absorbed {
		own, total := a.own.information, a.own
		for i, x := range a.shared {
			inverseRow, covarianceRow, viaInverse, viaCovariance := inverse.RawRowView(a.places[i]), covariance.RawRowView(a.places[i]), 0.0, 0.0
			for j, y := range a.shared {
				viaInverse += inverseRow[a.places[j]] * y.information
				viaCovariance += covarianceRow[a.places[j]] * y.information
			}
			total.information += x.information * viaInverse
			total.variance += x.information*viaCovariance - 2*(x.variance-x.information*a.own.variance/own)*viaInverse
		}
		modelled[a.unknown], sandwich[a.unknown] = total.information/own/own, max(0, total.variance/own/own)
	}
	return modelled, sandwich, nil
}

// isSolved reports whether an error only warns of a poor condition.
func isSolved(err error) bool {
	condition, warns := errors.AsType[mat.Condition](err)
	return warns && float64(condition) < math.Inf(1)
}

// CheckRank returns an error if a term is a linear function of others.
func (d *Design) CheckRank() error {
	const leastUnexplained = 1e-9
	share := weights{information: 1 / float64(d.items)}
	n := newNormal(d, make([]int32, d.items), func(int32) weights { return share }, make([]float64, len(d.Terms)+1))
	// Gaussian elimination leaves on the diagonal the share that earlier unknowns do not explain. The one pair is the constant.
	rest, order := n.information, append([]int{len(d.Terms)}, d.AllTerms()...)
	order = slices.DeleteFunc(order, func(unknown int) bool { return n.placeOf[unknown] == none })
	for i, unknown := range order {
		pivot := n.placeOf[unknown]
		if unknown < len(d.Terms) && rest.At(pivot, pivot) < leastUnexplained {
			return fmt.Errorf("covariate %q is a linear function of the others, so its effect cannot be told apart; leave it out", d.Terms[unknown].Name())
		}
		for _, later := range order[i+1:] {
			place := n.placeOf[later]
			floats.AddScaled(rest.RawRowView(place), -rest.At(place, pivot)/rest.At(pivot, pivot), rest.RawRowView(pivot))
		}
	}
	return nil
}
