// Package membership assigns nodes to blocks: it searches for the partition
// with the shortest description, and samples memberships at given parameters.
package membership

import (
	"time"

	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
)

// Structure says how the presence of edges depends on blocks.
type Structure string

// The structures.
const (
	DegreeCorrected Structure = "degree-corrected"
	Plain           Structure = "plain"
	Assortative     Structure = "assortative"
	// None leaves unlisted pairs unobserved, so that only values carry blocks.
	None Structure = "none"
)

// MaxBlocks is the most blocks that a partition may have.
const MaxBlocks = 30_000

// Model is what a description length is measured under.
type Model struct {
	Structure Structure
	Nested    bool
	// Values is nil where edges have none.
	Values family.Evidence
}

// Partition puts each node in one of Count blocks, none of them empty.
type Partition struct {
	Blocks []int32
	Count  int
	// Parents holds a nested model's hierarchy: Parents[0][r] is the level 1
	// group of block r, Parents[1] groups those, and so on. The single group
	// at the top is left out.
	Parents [][]int32
}

// Settings steer a search. The zero value is a good default.
type Settings struct {
	// Blocks fixes the number of blocks; 0 chooses it.
	Blocks int
	// SideBlocks fixes it for each side of a bipartite graph; zeros choose.
	SideBlocks [2]int
	// Start, where not nil, holds a block for each node to start from, or -1.
	Start []int32
	// Pinned marks nodes that stay in their Start block. Such blocks are never
	// merged with each other. The blocks that are found are numbered afresh.
	Pinned []bool
	// Effort scales the work done; 0 means 1.
	Effort float64
	Seed   uint64
	Pool   *parallel.Pool
	// Deadline, unless zero, ends the search with the best partition so far.
	Deadline time.Time
	// Reconsider, unless nil, is shown the blocks once they have taken shape. It
	// returns other values to go on under, or nil to keep the model's.
	Reconsider func(blocks []uint16, count int) family.Evidence
	// Progress is called after each cycle.
	Progress func(Step)
}

// Step is a partition that the search passed through.
type Step struct {
	Blocks            int
	DescriptionLength float64
}

// Found is the outcome of a search.
type Found struct {
	Partition
	// DescriptionLength is in nats.
	DescriptionLength float64
	// Values is the model's evidence as tuned to the partition.
	Values   family.Evidence
	Steps    []Step
	CutShort bool
}
