package layers

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
)

// table holds the edges between blocks in each layer, and a log-linear model of them: a cell expects
// the product of its pair's weight and those of its two margins. It never stores the empty cells.
type table struct {
	layers int
	// pairs holds those that have edges, by their margins within a layer, of which there are stride.
	pairs  []graph.Edge
	stride int
	// cells holds each one that has edges as its pair and layer, and counts those edges.
	cells  []graph.Edge
	counts []float64
	// The edges and the weights are by pair, and then by margin.
	edges, weights []float64
}

// Likeness returns the p-value of the layers' having the same affinities between the
// blocks, each with its own degrees. It is Pearson's test of a log-linear
// model, fitted by proportional scaling. Layers from the given number on are left out.
func Likeness(g *graph.Graph, layers int, blockOf []int32, blocks int) float64 {
	const mostRounds, settled = 200, 1e-4
	t, statistic := tabulate(g, layers, blockOf, blocks), math.Inf(1)
	for round, last := 0, math.NaN(); round < mostRounds && !(math.Abs(last-statistic) < settled*math.Sqrt(statistic+1)); round++ {
		t.scale(len(t.pairs), len(t.weights), 0.5) // each cell has two margins
		t.scale(0, len(t.pairs), 1)
		last, statistic = statistic, 0
		for i, c := range t.cells {
			expected, _, _ := t.expected(int(c.From), int(c.To))
			statistic += t.counts[i] * (t.counts[i]/expected - 1)
		}
	}
	mean, variance := t.moments()
	fitted, seen := 0.0, make([]bool, t.stride)
	for margin, edges := range t.edges[len(t.pairs):] {
		if edges > 0 {
			fitted, seen[margin%t.stride] = fitted+float64(bulk.OneIf(seen[margin%t.stride])), true
		}
	}
	if g.Directed() || g.Bipartite() { // a layer's two sets of margins have one total
		fitted -= float64(layers - 1)
	}
	// As in a table of two ways, the margins take nothing from the first edge of a pair.
	fitted *= 1 - float64(len(t.pairs))/floats.Sum(t.counts)
	if mean-fitted < 1 || variance <= 0 {
		return 1
	}
	mean, variance = mean-fitted, variance*(1-fitted/mean)
	return distuv.Gamma{Alpha: mean * mean / variance, Beta: mean / variance}.Survival(max(statistic, 0))
}

// moments returns those of the statistic were the margins' weights known. They are exact for
// each pair's multinomial, however few its edges, where a χ² law would be far off.
func (t *table) moments() (mean, variance float64) {
	for pair, edges := range t.edges[:len(t.pairs)] {
		cells, inverses := 0.0, 0.0
		for layer := range t.layers {
			if expected, _, _ := t.expected(pair, layer); expected > 0 {
				cells, inverses = cells+1, inverses+1/expected
			}
		}
		mean, variance = mean+cells-1, variance+2*(cells-1)+inverses-(cells*cells+2*cells-2)/edges
	}
	return mean, variance
}

func tabulate(g *graph.Graph, layers int, blockOf []int32, blocks int) *table {
	in := int32(blocks * bulk.OneIf(g.Directed()))
	t, pairs := &table{layers: layers, stride: blocks + int(in)}, counts.NewPairIndex(blocks, g.Directed())
	cells := counts.NewLayerIndex(blocks, layers, g.Adjacency())
	for edge, e := range g.Edges() {
		if layer := int32(g.Layers().Numbers[edge]); int(layer) < layers {
			cell := cells.AddPair(counts.BlockPair{From: blockOf[e.From], To: blockOf[e.To], Layer: layer})
			if cell == len(t.cells) {
				t.cells, t.counts = append(t.cells, graph.Edge{From: int32(pairs.Add(blockOf[e.From], blockOf[e.To])), To: layer}), append(t.counts, 0)
			}
			t.counts[cell]++
		}
	}
	for _, pair := range pairs.Pairs {
		t.pairs = append(t.pairs, graph.Edge{From: pair.From, To: in + pair.To})
	}
	t.edges, t.weights = make([]float64, len(t.pairs)+layers*t.stride), make([]float64, len(t.pairs)+layers*t.stride)
	for i, c := range t.cells {
		_, from, to := t.expected(int(c.From), int(c.To))
		for _, at := range [3]int{int(c.From), from, to} {
			t.edges[at], t.weights[at] = t.edges[at]+t.counts[i], 1
		}
	}
	return t
}

// expected returns a cell's edges under the model, and where its margins are.
func (t *table) expected(pair, layer int) (edges float64, from, to int) {
	first := len(t.pairs) + layer*t.stride
	from, to = first+int(t.pairs[pair].From), first+int(t.pairs[pair].To)
	return t.weights[pair] * t.weights[from] * t.weights[to], from, to
}

// scale moves a range of the weights towards those that expect the observed edges.
func (t *table) scale(first, end int, power float64) {
	sums := make([]float64, len(t.weights))
	for layer := range t.layers {
		for pair := range t.pairs {
			edges, from, to := t.expected(pair, layer)
			sums[pair] += edges
			sums[from] += edges
			sums[to] += edges
		}
	}
	for at := first; at < end; at++ {
		if sums[at] > 0 {
			t.weights[at] *= math.Pow(t.edges[at]/sums[at], power)
		}
	}
}
