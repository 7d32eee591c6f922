package sbm

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
)

const (
	// beliefBlocks and leastBelief bound the blocks that a new node keeps.
	beliefBlocks = 8
	leastBelief  = 1e-6
	// A product of edgesPerLog factors of at least leastFactor cannot underflow.
	edgesPerLog = 8
	leastFactor = 1e-30
	// degreeClasses covers every degree, at two classes an octave.
	degreeClasses = 64
)

// placer finds a new node's posterior over blocks, given its neighbours' beliefs.
type placer struct {
	*predictor
	edges       *graph.Graph
	edgeValues  []float64
	edgeOffsets linearOffsets
	rates       rateCache
	// By direction, out then in: reach holds the edges expected of a node of
	// propensity 1 in each block, and classes the fitted nodes by degree class and block.
	reach   [2][]float64
	classes [2][degreeClasses][]float64
	// classSizes counts the fitted nodes by direction and degree class.
	classSizes [2][degreeClasses]float64
	scratch    []placerScratch
}

type placerScratch struct{ logs, products, factors, densities []float64 }

func (p *predictor) newPlacer(ctx context.Context, edges *graph.Graph) (*placer, error) {
	values, offsets, err := p.observed(edges)
	if err != nil {
		return nil, err
	}
	pl := &placer{predictor: p, edges: edges, edgeValues: values, edgeOffsets: offsets, rates: p.fitted.cached(math.MaxInt)}
	fitted, table := p.Graph.Adjacency(), p.fitted.table
	for direction := range 1 << fitted.Shift() {
		pl.reach[direction] = make([]float64, p.Blocks)
		p.pool.Run(p.Blocks, func(_, block int) {
			if ctx.Err() != nil {
				return
			}
			for far, mass := range [2][]float64{table.in, table.out}[direction] {
				rate := pl.rates.at(oriented(uint16(block), uint16(far), direction))
				if pl.bernoulli() {
					rate = -math.Log1p(-p.edgeChance(rate))
				}
				pl.reach[direction][block] += mass * rate
			}
		})
		for class := range degreeClasses {
			pl.classes[direction][class] = make([]float64, p.Blocks)
		}
		for node, block := range p.Block {
			class := degreeClass(len(fitted.Run(node<<fitted.Shift() + direction)))
			pl.classes[direction][class][block]++
			pl.classSizes[direction][class]++
		}
	}
	for range p.pool.Workers() {
		row := func() []float64 { return make([]float64, p.Blocks) }
		pl.scratch = append(pl.scratch, placerScratch{logs: row(), products: row(), factors: row()})
	}
	return pl, nil
}

// bernoulli reports whether all pairs of two blocks have one chance of a single edge.
func (pl *placer) bernoulli() bool { return pl.Options.Structure == Plain && !pl.repeats }

// oriented orders a node's own block and its neighbour's as their edge runs.
func oriented(own, far uint16, direction int) (from, to uint16) {
	if direction == 0 {
		return own, far
	}
	return far, own
}

// degreeClass keeps degrees under 4 apart, and has two classes an octave above that.
func degreeClass(degree int) int {
	shift := max(0, bits.Len(uint(degree))-2)
	return 2*shift + degree>>shift
}

// update places some nodes, all against the beliefs as they were before.
func (pl *placer) update(ctx context.Context, nodes []int32, beliefs []belief) {
	placed := make([]belief, len(nodes))
	pl.pool.Chunks(len(nodes), 16, func(worker, from, to int) {
		for i := from; i < to && ctx.Err() == nil; i++ {
			placed[i] = pl.place(&pl.scratch[worker], int(nodes[i]), beliefs)
		}
	})
	for i, node := range nodes {
		beliefs[node] = placed[i]
	}
}

func (pl *placer) place(s *placerScratch, node int, beliefs []belief) belief {
	for block, nodes := range pl.fitted.table.sizes {
		s.logs[block], s.products[block] = math.Log(nodes+0.01), 1
		if pl.fitted.table.sides[block] != pl.edges.Side(node) {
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
	structure := pl.Options.Structure
	for i, farBlock := range far.blocks {
		for block := range s.factors {
			factor := 1.0
			if structure != None {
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
			s.densities = append(s.densities, max(-math.MaxFloat64, pl.values.LogDensity(int(from), int(to), pl.edgeOffsets.at(edge), pl.edgeValues[edge])))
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
	if pl.Options.Structure == None {
		return
	}
	class := degreeClass(degree)
	for block, reach := range pl.reach[direction] {
		if reach == 0 {
			continue
		}
		if !pl.correctsDegrees() {
			logs[block] += float64(degree-heard)*math.Log(reach) - reach
			continue
		}
		// The degree is given, but blocks differ in how often they hold such a degree.
		overall := (pl.classSizes[direction][class] + 1) / float64(len(pl.Block))
		within := (pl.classes[direction][class][block] + 1) / (pl.fitted.table.sizes[block] + 1/overall)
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
