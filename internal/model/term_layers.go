package model

import (
	"math"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
)

// layerTerm completes the wiring of independent layers (Peixoto, Phys. Rev. E 92,
// 042807): Σ ln e_rℓ! for the blocks' edge ends, 2^m_rrℓ, and each layer's pair counts.
// The degrees come first and without regard to the blocks, so that nodes are not
// sorted by the layers in which they are active. They fix the margins of the pair counts.
type layerTerm struct {
	baseTerm
	*layering
	// blocks is at block·layers + layer.
	blocks []blockInLayer
	tables []layerTable
	// savings holds how much shorter each layer's description was with the blocks than without, when the term was made.
	savings []float64
	scratch layerScratch
}

// blockInLayer holds a block's edge ends by direction, and its inner edges.
type blockInLayer struct {
	ends  [2]int32
	inner int32
}

// layerTable sums up a layer's table of pair counts.
type layerTable struct {
	// active counts the rows and the columns that have edges, and outer the edges between blocks.
	active [2]int32
	outer  int32
}

// newLayerTerm gives each layer the code that is shortest for the state, unless y has them. Moves keep to those.
func newLayerTerm(st *State, y *layering) *layerTerm {
	t := &layerTerm{
		baseTerm: baseTerm{st}, layering: new(*y),
		blocks: make([]blockInLayer, len(st.Blocks)*y.layers), tables: make([]layerTable, y.layers), savings: make([]float64, y.layers),
	}
	ways := t.count()
	if y.even == nil {
		t.even = make([]bool, y.layers)
	}
	for layer := range int32(y.layers) {
		free, even := t.ownLength(layer, false)-ways[layer], t.ownLength(layer, true)
		if y.even == nil {
			t.even[layer] = even < free && !y.nested && !st.Bipartite()
		}
		if t.savings[layer] = t.undivided(layer) - free; t.even[layer] {
			t.savings[layer] += free - even
		}
	}
	return t
}

// count fills the totals, and returns each layer's Σ ln m_rs!.
func (t *layerTerm) count() (ways []float64) {
	ways = make([]float64, t.layers)
	for layer := range t.tables {
		t.tables[layer].outer = int32(t.edges[layer])
	}
	for r := range int32(len(t.Blocks)) {
		row, own := &t.Rows[r], t.inLayers(r)
		for column, slot := range row.Columns() {
			direction, other, share := t.DirectionOf(column)&1, t.BlockOf(column), t.EdgesPerCount(r, column)
			for a := range row.EachSum(slot, t.State.Width) {
				if layer, edges := a.Slot-1, int32(share*a.Value); uint(layer) < uint(len(own)) {
					if own[layer].ends[direction] += int32(a.Value); direction == 0 && (t.Directed || other >= r) {
						ways[layer] += entropy.LogFactorial(int(edges))
						own[layer].inner += edges * int32(bulk.OneIf(other == r))
					}
				}
			}
		}
		for layer, b := range own {
			t.tables[layer] = t.tableAfter(t.tables[layer], r, blockInLayer{}, b)
		}
	}
	return ways
}

func (t *layerTerm) inLayers(r int32) []blockInLayer { return t.blocks[int(r)*t.layers:][:t.layers] }

// tableAfter follows a change of one block in a layer.
func (t *layerTerm) tableAfter(table layerTable, r int32, before, after blockInLayer) layerTable {
	first := t.Blocks[r].Side * uint8(1-t.DirectionBits) // two sides stand in for two directions
	for direction := range t.Directions() {
		table.active[int(first)+direction] += int32(bulk.OneIf(after.ends[direction] > 0) - bulk.OneIf(before.ends[direction] > 0))
	}
	table.outer -= after.inner - before.inner
	return table
}

// outerPairs counts the pairs of blocks that a layer's outer edges may fall on.
func (t *layerTerm) outerPairs(table layerTable) int {
	rows, columns := int(table.active[0]), int(table.active[1])
	if t.Directed {
		return max(rows*columns, 1)
	}
	return max(rows*(rows-1)/2, 1)
}

