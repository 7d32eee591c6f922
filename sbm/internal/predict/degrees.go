package predict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/sbm/internal/fitted"
)

// propensities hold how readily each node sends and receives edges: its
// expected degree if the structure corrects for degrees, and else 1.
type propensities struct {
	Out, In []float64
	// Posteriors holds the posteriors behind Out and then, if it differs, In.
	Posteriors []*degreePosterior
	// loops lists the node of each loop. Loops are predicted apart from other edges.
	loops []int32
	// repeats tells whether two distinct nodes are ever joined more than once.
	repeats bool
}

func newPropensities(r *fitted.Model) propensities {
	g := r.Graph
	p := propensities{repeats: counts.HasRepeats(g)}
	if g.LoopCount() > 0 {
		for _, edge := range g.Edges() {
			if edge.From == edge.To {
				p.loops = append(p.loops, edge.From)
			}
		}
	}
	if !r.ByDegree {
		p.Out = slices.Repeat([]float64{1}, g.NodeCount())
		p.In = p.Out
		return p
	}
	adjacency := g.Adjacency()
	directions := 1 << adjacency.Shift()
	var means [][]float64
	for direction := range directions {
		degrees := make([]int32, g.NodeCount())
		for node := range degrees {
			degrees[node] = int32(len(adjacency.Run(node*directions + direction)))
		}
		for _, node := range p.loops {
			degrees[node] -= int32(2 / directions)
		}
		p.Posteriors = append(p.Posteriors, newDegreePosterior(degrees, r.Block, r.Blocks))
		means = append(means, p.Posteriors[direction].Expected(floats.Dot))
	}
	p.Out, p.In = means[0], means[directions-1]
	return p
}

// A node's expected degree is its block's mean times a rung of a geometric ladder, which reaches the largest hub.
const (
	rungsPerOctave = 8
	rungsBelowOne  = 4 * rungsPerOctave
	mixtureRounds  = 60
)

// degreePosterior takes degrees as Poisson around expected degrees whose prior is
// estimated from all nodes (Kiefer and Wolfowitz's mixture). It follows a hub's degree
// closely, and gives all of a block's nodes its mean where degrees vary no more than chance.
type degreePosterior struct {
	rungs []float64
	// Nodes of one block and degree share a cell.
	cells  []degreeCell
	cellOf []int32
}

type degreeCell struct {
	degree, blockMean, nodes float64
	// weights holds the posterior probability of each rung.
	weights []float64
}

func newDegreePosterior(degrees, blockOf []int32, blocks int) *degreePosterior {
	sums, sizes := make([]float64, blocks), make([]float64, blocks)
	for node, block := range blockOf {
		sums[block] += float64(degrees[node])
		sizes[block]++
	}
	d := &degreePosterior{cellOf: make([]int32, len(degrees))}
	numbers, topRung := map[int64]int32{}, 1.0
	for node, block := range blockOf {
		key := int64(block)<<32 | int64(degrees[node])
		number, ok := numbers[key]
		if !ok {
			number, numbers[key] = int32(len(d.cells)), int32(len(d.cells))
			cell := degreeCell{degree: float64(degrees[node]), blockMean: (sums[block] + 0.5) / sizes[block]}
			d.cells, topRung = append(d.cells, cell), max(topRung, cell.degree/cell.blockMean)
		}
		d.cellOf[node] = number
		d.cells[number].nodes++
	}
	for step := -rungsBelowOne; step <= int(rungsPerOctave*math.Log2(topRung))+1; step++ {
		d.rungs = append(d.rungs, math.Exp2(float64(step)/rungsPerOctave))
	}
	for i, cell := range d.cells {
		d.cells[i].weights = d.likelihoods(cell)
	}
	prior := d.estimatePrior()
	for _, cell := range d.cells {
		floats.Mul(cell.weights, prior)
		floats.Scale(1/floats.Sum(cell.weights), cell.weights)
	}
	return d
}

// likelihoods returns the Poisson probability of a cell's degree at each rung, up to a factor.
func (d *degreePosterior) likelihoods(cell degreeCell) []float64 {
	likelihoods := make([]float64, len(d.rungs))
	for i, rung := range d.rungs {
		likelihoods[i] = cell.degree*math.Log(rung) - rung*cell.blockMean
	}
	top := slices.Max(likelihoods)
	for i, log := range likelihoods {
		likelihoods[i] = math.Exp(log - top)
	}
	return likelihoods
}

// estimatePrior runs EM for the rungs' shares, while the cells' weights still hold likelihoods.
func (d *degreePosterior) estimatePrior() []float64 {
	prior := slices.Repeat([]float64{1}, len(d.rungs))
	prior[rungsBelowOne] = float64(len(prior)) // EM is slow to find even degrees from a flat start
	gains := make([]float64, len(prior))
	for range mixtureRounds {
		clear(gains)
		for _, cell := range d.cells {
			scale := cell.nodes / floats.Dot(cell.weights, prior)
			floats.AddScaled(gains, scale, cell.weights)
		}
		floats.Mul(prior, gains)
	}
	return prior
}

// Expected returns each node's expected degree, at the rung that pick takes from its cell's weights.
func (d *degreePosterior) Expected(pick func(rungs, weights []float64) float64) []float64 {
	expected := make([]float64, len(d.cellOf))
	for node, number := range d.cellOf {
		expected[node] = d.cells[number].blockMean * pick(d.rungs, d.cells[number].weights)
	}
	return expected
}
