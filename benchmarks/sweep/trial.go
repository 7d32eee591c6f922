package sweep

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership"
)

// Start says what is wrong when a run begins.
type Start string

// The starts.
const (
	// WrongParameters has the true memberships, and each log rate off by ±0.5.
	// It is the theory's setting: a point in a ball about the truth.
	WrongParameters Start = "parameters"
	// WrongMemberships has a fifth of the nodes in another block, and the
	// parameters that counting gives. It is like the start that a search leaves.
	WrongMemberships Start = "memberships"
)

func starts() []Start { return []Start{WrongParameters, WrongMemberships} }

const (
	parameterOffset = 0.5
	misplacedShare  = 0.2
	pairs           = blocks * (blocks + 1) / 2
	// The optimum is the mean of optimumSweeps steps of stochastic EM.
	burnInSweeps   = 8
	optimumSweeps  = 48
	distanceSweeps = 4
)

// rates holds a log rate for each pair of blocks.
type rates map[membership.BlockPair]float64

// trial is one graph, on which every method runs from every start.
type trial struct {
	graph     *graph.Graph
	ends      float64
	truth     []int32
	misplaced []int32
	epsilon   float64
	maxWork   float64
	stream    random.Stream

	trueRates, offRates, optimum rates
}

func newTrial(ctx context.Context, setting Setting, maxPasses float64, stream random.Stream) (*trial, error) {
	rng := rand.New(&stream)
	g, truth, err := setting.draw(ctx, rng)
	if err != nil {
		return nil, err
	}
	ends := float64(2 * g.EdgeCount())
	t := &trial{
		graph: g, ends: ends, truth: truth, misplaced: slices.Clone(truth), epsilon: setting.Epsilon, maxWork: maxPasses * ends,
		trueRates: rates{}, offRates: rates{}, optimum: rates{},
	}
	for node, block := range truth {
		if rng.Float64() < misplacedShare {
			t.misplaced[node] = (block + 1 + rng.Int32N(blocks-1)) % blocks
		}
	}
	for s := range int32(blocks) {
		for r := range s + 1 {
			pair := membership.BlockPair{From: r, To: s}
			t.trueRates[pair] = math.Log(affinity(r, s) / ends)
			t.offRates[pair] = t.trueRates[pair] + math.Copysign(parameterOffset, rng.NormFloat64())
		}
	}
	t.stream = stream
	return t, nil
}

func (t *trial) begin(start Start, seed uint64) (*state, error) {
	if start == WrongMemberships {
		return t.newState(t.misplaced, nil, seed)
	}
	return t.newState(t.truth, t.offRates, seed)
}

// newState starts at the given rates or, if there are none, at those that counting gives.
func (t *trial) newState(memberships []int32, at rates, seed uint64) (*state, error) {
	partition := membership.Partition{Blocks: memberships, Count: blocks}
	sampler, err := membership.NewSampler(t.graph, membership.Model{Structure: membership.DegreeCorrected}, partition, membership.SamplerSettings{Seed: seed, Threads: 1})
	if err != nil {
		return nil, err
	}
	s := &state{Sampler: sampler, graph: t.graph}
	if s.theta = s.solve(); len(s.theta) != pairs {
		return nil, errors.New("sweep: the graph is so small that two blocks have no edge")
	}
	if at != nil {
		s.setTheta(at)
	}
	return s, nil
}

func (s *state) setTheta(to rates) {
	for i, pair := range s.Pairs().Pairs {
		s.theta[i] = to[pair]
	}
}

// stepEM redraws every node, and then fits θ to the draw.
func (s *state) stepEM(ctx context.Context) error {
	s.condition(s.theta)
	err := s.Sweep(ctx)
	s.theta = s.solve()
	return err
}

// findOptimum sets the maximum-likelihood estimate, and returns a state at it.
func (t *trial) findOptimum(ctx context.Context) (*state, error) {
	s, err := t.newState(t.truth, t.trueRates, t.stream.Uint64())
	if err != nil {
		return nil, err
	}
	for sweep := range burnInSweeps + optimumSweeps {
		if err := s.stepEM(ctx); err != nil {
			return nil, err
		}
		if sweep >= burnInSweeps {
			for i, pair := range s.Pairs().Pairs {
				t.optimum[pair] += s.theta[i] / optimumSweeps
			}
		}
	}
	s.setTheta(t.optimum)
	return s, nil
}

// gap is the squared gradient norm at θ, scaled by the curvature, to second
// order about the optimum. A method's own gradients are too noisy to judge it by.
func (t *trial) gap(s *state) float64 {
	sum := 0.0
	for i, pair := range s.Pairs().Pairs {
		curvature := affinity(pair.From, pair.To) / (blocks * blocks) // the pair's edges per edge end
		if pair.From == pair.To {
			curvature /= 2
		}
		off := s.theta[i] - t.optimum[pair]
		sum += curvature * off * off
	}
	return sum
}

// parameterError is the root mean square error of the log affinities.
func (t *trial) parameterError(s *state) float64 {
	sum := 0.0
	for i, pair := range s.Pairs().Pairs {
		off := s.theta[i] - t.trueRates[pair]
		sum += off * off
	}
	return math.Sqrt(sum / pairs)
}

// posteriorDistance is the mean over nodes of the total variation between the
// node's posterior at θ and its true block. It takes a new sampler, since a
// run's own skips the nodes that looked settled at an earlier θ.
func (t *trial) posteriorDistance(ctx context.Context, end *state) (float64, error) {
	memberships, at := make([]int32, len(t.truth)), rates{}
	for node, block := range end.Blocks() {
		memberships[node] = int32(block)
	}
	for i, pair := range end.Pairs().Pairs {
		at[pair] = end.theta[i]
	}
	s, err := t.newState(memberships, at, t.stream.Uint64())
	if err != nil {
		return 0, err
	}
	s.condition(s.theta)
	for sweep := range 2 * distanceSweeps {
		if sweep == distanceSweeps {
			s.Tally()
		}
		if err := s.Sweep(ctx); err != nil {
			return 0, err
		}
	}
	var choices []uint16
	var probabilities []float32
	sum := 0.0
	for node, block := range t.truth {
		choices, probabilities = s.Probabilities(node, choices[:0], probabilities[:0])
		for i, choice := range choices {
			if int32(choice) != block {
				sum += float64(probabilities[i])
			}
		}
	}
	return sum / float64(len(t.truth)), nil
}
