package chains

import (
	"context"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/membership"
)

// piecesPerBlock is how many pieces the combined search starts from, for each block of the best chain.
const piecesPerBlock = 3

// combine searches from the sets of nodes that all chains keep together. The
// first chain is the best, and the smallest sets stay with its blocks.
func (s Search) combine(ctx context.Context, all []Chain) (Chain, error) {
	best := all[0]
	pieceOf, pieces := slices.Clone(best.Blocks), best.Count
	for _, c := range all[1:] {
		pieces = intersect(pieceOf, c.Blocks)
	}
	masses, homes := make([]int, pieces), make([]int32, pieces)
	for node, piece := range pieceOf {
		masses[piece], homes[piece] = masses[piece]+1+s.Graph.Degree(node), best.Blocks[node]
	}
	order := bulk.Indices(pieces)
	slices.SortStableFunc(order, func(a, b int32) int { return masses[b] - masses[a] })
	into, seen, next := make([]int32, pieces), make([]bool, best.Count), best.Count
	for _, piece := range order {
		home := homes[piece]
		if into[piece] = home; seen[home] && next < min(piecesPerBlock*best.Count, membership.MaxBlocks) {
			into[piece], next = int32(next), next+1
		}
		seen[home] = true
	}
	bulk.Relabel(pieceOf, into)
	settings := s.Settings
	settings.Start = pieceOf
	return s.search(ctx, settings)
}

// intersect cuts pieces by the blocks of another partition, and returns how many there then are.
func intersect(pieceOf, blockOf []int32) int {
	numbers := map[[2]int32]int32{}
	for node, piece := range pieceOf {
		key := [2]int32{piece, blockOf[node]}
		number, seen := numbers[key]
		if !seen {
			number, numbers[key] = int32(len(numbers)), int32(len(numbers))
		}
		pieceOf[node] = number
	}
	return len(numbers)
}
