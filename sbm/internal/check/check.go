// Package check sets a graph beside graphs that are drawn from its fit.
package check

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/sbm/internal/fitted"
	"github.com/netfit/netfit/sbm/internal/predict"
)

const simulatedIntervalCoverage = 0.99

// Check says where a graph differs from what a fit expects.
type Check struct {
	Simulations int `json:"simulations"`
	// Statistics leaves out those that are undefined, such as the assortativity of a regular graph.
	Statistics []CheckedStatistic `json:"statistics"`
	// Disconnected lists the blocks that their own edges do not hold together,
	// those with the most pieces beyond the simulations' first. It is empty for a bipartite graph.
	Disconnected []DisconnectedBlock `json:"disconnected_blocks"`
	// Surprising lists edges, the most surprising first.
	Surprising []predict.SurprisingEdge `json:"surprising_edges"`
}

// CheckedStatistic sets a statistic of the graph beside that of the simulated graphs.
type CheckedStatistic struct {
	Name string `json:"name"`
	// Layer is empty for a statistic of the whole graph.
	Layer    string  `json:"layer,omitempty"`
	Observed float64 `json:"observed"`
	Mean     float64 `json:"simulated_mean"`
	SD       float64 `json:"simulated_sd"`
	// Lower and Upper bound 99% of simulated graphs, by a normal approximation.
	Lower float64 `json:"lower"`
	Upper float64 `json:"upper"`
}

// DisconnectedBlock is a block whose inner edges leave it in several pieces.
// That is a fault in a community, but natural in a role or a side.
type DisconnectedBlock struct {
	Block   int `json:"block"`
	Nodes   int `json:"nodes"`
	Pieces  int `json:"pieces"`
	Largest int `json:"largest_piece"`
	// SimulatedPieces is the block's mean number of pieces in the simulated graphs.
	SimulatedPieces float64 `json:"simulated_pieces"`
}

// Run checks a graph, or the fitted one for nil, against so many simulations, and lists so many edges.
func Run(ctx context.Context, p *predict.Predictor, g *graph.Graph, simulations, edges int, seed uint64) (*Check, error) {
	g, err := onFittedNodes(ctx, p.Model, g, p.Pool.Workers())
	if err != nil {
		return nil, err
	}
	check := &Check{Simulations: simulations, Statistics: []CheckedStatistic{}}
	if check.Surprising, err = p.SurprisingEdges(ctx, g, edges); err != nil {
		return nil, err
	}
	makers, err := newTwinMakers(ctx, p, seed)
	if err != nil {
		return nil, err
	}
	names := []string{""}
	if layers := p.Graph.Layers(); layers != nil {
		names = append(names, layers.Levels...)
	}
	stream, twins := random.Stream(seed), make([][]graphMeasures, len(names))
	for i := range simulations {
		twin, err := makers.next(ctx, p)
		if err != nil {
			return nil, err
		}
		for at, name := range names {
			twins[at] = append(twins[at], measure(ctx, p.Model, inLayer(twin, name), stream.Fork(uint64(i)), p.Pool))
		}
	}
	for at, name := range names {
		observed := measure(ctx, p.Model, inLayer(g, name), stream, p.Pool)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if check.Statistics = append(check.Statistics, compareStatistics(p.Model, name, observed, twins[at])...); at == 0 {
			check.Disconnected = disconnectedBlocks(observed, twins[at])
		}
	}
	return check, nil
}

// inLayer returns the edges of the named layer, in all windows, or all edges for "".
func inLayer(g *graph.Graph, name string) *graph.Graph {
	if name == "" {
		return g
	}
	layers := g.Layers()
	return g.Filter(func(edge int) bool { return layers.Levels[int(layers.Numbers[edge])] == name })
}

// onFittedNodes returns g with the fitted graph's nodes and their numbers.
func onFittedNodes(ctx context.Context, r *fitted.Model, g *graph.Graph, threads int) (*graph.Graph, error) {
	if g == nil {
		return r.Graph, nil
	}
	g, err := r.ReadAlike(ctx, g)
	if err != nil {
		return nil, err
	}
	list := g.EdgeList()
	if list.Edges, err = r.Locate(list); err != nil {
		return nil, err
	}
	fitted := r.Graph.Filter(func(int) bool { return false }).EdgeList()
	list.Names, list.Sides, list.Attributes = fitted.Names, fitted.Sides, nil
	return graph.Build(ctx, list, threads)
}

func compareStatistics(r *fitted.Model, layer string, observed graphMeasures, twins []graphMeasures) (compared []CheckedStatistic) {
	for i := range observed.statistics {
		var simulated []float64
		for _, twin := range twins {
			if x := twin.statistics[i]; !math.IsNaN(x) {
				simulated = append(simulated, x)
			}
		}
		n := float64(len(simulated))
		if n < 2 || math.IsNaN(observed.statistics[i]) {
			continue
		}
		mean, sd := stat.MeanStdDev(simulated, nil)
		reach := distuv.StudentsT{Sigma: sd * math.Sqrt(1+1/n), Nu: n - 1}.Quantile((1 + simulatedIntervalCoverage) / 2)
		if !math.IsInf(reach, 0) && !math.IsNaN(reach+mean) && !math.IsInf(observed.statistics[i], 0) {
			compared = append(compared, CheckedStatistic{statisticName(r, i), layer, observed.statistics[i], mean, sd, mean - reach, mean + reach})
		}
	}
	return compared
}

func disconnectedBlocks(observed graphMeasures, twins []graphMeasures) []DisconnectedBlock {
	disconnected := []DisconnectedBlock{}
	for _, block := range observed.blocks {
		if block.Pieces > 1 {
			for _, twin := range twins {
				block.SimulatedPieces += float64(twin.blocks[block.Block].Pieces)
			}
			block.SimulatedPieces /= float64(len(twins))
			disconnected = append(disconnected, block)
		}
	}
	slices.SortStableFunc(disconnected, func(a, b DisconnectedBlock) int {
		return cmp.Compare(float64(b.Pieces)-b.SimulatedPieces, float64(a.Pieces)-a.SimulatedPieces)
	})
	return disconnected
}
