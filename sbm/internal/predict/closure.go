package predict

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/random"
)

const (
	// closureSample is about how many edges the closure's share is estimated from.
	closureSample = 20_000
	closureRounds = 50
	// closureEvidence is the gain in log likelihood, in nats, below which closure is left out.
	closureEvidence = 5
	// pathsPerEdge and sparePaths bound the paths walked in search of missing edges.
	pathsPerEdge = 50
	sparePaths   = 20_000_000
)

// closure models what blocks cannot: that nodes with a neighbour in common tend
// to be joined. A share of the edges is taken to close a path of two edges, a
// path counting less the busier its middle node is. The zero value adds nothing.
type closure struct {
	graph *graph.Graph
	share float64
	// weights holds the edges that a path through each node would add if the share were 1.
	weights []float32
}

// estimateClosure finds the share by maximum likelihood. An edge is no part of
// the paths that it closes, so each one is predicted from the others.
func (p *Predictor) estimateClosure(ctx context.Context) closure {
	g := p.Graph
	if p.PairsGiven || p.repeats || g.Bipartite() {
		return closure{}
	}
	c := closure{graph: g, weights: pathWeights(g)}
	var sample []graph.Edge
	stream, chance := random.Stream(p.Seed), closureSample/float64(g.EdgeCount())
	for _, edge := range g.Edges() {
		if edge.From != edge.To && stream.Float64() < chance {
			sample = append(sample, edge)
		}
	}
	ratios := make([]float64, len(sample))
	rates := p.likeliest.cached(len(sample))
	p.inChunks(ctx, len(sample), func(from, to int) {
		for i := from; i < to; i++ {
			ratios[i] = c.rate(sample[i]) / p.averageChance(rates, sample[i])
		}
	})
	if ctx.Err() == nil {
		c.share = mixtureShare(ratios)
	}
	return c
}

func pathWeights(g *graph.Graph) []float32 {
	weightOf := func(node int) float64 { return 1 / float64(max(1, g.Degree(node)-1)) }
	total := 0.0
	for node := range g.NodeCount() {
		total += weightOf(node) * pathsThrough(g, node)
	}
	weights := make([]float32, g.NodeCount())
	for node := range weights {
		weights[node] = float32(weightOf(node) * float64(g.EdgeCount()-g.LoopCount()) / max(1, total))
	}
	return weights
}

func pathsThrough(g *graph.Graph, node int) float64 {
	out, in := float64(len(g.Out(node))), float64(len(g.In(node)))
	if g.Directed() {
		return in * out
	}
	return out * (out - 1) / 2
}

// mixtureShare returns the likeliest share of a second component, from the ratio
// of its density to the first one's at each observation, or 0 without clear evidence.
func mixtureShare(ratios []float64) float64 {
	share := 0.5
	for range closureRounds {
		claimed := 0.0
		for _, ratio := range ratios {
			claimed += share * ratio / (share*ratio + 1 - share)
		}
		share = claimed / float64(len(ratios)+1)
	}
	gain := 0.0
	for _, ratio := range ratios {
		gain += math.Log(share*ratio + 1 - share)
	}
	if gain < closureEvidence {
		return 0
	}
	return share
}

// rate sums the weights of the paths from one node of a pair to the other.
func (c closure) rate(pair graph.Edge) float64 {
	short, long := c.graph.Out(int(pair.From)), c.graph.In(int(pair.To))
	if len(short) > len(long) {
		short, long = long, short
	}
	const lopsided = 16
	search, sum := len(long) > lopsided*len(short), 0.0
	for _, middle := range short {
		if search {
			skip, _ := slices.BinarySearch(long, middle)
			long = long[skip:]
		}
		for len(long) > 0 && long[0] < middle {
			long = long[1:]
		}
		if len(long) > 0 && long[0] == middle && middle != pair.From && middle != pair.To {
			sum += float64(c.weights[middle])
		}
	}
	return sum
}

// withClosure mixes a pair's closure rate into its chance under the blocks.
// What that adds is bent to keep the chance below 1.
func (p *Predictor) withClosure(pair graph.Edge, chance float64) float64 {
	change := p.closure.share * (p.closure.rate(pair) - chance)
	if room := 1 - chance; change > 0 && room > 0 {
		change = room * p.edgeChance(change/room)
	}
	return chance + change
}

// candidates returns the n unjoined pairs with the highest closure rates, as keys.
// Paths through the busiest nodes, which are many and count for little, may be left out.
func (c closure) candidates(ctx context.Context, n int) []uint64 {
	if c.share == 0 {
		return nil
	}
	g, busiest := c.graph, c.busiestWalked()
	best := newLeaders[uint64](n)
	rates := make([]float32, g.NodeCount())
	var reached []int32
	for from := 0; from < g.NodeCount() && ctx.Err() == nil; from++ {
		for _, middle := range g.Out(from) {
			if g.Degree(int(middle)) > busiest {
				continue
			}
			for _, to := range g.Out(int(middle)) {
				if rates[to] == 0 {
					reached = append(reached, to)
				}
				rates[to] += c.weights[middle]
			}
		}
		for _, to := range g.Out(from) {
			rates[to] = 0
		}
		for _, to := range reached {
			if rates[to] > 0 && (int(to) > from || g.Directed() && int(to) != from) {
				best.offer(pairKey(graph.Edge{From: int32(from), To: to}), float64(rates[to]))
			}
			rates[to] = 0
		}
		reached = reached[:0]
	}
	return best.items()
}

// busiestWalked returns the highest degree, one short of a power of two, up to which all paths can be afforded.
func (c closure) busiestWalked() int {
	var paths [32]float64
	for node := range c.graph.NodeCount() {
		paths[bits.Len(uint(c.graph.Degree(node)))] += pathsThrough(c.graph, node)
	}
	left := pathsPerEdge*float64(c.graph.EdgeCount()) + sparePaths
	for length, here := range paths {
		if left -= here; left < 0 {
			return 1<<(length-1) - 1
		}
	}
	return math.MaxInt
}
