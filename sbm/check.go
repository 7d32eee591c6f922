package sbm

import (
	"context"
	"errors"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/sbm/internal/check"
	"github.com/netfit/netfit/sbm/internal/predict"
)

// The default number of simulations is what simulatedEdges edges allow, within these bounds.
const (
	simulatedEdges         = 2_000_000
	fewestSimulations      = 5
	mostSimulations        = 20
	defaultSurprisingEdges = 10
)

// CheckOptions configure [Result.Check]. The zero value is a good default.
type CheckOptions struct {
	// Simulations is the number of graphs to draw, at least 2; 0 chooses from 5
	// to 20 by the graph's size.
	Simulations int
	// Edges is the number of surprising edges to list; 0 means 10.
	Edges int
	Seed  uint64
	// Threads limits the cores used; 0 uses all. It never changes the result.
	Threads int
}

type (
	// Check says where a graph differs from what a fit expects: in its Statistics,
	// its Disconnected blocks and its Surprising edges.
	Check = check.Check
	// CheckedStatistic sets the Observed value of a statistic beside its Mean, SD and range in the simulated graphs.
	CheckedStatistic = check.CheckedStatistic
	// DisconnectedBlock is a Block whose inner edges leave it in several Pieces.
	DisconnectedBlock = check.DisconnectedBlock
	// SurprisingEdge is an edge that the fit did not expect, with its Surprise in nats.
	SurprisingEdge = predict.SurprisingEdge
)

// Check compares a graph with graphs simulated from the fit, finds the blocks
// that are disconnected inside, and lists the most surprising edges. A nil g
// is the fitted graph. Any other may have only its nodes, matched by name.
func (r *Result) Check(ctx context.Context, g *graph.Graph, options CheckOptions) (*Check, error) {
	if options.Simulations < 0 || options.Simulations == 1 || options.Edges < 0 {
		return nil, errors.New("a check needs at least 2 simulations, and a number of edges that is not negative")
	}
	if options.Simulations == 0 {
		options.Simulations = min(max(simulatedEdges/(r.Graph.EdgeCount()+r.Graph.NodeCount()), fewestSimulations), mostSimulations)
	}
	if options.Edges == 0 {
		options.Edges = defaultSurprisingEdges
	}
	return withPredictor(r, options.Threads, func(p *predict.Predictor) (*Check, error) {
		return check.Run(ctx, p, g, options.Simulations, options.Edges, options.Seed)
	})
}
