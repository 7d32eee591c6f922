// Package faint finds blocks that are there but too faint to shorten a
// description. Near the detection threshold no single partition pays for its
// labels, while the likelihood summed over all partitions still shows the
// blocks. The non-backtracking spectrum counts them, and belief propagation
// weighs the evidence for them.
package faint

import (
	"context"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/kmeans"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership/internal/search"
	"github.com/netfit/netfit/membership/internal/spectral"
)

const (
	// maxColumns is the most eigenvalues that are followed.
	maxColumns = 32
	// manyBlocks is a number of blocks that a search finds by itself only well past the threshold.
	manyBlocks = 8
	// minBlockSize is the least mean size of a block. The methods are those of
	// large graphs; on small ones the description length is the better judge.
	minBlockSize = 50
	// An eigenvalue at μ times the bulk's radius stands out after ln √nodes / ln μ
	// steps and some to spare. These factors of ln nodes reach μ = 1.07 and 1.3.
	thoroughSteps, briefSteps = 10, 2.5
	// So many outliers, mostly with a lower μ, are the fringe of many more, which the bulk hides.
	fringeOutliers, fringe = 12, 1.07

	streamKey = 0x6661696e74
)

// Find looks for blocks that a search missed or placed badly. They have no
// hierarchy, and are at least as many as the search found: just as many where the settings fix them.
//
// It returns nil where it sees no more than the search did, where the settings
// hold a start or pins, and where it sees more blocks than they allow. If their
// deadline stops it, it returns nil and marks what was found as cut short.
func Find(ctx context.Context, g *graph.Graph, m model.Model, found *search.Found, settings search.Settings) (*Blocks, error) {
	f := finder{
		model: m, settings: settings, searched: found.Partition,
		stream: random.Stream(settings.Seed).Fork(streamKey),
	}
	if !f.worthLooking(g) {
		return nil, ctx.Err()
	}
	f.pool = parallel.NewPool(settings.Threads)
	defer f.pool.Close()
	timed, cancel := settings.Timed(ctx)
	defer cancel()
	blocks, err := f.find(timed, g)
	if err != nil {
		found.CutShort = true
		return nil, ctx.Err() // nil if only the deadline passed
	}
	if blocks != nil && settings.MaxBlocks > 0 && blocks.Count > settings.MaxBlocks {
		return nil, nil
	}
	return blocks, nil
}

type finder struct {
	model    model.Model
	settings search.Settings
	stream   random.Stream
	pool     *parallel.Pool
	searched model.Partition
	// counts holds the number of blocks that the search found on each side.
	counts []int
	// clear says that those blocks are well determined, so that only further ones are of interest.
	clear bool

	graph *simpleGraph
}

// worthLooking holds the tests that cost at most one pass over the edges.
func (f *finder) worthLooking(g *graph.Graph) bool {
	blocks := f.searched.Count
	most := maxColumns
	if !f.fixed(0) && !f.fixed(1) {
		most = manyBlocks
	}
	if !f.model.Structure.ModelsEdges() || f.settings.Start != nil || f.settings.Pinned != nil {
		return false
	}
	if blocks >= most || g.NodeCount() < max(2, blocks)*minBlockSize || g.EdgeCount() < g.NodeCount()/2 || clustered(g, blocks, f.stream) {
		return false
	}
	f.searched.Blocks, f.counts = numberBySide(g, f.searched.Blocks)
	if slices.Max(f.counts) == 1 {
		return f.canGrow()
	}
	if f.model.Values != nil {
		return false // blocks that values carry would be lost here
	}
	f.clear = payoff(g, f.searched) > clearPayoff
	// Clear communities may hide roles, which the assortative structure must not report.
	return !f.clear || f.canGrow() && blocks < manyBlocks && !f.model.Structure.CommunitiesOnly()
}

// numberBySide renumbers blocks so that side 0 has the first ones, and counts those of each side.
func numberBySide(g *graph.Graph, blocks []int32) (labels []int32, counts []int) {
	labels = slices.Clone(blocks)
	all, first := len(bulk.Renumber(labels)), int(slices.Max(labels[:g.SideCounts()[0]]))+1
	if g.Bipartite() {
		return labels, []int{first, all - first}
	}
	return labels, []int{all}
}

