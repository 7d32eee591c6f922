// Package model says what a block model is. A model is a list of terms, each
// with two faces. To the search it is a [Term]: a part of the description
// length, with the parameters summed out. To the sampler and the estimator it
// is a [Factor] of the likelihood at given parameters.
package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/family"
)

// MaxBlocks is the most blocks that a partition may have.
const MaxBlocks = 30_000

// Model is what a description length is measured under.
type Model struct {
	// Structure defaults to DegreeCorrected.
	Structure Structure
	Nested    bool
	// Values is nil where edges have none.
	Values family.Evidence
	// Attributes is nil where those of the nodes are no part of the model.
	Attributes *Attributes

	prepared *layeredGraph
}

// Check reports a model that does not suit a graph.
func (m Model) Check(g *graph.Graph) error {
	switch {
	case g.NodeCount() == 0:
		return errors.New("the graph has no nodes")
	case g.Windows() != nil:
		return errors.New("a graph with windows has a block for each node in each window, which a partition of its nodes cannot give")
	case g.Layers() != nil && m.Structure.CheckLayers() != nil:
		return m.Structure.CheckLayers()
	case g.Layers() != nil && len(g.Layers().Levels) > math.MaxUint16:
		return errors.New("the graph has too many layers")
	case m.Nested && !m.Structure.Nests():
		return fmt.Errorf("a hierarchy describes the edge counts between blocks, which structure %q does not have; use %q or %q", m.Structure, DegreeCorrected, Plain)
	case m.Structure == Assortative && g.Bipartite():
		return errors.New("the assortative structure needs edges within blocks, which a two-sided graph does not have")
	case m.Values != nil && (g.Adjacency().Edges == nil && g.EdgeCount() > 0 || len(m.Values.Observations()) != g.EdgeCount()):
		return errors.New("the values do not belong to this graph")
	case m.Attributes != nil && len(m.Attributes.Starts) != g.NodeCount()+1:
		return errors.New("the attributes do not belong to this graph")
	}
	return m.Structure.Check()
}

// FewestBlocks is one, or one for each side.
func FewestBlocks(g *graph.Graph) int { return 1 + bulk.OneIf(g.Bipartite()) }

// Undivided returns the partition with one block, or one for each side.
func Undivided(g *graph.Graph) Partition {
	p := Partition{Blocks: make([]int32, g.NodeCount()), Count: FewestBlocks(g)}
	for node := g.SideCounts()[0]; node < len(p.Blocks); node++ {
		p.Blocks[node] = 1
	}
	return p
}

// Partition puts each node in one of Count blocks, none of them empty.
type Partition struct {
	Blocks []int32
	Count  int
	// Parents holds a nested model's hierarchy: Parents[0][r] is the level 1
	// group of block r, Parents[1] groups those, and so on. The single group
	// at the top is left out.
	Parents [][]int32
}

// InNodeOrder returns the partition with its blocks and groups numbered by
// their first nodes, so that equal partitions are equal values. Count is not read.
func (p Partition) InNodeOrder() Partition {
	ordered := Partition{Blocks: slices.Clone(p.Blocks)}
	originals := bulk.Renumber(ordered.Blocks)
	ordered.Count = len(originals)
	for _, parents := range p.Parents {
		bulk.Relabel(originals, parents)
		ordered.Parents, originals = append(ordered.Parents, originals), bulk.Renumber(originals)
	}
	return ordered
}
