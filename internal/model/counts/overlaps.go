package counts

import (
	"cmp"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
)

// Overlaps counts the nodes that the blocks of one partition share with those of another.
type Overlaps struct {
	*PairCounts
	from, to int
}

// NewOverlaps returns empty counts for partitions of so many blocks.
func NewOverlaps(from, to int) Overlaps {
	return Overlaps{NewPairCounts(max(from, to), true), from, to}
}

// AddNodes counts each node that has a block in both partitions.
func AddNodes[From, To int32 | uint16](o Overlaps, from []From, to []To) Overlaps {
	for node, block := range from {
		if min(int32(block), int32(to[node])) >= 0 {
			o.Increase(int32(block), int32(to[node]), 1)
		}
	}
	return o
}

// Grouped returns the overlaps of groups of blocks, given the group of each block of either partition.
func (o Overlaps) Grouped(from, to []int32) Overlaps {
	grouped := NewOverlaps(int(slices.Max(from))+1, int(slices.Max(to))+1)
	for number, nodes := range o.Counts {
		grouped.Increase(from[o.Pairs[number].From], to[o.Pairs[number].To], nodes)
	}
	return grouped
}

// Match pairs blocks one to one, largest overlap first. It returns each block's
// partner in the second partition, or -1, and the block that it overlaps most. A
// partner must have at least the given share of that largest overlap.
func (o Overlaps) Match(leastShare float64) (partner, closest []int32) {
	order := bulk.Indices(len(o.Counts))
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(o.Counts[b], o.Counts[a]) })
	partner, closest = slices.Repeat([]int32{-1}, o.from), make([]int32, o.from)
	most, taken := make([]float64, o.from), make([]bool, o.to)
	for _, number := range order {
		pair, nodes := o.Pairs[number], o.Counts[number]
		if most[pair.From] == 0 {
			closest[pair.From], most[pair.From] = pair.To, nodes
		}
		if partner[pair.From] < 0 && !taken[pair.To] && nodes >= leastShare*most[pair.From] {
			partner[pair.From], taken[pair.To] = pair.To, true
		}
	}
	return partner, closest
}

// FillFree gives the blocks without a partner, in the given order, the lowest numbers that are free.
func FillFree(partner, order []int32) []int32 {
	taken, free := make([]bool, len(partner)+int(slices.Max(partner))+1), int32(0)
	for _, number := range partner {
		if number >= 0 {
			taken[number] = true
		}
	}
	for _, block := range order {
		for ; partner[block] < 0; free++ {
			if !taken[free] {
				partner[block] = free
			}
		}
	}
	return partner
}
