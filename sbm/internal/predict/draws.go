package predict

import (
	"context"
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm/internal/estimator"
	"github.com/netfit/netfit/vrsgd"
)

// The shortest description keeps only the blocks that are beyond doubt, and one
// chain stays near one mode. Prediction gains from the doubtful structure too,
// once it is averaged. So further chains run with every block cut at random
// into parts, which are then free to find what structure there is.
const (
	blockParts = 2
	// fittedShare is the weight of the fit's own memberships beside the further draws.
	fittedShare = 0.1
)

// The work of the further chains. The maxima are for effort 1, and grow with it.
const (
	// maxDrawWork is in edge ends visited, of which a node costs nodeWork.
	maxDrawWork     = 4e6
	nodeWork        = 4
	maxDrawSweeps   = 640
	maxDrawChains   = 8
	maxFurtherDraws = 32
	maxDrawEffort   = 64
	// A chain needs sweepsPerChain sweeps to be worth another, and minDrawSweeps to be worth running.
	sweepsPerChain = 40
	minDrawSweeps  = 24
)

// drawFurther returns the further draws, or none where the graph is too large for the effort.
func (p *Predictor) drawFurther(ctx context.Context, parts int, effort float64) ([]*blockView, error) {
	blocks, g := parts*p.Blocks, p.Graph
	effort = min(effort, maxDrawEffort)
	sweepWork := float64(2*g.EdgeCount() + nodeWork*g.NodeCount() + blocks*blocks)
	sweeps := int(effort * min(maxDrawWork/sweepWork, maxDrawSweeps))
	if p.PairsGiven || sweeps < minDrawSweeps || len(p.Draws) == 0 || blocks > model.MaxBlocks {
		return nil, ctx.Err()
	}
	scale := int(math.Ceil(effort))
	chains, draws := max(1, min(sweeps/sweepsPerChain, scale*maxDrawChains)), min(sweeps/2, scale*maxFurtherDraws)
	views, failures := make([][]*blockView, chains), make([]error, chains)
	starts := spacedDraws(p.Draws, chains)
	p.Pool.Run(chains, func(_, number int) {
		stream := random.Stream(p.Seed).Fork(uint64(number))
		views[number], failures[number] = p.runFurtherChain(ctx, starts[number], parts, sweeps/chains, draws/chains, stream)
	})
	for _, err := range failures {
		if err != nil {
			return nil, err
		}
	}
	return slices.Concat(views...), nil
}

// runFurtherChain runs the estimator, and keeps evenly spaced draws after a quarter of the sweeps.
func (p *Predictor) runFurtherChain(ctx context.Context, start []uint16, parts, sweeps, draws int, stream random.Stream) ([]*blockView, error) {
	partition, parents := cutBlocks(start, parts, &stream)
	averaged := max(1, sweeps*3/4/draws) * draws
	run, err := estimator.Estimate(ctx, p.Graph, model.Model{Structure: p.Untied, Attributes: p.Attributes.Model()}, partition, estimator.Settings{
		SamplerSettings: membership.SamplerSettings{Seed: stream.Uint64(), Threads: 1}, Roam: true,
		Schedule: vrsgd.ClassSchedule(p.Graph.NodeCount(), p.Graph.Degree, vrsgd.DefaultAlpha),
		Length:   estimator.Length{BurnIn: sweeps - averaged, Least: averaged, Draws: draws},
	})
	if err != nil {
		return nil, err
	}
	var views []*blockView
	for _, labels := range run.Draws {
		table := countRates(p.Graph, p.propensities, [][]uint16{labels}, partition.Count, nil)
		views = append(views, p.newView(labels, table, append([][]int32{parents}, p.Parents...)))
	}
	return views, nil
}

// cutBlocks deals each block's nodes at random into parts, and returns each part's block too.
func cutBlocks(start []uint16, parts int, stream *random.Stream) (model.Partition, []int32) {
	partition := model.Partition{Blocks: make([]int32, len(start))}
	for node, block := range start {
		partition.Blocks[node] = int32(int(block)*parts + stream.IntN(parts))
	}
	parents := bulk.Renumber(partition.Blocks)
	for i := range parents {
		parents[i] /= int32(parts)
	}
	partition.Count = len(parents)
	return partition, parents
}