// countsCost describes those of a layer's pair counts that its margins leave free. Even counts are multinomial, as in
// communityTerm, and then the margins give the inner edges.
func (t *layerTerm) countsCost(layer int32, table layerTable, even bool) float64 {
	rows, columns, edges := int(table.active[0]), int(table.active[1]), t.edges[layer]
	switch {
	case t.nested:
		return 0
	case even:
		return entropy.Log(edges+1) + float64(table.outer)*entropy.Log(t.outerPairs(table)) - entropy.LogFactorial(int(table.outer))
	case t.Directed || t.Bipartite():
		return entropy.LogMultiset(max(rows-1, 0)*max(columns-1, 0)+1, edges)
	}
	return entropy.LogMultiset(rows*(rows-1)/2+1, edges)
}

// blockCost is a block's part of a layer. The −ln m_rr! of one that is not even is among the layering's evidence.
func (t *layerTerm) blockCost(b blockInLayer, even bool) float64 {
	nats := entropy.LogFactorial(int(b.ends[0])) + entropy.LogFactorial(int(b.ends[1])) - t.innerWays(int(b.inner))
	if even {
		nats -= entropy.LogFactorial(int(b.inner))
	}
	return nats
}

// innerWays is the log of the ways to turn so many inner edges round.
func (t *layerTerm) innerWays(edges int) float64 {
	return float64(edges*bulk.OneIf(!t.Directed)) * math.Ln2
}

// ownLength is one layer's part of the term.
func (t *layerTerm) ownLength(layer int32, even bool) float64 {
	nats := t.countsCost(layer, t.tables[layer], even)
	for r := range int32(len(t.Blocks)) {
		nats += t.blockCost(t.inLayers(r)[layer], even)
	}
	return nats
}

func (t *layerTerm) length() (nats float64) {
	for layer, even := range t.even {
		nats += t.ownLength(int32(layer), even)
	}
	return nats
}

// undivided is the cost of a layer's wiring with one block for each side.
func (t *layerTerm) undivided(layer int32) (nats float64) {
	if edges := int32(t.edges[layer]); !t.Bipartite() {
		return t.blockCost(blockInLayer{[2]int32{edges << (1 - t.DirectionBits), edges * int32(t.DirectionBits)}, edges}, true)
	}
	var firstSide blockInLayer
	for r, b := range t.Blocks {
		if b.Side == 0 {
			firstSide = firstSide.with(t.inLayers(int32(r))[layer].ends, 0, 1)
		}
	}
	return t.blockCost(firstSide, false)
}

// remainder describes a layer without the blocks where that is shorter. No move is
// priced so, or the search would be blind to a layer until the blocks suited it.
func (t *layerTerm) remainder(*parallel.Pool) (nats float64) {
	if t.nested { // its layers are described together
		return 0
	}
	for _, saving := range newLayerTerm(t.State, t.layering).savings {
		nats += min(saving, 0)
	}
	return nats
}

// with adds a multiple of some ends and inner edges.
func (b blockInLayer) with(ends [2]int32, inner, sign int32) blockInLayer {
	return blockInLayer{[2]int32{b.ends[0] + sign*ends[0], b.ends[1] + sign*ends[1]}, b.inner + sign*inner}
}

// countsChange is that between two tables of a layer.
func (t *layerTerm) countsChange(layer int32, before, after layerTable) float64 {
	if even := t.even[layer]; after.active != before.active || even && after.outer != before.outer {
		return t.countsCost(layer, after, even) - t.countsCost(layer, before, even)
	}
	return 0
}

