package membership

import "github.com/netfit/netfit/internal/random"

// inside clusters the edges within one block by modularity, level by level.
// The clusters are the groups that move together, and seed the block's split.
type inside struct {
	current, next subgraph
	// clusterOf gives each of the block's members its node in the current graph.
	clusterOf []int32
	volume    float32

	choice, edgesTo, seen []int32
	firsts                []tally
	clusterVolumes        []float32
}

// cluster joins clusters by passes of local modularity moves, and returns how
// many there then are. A higher resolution gives smaller clusters. To go up
// another level, contract first.
func (in *inside) cluster(resolution float32, passes int, stream *random.Stream) int {
	g := &in.current
	n := g.size()
	in.choice, in.seen = resized(in.choice, n), resized(in.seen, n+1)
	in.edgesTo = resized(in.edgesTo, n)
	clear(in.edgesTo)
	in.clusterVolumes = append(in.clusterVolumes[:0], g.volumes...)
	for node := range in.choice {
		in.choice[node] = int32(node)
	}
	first, perVolume := stream.IntN(n), resolution/max(in.volume, 1)
	for range passes {
		moves := 0
		for node := first; node < first+n; node++ {
			moves += in.moveToBest(int32(node-n*oneIf(node >= n)), perVolume)
		}
		if moves < n/20 {
			break
		}
	}
	number, clusters := in.edgesTo, int32(0) // zero again by now
	for node, choice := range in.choice {
		if number[choice] == 0 {
			clusters++
			number[choice] = clusters
		}
		in.choice[node] = number[choice] - 1
	}
	for i, cluster := range in.clusterOf {
		in.clusterOf[i] = in.choice[cluster]
	}
	return int(clusters)
}

// tallyLinks adds a node's edges to edgesTo by cluster, and lists new clusters from seen[n].
func (in *inside) tallyLinks(node int32, n int) int {
	choice, edgesTo, seen := in.choice, in.edgesTo, in.seen
	for _, l := range in.current.of(node) {
		cluster := choice[l.key]
		seen[n] = cluster
		n += oneIf(edgesTo[cluster] == 0)
		edgesTo[cluster] += l.count
	}
	return n
}

func (in *inside) moveToBest(node int32, perVolume float32) (moves int) {
	seen := in.seen[:in.tallyLinks(node, 0)]
	home, volume := in.choice[node], in.current.volumes[node]
	in.clusterVolumes[home] -= volume
	perVolume *= volume
	best, highest := home, float32(in.edgesTo[home])-perVolume*in.clusterVolumes[home]
	for _, cluster := range seen {
		if merit := float32(in.edgesTo[cluster]) - perVolume*in.clusterVolumes[cluster]; merit > highest {
			best, highest = cluster, merit
		}
		in.edgesTo[cluster] = 0
	}
	in.clusterVolumes[best] += volume
	in.choice[node] = best
	return oneIf(best != home)
}

// innerShare is the share of the edge ends that lie within the clusters just found.
func (in *inside) innerShare() float64 {
	inner := 0
	for node, cluster := range in.choice {
		for _, l := range in.current.of(int32(node)) {
			inner += int(l.count) * oneIf(in.choice[l.key] == cluster)
		}
	}
	return float64(inner) / float64(max(in.volume, 1))
}

// contract makes the clusters the nodes of the current graph.
func (in *inside) contract(clusters int) {
	clear(in.edgesTo)
	byCluster, next := groupByLabel(in.choice, clusters, nil), &in.next
	next.reset()
	for cluster := range int32(clusters) {
		n, volume, inner := 0, float32(0), int32(0)
		for _, node := range byCluster.members(cluster) {
			n = in.tallyLinks(node, n)
			volume += in.current.volumes[node]
			if len(in.current.innerEnds) > 0 {
				inner += in.current.innerEnds[node]
			}
		}
		next.innerEnds = append(next.innerEnds, inner+in.edgesTo[cluster])
		for _, other := range in.seen[:n] {
			if other != cluster {
				next.links = append(next.links, tally{other, in.edgesTo[other]})
			}
			in.edgesTo[other] = 0
		}
		next.closeNode(volume)
	}
	in.current, in.next = in.next, in.current
}
