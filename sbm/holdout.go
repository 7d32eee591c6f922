package sbm

import (
	"context"
	"errors"
	"fmt"

	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/sbm/internal/predict"
)

// HoldoutScore says how well a model predicts the Edges that were withheld from
// it: the AUC, LogLoss and ValueLogLoss, each nil where it does not apply.
type HoldoutScore = predict.HoldoutScore

// Holdout fits the result's model afresh without a random share of the joined
// pairs, and scores its predictions of them. It never withholds a loop or a
// node's last neighbour. The cost is that of a fit.
func (r *Result) Holdout(ctx context.Context, share float64) (*HoldoutScore, error) {
	if !(share > 0 && share < 1) {
		return nil, errors.New("the share to hold out must lie between 0 and 1")
	}
	stream := random.Stream(r.Options.Seed)
	split := predict.SplitEdges(r.Graph, share, &stream)
	if len(split.Pairs) == 0 {
		return nil, errors.New("no edge can be held out without leaving a node with none")
	}
	options := r.Options
	options.Progress, options.Values = nil, NoValues // a constant column is gone, whatever family was named
	if r.Values != nil {
		options.Values = r.Values.Family
	}
	training, err := Fit(ctx, r.Graph.Filter(func(edge int) bool { return !split.Withheld[edge] }), options)
	if err != nil {
		return nil, fmt.Errorf("fitting without the held-out edges: %w", err)
	}
	return withFullPredictor(ctx, training, PredictOptions{Threads: options.Threads}, func(p *predict.Predictor) (*HoldoutScore, error) {
		return p.ScoreHoldout(ctx, r.Graph, split, &stream)
	})
}
