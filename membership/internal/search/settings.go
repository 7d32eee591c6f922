package search

import (
	"cmp"
	"context"
	"time"

	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/family"
)

// Settings steer a search. The zero value is a good default.
type Settings struct {
	// Blocks fixes the number of blocks; 0 chooses it.
	Blocks int
	// MinBlocks and MaxBlocks bound a number that is chosen; 0 leaves an end open.
	MinBlocks, MaxBlocks int
	// SideBlocks fixes it for each side of a bipartite graph; zeros choose.
	SideBlocks [2]int
	// Start, where not nil, holds a block for each node to start from, or -1.
	Start []int32
	// Pinned marks nodes that stay in their Start block. Such blocks are never
	// merged with each other. The blocks that are found are numbered afresh.
	Pinned []bool
	// Rivals are other whole partitions, beside a whole Start with no pins. The search combines them with it.
	Rivals [][]int32
	// NoSplits only moves nodes and merges blocks, unless there is a least number of blocks to reach.
	NoSplits bool
	// Effort scales the work done; 0 means 1.
	Effort float64
	Seed   uint64
	// Threads limits the cores used; 0 uses all. It never changes the outcome.
	Threads int
	// Deadline, unless zero, ends the search with the best partition so far.
	Deadline time.Time
	// Reconsider, unless nil, is shown the blocks once they have taken shape. It
	// returns other values to go on under, or nil to keep the model's.
	Reconsider func(blocks []uint16, count int) family.Evidence
	// Progress is told the number of blocks after each cycle.
	Progress func(blocks int)
}

func (s Settings) effort() float64 { return cmp.Or(max(s.Effort, 0), 1) }

// CapsAtFew reports whether so many blocks are few enough to be regrouped, and the most that are allowed.
func (s Settings) CapsAtFew(blocks int) bool {
	return blocks <= fewGroups && blocks == s.target().most()
}

// Timed returns a context that also ends at the deadline.
func (s Settings) Timed(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.Deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, s.Deadline)
}

// Step is a partition that the search passed through.
type Step struct {
	Blocks            int
	DescriptionLength float64
}

// Found is the outcome of a search.
type Found struct {
	model.Partition
	// DescriptionLength is in nats.
	DescriptionLength float64
	// Values is the model's evidence as tuned to the partition.
	Values   family.Evidence
	Steps    []Step
	CutShort bool
}
