package values

import (
	"cmp"
	"context"
	"math"

	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership"
)

// Search is membership.Search with the family and the coefficients chosen on
// the way: it alternates between the best of them for a partition and the best
// partition for them. Later calls keep what the first one chose.
func (v *Fit) Search(ctx context.Context, model membership.Model, settings membership.Settings) (*membership.Found, error) {
	if v.column == nil {
		return membership.Search(ctx, v.Graph, model, settings)
	}
	if v.settled {
		return v.searchUnderChosen(ctx, model, settings)
	}
	v.pool = parallel.NewPool(settings.Threads)
	defer v.pool.Close()
	var best *membership.Found
	var bestState Fit
	for start := range v.starts(settings) {
		trial := v.fresh()
		found, err := trial.alternate(ctx, model, settings, start%2 == 1)
		if err != nil {
			return nil, err
		}
		if best == nil || found.DescriptionLength < best.DescriptionLength {
			best, bestState = found, trial
		}
		if found.CutShort {
			best.CutShort = true
			break
		}
		v.candidates = trial.candidates
		settings.Seed = uint64(random.Stream(settings.Seed).Fork(1))
	}
	*v = bestState
	v.settled = true
	return best, nil
}

// starts returns how often to alternate from scratch. Blocks and covariates can
// explain the same values, and whichever comes first tends to keep them, so both
// orders are tried, and again while the graph is small.
func (v *Fit) starts(settings membership.Settings) int {
	if v.covariates == nil || settings.Start != nil && settings.Pinned == nil {
		return 1
	}
	const edgeBudget, most = 40_000, 16
	return min(max(int(edgeBudget*cmp.Or(settings.Effort, 1))/v.Graph.EdgeCount(), 2), most)
}

// Clone returns a copy for one more search. v must not have been searched.
func (v *Fit) Clone() *Fit { return new(v.fresh()) }

// fresh returns a copy that can be fitted without changing v, which must not have been.
func (v *Fit) fresh() Fit {
	fresh := *v
	if v.covariates != nil {
		covariates := *v.covariates
		fresh.covariates = &covariates
	}
	return fresh
}

// alternate searches and chooses in turns until neither gains. With
// blocksFirst, the first search leaves the covariates out.
func (v *Fit) alternate(ctx context.Context, model membership.Model, settings membership.Settings, blocksFirst bool) (*membership.Found, error) {
	if err := v.chooseFirst(ctx, v.startingPairs(settings.Start), blocksFirst); err != nil {
		return nil, err
	}
	if v.covariates == nil && len(v.candidates) > 1 {
		settings.Reconsider = func(blocks []uint16, count int) family.Evidence {
			// An error leaves the choice as it is, and comes again after the search.
			if before := v.chosen; v.choose(ctx, counts.GroupEdges(v.Graph, blocks, count)) != nil || v.chosen.name == before.name {
				return nil
			}
			return v.chosen.family
		}
	}
	const maxRounds = 8
	var steps []membership.Step
	for round := 1; ; round++ {
		found, err := v.searchUnderChosen(ctx, model, settings)
		if err != nil {
			return nil, err
		}
		grouping, before := counts.GroupEdges(v.Graph, found.Blocks, found.Count), *v.chosen
		_, length := family.Measure(found.Values.(family.Family), grouping)
		if err := v.choose(ctx, grouping); err != nil {
			return nil, err
		}
		if v.covariates != nil && v.runnerUp != nil {
			v.candidates = []string{v.chosen.name, v.runnerUp.name} // each costs a regression
		}
		gain := length + before.price() - v.chosen.length
		steps = append(steps, found.Steps...)
		if math.Abs(gain) < v.worthSearching(before.name) || found.CutShort || round == maxRounds {
			found.Values, found.Steps = v.chosen.family, steps
			found.DescriptionLength -= gain
			return found, nil
		}
		settings.Start, settings.Reconsider = found.Blocks, nil
	}
}

// worthSearching returns the gain, in nats, under which the blocks would stay as they are.
func (v *Fit) worthSearching(previous string) float64 {
	if previous == v.chosen.name {
		return 0.5
	}
	// A family that merely saves its rival's shared parameter fits the same.
	return math.Log(float64(v.column.Known()))
}

func (v *Fit) searchUnderChosen(ctx context.Context, model membership.Model, settings membership.Settings) (*membership.Found, error) {
	model.Values = v.chosen.family
	found, err := membership.Search(ctx, v.Graph, model, settings)
	if err != nil {
		return nil, err
	}
	found.DescriptionLength += v.chosen.price()
	return found, nil
}

// startingPairs groups the edges by a start, in which the nodes without a block form one.
func (v *Fit) startingPairs(start []int32) family.Grouping {
	blocks, count := make([]int32, v.Graph.NodeCount()), 1
	for node, block := range start {
		blocks[node], count = block+1, max(count, int(block)+2)
	}
	return counts.GroupEdges(v.Graph, blocks, count)
}

// Score returns a partition's description length under the family and
// coefficients that suit it best. The values' model is nil without any.
func (v *Fit) Score(ctx context.Context, model membership.Model, partition membership.Partition) (float64, *Model, error) {
	if v.column == nil {
		length, err := membership.DescriptionLength(v.Graph, model, partition)
		return length, nil, err
	}
	grouping := counts.GroupEdges(v.Graph, partition.Blocks, partition.Count)
	if err := v.chooseFirst(ctx, grouping, false); err != nil {
		return 0, nil, err
	}
	model.Values = v.chosen.family
	length, err := membership.DescriptionLength(v.Graph, model, partition)
	return length + v.chosen.price(), v.describe(v.chosen.family), err
}
