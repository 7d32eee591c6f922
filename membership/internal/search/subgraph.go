package search

import (
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
)

// subgraph is a small weighted graph without loops or direction.
type subgraph struct {
	// whole, unless nil, stands in for starts and links.
	whole   *counts.Network
	starts  []int32
	links   []counts.Tally // neighbour and edges
	volumes []float32      // edge ends, those within a clustered node too
	// innerEnds counts those within each node, and is empty until a contraction.
	innerEnds []int32
}

func (g *subgraph) size() int { return len(g.volumes) }

func (g *subgraph) of(node int32) []counts.Tally { return g.links[g.starts[node]:g.starts[node+1]] }

func (g *subgraph) reset() {
	g.starts, g.links, g.volumes = append(g.starts[:0], 0), g.links[:0], g.volumes[:0]
	g.whole, g.innerEnds = nil, g.innerEnds[:0]
}

func (g *subgraph) closeNode(volume float32) {
	g.starts, g.volumes = append(g.starts, int32(len(g.links))), append(g.volumes, volume)
}

// concatenate appends parts whose links already have their final numbers.
func (g *subgraph) concatenate(parts []subgraph) {
	links := 0
	for _, part := range parts {
		links += len(part.links)
	}
	g.links = slices.Grow(g.links, links)
	for _, part := range parts {
		for _, end := range part.starts[1:] {
			g.starts = append(g.starts, int32(len(g.links))+end)
		}
		g.links, g.volumes, g.innerEnds = append(g.links, part.links...), append(g.volumes, part.volumes...), append(g.innerEnds, part.innerEnds...)
	}
}

// load starts from the block's members, each a cluster. position holds every
// node's place among its block's members.
func (in *inside) load(st *searcher, members, position []int32) {
	g, home, labels := &in.current, st.Labels[members[0]], st.Labels
	g.reset()
	g.links = slices.Grow(g.links, st.copySize(int32(home)))
	in.clusterOf, in.volume = bulk.Resized(in.clusterOf, len(members)), 0
	for i, node := range members {
		st.PrefetchLater(members[i:], labels)
		from, to := st.Starts[int(node)<<st.DirectionBits], st.Starts[int(node+1)<<st.DirectionBits]
		first := len(g.links)
		links, n := slices.Grow(g.links, int(to-from))[:first+int(to-from)], first
		for at, neighbour := range st.Neighbours[from:to] {
			links[n] = counts.Tally{Key: neighbour, Count: int32(at)}
			n += bulk.OneIf(labels[neighbour] == home) & bulk.OneIf(neighbour != node)
		}
		volume := int32(0)
		for k := first; k < n; k++ {
			edges := int32(1)
			if st.Repeats != nil {
				edges = st.Repeats[from+uint32(links[k].Count)]
			}
			links[k] = counts.Tally{Key: position[links[k].Key], Count: edges}
			volume += edges
		}
		g.links = links[:n]
		g.closeNode(float32(volume))
		in.clusterOf[i] = int32(i)
		in.volume += float32(volume)
	}
}

// wholeInside starts from all nodes of a network without repeats, each a cluster.
func wholeInside(net *counts.Network, pool *parallel.Pool) *inside {
	in := &inside{shared: true, pool: pool, clusterOf: bulk.Indices(net.NodeCount), volume: float32(len(net.Neighbours))}
	in.current = subgraph{whole: net, volumes: make([]float32, net.NodeCount)}
	for node := range net.NodeCount {
		in.current.volumes[node] = float32(len(net.Of(node)))
	}
	return in
}

// loadShared starts from the block's members too, but links each to the first
// member with the same neighbour.
func (in *inside) loadShared(st *model.State, members []int32) {
	b := &st.Blocks[st.Labels[members[0]]]
	slots := 16
	for slots < 2*min(int(b.Ends[0])+int(b.Ends[1]), st.NodeCount) {
		slots *= 2
	}
	in.firsts = bulk.Resized(in.firsts, slots)
	clear(in.firsts)
	pairs, g := in.next.links[:0], &in.current
	g.starts, g.innerEnds = bulk.Resized(g.starts, len(members)+2), g.innerEnds[:0]
	clear(g.starts)
	for i, node := range members {
		for _, neighbour := range st.Of(int(node)) {
			first := &in.firsts[int(uint64(neighbour)*0x9e3779b97f4a7c15>>32)&(slots-1)]
			if first.Key != neighbour+1 {
				*first = counts.Tally{Key: neighbour + 1, Count: int32(i)}
			} else if first.Count != int32(i) {
				pairs = append(pairs, counts.Tally{Key: first.Count, Count: int32(i)})
				g.starts[first.Count+2]++
				g.starts[i+2]++
			}
		}
	}
	in.clusterOf, g.volumes = bulk.Resized(in.clusterOf, len(members)), bulk.Resized(g.volumes, len(members))
	for i := range members {
		in.clusterOf[i], g.volumes[i] = int32(i), float32(g.starts[i+2])
		g.starts[i+2] += g.starts[i+1]
	}
	g.links = bulk.Resized(g.links, 2*len(pairs))
	for _, p := range pairs {
		g.links[g.starts[p.Key+1]] = counts.Tally{Key: p.Count, Count: 1}
		g.starts[p.Key+1]++
		g.links[g.starts[p.Count+1]] = counts.Tally{Key: p.Key, Count: 1}
		g.starts[p.Count+1]++
	}
	in.volume, in.next.links = float32(len(g.links)), pairs
}

// roster lists each block's members, and gives each node its place in the list.
func (s *searcher) roster() bulk.Groups {
	bulk.SortByLabel(&s.byBlock, s.Labels, len(s.Blocks), s.pool)
	byBlock := s.byBlock
	s.position = bulk.Resized(s.position, s.NodeCount)
	s.pool.Chunks(s.NodeCount, 1<<14, func(_, from, to int) {
		for at := from; at < to; at++ {
			node := byBlock.Nodes[at]
			s.position[node] = int32(at) - byBlock.Starts[s.Labels[node]]
		}
	})
	return byBlock
}

// copySize is the number of entries in a block's subgraph, or a little more.
func (s *searcher) copySize(r int32) int {
	return min(2*s.Inner(r), len(s.Neighbours)) + 1<<10
}
