package graph

import (
	"errors"
	"math"
	"slices"
)

// Features is a sparse table of what each node of a graph has, such as its words.
// Node i has the features Held[Starts[i]:Starts[i+1]], which index Names and ascend.
type Features struct {
	Names  []string
	Starts []uint32
	Held   []int32
	// Counts says how often, for each entry of Held.
	Counts []float32
}

// Check reports a table that is malformed, or not of so many nodes.
func (f *Features) Check(nodes int) error {
	if len(f.Starts) != nodes+1 || !slices.IsSorted(f.Starts) || f.Starts[0] != 0 || int64(f.Starts[nodes]) != int64(len(f.Held)) || len(f.Counts) != len(f.Held) {
		return errors.New("the features do not match the nodes")
	}
	for node := range nodes {
		last := int32(-1)
		for at := f.Starts[node]; at < f.Starts[node+1]; at++ {
			if f.Held[at] <= last || int(f.Held[at]) >= len(f.Names) || !(f.Counts[at] > 0 && f.Counts[at] <= math.MaxFloat32) {
				return errors.New("each node's features must ascend, and have a name and a positive count")
			}
			last = f.Held[at]
		}
	}
	return nil
}
