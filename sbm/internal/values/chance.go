package values

import (
	"context"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/rewired"
	"github.com/netfit/netfit/membership"
)

// lessChance returns what a search found, less the blocks that the graph's degrees explain as well.
func (v *Fit) lessChance(ctx context.Context, m membership.Model, settings membership.Settings, found *membership.Found) (_ *membership.Found, err error) {
	if !v.byDegree || m.Attributes != nil || settings.Pinned != nil || max(settings.Blocks, settings.MinBlocks-1) > 0 || settings.SideBlocks != [2]int{} {
		return found, nil
	}
	if v.column == nil && v.chosen != nil && v.Graph.LoopCount() == 0 {
		if found, err = v.mergeLoneHubs(ctx, m, settings, found); err != nil {
			return nil, err
		}
	}
	undivided, headStart, price := model.Undivided(v.Graph), 0.0, 0.0
	if settings.Start != nil && settings.Rivals == nil && !slices.Equal(settings.Start, undivided.Blocks) || found.Count == undivided.Count {
		return found, nil
	}
	if v.column != nil {
		headStart = v.undivided.chosen.length - v.chosen.length
	}
	if beats, err := v.beats(ctx, m, found, undivided, headStart); beats || err != nil {
		return found, err
	}
	if v.chance = true; v.column != nil {
		v.verdict = v.undivided
		m.Values, price = v.chosen.family, v.chosen.price()
	}
	length, err := membership.DescriptionLength(v.Graph, m, undivided)
	found.Partition, found.Values, found.DescriptionLength = undivided, m.Values, length+price
	found.Steps = append(found.Steps, membership.Step{Blocks: found.Count, DescriptionLength: found.DescriptionLength})
	return found, err
}

// mergeLoneHubs undoes what multiplicities do to the busiest nodes of a graph without
// loops: each gets a block of its own, only so that it need expect no loops.
func (v *Fit) mergeLoneHubs(ctx context.Context, m membership.Model, settings membership.Settings, found *membership.Found) (*membership.Found, error) {
	for found.Count > model.Undivided(v.Graph).Count && hasLoneNode(found.Partition) {
		settings.Start, settings.Rivals, settings.Blocks, settings.MaxBlocks = found.Blocks, nil, found.Count-1, 0
		fewer, err := membership.Search(ctx, v.Graph, m, settings)
		if err != nil {
			return nil, err
		}
		if beats, err := v.beats(ctx, m, found, fewer.Partition, 0); beats || err != nil {
			return found, err
		}
		fewer.Steps = slices.Concat(found.Steps, fewer.Steps)
		found = fewer
	}
	return found, nil
}

func hasLoneNode(p membership.Partition) bool {
	blocks := bulk.GroupByLabel(p.Blocks, p.Count, nil)
	return slices.ContainsFunc(bulk.Indices(p.Count), func(block int32) bool { return len(blocks.Members(block)) == 1 })
}

// beats is rewired.Beats, except that what was found stands, and is marked, if time runs out.
func (v *Fit) beats(ctx context.Context, m membership.Model, found *membership.Found, coarse membership.Partition, headStart float64) (beats bool, err error) {
	err = v.withinDeadline(ctx, func(ctx context.Context) (err error) {
		if err = ctx.Err(); err == nil {
			beats, err = rewired.Beats(ctx, v.Graph, m, found.Partition, coarse, headStart)
		}
		return err
	})
	found.CutShort = found.CutShort || v.cutShort
	return beats || found.CutShort, err
}
