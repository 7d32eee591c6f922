package sbm

import (
	"context"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/random"
)

// trialTwins is the number of twins drawn only to learn the hubs' losses.
const trialTwins = 2

// twinMaker draws the graphs of a check so that the model's own graphs pass it.
//
// Expected degrees come from their posterior: the observed ones hold noise
// already, and a twin from them would have it twice. And a hub loses edges where
// its chances would pass 1, so each class of degrees is raised by what it has
// lost in the twins so far.
type twinMaker struct {
	*predictor
	stream  random.Stream
	threads int
	// asked and got sum the propensities used and the degrees that came of them, by direction and class.
	asked, got [2][degreeClasses]float64
}

func (p *predictor) newTwinMaker(ctx context.Context, seed uint64, threads int) (*twinMaker, error) {
	m := &twinMaker{predictor: p, stream: random.Stream(seed), threads: threads}
	for trial := 0; trial < trialTwins && len(p.degrees) > 0; trial++ {
		if _, err := m.next(ctx); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *twinMaker) next(ctx context.Context) (*graph.Graph, error) {
	options := TwinOptions{Seed: m.stream.Uint64(), Threads: m.threads}
	means := [2][]float32{m.out, m.in}
	var drawn [][]float64
	for direction, degrees := range m.degrees {
		propensities := degrees.draw(&m.stream)
		for node, mean := range means[direction] {
			class := degreeClass(int(mean))
			propensities[node] *= (m.asked[direction][class] + 1) / (m.got[direction][class] + 1)
		}
		drawn = append(drawn, propensities)
		options.out, options.in = drawn[0], propensities
	}
	simulation, err := m.Simulate(ctx, options)
	if err != nil {
		return nil, err
	}
	twin, err := simulation.Graph(ctx)
	if err != nil {
		return nil, err
	}
	adjacency := twin.Adjacency()
	for direction, propensities := range drawn {
		for node, mean := range means[direction] {
			class := degreeClass(int(mean))
			m.asked[direction][class] += propensities[node]
			m.got[direction][class] += float64(len(adjacency.Run(node<<adjacency.Shift() + direction)))
		}
	}
	return twin, nil
}
