package predict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/sbm/internal/fitted"
)

// propensities hold how readily each node sends and receives edges: its
// expected degree if the structure corrects for degrees, and else 1.
type propensities struct {
	Out, In []float32
	// Posteriors holds the posteriors behind out and then, if it differs, in.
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
	if !r.Structure.CorrectsDegrees() {
		p.Out = slices.Repeat([]float32{1}, g.NodeCount())
		p.In = p.Out
		return p
	}
	adjacency := g.Adjacency()
	directions := 1 << adjacency.Shift()
	noise := 1.0
	if !p.repeats {
		noise = max(leastNoise, 1-densityAtEdges(r))
	}
	var means [][]float32
	for direction := range directions {
		degrees := make([]int32, g.NodeCount())
		for node := range degrees {
			degrees[node] = int32(len(adjacency.Run(node*directions + direction)))
		}
		for _, node := range p.loops {
			degrees[node] -= int32(2 / directions)
		}
		p.Posteriors = append(p.Posteriors, newDegreePosterior(degrees, r.Block, r.Blocks, noise))
		means = append(means, p.Posteriors[direction].means())
	}
	p.Out, p.In = means[0], means[directions-1]
	return p
}

// densityAtEdges returns the mean, over edges, of the share of their blocks' pairs that are joined.
func densityAtEdges(r *fitted.Model) float64 {
	sizes, sum, total := r.Sizes, 0.0, 1.0
	for _, pair := range r.Pairs {
		edges, pairs := float64(pair.Edges), max(1, float64(sizes[pair.From])*float64(sizes[pair.To]))
		if pair.From == pair.To && !r.Graph.Directed() {
			pairs /= 2
		}
		sum, total = sum+edges*edges/pairs, total+edges
	}
	return sum / total
}

// The prior of a node's expected degree over its block's mean mixes gamma laws:
// a narrow one at 1, and a ladder of wider ones that reaches the largest hub.
const (
	narrowShape   = 1000.0
	ladderShape   = 10.0
	lowestRung    = 1.0 / 16
	mixtureRounds = 60
	leastNoise    = 0.25
)

// degreePosterior takes degrees as Poisson around expected degrees whose prior is
// estimated from all nodes. It follows a hub's degree closely, and gives all of a
// block's nodes its mean where degrees vary no more than chance.
type degreePosterior struct {
	laws []gammaLaw
	// noise is a degree's variance over its mean, which is below 1 where pairs are
	// likely to be joined. The cells hold degrees in that unit, in which they are Poisson.
	noise float64
	// Nodes of one block and degree share a cell.
	cells  []degreeCell
	cellOf []int32
}

type gammaLaw struct{ mean, shape float64 }

type degreeCell struct {
	degree, blockMean, nodes float64
	// weights holds the posterior probability of each law.
	weights []float64
}

func newDegreePosterior(degrees, blockOf []int32, blocks int, noise float64) *degreePosterior {
	sums, sizes := make([]float64, blocks), make([]float64, blocks)
	for node, block := range blockOf {
		sums[block] += float64(degrees[node])
		sizes[block]++
	}
	d := &degreePosterior{laws: []gammaLaw{{1, narrowShape}}, noise: noise, cellOf: make([]int32, len(degrees))}
	numbers, topRung := map[int64]int32{}, 1.0
	for node, block := range blockOf {
		key := int64(block)<<32 | int64(degrees[node])
		number, ok := numbers[key]
		if !ok {
			number, numbers[key] = int32(len(d.cells)), int32(len(d.cells))
			cell := degreeCell{degree: float64(degrees[node]) / noise, blockMean: (sums[block] + 0.5) / sizes[block] / noise}
			d.cells, topRung = append(d.cells, cell), max(topRung, cell.degree/cell.blockMean)
		}
		d.cellOf[node] = number
		d.cells[number].nodes++
	}
	for mean := lowestRung; mean < topRung*math.Sqrt2; mean *= math.Sqrt2 {
		d.laws = append(d.laws, gammaLaw{mean, ladderShape})
	}
	truncated := slices.Min(degrees) > 0 // an edge list cannot name a node without edges
	for i := range d.cells {
		d.cells[i].weights = d.likelihoods(d.cells[i], truncated)
	}
	prior := d.estimatePrior()
	for _, cell := range d.cells {
		floats.Mul(cell.weights, prior)
		floats.Scale(1/floats.Sum(cell.weights), cell.weights)
	}
	return d
}

// likelihoods returns the negative binomial probability of a cell's degree under each
// law, up to a factor. If truncated, it is given that the degree is not 0.
func (d *degreePosterior) likelihoods(cell degreeCell, truncated bool) []float64 {
	likelihoods := make([]float64, len(d.laws))
	var shape, logRising float64
	for i, law := range d.laws {
		if law.shape != shape {
			above, _ := math.Lgamma(cell.degree + law.shape)
			below, _ := math.Lgamma(law.shape)
			shape, logRising = law.shape, above-below
		}
		odds := law.mean * cell.blockMean / shape
		logZero := -shape * math.Log1p(odds)
		likelihoods[i] = logRising + logZero + cell.degree*math.Log(odds/(1+odds))
		if truncated {
			likelihoods[i] -= math.Log(-math.Expm1(logZero))
		}
	}
	top := slices.Max(likelihoods)
	for i, log := range likelihoods {
		likelihoods[i] = math.Exp(log - top)
	}
	return likelihoods
}

// estimatePrior runs EM for the laws' shares, while the cells' weights still hold likelihoods.
func (d *degreePosterior) estimatePrior() []float64 {
	prior := slices.Repeat([]float64{1}, len(d.laws))
	prior[0] = float64(len(prior)) // EM is slow to find even degrees from a flat start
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

// posterior returns a law updated by a cell's degree.
func (c degreeCell) posterior(law gammaLaw) distuv.Gamma {
	return distuv.Gamma{Alpha: law.shape + c.degree, Beta: law.shape/(law.mean*c.blockMean) + 1}
}

func (d *degreePosterior) means() []float32 {
	byCell := make([]float64, len(d.cells))
	for i, cell := range d.cells {
		for j, weight := range cell.weights {
			byCell[i] += weight * cell.posterior(d.laws[j]).Mean()
		}
	}
	means := make([]float32, len(d.cellOf))
	for node, cell := range d.cellOf {
		means[node] = float32(d.noise * byCell[cell])
	}
	return means
}

// Draw returns a random expected degree for each node.
func (d *degreePosterior) Draw(stream *random.Stream) []float64 {
	drawn := make([]float64, len(d.cellOf))
	for node, number := range d.cellOf {
		cell, law := d.cells[number], 0
		for left := stream.Float64() - cell.weights[0]; left > 0 && law < len(d.laws)-1; left -= cell.weights[law] {
			law++
		}
		gamma := cell.posterior(d.laws[law])
		gamma.Src = stream
		drawn[node] = d.noise * gamma.Rand()
	}
	return drawn
}
