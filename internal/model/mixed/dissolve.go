package mixed

import (
	"cmp"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
)

// blend is a block's wiring as a mix of other blocks'. Its excess is the log
// likelihood that this loses, less the price of the block's own rates.
type blend struct {
	block  int
	mix    mix
	excess float64
}

// dissolve gives up the blocks that are blends of others, or no node's largest share, and returns their number.
// An ordinary fit makes such a block of the nodes that two groups have in common.
func (s *state) dissolve(settings Settings) (count int) {
	var alive [2]int
	for block, side := range s.sides {
		alive[side] += bulk.OneIf(!s.dissolved[block])
	}
	if alive[0]+alive[1] <= settings.FewestBlocks {
		return 0
	}
	cells := alive[0] * alive[0]
	if s.twoSided {
		cells = 2 * alive[0] * alive[1]
	}
	mean := max(sum(s.edges), 1) / float64(cells)
	perCell := (1+mean)*math.Log1p(mean) - mean*math.Log(mean) // the entropy of a geometric count
	blends, leaders := make([]blend, s.blocks), s.leaders()
	s.each(s.blocks, func(v *solver, block int) { blends[block] = v.blendOf(block, leaders[block], perCell) })
	blends = slices.DeleteFunc(blends, func(b blend) bool {
		return b.mix.count == 0 || (b.excess >= 0 || s.communities) && leaders[b.block] > 0
	})
	slices.SortStableFunc(blends, func(a, b blend) int { return cmp.Compare(a.excess, b.excess) })
	heirs, inherits := make([]mix, s.blocks), make([]bool, s.blocks)
	for _, b := range blends {
		orphaned := slices.ContainsFunc(b.mix.support(), func(heir uint16) bool { return s.dissolved[heir] })
		if orphaned || inherits[b.block] || alive[0]+alive[1]-count <= settings.FewestBlocks {
			continue
		}
		for _, heir := range b.mix.support() {
			inherits[heir] = true
		}
		s.dissolved[b.block], heirs[b.block] = true, b.mix
		count++
	}
	if count > 0 {
		s.bequeath(heirs)
	}
	return count
}

// bequeath hands each node's share of a dissolved block to that block's heirs.
func (s *state) bequeath(heirs []mix) {
	s.each(len(s.mixes), func(_ *solver, node int) {
		old, m := &s.mixes[node], mix{}
		for i, block := range old.support() {
			if !s.dissolved[block] {
				m.add(block, old.shares[i])
			}
			for k, heir := range heirs[block].support() {
				m.add(heir, old.shares[i]*heirs[block].shares[k])
			}
		}
		m.sort()
		*old = m
	})
	s.recount()
}

// blendOf fits a whole block's edges as if they were one node's, which may not have that block.
func (v *solver) blendOf(block, leaders int, perCell float64) blend {
	const widenings, steps, negligible = 3, 20, 0.05
	b := blend{block: block}
	if v.dissolved[block] {
		return b
	}
	// The price is that of the block's counts less what its nodes would pay for
	// further blocks, and never less than the information criterion's.
	const natsPerNode = 2
	price, leastPrice := -natsPerNode*float64(leaders), 0.0
	v.neighbours, v.scratch = v.neighbours[:0], v.scratch[:0]
	for kind := range v.kinds {
		other := kind % v.blocks
		edges := v.edges[block*v.blocks+other]
		if kind >= v.blocks {
			edges = v.edges[other*v.blocks+block]
		}
		if !v.joinable(block, other) {
			continue
		}
		if price += perCell; edges > 0 {
			v.touch(int32(kind), edges)
			price, leastPrice = price-math.Log1p(2*math.Pi*edges)/2, leastPrice+math.Log1p(edges)/2
		}
	}
	if v.finishRows(); v.total == 0 {
		return b
	}
	v.setMix(new(pure(block)))
	b.excess = v.logLikelihood() - max(price, leastPrice)
	for range widenings {
		v.setMix(&b.mix)
		v.widen(func(other int) bool { return other == block })
		v.improve(steps)
		for len(v.parts) > maxShares || slices.ContainsFunc(v.parts, func(p part) bool { return p.share < negligible }) {
			v.narrow()
		}
		b.mix = v.mix()
	}
	b.excess -= v.logLikelihood()
	return b
}
