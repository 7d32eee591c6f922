package faint

import (
	"context"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kmeans"
)

// selection fits models with different numbers of blocks, and keeps the one with the most evidence.
type selection struct {
	*finder
	places kmeans.Points
	// axes holds those of placesByAttributes so far.
	axes  [][]float64
	order *schedule
	best  *belief
}

// run starts from the search's partition and from the rank that the spectrum
// shows. From there it takes more blocks, or else fewer, while the evidence
// rises: blocks that are seen tell others apart, and not every outlier is a block.
func (s *selection) run(ctx context.Context, rank int) {
	own := s.fit(ctx, s.searched.Blocks, s.counts)
	first := s.fitRank(ctx, rank)
	// Other numbers of blocks cannot help if these explain nothing even before their penalty.
	if !s.canGrow() || first.evidence+first.penalty() < own.evidence+own.penalty() {
		return
	}
	for more, last := rank+1, first; last == s.best && last.convinces(own) && s.roomFor(more) && ctx.Err() == nil; more++ {
		last = s.fitRank(ctx, more)
	}
	for fewer, last := rank-1, first; s.best.blocks <= first.blocks && s.addsBlocks(fewer) && ctx.Err() == nil; fewer-- {
		next := s.fitRank(ctx, fewer)
		if next.evidence < last.evidence {
			break
		}
		last = next
	}
	if !s.best.convinces(own) {
		s.best = own
	}
}

// convinces asks several further blocks to pay their penalty twice. Where there are far more than can
// be told apart, a few mixtures of them pay it once by fitting noise, and are sure of the wrong nodes.
func (b *belief) convinces(fewer *belief) bool {
	return b.blocks <= fewer.blocks+len(b.sides) || b.evidence-fewer.evidence > b.penalty()-fewer.penalty()
}

// fitRank starts from k-means on each side's places.
func (s *selection) fitRank(ctx context.Context, rank int) *belief {
	places := s.places
	if s.model.Attributes != nil && rank > places.Width {
		places = s.placesByAttributes(ctx, rank-1)
	}
	plan := kmeans.Plan{SamplesPerCluster: 200, Starts: 16, Rounds: 8}
	counts, nodes, labels := s.propose(rank), bulk.Indices(s.graph.nodes), []int32(nil)
	for side, span := range s.graph.sides {
		// Nodes are sampled in proportion to their degree, since more edges place a node better.
		for _, cluster := range plan.Cluster(places, nodes[span[0]:span[1]], s.graph.endsOn(side), counts[side], s.stream, s.pool) {
			labels = append(labels, cluster+int32(side*counts[0]))
		}
	}
	return s.fit(ctx, labels, counts)
}

func (s *selection) fit(ctx context.Context, labels []int32, counts []int) *belief {
	rival := math.Inf(-1)
	if s.best != nil {
		rival = s.best.evidence
	}
	b := newBelief(newParameters(s.graph, counts, s.model), s.order, labels, s.pool)
	b.converge(ctx, rival)
	b.messages = nil // most of the memory, and not needed for a draw
	if s.best == nil || b.evidence > rival {
		s.best = b
	}
	return b
}

// propose returns the number of blocks to try on each side.
func (f *finder) propose(rank int) []int {
	counts := slices.Clone(f.counts)
	for side := range counts {
		if !f.fixed(side) {
			counts[side] = max(counts[side], rank)
		}
	}
	return counts
}

func (f *finder) addsBlocks(rank int) bool { return sum(f.propose(rank)) > f.searched.Count }

func (f *finder) roomFor(rank int) bool {
	return rank <= maxColumns && sum(f.propose(rank))*minBlockSize <= f.graph.nodes
}

func sum(counts []int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}
