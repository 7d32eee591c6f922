package louvain

import (
	"slices"

	"github.com/netfit/netfit/internal/model/counts"
)

// weightedGraph has neither loops nor direction. Its nodes are the clusters so far.
type weightedGraph struct {
	// whole, unless nil, stands in for starts and links.
	whole   *counts.Network
	starts  []int32
	links   []counts.Tally // neighbour and edges
	volumes []float32      // edge ends, those within a node too
	// innerEnds counts those within each node.
	innerEnds []int32
}

func (g *weightedGraph) size() int { return len(g.volumes) }

func (g *weightedGraph) reset() {
	*g = weightedGraph{starts: append(g.starts[:0], 0), links: g.links[:0], volumes: g.volumes[:0], innerEnds: g.innerEnds[:0]}
}

// closeNode adds a node, whose links are those added since the last.
func (g *weightedGraph) closeNode(volume float32, innerEnds int32) {
	g.starts, g.volumes, g.innerEnds = append(g.starts, int32(len(g.links))), append(g.volumes, volume), append(g.innerEnds, innerEnds)
}

// concatenate appends parts whose links already have their final numbers.
func (g *weightedGraph) concatenate(parts []weightedGraph) {
	links := 0
	for _, part := range parts {
		links += len(part.links)
	}
	g.links = slices.Grow(g.links, links)
	for _, part := range parts {
		for node, volume := range part.volumes {
			g.links = append(g.links, part.links[part.starts[node]:part.starts[node+1]]...)
			g.closeNode(volume, part.innerEnds[node])
		}
	}
}
