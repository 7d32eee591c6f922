package sbm

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/mixed"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/membership"
)

// MaxMixedBlocks is the most blocks that a mixed-membership fit may have.
const MaxMixedBlocks = mixed.MaxBlocks

// partsPerCommunity sets the blocks that are joined into an imposed number of communities. An ordinary
// fit with that number itself spends its blocks on the cores and fringes of the largest.
const partsPerCommunity = 4

// wordBlocksPerTopic sets the blocks of the second side. Besides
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
	o := &f.options
	o.Chains, f.schedule = max(o.Chains, 1), newSchedule(f.graph, o.Schedule)
	found, err := f.mixUnforced(ctx)
	if found == nil && err == nil {
		found, err = f.mix(ctx, *o)
	}
	if err != nil {
		return nil, err
	}
	f.report("refine", searchShare, found.Blocks)
	r, err := f.describe(ctx, found)
	if err != nil {
		return nil, err
	}
	r.Options, r.Pinned, r.Hierarchy, r.Ladder = *o, 0, nil, nil
	r.Memberships, r.Mixture, r.Notes = found.Shares, &found.Mixture, f.values.Notes()
	r.Search, r.GradientNorms, r.Converged, r.CutShort = found.search, found.GradientNorms, found.Converged, found.CutShort
	r.Schedule = describeSchedule(f.graph, o.Schedule, f.schedule)
	if !r.Converged && !r.CutShort {
		r.Notes = append(r.Notes, "The shares were still drifting when the run ended; more effort lengthens it.")
	}
	return r, nil
}

// mixing holds the shares, and the steps of the search for their start.
type mixing struct {
	*mixed.Fitted
	search []membership.Step
}

// mixUnforced returns the fit that chooses its number of blocks, if that is the number given, and not by the luck of one seed.
func (f *fitter) mixUnforced(ctx context.Context) (found *mixing, err error) {
	if f.options.Blocks < 2 || f.graph.Bipartite() {
		return nil, nil //nolint:nilnil // there is no such fit
	}
	o := f.options
	o.Blocks = 0
	for _, o.Seed = range [...]uint64{o.Seed + 1, o.Seed} {
		if found, err = f.mix(ctx, o); err != nil || found.Blocks != f.options.Blocks {
			return nil, err
		}
	}
	return found, nil
}

func (f *fitter) mix(ctx context.Context, o Options) (*mixing, error) {
	ordinary, err := f.fitOrdinary(ctx, o)
	if err == nil && ordinary.Blocks > MaxMixedBlocks {
		o.MaxBlocks = MaxMixedBlocks
		ordinary, err = f.fitOrdinary(ctx, o)
	}
	if err != nil {
		return nil, err
	}
	f.report("mix", f.done, ordinary.Blocks)
	settings := mixed.Settings{
		FewestBlocks: o.MinBlocks, MayAddBlocks: !o.ImposesBlocks() && o.MaxBlocks == 0, Communities: o.Structure == Assortative,
		Schedule: f.schedule, Effort: o.Effort, Seed: o.Seed, Deadline: f.deadline(1),
	}
	if o.ImposesBlocks() {
		settings.FewestBlocks = ordinary.Blocks
	}
	if parts := min(partsPerCommunity*o.Blocks, f.graph.NodeCount(), MaxMixedBlocks); o.Blocks > 1 {
		settings.Finer = func() (membership.Partition, error) {
			o.Blocks, o.Structure = parts, DegreeCorrected
			finer, err := f.fitOrdinary(ctx, o)
			if err != nil {
				return membership.Partition{}, err
			}
			return finer.division(), nil
		}
	}
	pool := parallel.NewPool(o.Threads)
	defer pool.Close()
	found, err := mixed.Fit(ctx, f.graph, ordinary.division(), settings, pool)
	if err != nil {
		return nil, err
	}
	found.CutShort = found.CutShort || ordinary.CutShort
	return &mixing{found, ordinary.Search}, nil
}

// division leaves out blocks that are no node's most probable one, unless that leaves too few.
func (r *Result) division() membership.Partition {
	p := membership.Partition{Blocks: slices.Clone(r.Block)}
	if p.Count = len(bulk.Renumber(p.Blocks)); p.Count < r.Options.MinBlocks {
		p.Blocks = slices.Clone(r.Partition)
		p.Count = len(bulk.Renumber(p.Blocks))
	}
	return p
}

func fitInner(ctx context.Context, g *graph.Graph, options Options) (*Result, error) {
	return (&fitter{options: options, inner: true}).run(ctx, g)
}

// fitOrdinary fits the wiring alone, in half of the time that is left. The values join in only if that shows no blocks.
func (f *fitter) fitOrdinary(ctx context.Context, o Options) (*Result, error) {
	g, done := f.graph, f.done
	if o.HasTopics(g) {
		o.Blocks, o.SideBlocks = 0, [2]int{o.Blocks, min(wordBlocksPerTopic*o.Blocks, g.SideCounts()[1], max(1, MaxMixedBlocks-o.Blocks))}
	}
	o.Mixed = false
	o.Progress = func(step Progress) { f.report(step.Stage, done+(searchShare-done)*step.Done/2, step.Blocks) }
	fitWith := func(values string) (*Result, error) {
		if o.Values = values; o.TimeLimit > 0 {
			o.TimeLimit = max(1, time.Until(f.deadline(1))/2)
		}
		return fitInner(ctx, g, o)
	}
	ordinary, err := fitWith(NoValues)
	if err != nil || g.Values() == nil || ordinary.CutShort {
		return ordinary, err
	}
	undivided, err := Score(ctx, ordinary.Graph, Options{Structure: o.Structure}, make([]int32, g.NodeCount()))
	if err != nil || ordinary.Divided() && ordinary.DescriptionLength < undivided.DescriptionLength {
		return ordinary, err
	}
	return fitWith(f.options.Values)
}

// describe estimates the ordinary model with every node pinned to the block of its largest share.
func (f *fitter) describe(ctx context.Context, found *mixing) (*Result, error) {
	const leastEffort = 0.01
	options := Options{
		Structure: f.options.Structure, Values: NoValues, Blocks: found.Blocks, Fixed: found.Shares.Likeliest(),
		Chains: 1, Effort: leastEffort, Seed: f.options.Seed, Threads: f.options.Threads,
	}
	if f.graph.Values() != nil || f.options.Values == Multiplicities {
		options.Values, options.Activity = f.options.Values, f.options.Activity
	}
	return fitInner(ctx, f.graph, options)
}
