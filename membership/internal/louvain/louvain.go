// Package louvain clusters nodes by modularity, level by level (Blondel et al.,
// J. Stat. Mech. 2008, P10008): nodes move between clusters, which then become the nodes.
package louvain

import (
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
)

// A pass over a whole graph has so many rounds, each of so many tasks, if that leaves a task its least nodes.
const rounds, tasksPerRound, leastNodesPerTask = 32, 8, 16

// Clustering holds the clusters of a graph, or of one block. Its storage serves one block after another.
type Clustering struct {
	current, next weightedGraph
	volume        float32
	// Blocks have a thread each, but a whole graph is shared out on the pool.
	pool     *parallel.Pool
	counters []linkCounter // by worker

	// While nodes move, these hold each node's cluster, and each cluster's edge ends.
	choice         []int32
	clusterVolumes []float32
	byCluster      bulk.Groups
}

// linkCounter adds up some nodes' edges by cluster.
type linkCounter struct {
	edgesTo []int32 // zero between uses
	seen    []int32
	around  []int32 // see prefetch
}

// New starts from all nodes of a network without repeats, each a cluster. The pool must not be nil.
func New(net *counts.Network, pool *parallel.Pool) *Clustering {
	c := &Clustering{pool: pool, volume: float32(len(net.Neighbours))}
	c.current = weightedGraph{whole: net, volumes: make([]float32, net.NodeCount), innerEnds: make([]int32, net.NodeCount)}
	for node := range net.NodeCount {
		c.current.volumes[node] = float32(len(net.Of(node)))
	}
	return c
}

// LoadBlock starts again from one block's members, each a cluster, and the edges
// among them. They must lie in order in a list of all nodes, in which place holds each node's place.
func (c *Clustering) LoadBlock(net *counts.Network, members, place []int32) {
	g, first := &c.current, place[members[0]]
	g.reset()
	for i, node := range members {
		net.PrefetchRuns(members, i)
		neighbours, n := net.Of(int(node)), len(g.links)
		links := slices.Grow(g.links, len(neighbours))[:n+len(neighbours)]
		for _, neighbour := range neighbours {
			member := place[neighbour] - first
			links[n] = counts.Tally{Key: member, Count: 1}
			n += bulk.OneIf(uint(member) < uint(len(members))) & bulk.OneIf(int(member) != i)
		}
		volume := n - len(g.links)
		g.links = links[:n]
		g.closeNode(float32(volume), 0)
	}
	c.volume = float32(len(g.links))
}

// Volumes counts each cluster's edge ends.
func (c *Clustering) Volumes() []float32 { return c.current.volumes }

// InnerEnds counts the edge ends within each cluster, loops aside.
func (c *Clustering) InnerEnds() []int32 { return c.current.innerEnds }

// Join goes up one level, after at most so many passes of moves, and returns the new cluster of
// each old one, until the next call. A higher resolution gives smaller clusters.
func (c *Clustering) Join(resolution float32, passes int, stream *random.Stream) (parents []int32) {
	n := c.current.size()
	c.choice, c.counters = bulk.Resized(c.choice, n), bulk.Resized(c.counters, c.pool.Workers())
	for i, old := range c.counters {
		c.counters[i] = linkCounter{bulk.Resized(old.edgesTo, n), bulk.Resized(old.seen, n+1), old.around}
	}
	c.clusterVolumes = append(c.clusterVolumes[:0], c.current.volumes...)
	for node := range c.choice {
		c.choice[node] = int32(node)
	}
	first, perVolume := stream.IntN(n), resolution/max(c.volume, 1)
	for range passes {
		if c.moveRange(first, n, perVolume)+c.moveRange(0, first, perVolume) < n/20 {
			break
		}
	}
	number, clusters := c.counters[0].edgesTo, 0
	for node, choice := range c.choice {
		if number[choice] == 0 {
			clusters++
			number[choice] = int32(clusters)
		}
		c.choice[node] = number[choice] - 1
	}
	clear(number)
	c.contract(clusters)
	return c.choice
}

func (c *Clustering) inRounds() bool {
	return c.pool != nil && c.current.size() >= rounds*tasksPerRound*leastNodesPerTask
}

