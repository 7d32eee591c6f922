// Package simulate draws edges and values, from a fit or a planted model.
package simulate

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/sbm/internal/fitted"
)

// Keys that keep apart the random streams of one simulation.
const (
	valueKey = iota + 0x73696d75
	effectKey
	covariateKey
	activityKey
	attributeKey
	layerKey
	windowKey
	edgeKey
)

// Twin says how to draw a graph from a fit.
type Twin struct {
	Seed          uint64
	WithoutValues bool
	// Out and in, unless nil, are propensities that stand in for the degrees.
	Out, In []float64
	// attributes holds those that were drawn anew.
	attributes []graph.Attribute
}

// DrawWithAttributes is Draw with new values of the fit's attributes, in place of all that the nodes had.
func (t Twin) DrawWithAttributes(runner bulk.Runner, r *fitted.Model) (graph.EdgeList, error) {
	t.attributes = r.Attributes.Redrawn(r.Graph, model.Partition{Blocks: r.Block, Count: r.Blocks}, random.Stream(t.Seed).Fork(attributeKey))
	twin, err := t.Draw(runner, r)
	twin.Attributes = t.attributes
	return twin, err
}

// Draw returns the fitted nodes with new edges and values.
func (t Twin) Draw(runner bulk.Runner, r *fitted.Model) (twin graph.EdgeList, err error) {
	if r.Layers != nil {
		return t.drawLayers(runner, r)
	}
	twin = r.Graph.WithoutValues().EdgeList()
	twin.Lines = nil
	if r.Mixture != nil {
		err = t.drawMixed(runner, &twin, r)
	} else if !r.PairsGiven {
		err = DrawEdges(runner, &twin, t.rates(r), r.Graph.EdgeCount(), t.Seed)
	}
	if err == nil && r.Values != nil && !t.WithoutValues {
		err = t.drawValues(runner, r, &twin)
	}
	return twin, cmp.Or(err, runner.Err())
}

func (t Twin) drawLayers(runner bulk.Runner, r *fitted.Model) (_ graph.EdgeList, err error) {
	parts, stream := make([]graph.EdgeList, len(r.Layers.Keys)), random.Stream(t.Seed)
	for layer := range parts {
		t.Seed = stream.Uint64()
		if parts[layer], err = t.Draw(runner, r.Layers.Model(layer)); err != nil {
			return graph.EdgeList{}, err
		}
		if layer > 0 {
			parts[layer].Names = nil
		}
	}
	return r.Join(parts), nil
}

// DrawEdges sorts the edges, so that their order says nothing of the blocks.
func DrawEdges(runner bulk.Runner, s *graph.EdgeList, m planted.Model, expected int, seed uint64) error {
	s.Edges = make([]graph.Edge, 0, expected+expected/64)
	for edge := range m.Edges(seed) {
		if s.Edges = append(s.Edges, edge); len(s.Edges)%bulk.ChunkSize == 0 && runner.Err() != nil {
			return runner.Err()
		}
	}
	return bulk.Sort(runner, s.Edges, nil)
}

// drawValues gives each edge a value, given the blocks of its ends.
func drawValues(runner bulk.Runner, s *graph.EdgeList, blockOf []int32, column graph.Column, stream random.Stream, draw func(edge, from, to int, source *random.Stream) float64) error {
	column.Numbers = make([]float64, len(s.Edges))
	s.Values = &column
	return runner.Chunks(len(s.Edges), func(chunk, first, end int) {
		source := stream.Fork(uint64(chunk))
		for i := first; i < end; i++ {
			column.Numbers[i] = draw(i, int(blockOf[s.Edges[i].From]), int(blockOf[s.Edges[i].To]), &source)
		}
	})
}

func (t Twin) drawValues(runner bulk.Runner, r *fitted.Model, twin *graph.EdgeList) (err error) {
	distribution, stream := r.Values, random.Stream(t.Seed)
	twin.Covariates = slices.Clone(r.Graph.Covariates())
	if !r.PairsGiven && len(twin.Covariates) > 0 {
		rows, source := make([]int32, len(twin.Edges)), stream.Fork(covariateKey)
		for i := range rows {
			rows[i] = int32(source.IntN(r.Graph.EdgeCount()))
		}
		for i, column := range twin.Covariates {
			twin.Covariates[i].Numbers = bulk.Pick(runner, column.Numbers, rows)
		}
	}
	for i, column := range twin.Covariates {
		if !r.Graph.MakesCovariate(column.Name) {
			continue
		}
		if twin.Covariates[i], err = graph.PairCovariate(column.Name, slices.Concat(t.attributes, r.Graph.Attributes()), twin.Edges); err != nil {
			return err
		}
	}
	offsets, err := distribution.Offsets(twin.Covariates)
	if err != nil {
		return err
	}
	activities := drawActivities(r, stream.Fork(activityKey))
	column := graph.Column{Name: r.Graph.Values().Name, Levels: distribution.Labels(), ZeroIsValue: r.Graph.Values().ZeroIsValue}
	return drawValues(runner, twin, r.Block, column, stream.Fork(valueKey), func(edge, from, to int, source *random.Stream) float64 {
		offset := activities[twin.Edges[edge].From][0] + activities[twin.Edges[edge].To][1]
		if offsets != nil {
			offset += offsets[edge]
		}
		return distribution.Draw(from, to, offset, source)
	})
}

// drawActivities draws each node's offsets as a sender and as a receiver from their
// posterior, since the posterior means are less spread than the activities are.
func drawActivities(r *fitted.Model, stream random.Stream) [][2]float64 {
	activities, rng := make([][2]float64, len(r.Block)), rand.New(&stream)
	for node := range activities {
		for end := range 1 + bulk.OneIf(r.Graph.Directed()) {
			offset, se := r.Values.Activity(int32(node), end)
			offset += se * rng.NormFloat64()
			activities[node][end], activities[node][1] = offset, offset
		}
	}
	return activities
}
