package layers

import (
	"cmp"
	"context"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
)

// WeighMovement returns the best blocks near those of some copies in which nobody moves, and how
// many nats longer their description is. That is under the flat model, since a hierarchy may not suit them.
func (c *Copies) WeighMovement(ctx context.Context, m model.Model, blocks []int32, pinned []bool) (still []int32, saving float64, err error) {
	if Changes(c.First, blocks) == 0 {
		return blocks, 0, nil
	}
	w, err := c.newWalk(m, c.Spread(Commonest(c.First, blocks)))
	if err != nil {
		return nil, 0, err
	}
	moving, err := model.Measure(c.Graph, w.flat, model.Partition{Blocks: blocks})
	err = cmp.Or(err, w.settle(ctx, 0, noBlock, pinned))
	return w.best, w.length - moving, err
}

// chanceOfChange is what spells are moved under.
const chanceOfChange = 0.1

const noBlock = -1

// walk moves whole spells, and keeps the blocks with the shortest description under the flat model.
type walk struct {
	*model.Trajectories
	graph *graph.Graph
	// runs holds all copies of each node.
	runs   []model.Run
	flat   model.Model
	best   []int32
	length float64
}

func (c *Copies) newWalk(m model.Model, start []int32) (w *walk, err error) {
	m.Nested = false
	w = &walk{graph: c.Graph, flat: m, best: start}
	p := model.Partition{Blocks: start, Count: int(slices.Max(start)) + 1}
	if w.length, err = model.Measure(c.Graph, m, p); err == nil {
		w.Trajectories = model.NewTrajectories(c.Graph, m, p)
	}
	for node, from := range c.First[:len(c.First)-1] {
		w.runs = append(w.runs, model.Run{From: from, To: c.First[node+1]})
	}
	return w, err
}

// settle sweeps until few copies move. If a block is barred, it visits only the nodes that are ever in it.
func (w *walk) settle(ctx context.Context, chance float64, barred int32, pinned []bool) error {
	const mostSweeps, fewMoves = 20, 0.02
	runs := slices.DeleteFunc(slices.Clone(w.runs), func(run model.Run) bool {
		return barred != noBlock && !slices.Contains(w.Labels[run.From:run.To], uint16(barred))
	})
	for sweep := 0; sweep < mostSweeps && ctx.Err() == nil; sweep++ {
		if float64(w.Sweep(runs, chance, barred, pinned)) <= fewMoves*float64(len(w.best)) {
			break
		}
	}
	blocks := bulk.Converted[int32](w.Labels)
	length, err := model.Measure(w.graph, w.flat, model.Partition{Blocks: blocks})
	if length < w.length {
		w.best, w.length = blocks, length
	}
	return err
}

// smallestSpare returns the smallest block, or noBlock if it is all of its side or there are no more than the fewest.
func (w *walk) smallestSpare(fewest int) int32 {
	sizes, smallest, occupied := w.Sizes(), noBlock, 0
	for block, size := range sizes {
		if occupied += bulk.OneIf(size > 0); size > 0 && (smallest == noBlock || size < sizes[smallest]) {
			smallest = block
		}
	}
	if occupied <= fewest || int(sizes[smallest]) == w.graph.SideCounts()[w.Sides[smallest]] {
		return noBlock
	}
	return int32(smallest)
}

// aligned swaps each window's numbers for those that most of their nodes had when last seen.
func (c *Copies) aligned(p model.Partition) []int32 {
	blocks, isFirst := slices.Clone(p.Blocks), make([]bool, len(p.Blocks))
	for _, at := range c.First[:len(c.First)-1] {
		isFirst[at] = true
	}
	windows := slices.Clone(c.Windows)
	numbers := slices.Compact(slices.Sorted(slices.Values(windows)))
	for at, window := range windows {
		rank, _ := slices.BinarySearch(numbers, window)
		windows[at] = int32(rank)
	}
	byWindow := bulk.GroupByLabel(windows, len(numbers), nil)
	for window := range int32(len(numbers)) {
		overlaps, renamed := counts.NewOverlaps(p.Count, p.Count), bulk.Indices(p.Count)
		for _, at := range byWindow.Members(window) {
			if !isFirst[at] {
				overlaps.Increase(blocks[at], blocks[at-1], 1)
			}
		}
		partners, _ := overlaps.Match(1)
		for block, partner := range partners {
			if partner >= 0 {
				renamed[slices.Index(renamed, partner)], renamed[block] = renamed[block], partner
			}
		}
		for _, at := range byWindow.Members(window) {
			blocks[at] = renamed[blocks[at]]
		}
	}
	return blocks
}

// Changes counts the steps from one copy to the next at which the block changes.
func Changes(first, blocks []int32) (changes int) {
	for node, from := range first[:len(first)-1] {
		for at := from + 1; at < first[node+1]; at++ {
			changes += bulk.OneIf(blocks[at] != blocks[at-1])
		}
	}
	return changes
}
