package sbm

import (
	"context"
	"errors"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/parallel"
)

// AssignOptions configure [Result.Assign]. The zero value is a good default.
type AssignOptions struct {
	// Threads limits the cores used; 0 uses all. It never changes the result.
	Threads int
}

// Assignment places new nodes in a fit's blocks.
type Assignment struct {
	// Graph holds the edges that were given, and Nodes those of its nodes that are new.
	Graph *graph.Graph
	Nodes []int
	// Block holds the most probable block of each of Nodes, and Memberships their probabilities.
	Block       []int32
	Memberships Memberships
	// Unreached counts the new nodes with no path to a fitted one. Only their
	// degrees and the blocks' sizes place them.
	Unreached int
}

// Assign places the nodes of g that the fitted graph lacks, from their edges and
// values, and leaves the fit as it is. Nodes are matched by name. Edges between
// new nodes count too; loops and edges between fitted nodes do not.
//
// The cost is the new nodes' edges times the number of blocks.
func (r *Result) Assign(ctx context.Context, g *graph.Graph, options AssignOptions) (*Assignment, error) {
	if g == nil {
		return nil, errors.New("there are no edges to assign nodes from")
	}
	g, err := r.readAlike(g)
	if err != nil {
		return nil, err
	}
	pool := parallel.NewPool(options.Threads)
	defer pool.Close()
	p, err := r.newFittedPredictor(pool)
	if err != nil {
		return nil, err
	}
	placer, err := p.newPlacer(ctx, g)
	if err != nil {
		return nil, err
	}
	assignment := &Assignment{Graph: g}
	beliefs := make([]belief, g.NodeCount())
	waiting := make([]bool, g.NodeCount())
	var wave []int32
	for node := range g.NodeCount() {
		if fitted, ok := r.Graph.Find(g.Name(node), g.Side(node)); ok {
			beliefs[node].blocks, beliefs[node].chances = r.Memberships.Of(fitted)
			wave = append(wave, int32(node))
		} else {
			assignment.Nodes = append(assignment.Nodes, node)
			waiting[node] = true
		}
	}
	// Evidence spreads outwards from the fitted nodes, and never back, so that a
	// node does not hear its own echo. A second pass adds that from within a wave.
	for len(wave) > 0 && ctx.Err() == nil {
		wave = nextWave(g, wave, waiting)
		placer.update(ctx, wave, beliefs)
		placer.update(ctx, wave, beliefs)
	}
	for _, node := range assignment.Nodes {
		if waiting[node] {
			wave = append(wave, int32(node))
		}
	}
	placer.update(ctx, wave, beliefs)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	assignment.Unreached = len(wave)
	assignment.collect(beliefs)
	return assignment, nil
}

// belief holds a node's possible blocks, likeliest first. It is empty until the node is placed.
type belief struct {
	blocks  []uint16
	chances []float32
}

// nextWave returns the waiting neighbours of a wave, which then wait no longer.
func nextWave(g *graph.Graph, wave []int32, waiting []bool) []int32 {
	var next []int32
	adjacency := g.Adjacency()
	for _, node := range wave {
		for _, neighbour := range adjacency.Of(int(node)) {
			if waiting[neighbour] {
				waiting[neighbour] = false
				next = append(next, neighbour)
			}
		}
	}
	return next
}

func (a *Assignment) collect(beliefs []belief) {
	m := &a.Memberships
	m.Starts = []uint32{0}
	for _, node := range a.Nodes {
		b := beliefs[node]
		a.Block = append(a.Block, int32(b.blocks[0]))
		m.Blocks, m.Probabilities = append(m.Blocks, b.blocks...), append(m.Probabilities, b.chances...)
		m.Starts = append(m.Starts, uint32(len(m.Blocks)))
	}
}
