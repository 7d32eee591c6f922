package predict

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/activity"
	"github.com/netfit/netfit/sbm/internal/attributes"
)

const (
	// beliefBlocks and leastBelief bound the blocks that a new node keeps.
	beliefBlocks = 8
	leastBelief  = 1e-6
	// leastFactor keeps an edge that no block expects from ruling them all out.
	leastFactor = 1e-300
)

// placers find a new node's posterior over blocks, given its neighbours' beliefs.
type placers struct {
	*Predictor
	edges    *graph.Graph
	evidence *attributes.Evidence
	// layers holds one for each of the fit's that has some of the edges. Without any, those are unknown, not absent.
	layers []*placer
}

func (p *Predictor) newPlacers(ctx context.Context, edges *graph.Graph) (*placers, error) {
	parts, err := p.Split(edges)
	all := &placers{Predictor: p, edges: edges}
	for layer, part := range parts {
		own := p
		if part.EdgeCount() == 0 {
			continue
		} else if p.Layers != nil {
			own = p.inLayer(ctx, layer)
		}
		pl, err := own.newPlacer(ctx, part)
		if err != nil {
			return nil, err
		}
		all.layers = append(all.layers, pl)
	}
	return all, err
}

// placer weighs a new node's edges in one layer.
type placer struct {
	*Predictor
	edges       *graph.Graph
	edgeValues  []float64
	edgeOffsets linearOffsets
	rates       rateCache
	// By direction, out then in: reach holds the edges expected of a node of
	// propensity 1 in each block, and logClassShares how often each block holds a class of degrees.
	reach, logReach [2][]float64
	logClassShares  [2][model.DegreeClasses][]float64
	// logDegrees holds each block's mean, by direction.
	logDegrees [2][]float64
}

func (p *Predictor) newPlacer(ctx context.Context, edges *graph.Graph) (*placer, error) {
	values, offsets, err := p.observed(edges)
	if err != nil {
		return nil, err
	}
	pl := &placer{Predictor: p, edges: edges, edgeValues: values, edgeOffsets: offsets, rates: p.likeliest.cached(math.MaxInt)}
	table := p.likeliest.table
	for direction := range 1 + bulk.OneIf(p.Graph.Directed()) {
		pl.reach[direction], pl.logDegrees[direction] = make([]float64, p.Blocks), make([]float64, p.Blocks)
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
		for _, reach := range pl.reach[direction] {
			pl.logReach[direction] = append(pl.logReach[direction], math.Log(reach))
		}
		pl.countDegrees(direction)
	}
	return pl, nil
}

