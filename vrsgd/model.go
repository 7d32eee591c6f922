// Package vrsgd estimates the parameters of latent-variable models by
// variance-reduced stochastic gradient descent, after Fang and Li, "On
// Estimation in Latent Variable Models" (ICML 2021).
//
// It minimises F(θ) + R(θ), where F is the negative marginal log-likelihood per
// unit of data and R an optional convex penalty. The gradient of F is the
// posterior mean of the complete-data gradient ∇H, so a draw of the latent
// variables replaces the sum over them.
//
// [Minimize] is the one loop: it is the paper's Algorithm 1 under an
// [IndependentSchedule], and Algorithm 2 under a [NetworkSchedule] or a
// [ClassSchedule]. [Refine] then makes the estimate √n-consistent and gives
// its covariance.
package vrsgd

import (
	"math"
	"math/rand/v2"
)

// Item is one member of a batch. The weights make a batch's weighted sum an
// unbiased estimate of the mean per unit of data.
type Item struct {
	Index  int
	Weight float64
}

// Model is a latent-variable model that works a batch at a time. Items that are
// independent of each other need only an [ItemModel].
type Model interface {
	// Draw samples the batch's latent variables from their posterior at theta.
	// No item stands twice in a batch.
	Draw(theta []float64, batch []Item, rng *rand.Rand)
	// Gradient sets dst to the weighted sum of ∇H at theta, over the batch and
	// with the latent variables of the last Draw.
	Gradient(dst, theta []float64)
}

// ItemModel is a model of independent items, each with a latent variable of type Z.
type ItemModel[Z any] interface {
	// Draw samples an item's latent variable from its posterior at theta.
	Draw(item int, theta []float64, rng *rand.Rand) Z
	// AddGradient adds to dst weight times the gradient of the item's negative
	// complete-data log-likelihood.
	AddGradient(dst []float64, weight float64, item int, z Z, theta []float64)
}

// Independent makes a Model of independent items.
func Independent[Z any](items ItemModel[Z]) Model { return &independent[Z]{items: items} }

type independent[Z any] struct {
	items  ItemModel[Z]
	batch  []Item
	latent []Z
}

func (m *independent[Z]) Draw(theta []float64, batch []Item, rng *rand.Rand) {
	m.batch, m.latent = batch, m.latent[:0]
	for _, item := range batch {
		m.latent = append(m.latent, m.items.Draw(item.Index, theta, rng))
	}
}

func (m *independent[Z]) Gradient(dst, theta []float64) {
	clear(dst)
	for i, item := range m.batch {
		m.items.AddGradient(dst, item.Weight, item.Index, m.latent[i], theta)
	}
}

// Penalty is a convex function R, known by its proximal operator.
type Penalty interface {
	// Prox replaces theta by the x that minimises R(x) + Σ (x[i] − theta[i])² / (2 steps[i]).
	Prox(theta, steps []float64)
}

// L1 is the penalty Σ L1[i]·|θ[i]|, with a weight τ for each parameter.
// Parameters past its end are not penalised. Its zeros are reliable under a
// [SelectionSchedule].
type L1 []float64

// Prox is soft thresholding.
func (weights L1) Prox(theta, steps []float64) {
	for i := range min(len(weights), len(theta)) {
		if shrunk := math.Abs(theta[i]) - weights[i]*steps[i]; shrunk > 0 {
			theta[i] = math.Copysign(shrunk, theta[i])
		} else {
			theta[i] = 0
		}
	}
}
