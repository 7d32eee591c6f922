package sbm

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/sbm/internal/predict"
)

// HoldoutScore says how well a model predicts the Edges that were withheld from
// it: the AUC, LogLoss and ValueLogLoss, each nil where it does not apply.
type HoldoutScore = predict.HoldoutScore

// CheckHoldout reports, before any fit, why a share of a graph's edges cannot be held out.
func CheckHoldout(g *graph.Graph, share float64) error {
	_, err := splitEdges(g, share, new(random.Stream))
	return err
}

func splitEdges(g *graph.Graph, share float64, stream *random.Stream) (predict.EdgeSplit, error) {
	if !(share > 0 && share < 1) {
		return predict.EdgeSplit{}, errors.New("the share to hold out must lie between 0 and 1")
	}
	split := predict.SplitEdges(g, share, stream)
	if len(split.Pairs) == 0 {
		return split, errors.New("no edge can be held out without leaving a node with none")
	}
	return split, nil
}

// Holdout fits the result's model afresh without a random share of the joined
// pairs, and scores its predictions of them. It never withholds a loop or a
// node's last neighbour. The cost is that of a fit, and the options' time limit holds for it anew.
func (r *Result) Holdout(ctx context.Context, share float64) (*HoldoutScore, error) {
	started, stream := time.Now(), random.Stream(r.Options.Seed)
	split, err := splitEdges(r.Graph, share, &stream)
	if err != nil {
		return nil, err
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
	return withPredictor(training, options.Threads, func(p *predict.Predictor) (*HoldoutScore, error) {
		limited, cancel := ctx, func() {}
		if options.TimeLimit > 0 {
			limited, cancel = context.WithDeadline(ctx, started.Add(options.TimeLimit))
		}
		defer cancel()
		// Past the limit, the fitted blocks predict alone.
		late := training.drawFurther(limited, p, PredictOptions{})
		if late != nil && (ctx.Err() != nil || limited.Err() == nil) {
			return nil, late
		}
		score, err := p.ScoreHoldout(ctx, r.Graph, split, &stream)
		if err == nil {
			score.CutShort = training.CutShort || late != nil
		}
		return score, err
	})
}
