package model

import (
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model/counts"
)

// persistenceTerm takes the partition term's place where nodes have a copy for each
// window. It says at which links a node changes block, which sums out the stickiness
// of a Markov chain, and then gives a block to each spell between such changes.
type persistenceTerm struct {
	baseTerm
	slot, links int
	// spells counts those in each block, and changes the links between blocks.
	spells  []int
	changes int
}

func newPersistenceTerm(st *State, y *layering) *persistenceTerm {
	t := &persistenceTerm{baseTerm: baseTerm{st}, slot: 1 + y.layers, links: y.links(), spells: make([]int, len(st.Blocks)), changes: y.links()}
	for r, b := range st.Blocks {
		stays := st.innerIn(int32(r), t.slot)
		t.spells[r], t.changes = int(b.Size)-stays, t.changes-stays
	}
	return t
}

// sharedCost is all but the −Σ ln spells_r!.
func (t *persistenceTerm) sharedCost(changes, blocks int) float64 {
	spells := t.NodeCount - t.links + changes
	return entropy.Log(t.links+1) + entropy.LogBinomial(t.links, changes) + sizesCost(spells, min(blocks, spells))
}

func (t *persistenceTerm) length() float64 {
	nats := t.sharedCost(t.changes, t.Occupied)
	for _, spells := range t.spells {
		nats -= entropy.LogFactorial(spells)
	}
	return nats
}

// stays counts the set's links within the block of two of its profile's links.
func (t *persistenceTerm) stays(p *counts.Profile, out, in int) int {
	return amountIn(p, t.slot, counts.InnerLink, out, in)
}

func (t *persistenceTerm) joinCost(m *Move) float64 {
	lost, gained := t.stays(m.Profile, counts.HomeLink, counts.HomeLink+1), t.stays(m.Profile, m.target[0], m.target[1])
	from, to := t.spells[m.from], t.spells[m.to]
	return entropy.LogFactorialRatio(from, from+lost-int(m.Size)) + entropy.LogFactorialRatio(to, to+int(m.Size)-gained) +
		t.sharedCost(t.changes+lost-gained, t.Occupied-bulk.OneIf(t.empties(m)))
}

func (t *persistenceTerm) leaveCost(*Move) float64 { return -t.sharedCost(t.changes, t.Occupied) }

func (t *persistenceTerm) moved(_ *counts.Profile, from, to int32) {
	for _, r := range [2]int32{from, to} {
		spells := int(t.Blocks[r].Size) - t.innerIn(r, t.slot)
		t.changes, t.spells[r] = t.changes+spells-t.spells[r], spells
	}
}

func (t *persistenceTerm) blockPrice() float64 {
	return t.sharedCost(t.changes, t.Occupied+1) - t.sharedCost(t.changes, t.Occupied)
}

func (t *persistenceTerm) addBlockSlopes(s *Slopes, r int32) {
	s.perNode[r] -= float32(entropy.Log(t.spells[r] + 1))
}

func (t *persistenceTerm) addEdgeSlopes(s *Slopes, column int32) {
	gains, first, end := s.valueRows(column)[t.slot*s.Stride:], int(t.BlockOf(column)), int(t.BlockOf(column))+1
	if first == len(t.Blocks) {
		first, end = 0, first // a link within the set stays in any block
	}
	change := t.sharedCost(max(t.changes, min(t.links, 1)), t.Occupied) - t.sharedCost(max(t.changes-1, 0), t.Occupied)
	for r := first; r < end; r++ {
		gains[r] += float32(change - entropy.Log(t.spells[r]+1))
	}
}
