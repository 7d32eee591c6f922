package sbm

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm/internal/chains"
)

// PoolOptions configure [Pool]. The zero value is a good default.
type PoolOptions struct {
	// Threads limits the cores used; 0 uses all. It never changes the result.
	Threads int
	// Progress, unless nil, is called on the caller's goroutine as the work goes on.
	Progress func(Progress)
}

// PoolError reports a fit that cannot be pooled with the others.
type PoolError struct {
	// Fit is its place among those given.
	Fit    int
	Reason string
}

func (e *PoolError) Error() string { return fmt.Sprintf("fit %d %s", e.Fit+1, e.Reason) }

// Pool joins fits of one graph and model, made anywhere under other seeds or as
// other chains. It combines their partitions, estimates once more, and weighs
// the fits as a fit weighs its chains. Their order does not matter. Fits with a
// Chain of 1 to N and one seed give the result of that seed with N Chains.
func Pool(ctx context.Context, fits []*Result, options PoolOptions) (*Result, error) {
	if len(fits) < 2 || len(fits) > MaxChains || slices.Contains(fits, nil) {
		return nil, fmt.Errorf("pooling needs from 2 to %d fits", MaxChains)
	}
	if err := checkPool(fits); err != nil {
		return nil, err
	}
	fits = slices.SortedFunc(slices.Values(fits), func(a, b *Result) int {
		return cmp.Or(cmp.Compare(a.Options.Seed, b.Options.Seed), a.Options.Chain-b.Options.Chain)
	})
	var saved []chains.Saved
	for _, fit := range fits {
		partition := membership.Partition{Blocks: fit.Partition, Parents: fit.Parents}
		if fit.Timeline != nil {
			partition.Blocks = fit.Timeline.Partition
		}
		found := &membership.Found{Partition: partition.InNodeOrder(), DescriptionLength: fit.DescriptionLength, Steps: fit.Search}
		saved = append(saved, chains.Saved{Found: found, Alone: fit.Options.Chains == 1, Seed: fit.Options.searchSeed()})
	}
	own := fits[0].Options
	own.Chains, own.Chain, own.TimeLimit, own.Init, own.Threads, own.Progress = len(fits), 0, 0, nil, options.Threads, options.Progress
	own.Activity = activityOption(fits[0])
	if fits[0].Values == nil && own.Values != AutoValues {
		own.Values = NoValues // a constant column is gone, whatever family was named
	}
	if fits[0].Values != nil && fits[0].Values.Family == Multiplicities {
		own.Values = Multiplicities // the fitted graph has the repeats, and no values
	}
	return (&fitter{options: own, saved: saved}).run(ctx, fits[0].Graph)
}

func (o *Options) searchSeed() uint64 { return chains.Seed(o.Seed, max(0, o.Chain-1)) }

func checkPool(fits []*Result) error {
	model, seen := modelOptions(fits[0]), map[uint64]bool{}
	for i, fit := range fits {
		reason := ""
		switch {
		case fit.Mixture != nil:
			reason = "has mixed membership, which cannot be pooled"
		case !fit.Graph.Equal(fits[0].Graph):
			reason = "is of other data than the first"
		case !reflect.DeepEqual(modelOptions(fit), model):
			reason = "is of another model than the first"
		case fit.Pinned > 0:
			reason = "has pinned nodes, which a result does not list"
		case fit.CutShort:
			reason = "was cut short by its time limit"
		}
		// The same search twice would pass for agreement.
		seeds := []uint64{fit.Options.searchSeed()}
		for number := 1; number < max(fit.Options.Chains, len(fit.ChainBlocks)); number++ {
			seeds = append(seeds, chains.Seed(fit.Options.Seed, number))
		}
		for _, seed := range seeds {
			if seen[seed] && reason == "" {
				reason = "shares a chain with an earlier one; give each fit its own seed or chain number"
			}
			seen[seed] = true
		}
		if reason != "" {
			return &PoolError{Fit: i, Reason: reason}
		}
	}
	return nil
}

// activityOption is empty only in a result of format version 1, which had no activities.
func activityOption(fit *Result) string { return cmp.Or(fit.Options.Activity, NoValues) }

// modelOptions clears the options that steer the work and not the model.
func modelOptions(fit *Result) Options {
	o := fit.Options
	if o.Activity = activityOption(fit); fit.Values == nil {
		o.Activity = ""
	}
	o.Seed, o.Chains, o.Chain, o.Effort, o.Schedule, o.Threads, o.TimeLimit, o.Init, o.Progress = 0, 0, 0, 0, "", 0, 0, nil, nil
	return o
}
