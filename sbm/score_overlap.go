package sbm

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// OverlappingNMI compares two lists of the groups that each node is in, by McDaid, Greene and
// Hurley's mutual information over the larger entropy. It is 1 where the groups are the same.
// A node may be in no group, and counts all the same.
func OverlappingNMI(a, b [][]int32) (float64, error) {
	if len(a) != len(b) {
		return 0, fmt.Errorf("one grouping has %d nodes and the other %d", len(a), len(b))
	}
	sizes, shared := [2]map[int32]int{{}, {}}, [2]map[int32]map[int32]int{{}, {}}
	for node := range a {
		groups := [2][]int32{slices.Compact(slices.Sorted(slices.Values(a[node]))), slices.Compact(slices.Sorted(slices.Values(b[node])))}
		for side, own := range groups {
			for _, group := range own {
				if sizes[side][group]++; shared[side][group] == nil {
					shared[side][group] = map[int32]int{}
				}
				for _, other := range groups[1-side] {
					shared[side][group][other]++
				}
			}
		}
	}
	if len(sizes[0]) == 0 || len(sizes[1]) == 0 {
		return 0, errors.New("a grouping has no node in any group")
	}
	entropyA, toldA := coverInformation(len(a), sizes[0], sizes[1], shared[0])
	entropyB, toldB := coverInformation(len(a), sizes[1], sizes[0], shared[1])
	if max(entropyA, entropyB) == 0 { // every group holds every node
		return 1, nil
	}
	return (toldA + toldB) / 2 / max(entropyA, entropyB), nil
}

// coverInformation sums the groups' entropies, and what the best match among the others tells of each.
func coverInformation(nodes int, sizes, otherSizes map[int32]int, shared map[int32]map[int32]int) (entropy, told float64) {
	h := func(count int) float64 { return -float64(count) * math.Log(float64(max(count, 1))/float64(nodes)) }
	mutual := func(size, otherSize, both int) float64 {
		agreeing, differing := h(both)+h(nodes-size-otherSize+both), h(size-both)+h(otherSize-both)
		if agreeing < differing { // a group's complement is no match for it
			return 0
		}
		return h(size) + h(nodes-size) + h(otherSize) + h(nodes-otherSize) - agreeing - differing
	}
	// Groups that share no node match by their sizes alone.
	ofSize := map[int]int{}
	for _, size := range otherSizes {
		ofSize[size]++
	}
	for _, group := range slices.Sorted(maps.Keys(sizes)) {
		size, best, met := sizes[group], 0.0, map[int]int{}
		for other, both := range shared[group] {
			best = max(best, mutual(size, otherSizes[other], both))
			met[otherSizes[other]]++
		}
		for otherSize, count := range ofSize {
			if count > met[otherSize] {
				best = max(best, mutual(size, otherSize, 0))
			}
		}
		entropy, told = entropy+h(size)+h(nodes-size), told+best
	}
	return entropy, told
}
