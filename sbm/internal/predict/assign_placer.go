package predict

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
)

const (
	// beliefBlocks and leastBelief bound the blocks that a new node keeps.
	beliefBlocks = 8
	leastBelief  = 1e-6
	// A product of edgesPerLog factors of at least leastFactor cannot underflow.
	edgesPerLog = 8
	leastFactor = 1e-30
	// DegreeClasses covers every degree, at two classes an octave.
	DegreeClasses = 64
)

// placer finds a new node's posterior over blocks, given its neighbours' beliefs.
type placer struct {
	*Predictor
	edges       *graph.Graph
	edgeValues  []float64
	edgeOffsets linearOffsets
	rates       rateCache
	// By direction, out then in: reach holds the edges expected of a node of
	// propensity 1 in each block, and classes the fitted nodes by degree class and block.
	reach   [2][]float64
	classes [2][DegreeClasses][]float64
	// classSizes counts the fitted nodes by direction and degree class.
	classSizes [2][DegreeClasses]float64
	scratch    []placerScratch
}

type placerScratch struct{ logs, products, factors, densities []float64 }

func (p *Predictor) newPlacer(ctx context.Context, edges *graph.Graph) (*placer, error) {
	values, offsets, err := p.observed(edges)
	if err != nil {
		return nil, err
	}
	pl := &placer{Predictor: p, edges: edges, edgeValues: values, edgeOffsets: offsets, rates: p.likeliest.cached(math.MaxInt)}
	fitted, table := p.Graph.Adjacency(), p.likeliest.table
	for direction := range 1 << fitted.Shift() {
		pl.reach[direction] = make([]float64, p.Blocks)
		p.Pool.Run(p.Blocks, func(_, block int) {
			if ctx.Err() != nil {
				return
			}
			for far, mass := range [2][]float64{table.In, table.Out}[direction] {
				rate := pl.rates.at(oriented(uint16(block), uint16(far), direction))
				if pl.bernoulli() {
					rate = -math.Log1p(-p.edgeChance(rate))
				}
				pl.reach[direction][block] += mass * rate
			}
		})
		for class := range DegreeClasses {
			pl.classes[direction][class] = make([]float64, p.Blocks)
		}
		for node, block := range p.Block {
			class := DegreeClass(len(fitted.Run(node<<fitted.Shift() + direction)))
			pl.classes[direction][class][block]++
			pl.classSizes[direction][class]++
		}
	}
	for range p.Pool.Workers() {
		row := func() []float64 { return make([]float64, p.Blocks) }
		pl.scratch = append(pl.scratch, placerScratch{logs: row(), products: row(), factors: row()})
	}
	return pl, nil
}

// bernoulli reports whether all pairs of two blocks have one chance of a single edge.
func (pl *placer) bernoulli() bool { return pl.Structure == model.Plain && !pl.repeats }

// oriented orders a node's own block and its neighbour's as their edge runs.
func oriented(own, far uint16, direction int) (from, to uint16) {
	if direction == 0 {
		return own, far
	}
	return far, own
}

// DegreeClass keeps degrees under 4 apart, and has two classes an octave above that.
func DegreeClass(degree int) int {
	shift := max(0, bits.Len(uint(degree))-2)
	return 2*shift + degree>>shift
}

// update places some nodes, all against the beliefs as they were before.
func (pl *placer) update(ctx context.Context, nodes []int32, beliefs []belief) {
	placed := make([]belief, len(nodes))
	pl.Pool.Chunks(len(nodes), 16, func(worker, from, to int) {
		for i := from; i < to && ctx.Err() == nil; i++ {
			placed[i] = pl.place(&pl.scratch[worker], int(nodes[i]), beliefs)
		}
	})
	for i, node := range nodes {
		beliefs[node] = placed[i]
	}
}

