package layers

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/membership"
)

// Search is membership.Search for the copies. It starts from blocks that hold for all time, and lets
// the nodes move. If none are left, it imposes some on the pooled windows, and then on the busiest.
func (c *Copies) Search(ctx context.Context, m model.Model, settings membership.Settings) (*membership.Found, error) {
	if m = m.Prepared(c.Graph); settings.Start != nil && slices.Min(settings.Start) >= 0 {
		return c.follow(ctx, m, settings)
	}
	windows, edges, busiest := c.Source.Windows().Numbers, map[float64]int{}, 0.0
	for _, window := range windows {
		if edges[window]++; edges[window] > edges[busiest] {
			busiest = window
		}
	}
	all, inBusiest := func(int) bool { return true }, func(edge int) bool { return windows[edge] == busiest }
	found, err := c.searchFrom(ctx, m, settings, all, settings.Blocks)
	for _, keep := range []func(int) bool{all, inBusiest} {
		if err != nil || found.Count > 1+bulk.OneIf(c.Graph.Bipartite()) || found.CutShort || imposesBlocks(settings) {
			break
		}
		var again *membership.Found
		if again, err = c.searchFrom(ctx, m, settings, keep, min(someBlocks, c.Source.NodeCount())); err == nil {
			found = shorter(found, again)
		}
	}
	return found, err
}

// searchFrom starts from the blocks of the graph in which some of the edges join the nodes, each pair once. Their number may be 0, for any.
func (c *Copies) searchFrom(ctx context.Context, m model.Model, settings membership.Settings, keep func(edge int) bool, blocks int) (*membership.Found, error) {
	list := c.Source.Filter(keep).EdgeList()
	pooled, err := graph.Build(ctx, graph.EdgeList{Directed: list.Directed, Names: list.Names, Sides: list.Sides, Edges: slices.Compact(list.Edges)}, settings.Threads)
	if err != nil {
		return nil, err
	}
	ofNodes, firstCopies := settings, c.First[:len(c.First)-1]
	ofNodes.Blocks, ofNodes.Rivals = blocks, nil
	ofNodes.Start, ofNodes.Pinned = bulk.Pick(bulk.Runner{}, settings.Start, firstCopies), bulk.Pick(bulk.Runner{}, settings.Pinned, firstCopies)
	still, err := membership.Search(ctx, pooled, model.Model{}, ofNodes)
	if err != nil {
		return nil, err
	}
	settings.Start = c.Spread(still.Blocks)
	return c.follow(ctx, m, settings)
}

// follow moves whole spells from the start for as long as that shortens the description by much, and then searches.
// In between it tries to do without the smallest block. One of nodes that move suits the pooled windows, and no merge removes it.
func (c *Copies) follow(ctx context.Context, m model.Model, settings membership.Settings) (*membership.Found, error) {
	const chanceOfChange, worthwhile = 0.1, 0.005 // the last in nats for each edge
	flat := m
	flat.Nested = false
	timed, cancel := settings.Timed(ctx)
	defer cancel()
	var best model.Partition
	for blocks, shortest, without := slices.Clone(settings.Start), math.Inf(1), -1; ; {
		p := model.Partition{Blocks: blocks, Count: len(bulk.Renumber(blocks))}
		length, err := model.Measure(c.Graph, flat, p)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		gain := shortest - length
		if gain > 0 {
			best, settings.Start, shortest = p, blocks, length
		}
		switch {
		case timed.Err() != nil, without >= 0 && gain <= 0:
			return c.searchAligned(ctx, m, settings)
		case gain >= worthwhile*float64(c.Graph.EdgeCount()):
			without = -1
		default:
			if without = c.spareBlock(best, settings); without < 0 {
				return c.searchAligned(ctx, m, settings)
			}
		}
		blocks = model.LikeliestTrajectories(c.Graph, flat, best, c.First, chanceOfChange, without)
		for at, pinned := range settings.Pinned {
			if pinned {
				blocks[at] = best.Blocks[at]
			}
		}
	}
}

// searchAligned searches again if the windows turn out to number the same blocks differently, which no move of a few copies mends.
func (c *Copies) searchAligned(ctx context.Context, m model.Model, settings membership.Settings) (*membership.Found, error) {
	found, err := Search(ctx, c.Graph, m, settings)
	if err != nil || found.CutShort || settings.Pinned != nil {
		return found, err
	}
	settings.Start, settings.Rivals = c.aligned(found.Partition), nil
	if Changes(c.First, settings.Start) >= Changes(c.First, found.Blocks) {
		return found, nil
	}
	again, err := Search(ctx, c.Graph, m, settings)
	if err != nil {
		return nil, err
	}
	return shorter(found, again), nil
}

// aligned swaps each window's numbers for those that most of their nodes had when last seen.
func (c *Copies) aligned(p model.Partition) []int32 {
	blocks, isFirst := slices.Clone(p.Blocks), make([]bool, len(p.Blocks))
	for _, at := range c.First[:len(c.First)-1] {
		isFirst[at] = true
	}
	windows := slices.Clone(c.Windows)
	numbers := slices.Compact(slices.Sorted(slices.Values(windows)))
	for at, window := range windows {
		rank, _ := slices.BinarySearch(numbers, window)
		windows[at] = int32(rank)
	}
	byWindow := bulk.GroupByLabel(windows, len(numbers), nil)
	for window := range int32(len(numbers)) {
		overlaps, renamed := counts.NewOverlaps(p.Count, p.Count), bulk.Indices(p.Count)
		for _, at := range byWindow.Members(window) {
			if !isFirst[at] {
				overlaps.Increase(blocks[at], blocks[at-1], 1)
			}
		}
		partners, _ := overlaps.Match(1)
		for block, partner := range partners {
			if partner >= 0 {
				renamed[slices.Index(renamed, partner)], renamed[block] = renamed[block], partner
			}
		}
		for _, at := range byWindow.Members(window) {
			blocks[at] = renamed[blocks[at]]
		}
	}
	return blocks
}

// spareBlock returns the smallest block, or -1 if the settings or its side need it.
func (c *Copies) spareBlock(p model.Partition, settings membership.Settings) int {
	sizes := make([]int, p.Count)
	for _, block := range p.Blocks {
		sizes[block]++
	}
	smallest := slices.Index(sizes, slices.Min(sizes))
	side := c.Graph.Side(slices.Index(p.Blocks, int32(smallest)))
	if imposesBlocks(settings) || p.Count <= settings.MinBlocks || sizes[smallest] == c.Graph.SideCounts()[side] {
		return -1
	}
	return smallest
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
