package sbm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/sbm/internal/fitted"
	"github.com/netfit/netfit/sbm/internal/predict"
)

// PredictOptions configure a prediction. The zero value is a good default.
type PredictOptions struct {
	// Covariates holds the pairs' covariates, matched to the fit's by name.
	// Without them, values are those expected at average covariates.
	Covariates []graph.Column
	// Layers and Windows hold the pairs' layers, matched to the fit's by name, and the numbers of their
	// windows. Without one, a fit that has them gives the chance of an edge in any layer, or at any time.
	Layers, Windows *graph.Column
	// Effort scales the sampling done for the prediction; 0 means the fit's
	// effort times its number of chains.
	Effort float64
	// BlocksOnly predicts from the fitted blocks alone, without finer blocks or
	// shared neighbours. A fit with a given number of blocks always does.
	BlocksOnly bool
	// Threads limits the cores used; 0 uses all. It never changes the result.
	Threads int
}

type (
	// Predictions holds the Probabilities of an edge that a fit gives some Pairs of nodes,
	// and with a model of values the Values expected, which index Labels where they are text.
	Predictions = predict.Predictions
	// Assignment holds the new Nodes of a Graph, each with its Block and Memberships.
	Assignment = predict.Assignment
	// UnknownNodeError reports a Name that the fitted graph does not have, and its Line.
	UnknownNodeError = fitted.UnknownNodeError
)

// MaxMissingEdges is the most pairs that MissingEdges lists.
const MaxMissingEdges = 10_000_000

// withPredictor prepares a predictor from the fit alone, for the length of one call.
func withPredictor[T any](r *Result, threads int, use func(*predict.Predictor) (*T, error)) (*T, error) {
	m, err := r.fittedModel()
	if err != nil {
		return nil, err
	}
	pool := parallel.NewPool(threads)
	defer pool.Close()
	return use(predict.New(m, pool))
}

// withFullPredictor adds what the options ask for beyond the fit.
func withFullPredictor[T any](ctx context.Context, r *Result, options PredictOptions, use func(*predict.Predictor) (*T, error)) (*T, error) {
	if !(options.Effort >= 0) || math.IsInf(options.Effort, 0) {
		return nil, errors.New("the effort must be a positive number")
	}
	return withPredictor(r, options.Threads, func(p *predict.Predictor) (*T, error) {
		if err := r.drawFurther(ctx, p, options); err != nil {
			return nil, err
		}
		return use(p)
	})
}

func (r *Result) drawFurther(ctx context.Context, p *predict.Predictor, options PredictOptions) error {
	finer := !options.BlocksOnly && !r.Options.ImposesBlocks() && r.Options.MaxBlocks == 0
	return p.DrawFurther(ctx, finer, cmp.Or(options.Effort, r.Options.Effort*float64(max(1, r.Options.Chains))))
}

// Predict gives each pair's edge probability and expected value, averaged over
// the posterior of the memberships. Unless told otherwise, the probability also
// draws on structure too fine for the fit to report: parts of blocks, and shared
// neighbours where the graph shows that they matter. A pair's answer does not
// depend on the other pairs.
//
// Each call first prepares the model, at a cost of about a tenth of a second or
// a few passes over the edges, so ask about many pairs at once.
func (r *Result) Predict(ctx context.Context, pairs []graph.Edge, options PredictOptions) (*Predictions, error) {
	for i, pair := range pairs {
		if min(pair.From, pair.To) < 0 || int(max(pair.From, pair.To)) >= r.Graph.NodeCount() {
			return nil, fmt.Errorf("pair %d has an end that is not a node of the fitted graph", i)
		}
	}
	return withFullPredictor(ctx, r, options, func(p *predict.Predictor) (*Predictions, error) {
		if p.Layers != nil {
			return p.PredictInLayers(ctx, graph.EdgeList{Edges: pairs, Covariates: options.Covariates, Layers: options.Layers, Windows: options.Windows})
		}
		return p.Predict(ctx, pairs, options.Covariates)
	})
}

// MissingEdges returns the n likeliest pairs of distinct nodes that the fitted
// graph does not join, likeliest first, or all of them if there are fewer. Under
// the structure None they are the unlisted pairs with the highest expected value.
// With layers or windows, each is a pair that one of those lacks.
//
// It does not visit all pairs: each draw of the blocks proposes its best ones
// in order, as do shared neighbours, and those are scored as by [Result.Predict].
func (r *Result) MissingEdges(ctx context.Context, n int, options PredictOptions) (*Predictions, error) {
	if n < 1 || n > MaxMissingEdges {
		return nil, errors.New("the number of missing edges must be from 1 to 10,000,000")
	}
	return withFullPredictor(ctx, r, options, func(p *predict.Predictor) (*Predictions, error) { return p.Missing(ctx, n) })
}

// Locate returns a list's pairs, in their order, as nodes of the fitted graph.
// The error for a name that it lacks is an [*UnknownNodeError].
func (r *Result) Locate(list graph.EdgeList) ([]graph.Edge, error) {
	return (&fitted.Model{Graph: r.Graph}).Locate(list)
}

// AssignOptions configure [Result.Assign]. The zero value is a good default.
type AssignOptions struct {
	// Features, unless nil, holds those of the nodes of the graph that is given.
	Features *graph.Features
	// Threads limits the cores used; 0 uses all. It never changes the result.
	Threads int
}

// Assign places the nodes of g that the fitted graph lacks, from their edges,
// values and attributes, and leaves the fit as it is. Nodes are matched by name. Edges between
// new nodes count too; loops and edges between fitted nodes do not.
//
// The cost is the new nodes' edges times the number of blocks.
func (r *Result) Assign(ctx context.Context, g *graph.Graph, options AssignOptions) (*Assignment, error) {
	if g == nil {
		return nil, errors.New("there are no edges to assign nodes from")
	}
	return withPredictor(r, options.Threads, func(p *predict.Predictor) (*Assignment, error) { return p.Assign(ctx, g, options.Features) })
}
