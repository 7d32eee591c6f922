package mixed

import (
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
)

const (
	// The search ends after maxPasses at effort 1, or once the nodes that change their blocks are settledShare of the mixed ones.
	maxPasses    = 10
	settledShare = 0.03
	// A pass has so many rounds, within which nodes do not see each other's changes.
	rounds = 8
	// Steps of EM after blocks were added to a node, and after any other change.
	openingSteps, followingSteps = 5, 2
)

// search chooses each node's blocks, and the blocks that remain.
func (s *state) search(settings Settings) {
	s.prior = s.openingPrior()
	for range int(math.Ceil(maxPasses * settings.Effort)) {
		if settings.expired() || s.ctx.Err() != nil {
			return
		}
		dissolved := s.dissolve(settings)
		changed := s.chooseAll(settings)
		s.prior = s.fittedPrior()
		if dissolved == 0 && float64(changed) <= settledShare*float64(s.mixedNodes()) {
			return
		}
	}
}

func (s *state) mixedNodes() (count int) {
	for node := range s.mixes {
		count += bulk.OneIf(s.mixes[node].count > 1)
	}
	return count
}

// chooseAll lets every node choose, refits the rates, and returns how many nodes changed their blocks.
// Where a block must stay, the last node to have it as its largest share stays as it is.
func (s *state) chooseAll(settings Settings) (changed int) {
	leaders := s.leaders()
	ends, next := s.newTallies(), make([]mix, len(s.mixes)/rounds+1)
	for round := range rounds {
		count := (len(s.mixes) - round + rounds - 1) / rounds
		s.each(count, func(v *solver, i int) {
			node := round + i*rounds
			if next[i] = s.mixes[node]; v.loadNode(node) {
				next[i] = v.choose()
				v.addEnds(ends)
			}
		})
		if s.ctx.Err() != nil {
			return 0
		}
		for i, m := range next[:count] {
			old := &s.mixes[round+i*rounds]
			from, to := old.blocks[0], m.blocks[0]
			if from != to && leaders[from] == 1 && s.blocks <= settings.FewestBlocks {
				continue
			}
			leaders[from]--
			leaders[to]++
			changed += bulk.OneIf(m.count != old.count || slices.ContainsFunc(m.support(), func(block uint16) bool { return old.shareOf(int(block)) == 0 }))
			*old = m
		}
	}
	s.setEdges(s.edgesOf(ends))
	return changed
}

// choose leaves the solver at the best mix that it meets, and returns that. It adds
// all promising blocks at once, and then takes the smallest away one by one.
func (v *solver) choose() mix {
	var store [maxShares]part
	v.improve(followingSteps)
	best, had := append(store[:0], v.parts...), len(v.parts)
	widened := v.widen(nil)
	if !widened && had <= 1 {
		return v.mix()
	}
	top := math.Inf(-1)
	weigh := func() {
		if evidence := v.evidence(); evidence > top {
			top, best = evidence, append(best[:0], v.parts...)
		}
	}
	restore := func() {
		v.parts = append(v.parts[:0], best...)
		v.setRates()
	}
	if widened {
		v.improve(openingSteps)
	}
	own := slices.Clone(best)
	for ; ; v.improve(followingSteps) {
		if len(v.parts) <= maxShares {
			weigh()
		}
		if len(v.parts) == 1 || len(v.parts) < min(had, len(best)) {
			break
		}
		v.narrow()
	}
	if widened && had > 0 {
		v.parts = append(v.parts[:0], own...)
		v.setRates()
		weigh()
	}
	restore()
	return v.mix()
}
