package layers

import (
	"context"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/membership"
)

// Search is membership.Search for the copies. Unless the nodes turn out to drift, it starts from blocks that hold for all time,
// and lets the nodes move. If none are left, it imposes some on the pooled windows, and then on the busiest.
func (c *Copies) Search(ctx context.Context, m model.Model, settings membership.Settings) (*membership.Found, error) {
	if m = m.Prepared(c.Graph); settings.Start != nil && slices.Min(settings.Start) >= 0 {
		return c.follow(ctx, m, settings)
	}
	carried, err := c.carryForward(ctx, m, settings)
	if err != nil {
		return nil, err
	} else if carried != nil && c.drifts(carried) {
		settings.Start = carried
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
		if err != nil || isDivided(c.Graph, found) || found.CutShort || imposesBlocks(settings) {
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
	ofNodes, firstCopies := settings, c.First[:len(c.First)-1]
	ofNodes.Blocks, ofNodes.Rivals = blocks, nil
	ofNodes.Start, ofNodes.Pinned = bulk.Pick(bulk.Runner{}, settings.Start, firstCopies), bulk.Pick(bulk.Runner{}, settings.Pinned, firstCopies)
	still, err := searchPooled(ctx, c.Source, keep, ofNodes)
	if err != nil {
		return nil, err
	}
	settings.Start = c.Spread(still.Blocks)
	return c.follow(ctx, m, settings)
}

// follow moves whole spells from the start, and then searches.
func (c *Copies) follow(ctx context.Context, m model.Model, settings membership.Settings) (*membership.Found, error) {
	timed, cancel := settings.Timed(ctx)
	defer cancel()
	start := slices.Clone(settings.Start)
	bulk.Renumber(start)
	w, err := c.newWalk(m, start)
	if err != nil {
		return nil, err
	}
	if err := w.settle(timed, chanceOfChange, noBlock, settings.Pinned); err != nil {
		return nil, err
	}
	settings.Start = w.best
	found, err := c.searchAligned(ctx, m, settings)
	if err == nil && !found.CutShort && !imposesBlocks(settings) {
		found, err = c.dissolveSmallest(ctx, m, found, settings)
	}
	if err != nil || found.CutShort {
		return found, err
	}
	return c.preferStillness(timed, m, found, settings)
}

// dissolveSmallest gives the spells of the smallest block to the others for as long as that pays. Nodes that move together
// get a block of their own in the pooled windows, whose rates then change in their stead, and no merge would remove it.
func (c *Copies) dissolveSmallest(ctx context.Context, m model.Model, found *membership.Found, settings membership.Settings) (*membership.Found, error) {
	timed, cancel := settings.Timed(ctx)
	defer cancel()
	m.Values = found.Values
	w, err := c.newWalk(m, found.Blocks)
	if err != nil {
		return nil, err
	}
	before := w.length
	for last := math.Inf(1); w.length < last && timed.Err() == nil; {
		smallest := w.smallestSpare(settings.MinBlocks)
		if smallest == noBlock {
			break
		}
		last = w.length
		if err := w.settle(timed, chanceOfChange, smallest, settings.Pinned); err != nil {
			return nil, err
		}
	}
	if w.length >= before {
		return found, nil
	}
	if !m.Nested {
		return c.orElse(m, found, model.Partition{Blocks: w.best}.InNodeOrder())
	}
	settings.Start, settings.Rivals = w.best, nil // a hierarchy must be found anew
	again, err := Search(ctx, c.Graph, m, settings)
	if err != nil {
		return nil, err
	}
	return shorter(found, again), nil
}

// preferStillness stops all movement if that is shorter. Splits and merges cut through the
// nodes' spells, and leave changes that no move of a few copies undoes.
func (c *Copies) preferStillness(timed context.Context, m model.Model, found *membership.Found, settings membership.Settings) (*membership.Found, error) {
	m.Values = found.Values
	still, saving, err := c.WeighMovement(timed, m, found.Blocks, settings.Pinned)
	// A hierarchy, or a demand for so many blocks, needs the same ones.
	if err != nil || saving >= 0 || bulk.CountDistinct(still) < found.Count {
		return found, err
	}
	return c.orElse(m, found, model.Partition{Blocks: still, Count: found.Count, Parents: found.Parents})
}

// orElse returns what was found, or another partition if that is shorter.
func (c *Copies) orElse(m model.Model, found *membership.Found, other model.Partition) (_ *membership.Found, err error) {
	again := *found
	again.Partition = other
	again.DescriptionLength, err = model.Measure(c.Graph, m, other)
	again.Steps = []membership.Step{{Blocks: again.Count, DescriptionLength: again.DescriptionLength}}
	return shorter(found, &again), err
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
