package faint

import (
	"context"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/parallel"
)

// Blocks are the faint blocks of a graph.
type Blocks struct {
	// Partition is one draw of the memberships from their posterior, to start a sampler from.
	model.Partition
	from selection
}

// Division returns each node's likeliest block: in the chosen fit for number 0, and otherwise in a fit
// of as many blocks from another start. Where there are more than can be told apart, each mixes them in its own way.
func (b *Blocks) Division(ctx context.Context, number int) (model.Partition, error) {
	s, fit := b.from, b.from.best
	if number > 0 {
		f := *s.finder
		f.stream, f.pool = f.stream.Fork(uint64(number)), parallel.NewPool(f.settings.Threads)
		defer f.pool.Close()
		s.finder, s.best = &f, nil
		fit = s.fitRank(ctx, slices.Max(fit.counts))
	}
	labels := make([]int32, fit.nodes)
	for node := range labels {
		marginal := fit.marginal(node)
		labels[node] = int32(slices.Index(marginal, slices.Max(marginal)))
	}
	return model.Partition{Blocks: labels, Count: len(bulk.Renumber(labels))}, ctx.Err()
}
