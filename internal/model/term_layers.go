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
	// blockEnds holds, at block·layers + layer, the edge ends by direction.
	blockEnds [][2]int32
	// active counts, for each layer, the rows and the columns of its table of pairs that have edges.
	active  [][2]int
	scratch layerScratch
}

func newLayerTerm(st *State, y *layering) *layerTerm {
	t := &layerTerm{baseTerm: baseTerm{st}, layering: y, blockEnds: make([][2]int32, len(st.Blocks)*y.layers), active: make([][2]int, y.layers)}
	for r := range int32(len(st.Blocks)) {
		row, ends := &st.Rows[r], t.endsOfBlock(r)
		for column, slot := range row.Columns() {
			direction := st.DirectionOf(column) & 1
			for layer, edges := range row.Sums[slot*st.Width+1:][:len(ends)] {
				ends[layer][direction] += int32(edges)
			}
		}
		for layer, e := range ends {
			t.active[layer] = t.activeAfter(t.active[layer], r, [2]int32{}, e)
		}
	}
	return t
}

func (t *layerTerm) endsOfBlock(r int32) [][2]int32 { return t.blockEnds[int(r)*t.layers:][:t.layers] }

// activeAfter follows a change of one block's ends in a layer.
func (t *layerTerm) activeAfter(active [2]int, r int32, before, after [2]int32) [2]int {
	first := t.Blocks[r].Side * uint8(1-t.DirectionBits) // two sides stand in for two directions
	for direction := range t.Directions() {
		active[int(first)+direction] += bulk.OneIf(after[direction] > 0) - bulk.OneIf(before[direction] > 0)
	}
	return active
}

// countsCost describes those of a layer's pair counts that its margins leave free.
func (t *layerTerm) countsCost(layer int32, active [2]int) float64 {
	if t.nested {
		return 0
	}
	free := active[0] * (active[0] - 1) / 2
	if t.Directed || t.Bipartite() {
		free = max(active[0]-1, 0) * max(active[1]-1, 0)
	}
	return entropy.LogMultiset(free+1, t.edges[layer])
}

func endsCost(ends [2]int32) float64 {
	return entropy.LogFactorial(int(ends[0])) + entropy.LogFactorial(int(ends[1]))
}

// innerWays is the log of the ways to turn so many inner edges round.
func (t *layerTerm) innerWays(edges int) float64 {
	return float64(edges*bulk.OneIf(!t.Directed)) * math.Ln2
}

// ownLength is one layer's part of the term.
func (t *layerTerm) ownLength(layer int32) float64 {
	nats := t.countsCost(layer, t.active[layer])
	for r := range int32(len(t.Blocks)) {
		nats += endsCost(t.endsOfBlock(r)[layer]) - t.innerWays(t.innerIn(r, 1+int(layer)))
	}
	return nats
}

func (t *layerTerm) length() (nats float64) {
	for layer := range int32(t.layers) {
		nats += t.ownLength(layer)
	}
	return nats
}

// savings returns how much shorter each layer's description is with the blocks than without.
func (t *layerTerm) savings() []float64 {
	savings := make([]float64, t.layers)
	for p := range t.Cells() {
		for layer := range savings {
			savings[layer] += entropy.LogFactorial(int(p.Sums[1+layer]))
		}
	}
	for layer := range savings {
		savings[layer] += t.undivided(layer) - t.ownLength(int32(layer))
	}
	return savings
}

// undivided is the cost of a layer's wiring with one block for each side.
func (t *layerTerm) undivided(layer int) (nats float64) {
	if !t.Bipartite() {
		edges := t.edges[layer]
		ends := [2]int32{int32(edges << (1 - t.DirectionBits)), int32(edges) * int32(t.DirectionBits)}
		return endsCost(ends) - entropy.LogFactorial(edges) - t.innerWays(edges)
	}
	var firstSide [2]int32
	for r, b := range t.Blocks {
		if e := t.endsOfBlock(int32(r))[layer]; b.Side == 0 {
			firstSide = [2]int32{firstSide[0] + e[0], firstSide[1] + e[1]}
		}
	}
	return endsCost(firstSide)
}

