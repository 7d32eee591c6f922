// Package search looks for the partition with the shortest description.
package search

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
)

// Search looks for the partition of g with the shortest description under the
// model. The outcome depends on the seed, and not on the number of threads.
func Search(ctx context.Context, g *graph.Graph, m model.Model, settings Settings) (*Found, error) {
	p := nodePlan(m.Nested, g.NodeCount(), settings.effort())
	if settings.NoSplits && settings.Blocks == 0 && settings.MinBlocks == 0 && settings.SideBlocks == [2]int{} {
		p.cycle = nil
	}
	if len(settings.Rivals) > 0 {
		if slices.Contains(settings.Pinned, true) {
			return nil, errors.New("a start with pinned nodes cannot have rivals")
		}
		for _, blocks := range append([][]int32{settings.Start}, settings.Rivals...) {
			if len(blocks) != g.NodeCount() || slices.Min(blocks) < 0 || slices.Max(blocks) >= model.MaxBlocks {
				return nil, fmt.Errorf("the start and its rivals must give each node a block below %d", model.MaxBlocks)
			}
		}
		p, settings.Start = p.withRivals(settings.Rivals), rivals(settings.Rivals).cut(settings, g.Degree)
	}
	return searchBy(ctx, g, m, settings, p)
}

func searchBy(ctx context.Context, g *graph.Graph, m model.Model, settings Settings, p plan) (*Found, error) {
	o, err := model.NewObjective(g, m)
	if err != nil {
		return nil, err
	}
	c, finish := newControl(ctx, settings)
	defer finish()
	s := newSearcher(newLevel(o, c), p)
	if err := s.constrain(settings); err != nil {
		return nil, err
	}
	s.nested, s.reconsider, s.clustered = m.Nested, settings.Reconsider, hasTightClusters(s.level)
	found := new(Found)
	s.observe = func(blocks int, length float64) {
		found.Steps = append(found.Steps, Step{blocks, length})
		if settings.Progress != nil {
			settings.Progress(blocks)
		}
	}
	if settings.Start != nil {
		err = startFrom(s, settings.Start)
	} else {
		startAfresh(s)
	}
	if err != nil {
		return nil, err
	}
	if m.Nested || s.pinned == nil || slices.Contains(s.pinned, false) { // else nothing can change
		s.improve()
	}
	levels := s.levels()
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("search: %w", err)
	}
	found.Partition, found.Values, found.CutShort = levels.Partition(), s.Family(), s.cutShort
	remainder := s.Remainder(s.pool)
	found.DescriptionLength = levels.Length() + remainder
	for i := range found.Steps {
		found.Steps[i].DescriptionLength += remainder
	}
	return found, nil
}
