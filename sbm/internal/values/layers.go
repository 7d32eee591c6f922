package values

import (
	"math"

	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
)

// SuitsLayers reports whether the family's one dispersion suits all layers, given the blocks.
// Where a layer's values are spread far more widely than the rest, blocks would form to fit its noise.
func (v *Fit) SuitsLayers(blocks []int32, count int) bool {
	const tolerated, standardErrors = 1.4, 3
	if v.column == nil || v.Graph.Layers() == nil {
		return true
	}
	f, dispersed := v.chosen.family.(family.Regression)
	if !dispersed {
		return true
	}
	grouping, prior := counts.GroupEdges(v.Graph, blocks, count), f.Prior()
	weights, totals := make([]float64, len(grouping.Pairs)), make([]float64, len(grouping.Pairs))
	for edge, o := range f.Observations() {
		weights[grouping.Of[edge]] += float64(o.Weight)
		totals[grouping.Of[edge]] += float64(o.Value)
	}
	// Each layer sums its squared Pearson residuals, their squares, and its edges.
	layers := make([][3]float64, len(v.Graph.Layers().Levels))
	var squares, edges float64
	for edge, o := range f.Observations() {
		pair := grouping.Of[edge]
		if gradient, curvature := f.Score(f.Solve(weights[pair]+prior[0], totals[pair]+prior[1]), float64(o.Weight), float64(o.Value)); curvature > 0 {
			square, own := gradient*gradient/curvature, &layers[grouping.Layers[pair]]
			*own = [3]float64{own[0] + square, own[1] + square*square, own[2] + 1}
			squares, edges = squares+square, edges+1
		}
	}
	for _, own := range layers {
		if own[0]-standardErrors*math.Sqrt(own[1]-own[0]*own[0]/own[2]) > tolerated*own[2]*squares/edges {
			return false
		}
	}
	return true
}