func (pl *placer) place(s *placerScratch, node int, beliefs []belief) belief {
	for block, nodes := range pl.likeliest.table.sizes {
		s.logs[block], s.products[block] = math.Log(nodes+0.01), 1
		if pl.likeliest.table.sides[block] != pl.edges.Side(node) {
			s.logs[block] = math.Inf(-1)
		}
	}
	adjacency := pl.edges.Adjacency()
	for direction := range 1 << adjacency.Shift() {
		run := node<<adjacency.Shift() + direction
		degree, heard := 0, 0
		for i, neighbour := range adjacency.Run(run) {
			if int(neighbour) == node {
				continue
			}
			if degree++; len(beliefs[neighbour].blocks) == 0 {
				continue
			}
			pl.multiplyEdge(s, beliefs[neighbour], direction, int(adjacency.Starts[run])+i)
			if heard++; heard%edgesPerLog == 0 {
				s.takeLogs()
			}
		}
		s.takeLogs()
		pl.addDegreeTerms(s.logs, direction, degree, heard)
	}
	return beliefFrom(s.logs)
}

func (s *placerScratch) takeLogs() {
	for block, product := range s.products {
		s.logs[block] += math.Log(product)
		s.products[block] = 1
	}
}

// multiplyEdge multiplies in the likelihood of the edge at an entry of the
// adjacency, summed over its far end's blocks.
func (pl *placer) multiplyEdge(s *placerScratch, far belief, direction, entry int) {
	if pl.edgeValues != nil {
		pl.fillDensities(s, far, direction, int(pl.edges.Adjacency().Edges[entry]))
	}
	clear(s.factors)
	structure := pl.Structure
	for i, farBlock := range far.blocks {
		for block := range s.factors {
			factor := 1.0
			if structure.ModelsEdges() {
				factor = pl.rates.at(oriented(uint16(block), farBlock, direction))
			}
			if pl.bernoulli() {
				chance := pl.edgeChance(factor)
				factor = chance / (1 - chance)
			}
			if pl.edgeValues != nil {
				factor *= s.densities[i*pl.Blocks+block]
			}
			s.factors[block] += float64(far.chances[i]) * factor
		}
	}
	for block, factor := range s.factors {
		s.products[block] *= factor + leastFactor
	}
}

// fillDensities finds an edge's value's density under each far and own block, relative to the highest.
func (pl *placer) fillDensities(s *placerScratch, far belief, direction, edge int) {
	s.densities = s.densities[:0]
	for _, farBlock := range far.blocks {
		for block := range pl.Blocks {
			from, to := oriented(uint16(block), farBlock, direction)
			s.densities = append(s.densities, max(-math.MaxFloat64, pl.Values.LogDensity(int(from), int(to), pl.edgeOffsets.at(edge), pl.edgeValues[edge])))
		}
	}
	top := slices.Max(s.densities)
	for i, logDensity := range s.densities {
		s.densities[i] = math.Exp(logDensity - top)
	}
}

// addDegreeTerms accounts for the edges that a node does not have. Of its degree
// in a direction, heard edges lead to placed nodes.
func (pl *placer) addDegreeTerms(logs []float64, direction, degree, heard int) {
	if !pl.Structure.ModelsEdges() {
		return
	}
	class := DegreeClass(degree)
	for block, reach := range pl.reach[direction] {
		if reach == 0 {
			continue
		}
		if !pl.Structure.CorrectsDegrees() {
			logs[block] += float64(degree-heard)*math.Log(reach) - reach
			continue
		}
		// The degree is given, but blocks differ in how often they hold such a degree.
		overall := (pl.classSizes[direction][class] + 1) / float64(len(pl.Block))
		within := (pl.classes[direction][class][block] + 1) / (pl.likeliest.table.sizes[block] + 1/overall)
		logs[block] += math.Log(within) - float64(heard)*math.Log(reach)
	}
}

func beliefFrom(logs []float64) belief {
	var b belief
	total := floats.LogSumExp(logs)
	for _, block := range highest(logs, beliefBlocks) {
		if chance := math.Exp(logs[block] - total); chance >= leastBelief {
			b.blocks, b.chances = append(b.blocks, uint16(block)), append(b.chances, float32(chance))
		}
	}
	return b
}
