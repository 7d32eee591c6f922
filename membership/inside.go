package membership

import (
	"slices"

	"github.com/netfit/netfit/internal/random"
)

// subgraph is a small weighted graph without loops or direction.
type subgraph struct {
	starts  []int32
	links   []tally   // neighbour and edges
	volumes []float32 // edge ends, those within a clustered node too
}

func (g *subgraph) size() int { return len(g.volumes) }

func (g *subgraph) of(node int32) []tally { return g.links[g.starts[node]:g.starts[node+1]] }

func (g *subgraph) reset() {
	g.starts, g.links, g.volumes = append(g.starts[:0], 0), g.links[:0], g.volumes[:0]
}

func (g *subgraph) closeNode(volume float32) {
	g.starts, g.volumes = append(g.starts, int32(len(g.links))), append(g.volumes, volume)
}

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

// load starts from the block's members, each a cluster. position holds every
// node's place among its block's members.
func (in *inside) load(st *state, members, position []int32) {
	g, home, labels := &in.current, st.labels[members[0]], st.labels
	g.reset()
	g.links = slices.Grow(g.links, st.copySize(int32(home)))
	in.clusterOf, in.volume = resized(in.clusterOf, len(members)), 0
	for i, node := range members {
		from, to := st.Starts[int(node)<<st.shift], st.Starts[int(node+1)<<st.shift]
		first := len(g.links)
		links, n := slices.Grow(g.links, int(to-from))[:first+int(to-from)], first
		for at, neighbour := range st.Neighbours[from:to] {
			links[n] = tally{neighbour, int32(at)}
			n += oneIf(labels[neighbour] == home) & oneIf(neighbour != node)
		}
		volume := int32(0)
		for k := first; k < n; k++ {
			edges := int32(1)
			if st.repeats != nil {
				edges = st.repeats[from+uint32(links[k].count)]
			}
			links[k] = tally{position[links[k].key], edges}
			volume += edges
		}
		g.links = links[:n]
		g.closeNode(float32(volume))
		in.clusterOf[i] = int32(i)
		in.volume += float32(volume)
	}
}

// copySize is the number of entries in a block's subgraph, or a little more.
func (st *state) copySize(r int32) int {
	return min(2*st.inner(r), len(st.Neighbours)) + 1<<10
}

// loadShared starts from the block's members too, but links each to the first
// member with the same neighbour.
func (in *inside) loadShared(st *state, members []int32) {
	b := &st.blocks[st.labels[members[0]]]
	slots := 16
	for slots < 2*min(int(b.ends[0])+int(b.ends[1]), st.nodes) {
		slots *= 2
	}
	in.firsts = resized(in.firsts, slots)
	clear(in.firsts)
	pairs, g := in.next.links[:0], &in.current
	g.starts = resized(g.starts, len(members)+2)
	clear(g.starts)
	for i, node := range members {
		for _, neighbour := range st.Of(int(node)) {
			first := &in.firsts[int(uint64(neighbour)*0x9e3779b97f4a7c15>>32)&(slots-1)]
			if first.key != neighbour+1 {
				*first = tally{neighbour + 1, int32(i)}
			} else if first.count != int32(i) {
				pairs = append(pairs, tally{first.count, int32(i)})
				g.starts[first.count+2]++
				g.starts[i+2]++
			}
		}
	}
	in.clusterOf, g.volumes = resized(in.clusterOf, len(members)), resized(g.volumes, len(members))
	for i := range members {
		in.clusterOf[i], g.volumes[i] = int32(i), float32(g.starts[i+2])
		g.starts[i+2] += g.starts[i+1]
	}
	g.links = resized(g.links, 2*len(pairs))
	for _, p := range pairs {
		g.links[g.starts[p.key+1]] = tally{p.count, 1}
		g.starts[p.key+1]++
		g.links[g.starts[p.count+1]] = tally{p.key, 1}
		g.starts[p.count+1]++
	}
	in.volume, in.next.links = float32(len(g.links)), pairs
}

// oneIf compiles to a flag-setting instruction, not a branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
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
		if moves*tune.clusterStop < n {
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
		n, volume := 0, float32(0)
		for _, node := range byCluster.members(cluster) {
			n = in.tallyLinks(node, n)
			volume += in.current.volumes[node]
		}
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

// halve grows half of the block's volume from a random seed, and returns for
// each node of the current graph 1 if it is in that half.
func (in *inside) halve(stream *random.Stream) []int32 {
	g := &in.current
	n := g.size()
	in.choice = resized(in.choice, n)
	clear(in.choice)
	queue, goal := in.seen[:0], (in.volume+float32(n))/2
	take := func(node int32) {
		if in.choice[node] == 0 && goal > (g.volumes[node]+1)/2 {
			in.choice[node], goal, queue = 1, goal-g.volumes[node]-1, append(queue, node)
		}
	}
	first, done := stream.IntN(n), 0
	for seed := first; seed < first+n && goal > 0; seed++ {
		for take(int32(seed % n)); done < len(queue) && goal > 0; done++ {
			for _, l := range g.of(queue[done]) {
				take(l.key)
			}
		}
	}
	in.seen = queue
	return in.choice
}

// hubs returns 1 for the members of highest degree, which hold about half of the edge ends.
func (in *inside) hubs(net *network, members []int32) []int32 {
	in.choice = resized(in.choice, len(members))
	ends := 0
	for i, node := range members {
		in.choice[i] = int32(len(net.Of(int(node))))
		ends += int(in.choice[i])
	}
	in.seen = append(in.seen[:0], in.choice...)
	slices.Sort(in.seen)
	highestLeaf, left := int32(0), ends/2
	for _, degree := range in.seen {
		if left -= int(degree); left >= 0 {
			highestLeaf = degree
		}
	}
	for i, degree := range in.choice {
		in.choice[i] = int32(oneIf(degree > highestLeaf))
	}
	return in.choice
}
