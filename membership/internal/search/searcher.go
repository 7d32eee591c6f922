package search

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
)

// searcher shortens one level's description. It serves every model, and every
// level of a hierarchy.
type searcher struct {
	*model.State
	*control
	target target
	pinned []bool
	// A nested searcher keeps the levels above its own.
	nested bool
	upper  model.Hierarchy

	// clustered says that the search began from fine clusters, and loose that
	// such clusters hold few of the edges.
	clustered, loose bool
	// vetted says that the blocks were merged from smaller ones, which counts as
	// a failed split of each, and that no split has paid since.
	vetted bool
	// overcut says that a merge would pay, but the number of blocks is fixed. That
	// hints at a split that was missed.
	overcut bool

	hubSplits, otherSplits tries
	groupsRest             int // cycles until groups are moved again
	firstCost              float64
	best                   snapshot

	// Scratch space.
	flags              []repose
	workers            []*worker
	gatherers          []*counts.Gatherer // the workers'
	chunks             [chunksPerRound]chunk
	gumbels            *gumbelTable
	slopes             model.Slopes
	screened           *model.State // what the screen was filled from
	changesSinceFilled int
	spare              counts.MatrixStorage
	roots              []float32
	units              []int32
	byBlock            bulk.Groups
	position           []int32
	clusterings        [groupLevels]clustering

	reconsider func(blocks []uint16, count int) family.Evidence
	// observe, unless nil, hears of the partitions that the search passes through.
	observe func(blocks int, cost float64)
}

// control is what all levels of one search share.
type control struct {
	ctx      context.Context //nolint:containedctx // lives as long as one call of Search
	deadline time.Time
	cutShort bool
	effort   float64
	pool     *parallel.Pool
	stream   random.Stream
}

func newControl(ctx context.Context, settings Settings) *control {
	c := &control{ctx: ctx, deadline: settings.Deadline, effort: settings.Effort, pool: parallel.NewPool(settings.Threads), stream: random.Stream(settings.Seed).Fork(0)}
	if c.effort <= 0 {
		c.effort = 1
	}
	return c
}

func (c *control) stopped() bool {
	c.cutShort = c.cutShort || c.ctx.Err() != nil || !c.deadline.IsZero() && time.Now().After(c.deadline)
	return c.cutShort
}

func (c *control) nextStream() random.Stream { return random.Stream(c.stream.Uint64()) }

// snapshot is a partition that can be returned to.
type snapshot struct {
	labels    []uint16
	blocks    []model.Block
	objective model.Objective
	upper     model.Hierarchy
	cost      float64
}

func newSearcher(o *model.Objective, c *control) *searcher {
	s := &searcher{State: &model.State{Objective: o}, control: c, flags: make([]repose, o.NodeCount), gumbels: gumbelQuantiles()}
	s.begin()
	return s
}

func (s *searcher) begin() {
	s.workers, s.best = nil, snapshot{cost: math.Inf(1)}
	s.gatherers = counts.NewGatherers(s.Network, s.pool)
	for _, g := range s.gatherers {
		s.workers = append(s.workers, &worker{Gatherer: g, move: model.NewMove(s.Network)})
	}
}

// reconsiderValues lets the caller change the family, once. A mixture of all
// blocks' values suits other families than each pair's own do.
func (s *searcher) reconsiderValues() {
	if s.reconsider == nil || s.stopped() {
		return
	}
	s.restore()
	values, before := s.reconsider(s.Labels, len(s.Blocks)), s.Length()
	if s.reconsider = nil; values == nil {
		return
	}
	s.Values = values
	s.SetValues(values)
	s.begin()
	s.rebuild(s.Labels, s.Blocks)
	s.firstCost += s.Length() - before
	for r := range s.Blocks {
		s.Blocks[r].Failures = 0
	}
	s.record()
}

// rebuild counts the totals of a new partition, and takes over its slices.
func (s *searcher) rebuild(labels []uint16, blocks []model.Block) {
	for _, w := range s.workers {
		w.reserve(len(blocks))
	}
	s.State = model.NewState(s.Objective, labels, blocks, s.MatrixStorage, s.gatherers, s.pool)
}

// record keeps the partition if it is the best so far, and returns by how much.
func (s *searcher) record() (gain float64) {
	s.newMerger().finish()
	if s.Values != nil {
		s.Values = s.Values.Retune(func(yield func([]float64) bool) {
			for p := range s.Cells() {
				if p.Sums[0] > 0 && !yield(p.Sums) {
					return
				}
			}
		})
		s.screened = nil
		s.Recount()
	}
	s.restack(true)
	cost := s.length()
	if s.firstCost == 0 {
		s.firstCost = cost
	}
	if s.observe != nil {
		s.observe(s.Occupied, cost)
	}
	if !s.onTarget() {
		return math.Inf(1)
	}
	if gain = s.best.cost - cost; gain > 0 {
		s.best = snapshot{append(s.best.labels[:0], s.Labels...), slices.Clone(s.Blocks), *s.Objective, s.upper, cost}
	}
	return gain
}

// length is the cost of all levels. A hierarchy must have been restacked.
func (s *searcher) length() float64 {
	if s.nested {
		return s.levels().Length()
	}
	return s.Length()
}

// restore returns to the best partition.
func (s *searcher) restore() {
	if s.best.labels == nil {
		return // cancelled before any had the right number of blocks
	}
	*s.Objective, s.upper, s.screened = s.best.objective, s.best.upper, nil
	if slices.Equal(s.Labels, s.best.labels) {
		copy(s.Blocks, s.best.blocks)
		s.Recount()
		return
	}
	s.rebuild(slices.Clone(s.best.labels), slices.Clone(s.best.blocks))
}

func (s *searcher) levels() model.Hierarchy { return append(model.Hierarchy{s.State}, s.upper...) }
