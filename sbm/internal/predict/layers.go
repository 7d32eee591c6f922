package predict

import (
	"context"
	"iter"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
)

// inLayer prepares the predictor of one of the fit's layers. It makes no further
// draws, which would see that layer alone and so forget what the others say of the blocks.
func (p *Predictor) inLayer(ctx context.Context, layer int) *Predictor {
	own := New(p.Layers.Model(layer), p.Pool)
	if own.oneOfLayers = true; p.finer {
		own.closure = own.estimateClosure(ctx)
	}
	return own
}

// Parts yields the predictor of each of the fit's layers, or p itself for a fit without any.
func (p *Predictor) Parts(ctx context.Context) iter.Seq2[int, *Predictor] {
	return func(yield func(int, *Predictor) bool) {
		if p.Layers == nil {
			yield(0, p)
			return
		}
		for layer := 0; layer < len(p.Layers.Keys) && yield(layer, p.inLayer(ctx, layer)); {
			layer++
		}
	}
}

// PredictInLayers answers for each pair in its layer and window. Where those columns are nil, it gives
// the chance of an edge in any, and weighs their values by their chances, or of texts takes the likeliest's.
func (p *Predictor) PredictInLayers(ctx context.Context, list graph.EdgeList) (*Predictions, error) {
	in, err := p.Layers.Rows(len(list.Edges), list.Layers, list.Windows)
	if err != nil {
		return nil, err
	}
	if _, err := p.offsets(list.Covariates, len(list.Edges)); err != nil {
		return nil, err
	}
	all, weights := &Predictions{Pairs: list.Edges, Probabilities: make([]float64, len(list.Edges))}, make([]float64, len(list.Edges))
	if p.Graph.Layers() != nil {
		all.Layers = list.Layers
	}
	if p.Graph.Windows() != nil {
		all.Windows = list.Windows
	}
	if p.Values != nil || p.Counted {
		all.Values = make([]float64, len(list.Edges))
	}
	for layer, rows := range in {
		if len(rows) == 0 {
			continue
		}
		var covariates []graph.Column
		for _, column := range list.Covariates {
			covariates = append(covariates, *column.Pick(rows))
		}
		own, err := p.inLayer(ctx, layer).Predict(ctx, bulk.Pick(bulk.Runner{}, list.Edges, rows), covariates)
		if err != nil {
			return nil, err
		}
		all.include(own, rows, weights)
	}
	return all, nil
}

// include adds one layer's predictions for some rows. weights holds those of the rows' values so far.
func (all *Predictions) include(own *Predictions, rows []int32, weights []float64) {
	all.Labels = own.Labels
	for i, row := range rows {
		chance := own.Probabilities[i]
		all.Probabilities[row] = min(all.Probabilities[row]+chance*(1-all.Probabilities[row]), highestChance)
		switch {
		case own.Values == nil:
		case weights[row] == 0, own.Labels != nil && chance > weights[row]:
			all.Values[row], weights[row] = own.Values[i], chance
		case own.Labels == nil && chance > 0:
			weights[row] += chance
			all.Values[row] += (own.Values[i] - all.Values[row]) * chance / weights[row]
		}
	}
}

// missingInLayers returns the n likeliest edges that the layers lack, each with its layer.
func (p *Predictor) missingInLayers(ctx context.Context, n int) (*Predictions, error) {
	var layerOf []int32
	all, runner := new(Predictions), bulk.Runner{}
	for layer, part := range p.Parts(ctx) {
		own, err := part.Missing(ctx, n)
		if err != nil {
			return nil, err
		}
		for range own.Pairs {
			layerOf = append(layerOf, int32(layer))
		}
		chances := slices.Concat(all.Probabilities, own.Probabilities)
		var best []int32
		for _, row := range highest(chances, n) {
			best = append(best, int32(row))
		}
		all, layerOf = &Predictions{
			Pairs: bulk.Pick(runner, append(all.Pairs, own.Pairs...), best), Probabilities: bulk.Pick(runner, chances, best),
			Values: bulk.Pick(runner, append(all.Values, own.Values...), best), Labels: own.Labels,
		}, bulk.Pick(runner, layerOf, best)
	}
	all.Layers, all.Windows = p.Label(layerOf)
	return all, nil
}

func (p *Predictor) chancesInAnyLayer(ctx context.Context, pairs []graph.Edge) ([]float64, error) {
	if p.Layers == nil {
		return p.probabilities(ctx, pairs, nil), nil
	}
	predictions, err := p.PredictInLayers(ctx, graph.EdgeList{Edges: pairs})
	if err != nil {
		return nil, err
	}
	return predictions.Probabilities, nil
}
