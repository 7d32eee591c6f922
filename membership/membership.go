// Package membership assigns nodes to blocks: it searches for the partition
// with the shortest description, and samples memberships at given parameters.
package membership

import (
	"context"
	"errors"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/membership/internal/faint"
	"github.com/netfit/netfit/membership/internal/sampler"
	"github.com/netfit/netfit/membership/internal/search"
)

// Structure says how the presence of edges depends on blocks.
type Structure = model.Structure

// The structures.
const (
	DegreeCorrected = model.DegreeCorrected
	Plain           = model.Plain
	Assortative     = model.Assortative
	// None leaves unlisted pairs unobserved, so that only values carry blocks.
	None = model.None
)

// MaxBlocks is the most blocks that a partition may have.
const MaxBlocks = model.MaxBlocks

type (
	// Model is what a description length is measured under: a Structure, whether
	// it is Nested, and any Values. The zero value is degree-corrected and flat.
	Model = model.Model
	// Values is a graph's edge values under one family; see [ValuesOf].
	Values = family.Evidence
	// Partition puts each node in one of Count Blocks, with a nested model's Parents above them.
	Partition = model.Partition

	// Settings steer a search. The zero value is a good default.
	Settings = search.Settings
	// Found is the outcome of a search: a Partition with its DescriptionLength.
	Found = search.Found
	// Step is the number of Blocks and the DescriptionLength of a partition that the search passed through.
	Step = search.Step
	// Faint holds a draw of faint blocks as its Partition, and gives each Division that other starts end in.
	Faint = faint.Blocks

	// Rung is one step of a ladder of coarser divisions: the Groups of a partition's blocks, their Count and their DescriptionLength.
	Rung = search.Rung

	// Sampler redraws each node's block given the parameters and all other nodes' blocks.
	Sampler = sampler.Sampler
	// SamplerSettings hold a Sampler's Pinned nodes, Seed and Threads. The zero value is a good default.
	SamplerSettings = sampler.Settings
	// Totals are the sizes, edges and value sums of blocks and their pairs. A
	// Sampler's parameters are the totals that they lead one to expect.
	Totals = counts.Totals
	// BlockPair is a pair of blocks. From is at most To in an undirected graph.
	BlockPair = counts.BlockPair
)

// ValuesOf puts a graph's edge values, which must vary, under the named family.
// Where the structure models edges and no value is 0, counts start at 1.
func ValuesOf(g *graph.Graph, structure Structure, name string) (Values, error) {
	values := g.Values()
	if values == nil {
		return nil, errors.New("the graph has no edge values")
	}
	leastCount := bulk.OneIf(structure.ModelsEdges() && !slices.Contains(values.Numbers, 0))
	column := family.NewColumn(values.Numbers, values.Levels, float64(leastCount))
	if err := family.Check(name, column, g.Line); err != nil {
		return nil, err
	}
	if column.Constant() {
		return nil, errors.New("the edge values do not vary")
	}
	return family.New(name, column)
}

// Search looks for the partition of g with the shortest description under the
// model. The outcome depends on the seed, and not on the number of threads.
func Search(ctx context.Context, g *graph.Graph, m Model, settings Settings) (*Found, error) {
	return search.Search(ctx, g, m, settings)
}

// Coarsen returns ever coarser groupings of a partition's blocks, each nested in
// the next. Their counts are the powers of two below the partition's, down to 2,
// or 4 on two sides. It reads the Seed and Effort of the settings; past their Deadline the ladder ends early.
func Coarsen(ctx context.Context, g *graph.Graph, m Model, partition Partition, settings Settings) ([]Rung, error) {
	return search.Coarsen(ctx, g, m, partition, settings)
}

// FindFaint looks for blocks that are too faint to shorten a description.
// It returns nil if it sees no more than the search did.
func FindFaint(ctx context.Context, g *graph.Graph, m Model, found *Found, settings Settings) (*Faint, error) {
	if g.Layers() != nil { // a pair that several layers join would pass for structure
		return nil, ctx.Err()
	}
	return faint.Find(ctx, g, m, found, settings)
}

// DescriptionLength returns the description length of a partition, in nats.
// Blocks may have any numbers from 0 up, with gaps; Count is not read.
func DescriptionLength(g *graph.Graph, m Model, partition Partition) (float64, error) {
	return model.Measure(g, m, partition)
}

// NewSampler starts a sampler from a partition. Give it parameters before the
// first draw, such as those of its own Totals, and Close it after use.
func NewSampler(g *graph.Graph, m Model, start Partition, settings SamplerSettings) (*Sampler, error) {
	return sampler.New(g, m, start, settings)
}