// remainder describes a layer without the blocks where that is shorter. No move is
// priced so, or the search would be blind to a layer until the blocks suited it.
func (t *layerTerm) remainder(*parallel.Pool) (nats float64) {
	if t.nested { // its layers are described together
		return 0
	}
	for _, saving := range t.savings() {
		nats += min(saving, 0)
	}
	return nats
}

// innerOf counts the set's edges, less links between copies, within the block of two of its links.
func (t *layerTerm) innerOf(p *counts.Profile, out, in int) int {
	if !t.persistent() {
		return p.EdgesWithin(out, in)
	}
	return p.EdgesWithin(out, in) - amountIn(p, 1+t.layers, counts.InnerLink, out, in)
}

func (e layerEnds) addedTo(ends [2]int32, sign int32) [2]int32 {
	return [2]int32{ends[0] + sign*e.ends[0], ends[1] + sign*e.ends[1]}
}

func (t *layerTerm) leaveCost(m *Move) float64 {
	m.layers.gather(t.Network, m.Profile, t.layers)
	nats, from := t.innerWays(t.innerOf(m.Profile, counts.HomeLink, counts.HomeLink+1)), t.endsOfBlock(m.from)
	for _, e := range m.layers.ends {
		nats += endsCost(e.addedTo(from[e.layer], -1)) - endsCost(from[e.layer])
	}
	return nats
}

func (t *layerTerm) joinCost(m *Move) float64 {
	nats, from, to := -t.innerWays(t.innerOf(m.Profile, m.target[0], m.target[1])), t.endsOfBlock(m.from), t.endsOfBlock(m.to)
	for _, e := range m.layers.ends {
		joined := e.addedTo(to[e.layer], 1)
		nats += endsCost(joined) - endsCost(to[e.layer])
		active := t.activeAfter(t.active[e.layer], m.from, from[e.layer], e.addedTo(from[e.layer], -1))
		if active = t.activeAfter(active, m.to, to[e.layer], joined); active != t.active[e.layer] {
			nats += t.countsCost(e.layer, active) - t.countsCost(e.layer, t.active[e.layer])
		}
	}
	return nats
}

func (t *layerTerm) moved(p *counts.Profile, from, to int32) {
	t.scratch.gather(t.Network, p, t.layers)
	for i, r := range [2]int32{from, to} {
		ends := t.endsOfBlock(r)
		for _, e := range t.scratch.ends {
			after := e.addedTo(ends[e.layer], int32(2*i-1))
			t.active[e.layer], ends[e.layer] = t.activeAfter(t.active[e.layer], r, ends[e.layer], after), after
		}
	}
}

func (t *layerTerm) blockPrice() (nats float64) {
	for layer, active := range t.active {
		nats += t.countsCost(int32(layer), [2]int{active[0] + 1, active[1] + int(t.DirectionBits)}) - t.countsCost(int32(layer), active)
	}
	return nats
}

// addEdgeSlopes follows that of the value term, which overwrites these rows.
func (t *layerTerm) addEdgeSlopes(s *Slopes, column int32) {
	slopes, other, direction := s.valueRows(column), int(t.BlockOf(column)), t.DirectionOf(column)&1
	withinSet := other == len(t.Blocks)
	for r := range t.Blocks {
		inner := t.innerWays(bulk.OneIf(withinSet || r == other))
		for layer, ends := range t.endsOfBlock(int32(r)) {
			cost := entropy.Log(int(ends[direction]) + 1)
			if withinSet {
				cost += entropy.Log(int(ends[t.DirectionBits&1]) + 1)
			}
			slopes[(1+layer)*s.Stride+r] += float32(inner - cost)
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
	savings := t.savings()
	for layer, ofValues := range t.valueSavings() {
		savings[layer] = max(savings[layer], 0) + max(ofValues, 0)
	}
	return savings, nil
}
