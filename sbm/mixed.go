package sbm

import (
	"context"
	"errors"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm/internal/mixed"
)

// MaxMixedBlocks is the most blocks that a mixed-membership fit may have.
const MaxMixedBlocks = mixed.MaxBlocks

// ordinaryShare is the ordinary fit's rough part of a mixed fit's time.
const ordinaryShare = 0.5

// wordBlocksPerTopic sets the blocks that the second side starts with. Besides
// each topic's own words, it has those that several share and those of none.
const wordBlocksPerTopic = 3

type (
	// Mixture is what a mixed-membership fit has beside the shares, which are in Result.Memberships: their
	// Lower and Upper bounds, the Pairs of blocks, each topic's Telling words, and the Gain over the ordinary fit.
	Mixture = mixed.Mixture
	// MixedPair holds the Edges that are expected to have their ends in the blocks From and To.
	MixedPair = mixed.Pair
)

// Groups returns the blocks that each node counts as in. Under mixed membership those are the block
// of its largest share and any whose share's interval lies above a tenth; otherwise it has one.
func (r *Result) Groups() [][]int32 {
	groups := make([][]int32, len(r.Block))
	for node := range groups {
		blocks, _ := r.Memberships.Of(node)
		for rank, block := range blocks {
			if rank == 0 || r.Mixture != nil && r.Mixture.Member(&r.Memberships, node, rank) {
				groups[node] = append(groups[node], int32(block))
			}
		}
	}
	return groups
}

// HasTopics reports whether Blocks counts only the first side's blocks, as it does in a mixed fit of a two-sided graph.
func (o *Options) HasTopics(g *graph.Graph) bool {
	return o.Mixed && g.Bipartite() && o.Blocks > 0 && o.SideBlocks == [2]int{}
}

func (o *Options) validateMixed() error {
	switch {
	case !o.Mixed:
		return nil
	case o.Nested:
		return errors.New("mixed membership has no nested form")
	case o.Structure != "" && o.Structure != DegreeCorrected && o.Structure != Assortative:
		return errors.New("mixed membership needs the degree-corrected or the assortative structure")
	case len(o.Attributes) > 0 || o.Features != nil:
		return errors.New("mixed membership takes no node attributes or features")
	case o.Chain > 0:
		return errors.New("mixed membership cannot be run as one chain of a pool")
	case o.Init != nil || o.Fixed != nil:
		return errors.New("mixed membership starts from its own fit, and takes no starting or pinned blocks")
	}
	return mixed.CheckBlocks(max(o.Blocks, o.MinBlocks, o.SideBlocks[0]+o.SideBlocks[1]))
}

// fitMixed makes the ordinary fit, gives its nodes shares, and then describes the division by largest share.
func (f *fitter) fitMixed(ctx context.Context) (*Result, error) {
	if err := mixed.CheckValues(f.graph); err != nil {
		return nil, err
	}
	f.options.Chains = max(f.options.Chains, 1)
	ordinary, err := f.fitOrdinary(ctx)
	if err != nil {
		return nil, err
	}
	f.report("mix", ordinaryShare, ordinary.Blocks)
	pool := parallel.NewPool(f.options.Threads)
	start, settings := f.mixedStart(ordinary)
	found, err := mixed.Fit(ctx, f.graph, start, settings, pool)
	if pool.Close(); err != nil {
		return nil, err
	}
	f.report("refine", searchShare, ordinary.Blocks)
	r, err := f.describe(ctx, found.Shares.Likeliest())
	if err != nil {
		return nil, err
	}
	r.Options, r.Pinned, r.Hierarchy, r.Ladder = f.options, 0, nil, nil
	r.Memberships, r.Mixture, r.Notes = found.Shares, &found.Mixture, f.values.Notes()
	r.Search, r.GradientNorms, r.Converged, r.CutShort = ordinary.Search, found.GradientNorms, found.Converged, ordinary.CutShort || found.CutShort
	r.Schedule = describeSchedule(f.graph, f.options.Schedule, settings.Schedule)
	if !r.Converged && !r.CutShort {
		r.Notes = append(r.Notes, "The shares were still drifting when the run ended; more effort lengthens it.")
	}
	return r, nil
}

func fitInner(ctx context.Context, g *graph.Graph, options Options) (*Result, error) {
	return (&fitter{options: options, inner: true}).run(ctx, g)
}

// fitOrdinary fits the wiring alone. The values join in only if that shows no blocks.
func (f *fitter) fitOrdinary(ctx context.Context) (ordinary *Result, err error) {
	o, g, start := &f.options, f.graph, f.options
	start.Mixed, start.Values, start.TimeLimit = false, NoValues, (o.TimeLimit+1)/2
	if o.HasTopics(g) {
		start.Blocks, start.SideBlocks = 0, [2]int{o.Blocks, min(wordBlocksPerTopic*o.Blocks, g.SideCounts()[1], max(1, MaxMixedBlocks-o.Blocks))}
	}
	start.Progress = func(step Progress) { f.report(step.Stage, ordinaryShare*step.Done, step.Blocks) }
	if ordinary, err = fitInner(ctx, f.graph, start); err != nil || f.graph.Values() == nil || ordinary.CutShort {
		return ordinary, err
	}
	undivided, err := Score(ctx, ordinary.Graph, Options{Structure: o.Structure}, make([]int32, g.NodeCount()))
	if err != nil || ordinary.Divided() && ordinary.DescriptionLength < undivided.DescriptionLength {
		return ordinary, err
	}
	start.Values = o.Values
	return fitInner(ctx, f.graph, start)
}

// describe estimates the ordinary model with every node pinned.
func (f *fitter) describe(ctx context.Context, blocks []int32) (*Result, error) {
	const leastEffort = 0.01
	options := Options{
		Structure: f.options.Structure, Values: NoValues, Blocks: int(slices.Max(blocks)) + 1, Fixed: blocks,
		Chains: 1, Effort: leastEffort, Seed: f.options.Seed, Threads: f.options.Threads,
	}
	if f.graph.Values() != nil || f.options.Values == Multiplicities {
		options.Values, options.Activity = f.options.Values, f.options.Activity
	}
	return fitInner(ctx, f.graph, options)
}

func (f *fitter) mixedStart(ordinary *Result) (membership.Partition, mixed.Settings) {
	o := &f.options
	start := membership.Partition{Blocks: slices.Clone(ordinary.Block)}
	settings := mixed.Settings{
		FewestBlocks: o.MinBlocks, MayAddBlocks: !o.ImposesBlocks() && o.MaxBlocks == 0, Communities: o.Structure == Assortative,
		Schedule: newSchedule(f.graph, o.Schedule), Effort: o.Effort, Seed: o.Seed, Deadline: f.deadline(1),
	}
	if settings.Topics = o.HasTopics(f.graph); o.ImposesBlocks() && !settings.Topics {
		settings.FewestBlocks = ordinary.Blocks
	}
	if start.Count = len(bulk.Renumber(start.Blocks)); start.Count < ordinary.Blocks && (o.ImposesBlocks() || o.MinBlocks > 0) {
		start.Blocks = slices.Clone(ordinary.Partition)
		start.Count = len(bulk.Renumber(start.Blocks))
	}
	return start, settings
}
