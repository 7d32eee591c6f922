package sbm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/membership/faint"
	"github.com/netfit/netfit/sbm/estimator"
	"github.com/netfit/netfit/vrsgd"
)

// searchShare is the search's rough part of a fit's time, and its part of a time limit.
const searchShare = 0.8

// Fit fits a block model to a graph, in four stages. A search finds the number
// of blocks and the partition with the shortest description. Variance-reduced
// stochastic descent then estimates the parameters with the memberships as
// latent variables, a refinement on the whole graph averages out its noise and
// measures the uncertainty, and the result gives both with intervals.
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
	values, err := prepareValues(g, &options)
	if err != nil {
		return nil, err
	}
	options.fillDefaults()
	pool := parallel.NewPool(options.Threads)
	defer pool.Close()
	f := &fitter{graph: values.graph, values: values, options: options, pool: pool, started: started}
	f.schedule = newSchedule(f.graph, options.Schedule)
	chains, err := f.runChains(ctx)
	if err != nil {
		return nil, err
	}
	result, likelihood := f.summarise(chains)
	result.Given = g
	result.Notes = append(result.Notes, renumberedPins(options.Fixed, result.Block)...)
	if err := values.finish(ctx, result, likelihood); err != nil {
		return nil, err
	}
	if options.Progress != nil {
		options.Progress(Progress{Stage: "refine", Done: 1, Blocks: result.Blocks})
	}
	return result, ctx.Err()
}

type fitter struct {
	graph    *graph.Graph
	values   *valueFit
	options  Options
	pool     *parallel.Pool
	schedule vrsgd.Schedule
	started  time.Time
	done     float64
	cutShort bool
}

// chain is one start, searched and estimated.
type chain struct {
	*estimator.Chain
	found *membership.Found
	// faint says that the sampler began from other blocks than those found.
	faint       bool
	blocks      int
	pairs       []membership.BlockPair
	bernoulli   bool
	memberships Memberships
}

// runChains returns the chains, the one with the shortest description first.
func (f *fitter) runChains(ctx context.Context) ([]*chain, error) {
	var chains []*chain
	for number := 0; number < f.options.Chains && !f.cutShort; number++ {
		c, err := f.runChain(ctx, number)
		if err != nil {
			return nil, err
		}
		f.cutShort = c.found.CutShort || c.CutShort
		if number > 0 && f.cutShort {
			break // it would only blur the chains that finished
		}
		chains = append(chains, c)
		if c.found.DescriptionLength < chains[0].found.DescriptionLength {
			chains[0], chains[number] = c, chains[0]
		}
	}
	return chains, nil
}

func (f *fitter) runChain(ctx context.Context, number int) (*chain, error) {
	settings, err := f.searchSettings(number)
	if err != nil {
		return nil, err
	}
	model := membership.Model{Structure: f.options.Structure, Nested: f.options.Nested}
	found, err := f.values.search(ctx, model, settings)
	if err != nil {
		return nil, err
	}
	model.Values, settings.Progress = found.Values, nil
	start, err := faint.Find(ctx, f.graph, model, found, settings)
	if err != nil {
		return nil, err
	}
	if start != nil && model.Values == nil {
		if found, err = f.searchFromFaint(ctx, model, settings, found, start); err != nil {
			return nil, err
		}
	}
	c := &chain{found: found, faint: start != nil && start.Count >= found.Count}
	if !c.faint {
		start = &found.Partition
	}
	network, err := estimator.New(f.graph, model, *start, membership.SamplerSettings{Pinned: settings.Pinned, Seed: settings.Seed, Pool: f.pool})
	if err != nil {
		return nil, err
	}
	c.Chain, err = network.Run(ctx, estimator.Settings{
		Schedule: f.schedule, Effort: f.options.Effort, Faint: c.faint, Deadline: f.deadline(1),
		Progress: func(stage string, done float64) {
			f.report(number, stage, searchShare+(1-searchShare)*done, start.Count)
		},
	})
	if err != nil {
		return nil, err
	}
	c.blocks, c.pairs, c.bernoulli = start.Count, network.Pairs().Pairs, network.Bernoulli()
	c.memberships = collectMemberships(f.graph.NodeCount(), network.Probabilities)
	return c, ctx.Err()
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
		Blocks: o.Blocks, SideBlocks: o.SideBlocks, Effort: o.Effort, Seed: o.Seed, Pool: f.pool, Deadline: f.deadline(searchShare),
		Progress: func(step membership.Step) {
			cycles++ // their number is not known beforehand
			f.report(number, "search", searchShare*(1-math.Pow(0.88, cycles)), step.Blocks)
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

// judge sets the flags that say how far a result can be trusted, with a note for each doubt.
func (f *fitter) judge(result *Result, chains []*chain) {
	note := func(format string, args ...any) { result.Notes = append(result.Notes, fmt.Sprintf(format, args...)) }
	atFloor, steady := true, true
	for _, c := range chains {
		atFloor, steady = atFloor && c.AtFloor, steady && c.Steady
	}
	result.Converged, result.CutShort = atFloor && steady, f.cutShort
	switch {
	case len(chains) < f.options.Chains:
		note("The time limit left room for %d of the %d chains.", len(chains), f.options.Chains)
	case f.cutShort:
	case !atFloor && f.options.Schedule == PaperSchedule:
		note("The paper's schedule stalled before its noise floor, as it does where degrees are uneven; the default schedule is made for such graphs.")
	case !result.Converged:
		note("The estimates were still drifting when the run ended, so the intervals may be too narrow; more effort lengthens the run.")
	}
	if best := chains[0]; best.blocks > best.found.Count {
		note("The blocks are faint: the shortest description has %d, but the evidence summed over memberships shows %d.", best.found.Count, best.blocks)
	}
	if empty := result.Blocks - len(distinct(result.Block)); empty > 0 {
		note("%d of the %d blocks are no node's most probable block; the graph may not support so many.", empty, result.Blocks)
	}
}

// distinct returns the blocks that are in use, in order of first appearance.
func distinct(blocks []int32) []int32 {
	var used []int32
	var seen [membership.MaxBlocks]bool
	for _, block := range blocks {
		if !seen[block] {
			seen[block], used = true, append(used, block)
		}
	}
	return used
}
