package values

import (
	"context"
	"math"
	"slices"
	"strings"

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
	byLoadings     = "The values read as sample correlations, so blocks that differ only by sampling noise, or in how strongly they follow one factor, were joined."
)

// decisiveLead is the nats by which a reading must win that tells less than its rival:
// multiplicities, which have no means, or a block of one node.
const decisiveLead = 10

// lessChance returns what a search found, less the blocks that the graph's degrees, or the noise in a matrix's rows, explain as well.
func (v *Fit) lessChance(ctx context.Context, m membership.Model, settings membership.Settings, found *membership.Found) (_ *membership.Found, err error) {
	if m.Attributes != nil || settings.Pinned != nil || settings.Blocks > 0 || settings.SideBlocks != [2]int{} {
		return found, nil
	}
	if found, err = v.takeBlocksBack(ctx, m, settings, found); err != nil {
		return nil, err
	}
	if !m.Structure.ModelsEdges() {
		return found, v.mergeRowNoise(ctx, m, settings, found)
	}
	if !v.byDegree || settings.MinBlocks > 1 {
		return found, nil
	}
	undivided, without, headStart := model.Undivided(v.Graph), v.verdict, 0.0
	// A start with blocks is the user's, or a chain that has passed this test.
	if settings.Start != nil && !slices.Equal(settings.Start, undivided.Blocks) || found.Count == undivided.Count || found.CutShort {
		return found, nil
	}
	if v.column != nil {
		without = v.opening.full
		headStart = without.chosen.length - v.chosen.length
	}
	if beats, err := v.beats(ctx, m, found, undivided, headStart); beats || err != nil {
		return found, err
	}
	v.chance, v.verdict = byDegreesAlone, without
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

// isSymmetricMatrix reports whether the values, and no covariates, are all the cells of one.
func (v *Fit) isSymmetricMatrix() bool {
	g := v.Graph
	return !g.Directed() && !g.Bipartite() && !g.Layered() && len(g.Covariates()) == 0 && v.column.Known() == g.EdgeCount() &&
		g.EdgeCount()-g.LoopCount() == g.NodeCount()*(g.NodeCount()-1)/2 && listsEveryPair(g)
}

// mergeRowNoise joins the blocks of a symmetric matrix that the noise which its cells share explains as well.
func (v *Fit) mergeRowNoise(ctx context.Context, m membership.Model, settings membership.Settings, found *membership.Found) error {
	fewest := max(settings.MinBlocks, 1)
	if found.CutShort || found.Count <= fewest || !v.isSymmetricMatrix() {
		return nil
	}
	err := v.withinDeadline(ctx, func(ctx context.Context) error {
		merged, reason, err := v.mergeRows(ctx, found.Partition, fewest)
		if err != nil || merged.Count == found.Count {
			return err
		}
		if err = v.choose(ctx, counts.GroupEdges(v.Graph, merged.Blocks, merged.Count)); err != nil {
			return err
		}
		v.chance = reason
		return v.replace(m, found, merged)
	})
	found.CutShort = v.cutShort
	return err
}

func (v *Fit) mergeRows(ctx context.Context, p model.Partition, fewest int) (merged model.Partition, reason string, err error) {
	if correlations := rowwise.AsCorrelations(v.Graph, v.column.Resolution()); correlations != nil {
		merged, err = correlations.Merge(ctx, p, fewest)
		return merged, byLoadings, err
	}
	if v.chosen.name != "gaussian" && v.chosen.name != "lognormal" {
		return p, "", nil
	}
	plain, err := v.try(ctx, v.chosen.name, counts.GroupEdges(v.Graph, p.Blocks, p.Count), false)
	if err == nil {
		merged, err = rowwise.Merge(ctx, v.Graph, plain.predicted().Statistics(), p, fewest, plain.length-v.chosen.length)
	}
	return merged, byRowNoise, err
}

// allowForSampling widens the intervals of mean correlations, whose cells all come from the one sample.
func (v *Fit) allowForSampling(rows []model.PairEstimate, p model.Partition) {
	if !v.isSymmetricMatrix() {
		return
	}
	correlations := rowwise.AsCorrelations(v.Graph, v.column.Resolution())
	if correlations == nil {
		return
	}
	errorOf, times := correlations.Errors(p), 1.0
	for i := range rows {
		row := &rows[i]
		if row.Parameter == "mean" { // it comes before any log_mean
			times = errorOf(row.From, row.To) / row.SE
		}
		if times > 1 && !math.IsInf(times, 0) && strings.HasSuffix(row.Parameter, "mean") {
			row.SE *= times
			if row.Lower, row.Upper = row.Value-family.Z95*row.SE, row.Value+family.Z95*row.SE; row.Parameter == "mean" {
				row.Lower, row.Upper = max(row.Lower, -1), min(row.Upper, max(1, row.Value))
			}
		}
	}
}

// doubtsBlocks reports whether some of a partition's blocks may stand for something else, which the search cannot see.
// Under multiplicities without loops, a hub gets a block of its own only so that it need expect no loops. Under values alone,
// the busiest node gets one in place of an activity. And activities that were held fixed may take over from two blocks once those are joined.
func (v *Fit) doubtsBlocks(m membership.Model, p membership.Partition) bool {
	if v.column == nil {
		return v.chosen != nil && v.byDegree && v.Graph.LoopCount() == 0 && loneNodes(p) > 0
	}
	return v.Graph.Layers() == nil && v.hasWeakActivities() || !m.Structure.ModelsEdges() && loneNodes(p) > 0
}

// hasWeakActivities reports whether there are activities, and they say no more of a node than a label among a few further blocks could.
func (v *Fit) hasWeakActivities() bool {
	const natsOfALabel = 1.5
	return v.chosen.activity != nil && v.chosen.activity.Price < natsOfALabel*float64(v.Graph.NodeCount())
}

// takeBlocksBack tries one block fewer for as long as there is doubt, and that holds up.
func (v *Fit) takeBlocksBack(ctx context.Context, m membership.Model, settings membership.Settings, found *membership.Found) (*membership.Found, error) {
	fewest := max(model.FewestBlocks(v.Graph), settings.MinBlocks)
	for found.Count > fewest && !found.CutShort && v.doubtsBlocks(m, found.Partition) {
		trial := *v
		fewer, err := trial.searchUnderChosen(ctx, m, membership.Settings{
			Start: found.Blocks, MaxBlocks: found.Count - 1, NoSplits: true, Seed: settings.Seed, Threads: settings.Threads, Deadline: settings.Deadline,
		})
		if err != nil || fewer.Count < fewest {
			return found, err
		}
		var stands bool
		if v.column == nil {
			stands, err = v.beats(ctx, m, found, fewer.Partition, 0)
		} else {
			if err = trial.choose(ctx, counts.GroupEdges(v.Graph, fewer.Blocks, fewer.Count)); err == nil {
				err = trial.replace(m, fewer, fewer.Partition)
			}
			lone := !m.Structure.ModelsEdges() && loneNodes(fewer.Partition) < loneNodes(found.Partition)
			stands = fewer.DescriptionLength-found.DescriptionLength >= float64(decisiveLead*bulk.OneIf(lone))
		}
		if found.CutShort = found.CutShort || fewer.CutShort || trial.cutShort; stands || found.CutShort || err != nil {
			return found, err
		}
		fewer.Steps = slices.Concat(found.Steps, fewer.Steps)
		*v, found = trial, fewer
	}
	return found, nil
}

func loneNodes(p membership.Partition) (count int) {
	blocks := bulk.GroupByLabel(p.Blocks, p.Count, nil)
	for block := range int32(p.Count) {
		count += bulk.OneIf(len(blocks.Members(block)) == 1)
	}
	return count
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
