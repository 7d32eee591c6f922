package mixed

import (
	"context"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/parallel"
)

// searched returns the state in which each node has chosen its blocks, and the length of the start.
//
// An edge between two communities can be put down to their rate or to a node that is in both, and
// free rates start by doing the former. So a second search allows no such rates, and the shorter is kept.
func searched(ctx context.Context, g *graph.Graph, start model.Partition, settings Settings, pool *parallel.Pool) (*state, float64, error) {
	if err := CheckBlocks(start.Count); err != nil {
		return nil, 0, err
	}
	free := newState(ctx, g, start, false, pool)
	unmixed := free.length()
	free.search(settings)
	if free.twoSided || !settings.Communities && (settings.expired() || !free.assortative()) {
		return free, unmixed, ctx.Err()
	}
	free.numberBySize()
	start = free.division()
	if settings.MayAddBlocks {
		start = inPieces(g, start)
	}
	communities := newState(ctx, g, start, true, pool)
	if settings.Communities {
		unmixed = communities.length()
	}
	communities.search(settings)
	if settings.Communities || communities.length() < free.length() {
		return communities, unmixed, ctx.Err()
	}
	return free, unmixed, ctx.Err()
}

// assortative reports whether the blocks hold more of the edges within them than chance would.
func (w *wiring) assortative() bool {
	out, in, leaving := w.margins()
	excess := 0.0
	for block := range out {
		excess += w.edges[block*w.blocks+block] - out[block]*in[block]/leaving[0]
	}
	return excess > 0
}

// division puts each node in the block of its largest share.
func (s *state) division() model.Partition {
	p := model.Partition{Blocks: make([]int32, len(s.mixes)), Count: s.blocks}
	for node := range p.Blocks {
		p.Blocks[node] = int32(s.mixes[node].blocks[0])
	}
	return p
}

// inPieces parts each block whose inner edges leave it in several large pieces. An ordinary
// fit joins small communities to save on rates between blocks, which communities do not have.
func inPieces(g *graph.Graph, p model.Partition) model.Partition {
	const leastNodes = 10
	adjacency, parted := g.Adjacency(), model.Partition{Blocks: slices.Clone(p.Blocks), Count: p.Count}
	seen, taken := make([]bool, len(p.Blocks)), make([]bool, p.Count)
	var piece []int32
	for first, block := range p.Blocks {
		if seen[first] {
			continue
		}
		piece, seen[first] = append(piece[:0], int32(first)), true
		for i := 0; i < len(piece); i++ {
			for _, other := range adjacency.Of(int(piece[i])) {
				if !seen[other] && p.Blocks[other] == block {
					piece, seen[other] = append(piece, other), true
				}
			}
		}
		if len(piece) < leastNodes || parted.Count == MaxBlocks {
			continue
		}
		if taken[block] {
			for _, node := range piece {
				parted.Blocks[node] = int32(parted.Count)
			}
			parted.Count++
		}
		taken[block] = true
	}
	return parted
}
