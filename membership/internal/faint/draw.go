package faint

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/membership/internal/sampler"
)

// gibbsSweeps is enough for neighbours drawn apart to fall in with each other.
const gibbsSweeps = 10

// draw returns one sample of all blocks together, at the belief's parameters.
// Nodes drawn apart from their marginals would agree with their neighbours too
// seldom, and edges counted between such blocks would look like noise.
func (f *finder) draw(ctx context.Context, g *graph.Graph, b *belief) ([]int32, error) {
	apart := model.Partition{Blocks: make([]int32, b.nodes), Count: b.blocks}
	for node := range apart.Blocks {
		left := float32(f.stream.Float64())
		for r, p := range b.marginal(node) {
			if p > 0 && left > 0 {
				apart.Blocks[node], left = int32(r), left-p
			}
		}
	}
	s, err := sampler.New(g, model.Model{Structure: f.model.Structure, Attributes: f.model.Attributes}, apart, sampler.Settings{Seed: f.stream.Uint64(), Threads: f.settings.Threads})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	// The belief saw a simple graph, so its edges are scaled to those of the whole one.
	theta, scale := s.Totals(), float64(g.EdgeCount())/floats.Sum(b.pairs)
	s.Refresh(theta, &f.stream)
	for number, pair := range s.Pairs().Pairs {
		theta.Cell(number)[0] = scale * b.edgesOf(pair)
	}
	s.SetParameters(theta, counts.Totals{})
	for range gibbsSweeps {
		if err := s.Sweep(ctx); err != nil {
			return nil, err
		}
	}
	return bulk.Converted[int32](s.Labels), nil
}
