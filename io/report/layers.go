package report

import (
	"github.com/netfit/netfit/sbm"
)

// maxLayerEstimates bounds the estimates of all layers together.
const maxLayerEstimates = 20_000

// layerColumns describes a layer, a window, or a layer in a window.
type layerColumns struct {
	// Name is empty where the graph has only windows.
	Name    string  `json:"name"`
	Window  int     `json:"window"`
	Edges   int     `json:"edges"`
	Saving  float64 `json:"saving"`
	Carries bool    `json:"carries"`
	// Pairs holds those with most edges, if there is no room for all.
	Pairs pairColumns `json:"pairs"`
}

func listLayers(r *sbm.Result) (layers []layerColumns) {
	if r.Layering == nil {
		return nil
	}
	for _, l := range r.Layering.Layers {
		each, room := rowsPerPair(l.Pairs), maxLayerEstimates/len(r.Layering.Layers)
		room = max(room, each)
		c := layerColumns{Name: clip(l.Name), Window: l.Window, Saving: l.Saving, Carries: l.Carries(), Pairs: listPairs(l.Pairs, room/each, room)}
		for i := 0; i < len(l.Pairs); i += each {
			c.Edges += l.Pairs[i].Edges
		}
		layers = append(layers, c)
	}
	return layers
}

// layerFinder returns a function that gives an edge's place among the fit's layers, or nil if it has none.
func layerFinder(r *sbm.Result) func(edge int) int {
	if r.Layering == nil {
		return nil
	}
	type key struct {
		name   string
		window int
	}
	places := map[key]int{}
	for place, l := range r.Layering.Layers {
		places[key{l.Name, l.Window}] = place
	}
	names, windows := r.Graph.Layers(), r.Graph.Windows()
	return func(edge int) int {
		var k key
		if names != nil {
			k.name = names.Levels[int(names.Numbers[edge])]
		}
		if windows != nil {
			k.window = int(windows.Numbers[edge])
		}
		return places[k]
	}
}
