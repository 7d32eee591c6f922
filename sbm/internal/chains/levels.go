package chains

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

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

// Levels returns a nested model's hierarchy and then the ladder of coarser divisions, each finest first.
func (p *Pooled) Levels(ctx context.Context, settings membership.Settings, threads *parallel.Pool) (hierarchy, ladder []Level, err error) {
	e, reported := p.from, p.Partition
	if e.Faint {
		reported.Blocks, reported.Count = bulk.Converted[int32](p.Draws[0]), e.Theta.Blocks
	}
	// Each other chain is coarsened too, since it may group the same blocks differently.
	partitions := append([]model.Partition{reported}, e.Others...)
	hierarchies, ladders := make([][]Level, len(partitions)), make([][]Level, len(partitions))
	rungs, failures := make([][]membership.Rung, len(partitions)), make([]error, len(partitions))
	settings.Threads = max(1, threads.Workers()/len(partitions))
	threads.Run(len(partitions), func(_, i int) {
		rungs[i], failures[i] = membership.Coarsen(ctx, e.Graph, e.Model, partitions[i], settings)
		hierarchies[i], ladders[i] = hierarchyOf(partitions[i]), ladderOf(rungs[i])
	})
	if err := cmp.Or(failures...); err != nil {
		return nil, nil, err
	}
	threads.Run(len(hierarchies[0]), func(_, i int) { p.weigh(&hierarchies[0][i], hierarchies[1:]) })
	threads.Run(len(ladders[0]), func(_, i int) {
		ladders[0][i].DescriptionLength = rungs[0][i].DescriptionLength()
		p.weigh(&ladders[0][i], ladders[1:])
	})
	return hierarchies[0], ladders[0], ctx.Err()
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

func ladderOf(rungs []membership.Rung) (levels []Level) {
	for _, rung := range rungs {
		levels = append(levels, Level{Name: "coarse_" + strconv.Itoa(rung.Count), Groups: rung.Groups})
	}
	return levels
}

// weigh sets a level's probabilities and stability, from the level of each other chain that has most nearly as many groups.
func (p *Pooled) weigh(level *Level, othersLevels [][]Level) {
	var others []model.Partition
	for i, other := range p.from.Others {
		gap := func(count int) float64 { return math.Abs(math.Log(float64(count) / float64(level.Count()))) }
		nearest := Level{Groups: bulk.Indices(other.Count)}
		for _, candidate := range othersLevels[i] {
			if gap(candidate.Count()) < gap(nearest.Count()) {
				nearest = candidate
			}
		}
		others = append(others, model.Partition{Blocks: slices.Clone(other.Blocks), Count: nearest.Count()})
		bulk.Relabel(others[i].Blocks, nearest.Groups)
	}
	c := p.from.compare(level.Groups, others)
	level.Stability, level.Probabilities = c.stability, make([]float32, len(p.Block))
	var groups []uint16
	var probabilities []float32
	for node, block := range p.Block {
		groups, probabilities = c.probabilities(node, groups[:0], probabilities[:0])
		if at := slices.Index(groups, uint16(level.Groups[block])); at >= 0 {
			level.Probabilities[node] = probabilities[at]
		}
	}
}
