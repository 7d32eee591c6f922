// Package fitted holds a fit as predictions, checks and twins see it.
package fitted

import (
	"context"
	"errors"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/mixed"
	"github.com/netfit/netfit/sbm/internal/attributes"
	"github.com/netfit/netfit/sbm/internal/values"
)

// Model is the part of a result that predictions, checks and twins draw on.
type Model struct {
	Graph *graph.Graph
	Wiring
	Blocks int
	// Block holds each node's most probable block, and Sizes counts those.
	Block       []int32
	Sizes       []int
	Memberships model.Memberships
	Parents     [][]int32
	Pairs       []model.PairEstimate
	Draws       [][]uint16
	// Mixture, unless nil, makes Memberships the nodes' shares.
	Mixture *mixed.Mixture
	// Values is nil without a model of the edge values.
	Values *values.Distribution
	// Layers is nil without layers or windows. With them, the other fields pool them all.
	Layers *Layers
	// Counted says that values stand for repeated edges.
	Counted    bool
	Attributes attributes.Set
	// ZerosDropped says that a value of 0 in other data stands for no edge, as it would have in the fit.
	ZerosDropped bool
	Seed         uint64
}

// Wiring is what a fit's structure says of which pairs are joined.
type Wiring struct {
	// PairsGiven says that it says nothing: the listed pairs are given, and only their values are modelled.
	PairsGiven bool
	// ByDegree says that each node has its own propensity for edges.
	ByDegree bool
	// SharedBetween says that all pairs of distinct blocks have one rate.
	SharedBetween bool
	// Untied is the structure with a rate for each pair of blocks.
	Untied model.Structure
}

// WiringOf returns a structure's wiring.
func WiringOf(s model.Structure) Wiring {
	w := Wiring{PairsGiven: !s.ModelsEdges(), ByDegree: s.CorrectsDegrees(), SharedBetween: s.CommunitiesOnly(), Untied: s}
	if w.SharedBetween {
		w.Untied = model.DegreeCorrected
	}
	return w
}

// RunsOneWay reports whether a graph is directed from its first side to its second,
// as any two-sided edge list is. The reversed pairs are then not candidates for an edge.
func RunsOneWay(g *graph.Graph) bool {
	if !g.Directed() || !g.Bipartite() {
		return false
	}
	for node := g.SideCounts()[0]; node < g.NodeCount(); node++ {
		if len(g.Out(node)) > 0 {
			return false
		}
	}
	return true
}

// ReadAlike returns another graph as the fit would have seen it.
func (r *Model) ReadAlike(ctx context.Context, g *graph.Graph) (*graph.Graph, error) {
	if g.Directed() != r.Graph.Directed() || g.Bipartite() != r.Graph.Bipartite() {
		return nil, errors.New("the edges must be directed, or bipartite, exactly if the fitted graph is")
	}
	if values := g.Values(); r.ZerosDropped && values.ZeroMeansNoEdge() {
		g = g.Filter(func(edge int) bool { return values.Numbers[edge] != 0 })
	}
	if r.Counted {
		return values.Repeated(ctx, g, 1)
	}
	return g, nil
}
