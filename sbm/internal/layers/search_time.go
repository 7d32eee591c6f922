package layers

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/membership"
)

// Search is membership.Search for the copies. It starts from blocks that hold for all time, and lets
// the nodes move. If none are left, it imposes some on the pooled windows, and then on the busiest.
func (c *Copies) Search(ctx context.Context, m model.Model, settings membership.Settings) (*membership.Found, error) {
	if m = m.Prepared(c.Graph); settings.Start != nil && slices.Min(settings.Start) >= 0 {
		return c.follow(ctx, m, settings)
	}
	windows, edges, busiest := c.source.Windows().Numbers, map[float64]int{}, 0.0
	for _, window := range windows {
		if edges[window]++; edges[window] > edges[busiest] {
			busiest = window
		}
	}
	all, inBusiest := func(int) bool { return true }, func(edge int) bool { return windows[edge] == busiest }
	found, err := c.searchFrom(ctx, m, settings, all, settings.Blocks)
	for _, keep := range []func(int) bool{all, inBusiest} {
		if err != nil || found.Count > 1 || found.CutShort || settings.Blocks > 0 {
			break
		}
		var again *membership.Found
		if again, err = c.searchFrom(ctx, m, settings, keep, min(someBlocks, c.source.NodeCount())); err == nil {
			found = shorter(found, again)
		}
	}
	return found, err
}

// searchFrom starts from the blocks of the graph in which some of the edges join the nodes, each pair once. Their number may be 0, for any.
func (c *Copies) searchFrom(ctx context.Context, m model.Model, settings membership.Settings, keep func(edge int) bool, blocks int) (*membership.Found, error) {
	list := c.source.Filter(keep).EdgeList()
	pooled, err := graph.Build(ctx, graph.EdgeList{Directed: list.Directed, Names: list.Names, Edges: slices.Compact(list.Edges)}, settings.Threads)
	if err != nil {
		return nil, err
	}
	ofNodes, firstCopies := settings, c.First[:len(c.First)-1]
	ofNodes.Blocks = blocks
	ofNodes.Start, ofNodes.Pinned = bulk.Pick(bulk.Runner{}, settings.Start, firstCopies), bulk.Pick(bulk.Runner{}, settings.Pinned, firstCopies)
	still, err := membership.Search(ctx, pooled, model.Model{}, ofNodes)
	if err != nil {
		return nil, err
	}
	settings.Start = c.Spread(still.Blocks)
	return c.follow(ctx, m, settings)
}

// follow moves whole spells from the start for as long as that shortens the description by much, and then searches.
func (c *Copies) follow(ctx context.Context, m model.Model, settings membership.Settings) (*membership.Found, error) {
	const chanceOfChange, worthwhile = 0.1, 0.005 // the last in nats for each edge
	timed, cancel := settings.Timed(ctx)
	defer cancel()
	for blocks, shortest := slices.Clone(settings.Start), math.Inf(1); ; {
		p := model.Partition{Blocks: blocks, Count: len(bulk.Renumber(blocks))}
		length, err := model.Measure(c.Graph, m, p)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		gain := shortest - length
		if gain > 0 {
			settings.Start, shortest = blocks, length
		}
		if gain < worthwhile*float64(c.Graph.EdgeCount()) || timed.Err() != nil {
			return Search(ctx, c.Graph, m, settings)
		}
		blocks = model.LikeliestTrajectories(c.Graph, m, p, c.First, chanceOfChange)
		for at, pinned := range settings.Pinned {
			if pinned {
				blocks[at] = p.Blocks[at]
			}
		}
	}
}

// Changes counts the steps from one copy to the next at which the block changes.
func Changes(first, blocks []int32) (changes int) {
	for node, from := range first[:len(first)-1] {
		for at := from + 1; at < first[node+1]; at++ {
			changes += bulk.OneIf(blocks[at] != blocks[at-1])
		}
	}
	return changes
}
