package sbm

import (
	"context"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/sbm/internal/layers"
)

// Timeline holds each node's block in each window in which it has edges.
type Timeline struct {
	// Node i has the entries from First[i] up to First[i+1] of the next four
	// fields, in order of time. A node without edges has one, in the first window.
	First, Windows []int32
	// Block and Memberships are as in a Result, and so is Partition.
	Block, Partition []int32
	Memberships      Memberships
	// Transitions holds the chance that a node of one block is in another when it is next seen.
	Transitions []Transition
	// Saving is how many nats shorter the description is than with each node kept in its commonest block.
	Saving float64
}

// Transition is the Estimate of the chance of a step From one block To another, or to itself.
type Transition = model.Transition

// Movers counts the nodes whose most probable block changes, and Changes how often in all.
func (t *Timeline) Movers() (movers, changes int) {
	for node := range len(t.First) - 1 {
		own := layers.Changes(t.First[node:node+2], t.Block)
		movers, changes = movers+bulk.OneIf(own > 0), changes+own
	}
	return movers, changes
}

// fitTimeline fits the nodes' copies, and then sums them up for each node.
func (f *fitter) fitTimeline(ctx context.Context) (*Result, error) {
	g, given := f.graph, f.options
	if _, _, err := startingBlocks(g, given); err != nil {
		return nil, err
	}
	copies, err := layers.Unfold(ctx, g, given.Threads)
	if err != nil {
		return nil, err
	}
	if err := f.listLayers(copies.Keys); err != nil {
		return nil, err
	}
	f.values.Graph = copies.Graph
	f.graph, f.copies, f.search = copies.Graph, copies, copies.Search
	f.options.Init, f.options.Fixed = copies.Spread(given.Init), copies.Spread(given.Fixed)
	r, err := f.fit(ctx)
	if err != nil {
		return nil, err
	}
	t := &Timeline{
		First: copies.First, Windows: copies.Windows, Block: r.Block, Partition: r.Partition, Memberships: r.Memberships,
		Transitions: model.Transitions(copies.First, r.Draws, r.Blocks),
	}
	r.Graph, r.Options, r.Timeline, r.Pinned = g, given, t, 0
	for _, block := range given.Fixed {
		r.Pinned += bulk.OneIf(block >= 0)
	}
	r.Block, r.Partition = layers.Commonest(t.First, t.Block), layers.Commonest(t.First, t.Partition)
	r.Memberships = t.timeSpent(r.Block, r.Blocks)
	for i, draw := range r.Draws {
		r.Draws[i] = layers.Commonest(t.First, draw)
	}
	still, err := model.Measure(copies.Graph, model.Model{Persistent: true}, model.Partition{Blocks: copies.Spread(r.Partition)})
	t.Saving = still - r.DescriptionLength
	return r, err
}

// timeSpent gives each node's expected share of its windows in each block, its commonest block first.
func (t *Timeline) timeSpent(commonest []int32, blocks int) Memberships {
	shares := make([]float32, blocks)
	spent := model.CollectMemberships(len(commonest), func(node int, listed []uint16, probabilities []float32) ([]uint16, []float32) {
		first, from, to := len(listed), int(t.First[node]), int(t.First[node+1])
		for entry := from; entry < to; entry++ {
			own, chances := t.Memberships.Of(entry)
			for i, block := range own {
				if !slices.Contains(listed[first:], block) {
					listed = append(listed, block)
				}
				shares[block] += chances[i] / float32(to-from)
			}
		}
		for _, block := range listed[first:] {
			probabilities, shares[block] = append(probabilities, min(shares[block], 1)), 0
		}
		return listed, probabilities
	})
	for node, block := range commonest {
		spent.Promote(node, uint16(block))
	}
	return spent
}
