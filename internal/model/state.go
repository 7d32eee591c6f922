package model

import (
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
)

// Block holds one block's totals.
type Block struct {
	Size   int32
	Ends   [2]int32
	Parent int32 // its group one level up
	Side   uint8
	Pinned bool
	// Failures counts the splits that did not pay since the block last changed much.
	Failures uint8
	// Churn counts the nodes that came or went since failures was last reset.
	Churn int32
}

// Volume counts the edge ends of both directions.
func (b *Block) Volume() int { return int(b.Ends[0]) + int(b.Ends[1]) }

// State is a partition with the totals that its description length depends on.
type State struct {
	*Objective
	Labels []uint16
	Blocks []Block
	counts.Matrix
	degreeCounts []int32 // for each block, the nodes in each degree class
	traitCounts  []int32 // and its counts under each key of the traits
	Occupied     int
	InnerEdges   int
	terms        []Term
}

// emptyState keeps only what each block inherits: all but its totals.
func emptyState(o *Objective, labels []uint16, inherited []Block, spare counts.MatrixStorage) *State {
	st := &State{Objective: o, Labels: labels, Blocks: inherited, Matrix: counts.NewMatrix(o.Network, len(inherited), spare)}
	for r := range st.Blocks {
		st.Blocks[r].Size, st.Blocks[r].Ends = 0, [2]int32{}
	}
	st.degreeCounts = bulk.Zeroed([]int32{}, len(inherited)*o.DegreeClasses)
	st.traitCounts = make([]int32, len(inherited)*o.Traits.Keys)
	return st
}

// NewState counts the totals from the graph. It takes over labels and inherited.
func NewState(o *Objective, labels []uint16, inherited []Block, spare counts.MatrixStorage, gatherers []*counts.Gatherer, pool *parallel.Pool) *State {
	st := emptyState(o, labels, inherited, spare)
	counts.GatherBlocks(labels, len(inherited), gatherers, pool, func(r int32, side uint8, p *counts.Profile) {
		st.Blocks[r].Side = side
		st.absorb(r, p, nil)
	})
	st.Recount()
	return st
}

// Compacted returns the state without its empty blocks, after nodes labelled r
// have gone to block into[r]. It takes over the labels.
func (st *State) Compacted(into []int32, spare counts.MatrixStorage, gatherers []*counts.Gatherer, pool *parallel.Pool) *State {
	rename := make([]int32, len(st.Blocks))
	var kept []Block
	for r, b := range st.Blocks {
		if rename[r] = int32(len(kept)); b.Size > 0 {
			kept = append(kept, b)
		}
	}
	next := emptyState(st.Objective, st.Labels, kept, spare)
	pool.Chunks(len(st.Blocks), 32, func(worker, from, to int) {
		for r := from; r < to; r++ {
			if st.Blocks[r].Size > 0 {
				next.absorb(rename[r], st.BlockProfile(int32(r), gatherers[worker]), rename)
			}
		}
	})
	pool.Chunks(len(st.Labels), 1<<14, func(_, from, to int) {
		for node := from; node < to; node++ {
			st.Labels[node] = uint16(rename[into[st.Labels[node]]])
		}
	})
	next.Recount()
	return next
}

// Grouped returns the state whose blocks are groups of these, from the totals
// alone. Its Labels are groupOf, and so by block and not by node.
func (st *State) Grouped(groupOf []uint16, groups int, g *counts.Gatherer) *State {
	next := emptyState(st.Objective, groupOf, make([]Block, groups), counts.MatrixStorage{})
	for r, group := range groupOf {
		next.Blocks[group].Side = st.Blocks[r].Side
		next.absorb(int32(group), st.ProfileInGroups(int32(r), groupOf, g), nil)
	}
	next.Recount()
	return next
}

func (st *State) absorb(r int32, p *counts.Profile, rename []int32) {
	st.Absorb(r, p, rename)
	st.addTotals(r, p, 1)
}

func (st *State) addTotals(r int32, p *counts.Profile, sign int32) {
	b := &st.Blocks[r]
	b.Size += sign * p.Size
	b.Ends[0] += sign * p.Ends[0]
	b.Ends[1] += sign * p.Ends[1]
	counts := st.DegreesOf(r)
	for _, d := range p.Degrees {
		counts[d.Key] += sign * d.Count
	}
	for _, t := range p.Traits {
		st.traitsOf(r)[t.Key] += sign * t.Count
	}
}

// DegreesOf counts a block's nodes by degree class.
func (st *State) DegreesOf(r int32) []int32 {
	return st.degreeCounts[int(r)*st.DegreeClasses:][:st.DegreeClasses]
}

// Move updates every total, and no label, for a set that joins an occupied block.
func (st *State) Move(p *counts.Profile, from, to int32) {
	st.InnerEdges -= st.Inner(from) + st.Inner(to)
	st.Matrix.Move(p, from, to)
	st.InnerEdges += st.Inner(from) + st.Inner(to)
	st.addTotals(from, p, -1)
	st.addTotals(to, p, 1)
	st.Blocks[from].Churn += p.Size
	st.Blocks[to].Churn += p.Size
	st.Occupied -= bulk.OneIf(st.Blocks[from].Size == 0)
	for _, term := range st.terms {
		term.moved(p, from, to)
	}
}

// Recount brings all that follows from the totals up to date. It is due after
// any change of the objective, or of the blocks' parents.
func (st *State) Recount() {
	st.Occupied, st.InnerEdges = 0, 0
	for r, b := range st.Blocks {
		st.Occupied += bulk.OneIf(b.Size > 0)
		st.InnerEdges += st.Inner(int32(r))
	}
	st.terms = st.listTerms()
}

// BlockProfile returns the profile of a whole block, in the gatherer's storage.
func (st *State) BlockProfile(r int32, g *counts.Gatherer) *counts.Profile {
	return st.ProfileInGroups(r, nil, g)
}

// ProfileInGroups is BlockProfile for a move between the groups of a Grouped state.
func (st *State) ProfileInGroups(r int32, groupOf []uint16, g *counts.Gatherer) *counts.Profile {
	g.Size, g.Ends = st.Blocks[r].Size, st.Blocks[r].Ends
	g.Degrees, g.Traits = tally(g.Degrees, st.DegreesOf(r)), tally(g.Traits, st.traitsOf(r))
	return g.GatherRow(&st.Rows[r], r, groupOf)
}

// tally lists the counts that are not zero, in the storage of tallies.
func tally(tallies []counts.Tally, byKey []int32) []counts.Tally {
	tallies, n := bulk.Resized(tallies, len(byKey)), 0
	for key, count := range byKey {
		tallies[n] = counts.Tally{Key: int32(key), Count: count}
		n += bulk.OneIf(count > 0)
	}
	return tallies[:n]
}
