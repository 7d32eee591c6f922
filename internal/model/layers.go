package model

import (
	"fmt"
	"math"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
)

// layering counts each pair's edges by layer as a value family counts its levels:
// sums[0] holds all but links, and sums[1+ℓ] those of layer ℓ. As evidence it is the −Σ ln m_rsℓ! of the wiring.
type layering struct {
	*layeredGraph
	// values is nil, and valueWidth 0, where the edges have none.
	values     family.Evidence
	valueWidth int
	// nested says that a hierarchy describes each pair's edges, which are then dealt to the layers.
	nested bool
	// even marks the layers that are described as communities: their edges between blocks fall on any pair with the
	// same chance, so that the counts of those pairs cost nothing. It is nil until a state has chosen them.
	even []bool
}

// layeredGraph is the part of a layering that the graph alone decides.
type layeredGraph struct {
	graph *graph.Graph
	// layerOf follows the adjacency's neighbours.
	layerOf []uint16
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

// layerCodes counts the ways to describe a layer: without the blocks, with any counts between them, or with even ones.
const layerCodes = 3

// layerEnds counts some nodes' edge ends in one layer, by direction.
type layerEnds struct {
	layer int32
	ends  [2]int32
}

// CheckLayers reports a structure that cannot have layers.
func (s Structure) CheckLayers() error {
	if s != "" && s != DegreeCorrected {
		return fmt.Errorf("each layer or window has its own degrees and rates, so the structure must be %q, not %q", DegreeCorrected, s)
	}
	return nil
}

// evidence returns what a block pair's sums hold: the model's values, within a graph's layers if it has any.
func (m Model) evidence(g *graph.Graph) family.Evidence {
	if g.Layers() == nil {
		return m.Values
	}
	y := &layering{layeredGraph: m.Prepared(g).prepared, values: m.Values, nested: m.Nested}
	if m.Values != nil {
		y.valueWidth = m.Values.Width()
	}
	return y
}

// Prepared returns the model with its view of a graph's layers worked out, for use again and again.
func (m Model) Prepared(g *graph.Graph) Model {
	if g.Layers() != nil && (m.prepared == nil || m.prepared.graph != g) {
		m.prepared = newLayeredGraph(g)
	}
	return m
}

func newLayeredGraph(g *graph.Graph) *layeredGraph {
	column := g.Layers()
	y := &layeredGraph{graph: g, layerOf: make([]uint16, len(g.Adjacency().Edges)), edges: make([]int, len(column.Levels))}
	y.layers = len(y.edges) - bulk.OneIf(g.Linked())
	last, repeats := graph.Edge{From: -1}, 0
	for i, e := range g.Edges() {
		layer := int32(column.Numbers[i])
		y.edges[layer]++
		if repeats++; e != last || column.Numbers[i-1] != column.Numbers[i] {
			last, repeats = e, 1
		}
		y.cost += entropy.Log(repeats) + math.Ln2*float64(bulk.OneIf(e.From == e.To && !g.Directed()))
	}
	for i, edge := range g.Adjacency().Edges {
		y.layerOf[i] = uint16(column.Numbers[edge])
	}
	y.listEnds(g)
	nodes, edges, directions := g.NodeCount()-y.links(), g.EdgeCount()-y.links(), 1+bulk.OneIf(g.Directed())
	y.cost += entropy.LogMultiset(y.layers, edges)
	for _, edges := range y.edges[:y.layers] {
		y.cost += entropy.Log(layerCodes) + float64(directions)*entropy.LogMultiset(nodes, 2*edges/directions)
	}
	for _, e := range y.ends {
		if int(e.layer) < y.layers {
			y.cost -= entropy.LogFactorial(int(e.ends[0])) + entropy.LogFactorial(int(e.ends[1]))
		}
	}
	return y
}

func (y *layeredGraph) listEnds(g *graph.Graph) {
	a, tally := g.Adjacency(), layerScratch{}
	y.firstEnds = make([]int32, 1, g.NodeCount()+1)
	for node := range g.NodeCount() {
		tally.reset(len(y.edges))
		for direction := range 1 << a.Shift() {
			run := node<<a.Shift() + direction
			for _, layer := range y.layerOf[a.Starts[run]:a.Starts[run+1]] {
				tally.add(int32(layer), direction, 1)
			}
		}
		y.ends = append(y.ends, tally.ends...)
		y.firstEnds = append(y.firstEnds, int32(len(y.ends)))
	}
}

func (y *layeredGraph) endsOf(node int32) []layerEnds {
	return y.ends[y.firstEnds[node]:y.firstEnds[node+1]]
}

func (y *layeredGraph) persistent() bool { return y.layers < len(y.edges) }

// links counts those between copies.
func (y *layeredGraph) links() int {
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
	wiring := newLayerTerm(st, y)
	terms := []Term{newValueTerm(st, wiring.layering), wiring, labels}
	if y.nested {
		terms = append(terms, st.countsTerm())
	}
	return terms
}

func (y *layering) Width() int        { return y.firstValueSlot(y.layers) }
func (y *layering) LayerOf() []uint16 { return y.layerOf }

func (y *layering) Shape() (layers, withoutLinks, valueSums int) {
	return len(y.edges), y.layers, y.valueWidth
}

func (y *layering) Observations() []family.Observation {
	if y.values == nil {
		return nil
	}
	return y.values.Observations()
}

func (y *layering) Base() float64 {
	if y.values == nil {
		return y.cost
	}
	return y.cost + y.values.Base()
}

// dealCost says how many of a pair's edges are in each layer. A flat model says so layer by layer instead.
func (y *layering) dealCost(edges float64) float64 {
	if !y.nested {
		return 0
	}
	return entropy.LogMultiset(y.layers, int(edges))
}

func (y *layering) Cost(sums []float64) float64 {
	nats := y.dealCost(sums[0])
	for layer, edges := range sums[1 : 1+y.layers] {
		if edges > 1 && !y.even[layer] {
			nats -= entropy.LogFactorial(int(edges))
		}
	}
	for layer := range y.valuedLayers() {
		nats += valuesCost(y.values, y.valueSums(sums, layer))
	}
	return nats
}

// Change leaves the values to valuesChange.
func (y *layering) Change(sums []float64, change []family.Amount, sign float64) (nats float64) {
	for _, a := range change {
		if layer := uint(a.Slot - 1); layer < uint(len(y.even)) && !y.even[layer] {
			nats += entropy.LogFactorialRatio(int(sums[a.Slot]), int(sums[a.Slot]+sign*a.Value))
		} else if a.Slot == 0 && y.nested {
			nats += y.dealCost(sums[0]+sign*a.Value) - y.dealCost(sums[0])
		}
	}
	return nats
}

func (y *layering) Row(sums, row []float64) {
	clear(row)
	row[0] = y.dealCost(sums[0]) - y.dealCost(sums[0]+1)
	for layer, even := range y.even {
		if !even {
			row[1+layer] = entropy.Log(int(sums[1+layer]) + 1)
		}
	}
	for layer := range y.valuedLayers() {
		y.values.Row(y.valueSums(sums, layer), y.valueSums(row, layer))
	}
}

// layerScratch sums edge ends by layer, in the time of the layers that have any.
type layerScratch struct {
	ends  []layerEnds
	place []int32 // in ends, plus one
	// lost and gained follow ends, and count a moving set's edges within its old and its new block.
	lost, gained []int32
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

// within counts, for each of the ends, the edges within the block of two of a profile's links.
func (s *layerScratch) within(edges []int32, p *counts.Profile, out, in int) []int32 {
	edges = bulk.Zeroed(edges, len(s.ends))
	for _, link := range [3]int{counts.InnerLink, out, in} {
		for _, a := range p.LinkAmounts(link) {
			if layer := uint(a.Slot - 1); layer < uint(len(s.place)) {
				edges[s.place[layer]-1] += int32(a.Value)
			}
		}
	}
	return edges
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
	row := &st.Rows[r]
	return int(row.Sum(row.Slot(st.Column(r, 0)), int32(slot), st.Width)) >> (1 - st.DirectionBits)
}
