package model

import (
	"errors"
	"iter"
	"math"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
)

// layering counts each pair's edges by layer as a value family counts its levels:
// sums[1+ℓ] holds those of layer ℓ. As evidence it is the −Σ ln m_rsℓ! of the wiring.
type layering struct {
	observations []family.Observation
	// edges holds each layer's number, and then that of any links between copies.
	edges []int
	// layers leaves out the links.
	layers int
	// cost is what no partition changes: the layers' sizes and degrees, and repeated edges.
	cost float64
	// ends lists each node's layers, from firstEnds[node].
	ends      []layerEnds
	firstEnds []int32
}

// layerEnds counts some nodes' edge ends in one layer, by direction.
type layerEnds struct {
	layer int32
	ends  [2]int32
}

// CheckLayers reports a model that cannot have layers.
func (m Model) CheckLayers() error {
	if _, layered := m.Values.(*layering); m.Nested || m.Structure != "" && m.Structure != DegreeCorrected || m.Values != nil && !layered {
		return errors.New("layers and windows need the flat degree-corrected model, without edge values")
	}
	if m.Persistent && m.Attributes != nil {
		return errors.New("node attributes cannot be fitted together with windows of time")
	}
	return nil
}

// evidence returns what a block pair's sums hold: a graph's layers, or else the model's values.
func (m Model) evidence(g *graph.Graph) family.Evidence {
	if g.Layers() == nil || m.Values != nil {
		return m.Values
	}
	return newLayering(g, m.Persistent)
}

// Prepared returns the model with its view of a graph's layers worked out, for use again and again.
func (m Model) Prepared(g *graph.Graph) Model {
	m.Values = m.evidence(g)
	return m
}

func newLayering(g *graph.Graph, persistent bool) *layering {
	column := g.Layers()
	y := &layering{observations: make([]family.Observation, g.EdgeCount()), edges: make([]int, len(column.Levels))}
	y.layers = len(y.edges) - bulk.OneIf(persistent)
	last, repeats := graph.Edge{From: -1}, 0
	for i, e := range g.Edges() {
		layer := int32(column.Numbers[i])
		y.observations[i] = family.Observation{Weight: 1, Value: 1, Slot: 1 + layer}
		y.edges[layer]++
		if repeats++; e != last || column.Numbers[i-1] != column.Numbers[i] {
			last, repeats = e, 1
		}
		y.cost += entropy.Log(repeats) + math.Ln2*float64(bulk.OneIf(e.From == e.To && !g.Directed()))
	}
	y.listEnds(g)
	nodes, edges, directions := g.NodeCount()-y.links(), g.EdgeCount()-y.links(), 1+bulk.OneIf(g.Directed())
	y.cost += entropy.LogMultiset(y.layers, edges)
	for _, edges := range y.edges[:y.layers] {
		y.cost += math.Ln2 + float64(directions)*entropy.LogMultiset(nodes, 2*edges/directions) // one bit says whether it follows the blocks
	}
	for _, e := range y.ends {
		if int(e.layer) < y.layers {
			y.cost -= entropy.LogFactorial(int(e.ends[0])) + entropy.LogFactorial(int(e.ends[1]))
		}
	}
	return y
}

func (y *layering) listEnds(g *graph.Graph) {
	a, tally := g.Adjacency(), layerScratch{}
	y.firstEnds = make([]int32, 1, g.NodeCount()+1)
	for node := range g.NodeCount() {
		tally.reset(len(y.edges))
		for direction := range 1 << a.Shift() {
			run := node<<a.Shift() + direction
			for _, edge := range a.Edges[a.Starts[run]:a.Starts[run+1]] {
				tally.add(y.observations[edge].Slot-1, direction, 1)
			}
		}
		y.ends = append(y.ends, tally.ends...)
		y.firstEnds = append(y.firstEnds, int32(len(y.ends)))
	}
}

func (y *layering) endsOf(node int32) []layerEnds {
	return y.ends[y.firstEnds[node]:y.firstEnds[node+1]]
}

func (y *layering) persistent() bool { return y.layers < len(y.edges) }

// links counts those between copies.
func (y *layering) links() int {
	if !y.persistent() {
		return 0
	}
	return y.edges[y.layers]
}

func (y *layering) terms(st *State) []Term {
	var labels Term = partitionTerm{baseTerm{st}}
	if y.persistent() {
		labels = newPersistenceTerm(st, y)
	}
	return []Term{newValueTerm(st), newLayerTerm(st, y), labels}
}

func (y *layering) Width() int                                 { return 1 + len(y.edges) }
func (y *layering) Observations() []family.Observation         { return y.observations }
func (y *layering) Base() float64                              { return y.cost }
func (y *layering) Retune(iter.Seq[[]float64]) family.Evidence { return y }

func (y *layering) Cost(sums []float64) (nats float64) {
	for _, edges := range sums[1 : 1+y.layers] {
		nats -= entropy.LogFactorial(int(edges))
	}
	return nats
}

func (y *layering) Change(sums []float64, change []family.Amount, sign float64) (nats float64) {
	for _, a := range change {
		if uint(a.Slot-1) < uint(y.layers) {
			nats += factorialChange(int(sums[a.Slot]), int(sign*a.Value))
		}
	}
	return nats
}

func (y *layering) Row(sums, row []float64) {
	clear(row)
	for slot := 1; slot <= y.layers; slot++ {
		row[slot] = entropy.Log(int(sums[slot]) + 1)
	}
}

// layerScratch sums edge ends by layer, in the time of the layers that have any.
type layerScratch struct {
	ends  []layerEnds
	place []int32 // in ends, plus one
}

func (s *layerScratch) reset(layers int) {
	if s.place == nil {
		s.place = make([]int32, layers)
	}
	for _, e := range s.ends {
		s.place[e.layer] = 0
	}
	s.ends = s.ends[:0]
}

func (s *layerScratch) add(layer int32, direction int, ends int32) {
	if s.place[layer] == 0 {
		s.ends = append(s.ends, layerEnds{layer: layer})
		s.place[layer] = int32(len(s.ends))
	}
	s.ends[s.place[layer]-1].ends[direction&1] += ends
}

// gather sums up a profile's ends in the first so many layers.
func (s *layerScratch) gather(net *counts.Network, p *counts.Profile, layers int) {
	s.reset(layers)
	for link := counts.InnerLink; link < len(p.Links); link++ {
		for _, a := range p.LinkAmounts(link) {
			switch layer := a.Slot - 1; {
			case uint(layer) >= uint(layers):
			case link == counts.InnerLink:
				s.add(layer, 0, int32(a.Value))
				s.add(layer, int(net.DirectionBits), int32(a.Value))
			default:
				s.add(layer, net.DirectionOf(p.Links[link].Key), int32(a.Value))
			}
		}
	}
}

// amountIn returns the edges of one slot in some of a profile's links.
func amountIn(p *counts.Profile, slot int, links ...int) (edges int) {
	for _, link := range links {
		for _, a := range p.LinkAmounts(link) {
			edges += int(a.Value) * bulk.OneIf(int(a.Slot) == slot)
		}
	}
	return edges
}

// innerIn returns a block's inner edges in one slot.
func (st *State) innerIn(r int32, slot int) int {
	return int(st.SumsAt(r, st.Column(r, 0))[slot]) >> (1 - st.DirectionBits)
}
