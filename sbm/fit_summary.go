package sbm

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm/internal/chains"
)

// summarise pools the chains and the estimate into a result.
func (f *fitter) summarise(ctx context.Context, searched *chains.Outcome, e *chains.Estimated, settings membership.Settings) (*Result, error) {
	threads := parallel.NewPool(f.options.Threads)
	defer threads.Close()
	pooled := e.Pool(threads)
	report := pooled.Posterior.Report(f.graph, e.Model, threads)
	result := &Result{
		Graph: f.graph, Options: f.options, Blocks: len(report.Shares), Block: pooled.Block, Memberships: pooled.Memberships,
		Partition: pooled.Partition.Blocks, Parents: pooled.Partition.Parents, DescriptionLength: e.Found.DescriptionLength,
		Pairs: report.Pairs, Spread: report.Spread, Shares: report.Shares, Draws: pooled.Draws,
		Stability: pooled.Stability, Agreement: pooled.Agreement, ChainBlocks: searched.BlockCounts,
		Search: e.Found.Steps, GradientNorms: e.GradientNorms, Schedule: describeSchedule(f.graph, f.options.Schedule, f.schedule),
		Converged: e.Arrived && e.Steady, CutShort: searched.CutShort || e.CutShort,
	}
	result.Attributes = f.attributeUses(result, e.Faint)
	for _, pinned := range e.Pinned {
		result.Pinned += bulk.OneIf(pinned)
	}
	result.Hierarchy, result.Ladder = pooled.Levels(threads)
	for i := range result.Ladder {
		result.Ladder[i].DescriptionLength += searched.Best.Values.Price()
	}
	var err error
	if result.Layering, err = f.describeLayers(e.Model, result, report); err != nil {
		return nil, err
	}
	fewer, err := f.fewerBlocks(ctx, result, e, settings)
	if err != nil {
		return nil, err
	}
	found, err := searched.Best.Values.Finish(ctx, report, result.Draws, settings.Deadline)
	if err != nil {
		return nil, err
	}
	overdue := f.options.TimeLimit > 0 && time.Now().After(settings.Deadline) // the ladder may have ended early
	result.Activities, result.CutShort = found.Activities, result.CutShort || found.CutShort || overdue
	result.Notes = slices.Concat(doubts(result, e), fewer, renumberedPins(f.options.Fixed, result.Block), found.Notes)
	result.Values, result.Coefficients, result.Converged = found.Model, found.Coefficients, result.Converged && !found.Diverged
	return result, nil
}

// doubts gives a note for each reason not to take a result as it looks.
func doubts(result *Result, e *chains.Estimated) (notes []string) {
	note := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	switch finished := len(result.ChainBlocks); {
	case result.Options.Chains > max(1, finished):
		note("The time limit left room for %d of the %d chains.", finished, result.Options.Chains)
	case result.CutShort:
	case !e.Arrived && result.Options.Schedule == PaperSchedule:
		note("The paper's schedule stalled short of the optimum, as it does where degrees are uneven; the default schedule is made for such graphs.")
	case !result.Converged:
		note("The estimates were still drifting when the run ended, so the intervals may be too narrow; more effort lengthens the run.")
	}
	if result.Blocks > e.Found.Count {
		note("The blocks are faint: the shortest description has %d, but the evidence summed over memberships shows %d.", e.Found.Count, result.Blocks)
	}
	if empty := result.Blocks - bulk.CountDistinct(result.Block); empty > 0 {
		note("%d of the %d blocks are no node's most probable block; the graph may not support so many.", empty, result.Blocks)
	}
	return notes
}

// fewerBlocks returns a note if the number of blocks was forced up, and merging some shortens the description.
func (f *fitter) fewerBlocks(ctx context.Context, result *Result, e *chains.Estimated, settings membership.Settings) ([]string, error) {
	forced := f.options.ImposesBlocks() || result.Blocks == f.options.MinBlocks || result.Pinned > 0
	if !forced || !result.Divided() || result.CutShort || e.Faint || f.inner {
		return nil, nil
	}
	own, err := membership.DescriptionLength(f.graph, e.Model, membership.Partition{Blocks: result.Partition, Parents: result.Parents})
	if err != nil {
		return nil, err
	}
	fewer, err := membership.Search(ctx, f.graph, e.Model, membership.Settings{
		Start: result.Partition, MaxBlocks: result.Blocks - 1, NoSplits: true, Seed: settings.Seed, Threads: settings.Threads, Deadline: settings.Deadline,
	})
	if err != nil || fewer.DescriptionLength >= own {
		return nil, err
	}
	return []string{fmt.Sprintf("Fewer blocks describe the graph better: the description with %s is %.1f nats shorter.",
		prose.Count(fewer.Count, "block"), own-fewer.DescriptionLength)}, nil
}
