package sbm

import (
	"errors"
	"slices"

	gonum "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm/internal/chains"
	"github.com/netfit/netfit/sbm/internal/fitted"
	"github.com/netfit/netfit/sbm/internal/values"
)

// Result is a fitted model. It is plain data, and safe for concurrent reading.
// Slices over nodes follow the node order of Graph.
type Result struct {
	// Graph is the graph as it was fitted.
	Graph *graph.Graph
	// Given is the graph as it was passed to Fit, with the values and zeros that
	// the fit left out. It has the nodes of Graph. A saved result lacks it.
	Given *graph.Graph
	// Options are those of the fit, with the defaults filled in.
	Options Options
	// Blocks is the number of blocks. They count from 0, largest first.
	Blocks int
	// Block holds each node's most probable block.
	Block []int32
	// Memberships holds each node's probabilities.
	Memberships Memberships
	// Mixture is nil unless Options.Mixed is set. Memberships then holds shares, and
	// the other fields over nodes and blocks describe the division by largest share.
	Mixture *Mixture
	// Partition holds each node's block in the shortest description found,
	// numbered to match Block. Near the detection threshold it may use fewer blocks.
	Partition []int32
	// Parents is a nested model's hierarchy: Parents[0][r] is the level 1 group
	// of block r, Parents[1] groups those, and so on.
	Parents [][]int32
	// Hierarchy gives the same levels with their probabilities, finest first.
	Hierarchy []Level
	// Ladder holds coarser divisions, each with about half the groups of the one before.
	Ladder []Level
	// DescriptionLength is that of Partition, in nats.
	DescriptionLength float64
	// Pairs holds the parameters of block pairs. Above 100 blocks, pairs with
	// no edge are left out.
	Pairs []Pair
	// Spread is what Covariance works from.
	Spread Spread
	// Shares holds each block's share of the nodes.
	Shares []Estimate
	// Values describes the model of the edge values; it is nil without one.
	Values *ValueModel
	// Coefficients holds the covariates' effects.
	Coefficients []Coefficient
	// Activities is nil unless the values follow their nodes' activities. It holds one for
	// each node or, in a directed graph, that for sending and that for receiving in turn.
	Activities []Activity
	// Layering is nil for a graph without layers or windows. With them, Pairs pools them all.
	Layering *Layering
	// Timeline is nil for a graph without windows. With them, Block, Partition and Draws hold each node's commonest
	// block, Memberships its expected share of windows in each, and Shares those of all nodes' windows.
	Timeline *Timeline
	// Attributes says what part each of Options.Attributes has, and then the features.
	Attributes []AttributeUse
	// Draws holds samples of every node's block from the posterior.
	Draws [][]uint16
	// Converged reports whether the descent's mean iterate is within a standard
	// error of where its gradient is zero, and its draws showed no drift.
	Converged bool
	// CutShort reports whether the time limit ended the fit.
	CutShort bool
	// Search lists the partitions that the search passed through.
	Search []membership.Step
	// Schedule describes the estimator's steps and batches.
	Schedule ScheduleDescription
	// GradientNorms holds the estimator's gradient norm at each epoch.
	GradientNorms []float64
	// ChainBlocks holds the number of blocks that each chain found, leaving out any that the time limit ended.
	// Where fits of faint blocks disagree, it holds theirs.
	ChainBlocks []int
	// Stability holds each block's mean overlap with its match in the other
	// chains, as a share of the nodes in either. It is nil with one chain, and for faint blocks
	// on which all starts agree.
	Stability []float64
	// Agreement is the mean share of nodes that those chains put in the match of their Block, and 1 without any.
	Agreement float64
	// Pinned counts the nodes that Options.Fixed kept in their blocks.
	Pinned int
	// Notes tells, in whole sentences, what else the user should know.
	Notes []string
}

// Sizes counts the nodes that have each block as their most probable one.
func (r *Result) Sizes() []int {
	sizes := make([]int, r.Blocks)
	for _, block := range r.Block {
		sizes[block]++
	}
	return sizes
}

// Divided reports whether there is more than one block, or in a bipartite graph
// more than one for each side.
func (r *Result) Divided() bool { return r.Blocks > model.FewestBlocks(r.Graph) }

// Chosen reports whether the data alone decided the blocks: their number was not given, and no node was pinned.
func (r *Result) Chosen() bool { return !r.Options.ImposesBlocks() && r.Pinned == 0 }

