package sbm

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm/internal/attributes"
	"github.com/netfit/netfit/sbm/internal/chains"
	"github.com/netfit/netfit/sbm/internal/estimator"
	"github.com/netfit/netfit/sbm/internal/layers"
	"github.com/netfit/netfit/sbm/internal/values"
	"github.com/netfit/netfit/vrsgd"
)

// searchShare is the search's rough part of a fit's time, and its part of a time limit.
const searchShare = 0.8

// Fit fits a block model to a graph, in two stages. Searches from several starts find
// the number of blocks and the partition with the shortest description. Variance-reduced
// stochastic descent then estimates the parameters with the memberships as
// latent variables, and its draws and the other starts give the probabilities and the intervals.
//
// The cost is about linear in the edges. The result depends on the graph and
// the options alone, not on the number of threads, unless a time limit ends it.
func Fit(ctx context.Context, g *graph.Graph, options Options) (*Result, error) {
	return (&fitter{options: options}).run(ctx, g)
}

func (f *fitter) run(ctx context.Context, g *graph.Graph) (result *Result, err error) {
	f.started = time.Now()
	if g == nil || g.EdgeCount() == 0 {
		return nil, errors.New("the graph has no edges")
	}
	options := &f.options
	if err := options.check(g); err != nil {
		return nil, err
	}
	if f.values, err = options.prepareValues(ctx, g, f.inner); err != nil {
		return nil, err
	}
	options.fillDefaults()
	if f.weighed == nil {
		f.attributes, err = attributes.Read(g, options.Attributes, options.Features)
	} else {
		f.attributes, err = attributes.Restore(g, f.weighed, options.Features)
	}
	if err != nil {
		return nil, err
	}
	if f.graph = f.values.Graph; options.Mixed {
		result, err = f.fitMixed(ctx)
	} else {
		result, err = f.fitLayers(ctx)
	}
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
	graph      *graph.Graph
	values     *values.Fit
	attributes attributes.Set
	// model is that of the best search.
	model membership.Model
	// weighed, unless nil, gives the attributes the parts that they had in a fit that this one is set beside.
	weighed          []AttributeUse
	weighingCutShort bool
	options          Options
	// saved holds any chains that take the place of searches.
	saved []chains.Saved
	// lengthOnly says that the fit may end with the search: only the model, the number of blocks and the length will be read.
	lengthOnly bool
	// inner marks a step of another fit, which needs no advice and must keep its graph.
	inner    bool
	schedule vrsgd.Schedule
	started  time.Time
	done     float64
	// These are nil without layers or windows.
	keys   []layers.Key
	copies *layers.Copies
}

func (f *fitter) fit(ctx context.Context) (*Result, error) {
	settings, err := f.searchSettings()
	if err != nil {
		return nil, err
	}
	m := membership.Model{Structure: f.options.Structure, Nested: f.options.Nested}.Prepared(f.graph)
	if err := f.weighAttributes(ctx); err != nil {
		return nil, err
	}
	m.Attributes = f.attributeModel()
	search := chains.Search{Graph: f.graph, Model: m, Values: f.values, Searcher: f.searcher(), Settings: settings, Chains: f.options.Chains, Saved: f.saved}
	searched, err := search.Run(ctx)
	if err != nil {
		return nil, err
	}
	if best := searched.Best; f.options.Values == AutoValues && !best.Values.SuitsLayers(best.Blocks, best.Count) {
		return nil, errUnlikeValues
	}
	f.graph = searched.Best.Values.Graph // counts may have become repeated edges
	f.schedule = newSchedule(f.graph, f.options.Schedule)
	m.Values, settings.Progress = searched.Best.Found.Values, nil
	f.model = m
	e := &chains.Estimated{Graph: f.graph, Model: m, Found: searched.Best.Found, Pinned: settings.Pinned, Claims: f.options.numberClaims}
	faint, err := f.findFaint(ctx, e, settings)
	if faint != nil && !f.lengthOnly {
		err = search.Refit(ctx, faint, searched)
	}
	if err != nil {
		return nil, err
	}
	start := e.Found.Partition
	if faint != nil {
		start = faint.Partition
	}
	e.Others = searched.Others
	searched.CutShort = searched.CutShort || e.Found.CutShort || f.weighingCutShort
	if f.lengthOnly {
		_, p := f.onNodes(start)
		return &Result{
			Graph: f.graph, Options: f.options, Blocks: start.Count, DescriptionLength: e.Found.DescriptionLength, CutShort: searched.CutShort,
			Values: searched.Best.Values.Chosen(), Attributes: f.attributes.Uses(p),
		}, nil
	}
	settings.Deadline = f.deadline(1)
	awaitLadders := e.StartLadders(ctx, start, settings)
	e.Run, err = estimator.Estimate(ctx, f.graph, m, start, estimator.Settings{
		SamplerSettings: membership.SamplerSettings{Pinned: settings.Pinned, Seed: settings.Seed, Threads: settings.Threads},
		Schedule:        f.schedule, Length: estimator.LengthFor(f.graph, start.Count, f.options.Effort, e.Faint), Deadline: settings.Deadline,
		Progress: func(stage string, done float64) { f.report(stage, searchShare+(1-searchShare)*done, start.Count) },
	})
	if err = cmp.Or(err, awaitLadders()); err != nil {
		return nil, err
	}
	return f.summarise(ctx, searched, e, settings)
}

func (f *fitter) searchSettings() (settings membership.Settings, err error) {
	o, cycles := &f.options, 0.0
	settings = membership.Settings{
		Blocks: o.Blocks, MinBlocks: o.MinBlocks, MaxBlocks: o.MaxBlocks, SideBlocks: o.SideBlocks,
		Effort: o.Effort, Seed: o.searchSeed(), Threads: o.Threads, Deadline: f.deadline(searchShare),
		Progress: func(blocks int) {
			cycles++ // their number is not known beforehand
			f.report("search", searchShare*(1-math.Pow(0.88, cycles/float64(cmp.Or(o.Chains, 2)))), blocks)
		},
	}
	settings.Start, settings.Pinned, err = startingBlocks(f.graph, f.options)
	return settings, err
}

// findFaint returns the faint blocks, or nil. It searches again from them, since
// they may shorten the description although no split from fewer blocks does.
func (f *fitter) findFaint(ctx context.Context, e *chains.Estimated, settings membership.Settings) (*membership.Faint, error) {
	faint, err := membership.FindFaint(ctx, f.graph, e.Model, e.Found, settings)
	if faint == nil {
		return nil, err
	}
	if e.Model.Values == nil {
		settings.Start = faint.Blocks
		again, err := membership.Search(ctx, f.graph, e.Model, settings)
		if err != nil {
			return nil, err
		}
		if again.DescriptionLength < e.Found.DescriptionLength && again.Count <= faint.Count {
			again.Steps = slices.Concat(e.Found.Steps, again.Steps)
			e.Found = again
		}
	}
	e.Faint, e.KeepEmpty = true, !f.options.ImposesBlocks() && f.options.MinBlocks == 0
	return faint, nil
}

// deadline returns the time at which a share of the time limit is used, or zero without a limit.
func (f *fitter) deadline(share float64) time.Time {
	if f.options.TimeLimit == 0 {
		return time.Time{}
	}
	return f.started.Add(time.Duration(share * float64(min(f.options.TimeLimit, math.MaxInt64/2))))
}

func (f *fitter) report(stage string, done float64, blocks int) {
	if f.options.Progress != nil {
		f.done = max(f.done, done)
		f.options.Progress(Progress{Stage: stage, Done: f.done, Blocks: blocks})
	}
}
