package sbm

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership"
)

// The shortest description keeps only the blocks that are beyond doubt, and one
// chain stays near one mode. Prediction gains from the doubtful structure too,
// once it is averaged. So further chains run with every block cut at random
// into parts, which are then free to find what structure there is.
const (
	blockParts = 2
	// drawShape is the shape of the vague gamma prior on the chains' rates.
	drawShape = 0.25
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
func (p *predictor) drawFurther(ctx context.Context, parts int, effort float64) ([]*blockView, error) {
	blocks, g := parts*p.Blocks, p.Graph
	effort = min(effort, maxDrawEffort)
	sweepWork := float64(2*g.EdgeCount() + nodeWork*g.NodeCount() + blocks*blocks)
	sweeps := int(effort * min(maxDrawWork/sweepWork, maxDrawSweeps))
	if p.Options.Structure == None || sweeps < minDrawSweeps || len(p.Draws) == 0 || blocks > membership.MaxBlocks {
		return nil, ctx.Err()
	}
	scale := int(math.Ceil(effort))
	chains, draws := max(1, min(sweeps/sweepsPerChain, scale*maxDrawChains)), min(sweeps/2, scale*maxFurtherDraws)
	views, failures := make([][]*blockView, chains), make([]error, chains)
	starts := spacedDraws(p.Draws, chains)
	p.pool.Run(chains, func(_, number int) {
		stream := random.Stream(p.Options.Seed).Fork(uint64(number))
		views[number], failures[number] = p.runFurtherChain(ctx, starts[number], parts, sweeps/chains, draws/chains, stream)
	})
	for _, err := range failures {
		if err != nil {
			return nil, err
		}
	}
	return slices.Concat(views...), nil
}

// runFurtherChain draws rates and memberships in turn, and keeps evenly spaced draws after a quarter of the sweeps.
func (p *predictor) runFurtherChain(ctx context.Context, start []uint16, parts, sweeps, draws int, stream random.Stream) ([]*blockView, error) {
	partition, parents := cutBlocks(start, p.Blocks, parts, &stream)
	model := membership.Model{Structure: Plain}
	if p.correctsDegrees() {
		model.Structure = DegreeCorrected
	}
	sampler, err := membership.NewSampler(p.Graph, model, partition, membership.SamplerSettings{Seed: stream.Uint64()})
	if err != nil {
		return nil, err
	}
	var views []*blockView
	gap := max(1, sweeps*3/4/draws)
	for left := sweeps - 1; left >= 0; left-- {
		sampler.SetParameters(drawParameters(sampler, p.Graph.Directed(), &stream))
		if err := sampler.Sweep(ctx); err != nil {
			return nil, err
		}
		if left%gap == 0 && left/gap < draws {
			labels := slices.Clone(sampler.Blocks())
			table := countRates(p.Graph, p.propensities, [][]uint16{labels}, partition.Count, nil)
			views = append(views, p.newView(labels, table, append([][]int32{parents}, p.Parents...)))
		}
	}
	return views, nil
}

// cutBlocks deals each block's nodes at random into parts, and returns each part's block too.
func cutBlocks(start []uint16, blocks, parts int, stream *random.Stream) (membership.Partition, []int32) {
	partition := membership.Partition{Blocks: make([]int32, len(start))}
	var parents []int32
	numbers := make([]int32, parts*blocks) // each part's block, plus one
	for node, block := range start {
		part := int(block)*parts + stream.IntN(parts)
		if numbers[part] == 0 {
			parents = append(parents, int32(block))
			numbers[part] = int32(len(parents))
		}
		partition.Blocks[node] = numbers[part] - 1
	}
	partition.Count = len(parents)
	return partition, parents
}

// drawParameters draws the rates from their posterior given the sampler's blocks.
func drawParameters(sampler *membership.Sampler, directed bool, stream *random.Stream) *membership.Parameters {
	totals := sampler.Totals()
	gamma := func(shape float64) float64 {
		return max(1e-6, distuv.Gamma{Alpha: shape, Beta: 1, Src: stream}.Rand())
	}
	parameters := &membership.Parameters{LogRates: make([]float64, len(totals.Edges))}
	for number, pair := range sampler.Pairs().Pairs {
		edges, exposure := totals.Edges[number], totals.Masses[0][pair.From]*totals.Masses[1][pair.To]
		if pair.From == pair.To && sampler.Bernoulli() {
			exposure -= totals.Sizes[pair.From]
		}
		if pair.From == pair.To && !directed {
			exposure /= 2
		}
		if exposure++; sampler.Bernoulli() {
			exposure = gamma(exposure - edges)
		}
		parameters.LogRates[number] = math.Log(gamma(edges+drawShape) / exposure)
	}
	for direction, masses := range totals.Masses {
		for _, mass := range masses {
			parameters.Unlisted[direction] = append(parameters.Unlisted[direction], math.Log(math.Sqrt(drawShape)/(mass+1)))
		}
	}
	for _, nodes := range sampler.Classes() {
		parameters.LogPriors = append(parameters.LogPriors, math.Log(nodes+1))
	}
	return parameters
}
