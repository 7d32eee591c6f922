package chains

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/membership"
)

// Level is a coarser division of the nodes, whose groups are made of whole blocks.
type Level struct {
	// Name is level_1, level_2 and so on in a hierarchy, and coarse_K in a ladder, for K groups.
	Name string
	// Groups holds each block's group.
	Groups []int32
	// DescriptionLength is that of the groups as the blocks of a flat model. It is 0 in a hierarchy.
	DescriptionLength float64
	// Probabilities holds each node's probability of being in the group of its most probable block.
	Probabilities []float32
	// Stability holds each group's, as for blocks; it is nil with one chain.
	Stability []float64
}

// Count returns the number of groups.
func (l *Level) Count() int { return int(slices.Max(l.Groups)) + 1 }

// StartLadders coarsens the partition that the estimator starts from, in the gaps that it leaves. Each
// other chain is coarsened too, since it may group the same blocks differently. It returns the function that waits for that.
func (e *Estimated) StartLadders(ctx context.Context, start model.Partition, settings membership.Settings) (wait func() error) {
	partitions := append([]model.Partition{start}, e.Others...)
	failures, threads := make([]error, len(partitions)), parallel.Threads(settings.Threads)
	e.ladders, settings.Threads = make([][]Level, len(partitions)), 1
	coarsen := make([]func(), len(partitions))
	for i, partition := range partitions {
		coarsen[i] = sync.OnceFunc(func() { e.ladders[i], failures[i] = e.ladder(ctx, partition, settings, i == 0) })
	}
	finish := parallel.Beside(threads, func() {
		lanes := parallel.NewPool(min(max(threads-1, 1), len(partitions)))
		defer lanes.Close()
		lanes.Run(len(coarsen), func(_, i int) { coarsen[i]() })
	})
	return func() error {
		for _, help := range slices.Backward(coarsen) {
			help()
		}
		finish()
		return cmp.Or(failures...)
	}
}

func (e *Estimated) ladder(ctx context.Context, p model.Partition, settings membership.Settings, measured bool) (levels []Level, err error) {
	rungs, err := membership.Coarsen(ctx, e.Graph, e.Model, p, settings)
	for _, rung := range rungs {
		level := Level{Name: "coarse_" + strconv.Itoa(rung.Count), Groups: rung.Groups}
		if measured {
			level.DescriptionLength = rung.DescriptionLength()
		}
		levels = append(levels, level)
	}
	return levels, err
}

// Levels returns a nested model's hierarchy and then the ladder of coarser divisions, each finest first.
// The ladders must have been waited for.
func (p *Pooled) Levels(threads *parallel.Pool) (hierarchy, ladder []Level) {
	e := p.from
	var hierarchies [][]Level
	for _, other := range e.Others {
		hierarchies = append(hierarchies, hierarchyOf(other))
	}
	hierarchy, ladder = hierarchyOf(p.Partition), e.ladders[0]
	threads.Run(len(hierarchy)+len(ladder), func(_, i int) {
		if i < len(hierarchy) {
			p.weigh(&hierarchy[i], hierarchies)
			return
		}
		level := &ladder[i-len(hierarchy)]
		for block, group := range slices.Clone(level.Groups) {
			level.Groups[p.number[block]] = group
		}
		bulk.Renumber(level.Groups)
		p.weigh(level, e.ladders[1:])
	})
	return hierarchy, ladder
}

func hierarchyOf(p model.Partition) (levels []Level) {
	for i, parents := range p.Parents {
		groups := slices.Clone(parents)
		if i > 0 {
			groups = slices.Clone(levels[i-1].Groups)
			bulk.Relabel(groups, parents)
		}
		levels = append(levels, Level{Name: "level_" + strconv.Itoa(i+1), Groups: groups})
	}
	return levels
}

// weigh sets a level's probabilities and stability, from the level of each other chain that has most nearly as many groups.
func (p *Pooled) weigh(level *Level, othersLevels [][]Level) {
	var others [][]int32
	for i, other := range p.from.Others {
		gap := func(count int) float64 { return math.Abs(math.Log(float64(count) / float64(level.Count()))) }
		nearest := Level{Groups: bulk.Indices(other.Count)}
		for _, candidate := range othersLevels[i] {
			if gap(candidate.Count()) < gap(nearest.Count()) {
				nearest = candidate
			}
		}
		others = append(others, nearest.Groups)
	}
	c := p.compare(level.Groups, others)
	level.Stability, level.Probabilities = c.stability, make([]float32, len(p.Block))
	for node, block := range p.Block {
		level.Probabilities[node] = c.probability(node, level.Groups[block])
	}
}
