package mixed

import (
	"cmp"
	"context"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/parallel"
)

const (
	maxShares = model.MaxMemberships
	// nodesPerTask is the threads' unit of work.
	nodesPerTask = 32
)

// mix is a node's blocks with its shares of them. It is empty for a node that is not yet placed.
type mix struct {
	count  int32
	blocks [maxShares]uint16
	shares [maxShares]float32
}

func pure(block int) mix {
	return mix{count: 1, blocks: [maxShares]uint16{uint16(block)}, shares: [maxShares]float32{1}}
}

func (m *mix) support() []uint16 { return m.blocks[:m.count] }

// add raises a block's share. A full mix gives up its last block for it.
func (m *mix) add(block uint16, share float32) {
	at := slices.Index(m.support(), block)
	if at < 0 {
		m.count = min(m.count+1, maxShares)
		at = int(m.count - 1)
		m.blocks[at] = block
	}
	m.shares[at] += share
}

// sort puts the largest share first.
func (m *mix) sort() {
	for i := 1; i < int(m.count); i++ {
		for j := i; j > 0 && m.shares[j] > m.shares[j-1]; j-- {
			m.blocks[j], m.blocks[j-1] = m.blocks[j-1], m.blocks[j]
			m.shares[j], m.shares[j-1] = m.shares[j-1], m.shares[j]
		}
	}
}

func (m *mix) shareOf(block int) float32 {
	if at := slices.Index(m.support(), uint16(block)); at >= 0 {
		return m.shares[at]
	}
	return 0
}

func collect(mixes []mix) model.Memberships {
	return model.CollectMemberships(len(mixes), nil, func(node int, blocks []uint16, shares []float32) ([]uint16, []float32) {
		m := &mixes[node]
		return append(blocks, m.support()...), append(shares, m.shares[:m.count]...)
	})
}

// state is the model at some parameters, on a graph.
type state struct {
	ctx       context.Context //nolint:containedctx // lives as long as one fit
	graph     *graph.Graph
	adjacency graph.Adjacency
	// weights, unless nil, holds what each edge end counts for.
	weights []float32
	mixes   []mix
	wiring
	prior   prior
	pool    *parallel.Pool
	solvers []*solver
}

// newState gives each node its one block of a partition, and leaves the rates free.
func newState(ctx context.Context, g *graph.Graph, start model.Partition, pool *parallel.Pool) *state {
	return (&state{ctx: ctx, graph: g, weights: weightsOf(g, dispersion(g.Values())), pool: pool}).restarted(start, false)
}

// restarted returns another state on the same graph.
func (s *state) restarted(start model.Partition, communities bool) *state {
	g, weights := s.graph, s.weights
	s = emptyState(s.ctx, g, start.Count, s.pool)
	s.communities, s.weights = communities, weights
	for node, block := range start.Blocks {
		s.mixes[node], s.sides[block] = pure(int(block)), g.Side(node)
	}
	s.setEdges(make([]float64, s.blocks*s.blocks)) // any rates will do to count the edges of pure nodes
	s.recount()
	return s
}

func emptyState(ctx context.Context, g *graph.Graph, blocks int, pool *parallel.Pool) *state {
	s := &state{ctx: ctx, graph: g, adjacency: g.Adjacency(), mixes: make([]mix, g.NodeCount()), wiring: newWiring(g, blocks), pool: pool}
	s.makeSolvers()
	return s
}

// setShares undoes collect.
func (s *state) setShares(shares *model.Memberships) {
	for node := range s.mixes {
		blocks, parts := shares.Of(node)
		s.mixes[node] = mix{}
		for i, block := range blocks {
			s.mixes[node].add(block, max(parts[i], leastShare))
			s.sides[block] = s.graph.Side(node)
		}
	}
}

// dispersion returns the amount that is worth one independent edge, Σx²/Σx.
// Counts come in bursts: a word that a text has ten times is not ten pieces of
// evidence. This is the variance over the mean of such a compound Poisson sum.
func dispersion(values *graph.Column) float64 {
	if values == nil {
		return 1
	}
	var sum, squares float64
	largest := slices.Max(values.Numbers)
	for _, x := range values.Numbers {
		sum, squares = sum+x/largest, squares+(x/largest)*(x/largest)
	}
	return largest * (squares / sum)
}

func weightsOf(g *graph.Graph, unit float64) []float32 {
	values := g.Values()
	if values == nil {
		return nil
	}
	const least, most = 1e-6, 1e6 // so that no sum is 0, or overflows
	weights := make([]float32, len(g.Adjacency().Edges))
	for end, edge := range g.Adjacency().Edges {
		weights[end] = float32(min(max(values.Numbers[edge]/unit, least), most))
	}
	return weights
}

// each calls do for the numbers in [0, n), and skips the rest once the context has ended.
func (s *state) each(n int, do func(v *solver, i int)) {
	s.pool.Chunks(n, nodesPerTask, func(worker, from, to int) {
		for i := from; i < to && (i > from || s.ctx.Err() == nil); i++ {
			do(s.solvers[worker], i)
		}
	})
}

// eachNode calls do with each node loaded, unless it has only loops.
func (s *state) eachNode(do func(v *solver, node int)) {
	s.each(len(s.mixes), func(v *solver, node int) {
		if v.loadNode(node) {
			do(v, node)
		}
	})
}

// expectedEdges returns the edges between blocks that the present parameters lead one to expect, given the graph.
func (s *state) expectedEdges() []float64 {
	ends := s.newTallies()
	s.eachNode(func(v *solver, _ int) { v.addEnds(ends) })
	return s.edgesOf(ends)
}

func (s *state) recount() { s.setEdges(s.expectedEdges()) }

// leaders counts the nodes that have each block as their largest share.
func (s *state) leaders() []int {
	sizes := make([]int, s.blocks)
	for node := range s.mixes {
		sizes[s.mixes[node].blocks[0]]++
	}
	return sizes
}

// numberBySize leaves out dissolved blocks, and makes each other one some node's largest share.
func (s *state) numberBySize() {
	sizes := s.leaders()
	var order []int
	for block, size := range sizes {
		if !s.dissolved[block] {
			if order = append(order, block); size == 0 {
				s.giveLeader(block, sizes)
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Or(s.sides[a]-s.sides[b], sizes[b]-sizes[a]) })
	old, numbers, edges := s.wiring, make([]uint16, s.blocks), make([]float64, len(order)*len(order))
	s.wiring = newWiring(s.graph, len(order))
	for r, block := range order {
		numbers[block], s.sides[r] = uint16(r), old.sides[block]
		for c, other := range order {
			edges[r*s.blocks+c] = old.edges[block*old.blocks+other]
		}
	}
	s.communities = old.communities
	for node := range s.mixes {
		for i, block := range s.mixes[node].support() {
			s.mixes[node].blocks[i] = numbers[block]
		}
	}
	s.makeSolvers()
	s.setEdges(edges)
}

// giveLeader hands a block the node with the most of it that another block can spare.
func (s *state) giveLeader(block int, sizes []int) {
	best := -1
	for node := range s.mixes {
		m := &s.mixes[node]
		if s.graph.Side(node) == s.sides[block] && sizes[m.blocks[0]] > 1 && (best < 0 || m.shareOf(block) > s.mixes[best].shareOf(block)) {
			best = node
		}
	}
	sizes[s.mixes[best].blocks[0]]--
	s.mixes[best], sizes[block] = pure(block), 1
}
