package sbm

import (
	"context"
	"errors"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
)

// Simulation is a graph drawn from a block model, with the truth behind it.
type Simulation struct {
	// EdgeList holds the nodes, isolated ones too, and the edges in order of their ends.
	graph.EdgeList
	// Blocks holds each node's true block.
	Blocks []int32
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

// drawEdges sorts the edges, so that their order says nothing of the blocks.
func (s *Simulation) drawEdges(runner bulk.Runner, model planted.Model, expected int, seed uint64) error {
	s.Edges = make([]graph.Edge, 0, expected+expected/64)
	for edge := range model.Edges(seed) {
		if s.Edges = append(s.Edges, edge); len(s.Edges)%bulk.ChunkSize == 0 && runner.Err() != nil {
			return runner.Err()
		}
	}
	return bulk.Sort(runner, s.Edges, nil)
}

// drawValues gives each edge a value, given the blocks of its ends.
func (s *Simulation) drawValues(runner bulk.Runner, column graph.Column, stream random.Stream, draw func(edge, from, to int, source *random.Stream) float64) error {
	column.Numbers = make([]float64, len(s.Edges))
	s.Values = &column
	return runner.Chunks(len(s.Edges), func(chunk, first, end int) {
		source := stream.Fork(uint64(chunk))
		for i := first; i < end; i++ {
			column.Numbers[i] = draw(i, int(s.Blocks[s.Edges[i].From]), int(s.Blocks[s.Edges[i].To]), &source)
		}
	})
}

// Keys that keep apart the random streams of one simulation.
const (
	simulatedValueKey = iota + 0x73696d75
	simulatedEffectKey
	simulatedCovariateKey
)

// TwinOptions configure [Result.Simulate]. The zero value is a good default.
type TwinOptions struct {
	Seed uint64
	// WithoutValues draws the edges alone.
	WithoutValues bool
	// Threads limits the cores used; 0 uses all. It never changes the result.
	Threads int

	// out and in, unless nil, are propensities that stand in for the degrees.
	out, in []float64
}

// Simulate draws a twin of the fitted graph: the same nodes, each in its most
// probable block, with new edges and values at the fitted parameters. It takes
// time in proportion to the nodes, edges and listed pairs.
//
// The twin has no loops, and repeats edges only if the fitted graph does. Under
// structure None it keeps the fitted graph's edges and their covariates. Otherwise
// each new edge takes the covariates of a random old one.
func (r *Result) Simulate(ctx context.Context, options TwinOptions) (*Simulation, error) {
	if r.Graph == nil || len(r.Block) == 0 || len(r.Block) != r.Graph.NodeCount() {
		return nil, errors.New("sbm: the result holds no fitted graph")
	}
	pool := parallel.NewPool(options.Threads)
	defer pool.Close()
	runner := bulk.NewRunner(ctx, pool)
	twin := &Simulation{
		EdgeList: r.Graph.WithoutValues().EdgeList(), Blocks: slices.Clone(r.Block), Parents: r.Parents, threads: options.Threads,
	}
	twin.Lines = nil
	if r.Options.Structure != None {
		if err := twin.drawEdges(runner, r.twinModel(options), r.Graph.EdgeCount(), options.Seed); err != nil {
			return nil, err
		}
	}
	if r.Values != nil && !options.WithoutValues {
		if err := r.drawTwinValues(runner, twin, random.Stream(options.Seed)); err != nil {
			return nil, err
		}
	}
	return twin, ctx.Err()
}

func (r *Result) drawTwinValues(runner bulk.Runner, twin *Simulation, stream random.Stream) error {
	distribution, err := r.ValueDistribution()
	if err != nil {
		return err
	}
	twin.Covariates = slices.Clone(r.Graph.Covariates())
	if r.Options.Structure != None && len(twin.Covariates) > 0 {
		rows, source := make([]int32, len(twin.Edges)), stream.Fork(simulatedCovariateKey)
		for i := range rows {
			rows[i] = int32(source.IntN(r.Graph.EdgeCount()))
		}
		for i, column := range twin.Covariates {
			twin.Covariates[i].Numbers = bulk.Pick(runner, column.Numbers, rows)
		}
	}
	offsets, err := distribution.Offsets(twin.Covariates)
	if err != nil {
		return err
	}
	column := graph.Column{Name: r.Graph.Values().Name, Levels: distribution.Labels(), ZeroIsValue: r.Graph.Values().ZeroIsValue}
	return twin.drawValues(runner, column, stream.Fork(simulatedValueKey), func(edge, from, to int, source *random.Stream) float64 {
		if offsets == nil {
			return distribution.Draw(from, to, 0, source)
		}
		return distribution.Draw(from, to, offsets[edge], source)
	})
}
