package values

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/rewired"
	"github.com/netfit/netfit/membership"
)

// mostAutomaticRepeats is the highest mean count that is tried as repeated edges, whose cost follows their number.
const mostAutomaticRepeats = 20

// checkMultiplicities says why the values cannot be read as numbers of repeated edges.
func (v *Fit) checkMultiplicities() error {
	values := v.Graph.Values()
	if len(v.Graph.Covariates()) > 0 {
		return errors.New("covariates explain edge values, and multiplicities leave none")
	}
	if edge := slices.IndexFunc(values.Numbers, func(x float64) bool { return x < 1 || x != math.Trunc(x) || values.Levels != nil }); edge >= 0 {
		return fmt.Errorf("%s: a multiplicity must be a whole number above 0", locate(v.Graph, edge))
	}
	if edges := floats.Sum(values.Numbers); edges > graph.MaxEdges {
		return fmt.Errorf("the multiplicities add up to %.3g edges, past the limit of %d", edges, graph.MaxEdges)
	}
	return nil
}

// Repeated returns a graph with each edge as often as its value says, and no values.
func Repeated(ctx context.Context, g *graph.Graph, threads int) (*graph.Graph, error) {
	if g.Values() == nil {
		return g, nil
	}
	if err := (&Fit{Graph: g}).checkMultiplicities(); err != nil {
		return nil, err
	}
	list := g.WithoutValues().EdgeList()
	rows := make([]int32, 0, int(floats.Sum(g.Values().Numbers)))
	for edge, count := range g.Values().Numbers {
		for range int(count) {
			rows = append(rows, int32(edge))
		}
	}
	list.Edges, list.Lines = bulk.Pick(bulk.Runner{}, list.Edges, rows), nil
	list.Layers, list.Windows = list.Layers.Pick(rows), list.Windows.Pick(rows)
	return graph.Build(ctx, list, threads)
}

// rivalMultiplicities returns the graph of repeated edges with a partition's description length in it,
// and how far that leads the given length under the values. The lead is 0 if counts are no candidate.
func (v *Fit) rivalMultiplicities(ctx context.Context, m membership.Model, p membership.Partition, valued float64, threads int) (repeated *graph.Graph, length, lead float64, err error) {
	if !v.multiplicities || floats.Sum(v.column.Values()) > mostAutomaticRepeats*float64(v.column.Known()) || v.checkMultiplicities() != nil {
		return nil, 0, 0, nil //nolint:nilerr // values that are no multiplicities are no fault here
	}
	if repeated, err = Repeated(ctx, v.Graph, threads); err != nil {
		return nil, 0, 0, err
	}
	m.Values = nil
	if length, err = membership.DescriptionLength(repeated, m, p); err != nil || length >= valued {
		return nil, 0, 0, err
	}
	// Beside values, the wiring's code is spent on repeats that never come, which is no merit of multiplicities.
	simple, weighed := rewired.Saving(ctx, v.Graph, p)
	if loopless, both := rewired.Saving(ctx, repeated, p); weighed && both {
		valued -= simple - loopless
	}
	return repeated, length, valued - length, ctx.Err()
}

// adoptMultiplicities goes on with the graph of repeated edges, whose description is shorter by a margin.
func (v *Fit) adoptMultiplicities(repeated *graph.Graph, margin float64) {
	if v.chosen != nil {
		v.runnerUp = &choice{name: v.chosen.name, length: margin}
	}
	v.Graph, v.column, v.chosen, v.chance = repeated, nil, &choice{name: Multiplicities}, ""
}
