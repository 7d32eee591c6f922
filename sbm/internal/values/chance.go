package values

import (
	"context"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/model/rewired"
	"github.com/netfit/netfit/internal/model/rowwise"
	"github.com/netfit/netfit/membership"
)

// The summary's sentences for blocks that were given up.
const (
	byDegreesAlone = "Blocks would shorten the description, but by no more than the degrees alone explain, so there are none."
	byRowNoise     = "More blocks would shorten the description, but by no more than noise along the matrix's rows explains, as in sample correlations."
)

// lessChance returns what a search found, less the blocks that the graph's degrees, or the noise in a matrix's rows, explain as well.
func (v *Fit) lessChance(ctx context.Context, m membership.Model, settings membership.Settings, found *membership.Found) (_ *membership.Found, err error) {
	switch {
	case m.Attributes != nil || settings.Pinned != nil || settings.Blocks > 0 || settings.SideBlocks != [2]int{}:
		return found, nil
	case !m.Structure.ModelsEdges():
		return found, v.mergeRowNoise(ctx, m, settings, found)
	case !v.byDegree || settings.MinBlocks > 1:
		return found, nil
	}
	if v.column == nil && v.chosen != nil && v.Graph.LoopCount() == 0 {
		if found, err = v.mergeLoneHubs(ctx, m, settings, found); err != nil {
			return nil, err
		}
	}
	undivided, headStart := model.Undivided(v.Graph), 0.0
	// A start with blocks is the user's, or a chain that has passed this test.
	if settings.Start != nil && !slices.Equal(settings.Start, undivided.Blocks) || found.Count == undivided.Count {
		return found, nil
	}
	if v.column != nil {
		headStart = v.undivided.chosen.length - v.chosen.length
	}
	if beats, err := v.beats(ctx, m, found, undivided, headStart); beats || err != nil {
		return found, err
	}
	if v.chance = byDegreesAlone; v.column != nil {
		v.verdict = v.undivided
	}
	return found, v.replace(m, found, undivided)
}

// replace puts a partition, for which the values' model has been chosen, in the place of what was found.
func (v *Fit) replace(m membership.Model, found *membership.Found, p membership.Partition) error {
	price := 0.0
	if v.column != nil {
		m.Values, price, found.Values = v.chosen.family, v.chosen.price(), v.chosen.evidence()
	}
	length, err := membership.DescriptionLength(v.Graph, m, p)
	found.Partition, found.DescriptionLength = p, length+price
	found.Steps = append(found.Steps, membership.Step{Blocks: found.Count, DescriptionLength: found.DescriptionLength})
	return err
}

// mergeRowNoise joins the blocks of a full symmetric matrix of normal values that its rows' noise explains as well.
func (v *Fit) mergeRowNoise(ctx context.Context, m membership.Model, settings membership.Settings, found *membership.Found) error {
	g, fewest := v.Graph, max(settings.MinBlocks, 1)
	full := !g.Directed() && !g.Bipartite() && v.column.Known() == g.EdgeCount() &&
		g.EdgeCount()-g.LoopCount() == g.NodeCount()*(g.NodeCount()-1)/2 && listsEveryPair(g)
	if !full || v.chosen.name != "gaussian" && v.chosen.name != "lognormal" || v.covariates != nil || found.CutShort || found.Count <= fewest {
		return nil
	}
	err := v.withinDeadline(ctx, func(ctx context.Context) error {
		plain, err := v.try(ctx, v.chosen.name, counts.GroupEdges(g, found.Blocks, found.Count))
		if err != nil {
			return err
		}
		normal, numbers := plain.family.(family.Regression), v.column.Values()
		standard := func(edge int) float64 { return normal.Statistic(numbers[edge]) }
		merged, err := rowwise.Merge(ctx, g, standard, found.Partition, fewest, plain.length-v.chosen.length)
		if err != nil || merged.Count == found.Count {
			return err
		}
		if err = v.choose(ctx, counts.GroupEdges(g, merged.Blocks, merged.Count)); err != nil {
			return err
		}
		v.chance = byRowNoise
		return v.replace(m, found, merged)
	})
	found.CutShort = v.cutShort
	return err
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
			beats, err = rewired.Beats(ctx, v.Graph, m, found.Partition, coarse, headStart, v.pool)
		}
		return err
	})
	found.CutShort = found.CutShort || v.cutShort
	return beats || found.CutShort, err
}
