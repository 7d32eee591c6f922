package sbm

import (
	"context"
	"math"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/family"
	"github.com/netfit/netfit/membership"
)

// search is membership.Search with the family and the coefficients chosen on
// the way: it alternates between the best of them for a partition and the best
// partition for them. Later calls keep what the first one chose.
func (v *valueFit) search(ctx context.Context, model membership.Model, settings membership.Settings) (*membership.Found, error) {
	if v.column == nil {
		return membership.Search(ctx, v.graph, model, settings)
	}
	if v.settled {
		return v.searchUnderChosen(ctx, model, settings)
	}
	if err := v.choose(ctx, v.startingPairs(settings.Start)); err != nil {
		return nil, err
	}
	const maxRounds = 8
	var steps []membership.Step
	for round := 1; ; round++ {
		found, err := v.searchUnderChosen(ctx, model, settings)
		if err != nil {
			return nil, err
		}
		grouping, before := family.Group(v.graph, found.Blocks, found.Count), *v.chosen
		_, length := family.Measure(found.Values.(family.Family), grouping)
		if err := v.choose(ctx, grouping); err != nil {
			return nil, err
		}
		gain := length + before.price() - v.chosen.length
		steps = append(steps, found.Steps...)
		if gain < v.worthSearching(before.name) || found.CutShort || round == maxRounds {
			found.Values, found.Steps, v.settled = v.chosen.family, steps, true
			found.DescriptionLength -= gain
			return found, nil
		}
		settings.Start = found.Blocks
	}
}

// worthSearching returns the gain, in nats, under which the blocks would stay as they are.
func (v *valueFit) worthSearching(previous string) float64 {
	if previous == v.chosen.name {
		return 0.5
	}
	// A family that merely saves its rival's shared parameter fits the same.
	return math.Log(float64(v.column.Known()))
}

func (v *valueFit) searchUnderChosen(ctx context.Context, model membership.Model, settings membership.Settings) (*membership.Found, error) {
	model.Values = v.chosen.family
	found, err := membership.Search(ctx, v.graph, model, settings)
	if err != nil {
		return nil, err
	}
	found.DescriptionLength += v.chosen.price()
	return found, nil
}

// startingPairs groups the edges by a start, in which the nodes without a block form one.
func (v *valueFit) startingPairs(start []int32) family.Grouping {
	blocks, count := make([]int32, v.graph.NodeCount()), 1
	for node, block := range start {
		blocks[node], count = block+1, max(count, int(block)+2)
	}
	return family.Group(v.graph, blocks, count)
}

// scorePartition returns a partition's description length under the family and
// coefficients that suit it best. The model is nil without values.
func scorePartition(ctx context.Context, g *graph.Graph, options Options, partition membership.Partition) (float64, *ValueModel, error) {
	v, err := prepareValues(g, &options)
	if err != nil {
		return 0, nil, err
	}
	model := membership.Model{Structure: options.Structure, Nested: options.Nested}
	if v.column == nil {
		length, err := membership.DescriptionLength(v.graph, model, partition)
		return length, nil, err
	}
	grouping := family.Group(v.graph, partition.Blocks, partition.Count)
	err = v.choose(ctx, grouping)
	if err == nil && v.covariates != nil {
		err = v.choose(ctx, grouping) // terms are selected under a chosen family
	}
	if err != nil {
		return 0, nil, err
	}
	model.Values = v.chosen.family
	length, err := membership.DescriptionLength(v.graph, model, partition)
	return length + v.chosen.price(), v.describe(v.chosen.family), err
}
