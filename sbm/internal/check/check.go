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
	Name     string  `json:"name"`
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
	check := &Check{Simulations: simulations}
	if check.Surprising, err = p.SurprisingEdges(ctx, g, edges); err != nil {
		return nil, err
	}
	maker, err := newTwinMaker(ctx, p, seed)
	if err != nil {
		return nil, err
	}
	stream, twins := random.Stream(seed), make([]graphMeasures, simulations)
	for i := range twins {
		twin, err := maker.next(ctx)
		if err != nil {
			return nil, err
		}
		twins[i] = measure(ctx, p.Model, twin, stream.Fork(uint64(i)), p.Pool)
	}
	observed := measure(ctx, p.Model, g, stream, p.Pool)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	check.Statistics, check.Disconnected = compareStatistics(observed, twins), disconnectedBlocks(observed, twins)
	return check, nil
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

func compareStatistics(observed graphMeasures, twins []graphMeasures) []CheckedStatistic {
	compared := []CheckedStatistic{}
	for i, name := range statisticNames {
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
			compared = append(compared, CheckedStatistic{name, observed.statistics[i], mean, sd, mean - reach, mean + reach})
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
