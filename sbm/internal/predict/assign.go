package predict

import (
	"context"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
)

// Assignment places new nodes in a fit's blocks.
type Assignment struct {
	// Graph holds the edges that were given, and Nodes those of its nodes that are new.
	Graph *graph.Graph
	Nodes []int
	// Block holds the most probable block of each of Nodes, and Memberships their probabilities.
	Block       []int32
	Memberships model.Memberships
	// Unreached counts the new nodes with no path to a fitted one, and no attribute that
	// the fit uses. Only their degrees and the blocks' sizes place them.
	Unreached int
}

// Assign places the nodes of g that the fitted graph lacks.
func (p *Predictor) Assign(ctx context.Context, g *graph.Graph, features *graph.Features) (*Assignment, error) {
	g, err := p.ReadAlike(ctx, g)
	if err != nil {
		return nil, err
	}
	evidence, err := p.Attributes.Evidence(g, features, &p.Memberships, p.Blocks)
	if err != nil {
		return nil, err
	}
	place, err := p.placement(ctx, g, evidence)
	if err != nil {
		return nil, err
	}
	assignment := &Assignment{Graph: g}
	beliefs := make([]belief, g.NodeCount())
	waiting := make([]bool, g.NodeCount())
	var wave []int32
	for node := range g.NodeCount() {
		if fitted, ok := p.Graph.Find(g.Name(node), g.Side(node)); ok {
			beliefs[node] = p.beliefOf(fitted)
			wave = append(wave, int32(node))
		} else {
			assignment.Nodes = append(assignment.Nodes, node)
			waiting[node] = true
		}
	}
	// Evidence spreads outwards from the fitted nodes, and never back, so that a
	// node does not hear its own echo. A second pass adds that from within a wave.
	for adjacency := g.Adjacency(); len(wave) > 0 && ctx.Err() == nil; {
		wave = nextWave(g, wave, waiting)
		place(ctx, wave, beliefs)
		place(ctx, slices.DeleteFunc(slices.Clone(wave), func(node int32) bool {
			return !slices.ContainsFunc(adjacency.Of(int(node)), func(other int32) bool { return beliefs[other].fitted == 0 })
		}), beliefs)
	}
	for _, node := range assignment.Nodes {
		if waiting[node] {
			wave = append(wave, int32(node))
			assignment.Unreached += bulk.OneIf(!evidence.Has(node))
		}
	}
	place(ctx, wave, beliefs)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	assignment.collect(beliefs)
	return assignment, nil
}

// belief holds a node's possible blocks, likeliest first. It is empty until the node is placed.
type belief struct {
	blocks  []uint16
	chances []float32
	// activities holds its offsets as a sender and as a receiver.
	activities [2]float64
	// fitted is one more than its number in the fitted graph, or 0 for a new node.
	fitted int
}

func (p *Predictor) beliefOf(node int) belief {
	blocks, chances := p.Memberships.Of(node)
	return belief{blocks, chances, p.activitiesOf(int32(node)), 1 + node}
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
