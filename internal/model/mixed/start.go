package mixed

import (
	"context"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/parallel"
)

// searched returns the state in which each node has chosen its blocks, and the length of the start.
//
// An edge between two communities can be put down to their rate or to a node that is in both, and
// free rates start by doing the former. So a second search allows no such rates.
func searched(ctx context.Context, g *graph.Graph, start model.Partition, settings Settings, pool *parallel.Pool) (*state, float64, error) {
	free := newState(ctx, g, start, pool)
	unmixed := free.length()
	free.search(settings)
	if free.twoSided || !settings.Communities && (settings.expired() || !free.assortative()) {
		return free, unmixed, ctx.Err()
	}
	free.numberBySize()
	parts, allowance := free.division(), 0.0
	switch {
	case settings.Finer != nil:
		var err error
		if parts, err = settings.Finer(); err != nil {
			return nil, 0, err
		}
		undivided := free.restarted(model.Undivided(g), false)
		allowance = max(0, undivided.length()-free.length()) / 2
	case settings.MayAddBlocks:
		parts = inPieces(g, parts)
	}
	parts = free.restarted(parts, true).joined(free.blocks, settings.Finer == nil)
	communities := free.restarted(parts, true)
	if settings.Communities {
		unmixed = communities.length()
	}
	communities.search(settings)
	if settings.Communities || communities.length() < free.length()+allowance {
		return communities, unmixed, ctx.Err()
	}
	return free, unmixed, ctx.Err()
}

// division puts each node in the block of its largest share.
func (s *state) division() model.Partition {
	p := model.Partition{Blocks: make([]int32, len(s.mixes)), Count: s.blocks}
	for node := range p.Blocks {
		p.Blocks[node] = int32(s.mixes[node].blocks[0])
	}
	return p
}
