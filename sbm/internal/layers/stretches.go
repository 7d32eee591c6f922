package layers

import (
	"context"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/membership"
)

// stretches cuts time into runs of windows that have edges enough to show the blocks, and returns the last window of each.
func (c *Copies) stretches() (lasts []int32) {
	const edgesPerNode = 25
	edges, held := make([]int, len(c.Keys)+1), 0
	for _, layer := range c.Graph.Layers().Numbers {
		edges[int(layer)]++
	}
	for layer, key := range c.Keys[:len(c.Keys)-1] {
		if held += edges[layer]; held >= edgesPerNode*c.Source.NodeCount() && c.Keys[layer+1].Window > key.Window {
			lasts, held = append(lasts, int32(key.Window)), 0
		}
	}
	return append(lasts, math.MaxInt32)
}

// carryForward finds the blocks of the first stretch of a long timeline, and follows the nodes from each stretch into the next. Where
// they keep moving, all windows pooled show only mixtures. It returns nil for a short timeline, a given start, or no blocks.
func (c *Copies) carryForward(ctx context.Context, m model.Model, settings membership.Settings) ([]int32, error) {
	const fewestStretches, sweeps = 4, 2
	lasts := c.stretches()
	if len(lasts) < fewestStretches || settings.Start != nil {
		return nil, nil
	}
	first, err := searchPooled(ctx, c.Source, func(edge int) bool { return int32(c.Source.Windows().Numbers[edge]) <= lasts[0] }, settings)
	if err != nil || !isDivided(c.Graph, first) {
		return nil, err
	}
	timed, cancel := settings.Timed(ctx)
	defer cancel()
	t, next := model.NewTrajectories(c.Graph, m, model.Partition{Blocks: c.Spread(first.Blocks), Count: first.Count}), slices.Clone(c.First)
	for _, last := range lasts {
		var runs []model.Run
		for node, from := range c.First[:len(c.First)-1] {
			run := model.Run{From: max(from, next[node]-1), To: next[node]} // the copy before anchors it
			for ; run.To < c.First[node+1] && c.Windows[run.To] <= last; run.To++ {
				if block := t.Labels[run.From]; block != t.Labels[run.To] {
					t.Move(run.To, int32(block))
				}
			}
			if run.To > next[node] {
				runs, next[node] = append(runs, run), run.To
			}
		}
		for sweep := 0; sweep < sweeps && timed.Err() == nil; sweep++ {
			t.Sweep(runs, chanceOfChange, noBlock, nil)
		}
	}
	return bulk.Converted[int32](t.Labels), nil
}

// drifts reports whether the nodes spend over a quarter of their windows outside their commonest blocks.
func (c *Copies) drifts(blocks []int32) bool {
	away := 0
	for at, commonest := range c.Spread(Commonest(c.First, blocks)) {
		away += bulk.OneIf(blocks[at] != commonest)
	}
	return 4*away > len(blocks)
}
