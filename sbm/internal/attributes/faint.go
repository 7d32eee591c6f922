package attributes

import (
	"cmp"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/random"
)

// AreCarriedBy reports whether a partition clearly goes with any of the attributes in use.
func (s Set) AreCarriedBy(p model.Partition) bool {
	return slices.ContainsFunc(s.Uses(p), func(u Use) bool { return u.Saving > decisiveNats })
}

// Classes deals the nodes into blocks by the attribute that the edges follow most, and those that lack it at random.
// Neighbouring ranges of numbers go together. It returns nil if no attribute is in use, or a block stays empty.
func (s Set) Classes(g *graph.Graph, blocks int, stream random.Stream) *model.Partition {
	used := s.used()
	if len(used) == 0 {
		return nil
	}
	c := slices.MaxFunc(used, func(a, b *Column) int { return cmp.Compare(a.likeness(g), b.likeness(g)) })
	p := &model.Partition{Blocks: make([]int32, g.NodeCount()), Count: blocks}
	for node := range p.Blocks {
		level := stream.IntN(c.Keys)
		if own := c.TraitsOf(int32(node)); len(own) > 0 {
			level = int(own[0].Key)
		}
		p.Blocks[node] = int32((level*blocks + stream.IntN(blocks)) / c.Keys)
	}
	if len(bulk.Renumber(p.Blocks)) < blocks {
		return nil
	}
	return p
}
