package sbm

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
)

// The default number of simulations is what simulatedEdges edges allow, within these bounds.
const (
	simulatedEdges            = 2_000_000
	fewestSimulations         = 5
	mostSimulations           = 20
	defaultSurprisingEdges    = 10
	simulatedIntervalCoverage = 0.99
)

// CheckOptions configure [Result.Check]. The zero value is a good default.
type CheckOptions struct {
	// Simulations is the number of graphs to draw, at least 2; 0 chooses from 5
	// to 20 by the graph's size.
	Simulations int
	// Edges is the number of surprising edges to list; 0 means 10.
	Edges int
	Seed  uint64
	// Threads limits the cores used; 0 uses all. It never changes the result.
	Threads int
}

// Check says where a graph differs from what a fit expects.
type Check struct {
	Simulations int `json:"simulations"`
	// Statistics leaves out those that are undefined, such as the assortativity of a regular graph.
	Statistics []CheckedStatistic `json:"statistics"`
	// Disconnected lists the blocks that their own edges do not hold together,
	// those with the most pieces beyond the simulations' first. It is empty for a bipartite graph.
	Disconnected []DisconnectedBlock `json:"disconnected_blocks"`
	// Surprising lists edges, the most surprising first.
	Surprising []SurprisingEdge `json:"surprising_edges"`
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

// SurprisingEdge is an edge that the fit did not expect.
type SurprisingEdge struct {
	Source      string  `json:"source"`
	Target      string  `json:"target"`
	Probability float64 `json:"probability"`
	// Value and Expected are the edge's value and the fit's, as text; they are empty without values.
	Value    string `json:"value,omitempty"`
	Expected string `json:"expected_value,omitempty"`
	// Surprise is minus the log probability of the edge with its value, in nats.
	Surprise float64 `json:"surprise"`
}

// Check compares a graph with graphs simulated from the fit, finds the blocks
// that are disconnected inside, and lists the most surprising edges. A nil g
// is the fitted graph. Any other may have only its nodes, matched by name.
func (r *Result) Check(ctx context.Context, g *graph.Graph, options CheckOptions) (*Check, error) {
	if options.Simulations < 0 || options.Simulations == 1 || options.Edges < 0 {
		return nil, errors.New("a check needs at least 2 simulations, and a number of edges that is not negative")
	}
	if options.Simulations == 0 {
		options.Simulations = min(max(simulatedEdges/(r.Graph.EdgeCount()+r.Graph.NodeCount()), fewestSimulations), mostSimulations)
	}
	if options.Edges == 0 {
		options.Edges = defaultSurprisingEdges
	}
	g, err := r.onFittedNodes(ctx, g, options.Threads)
	if err != nil {
		return nil, err
	}
	pool := parallel.NewPool(options.Threads)
	defer pool.Close()
	p, err := r.newFittedPredictor(pool)
	if err != nil {
		return nil, err
	}
	check := &Check{Simulations: options.Simulations}
	if check.Surprising, err = p.surprisingEdges(ctx, g, options.Edges); err != nil {
		return nil, err
	}
	maker, err := p.newTwinMaker(ctx, options.Seed, options.Threads)
	if err != nil {
		return nil, err
	}
	stream, twins := random.Stream(options.Seed), make([]graphMeasures, options.Simulations)
	for i := range twins {
		twin, err := maker.next(ctx)
		if err != nil {
			return nil, err
		}
		twins[i] = r.measure(ctx, twin, stream.Fork(uint64(i)), pool)
	}
	observed := r.measure(ctx, g, stream, pool)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	check.Statistics, check.Disconnected = compareStatistics(observed, twins), disconnectedBlocks(observed, twins)
	return check, nil
}

// onFittedNodes returns g with the fitted graph's nodes and their numbers.
func (r *Result) onFittedNodes(ctx context.Context, g *graph.Graph, threads int) (*graph.Graph, error) {
	if g == nil {
		return r.Graph, nil
	}
	g, err := r.readAlike(g)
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

func (p *predictor) surprisingEdges(ctx context.Context, g *graph.Graph, n int) ([]SurprisingEdge, error) {
	values, offsets, err := p.observed(g)
	if err != nil {
		return nil, err
	}
	edges := edgesOf(g)
	probabilities := p.probabilities(ctx, edges, offsets)
	var surprises []float64
	if values == nil {
		surprises = make([]float64, len(edges))
	} else {
		surprises = p.valueSurprises(ctx, edges, values, offsets)
	}
	for i, probability := range probabilities {
		if p.Options.Structure != None {
			surprises[i] += surpriseOf(probability)
		}
	}
	surprising := []SurprisingEdge{}
	for _, i := range highest(surprises, min(n, len(edges))) {
		edge := SurprisingEdge{Source: g.Name(int(edges[i].From)), Target: g.Name(int(edges[i].To)), Probability: probabilities[i], Surprise: surprises[i]}
		if values != nil {
			edge.Value = valueText(g.Values().Numbers[i], g.Values().Levels)
			edge.Expected = valueText(p.expectedValues(ctx, edges[i:i+1], linearOffsets{offsets.at(i)})[0], p.values.Labels())
		}
		surprising = append(surprising, edge)
	}
	return surprising, nil
}

func valueText(value float64, labels []string) string {
	switch {
	case math.IsNaN(value):
		return ""
	case labels != nil:
		return labels[int(value)]
	}
	return strconv.FormatFloat(value, 'g', 6, 64)
}
