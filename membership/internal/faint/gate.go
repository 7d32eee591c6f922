package faint

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/random"
)

const (
	// clearPayoff is the payoff above which a partition is well determined. A
	// description is shortened by blocks whose payoff is above 1, and a search
	// fits enough noise to reach a little more with fainter ones.
	clearPayoff = 1.3
	// leastLabelCost, in nats a node, keeps a few nodes set apart from counting as
	// a clear partition: they say nothing about the rest.
	leastLabelCost = 0.3

	wedgeSamples = 1000
	// A graph is clustered if its wedges close this many times as often as its
	// blocks could explain, and in a share that is not negligible.
	closureFactor, closureShare = 2, 0.02
)

// payoff returns the information that a partition gives about the edges, over
// that which it takes to state the partition. It is 0 for one block a side.
func payoff(g *graph.Graph, p model.Partition) float64 {
	k := p.Count
	sizes, pairs := make([]float64, k), make([]float64, k*k)
	var sideSizes, sideEdges [2]float64
	for node, r := range p.Blocks {
		targets := g.Out(node)
		sizes[r]++
		sideSizes[g.Side(node)]++
		sideEdges[g.Side(node)] += float64(len(targets))
		for _, other := range targets {
			pairs[int(r)*k+int(p.Blocks[other])]++
		}
	}
	from, to := make([]float64, k), make([]float64, k)
	for i, count := range pairs {
		from[i/k] += count
		to[i%k] += count
	}
	perEdge := entropy(from) + entropy(to) - entropy(pairs) - entropy(sideEdges[:])
	perNode := entropy(sizes) - entropy(sideSizes[:])
	return perEdge * float64(g.EdgeCount()) / (max(perNode, leastLabelCost) * float64(g.NodeCount()))
}

func entropy(counts []float64) float64 {
	return stat.Entropy(floats.ScaleTo(make([]float64, len(counts)), 1/floats.Sum(counts), counts))
}

// clustered reports whether a graph has far more triangles than a model with so
// many blocks gives. Belief propagation would take them for further blocks.
func clustered(g *graph.Graph, blocks int, stream random.Stream) bool {
	adjacency := g.Adjacency()
	ends := adjacency.Neighbours
	closed, expected := 0.0, 0.0
	for range wedgeSamples {
		centre := int(ends[stream.IntN(len(ends))])
		around := adjacency.Of(centre)
		a, b := int(around[stream.IntN(len(around))]), int(around[stream.IntN(len(around))])
		if a == b || a == centre || b == centre {
			continue
		}
		expected += float64(g.Degree(a)-1) * float64(g.Degree(b)-1) / float64(len(ends))
		if g.HasEdge(a, b) || g.HasEdge(b, a) {
			closed++
		}
	}
	return closed > closureFactor*float64(blocks)*expected+closureShare*wedgeSamples
}
