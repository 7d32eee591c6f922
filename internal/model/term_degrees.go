package model

import (
	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
)

// degreeTerm gives each node's degree, and which of its block's edge ends are
// its own. For each block and direction that is ln q(e, n) + ln n! − Σ_k ln η_k!
// and ln e! − Σ_i ln k_i!, with e edge ends at n nodes, η_k of them of degree k.
type degreeTerm struct {
	baseTerm
	partitions *entropy.PartitionTable
	costs      []float64 // blockCost, by block
}

func newDegreeTerm(st *State) *degreeTerm {
	t := &degreeTerm{baseTerm: baseTerm{st}, partitions: entropy.Partitions(), costs: make([]float64, len(st.Blocks))}
	for r, b := range st.Blocks {
		t.costs[r] = t.blockCost(b.Size, b.Ends)
	}
	return t
}

// blockCost is the part that depends on one block's size and edge ends alone.
func (t *degreeTerm) blockCost(size int32, ends [2]int32) (nats float64) {
	for _, e := range ends[:t.Directions()] {
		nats += entropy.LogFactorial(int(e)) + t.partitions.Log(int(e), int(size)) + entropy.LogFactorial(int(size))
	}
	return nats
}

func (t *degreeTerm) length() float64 {
	nats := floats.Sum(t.costs)
	for _, count := range t.degreeCounts {
		nats -= entropy.LogFactorial(int(count))
	}
	return nats
}

// remainder also replaces the table's approximation of q by the exact count.
func (t *degreeTerm) remainder(*parallel.Pool) (nats float64) {
	for run := range t.NodeCount << t.DirectionBits {
		nats -= entropy.LogFactorial(len(t.Run(run)))
	}
	var sums []entropy.Sum
	for _, b := range t.Blocks {
		for _, ends := range b.Ends[:t.Directions()] {
			sums = append(sums, entropy.Sum{Total: int(ends), Parts: int(b.Size)})
			nats -= t.partitions.Log(int(ends), int(b.Size))
		}
	}
	return nats + entropy.LogPartitions(sums)
}

// change is that of a block which gains the set, or loses it with a sign of −1.
func (t *degreeTerm) change(p *counts.Profile, r, sign int32) float64 {
	b, nodes := &t.Blocks[r], t.DegreesOf(r)
	nats := t.blockCost(b.Size+sign*p.Size, [2]int32{b.Ends[0] + sign*p.Ends[0], b.Ends[1] + sign*p.Ends[1]}) - t.costs[r]
	for _, d := range p.Degrees {
		nats += entropy.LogFactorialRatio(int(nodes[d.Key]), int(nodes[d.Key]+sign*d.Count))
	}
	return nats
}

func (t *degreeTerm) leaveCost(m *Move) float64 { return t.change(m.Profile, m.from, -1) }
func (t *degreeTerm) joinCost(m *Move) float64  { return t.change(m.Profile, m.to, 1) }

func (t *degreeTerm) moved(_ *counts.Profile, from, to int32) {
	for _, r := range [2]int32{from, to} {
		t.costs[r] = t.blockCost(t.Blocks[r].Size, t.Blocks[r].Ends)
	}
}

func (t *degreeTerm) addBlockSlopes(s *Slopes, r int32) {
	s.addSlopesOf(t.blockCost, t.State, r)
	for class, nodes := range t.DegreesOf(r) {
		s.row(s.classRow + class)[r] = float32(entropy.Log(int(nodes) + 1))
	}
}

// evenEndsTerm takes the degree term's place in the plain model: each edge end
// is at any of its block's nodes with the same chance.
type evenEndsTerm struct{ baseTerm }

func evenEndsCost(size int32, ends [2]int32) float64 {
	return (float64(ends[0]) + float64(ends[1])) * entropy.Log(int(size))
}

func (t evenEndsTerm) length() (nats float64) {
	for _, b := range t.Blocks {
		nats += evenEndsCost(b.Size, b.Ends)
	}
	return nats
}

func (t evenEndsTerm) change(p *counts.Profile, r, sign int32) float64 {
	b := &t.Blocks[r]
	return evenEndsCost(b.Size+sign*p.Size, [2]int32{b.Ends[0] + sign*p.Ends[0], b.Ends[1] + sign*p.Ends[1]}) - evenEndsCost(b.Size, b.Ends)
}

func (t evenEndsTerm) leaveCost(m *Move) float64         { return t.change(m.Profile, m.from, -1) }
func (t evenEndsTerm) joinCost(m *Move) float64          { return t.change(m.Profile, m.to, 1) }
func (t evenEndsTerm) addBlockSlopes(s *Slopes, r int32) { s.addSlopesOf(evenEndsCost, t.State, r) }
