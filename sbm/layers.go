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
	"github.com/netfit/netfit/sbm/internal/layers"
)

// MaxLayers is the most layers, or windows with edges, or pairs of the two, that a graph may have.
const MaxLayers = layers.MaxLayers

// maxLayerRates bounds layers × blocks² where the blocks are imposed. Chosen ones pay for their rates, and so stay far fewer.
const maxLayerRates = 1 << 24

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
	// Saving is how many nats shorter the layer's description is with the blocks than without.
	Saving float64
	// Pairs holds the affinities of those blocks that have edges in the layer.
	Pairs []Pair
}

// Carries reports whether the layer follows the blocks by more than chance.
func (l *Layer) Carries() bool { return l.Saving > model.LeastSaving }

var errLayered = errors.New("a fit with layers or windows cannot predict, assign, check or simulate; fit the pooled graph for that")

// checkLayers reports what cannot be fitted to a graph with layers or windows.
func (o *Options) checkLayers(g *graph.Graph) error {
	switch {
	case !g.Layered():
		return nil
	case o.Mixed:
		return errors.New("mixed membership cannot be fitted together with layers or windows")
	case g.Values() != nil && o.Values != NoValues || len(g.Covariates()) > 0:
		return errors.New("edge values and covariates cannot be fitted together with layers or windows")
	case len(o.Attributes) > 0 || o.Features != nil:
		return errors.New("attributes and features cannot be fitted together with layers or windows")
	case g.Windows() != nil && g.Bipartite():
		return errors.New("windows of time need a graph with one kind of node; a two-sided graph can have them as layers")
	}
	return model.Model{Structure: o.Structure, Nested: o.Nested}.CheckLayers()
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
	_, savings, err := model.MeasureLayers(f.graph, m, result.Partition)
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

// fitLayers is fit for a graph that may have layers or windows.
func (f *fitter) fitLayers(ctx context.Context) (*Result, error) {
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
		f.search = func(ctx context.Context, m model.Model, settings membership.Settings) (*membership.Found, error) {
			return layers.Search(ctx, f.graph, m, settings)
		}
	}
	return f.fit(ctx)
}
