package search

import (
	"math"
	"slices"

	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/family"
)

// searcher carries out a plan on one level, and keeps the best partition. It
// serves every model, and every level of a hierarchy.
type searcher struct {
	*level
	plan
	sweeper sweeper
	merger  merger
	groups  groupMover
	// splits counts those that were last kept.
	splits int
	// clustered says that small clusters hold much of the edges.
	clustered bool
	// A nested searcher keeps the levels above its own.
	nested bool
	upper  model.Hierarchy
	best   snapshot

	reconsider func(blocks []uint16, count int) family.Evidence
	// observe, unless nil, hears of the partitions that the search passes through.
	observe func(blocks int, length float64)
}

// snapshot is a partition that can be returned to.
type snapshot struct {
	labels    []uint16
	blocks    []model.Block
	objective model.Objective
	upper     model.Hierarchy
	length    float64
}

func newSearcher(l *level, p plan) *searcher {
	return &searcher{level: l, plan: p, sweeper: sweeper{level: l}, merger: merger{level: l}, best: snapshot{length: math.Inf(1)}}
}

// improve cycles until the description stops shrinking, and ends at the best partition.
func (s *searcher) improve() {
	s.record()
	for !s.onlyPartition() && !s.stop.reached(s.level) {
		switch {
		case !s.stopped():
			s.runSteps(s.cycle)
		case s.best.labels == nil:
			cutUp(s)
			mergeBlocks(s)
		default:
			s.restore()
			return
		}
		s.stop.note(s.level, s.record())
	}
	s.restore()
	if len(s.finish) > 0 && !s.stopped() {
		s.runSteps(s.finish)
		s.record()
		s.restore()
	}
}

func (s *searcher) runSteps(steps []step) {
	for _, step := range steps {
		if step.isDue(s) && !s.stopped() {
			step.run(s)
		}
	}
}

// record keeps the partition if it is the best so far, and returns by how much.
func (s *searcher) record() (gain float64) {
	s.dropEmptyBlocks()
	s.retuneValues()
	s.restack(true)
	length := s.length()
	if s.observe != nil {
		s.observe(s.Occupied, length)
	}
	if !s.onTarget() {
		return math.Inf(1)
	}
	if gain = s.best.length - length; gain > 0 {
		s.best = snapshot{append(s.best.labels[:0], s.Labels...), slices.Clone(s.Blocks), *s.Objective, s.upper, length}
	}
	return gain
}

// restore returns to the best partition, if any has had the right number of blocks.
func (s *searcher) restore() {
	if s.best.labels == nil {
		return
	}
	*s.Objective, s.upper = s.best.objective, s.best.upper
	if slices.Equal(s.Labels, s.best.labels) {
		copy(s.Blocks, s.best.blocks)
		s.recount()
		return
	}
	s.rebuild(slices.Clone(s.best.labels), slices.Clone(s.best.blocks))
}

func (s *searcher) levels() model.Hierarchy { return append(model.Hierarchy{s.State}, s.upper...) }

// length is that of all levels. A hierarchy must have been restacked.
func (s *searcher) length() float64 {
	if s.nested {
		return s.levels().Length()
	}
	return s.Length()
}
