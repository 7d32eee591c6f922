package sbm

import (
	"slices"

	"github.com/netfit/netfit/graph"
)

// spreadPriorNodes is how many nodes' worth of the whole graph's spread of
// degrees goes into each block's.
const spreadPriorNodes = 10

// propensities hold how readily each node sends and receives edges.
type propensities struct {
	out, in []float32
	// loops lists the node of each loop. Loops are predicted apart from other edges.
	loops []int32
	// repeats tells whether two distinct nodes are ever joined more than once.
	repeats bool
}

// newPropensities gives 1 to every node, or its expected degree if the structure corrects for degrees.
func (r *Result) newPropensities() propensities {
	g := r.Graph
	p := propensities{out: make([]float32, g.NodeCount())}
	loops := make([]int32, g.NodeCount())
	last := graph.Edge{From: -1}
	for _, edge := range g.Edges() {
		if edge.From == edge.To {
			p.loops = append(p.loops, edge.From)
			loops[edge.From]++
		} else if edge == last {
			p.repeats = true
		}
		last = edge
	}
	switch {
	case !r.correctsDegrees():
		p.out = slices.Repeat([]float32{1}, g.NodeCount())
		p.in = p.out
	case g.Directed():
		p.out = r.shrinkDegrees(func(node int) int { return len(g.Out(node)) - int(loops[node]) })
		p.in = r.shrinkDegrees(func(node int) int { return len(g.In(node)) - int(loops[node]) })
	default:
		p.out = r.shrinkDegrees(func(node int) int { return g.Degree(node) - 2*int(loops[node]) })
		p.in = p.out
	}
	return p
}

func (r *Result) correctsDegrees() bool {
	return r.Options.Structure != Plain && r.Options.Structure != None
}

// shrinkDegrees returns each node's posterior mean degree, taking degrees as
// Poisson around means that are gamma distributed within a block. Where degrees
// vary no more than chance, all of a block's nodes get its mean.
func (r *Result) shrinkDegrees(degreeOf func(node int) int) []float32 {
	var whole degreeSums
	blocks := make([]degreeSums, r.Blocks)
	for node, block := range r.Block {
		degree := float64(degreeOf(node))
		whole.add(degree)
		blocks[block].add(degree)
	}
	prior := min(1, whole.excess())
	shrunk := make([]float32, len(r.Block))
	for node, block := range r.Block {
		b := blocks[block]
		excess := max(0, (b.nodes*b.excess()+spreadPriorNodes*prior)/(b.nodes+spreadPriorNodes))
		mean := (b.sum + 0.5) / b.nodes
		shrunk[node] = float32(mean * (1 + excess*float64(degreeOf(node))) / (1 + excess*mean))
	}
	return shrunk
}

type degreeSums struct{ nodes, sum, squares float64 }

func (d *degreeSums) add(x float64) {
	d.nodes, d.sum, d.squares = d.nodes+1, d.sum+x, d.squares+x*x
}

// excess is the squared coefficient of variation, less the part that Poisson noise explains.
func (d degreeSums) excess() float64 {
	if d.sum == 0 {
		return 0
	}
	return d.nodes*(d.squares-d.sum)/(d.sum*d.sum) - 1
}

// blockShape describes the propensities in a block.
type blockShape struct {
	nodes float64
	// spread is the mean square over the squared mean.
	out, in struct{ mean, spread float64 }
}

func (p propensities) shapes(labels []uint16, blocks int) []blockShape {
	sums := make([][2]degreeSums, blocks)
	for node, block := range labels {
		sums[block][0].add(float64(p.out[node]))
		sums[block][1].add(float64(p.in[node]))
	}
	shapes := make([]blockShape, blocks)
	for block, s := range sums {
		if shape, nodes := &shapes[block], s[0].nodes; nodes > 0 {
			shape.nodes = nodes
			shape.out.mean, shape.out.spread = s[0].sum/nodes, nodes*s[0].squares/(s[0].sum*s[0].sum)
			shape.in.mean, shape.in.spread = s[1].sum/nodes, nodes*s[1].squares/(s[1].sum*s[1].sum)
		}
	}
	return shapes
}
