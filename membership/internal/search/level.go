package search

import (
	"context"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership/internal/louvain"
)

// control is what all levels of one search share.
type control struct {
	ctx      context.Context //nolint:containedctx // lives as long as one call of Search
	cutShort bool
	effort   float64
	pool     *parallel.Pool
	stream   random.Stream
}

// newControl also returns the function that frees its threads and its timer.
func newControl(ctx context.Context, settings Settings) (c *control, finish func()) {
	timed, cancel := settings.Timed(ctx)
	c = &control{ctx: timed, effort: settings.effort(), pool: parallel.NewPool(settings.Threads), stream: random.Stream(settings.Seed).Fork(0)}
	return c, func() {
		cancel()
		c.pool.Close()
	}
}

func (c *control) stopped() bool {
	c.cutShort = c.ctx.Err() != nil
	return c.cutShort
}

func (c *control) nextStream() random.Stream { return random.Stream(c.stream.Uint64()) }

// level is the partition that moves work on: of a graph's nodes, or of the blocks below in a hierarchy.
type level struct {
	*model.State
	*control
	target target
	pinned []bool
	waits  []wait

	workers   []*worker
	gatherers []*counts.Gatherer // the workers'
	slopes    model.Slopes
	// The slopes were filled from this state, and so many of its cells have changed since.
	slopesOf     *model.State
	changedCells int
	spare        counts.MatrixStorage
	byBlock      bulk.Groups
	undivided    embedding // see embed
}

// worker is one thread's scratch space.
type worker struct {
	_ [parallel.CacheLinePad]byte
	*counts.Gatherer
	scores  []float32
	indices []int32
	terms   []kernel.Term
	move    *model.Move
	shortlist
	clustering louvain.Clustering
	tree       []cluster
	cells      []cell // by a rival's block
}

// newLevel returns a level that has no partition yet.
func newLevel(o *model.Objective, c *control) *level {
	l := &level{State: &model.State{Objective: o}, control: c, waits: make([]wait, o.NodeCount)}
	l.makeWorkers()
	return l
}

func (l *level) makeWorkers() {
	l.workers, l.gatherers = nil, counts.NewGatherers(l.Network, l.pool)
	for _, g := range l.gatherers {
		l.workers = append(l.workers, &worker{Gatherer: g, move: model.NewMove(l.Network)})
	}
}

// rebuild counts the totals of a new partition, and takes over its slices.
func (l *level) rebuild(labels []uint16, blocks []model.Block) {
	l.reserve(len(blocks))
	l.clearWaits(inside)
	l.State = model.NewState(l.Objective, labels, blocks, l.MatrixStorage, l.gatherers, l.pool)
}

// reserve gives the workers room for so many blocks.
func (l *level) reserve(blocks int) {
	for _, w := range l.workers {
		w.Reserve(blocks)
		if room := kernel.Pad(blocks); len(w.scores) < room {
			w.scores, w.indices = parallel.Private[float32](room), parallel.Private[int32](room)
			w.terms = parallel.Private[kernel.Term]((counts.AwayLinks+(room+1)<<l.DirectionBits+2)*(1+l.Width) + l.DegreeClasses + l.Traits.Keys)
		}
	}
}

// rebuildBySide starts from clusters, each cut into its sides.
func (l *level) rebuildBySide(clusterOf []int32, clusters int) {
	labels := bulk.Converted[uint16](clusterOf)
	for node := l.FirstSide; node < l.NodeCount; node++ {
		labels[node] += uint16(clusters)
	}
	l.rebuild(labels, make([]model.Block, clusters*l.sides()))
	l.wakeAll()
}

func (l *level) dropEmptyBlocks() { l.newMergeBatch().finish() }

// recount follows a change of the objective.
func (l *level) recount() {
	l.Recount()
	l.slopesOf = nil
}

// retuneValues fits what the block pairs' values share to the present blocks.
func (l *level) retuneValues() {
	if l.Values == nil {
		return
	}
	l.Values = l.Values.Retune(func(yield func([]float64) bool) {
		for p := range l.Cells() {
			if p.Sums[0] > 0 && !yield(p.Sums) {
				return
			}
		}
	})
	l.recount()
}

// refreshSlopes fills them again once the moves since have cost about as much.
func (l *level) refreshSlopes() {
	if l.HasSlopes() && (l.slopesOf != l.State || l.changedCells*8 > l.slopes.Cells()) {
		l.slopes.Fill(l.State, l.pool)
		l.slopesOf, l.changedCells = l.State, 0
	}
}

// listMembers overwrites the last list.
func (l *level) listMembers() bulk.Groups {
	bulk.SortByLabel(&l.byBlock, l.Labels, len(l.Blocks), l.pool)
	return l.byBlock
}

func (l *level) sides() int { return 1 + bulk.OneIf(l.Bipartite()) }

func (l *level) isPinned(node int32) bool { return l.pinned != nil && l.pinned[node] }

// isCoarse reports whether the blocks are far larger than the resolution limit,
// which is the size of the smallest that can pay for themselves.
func (l *level) isCoarse() bool {
	const endsPerNat = 15
	return 2*float64(l.EdgeCount) > endsPerNat*l.BlockPrice()*float64(l.Occupied)
}

// countFailures says how many splits of each block have failed.
func countFailures(blocks []model.Block, failures int) {
	for r := range blocks {
		blocks[r].Failures, blocks[r].Churn = uint8(failures), 0
	}
}
