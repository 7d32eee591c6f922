package sbm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/sbm/internal/simulate"
)

// Shape says where the edges of a planted block go, noise apart.
type Shape = planted.Shape

// The shapes.
const (
	// CommunityShape keeps a block's edges inside it.
	CommunityShape = planted.Community
	// RolesShape sends them to up to three other blocks.
	RolesShape = planted.Roles
	// BipartiteShape puts half of the blocks on each of two sides, and sends a
	// block's edges to up to three blocks of the other side.
	BipartiteShape = planted.Bipartite
)

// maxPlantedPairs limits the pairs of blocks that have a rate of their own.
const maxPlantedPairs = 10_000_000

// Planted describes a graph with blocks of equal size, for [Generate].
type Planted struct {
	// Shape defaults to CommunityShape.
	Shape Shape
	Nodes int
	// Blocks defaults to Nodes^0.35.
	Blocks int
	// Degree is the mean number of edge ends at a node, in and out together.
	Degree float64
	// Noise is the share of edges placed without regard to blocks, from 0 to 1.
	Noise float64
	// Tail, unless 0, makes degrees uneven. It is the exponent of the Pareto law
	// of the nodes' propensities, which are capped at 60 times the least: 1.8 is
	// heavy and 4 is mild.
	Tail     float64
	Directed bool
	// Groups gathers communities into a hierarchy, and holds the falling numbers of
	// groups at its levels. Each level takes half as many edges as the one below.
	Groups []int
	// Values, unless empty, gives edges values from one of [PlantedFamilies]. Each
	// pair of blocks has its own standard normal effect on the mean, or on its log.
	Values string
	Seed   uint64
	// Threads limits the cores used; 0 uses all. It never changes the result.
	Threads int
}

// ErrImpossible is wrapped by the error for a description that no graph can meet.
var ErrImpossible = errors.New("cannot generate this graph")

// Generate draws a graph without loops or repeated edges, in time proportional
// to its nodes and edges. Node i is named i.
func Generate(ctx context.Context, p Planted) (*Simulation, error) {
	p.Shape = cmp.Or(p.Shape, CommunityShape)
	p.Blocks = cmp.Or(p.Blocks, max(2, int(math.Pow(float64(max(1, p.Nodes)), 0.35))))
	if fault := cmp.Or(p.sizeFault(), p.blockFault()); fault != "" {
		return nil, fmt.Errorf("%w: %s", ErrImpossible, fault)
	}
	spec := planted.Spec{
		Shape: p.Shape, Nodes: p.Nodes, Blocks: p.Blocks, Degree: p.Degree, Noise: p.Noise,
		Tail: p.Tail, Groups: p.Groups, Directed: p.Directed, Seed: p.Seed,
	}
	model := spec.Model()
	if !model.Compensate(false) {
		return nil, fmt.Errorf("%w: %d blocks of %d nodes have no room for degree %v; lower the degree or the blocks, or raise the noise",
			ErrImpossible, p.Blocks, p.Nodes/p.Blocks, p.Degree)
	}
	pool := parallel.NewPool(p.Threads)
	defer pool.Close()
	runner := bulk.NewRunner(ctx, pool)
	s := &Simulation{EdgeList: model.Nodes(), Blocks: model.Blocks, Parents: spec.Parents(), threads: p.Threads}
	err := simulate.DrawEdges(runner, &s.EdgeList, model, int(p.edges()), p.Seed)
	if err == nil && p.Values != "" {
		err = simulate.DrawPlantedValues(runner, &s.EdgeList, s.Blocks, p.Blocks, p.Values, p.Seed)
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return s, nil
}

func (p Planted) edges() float64 { return p.Degree * float64(p.Nodes) / 2 }

func (p Planted) sizeFault() string {
	switch {
	case p.Nodes < 2 || p.Nodes > graph.MaxNodes:
		return fmt.Sprintf("nodes must be from 2 to %d", graph.MaxNodes)
	case !(p.Degree > 0):
		return "the degree must be above 0"
	case p.edges() > graph.MaxEdges:
		return fmt.Sprintf("%.3g edges are past the limit of %d", p.edges(), graph.MaxEdges)
	case !(p.Noise >= 0 && p.Noise <= 1):
		return "the noise must be from 0 to 1"
	case !(p.Tail == 0 || p.Tail >= 1):
		return "the tail's exponent must be at least 1, or 0 for even degrees"
	case p.Values != "" && simulate.PlantedFamilies()[p.Values] == nil:
		return fmt.Sprintf("values must be one of %s, not %q", strings.Join(PlantedFamilies(), ", "), p.Values)
	}
	return ""
}

func (p Planted) blockFault() string {
	switch most := min(p.Nodes/2, maxPlantedPairs/3); {
	case !slices.Contains([]Shape{CommunityShape, RolesShape, BipartiteShape}, p.Shape):
		return fmt.Sprintf("the shape must be community, roles or bipartite, not %q", p.Shape)
	case p.Blocks < 1 || p.Blocks > most:
		return fmt.Sprintf("blocks must be from 1 to %d", most)
	case p.Shape != CommunityShape && (p.Blocks < 2 || len(p.Groups) > 0):
		return fmt.Sprintf("the %s shape needs two blocks or more, and has no groups", p.Shape)
	}
	below := p.Blocks
	for _, groups := range p.Groups {
		if groups < 2 || groups >= below {
			return fmt.Sprintf("each level needs at least 2 groups, and fewer than the %d below it", below)
		}
		if below = groups; p.Blocks/groups > maxPlantedPairs/p.Blocks {
			return fmt.Sprintf("the groups hold more than %d pairs of blocks", maxPlantedPairs)
		}
	}
	return ""
}

// PlantedFamilies lists the families of values that [Generate] can draw.
func PlantedFamilies() []string { return slices.Sorted(maps.Keys(simulate.PlantedFamilies())) }