// Weighed reports whether the probabilities and intervals allow for other
// divisions of the nodes. They do not with one chain, or in a fit that was cut short.
func (r *Result) Weighed() bool { return r.Options.Chains != 1 && !r.CutShort }

// GroupSizes counts the nodes in each group of a level.
func (r *Result) GroupSizes(level *Level) []int {
	sizes := make([]int, level.Count())
	for block, nodes := range r.Sizes() {
		sizes[level.Groups[block]] += nodes
	}
	return sizes
}

// Communities returns the nodes of each block, in the form of gonum's community
// package. A graph that came from gonum gets its own nodes back.
func (r *Result) Communities() [][]gonum.Node {
	communities := make([][]gonum.Node, r.Blocks)
	for node, block := range r.Block {
		communities[block] = append(communities[block], r.Graph.GonumNode(node))
	}
	return communities
}

// Covariance returns the covariance of the given elements of Pairs, for
// contrasts between them. It covers affinities, probabilities and, up to 100
// blocks, the first parameter of any value family but the categorical. Above
// 100 blocks, uncertain memberships widen the diagonal only.
func (r *Result) Covariance(rows ...int) (*mat.SymDense, error) {
	s := &r.Spread
	if len(rows) == 0 {
		return nil, errors.New("a covariance needs at least one parameter")
	}
	if len(s.Edges) != len(r.Pairs) || len(s.Masses[0]) != r.Blocks || len(s.Masses[1]) != r.Blocks || len(r.Draws) == 0 {
		return nil, errors.New("the result holds no covariance")
	}
	return s.Covariance(r.Graph, r.Options.Structure, r.Draws[0], r.Pairs, rows)
}

type (
	// Memberships holds sparse probabilities. Of(node) returns a node's possible
	// blocks and their probabilities, likeliest first. At most eight are listed,
	// so a very uncertain node's may sum to less than 1.
	Memberships = model.Memberships
	// Estimate is a parameter's Value with its standard error SE, and the Lower and Upper bounds of a 95% interval.
	Estimate = model.Estimate
	// Pair is the Estimate of one named Parameter of the blocks From and To, between which Result.Block has so many Edges.
	Pair = model.PairEstimate
	// Level is a coarser division of the nodes, with a Name. It has each block's group in
	// Groups, each node's Probabilities of that group, and each group's Stability.
	Level = chains.Level
	// Spread holds what Result.Covariance needs.
	Spread = model.Spread
	// Coefficient is the Estimate of a covariate's effect on the value's linear predictor, with its Name.
	Coefficient = values.Coefficient
	// Activity is the Value that a node adds to the linear predictor of its edges' values, with its SE.
	Activity = values.Activity
	// ValueModel describes how the edge values were modelled: the Family, what all block pairs share, and the RunnerUp.
	ValueModel = values.Model
	// Effect is a term of the linear predictor with its standardised Slope.
	Effect = values.Effect
	// ValueDistribution is the fitted law of an edge's value, given its ends' blocks and its covariates.
	ValueDistribution = values.Distribution
)

// ValueDistribution returns the law of the edge values, or nil if the fit has none or reads them as multiplicities.
func (r *Result) ValueDistribution() (*ValueDistribution, error) {
	return values.NewDistribution(r.Values, r.Pairs, r.Activities, r.Blocks, r.Graph.Directed())
}

func (r *Result) fittedModel() (*fitted.Model, error) {
	if r.Graph == nil || len(r.Block) == 0 || len(r.Block) != r.Graph.NodeCount() {
		return nil, errors.New("the result holds no fitted graph")
	}
	law, err := r.ValueDistribution()
	set, setErr := r.attributeSet()
	wiring := fitted.WiringOf(r.Options.Structure)
	holdsZeros := r.Graph.Values() != nil && slices.ContainsFunc(r.Graph.Values().Numbers, func(x float64) bool { return x <= 0 })
	m := &fitted.Model{
		Graph: r.Graph, Wiring: wiring, Blocks: r.Blocks, Block: r.Block, Sizes: r.Sizes(), Memberships: r.Memberships, Mixture: r.Mixture,
		Parents: r.Parents, Pairs: r.Pairs, Draws: r.Draws, Values: law, Counted: r.Values != nil && law == nil, Seed: r.Options.Seed, Attributes: set,
		ZerosDropped: !wiring.PairsGiven && r.Options.Values != NoValues && !holdsZeros,
	}
	m.Layers = r.fittedLayers(m)
	return m, errors.Join(err, setErr)
}
