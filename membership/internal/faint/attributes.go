package faint

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/kmeans"
)

// attributeSteps of the power method make a rough axis, which is all that a start needs.
const attributeSteps = 20

// placesByAttributes places the nodes by those patterns in their attributes that neighbours share most.
func (s *selection) placesByAttributes(ctx context.Context, width int) kmeans.Points {
	for len(s.axes) < width {
		s.axes = append(s.axes, s.nextAxis(ctx))
	}
	places := kmeans.Points{Rows: make([]float32, s.graph.nodes*width), Width: width}
	for column, axis := range s.axes[:width] {
		for node, x := range axis {
			places.At(node)[column] = float32(x)
		}
	}
	return places
}

func (s *selection) nextAxis(ctx context.Context) []float64 {
	axis := make([]float64, s.graph.nodes)
	for node := range axis {
		axis[node] = s.stream.Float64() - 0.5
	}
	for step := 0; step < attributeSteps && ctx.Err() == nil; step++ {
		explained := s.model.Attributes.Explain(axis)
		for node := range axis {
			neighbours, sum := s.graph.Of(node), 0.0
			for _, other := range neighbours {
				sum += explained[other]
			}
			axis[node] = explained[node] + sum/math.Sqrt(float64(1+len(neighbours)))
		}
		for _, earlier := range s.axes {
			floats.AddScaled(axis, -floats.Dot(axis, earlier), earlier)
		}
		floats.Scale(1/max(floats.Norm(axis, 2), negligible), axis)
	}
	return axis
}
