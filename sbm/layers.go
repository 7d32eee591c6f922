package sbm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm/internal/fitted"
	"github.com/netfit/netfit/sbm/internal/layers"
	"github.com/netfit/netfit/sbm/internal/values"
)

// MaxLayers is the most layers, or windows with edges, or pairs of the two, that a graph may have.
const MaxLayers = layers.MaxLayers

// maxLayerRates bounds layers × blocks² where the blocks are imposed, since the time of a sweep grows with it.
const maxLayerRates = 1 << 30

// Layering describes the layers of a fit, or its windows, or each layer in each window.
type Layering struct {
	Layers []Layer
	// Likeness is the p-value of their all having the same affinities, given the blocks.
	Likeness float64
}

// Layer is one set of edges with its own rates and degrees.
type Layer struct {
	// Name is empty where the graph has only windows, and Window is 0 where it has none.
	Name   string
	Window int
	// Saving is how many nats shorter the layer's description, of its wiring and of any values, is with the blocks than without.
	Saving float64
	// Pairs holds the affinities of those blocks that have edges in the layer.
	Pairs []Pair
}

// Carries reports whether the layer follows the blocks by more than chance.
func (l *Layer) Carries() bool { return l.Saving > model.LeastSaving }

// checkLayers reports what cannot be fitted to a graph with layers or windows.
func (o *Options) checkLayers() error {
	if o.Mixed {
		return errors.New("mixed membership cannot be fitted together with layers or windows")
	}
	return o.Structure.CheckLayers()
}

// listLayers prepares the fitter for a graph with layers or windows.
func (f *fitter) listLayers(keys []layers.Key) error {
	o := &f.options
	blocks := max(o.Blocks, o.MinBlocks, o.SideBlocks[0]+o.SideBlocks[1])
	for _, given := range [][]int32{o.Init, o.Fixed} {
		blocks = max(blocks, len(slices.Compact(slices.Sorted(slices.Values(given)))))
	}
	if f.keys = keys; blocks*blocks > maxLayerRates/len(keys) {
		return fmt.Errorf("%d blocks in %d layers or windows are past the limit of %d rates", blocks, len(keys), maxLayerRates)
	}
	return nil
}

func (f *fitter) describeLayers(m model.Model, result *Result, report *model.Report) (*Layering, error) {
	if f.keys == nil {
		return nil, nil //nolint:nilnil // there is nothing to describe
	}
	savings, err := model.LayerSavings(f.graph, m, result.Partition)
	if err != nil {
		return nil, err
	}
	// A draw, since the likeliest blocks exaggerate whatever placed the doubtful nodes.
	layering := &Layering{Likeness: layers.Likeness(f.graph, len(f.keys), bulk.Converted[int32](result.Draws[0]), result.Blocks)}
	for i, key := range f.keys {
		layering.Layers = append(layering.Layers, Layer{key.Name, key.Window, savings[i], report.Layers[i]})
	}
	return layering, nil
}

// errUnlikeValues ends a fit early, for fitLayers to start another.
var errUnlikeValues = errors.New("no one family suits the values of all layers")

// fitLayers is fit for a graph that may have layers or windows. It sets values aside that no one family suits, unless that was named.
func (f *fitter) fitLayers(ctx context.Context) (*Result, error) {
	bare := *f
	result, err := f.fitWithAnyValues(ctx)
	if !errors.Is(err, errUnlikeValues) {
		return result, err
	}
	bare.options.Values, bare.options.L1, bare.options.AutoL1, bare.done = NoValues, 0, false, f.done
	if bare.values, err = bare.options.prepareValues(ctx, bare.graph.WithoutValues(), f.inner); err != nil {
		return nil, err
	}
	bare.graph = bare.values.Graph
	if result, err = bare.fitWithAnyValues(ctx); err == nil {
		result.Notes = append(result.Notes, "The values were set aside: they are spread far more widely in some layers or windows than in others, "+
			"and blocks would form to fit that noise. Rescale each one's values to use them, or name a family.")
	}
	return result, err
}

func (f *fitter) fitWithAnyValues(ctx context.Context) (*Result, error) {
	if f.graph.Windows() != nil {
		return f.fitTimeline(ctx)
	}
	if f.graph.Layers() != nil {
		keys, _, err := layers.KeysOf(f.graph)
		if err != nil {
			return nil, err
		}
		if err := f.listLayers(keys); err != nil {
			return nil, err
		}
	}
	return f.fit(ctx)
}

func (f *fitter) searcher() values.Searcher {
	switch {
	case f.copies != nil:
		return func(ctx context.Context, _ *graph.Graph, m model.Model, settings membership.Settings) (*membership.Found, error) {
			return f.copies.Search(ctx, m, settings)
		}
	case f.keys != nil:
		return layers.Search
	}
	return membership.Search
}

// fittedLayers returns nil without layers or windows.
func (r *Result) fittedLayers(pooled *fitted.Model) *fitted.Layers {
	if r.Layering == nil {
		return nil
	}
	y := new(fitted.Layers)
	for _, layer := range r.Layering.Layers {
		y.Keys = append(y.Keys, layers.Key{Name: layer.Name, Window: layer.Window})
	}
	rows, _ := y.Rows(r.Graph.EdgeCount(), r.Graph.Layers(), r.Graph.Windows()) // the keys came from these
	y.Model = func(layer int) *fitted.Model {
		own := *pooled
		own.Layers, own.Graph, own.Pairs = nil, r.Graph.Pick(rows[layer]).WithoutLayers(), r.Layering.Layers[layer].Pairs
		own.Values, _ = values.NewDistribution(r.Values, own.Pairs, r.Activities, r.Blocks, r.Graph.Directed()) // as for the pooled pairs
		if r.Timeline != nil {
			own.Memberships = r.Timeline.At(y.Keys[layer].Window)
			own.Block, own.Draws = own.Memberships.Likeliest(), nil
			own.Sizes = (&Result{Blocks: r.Blocks, Block: own.Block}).Sizes()
		}
		return &own
	}
	return y
}
