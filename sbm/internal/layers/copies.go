package layers

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
)

// MaxLayers is the most layers, or windows with edges, or pairs of the two, that a graph may have.
const MaxLayers = 500

// Key tells one layer of the model from the others. Name is empty in a graph
// without layers, and Window is 0 in one without windows.
type Key struct {
	Name   string
	Window int
}

// Copies is a graph with windows, unfolded so that a node has a copy for each window in which it has edges.
type Copies struct {
	// Graph has the copies as its nodes, and a layer for each key and then one of links.
	Graph *graph.Graph
	Keys  []Key
	// Node i has the copies from First[i] up to First[i+1], in order of their Windows.
	// A node without edges has one, in the first window.
	First, Windows []int32

	// Source is the graph with the windows.
	Source *graph.Graph
}

// KeysOf lists the layers of a graph's model in order, and gives each edge's.
func KeysOf(g *graph.Graph) (keys []Key, keyOf []float64, err error) {
	pairs, names := make([]graph.Edge, g.EdgeCount()), []string{""}
	if layers := g.Layers(); layers != nil {
		for edge, layer := range layers.Numbers {
			pairs[edge].To = int32(layer)
		}
		names = layers.Levels
	}
	var distinct []graph.Edge
	if keyOf = make([]float64, len(pairs)); g.Windows() == nil {
		for layer := range int32(len(names)) {
			distinct = append(distinct, graph.Edge{To: layer})
		}
		keyOf = g.Layers().Numbers
	} else {
		for edge, window := range g.Windows().Numbers {
			pairs[edge].From = int32(window)
		}
		var numbers []int32
		distinct, numbers = bulk.Distinct(pairs)
		for edge, number := range numbers {
			keyOf[edge] = float64(number)
		}
	}
	if len(distinct) > MaxLayers {
		return nil, nil, fmt.Errorf("the edges fall in %d layers or windows, past the limit of %d; longer windows or fewer layers would fit", len(distinct), MaxLayers)
	}
	for _, pair := range distinct {
		keys = append(keys, Key{names[pair.To], int(pair.From)})
	}
	return keys, keyOf, nil
}

// Unfold makes the copies of a graph with windows.
func Unfold(ctx context.Context, g *graph.Graph, threads int) (*Copies, error) {
	keys, keyOf, err := KeysOf(g)
	if err != nil {
		return nil, err
	}
	c, ends := &Copies{Keys: keys, Source: g}, make([]graph.Edge, 0, 2*g.EdgeCount())
	for edge, e := range g.Edges() {
		window := int32(g.Windows().Numbers[edge])
		ends = append(ends, graph.Edge{From: e.From, To: window}, graph.Edge{From: e.To, To: window})
	}
	for node := range g.NodeCount() {
		if g.Degree(node) == 0 {
			ends = append(ends, graph.Edge{From: int32(node), To: int32(keys[0].Window)})
		}
	}
	copies, copyOf := bulk.Distinct(ends)
	list := graph.EdgeList{Directed: g.Directed(), Linked: true, Layers: &graph.Column{Numbers: keyOf, Levels: make([]string, len(keys)+1)}}
	for edge := range keyOf {
		list.Edges = append(list.Edges, graph.Edge{From: copyOf[2*edge], To: copyOf[2*edge+1]})
	}
	for i, own := range copies {
		list.Names, c.Windows = append(list.Names, strconv.Itoa(i)), append(c.Windows, own.To)
		if g.Bipartite() {
			list.Sides = append(list.Sides, uint8(g.Side(int(own.From))))
		}
		if int(own.From) == len(c.First) {
			c.First = append(c.First, int32(i))
		} else {
			list.Edges, list.Layers.Numbers = append(list.Edges, graph.Edge{From: int32(i - 1), To: int32(i)}), append(list.Layers.Numbers, float64(len(keys)))
		}
	}
	c.First = append(c.First, int32(len(copies)))
	rows := append(bulk.Indices(g.EdgeCount()), slices.Repeat([]int32{-1}, len(list.Edges)-g.EdgeCount())...)
	list.Values = g.Values().Pick(rows)
	for _, column := range g.Covariates() {
		list.Covariates = append(list.Covariates, *column.Pick(rows))
	}
	c.Graph, err = graph.Build(ctx, list, threads)
	return c, err
}

// Spread gives each copy its node's label. It returns nil for nil.
func (c *Copies) Spread(labels []int32) (spread []int32) {
	for node, label := range labels {
		for range c.First[node+1] - c.First[node] {
			spread = append(spread, label)
		}
	}
	return spread
}

// Commonest returns the label that most of each node's copies have, or of equals the lowest.
func Commonest[L int32 | uint16](first []int32, labels []L) []L {
	commonest := make([]L, len(first)-1)
	var own []L
	for node := range commonest {
		own = append(own[:0], labels[first[node]:first[node+1]]...)
		slices.Sort(own)
		for start, most, i := 0, 0, 0; i < len(own); i++ {
			if own[i] != own[start] {
				start = i
			}
			if i-start >= most {
				commonest[node], most = own[i], i-start+1
			}
		}
	}
	return commonest
}
