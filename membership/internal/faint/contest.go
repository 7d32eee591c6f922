package faint

import (
	"context"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/model"
)

// contest fits models with different numbers of blocks, and keeps the one with the most evidence.
type contest struct {
	*finder
	places embedding
	edgeOf []int32
	best   *belief
}

// run starts from the search's partition and from the rank that the spectrum
// shows. From there it adds blocks, or else merges them, while the evidence
// rises: blocks that are seen tell others apart, and not every outlier is a block.
func (c *contest) run(ctx context.Context) error {
	own, err := c.fit(ctx, c.searched.Blocks, c.counts)
	if err != nil {
		return err
	}
	rank := c.places.dimensions()
	first, err := c.fitRank(ctx, rank)
	// Other numbers of blocks cannot help if these explain nothing even before their penalty.
	if err != nil || !c.canGrow() || first.evidence+first.penalty() < own.evidence+own.penalty() {
		return err
	}
	for last := first; last == c.best && c.roomFor(rank+1); rank++ {
		if last, err = c.fitRank(ctx, rank+1); err != nil {
			return err
		}
	}
	if c.best.blocks > first.blocks {
		return nil
	}
	return c.prune(ctx, first)
}

func (c *contest) prune(ctx context.Context, b *belief) error {
	for {
		kept, merged := b.closestPair(c.counts)
		if kept == merged {
			return nil
		}
		labels, counts := b.merge(kept, merged)
		fewer, err := c.fit(ctx, labels, counts)
		if err != nil || fewer.evidence < b.evidence {
			return err
		}
		b = fewer
	}
}

func (c *contest) fitRank(ctx context.Context, rank int) (*belief, error) {
	counts, _ := c.propose(rank)
	labels, err := c.places.cluster(ctx, c.wiring, counts, c.stream)
	if err != nil {
		return nil, err
	}
	return c.fit(ctx, labels, counts)
}

func (c *contest) fit(ctx context.Context, labels []int32, counts []int) (*belief, error) {
	rival := math.Inf(-1)
	if c.best != nil {
		rival = c.best.evidence
	}
	b := newBelief(newParameters(c.wiring, counts, c.model.Structure == model.Plain), c.edgeOf, labels)
	err := b.converge(ctx, rival)
	b.messages = nil // most of the memory, and not needed to merge or draw
	if c.best == nil || b.evidence > rival {
		c.best = b
	}
	return b, err
}

// propose returns the number of blocks to try on each side, and their sum.
func (f *finder) propose(rank int) (counts []int, total int) {
	counts = slices.Clone(f.counts)
	for side := range counts {
		if !f.fixed(side) {
			counts[side] = max(counts[side], rank)
		}
		total += counts[side]
	}
	return counts, total
}

func (f *finder) roomFor(rank int) bool {
	_, total := f.propose(rank)
	return rank <= maxColumns && total*minBlockSize <= f.wiring.nodes
}
