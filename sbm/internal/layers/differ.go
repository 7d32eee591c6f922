package layers

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
)

// cell is the edges of one layer between two blocks.
type cell struct {
	pair, from, to int // from and to number the margins
	edges, fitted  float64
}

// Likeness returns the p-value of the layers' having the same affinities between the
// blocks, each with its own degrees. It is the likelihood-ratio test of a log-linear
// model, fitted by proportional scaling. Layers from the given number on are left out.
func Likeness(g *graph.Graph, layers int, blockOf []int32, blocks int) float64 {
	const mostRounds, settled = 200, 1e-3
	cells, pairs := listCells(g, layers, blockOf, blocks)
	margins := 2 * layers * blocks
	deviance := math.Inf(1)
	for round, last := 0, math.NaN(); round < mostRounds && !(last-deviance < settled); round++ {
		scale(cells, margins, func(c *cell) [2]int { return [2]int{c.from, c.to} })
		scale(cells, pairs, func(c *cell) [2]int { return [2]int{c.pair, c.pair} })
		last, deviance = deviance, 0
		for _, c := range cells {
			deviance += 2 * c.edges * math.Log(max(c.edges, 1)/c.fitted)
		}
	}
	// Cells that expect few edges add other than 1 to the deviance, so its mean is summed cell by cell.
	mean, used, seen := 0.0, make([]bool, margins), make([]bool, 2*blocks)
	parameters := pairs
	for _, c := range cells {
		mean += meanDeviance(c.fitted)
		for _, margin := range [2]int{c.from, c.to} {
			parameters += bulk.OneIf(!used[margin]) - bulk.OneIf(!seen[margin%len(seen)])
			used[margin], seen[margin%len(seen)] = true, true
		}
	}
	if g.Directed() || g.Bipartite() { // a layer's two sets of margins have one total
		parameters -= layers - 1
	}
	freedom := float64(len(cells) - parameters)
	if freedom < 1 {
		return 1
	}
	return distuv.ChiSquared{K: freedom}.Survival(max(deviance, 0) / max(1, mean/float64(len(cells))))
}

// listCells returns those that a pair with edges has in each layer in which both its blocks have some.
func listCells(g *graph.Graph, layers int, blockOf []int32, blocks int) (cells []cell, pairs int) {
	in, layerOf := blocks*bulk.OneIf(g.Directed()), []int(nil)
	var ends []graph.Edge
	for edge, e := range g.Edges() {
		if layer := int(g.Layers().Numbers[edge]); layer < layers {
			if e = (graph.Edge{From: blockOf[e.From], To: blockOf[e.To]}); !g.Directed() && e.From > e.To {
				e.From, e.To = e.To, e.From
			}
			ends, layerOf = append(ends, e), append(layerOf, layer)
		}
	}
	distinct, pairOf := bulk.Distinct(ends)
	edges, active := make([]float64, len(distinct)*layers), make([]bool, 2*layers*blocks)
	cellAt := func(pair, layer int) cell {
		return cell{pair, 2*layer*blocks + int(distinct[pair].From), 2*layer*blocks + in + int(distinct[pair].To), edges[pair*layers+layer], 1}
	}
	for i, pair := range pairOf {
		c := cellAt(int(pair), layerOf[i])
		edges[c.pair*layers+layerOf[i]], active[c.from], active[c.to] = c.edges+1, true, true
	}
	for i := range edges {
		if c := cellAt(i/layers, i%layers); active[c.from] && active[c.to] {
			cells = append(cells, c)
		}
	}
	return cells, len(distinct)
}

// scale moves the fitted counts towards the observed totals of some groups, of which each cell is in two.
func scale(cells []cell, groups int, groupsOf func(*cell) [2]int) {
	observed, fitted := make([]float64, groups), make([]float64, groups)
	for i, c := range cells {
		for _, group := range groupsOf(&cells[i]) {
			observed[group], fitted[group] = observed[group]+c.edges, fitted[group]+c.fitted
		}
	}
	for i := range cells {
		in := groupsOf(&cells[i])
		cells[i].fitted *= math.Sqrt(observed[in[0]] / fitted[in[0]] * observed[in[1]] / fitted[in[1]])
	}
}

// meanDeviance is that of a Poisson count from its mean.
func meanDeviance(mean float64) (deviance float64) {
	const large = 10
	if mean > large {
		return 1 + 1/(6*mean)
	}
	for count, chance := 1.0, math.Exp(-mean); count < 4*large; count++ {
		chance *= mean / count
		deviance += 2 * chance * count * math.Log(count/mean)
	}
	return deviance
}
