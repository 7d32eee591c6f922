package sbm

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/netfit/netfit/graph"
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
	// Saving is how many nats shorter the description is than with each node kept in one block.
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

// At returns each node's memberships in a window. One that has no edges there is as it was last seen, or else first.
func (t *Timeline) At(window int) Memberships {
	return model.CollectMemberships(len(t.First)-1, nil, func(node int, blocks []uint16, probabilities []float32) ([]uint16, []float32) {
		seen := sort.Search(int(t.First[node+1]-t.First[node]), func(i int) bool { return int(t.Windows[int(t.First[node])+i]) > window })
		own, chances := t.Memberships.Of(int(t.First[node]) + max(seen-1, 0))
		return append(blocks, own...), append(probabilities, chances...)
	})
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
	if f.values, err = f.values.Unfolded(ctx, copies.Graph, given.ofValues()); err != nil {
		return nil, err
	}
	f.graph, f.copies = copies.Graph, copies
	f.options.Init, f.options.Fixed = copies.Spread(given.Init), copies.Spread(given.Fixed)
	r, err := f.fit(ctx)
	if err != nil {
		return nil, err
	}
	if r.Graph, r.Options = g, given; f.lengthOnly {
		return r, nil
	}
	t := &Timeline{
		First: copies.First, Windows: copies.Windows, Block: r.Block, Partition: r.Partition, Memberships: r.Memberships,
		Transitions: model.Transitions(copies.Graph, copies.First, r.Draws, r.Blocks),
	}
	r.Timeline, r.Pinned = t, 0
	for _, block := range given.Fixed {
		r.Pinned += bulk.OneIf(block >= 0)
	}
	r.Block, r.Partition = layers.Commonest(t.First, t.Block), layers.Commonest(t.First, t.Partition)
	r.Memberships = t.timeSpent(r.Block, r.Blocks)
	for i, draw := range r.Draws {
		r.Draws[i] = layers.Commonest(t.First, draw)
	}
	for _, levels := range [][]Level{r.Hierarchy, r.Ladder} {
		for i := range levels {
			levels[i].Probabilities = t.timeSpentIn(&levels[i], r.Block)
		}
	}
	r.Activities = t.meanActivities(r.Activities)
	_, pinned, _ := startingBlocks(f.graph, f.options) // the fit has started from them
	_, t.Saving, err = copies.WeighMovement(ctx, f.model, t.Partition, pinned)
	return r, err
}

// onNodes returns the graph of the user's nodes, and their part of a partition. Of copies that is the commonest block.
func (f *fitter) onNodes(p model.Partition) (*graph.Graph, model.Partition) {
	if f.copies == nil {
		return f.graph, p
	}
	return f.copies.Source, model.Partition{Blocks: layers.Commonest(f.copies.First, p.Blocks), Count: p.Count}
}

// timeSpentIn turns a level's probabilities for the copies into the share of its windows
// that each node spends in the group of its commonest block, less any doubt.
func (t *Timeline) timeSpentIn(level *Level, commonest []int32) []float32 {
	shares := make([]float32, len(commonest))
	for node, block := range commonest {
		for entry := t.First[node]; entry < t.First[node+1]; entry++ {
			if level.Groups[t.Block[entry]] == level.Groups[block] {
				shares[node] += level.Probabilities[entry]
			}
		}
		shares[node] /= float32(t.First[node+1] - t.First[node])
	}
	return shares
}

// meanActivities averages those of each node's copies, which are fitted apart.
func (t *Timeline) meanActivities(ofCopies []Activity) (means []Activity) {
	ends := len(ofCopies) / len(t.Windows)
	for run := range ends * (len(t.First) - 1) {
		from, to := int(t.First[run/ends]), int(t.First[run/ends+1])
		var mean Activity
		for entry := from; entry < to; entry++ {
			a := ofCopies[entry*ends+run%ends]
			mean = Activity{Value: mean.Value + a.Value/float64(to-from), SE: math.Hypot(mean.SE, a.SE/float64(to-from))}
		}
		means = append(means, mean)
	}
	return means
}

// timeSpent gives each node's expected share of its windows in each block, its commonest block first.
func (t *Timeline) timeSpent(commonest []int32, blocks int) Memberships {
	shares := make([]float32, blocks)
	spent := model.CollectMemberships(len(commonest), nil, func(node int, listed []uint16, probabilities []float32) ([]uint16, []float32) {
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
