package sbm

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Similarity says how alike two labellings are. Both measures are 1 where the
// labellings differ only in the names of their groups.
type Similarity struct {
	// NMI is the mutual information over the mean of the two entropies.
	NMI float64 `json:"nmi"`
	// ARI is the adjusted Rand index, which is about 0 for unrelated labellings.
	ARI float64 `json:"ari"`
	// Nodes counts the nodes that have both labels.
	Nodes int `json:"labelled_nodes"`
}

// SimilarityOf compares two labellings of the same nodes. A node with a negative
// label in either is left out.
func SimilarityOf(a, b []int32) (Similarity, error) {
	if len(a) != len(b) {
		return Similarity{}, fmt.Errorf("one labelling has %d nodes and the other %d", len(a), len(b))
	}
	joint, nodes := map[[2]int32]int{}, 0
	for i := range a {
		if a[i] >= 0 && b[i] >= 0 {
			joint[[2]int32{a[i], b[i]}]++
			nodes++
		}
	}
	if nodes == 0 {
		return Similarity{}, errors.New("no node has both labels")
	}
	sizesA, sizesB := map[int32]int{}, map[int32]int{}
	for labels, n := range joint {
		sizesA[labels[0]] += n
		sizesB[labels[1]] += n
	}
	if len(joint) == len(sizesA) && len(joint) == len(sizesB) {
		return Similarity{NMI: 1, ARI: 1, Nodes: nodes}, nil
	}
	entropyA, pairsA := entropyAndPairs(sizesA, nodes)
	entropyB, pairsB := entropyAndPairs(sizesB, nodes)
	entropy, pairs := entropyAndPairs(joint, nodes)
	byChance := pairsA * pairsB / (float64(nodes) * float64(nodes-1) / 2)
	return Similarity{
		NMI:   max(0, 2*(entropyA+entropyB-entropy)/(entropyA+entropyB)),
		ARI:   (pairs - byChance) / ((pairsA+pairsB)/2 - byChance),
		Nodes: nodes,
	}, nil
}

// entropyAndPairs returns the entropy of a grouping, and how many pairs of nodes share a group.
func entropyAndPairs[K comparable](sizes map[K]int, nodes int) (entropy, pairs float64) {
	for _, size := range slices.Sorted(maps.Values(sizes)) { // sorted, so that rounding is the same on every run
		share := float64(size) / float64(nodes)
		entropy -= share * math.Log(share)
		pairs += float64(size) * float64(size-1) / 2
	}
	return entropy, pairs
}
