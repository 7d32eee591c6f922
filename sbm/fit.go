package sbm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm/internal/chains"
	"github.com/netfit/netfit/sbm/internal/estimator"
	"github.com/netfit/netfit/sbm/internal/values"
	"github.com/netfit/netfit/vrsgd"
)

// searchShare is the search's rough part of a fit's time, and its part of a time limit.
const searchShare = 0.8

// Fit fits a block model to a graph, in two stages. A search finds the number
// of blocks and the partition with the shortest description. Variance-reduced
// stochastic descent then estimates the parameters with the memberships as
// latent variables, and its draws give the probabilities and the intervals.
//
// The cost is about linear in the edges. The result depends on the graph and
// the options alone, not on the number of threads, unless a time limit ends it.
func Fit(ctx context.Context, g *graph.Graph, options Options) (*Result, error) {
	started := time.Now()
	if g == nil || g.EdgeCount() == 0 {
		return nil, errors.New("the graph has no edges")
	}
	if err := options.check(g); err != nil {
		return nil, err
	}
	edgeValues, err := options.prepareValues(g)
	if err != nil {
		return nil, err
	}
	options.fillDefaults()
	f := &fitter{graph: edgeValues.Graph, values: edgeValues, options: options, started: started}
	f.schedule = newSchedule(f.graph, options.Schedule)
	all, err := f.runChains(ctx)
	if err != nil {
		return nil, err
	}
	result, err := f.summarise(ctx, all)
	if err != nil {
		return nil, err
	}
	result.Given = g
	if options.Progress != nil {
		options.Progress(Progress{Stage: "refine", Done: 1, Blocks: result.Blocks})
	}
	return result, ctx.Err()
}

type fitter struct {
	graph    *graph.Graph
	values   *values.Fit
	options  Options
	schedule vrsgd.Schedule
	started  time.Time
	done     float64
	cutShort bool
}

// runChains returns the chains, the one with the shortest description first.
func (f *fitter) runChains(ctx context.Context) ([]*chains.Chain, error) {
	var all []*chains.Chain
	for number := 0; number < f.options.Chains && !f.cutShort; number++ {
		c, err := f.runChain(ctx, number)
		if err != nil {
			return nil, err
		}
		f.cutShort = c.Found.CutShort || c.CutShort
		if number > 0 && f.cutShort {
			break // it would only blur the chains that finished
		}
		all = append(all, c)
		if c.Found.DescriptionLength < all[0].Found.DescriptionLength {
			all[0], all[number] = c, all[0]
		}
	}
	return all, nil
}

func (f *fitter) runChain(ctx context.Context, number int) (*chains.Chain, error) {
	settings, err := f.searchSettings(number)
	if err != nil {
		return nil, err
	}
	model := membership.Model{Structure: f.options.Structure, Nested: f.options.Nested}
	found, err := f.values.Search(ctx, model, settings)
	if err != nil {
		return nil, err
	}
	model.Values, settings.Progress = found.Values, nil
	start, err := membership.FindFaint(ctx, f.graph, model, found, settings)
	if err != nil {
		return nil, err
	}
	if start != nil && model.Values == nil {
		if found, err = f.searchFromFaint(ctx, model, settings, found, start); err != nil {
			return nil, err
		}
	}
	c := &chains.Chain{Found: found, Faint: start != nil && start.Count >= found.Count}
	if !c.Faint {
		start = &found.Partition
	}
	c.Run, err = estimator.Estimate(ctx, f.graph, model, *start, estimator.Settings{
		SamplerSettings: membership.SamplerSettings{Pinned: settings.Pinned, Seed: settings.Seed, Threads: settings.Threads},
		Schedule:        f.schedule, Length: estimator.LengthFor(f.graph, start.Count, f.options.Effort, c.Faint), Deadline: f.deadline(1),
		Progress: func(stage string, done float64) {
			f.report(number, stage, searchShare+(1-searchShare)*done, start.Count)
		},
	})
	return c, err
}

// searchFromFaint searches again from faint blocks, which may shorten the
// description although no split from fewer blocks does. It returns the shorter.
func (f *fitter) searchFromFaint(ctx context.Context, model membership.Model, settings membership.Settings,
	first *membership.Found, start *membership.Partition,
) (*membership.Found, error) {
	settings.Start = start.Blocks
	second, err := membership.Search(ctx, f.graph, model, settings)
	if err != nil {
		return nil, err
	}
	if second.DescriptionLength >= first.DescriptionLength || second.Count > start.Count {
		return first, nil
	}
	second.Steps = append(first.Steps, second.Steps...)
	return second, nil
}

