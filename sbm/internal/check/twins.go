package check

import (
	"context"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/sbm/internal/predict"
	"github.com/netfit/netfit/sbm/internal/simulate"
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
	*predict.Predictor
	stream random.Stream
	// asked and got sum the propensities used and the degrees that came of them, by direction and class.
	asked, got [2][model.DegreeClasses]float64
}

func newTwinMaker(ctx context.Context, p *predict.Predictor, seed uint64) (*twinMaker, error) {
	m := &twinMaker{Predictor: p, stream: random.Stream(seed)}
	for trial := 0; trial < trialTwins && len(p.Posteriors) > 0; trial++ {
		if _, err := m.next(ctx); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// twinMakers holds one for each of a fit's layers.
type twinMakers []*twinMaker

func newTwinMakers(ctx context.Context, p *predict.Predictor, seed uint64) (all twinMakers, err error) {
	stream := random.Stream(seed)
	for _, part := range p.Parts(ctx) {
		maker, err := newTwinMaker(ctx, part, seed)
		if err != nil {
			return nil, err
		}
		all, seed = append(all, maker), stream.Uint64()
	}
	return all, nil
}

// next joins a twin of each layer.
func (all twinMakers) next(ctx context.Context, p *predict.Predictor) (*graph.Graph, error) {
	var parts []graph.EdgeList
	for _, maker := range all {
		twin, err := maker.next(ctx)
		if err != nil || p.Layers == nil {
			return twin, err
		}
		parts = append(parts, twin.EdgeList())
	}
	return graph.Build(ctx, p.Join(parts), p.Pool.Workers())
}

func (m *twinMaker) next(ctx context.Context) (*graph.Graph, error) {
	options := simulate.Twin{Seed: m.stream.Uint64()}
	means := [2][]float64{m.Out, m.In}
	var drawn [][]float64
	for direction, degrees := range m.Posteriors {
		propensities := degrees.Expected(func(rungs, weights []float64) float64 { return rungs[m.stream.Pick(weights)] })
		for node, mean := range means[direction] {
			class := model.DegreeClass(int(mean))
			propensities[node] *= (m.asked[direction][class] + 1) / (m.got[direction][class] + 1)
		}
		drawn = append(drawn, propensities)
		options.Out, options.In = drawn[0], propensities
	}
	list, err := options.Draw(bulk.NewRunner(ctx, m.Pool), m.Model)
	if err != nil {
		return nil, err
	}
	twin, err := graph.Build(ctx, list, m.Pool.Workers())
	if err != nil {
		return nil, err
	}
	adjacency := twin.Adjacency()
	for direction, propensities := range drawn {
		for node, mean := range means[direction] {
			class := model.DegreeClass(int(mean))
			m.asked[direction][class] += propensities[node]
			m.got[direction][class] += float64(len(adjacency.Run(node<<adjacency.Shift() + direction)))
		}
	}
	return twin, nil
}
