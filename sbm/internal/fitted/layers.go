package fitted

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/sbm/internal/layers"
)

// Layers sees a fit with layers or windows as one fit for each, all on the same nodes.
type Layers struct {
	Keys []layers.Key
	// Model makes one's model, which is not kept, since all together would take layers × nodes.
	Model func(layer int) *Model
}

// Rows returns, for each of the fit's layers, those of so many rows that fall in it. Either column may be nil, for any.
// A window that the fit does not have, such as a later one, counts as the last before it, or else as the first.
func (y *Layers) Rows(rows int, names, windows *graph.Column) ([][]int32, error) {
	byName := map[string][]int{}
	for layer, key := range y.Keys {
		byName[key.Name] = append(byName[key.Name], layer)
	}
	var all [][]int
	for _, own := range byName {
		all = append(all, own)
	}
	for _, column := range []*graph.Column{names, windows} {
		if column != nil && (len(column.Numbers) != rows || slices.ContainsFunc(column.Numbers, math.IsNaN)) {
			return nil, errors.New("the layers, and the windows, must be given for every pair or for none")
		}
	}
	in := make([][]int32, len(y.Keys))
	for row := range int32(rows) {
		named := all
		if names != nil && byName[""] == nil {
			level := int(names.Numbers[row])
			if uint(level) >= uint(len(names.Levels)) {
				return nil, errors.New("each layer must be one of the column's levels")
			}
			if named = [][]int{byName[names.Levels[level]]}; named[0] == nil {
				return nil, fmt.Errorf("the fit has no layer %.60q", names.Levels[level])
			}
		}
		for _, own := range named {
			if windows != nil {
				after, _ := slices.BinarySearchFunc(own, int(windows.Numbers[row])+1, func(layer, window int) int { return y.Keys[layer].Window - window })
				own = own[max(after-1, 0):][:1]
			}
			for _, layer := range own {
				in[layer] = append(in[layer], row)
			}
		}
	}
	return in, nil
}

// Split returns a graph's edges in each of the fit's layers, or the graph itself for a fit without any.
func (r *Model) Split(g *graph.Graph) (parts []*graph.Graph, err error) {
	switch {
	case r.Layers == nil:
		return []*graph.Graph{g}, nil
	case g.EdgeCount() == 0:
	case r.Graph.Layers() != nil && g.Layers() == nil:
		return nil, fmt.Errorf("the edges need their layers, as the fit had them in %.60q", r.Graph.Layers().Name)
	case r.Graph.Windows() != nil && g.Windows() == nil:
		return nil, errors.New("the edges need their times, as the fit had them")
	}
	in, err := r.Layers.Rows(g.EdgeCount(), g.Layers(), g.Windows())
	for _, rows := range in {
		parts = append(parts, g.Pick(rows).WithoutLayers())
	}
	return parts, err
}

// Label returns the columns that say in which of the fit's layers some rows are. Those that the fitted graph lacks are nil.
func (r *Model) Label(layerOf []int32) (names, windows *graph.Column) {
	if fitted := r.Graph.Layers(); fitted != nil {
		names = &graph.Column{Name: fitted.Name, Levels: fitted.Levels}
		levels := make([]float64, len(r.Layers.Keys))
		for layer, key := range r.Layers.Keys {
			levels[layer] = float64(slices.Index(fitted.Levels, key.Name))
		}
		for _, layer := range layerOf {
			names.Numbers = append(names.Numbers, levels[layer])
		}
	}
	if fitted := r.Graph.Windows(); fitted != nil {
		windows = &graph.Column{Name: fitted.Name}
		for _, layer := range layerOf {
			windows.Numbers = append(windows.Numbers, float64(r.Layers.Keys[layer].Window))
		}
	}
	return names, windows
}

// Join undoes Split, for lists that have the same nodes and columns.
func (r *Model) Join(parts []graph.EdgeList) graph.EdgeList {
	whole := parts[0]
	if r.Layers == nil {
		return whole
	}
	var layerOf []int32
	for layer, part := range parts {
		if layerOf = append(layerOf, slices.Repeat([]int32{int32(layer)}, len(part.Edges))...); layer == 0 {
			continue
		}
		if whole.Edges = append(whole.Edges, part.Edges...); part.Values != nil {
			whole.Values.Numbers = append(whole.Values.Numbers, part.Values.Numbers...)
		}
		for i, column := range part.Covariates {
			whole.Covariates[i].Numbers = append(whole.Covariates[i].Numbers, column.Numbers...)
		}
	}
	whole.Layers, whole.Windows = r.Label(layerOf)
	return whole
}
