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
	s.nested = model.Nested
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

// constrain takes in the fixed numbers of blocks and the pins.
func (s *searcher) constrain(settings Settings) error {
	if settings.Start != nil && len(settings.Start) != s.nodes || settings.Pinned != nil && len(settings.Pinned) != len(settings.Start) {
		return errors.New("the start and the pins must have one entry for each node")
	}
	s.pinned, s.target = settings.Pinned, settings.SideBlocks
	// Pinned blocks stay apart, and each other block needs a free node.
	var fewest, most [2]int
	seen := map[int32]bool{}
	for node := range int32(s.nodes) {
		if s.pinned == nil || !s.pinned[node] {
			most[s.side(node)]++
		} else if r := settings.Start[node]; r < 0 {
			return errors.New("a pinned node needs a block to start in")
		} else if !seen[r] {
			seen[r] = true
			fewest[s.side(node)]++
			most[s.side(node)]++
		}
	}
	fewest = [2]int{max(fewest[0], min(most[0], 1)), max(fewest[1], min(most[1], 1))}
	if s.target == [2]int{} {
		s.target, s.sharedTarget = [2]int{settings.Blocks, settings.Blocks}, true
		fewest[0], most[0] = fewest[0]+fewest[1], most[0]+most[1]
		fewest[1], most[1] = fewest[0], most[0]
	}
	for side, k := range s.target {
		if highest := min(most[side], MaxBlocks/2); k != 0 && (k < fewest[side] || k > highest) {
			return fmt.Errorf("cannot make %d blocks here: the number must be from %d to %d", k, fewest[side], highest)
		}
	}
	return nil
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
