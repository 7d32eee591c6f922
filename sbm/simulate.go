package sbm

import (
	"context"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/sbm/internal/simulate"
)

// Simulation is a graph drawn from a block model, with the truth behind it.
type Simulation struct {
	// EdgeList holds the nodes, isolated ones too, and the edges in order of their window, layer and ends.
	graph.EdgeList
	// Blocks holds each node's true block, or with windows its commonest.
	Blocks []int32
	// InWindows holds the nodes' blocks in each window of a planted graph that has any.
	InWindows [][]int32
	// Groups holds all the blocks that each node is a member of. It is nil unless the fit was mixed.
	Groups [][]int32
	// Parents is the true hierarchy, if there is one, in the form of Result.Parents.
	Parents [][]int32

	threads int
}

// Graph builds the graph. Its nodes are in the order of Names and Blocks.
func (s *Simulation) Graph(ctx context.Context) (*graph.Graph, error) {
	list := s.EdgeList
	list.Edges = slices.Clone(list.Edges)
	return graph.Build(ctx, list, s.threads)
}

// TwinOptions configure [Result.Simulate]. The zero value is a good default.
type TwinOptions struct {
	Seed uint64
	// WithoutValues draws the edges alone.
	WithoutValues bool
	// Threads limits the cores used; 0 uses all. It never changes the result.
	Threads int
}

// Simulate draws a twin of the fitted graph: the same nodes, each in its most
// probable block, with new edges and values at the fitted parameters. It takes
// time in proportion to the nodes, edges and listed pairs.
//
// The twin has no loops, and repeats edges only if the fitted graph does. Under
// structure None it keeps the fitted graph's edges and their covariates. Otherwise
// each new edge takes the covariates of a random old one. Each layer is drawn at its own
// rates, and each window with the blocks of the timeline. Of the attributes, the twin
// has those that the fit names, each drawn anew within the blocks.
func (r *Result) Simulate(ctx context.Context, options TwinOptions) (*Simulation, error) {
	m, err := r.fittedModel()
	if err != nil {
		return nil, err
	}
	pool := parallel.NewPool(options.Threads)
	defer pool.Close()
	list, err := simulate.Twin{Seed: options.Seed, WithoutValues: options.WithoutValues}.DrawWithAttributes(bulk.NewRunner(ctx, pool), m)
	if err != nil {
		return nil, err
	}
	s := &Simulation{EdgeList: list, Blocks: slices.Clone(r.Block), Parents: r.Parents, threads: options.Threads}
	if r.Mixture != nil {
		s.Groups = r.Groups()
	}
	return s, nil
}
