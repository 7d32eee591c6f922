package predict

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model"
)

const (
	// beliefBlocks and leastBelief bound the blocks that a new node keeps.
	beliefBlocks = 8
	leastBelief  = 1e-6
	// leastFactor keeps an edge that no block expects from ruling them all out.
	leastFactor = 1e-300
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
	classes [2][model.DegreeClasses][]float64
	// classSizes counts the fitted nodes by direction and degree class.
	classSizes [2][model.DegreeClasses]float64
}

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
		for class := range model.DegreeClasses {
			pl.classes[direction][class] = make([]float64, p.Blocks)
		}
		for node, block := range p.Block {
			class := model.DegreeClass(len(fitted.Run(node<<fitted.Shift() + direction)))
			pl.classes[direction][class][block]++
			pl.classSizes[direction][class]++
		}
	}
	return pl, nil
}

// bernoulli reports whether all pairs of two blocks have one chance of a single edge.
func (pl *placer) bernoulli() bool { return !pl.PairsGiven && !pl.ByDegree && !pl.repeats }

// oriented orders a node's own block and its neighbour's as their edge runs.
func oriented(own, far uint16, direction int) (from, to uint16) {
	if direction == 0 {
		return own, far
	}
	return far, own
}

// update places some nodes, all against the beliefs as they were before.
func (pl *placer) update(ctx context.Context, nodes []int32, beliefs []belief) {
	placed := make([]belief, len(nodes))
	pl.Pool.Chunks(len(nodes), 16, func(_, from, to int) {
		for i := from; i < to && ctx.Err() == nil; i++ {
			placed[i] = pl.place(int(nodes[i]), beliefs)
		}
	})
	for i, node := range nodes {
		beliefs[node] = placed[i]
	}
}

func (pl *placer) place(node int, beliefs []belief) belief {
	logs := make([]float64, pl.Blocks)
	for block, nodes := range pl.likeliest.table.sizes {
		if logs[block] = math.Log(nodes + 0.01); pl.likeliest.table.sides[block] != pl.edges.Side(node) {
			logs[block] = math.Inf(-1)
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
			if degree++; len(beliefs[neighbour].blocks) > 0 {
				pl.addEdgeTerms(logs, beliefs[neighbour], direction, int(adjacency.Starts[run])+i)
				heard++
			}
		}
		pl.addDegreeTerms(logs, direction, degree, heard)
	}
	return beliefFrom(logs)
}

// addEdgeTerms adds the log likelihood of the edge at an entry of the adjacency,
// summed over its far end's blocks.
func (pl *placer) addEdgeTerms(logs []float64, far belief, direction, entry int) {
	wired, bernoulli := !pl.PairsGiven, pl.bernoulli()
	for block := range logs {
		likelihood := leastFactor
		for i, farBlock := range far.blocks {
			from, to := oriented(uint16(block), farBlock, direction)
			factor := 1.0
			if wired {
				factor = pl.rates.at(from, to)
			}
			if bernoulli {
				chance := pl.edgeChance(factor)
				factor = chance / (1 - chance)
			}
			if pl.edgeValues != nil {
				edge := int(pl.edges.Adjacency().Edges[entry])
				factor *= math.Exp(pl.Values.LogDensity(int(from), int(to), pl.edgeOffsets.at(edge), pl.edgeValues[edge]))
			}
			likelihood += float64(far.chances[i]) * factor
		}
		logs[block] += entropy.LogOf(likelihood)
	}
}

// addDegreeTerms accounts for the edges that a node does not have. Of its degree
// in a direction, heard edges lead to placed nodes.
func (pl *placer) addDegreeTerms(logs []float64, direction, degree, heard int) {
	if pl.PairsGiven {
		return
	}
	class := model.DegreeClass(degree)
	for block, reach := range pl.reach[direction] {
		if reach == 0 {
			continue
		}
		if !pl.ByDegree {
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
