package vrsgd

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// defaultWindows bounds a run that has no MaxEpochs.
const defaultWindows = 200

// Problem is what Minimize works on. Model, Schedule and Start are required.
type Problem struct {
	Model    Model
	Schedule Schedule
	// Start must lie in the basin of the optimum: the method is local.
	Start []float64
	// Penalty, unless nil, is applied after every step.
	Penalty Penalty
	// Curvature, unless nil, sets dst to each parameter's positive complete-data
	// curvature per unit of data. It is called at each snapshot, and takes the
	// place of the constant L, which is otherwise 1.
	Curvature func(dst, theta []float64)
	// FullGradient, unless nil, sets dst to the mean of ∇H over all items at
	// their latest draws. A model that keeps running totals can give it cheaply,
	// and it then replaces the snapshot batch's noisier gradient.
	FullGradient func(dst, theta []float64)
	// Grow, unless nil, is called after each epoch. It returns the starting
	// values of any parameters that the draws have brought in, which θ gains at its end.
	Grow func() []float64
}

// Settings limit a run. The zero value is a good default.
type Settings struct {
	Seed uint64
	// MaxEpochs, unless zero, ends the run even if it has not converged.
	MaxEpochs int
	// Tolerance is a gradient norm that counts as the noise floor. The floor
	// that the run measures for itself counts too.
	Tolerance float64
	// KeepGoing runs on past convergence, until another limit ends the run.
	KeepGoing bool
	// MaxMove, unless zero, bounds how far one step moves any parameter.
	MaxMove float64
	// Observe, unless nil, is called after each epoch, and ends the run by
	// returning false. It must not keep or change the Result.
	Observe func(*Result) bool
}

// Result is the state of a run.
type Result struct {
	Theta []float64
	// GradientNorms holds each epoch's gradient norm, scaled by the curvature.
	// Under a penalty it is the norm of the proximal gradient.
	GradientNorms []float64
	// Work counts the items drawn, each as often as its degree.
	Work int64
	// Converged reports whether the gradient stayed at its noise floor for as
	// many epochs as the steps need to add up to 1/L.
	Converged bool
}

// Minimize runs variance-reduced stochastic gradient descent. Each epoch takes
// a snapshot θ̃ with a batch gradient g̃, and then m inner steps
//
//	θ ← prox(θ − γ·(∇H(θ, z) − ∇H(θ̃, z) + g̃))
//
// each with a fresh draw of z at θ. A run that does not converge is no error.
func Minimize(ctx context.Context, problem Problem, settings Settings) (*Result, error) {
	if problem.Model == nil || len(problem.Start) == 0 {
		return nil, errors.New("vrsgd: a problem needs a model and a start")
	}
	if err := problem.Schedule.validate(); err != nil {
		return nil, err
	}
	d := newDescent(problem, settings)
	floor := newNoiseFloor(len(d.theta), d.epochStep(), settings.Tolerance)
	if settings.MaxEpochs <= 0 {
		settings.MaxEpochs = defaultWindows * floor.window
	}
	result := &Result{Theta: d.theta}
	for epoch := range settings.MaxEpochs {
		if err := d.epoch(ctx); err != nil {
			return nil, err
		}
		norm := floor.add(d.scaledGradient())
		if math.IsNaN(norm) || math.IsInf(norm, 0) {
			return nil, fmt.Errorf("vrsgd: the gradient is not finite in epoch %d; the step may be too long", epoch+1)
		}
		if problem.Grow != nil {
			d.grow(problem.Grow())
			floor.grow(len(d.theta))
		}
		result.Theta = d.theta
		result.GradientNorms = append(result.GradientNorms, norm)
		result.Work, result.Converged = d.dealer.work, floor.reached
		if settings.Observe != nil && !settings.Observe(result) || result.Converged && !settings.KeepGoing {
			break
		}
	}
	return result, nil
}

