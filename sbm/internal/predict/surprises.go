package predict

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/netfit/netfit/graph"
)

// SurprisingEdge is an edge that the fit did not expect.
type SurprisingEdge struct {
	Source string `json:"source"`
	Target string `json:"target"`
	// Layer and Window are those of a fit that has any.
	Layer       string  `json:"layer,omitempty"`
	Window      *int    `json:"window,omitempty"`
	Probability float64 `json:"probability"`
	// Value and Expected are the edge's value and the fit's, as text; they are empty without values.
	Value    string `json:"value,omitempty"`
	Expected string `json:"expected_value,omitempty"`
	// Surprise is minus the log probability of the edge with its value, in nats.
	Surprise float64 `json:"surprise"`
}

// SurprisingEdges lists the n edges of a graph that the fit expects least.
func (p *Predictor) SurprisingEdges(ctx context.Context, g *graph.Graph, n int) ([]SurprisingEdge, error) {
	parts, err := p.Split(g)
	if err != nil {
		return nil, err
	}
	all := []SurprisingEdge{}
	for layer, part := range p.Parts(ctx) {
		own, err := part.surprisingEdges(ctx, parts[layer], n)
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(own) && p.Layers != nil; i++ {
			if own[i].Layer = p.Layers.Keys[layer].Name; p.Graph.Windows() != nil {
				own[i].Window = new(p.Layers.Keys[layer].Window)
			}
		}
		all = append(all, own...)
	}
	slices.SortStableFunc(all, func(a, b SurprisingEdge) int { return cmp.Compare(b.Surprise, a.Surprise) })
	return all[:min(n, len(all))], nil
}

func (p *Predictor) surprisingEdges(ctx context.Context, g *graph.Graph, n int) ([]SurprisingEdge, error) {
	values, offsets, err := p.observed(g)
	if err != nil {
		return nil, err
	}
	edges := g.EdgeList().Edges
	probabilities := p.probabilities(ctx, edges, offsets)
	var surprises []float64
	if values == nil {
		surprises = make([]float64, len(edges))
	} else {
		surprises = p.valueSurprises(ctx, edges, values, offsets)
	}
	for i, probability := range probabilities {
		if !p.PairsGiven {
			surprises[i] += surpriseOf(probability)
		}
	}
	var surprising []SurprisingEdge
	for _, i := range highest(surprises, min(n, len(edges))) {
		edge := SurprisingEdge{Source: g.Name(int(edges[i].From)), Target: g.Name(int(edges[i].To)), Probability: probabilities[i], Surprise: surprises[i]}
		if values != nil {
			edge.Value = valueText(g.Values().Numbers[i], g.Values().Levels)
			edge.Expected = valueText(p.expectedValues(ctx, edges[i:i+1], linearOffsets{offsets.at(i)})[0], p.Values.Labels())
		}
		surprising = append(surprising, edge)
	}
	return surprising, nil
}

func valueText(value float64, labels []string) string {
	switch {
	case math.IsNaN(value):
		return ""
	case labels != nil:
		return labels[int(value)]
	}
	return strconv.FormatFloat(value, 'g', 6, 64)
}