func (f *finder) fixed(side int) bool {
	return f.settings.Blocks > 0 || f.settings.SideBlocks[side] > 0
}

func (f *finder) canGrow() bool { return !f.fixed(0) || len(f.counts) == 2 && !f.fixed(1) }

func (f *finder) find(ctx context.Context, g *graph.Graph) (*Blocks, error) {
	var err error
	if f.graph, err = simplify(ctx, g); err != nil {
		return nil, err
	}
	places := f.embed(ctx)
	rank := places.Width
	if f.model.Attributes != nil && !f.clear { // they may show blocks below the threshold of the edges
		rank = max(rank, slices.Max(f.counts)+bulk.OneIf(f.canGrow() && f.roomFor(slices.Max(f.counts)+1)))
	}
	if rank < 2 || !f.roomFor(rank) || f.clear && !f.addsBlocks(rank) || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	s := selection{finder: f, places: places, order: newSchedule(f.graph)}
	if s.run(ctx, rank); ctx.Err() != nil || s.best.blocks == f.searched.Count && (f.clear || slices.Max(f.counts) == 1) {
		return nil, ctx.Err()
	}
	drawn, err := f.draw(ctx, g, s.best)
	if err != nil {
		return nil, err
	}
	if p := f.withoutEmptyBlocks(g, drawn); p != nil {
		return &Blocks{*p, s}, nil
	}
	return nil, nil
}

// withoutEmptyBlocks returns nil if a side is left with fewer blocks than the search found.
func (f *finder) withoutEmptyBlocks(g *graph.Graph, drawn []int32) *model.Partition {
	labels, counts := numberBySide(g, drawn)
	for side, count := range counts {
		if count < f.counts[side] {
			return nil
		}
	}
	return &model.Partition{Blocks: labels, Count: sum(counts)}
}

// embed places the nodes by the eigenvectors that show blocks. There are none if there are more than can be followed.
func (f *finder) embed(ctx context.Context) (places kmeans.Points) {
	walk := spectral.NonBacktracking{
		Walk:      spectral.Walk{Adjacency: f.graph.Adjacency, Stream: f.stream, Pool: f.pool},
		Branching: f.graph.branching(), Positive: len(f.counts) == 2 || f.model.Structure.CommunitiesOnly(),
	}
	if walk.Branching < spectral.BulkMargin {
		return places // paths, rings and dust: walks do not multiply
	}
	var found []kmeans.Points
	var counts []int
	for _, walk.Flow = range []bool{false, true}[:1+bulk.OneIf(f.graph.Directed && !walk.Positive)] {
		vectors, count, crowded := f.follow(ctx, walk)
		if crowded {
			return kmeans.Points{}
		}
		found, counts = append(found, vectors), append(counts, count)
	}
	places.Width = sum(counts)
	places.Rows = make([]float32, 0, f.graph.nodes*places.Width)
	row := make([]float32, kernel.Pad(places.Width))
	for node := range f.graph.nodes * min(places.Width, 1) {
		place := row[:0]
		for i, vectors := range found {
			place = append(place, vectors.At(node)[:counts[i]]...)
		}
		kernel.Normalise(row, len(row)) // so that a node's degree does not matter
		places.Rows = append(places.Rows, place...)
	}
	return places
}

// follow widens the subspace of a walk until it holds all the outliers that matter, or may not be wider.
func (f *finder) follow(ctx context.Context, walk spectral.NonBacktracking) (vectors kmeans.Points, count int, crowded bool) {
	steps, widest := thoroughSteps*math.Log(float64(f.graph.nodes)), maxColumns
	if f.clear {
		steps, widest = steps*briefSteps/thoroughSteps, maxColumns/2
	}
	width := min(kernel.Pad(f.searched.Count+len(f.counts)), widest)
	for ; int64(width)*int64(f.graph.nodes) <= math.MaxUint32; width = min(2*width, widest) { // the kernel's limit
		var lengths []float64
		vectors, count, lengths = walk.Outliers(ctx, width, int(steps))
		isFringe := len(lengths) >= fringeOutliers && lengths[len(lengths)/2] < fringe
		isFull := len(lengths) >= width-1 // the last column is the slowest to settle
		if crowded = (isFringe || isFull) && f.canGrow(); !crowded || isFringe || width == widest {
			break
		}
	}
	return vectors, count, crowded
}