type descent struct {
	Problem
	maxMove float64
	dealer  *dealer
	rng     *rand.Rand
	moves   int     // minibatches in an epoch
	step    float64 // γ·L times the items in a minibatch

	theta, snapshot, snapshotGradient []float64
	gradient, control                 []float64
	curvature, steps                  []float64
}

func newDescent(problem Problem, settings Settings) *descent {
	inner := problem.Schedule.InnerSteps()
	moves := max(1, int(inner)/max(1, problem.Schedule.Minibatch))
	d := &descent{
		Problem: problem, maxMove: settings.MaxMove, dealer: newDealer(problem.Schedule),
		rng:   rand.New(rand.NewPCG(settings.Seed, 0)),
		moves: moves, step: problem.Schedule.Step() * inner / float64(moves),
	}
	d.grow(problem.Start)
	if batches := problem.Schedule.sweepBatches; batches > 0 {
		d.moves, d.step = batches, problem.Schedule.SweepStep()
		d.dealer.dealOnce(batches, d.rng)
	}
	if d.maxMove <= 0 {
		d.maxMove = math.Inf(1)
	}
	return d
}

// grow adds parameters.
func (d *descent) grow(start []float64) {
	d.theta = append(d.theta, start...)
	for _, vector := range []*[]float64{&d.snapshot, &d.snapshotGradient, &d.gradient, &d.control, &d.curvature, &d.steps} {
		*vector = append(*vector, slices.Repeat([]float64{1}, len(start))...) // the curvature without Problem.Curvature
	}
}

// epochStep is m·γ·L, the share of the way to the optimum that an epoch covers.
func (d *descent) epochStep() float64 { return d.step * float64(d.moves) }

func (d *descent) epoch(ctx context.Context) error {
	reduced := d.Schedule.SnapshotBatch() > 0
	d.takeSnapshot(reduced)
	for move := range d.moves {
		if err := ctx.Err(); err != nil {
			return err
		}
		if move > 0 || d.Schedule.sweepBatches == 0 {
			d.Model.Draw(d.theta, d.dealer.deal(innerSteps, 1/float64(d.moves), d.rng), d.rng)
		}
		switch {
		case !reduced:
			d.Model.Gradient(d.gradient, d.theta)
		case move == 0: // θ is still θ̃, so the two gradients cancel
			copy(d.gradient, d.snapshotGradient)
		default:
			d.Model.Gradient(d.gradient, d.theta)
			d.Model.Gradient(d.control, d.snapshot)
			for i, g := range d.snapshotGradient {
				d.gradient[i] += g - d.control[i]
			}
		}
		d.move()
	}
	return nil
}

func (d *descent) takeSnapshot(withGradient bool) {
	copy(d.snapshot, d.theta)
	if withGradient {
		d.Model.Draw(d.snapshot, d.dealer.deal(snapshotBatch, 1, d.rng), d.rng)
		if d.FullGradient != nil {
			d.FullGradient(d.snapshotGradient, d.snapshot)
		} else {
			d.Model.Gradient(d.snapshotGradient, d.snapshot)
		}
	}
	if d.Curvature != nil {
		d.Curvature(d.curvature, d.snapshot)
	}
	for i, c := range d.curvature {
		d.steps[i] = d.step / c
	}
}

func (d *descent) move() {
	for i, g := range d.gradient {
		d.theta[i] -= min(max(d.steps[i]*g, -d.maxMove), d.maxMove)
	}
	if d.Penalty != nil {
		d.Penalty.Prox(d.theta, d.steps)
	}
}

// scaledGradient returns the last epoch's mean proximal gradient, read from
// how far it moved, with each coordinate divided by its curvature's root.
func (d *descent) scaledGradient() []float64 {
	perStep := 1 / d.epochStep()
	for i, c := range d.curvature {
		d.gradient[i] = (d.snapshot[i] - d.theta[i]) * math.Sqrt(c) * perStep
	}
	return d.gradient
}