func (pl *placer) countDegrees(direction int) {
	fitted, classes := pl.Graph.Adjacency(), &pl.logClassShares[direction]
	for class := range classes {
		classes[class] = make([]float64, pl.Blocks)
	}
	for node, block := range pl.Block {
		degree := len(fitted.Run(node<<fitted.Shift() + direction))
		pl.logDegrees[direction][block] += activity.LogDegree(degree) / float64(pl.Sizes[block])
		classes[model.DegreeClass(degree)][block]++
	}
	for _, byBlock := range classes {
		overall := (floats.Sum(byBlock) + 1) / float64(len(pl.Block))
		for block, nodes := range byBlock {
			byBlock[block] = math.Log((nodes + 1) / (pl.likeliest.table.sizes[block] + 1/overall))
		}
	}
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
func (pl *placers) update(ctx context.Context, nodes []int32, beliefs []belief) {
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

// link is an edge of a new node to a placed one.
type link struct {
	far       *belief
	direction int
	// offset is that of the covariates and the far end's activity.
	value, offset float64
}

func (pl *placers) place(node int, beliefs []belief) belief {
	logs, side := make([]float64, pl.Blocks), pl.edges.Side(node)
	activities := make([][2]float64, pl.Blocks)
	pl.evidence.AddTo(logs, node)
	for _, layer := range pl.layers {
		if !layer.oneOfLayers || layer.edges.Degree(node) > 0 {
			layer.addEdgeTerms(logs, activities, node, beliefs)
		}
	}
	for block, nodes := range pl.likeliest.table.sizes {
		if logs[block] += entropy.LogOf(nodes + 0.01); pl.likeliest.table.sides[block] != side {
			logs[block] = math.Inf(-1)
		}
	}
	b := beliefFrom(logs)
	b.activities = activities[b.blocks[0]]
	return b
}

// addEdgeTerms adds to each block's log probability, and sets the activities that the node would have there.
func (pl *placer) addEdgeTerms(logs []float64, activities [][2]float64, node int, beliefs []belief) {
	for direction := range 1 + bulk.OneIf(pl.edges.Directed()) {
		links, degree := pl.linksOf(node, direction, beliefs)
		var prior activity.Prior
		if pl.edgeValues != nil {
			prior = pl.Values.ActivityPrior(pl.edges.Side(node), direction)
		}
		logDegree := activity.LogDegree(degree)
		for block := range logs {
			mean := prior.Slope * (logDegree - pl.logDegrees[direction][block])
			mode, log := activity.Integrate(mean, prior.Variance, func(own float64) float64 { return pl.logLikelihood(links, uint16(block), own) })
			logs[block] += log
			// The one activity of an undirected node serves both ends.
			activities[block][direction], activities[block][1] = mode, mode
		}
		pl.addDegreeTerms(logs, direction, degree, len(links))
	}
}

// linksOf lists a node's edges in one direction that lead to placed nodes, and counts all but loops.
func (pl *placer) linksOf(node, direction int, beliefs []belief) (links []link, degree int) {
	adjacency := pl.edges.Adjacency()
	run := node<<adjacency.Shift() + direction
	for i, neighbour := range adjacency.Run(run) {
		if int(neighbour) == node {
			continue
		}
		if degree++; len(beliefs[neighbour].blocks) == 0 {
			continue
		}
		l := link{far: &beliefs[neighbour], direction: direction, value: math.NaN()}
		if pl.oneOfLayers && l.far.fitted > 0 {
			l.far = new(pl.beliefOf(l.far.fitted - 1)) // its block may be another in this window
		}
		if pl.edgeValues != nil {
			edge := int(adjacency.Edges[int(adjacency.Starts[run])+i])
			l.value, l.offset = pl.edgeValues[edge], pl.edgeOffsets.at(edge)+l.far.activities[1-direction]
		}
		links = append(links, l)
	}
	return links, degree
}

// logLikelihood is that of some links from a node with the given block and activity,
// summed over their far ends' blocks.
func (pl *placer) logLikelihood(links []link, block uint16, own float64) (sum float64) {
	bernoulli, product := pl.bernoulli(), 1.0
	for _, l := range links {
		likelihood := leastFactor
		for i, farBlock := range l.far.blocks {
			from, to := oriented(block, farBlock, l.direction)
			factor := 1.0
			if !pl.PairsGiven {
				factor = pl.rates.at(from, to)
			}
			if bernoulli {
				chance := pl.edgeChance(factor)
				factor = chance / (1 - chance)
			}
			if !math.IsNaN(l.value) {
				factor *= math.Exp(pl.Values.LogDensity(int(from), int(to), l.offset+own, l.value))
			}
			likelihood += float64(l.far.chances[i]) * factor
		}
		if next := product * likelihood; next > leastFactor && next < 1/leastFactor { // spares most logarithms
			product = next
		} else {
			sum, product = sum+entropy.LogOf(product), likelihood
		}
	}
	return sum + entropy.LogOf(product)
}

// addDegreeTerms accounts for the edges that a node does not have. Of its degree
// in a direction, heard edges lead to placed nodes.
func (pl *placer) addDegreeTerms(logs []float64, direction, degree, heard int) {
	if pl.PairsGiven {
		return
	}
	logReach, logShares := pl.logReach[direction], pl.logClassShares[direction][model.DegreeClass(degree)]
	for block, reach := range pl.reach[direction] {
		if reach == 0 {
			continue
		}
		if !pl.ByDegree {
			logs[block] += float64(degree-heard)*logReach[block] - reach
			continue
		}
		// The degree is given, but blocks differ in how often they hold such a degree. One layer's say nothing of them.
		if logs[block] -= float64(heard) * logReach[block]; !pl.oneOfLayers {
			logs[block] += logShares[block]
		}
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
