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
	"github.com/netfit/netfit/sbm/internal/layers"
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
	// Layers draws so many sets of edges on the same blocks, each of the given Degree and with its own
	// propensities, partners and effects. NoiseLayers adds so many that ignore the blocks.
	Layers, NoiseLayers int
	// Windows draws the edges anew so many times. Between two, each node is given any block with the chance Redrawn.
	Windows int
	Redrawn float64
	// Attributes gives each node so many categories. Each names its block, or with the chance AttributeNoise any block.
	Attributes     int
	AttributeNoise float64
	Seed           uint64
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
	if fault := cmp.Or(p.partFault(), p.sizeFault(), p.blockFault()); fault != "" {
		return nil, fmt.Errorf("%w: %s", ErrImpossible, fault)
	}
	plan := simulate.Plan{
		Spec: planted.Spec{
			Shape: p.Shape, Nodes: p.Nodes, Blocks: p.Blocks, Degree: p.Degree, Noise: p.Noise,
			Tail: p.Tail, Groups: p.Groups, Directed: p.Directed, Seed: p.Seed,
		},
		Values: p.Values, Layers: p.Layers, NoiseLayers: p.NoiseLayers, Windows: p.Windows, Redrawn: p.Redrawn,
		Attributes: p.Attributes, AttributeNoise: p.AttributeNoise,
	}
	pool := parallel.NewPool(p.Threads)
	defer pool.Close()
	list, blocks, err := plan.Draw(bulk.NewRunner(ctx, pool))
	if errors.Is(err, simulate.ErrCrowded) {
		when := ""
		if p.Windows > 1 {
			when = " in every window, as nodes come and go"
		}
		return nil, fmt.Errorf("%w: %d blocks of %d nodes have no room for degree %v%s; lower the degree or the blocks, or raise the noise",
			ErrImpossible, p.Blocks, p.Nodes/p.Blocks, p.Degree, when)
	} else if err != nil {
		return nil, err
	}
	s := &Simulation{EdgeList: list, Blocks: blocks[0], Parents: plan.Parents(), threads: p.Threads}
	if p.Windows > 0 {
		s.InWindows, s.Blocks = blocks, commonestOf(blocks)
	}
	s.Attributes = plan.DrawAttributes(s.Blocks)
	return s, nil
}

func commonestOf(inWindows [][]int32) (commonest []int32) {
	own := make([]int32, len(inWindows))
	for node := range inWindows[0] {
		for window, blocks := range inWindows {
			own[window] = blocks[node]
		}
		commonest = append(commonest, layers.Commonest([]int32{0, int32(len(own))}, own)...)
	}
	return commonest
}

// parts counts the layers in all windows.
func (p Planted) parts() float64 {
	return (float64(max(p.Layers, 1)) + float64(p.NoiseLayers)) * float64(max(p.Windows, 1))
}

func (p Planted) edges() float64 { return p.parts() * p.Degree * float64(p.Nodes) / 2 }

func (p Planted) partFault() string {
	const mostAttributes = 100
	switch {
	case min(p.Layers, p.NoiseLayers, p.Windows) < 0 || p.parts() > MaxLayers:
		return fmt.Sprintf("the layers, the windows and their product must be from 0 to %d", MaxLayers)
	case p.Attributes < 0 || p.Attributes > mostAttributes:
		return fmt.Sprintf("attributes must be from 0 to %d", mostAttributes)
	case !(min(p.Redrawn, p.AttributeNoise) >= 0 && max(p.Redrawn, p.AttributeNoise) <= 1):
		return "the share that is redrawn and the attributes' noise must be from 0 to 1"
	}
	return ""
}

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
