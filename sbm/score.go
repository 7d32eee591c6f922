package sbm

import (
	"context"
	"errors"
	"fmt"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/membership"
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
func Score(ctx context.Context, g *graph.Graph, options Options, labels []int32, above ...[]int32) (*PartitionScore, error) {
	if g == nil || g.NodeCount() == 0 {
		return nil, errors.New("the graph has no nodes")
	}
	if len(above) > 0 && !options.Nested {
		return nil, errors.New("only a nested model has levels above its blocks")
	}
	partition, err := hierarchyOf(g, append([][]int32{labels}, above...))
	if err != nil {
		return nil, err
	}
	length, values, err := scorePartition(ctx, g, options, partition)
	if err != nil {
		return nil, err
	}
	return &PartitionScore{Blocks: partition.Count, DescriptionLength: length, Values: values}, nil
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
		groups, count, unlabelled := denseLabels(labels)
		if unlabelled >= 0 {
			return partition, fmt.Errorf("node %q has no block", g.Name(unlabelled))
		}
		if level == 0 {
			if g.Bipartite() {
				groups, count = partedBySide(g, groups)
			}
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

// partedBySide makes two blocks of a label that both sides use, since no block mixes them.
func partedBySide(g *graph.Graph, blocks []int32) (parted []int32, count int) {
	for node, block := range blocks {
		blocks[node] = 2*block + int32(g.Side(node))
	}
	parted, count, _ = denseLabels(blocks)
	return parted, count
}

// denseLabels numbers labels from 0 in order of appearance. It stops at the
// first negative one and returns its index, or else -1.
func denseLabels(labels []int32) (dense []int32, count, negative int) {
	numbers := map[int32]int32{}
	dense = make([]int32, len(labels))
	for i, label := range labels {
		if label < 0 {
			return nil, 0, i
		}
		number, seen := numbers[label]
		if !seen {
			number = int32(len(numbers))
			numbers[label] = number
		}
		dense[i] = number
	}
	return dense, len(numbers), -1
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