func (f *fitter) searchSettings(number int) (membership.Settings, error) {
	o, cycles := &f.options, 0.0
	settings := membership.Settings{
		Blocks: o.Blocks, SideBlocks: o.SideBlocks, Effort: o.Effort, Seed: o.Seed, Threads: o.Threads, Deadline: f.deadline(searchShare),
		Progress: func(blocks int) {
			cycles++ // their number is not known beforehand
			f.report(number, "search", searchShare*(1-math.Pow(0.88, cycles)), blocks)
		},
	}
	if number > 0 {
		settings.Seed = uint64(random.Stream(o.Seed).Fork(uint64(number)))
	}
	var err error
	settings.Start, settings.Pinned, err = startingBlocks(f.graph, f.options)
	return settings, err
}

// deadline returns the time at which a share of the time limit is used, or zero without a limit.
func (f *fitter) deadline(share float64) time.Time {
	if f.options.TimeLimit == 0 {
		return time.Time{}
	}
	return f.started.Add(time.Duration(share * float64(min(f.options.TimeLimit, math.MaxInt64/2))))
}

func (f *fitter) report(chain int, stage string, done float64, blocks int) {
	if f.options.Progress != nil {
		f.done = max(f.done, (float64(chain)+done)/float64(f.options.Chains))
		f.options.Progress(Progress{Stage: stage, Done: f.done, Blocks: blocks})
	}
}

// summarise pools the chains into a result.
func (f *fitter) summarise(ctx context.Context, all []*chains.Chain) (*Result, error) {
	threads := parallel.NewPool(f.options.Threads)
	defer threads.Close()
	best, pooled := all[0], chains.Pool(f.graph, all, f.options.numberClaims, threads)
	report := pooled.Posterior.Report(f.graph, membership.Model{Structure: f.options.Structure, Values: best.Found.Values}, threads)
	result := &Result{
		Graph: f.graph, Options: f.options, Blocks: best.Blocks(), Block: pooled.Block, Memberships: pooled.Memberships,
		Partition: pooled.Partition.Blocks, Parents: pooled.Partition.Parents, DescriptionLength: best.Found.DescriptionLength,
		Pairs: report.Pairs, Spread: report.Spread, Shares: report.Shares, Draws: pooled.Draws, Agreement: pooled.Agreement,
		Search: best.Found.Steps, GradientNorms: best.GradientNorms, Schedule: describeSchedule(f.graph, f.options.Schedule, f.schedule),
	}
	f.judge(result, all)
	found, err := f.values.Finish(ctx, report, result.Draws)
	if err != nil {
		return nil, err
	}
	result.Values, result.Coefficients, result.Converged = found.Model, found.Coefficients, result.Converged && !found.Diverged
	result.Notes = slices.Concat(result.Notes, renumberedPins(f.options.Fixed, result.Block), found.Notes)
	return result, nil
}

// judge sets the flags that say how far a result can be trusted, with a note for each doubt.
func (f *fitter) judge(result *Result, all []*chains.Chain) {
	note := func(format string, args ...any) { result.Notes = append(result.Notes, fmt.Sprintf(format, args...)) }
	arrived, steady := true, true
	for _, c := range all {
		arrived, steady = arrived && c.Arrived, steady && c.Steady
	}
	result.Converged, result.CutShort = arrived && steady, f.cutShort
	switch {
	case len(all) < f.options.Chains:
		note("The time limit left room for %d of the %d chains.", len(all), f.options.Chains)
	case f.cutShort:
	case !arrived && f.options.Schedule == PaperSchedule:
		note("The paper's schedule stalled short of the optimum, as it does where degrees are uneven; the default schedule is made for such graphs.")
	case !result.Converged:
		note("The estimates were still drifting when the run ended, so the intervals may be too narrow; more effort lengthens the run.")
	}
	if best := all[0]; best.Blocks() > best.Found.Count {
		note("The blocks are faint: the shortest description has %d, but the evidence summed over memberships shows %d.", best.Found.Count, best.Blocks())
	}
	if empty := result.Blocks - len(bulk.Renumber(slices.Clone(result.Block))); empty > 0 {
		note("%d of the %d blocks are no node's most probable block; the graph may not support so many.", empty, result.Blocks)
	}
}
