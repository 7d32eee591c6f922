package search

import (
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
)

// inside clusters the edges within one block by modularity, level by level.
// The clusters are the groups that move together, and seed the block's split.
type inside struct {
	current, next subgraph
	// clusterOf gives each of the block's members its node in the current graph.
	clusterOf []int32
	volume    float32
	// Blocks have a thread each, but a whole graph is shared out on the pool.
	shared   bool
	pool     *parallel.Pool
	counters []linkCounter // by worker

	choice, seen   []int32
	byCluster      bulk.Groups
	firsts         []counts.Tally
	clusterVolumes []float32
}

// A shared pass has so many rounds, each of so many tasks, if that leaves a task its least nodes.
const (
	clusterRounds, clusterTasks = 32, 8
	leastNodesToShare           = 16
)

// linkCounter adds up some nodes' edges by cluster.
type linkCounter struct {
	edgesTo []int32 // zero between uses
	seen    []int32
}

// cluster joins clusters by passes of local modularity moves, and returns how
// many there then are. A higher resolution gives smaller clusters. To go up
// another level, contract first.
func (in *inside) cluster(resolution float32, passes int, stream *random.Stream) int {
	g := &in.current
	n := g.size()
	in.choice, in.counters = bulk.Resized(in.choice, n), bulk.Resized(in.counters, in.pool.Workers())
	for i := range in.counters {
		c := &in.counters[i]
		c.edgesTo, c.seen = bulk.Resized(c.edgesTo, n), bulk.Resized(c.seen, n+1)
	}
	in.clusterVolumes = append(in.clusterVolumes[:0], g.volumes...)
	for node := range in.choice {
		in.choice[node] = int32(node)
	}
	first, perVolume := stream.IntN(n), resolution/max(in.volume, 1)
	for range passes {
		if in.moveRange(first, n, perVolume)+in.moveRange(0, first, perVolume) < n/20 {
			break
		}
	}
	number, clusters := in.counters[0].edgesTo, int32(0)
	for node, choice := range in.choice {
		if number[choice] == 0 {
			clusters++
			number[choice] = clusters
		}
		in.choice[node] = number[choice] - 1
	}
	clear(number)
	for i, cluster := range in.clusterOf {
		in.clusterOf[i] = in.choice[cluster]
	}
	return int(clusters)
}

func (in *inside) sharing() bool {
	return in.shared && in.current.size() >= clusterRounds*clusterTasks*leastNodesToShare
}

// moveRange moves each node to its best cluster. Where the work is shared, a
// round's nodes choose at once and then move in order.
func (in *inside) moveRange(from, to int, perVolume float32) (moves int) {
	if !in.sharing() {
		for node := int32(from); node < int32(to); node++ {
			moves += in.join(node, in.bestCluster(&in.counters[0], node, perVolume))
		}
		return moves
	}
	size := in.current.size() / clusterRounds
	for ; from < to; from += size {
		in.seen = bulk.Resized(in.seen, min(size, to-from))
		in.pool.Chunks(len(in.seen), size/clusterTasks+1, func(worker, first, end int) {
			for i := first; i < end; i++ {
				in.seen[i] = in.bestCluster(&in.counters[worker], int32(from+i), perVolume)
			}
		})
		for i, cluster := range in.seen {
			if in.clusterVolumes[cluster] <= 0 { // its nodes have left meanwhile
				cluster = in.bestCluster(&in.counters[0], int32(from+i), perVolume)
			}
			moves += in.join(int32(from+i), cluster)
		}
	}
	return moves
}

func (in *inside) join(node, cluster int32) (moves int) {
	home, volume := in.choice[node], in.current.volumes[node]
	in.clusterVolumes[home] -= volume
	in.clusterVolumes[cluster] += volume
	in.choice[node] = cluster
	return bulk.OneIf(cluster != home)
}

// tallyLinks adds a node's edges to the counter, and lists new clusters from seen[n].
func (in *inside) tallyLinks(c *linkCounter, node int32, n int) int {
	choice, edgesTo, seen := in.choice, c.edgesTo, c.seen
	add := func(other, edges int32) {
		cluster := choice[other]
		seen[n] = cluster
		n += bulk.OneIf(edgesTo[cluster] == 0)
		edgesTo[cluster] += edges
	}
	if net := in.current.whole; net != nil {
		for _, neighbour := range net.Of(int(node)) {
			if neighbour != node {
				add(neighbour, 1)
			}
		}
		return n
	}
	for _, l := range in.current.of(node) {
		add(l.Key, l.Count)
	}
	return n
}

func (in *inside) bestCluster(c *linkCounter, node int32, perVolume float32) int32 {
	seen, edgesTo, volumes := c.seen[:in.tallyLinks(c, node, 0)], c.edgesTo, in.clusterVolumes
	home, volume := in.choice[node], in.current.volumes[node]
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

// innerShare is the share of the edge ends that lie within the contracted clusters.
func (in *inside) innerShare() float64 {
	inner := 0
	for _, ends := range in.current.innerEnds {
		inner += int(ends)
	}
	return float64(inner) / float64(max(in.volume, 1))
}

// contract makes the clusters the nodes of the current graph.
func (in *inside) contract(clusters int) {
	bulk.SortByLabel(&in.byCluster, in.choice, clusters, in.pool)
	byCluster := in.byCluster
	in.next.reset()
	if in.sharing() {
		var parts [clusterRounds]subgraph
		in.pool.Run(len(parts), func(worker, i int) {
			var part subgraph
			part.reset()
			in.contractRange(&part, &in.counters[worker], byCluster, i*clusters/len(parts), (i+1)*clusters/len(parts))
			parts[i] = part
		})
		in.next.concatenate(parts[:])
	} else {
		in.contractRange(&in.next, &in.counters[0], byCluster, 0, clusters)
	}
	in.current, in.next = in.next, in.current
}

func (in *inside) contractRange(next *subgraph, c *linkCounter, byCluster bulk.Groups, from, to int) {
	for cluster := int32(from); cluster < int32(to); cluster++ {
		n, volume, inner := 0, float32(0), int32(0)
		for _, node := range byCluster.Members(cluster) {
			n = in.tallyLinks(c, node, n)
			volume += in.current.volumes[node]
			if len(in.current.innerEnds) > 0 {
				inner += in.current.innerEnds[node]
			}
		}
		next.innerEnds = append(next.innerEnds, inner+c.edgesTo[cluster])
		links, used := slices.Grow(next.links, n)[:len(next.links)+n], len(next.links)
		for _, other := range c.seen[:n] {
			links[used] = counts.Tally{Key: other, Count: c.edgesTo[other]}
			used += bulk.OneIf(other != cluster)
			c.edgesTo[other] = 0
		}
		next.links = links[:used]
		next.closeNode(volume)
	}
}