func (t *layerTerm) leaveCost(m *Move) (nats float64) {
	s, from := &m.layers, t.inLayers(m.from)
	s.gather(t.Network, m.Profile, t.layers)
	s.lost = s.within(s.lost, m.Profile, counts.HomeLink, counts.HomeLink+1)
	for i, e := range s.ends {
		table, even := t.tables[e.layer], t.even[e.layer]
		nats += t.blockCost(from[e.layer].with(e.ends, s.lost[i], -1), even) - t.blockCost(from[e.layer], even)
		nats += t.countsChange(e.layer, table, layerTable{table.active, table.outer + s.lost[i]})
	}
	return nats
}

func (t *layerTerm) joinCost(m *Move) (nats float64) {
	s, from, to := &m.layers, t.inLayers(m.from), t.inLayers(m.to)
	s.gained = s.within(s.gained, m.Profile, m.target[0], m.target[1])
	for i, e := range s.ends {
		table, even, joined := t.tables[e.layer], t.even[e.layer], to[e.layer].with(e.ends, s.gained[i], 1)
		left := t.tableAfter(table, m.from, from[e.layer], from[e.layer].with(e.ends, s.lost[i], -1))
		nats += t.blockCost(joined, even) - t.blockCost(to[e.layer], even)
		nats += t.countsChange(e.layer, layerTable{table.active, left.outer}, t.tableAfter(left, m.to, to[e.layer], joined))
	}
	return nats
}

func (t *layerTerm) moved(p *counts.Profile, from, to int32) {
	t.scratch.gather(t.Network, p, t.layers)
	for i, r := range [2]int32{from, to} {
		own := t.inLayers(r)
		for _, e := range t.scratch.ends {
			after := own[e.layer].with(e.ends, 0, int32(2*i-1))
			after.inner = int32(t.innerIn(r, 1+int(e.layer)))
			t.tables[e.layer], own[e.layer] = t.tableAfter(t.tables[e.layer], r, own[e.layer], after), after
		}
	}
}

// blockPrice takes one more block of an even layer to cost a count of inner edges.
func (t *layerTerm) blockPrice() (nats float64) {
	for layer, table := range t.tables {
		if t.even[layer] {
			nats += entropy.Log(1 + t.edges[layer]/t.Occupied)
		} else {
			nats += t.countsChange(int32(layer), table, layerTable{active: [2]int32{table.active[0] + 1, table.active[1] + int32(t.DirectionBits)}})
		}
	}
	return nats
}

// addEdgeSlopes follows that of the value term, which overwrites these rows.
func (t *layerTerm) addEdgeSlopes(s *Slopes, column int32) {
	slopes, other, direction := s.valueRows(column), int(t.BlockOf(column)), t.DirectionOf(column)&1
	withinSet := other == len(t.Blocks)
	for layer, table := range t.tables {
		own, outer := slopes[(1+layer)*s.Stride:], 0.0
		if t.even[layer] {
			outer = entropy.Log(int(table.outer)+1) - entropy.Log(t.outerPairs(table))
		}
		for r := range t.Blocks {
			b, gain := t.blocks[r*t.layers+layer], outer
			if withinSet || r == other {
				gain = t.innerWays(1) + entropy.Log(int(b.inner)*bulk.OneIf(t.even[layer])+1)
			}
			if withinSet {
				gain -= entropy.Log(int(b.ends[t.DirectionBits&1]) + 1)
			}
			own[r] += float32(gain - entropy.Log(int(b.ends[direction])+1))
		}
	}
}

// LayerSavings returns how many nats the blocks of a flat model save in each layer.
// Wiring in which they save none is described without them, and so takes nothing from what they save in its values.
func LayerSavings(g *graph.Graph, m Model, blocks []int32) ([]float64, error) {
	m.Nested, m.Attributes = false, nil
	levels, err := NewHierarchy(g, m, Partition{Blocks: blocks}, nil)
	if err != nil {
		return nil, err
	}
	t := newLayerTerm(levels[0], levels[0].Values.(*layering))
	for layer, ofValues := range t.valueSavings() {
		t.savings[layer] = max(t.savings[layer], 0) + max(ofValues, 0)
	}
	return t.savings, nil
}
