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
	levels := hierarchy{s.state}
	if model.Nested {
		levels = s.nest()
	}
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

func (s *searcher) startAfresh() {
	labels := make([]uint16, s.nodes)
	for node := range labels {
		labels[node] = uint16(s.side(int32(node)))
	}
	s.rebuild(labels, make([]block, 1+oneIf(s.bipartite())))
	if tune.start == 1 && !s.bipartite() {
		s.record()
		s.startFromClusters()
	}
}

// startFrom starts from a partition. Nodes that it leaves out are placed from their neighbours.
func (s *searcher) startFrom(start []int32) error {
	type key struct {
		block int32
		side  uint8
	}
	number := map[key]uint16{}
	labels, blocks := make([]uint16, s.nodes), []block(nil)
	for node, r := range start {
		k := key{max(r, -1), s.side(int32(node))}
		if _, seen := number[k]; !seen {
			if len(blocks) == MaxBlocks {
				return fmt.Errorf("the start has more than %d blocks", MaxBlocks)
			}
			number[k], blocks = uint16(len(blocks)), append(blocks, block{})
		}
		labels[node] = number[k]
		if s.pinned != nil && s.pinned[node] {
			blocks[number[k]].pinned = true
		}
	}
	s.rebuild(labels, blocks)
	s.record()
	s.wakeAll()
	s.descend()
	s.mergeDown()
	return nil
}

// DescriptionLength returns the description length of a partition, in nats.
// Blocks may have any numbers from 0 up, with gaps; Count is not read.
func DescriptionLength(g *graph.Graph, model Model, partition Partition) (float64, error) {
	o, err := objectiveOf(g, model)
	if err != nil {
		return math.NaN(), err
	}
	if !model.Nested {
		partition.Parents = nil
	}
	s := newSearcher(o, newControl(context.Background(), Settings{}))
	levels, err := s.adopt(partition)
	if err != nil {
		return math.NaN(), err
	}
	return o.fixedCost(nil) + levels.cost() + levels[0].approximationError(), nil
}
