package sbm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm/internal/layers"
)

// PartitionScore says how well a given partition describes a graph.
type PartitionScore struct {
	Blocks int `json:"blocks"`
	// DescriptionLength is in nats; shorter is better.
	DescriptionLength float64 `json:"description_length"`
	// Values describes the model of the edge values; it is nil without one.
	Values *ValueModel `json:"values,omitempty"`
}

// Score measures a partition under the model that the options' Structure, Nested
// and Values name. Labels are any numbers that are not negative, one for each
// node. A nested model takes a further list of labels for each level above the
// blocks, from the bottom up; the single group at the top may be left out.
// With windows, each node stays in its block for all of them.
func Score(ctx context.Context, g *graph.Graph, options Options, labels []int32, above ...[]int32) (*PartitionScore, error) {
	if g == nil || g.NodeCount() == 0 {
		return nil, errors.New("the graph has no nodes")
	}
	if len(options.Attributes) > 0 || options.Features != nil {
		return nil, errors.New("a score covers the edges and their values, and no attributes")
	}
	if len(above) > 0 && !options.Nested {
		return nil, errors.New("only a nested model has levels above its blocks")
	}
	partition, err := hierarchyOf(g, append([][]int32{labels}, above...))
	if err != nil {
		return nil, err
	}
	edgeValues, err := options.prepareValues(ctx, g, false)
	if err != nil {
		return nil, err
	}
	if g.Windows() != nil {
		copies, err := layers.Unfold(ctx, edgeValues.Graph, options.Threads)
		if err != nil {
			return nil, err
		}
		if edgeValues, err = edgeValues.Unfolded(ctx, copies.Graph, options.ofValues()); err != nil {
			return nil, err
		}
		partition.Blocks = copies.Spread(partition.Blocks)
	}
	length, described, err := edgeValues.Score(ctx, membership.Model{Structure: options.Structure, Nested: options.Nested}, partition)
	if err != nil {
		return nil, err
	}
	return &PartitionScore{Blocks: partition.Count, DescriptionLength: length, Values: described}, nil
}

// hierarchyOf turns each level's labels of the nodes into a partition with parents.
func hierarchyOf(g *graph.Graph, levels [][]int32) (membership.Partition, error) {
	var partition membership.Partition
	var below []int32
	var groupsBelow int
	for level, labels := range levels {
		if len(labels) != g.NodeCount() {
			return partition, fmt.Errorf("there are %d labels for %d nodes", len(labels), g.NodeCount())
		}
		if unlabelled := slices.IndexFunc(labels, func(label int32) bool { return label < 0 }); unlabelled >= 0 {
			return partition, fmt.Errorf("node %q has no block", g.Name(unlabelled))
		}
		groups := slices.Clone(labels)
		count := len(bulk.Renumber(groups))
		if level == 0 {
			count = partBySide(g, groups)
			partition.Blocks, partition.Count = groups, count
		} else {
			parents, stray := parentsOf(below, groupsBelow, groups)
			if stray >= 0 {
				return partition, fmt.Errorf("the levels are not nested: at level %d, node %q is parted from the rest of its group", level, g.Name(stray))
			}
			if count > 1 {
				partition.Parents = append(partition.Parents, parents)
			}
		}
		below, groupsBelow = groups, count
	}
	return partition, nil
}

// parentsOf returns the upper group of each lower group, which are numbered in
// order of appearance, and a node that contradicts this or else -1.
func parentsOf(lower []int32, lowerCount int, upper []int32) (parents []int32, stray int) {
	parents = make([]int32, 0, lowerCount)
	for node, group := range lower {
		if int(group) == len(parents) {
			parents = append(parents, upper[node])
		}
		if parents[group] != upper[node] {
			return nil, node
		}
	}
	return parents, -1
}

// partBySide makes two blocks of a label that both sides use, since no block mixes
// them, and returns the number of blocks. The labels are small or negative, and the latter stay so.
func partBySide(g *graph.Graph, blocks []int32) int {
	for node, block := range blocks {
		blocks[node] = max(-1, 2*block+int32(g.Side(node)))
	}
	return len(bulk.Renumber(blocks))
}
