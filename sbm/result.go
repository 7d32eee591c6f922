package sbm

import (
	gonum "gonum.org/v1/gonum/graph"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/membership"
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
	// Partition holds each node's block in the shortest description found,
	// numbered to match Block. Near the detection threshold it may use fewer blocks.
	Partition []int32
	// Parents is a nested model's hierarchy: Parents[0][r] is the level 1 group
	// of block r, Parents[1] groups those, and so on.
	Parents [][]int32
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
	// Draws holds samples of every node's block from the posterior.
	Draws [][]uint16
	// Converged reports whether the estimator reached its noise floor, and its
	// estimates then stopped drifting.
	Converged bool
	// CutShort reports whether the time limit ended the fit.
	CutShort bool
	// Search lists the partitions that the search passed through.
	Search []membership.Step
	// Schedule describes the estimator's steps and batches.
	Schedule ScheduleDescription
	// GradientNorms holds the estimator's gradient norm at each epoch.
	GradientNorms []float64
	// Agreement is the mean share of nodes on which a chain agrees with the
	// pooled blocks; it is 1 for one chain.
	Agreement float64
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
func (r *Result) Divided() bool { return r.Blocks > fewestBlocks(r.Graph) }

func fewestBlocks(g *graph.Graph) int {
	if g.Bipartite() {
		return 2
	}
	return 1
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

// Memberships holds sparse probabilities: node i may be in the blocks
// Blocks[Starts[i]:Starts[i+1]], likeliest first. At most eight are listed, so
// a very uncertain node's probabilities may sum to less than 1.
type Memberships struct {
	Starts        []uint32
	Blocks        []uint16
	Probabilities []float32
}

// Of returns a node's possible blocks and their probabilities, likeliest first.
func (m *Memberships) Of(node int) ([]uint16, []float32) {
	from, to := m.Starts[node], m.Starts[node+1]
	return m.Blocks[from:to], m.Probabilities[from:to]
}

// Estimate is a parameter with its standard error and 95% interval.
type Estimate struct {
	Value, SE, Lower, Upper float64
}

// Pair is one parameter of a pair of blocks. From is at most To in an undirected graph.
type Pair struct {
	From, To int
	// Parameter is "probability" (plain), "affinity" (edges over those expected
	// from degrees alone), or a value family's "mean", "sd" and so on.
	Parameter string
	Estimate
	// Edges counts the edges between the two blocks under Result.Block.
	Edges int
}

// Spread holds what Result.Covariance needs.
type Spread struct {
	// Edges holds the posterior mean of the edges behind each of Result.Pairs.
	Edges []float64
	// Masses holds the mean of each block's outgoing and incoming edge ends,
	// where degrees are corrected for.
	Masses [2][]float64
	// Deviations says how each of Result.Pairs moves with the memberships, sweep
	// by sweep. The dot product of two is the correlation that this gives them.
	// It is empty above 100 blocks, and for a value parameter without a covariance.
	Deviations [][]float32
}

// Coefficient is a covariate's effect on the value's linear predictor.
type Coefficient struct {
	Name string
	Estimate
}
