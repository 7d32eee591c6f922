// Package layers fits graphs whose edges have layers, or windows of time. Windows
// are layers in which each node has a copy, with links from each copy to the next.
package layers

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/membership"
)

// someBlocks are imposed for a start where a search has found none.
const someBlocks = 8

// Search is membership.Search for a graph with layers. It searches again without
// those that do not follow the blocks found, since they have only made blocks dearer.
func Search(ctx context.Context, g *graph.Graph, m model.Model, settings membership.Settings) (*membership.Found, error) {
	m = m.Prepared(g)
	found, err := searchFromPooled(ctx, g, m, settings)
	switch {
	case err != nil || found.CutShort || settings.Start != nil:
	case imposesBlocks(settings):
		found, err = searchFromChosen(ctx, g, m, found, settings)
	default:
		found, err = searchParts(ctx, g, m, found, settings)
	}
	if err != nil || found.CutShort {
		return found, err
	}
	savings, err := model.LayerSavings(g, m, found.Blocks)
	carries := append(model.Carriers(savings), true) // any links between copies stay
	if err != nil || !slices.Contains(carries, false) {
		return found, err
	}
	settings.Start = found.Blocks
	again, err := searchAmong(ctx, g, m, carries, settings)
	if err != nil {
		return nil, err
	}
	return shorter(found, again), nil
}

// searchFromPooled starts from the blocks of the pooled layers, if those show any. They are cheaper to
// search, and in them a block need not pay for a count in every layer while it takes shape.
func searchFromPooled(ctx context.Context, g *graph.Graph, m model.Model, settings membership.Settings) (*membership.Found, error) {
	if settings.Start == nil {
		pooled, err := searchPooled(ctx, g, func(int) bool { return true }, settings)
		if err != nil {
			return nil, err
		}
		if isDivided(g, pooled) {
			settings.Start = pooled.Blocks
		}
	}
	return membership.Search(ctx, g, m, settings)
}

func isDivided(g *graph.Graph, found *membership.Found) bool {
	return found.Count > model.FewestBlocks(g)
}

// searchPooled is a rough search of the graph in which some of the edges join the nodes, each pair once.
func searchPooled(ctx context.Context, g *graph.Graph, keep func(edge int) bool, settings membership.Settings) (*membership.Found, error) {
	list := g.WithoutValues().WithoutLayers().EdgeList()
	edges := list.Edges[:0]
	for edge, e := range list.Edges {
		if keep(edge) {
			edges = append(edges, e)
		}
	}
	pooled, err := graph.Build(ctx, graph.EdgeList{Directed: list.Directed, Names: list.Names, Sides: list.Sides, Edges: slices.Compact(edges)}, settings.Threads)
	if err != nil {
		return nil, err
	}
	const roughly = 0.25
	settings.Effort = roughly * cmp.Or(settings.Effort, 1)
	return membership.Search(ctx, pooled, model.Model{}, settings)
}

func imposesBlocks(settings membership.Settings) bool {
	return settings.Blocks > 0 || settings.SideBlocks != [2]int{}
}

// searchFromChosen imposes the number of blocks on those of a free search. Where the pooled
// layers show nothing, a start with that number is noise, and has no merges or splits to mend it.
func searchFromChosen(ctx context.Context, g *graph.Graph, m model.Model, found *membership.Found, settings membership.Settings) (*membership.Found, error) {
	free := settings
	free.Blocks, free.SideBlocks = 0, [2]int{}
	chosen, err := Search(ctx, g, m, free)
	if err != nil {
		return nil, err
	}
	settings.Start = chosen.Blocks
	again, err := membership.Search(ctx, g, m, settings)
	if err != nil {
		return nil, err
	}
	return shorter(found, again), nil
}

// searchParts looks again where no blocks were found, since layers of noise can drown the
// others. It tries the sparsest layers together, and then starts from blocks imposed on each of the densest,
// since one layer may show too little to pay for them and yet enough to start from.
func searchParts(ctx context.Context, g *graph.Graph, m model.Model, found *membership.Found, settings membership.Settings) (*membership.Found, error) {
	const mostAlone = 8
	edges := make([]int, len(g.Layers().Levels))
	for _, layer := range g.Layers().Numbers {
		edges[int(layer)]++
	}
	order := bulk.Indices(len(edges))
	slices.SortStableFunc(order, func(a, b int32) int { return edges[a] - edges[b] })
	var parts [][]int32
	for count := 1; count < len(order); count *= 2 {
		parts = append(parts, order[:count])
	}
	together := len(parts)
	parts = slices.AppendSeq(parts, slices.Chunk(order[max(0, len(order)-mostAlone):], 1))
	for i, part := range parts {
		if isDivided(g, found) || found.CutShort {
			break
		}
		kept := make([]bool, len(order))
		for _, layer := range part {
			kept[layer] = true
		}
		own := settings
		own.Blocks = min(someBlocks, g.NodeCount()) * bulk.OneIf(i >= together)
		again, err := searchAmong(ctx, g, m, kept, own)
		if err != nil {
			return nil, err
		}
		if i < together {
			found = shorter(found, again)
		}
		if isDivided(g, again) {
			own.Blocks, own.Start = 0, again.Blocks // the other layers may show these blocks too
			if again, err = membership.Search(ctx, g, m, own); err != nil {
				return nil, err
			}
			found = shorter(found, again)
		}
	}
	return found, nil
}

// someValues is the evidence of some of a graph's edges. It stays tuned as it is for all.
type someValues struct {
	family.Evidence
	observations []family.Observation
}

func (v someValues) Observations() []family.Observation         { return v.observations }
func (v someValues) Retune(iter.Seq[[]float64]) family.Evidence { return v }

// searchAmong searches some of the layers, and measures the outcome on all.
func searchAmong(ctx context.Context, g *graph.Graph, m model.Model, kept []bool, settings membership.Settings) (*membership.Found, error) {
	var edges []int32
	for edge, layer := range g.Layers().Numbers {
		if kept[int(layer)] {
			edges = append(edges, int32(edge))
		}
	}
	part := m
	if m.Values != nil {
		part.Values = someValues{m.Values, bulk.Pick(bulk.Runner{}, m.Values.Observations(), edges)}
	}
	found, err := membership.Search(ctx, g.Pick(edges), part, settings)
	if err != nil {
		return nil, err
	}
	found.DescriptionLength, err = model.Measure(g, m, found.Partition)
	found.Values, found.Steps = m.Values, []membership.Step{{Blocks: found.Count, DescriptionLength: found.DescriptionLength}}
	return found, err
}

// shorter returns the better of two searches, with the steps of both.
func shorter(first, second *membership.Found) *membership.Found {
	best := *first
	if second.DescriptionLength < first.DescriptionLength {
		best = *second
	}
	best.Steps, best.CutShort = slices.Concat(first.Steps, second.Steps), first.CutShort || second.CutShort
	return &best
}