// moveRange moves each node to its best cluster. A round's nodes choose at once and then move in order.
func (c *Clustering) moveRange(from, to int, perVolume float32) (moves int) {
	if !c.inRounds() {
		for node := int32(from); node < int32(to); node++ {
			moves += c.move(node, c.bestCluster(&c.counters[0], node, perVolume))
		}
		return moves
	}
	best := make([]int32, c.current.size()/rounds)
	for ; from < to; from += len(best) {
		best = best[:min(len(best), to-from)]
		c.pool.Chunks(len(best), len(best)/tasksPerRound+1, func(worker, first, end int) {
			for i := first; i < end; i++ {
				if (i-first)%nodesAhead == 0 && kernel.Outgrows(c.choice) {
					c.prefetchMoves(&c.counters[worker], from+i, from+end)
				}
				best[i] = c.bestCluster(&c.counters[worker], int32(from+i), perVolume)
			}
		})
		for i, cluster := range best {
			if c.clusterVolumes[cluster] <= 0 { // its nodes have left meanwhile
				cluster = c.bestCluster(&c.counters[0], int32(from+i), perVolume)
			}
			moves += c.move(int32(from+i), cluster)
		}
	}
	return moves
}

func (c *Clustering) move(node, cluster int32) (moves int) {
	home, volume := c.choice[node], c.current.volumes[node]
	c.clusterVolumes[home] -= volume
	c.clusterVolumes[cluster] += volume
	c.choice[node] = cluster
	return bulk.OneIf(cluster != home)
}

// countLinks adds a node's edges to the counter, and lists new clusters from seen[n].
func (c *Clustering) countLinks(counter *linkCounter, node int32, n int) int {
	g, choice, edgesTo, seen := &c.current, c.choice, counter.edgesTo, counter.seen
	add := func(other, edges int32) {
		cluster := choice[other]
		seen[n] = cluster
		n += bulk.OneIf(edgesTo[cluster] == 0)
		edgesTo[cluster] += edges
	}
	if g.whole != nil {
		for _, neighbour := range g.whole.Of(int(node)) {
			if neighbour != node {
				add(neighbour, 1)
			}
		}
		return n
	}
	for _, l := range g.links[g.starts[node]:g.starts[node+1]] {
		add(l.Key, l.Count)
	}
	return n
}

func (c *Clustering) bestCluster(counter *linkCounter, node int32, perVolume float32) int32 {
	seen, edgesTo, volumes := counter.seen[:c.countLinks(counter, node, 0)], counter.edgesTo, c.clusterVolumes
	home, volume := c.choice[node], c.current.volumes[node]
	perVolume *= volume
	// Home is scored again below, but with the node's own volume, so no higher.
	best, highest := home, float32(edgesTo[home])-perVolume*(volumes[home]-volume)
	for _, cluster := range seen {
		if merit := float32(edgesTo[cluster]) - perVolume*volumes[cluster]; merit > highest {
			best, highest = cluster, merit
		}
		edgesTo[cluster] = 0
	}
	return best
}

// contract makes the clusters the nodes of the current graph.
func (c *Clustering) contract(clusters int) {
	bulk.SortByLabel(&c.byCluster, c.choice, clusters, c.pool)
	c.next.reset()
	if c.inRounds() {
		var parts [rounds]weightedGraph
		c.pool.Run(len(parts), func(worker, i int) {
			part := weightedGraph{starts: []int32{0}}
			c.contractRange(&part, &c.counters[worker], i*clusters/len(parts), (i+1)*clusters/len(parts))
			parts[i] = part
		})
		c.next.concatenate(parts[:])
	} else {
		c.contractRange(&c.next, &c.counters[0], 0, clusters)
	}
	c.current, c.next = c.next, c.current
}

func (c *Clustering) contractRange(next *weightedGraph, counter *linkCounter, from, to int) {
	for cluster := int32(from); cluster < int32(to); cluster++ {
		n, volume, inner := 0, float32(0), int32(0)
		for i, node := range c.byCluster.Members(cluster) {
			if at := int(c.byCluster.Starts[cluster]) + i; at%nodesAhead == 0 && kernel.Outgrows(c.choice) {
				c.prefetch(counter, c.byCluster.Nodes[at:min(at+nodesAhead, len(c.choice))])
			}
			n = c.countLinks(counter, node, n)
			volume += c.current.volumes[node]
			inner += c.current.innerEnds[node]
		}
		inner += counter.edgesTo[cluster]
		links, used := slices.Grow(next.links, n)[:len(next.links)+n], len(next.links)
		for _, other := range counter.seen[:n] {
			links[used] = counts.Tally{Key: other, Count: counter.edgesTo[other]}
			used += bulk.OneIf(other != cluster)
			counter.edgesTo[other] = 0
		}
		next.links = links[:used]
		next.closeNode(volume, inner)
	}
}
