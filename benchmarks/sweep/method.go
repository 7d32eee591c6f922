package sweep

import (
	"context"
	"math"
	"time"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/vrsgd"
)

// Method is a way to estimate the parameters. All share one sampler, and all
// the descents are [vrsgd.Minimize] with the same minibatches and curvature.
type Method string

// The methods.
const (
	// Classes is VR-SGD with the schedule by degree
	// classes, and snapshot gradients from the running totals of all edges.
	Classes Method = "vrsgd-classes"
	// Paper is the same with the paper's single factor d_min/d_max.
	Paper Method = "vrsgd-paper"
	// Algorithm2 is Paper with snapshot gradients from the batch alone.
	Algorithm2 Method = "algorithm-2"
	// TunedClasses is Classes with its step tuned.
	TunedClasses Method = "vrsgd-tuned"
	// TunedAlgorithm2 is Algorithm2 with its step tuned. On a graph of one degree
	// it differs from TunedSGD by the variance reduction alone.
	TunedAlgorithm2 Method = "algorithm-2-tuned"
	// TunedSGD is plain stochastic gradient descent, with a tuned constant step
	// and the batches of Classes.
	TunedSGD Method = "sgd-tuned"
	// StochasticEM redraws every node before each complete-data estimate.
	StochasticEM Method = "stochastic-em"
	// BatchEM takes the posterior of every edge before each estimate. Only mixed membership has that in closed form.
	BatchEM Method = "batch-em"
	// Optimum is the maximum-likelihood estimate that the others aim at. Its
	// rows have errors but no cost.
	Optimum Method = "optimum"
)

func methods() []Method {
	return []Method{Classes, Paper, Algorithm2, TunedClasses, TunedAlgorithm2, TunedSGD, StochasticEM}
}

func (m Method) tuned() bool { return m == TunedClasses || m == TunedAlgorithm2 || m == TunedSGD }

func (m Method) schedule(g *graph.Graph) vrsgd.Schedule {
	if m == Paper || m == Algorithm2 || m == TunedAlgorithm2 {
		return vrsgd.NetworkSchedule(g.NodeCount(), g.Degree, vrsgd.DefaultAlpha)
	}
	return vrsgd.ClassSchedule(g.NodeCount(), g.Degree, vrsgd.DefaultAlpha)
}

// Cost is what a run spent.
type Cost struct {
	// Reached reports whether the run came within ε, and stayed there for a
	// further pass. If so the cost is that of getting there, and if not the whole run's.
	Reached bool
	// Work counts the edge ends of the nodes drawn.
	Work    int64
	Seconds float64
}

// referee follows a run and says when it has ended.
type referee struct {
	cost    Cost
	within  bool
	epsilon float64
	stay    int64 // the work for which a run must remain within ε
	maxWork float64
	began   time.Time
}

// observe reports whether the run should go on.
func (r *referee) observe(gap float64, work int64) bool {
	wasWithin := r.within
	if r.within = gap <= r.epsilon; !r.within || !wasWithin {
		r.cost.Work, r.cost.Seconds = work, time.Since(r.began).Seconds()
	}
	if !r.within {
		return float64(work) < r.maxWork
	}
	r.cost.Reached = work >= r.cost.Work+r.stay
	return !r.cost.Reached
}

// attempt is one run of a method.
type attempt struct {
	method  Method
	start   Start
	step    float64 // multiplies the schedule's
	seed    uint64
	maxWork float64
}

func (t *trial) run(ctx context.Context, a attempt) (*state, Cost, error) {
	s, err := t.begin(a.start, a.seed)
	if err != nil {
		return nil, Cost{}, err
	}
	r := &referee{epsilon: t.epsilon, stay: int64(t.ends), maxWork: a.maxWork}
	if a.method == StochasticEM {
		err = t.iterateEM(ctx, s, r)
	} else {
		err = t.descend(ctx, s, r, a)
	}
	return s, r.cost, err
}

func (t *trial) iterateEM(ctx context.Context, s *state, r *referee) error {
	r.began = time.Now()
	for work := int64(t.ends); ; work += int64(t.ends) {
		if err := s.stepEM(ctx); err != nil || !r.observe(t.gap(s), work) {
			return err
		}
	}
}

func (t *trial) descend(ctx context.Context, s *state, r *referee, a attempt) error {
	snapshots := float64(bulk.OneIf(a.method != TunedSGD))
	// A longer step gets a shorter epoch, so that an epoch moves as far as before.
	schedule := a.method.schedule(t.graph).Scaled(a.step, 1/a.step, snapshots/a.step)
	problem := s.problem(ctx, schedule)
	if a.method == Algorithm2 || a.method == TunedAlgorithm2 {
		problem.FullGradient = nil
	}
	r.began = time.Now()
	_, err := vrsgd.Minimize(ctx, problem, vrsgd.Settings{
		Seed: a.seed, MaxMove: maxMove, MaxEpochs: math.MaxInt, KeepGoing: true,
		Observe: func(result *vrsgd.Result) bool {
			copy(s.theta, result.Theta)
			return r.observe(t.gap(s), result.Work)
		},
	})
	return err
}
