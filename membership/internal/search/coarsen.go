package search

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
)

// fewGroups is the number up to which each block is tried in every group.
const fewGroups = 16

// Rung is a coarser division of a partition.
type Rung struct {
	// Groups holds each block's group, of which there are Count.
	Groups []int32
	Count  int
	state  *model.State
}

// DescriptionLength returns that of the groups as the blocks of a flat model, in nats. It costs a pass over the edges.
func (r Rung) DescriptionLength() float64 { return r.state.Length() + r.state.Remainder(nil) }

// Coarsen groups a partition's blocks, then those groups, and so on.
func Coarsen(ctx context.Context, g *graph.Graph, m model.Model, p model.Partition, settings Settings) (ladder []Rung, err error) {
	m.Nested = false
	c, finish := newControl(ctx, settings)
	defer finish()
	if c.stopped() {
		return nil, ctx.Err()
	}
	levels, err := model.NewHierarchy(g, m, p, c.pool)
	if err != nil {
		return nil, err
	}
	// A number that no node has goes with the block before it.
	used, groups := make([]bool, max(p.Count, int(slices.Max(p.Blocks))+1)), []int32(nil)
	for _, r := range p.Blocks {
		used[r] = true
	}
	for number, seen := 0, 0; number < len(used); number++ {
		seen += bulk.OneIf(used[number])
		groups = append(groups, int32(max(seen-1, 0)))
	}
	l := newLevel(levels[0].Objective, c)
	l.State = levels[0]
	for count := 1 << bits.Len(uint(l.Occupied-1)) / 2; count > l.sides(); count /= 2 {
		l.target.total = exactly(count)
		if groupBlocks(l, int(4*c.effort)); c.stopped() {
			break
		}
		groups = slices.Clone(groups)
		bulk.Relabel(groups, bulk.Converted[int32](l.Labels))
		ladder = append(ladder, Rung{groups, l.Occupied, l.State})
	}
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("coarsen: %w", err)
	}
	return ladder, nil
}

// regroupSurplus brings many blocks down to the few that are allowed. Whole blocks
// change groups at little cost here, where nodes one by one would never get across.
func regroupSurplus(s *searcher) {
	const tries = 30
	if s.dropEmptyBlocks(); !s.hasSurplus() || s.target.most() > fewGroups || s.pinned != nil || s.Above != nil {
		return
	}
	labels := s.Labels
	groupBlocks(s.level, tries)
	bulk.Relabel(labels, bulk.Converted[int32](s.Labels))
	s.rebuild(labels, make([]model.Block, len(s.Blocks)))
	s.wakeAll()
	descend(s)
}

// groupBlocks replaces a level's state by one that meets its target, and whose
// Labels give each of the old blocks its group. It works on the totals alone: it
// merges, and then looks for a better grouping from so many random changes.
func groupBlocks(l *level, tries int) {
	fine, g, merges := l.State, l.gatherers[0], merger{level: l}
	l.reserve(len(fine.Blocks))
	l.State = fine.Grouped(bulk.Converted[uint16](bulk.Indices(len(fine.Blocks))), len(fine.Blocks), g)
	for l.hasSurplus() && !l.stopped() {
		merges.mergeBest()
	}
	if l.Occupied > fewGroups || l.Occupied == l.sides() {
		return
	}
	moveBlocks(l, fine)
	best := l.State
	for try := 0; try < tries && !l.stopped(); try++ {
		// One group joins another, and a random half of a third takes its place.
		groups := slices.Clone(best.Labels)
		gone, joined, halved := l.stream.IntN(best.Occupied), l.stream.IntN(best.Occupied-1), l.stream.IntN(best.Occupied-1)
		joined, halved = joined+bulk.OneIf(joined >= gone), halved+bulk.OneIf(halved >= gone)
		for r := range groups {
			if int(groups[r]) == gone {
				groups[r] = uint16(joined)
			}
			if int(groups[r]) == halved && l.stream.IntN(2) == 0 {
				groups[r] = uint16(gone)
			}
		}
		if l.State = fine.Grouped(groups, best.Occupied, g); l.Occupied == best.Occupied && best.Blocks[gone].Side == best.Blocks[joined].Side && l.onTarget() {
			if moveBlocks(l, fine); l.Length() < best.Length()-smallestGain {
				best = l.State
			}
		}
	}
	l.State = best
}

// moveBlocks makes greedy moves of the fine blocks between the level's groups, and empties none.
func moveBlocks(l *level, fine *model.State) {
	w := l.workers[0]
	for r, unmoved := 0, 0; unmoved < len(l.Labels); r, unmoved = (r+1)%len(l.Labels), unmoved+1 {
		p, from := fine.ProfileInGroups(int32(r), l.Labels, w.Gatherer), int32(l.Labels[r])
		leave, best, lowest := l.LeaveCost(w.move, p, from), from, -smallestGain*float64(l.EdgeCount+1)
		for to := range int32(len(l.Blocks)) {
			if !l.mayMerge(from, to) || l.Blocks[from].Size == p.Size {
				continue
			}
			if cost := leave + l.JoinCost(w.move, to); cost < lowest {
				best, lowest = to, cost
			}
		}
		if best != from {
			l.Move(p, from, best)
			l.Labels[r], unmoved = uint16(best), 0
		}
	}
}
