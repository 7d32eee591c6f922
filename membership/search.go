package membership

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/netfit/netfit/graph"
)

// Search looks for the partition of g with the shortest description under the
// model. The outcome depends on the seed, and not on the number of threads.
func Search(ctx context.Context, g *graph.Graph, model Model, settings Settings) (*Found, error) {
	o, err := objectiveOf(g, model)
	if err != nil {
		return nil, err
	}
	s := newSearcher(o, newControl(ctx, settings))
	if err := s.constrain(settings); err != nil {
		return nil, err
	}
	s.nested, s.reconsider = model.Nested, settings.Reconsider
	found, fixed := new(Found), o.fixedCost(settings.Pool)
	s.observe = func(blocks int, cost float64) {
		step := Step{blocks, cost + fixed}
		found.Steps = append(found.Steps, step)
		if settings.Progress != nil {
			settings.Progress(step)
		}
	}
	if settings.Start != nil {
		err = s.startFrom(settings.Start)
	} else {
		s.startAfresh()
	}
	if err != nil {
		return nil, err
	}
	s.improve()
	levels := s.levels()
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("search: %w", err)
	}
	found.Partition, found.Values, found.CutShort = levels.partition(), s.values, s.cutShort
	found.DescriptionLength = fixed + levels.cost() + s.approximationError()
	return found, nil
}

func objectiveOf(g *graph.Graph, model Model) (*objective, error) {
	w, known := wirings[model.Structure]
	switch {
	case g.NodeCount() == 0:
		return nil, errors.New("the graph has no nodes")
	case !known && model.Structure != "":
		return nil, fmt.Errorf("unknown structure %q", model.Structure)
	case model.Nested && (w == assortative || w == unobserved):
		return nil, fmt.Errorf("a hierarchy describes the edge counts between blocks, which structure %q does not have; use %q or %q", model.Structure, DegreeCorrected, Plain)
	case w == assortative && g.Bipartite():
		return nil, errors.New("the assortative structure needs edges within blocks, which a two-sided graph does not have")
	case model.Values != nil && (g.Adjacency().Edges == nil && g.EdgeCount() > 0 || len(model.Values.Observations()) != g.EdgeCount()):
		return nil, errors.New("the values do not belong to this graph")
	}
	return newObjective(newNetwork(g, model.Values), w, model.Values), nil
}

// DescriptionLength returns the description length of a partition, in nats.
// Blocks may have any numbers from 0 up, with gaps; Count is not read.
func DescriptionLength(g *graph.Graph, model Model, partition Partition) (float64, error) {
	o, err := objectiveOf(g, model)
	if err != nil {
		return math.NaN(), err
	}
	s := newSearcher(o, newControl(context.Background(), Settings{}))
	levels, err := s.adopt(partition, model.Nested)
	if err != nil {
		return math.NaN(), err
	}
	return o.fixedCost(nil) + levels.cost() + levels[0].approximationError(), nil
}
