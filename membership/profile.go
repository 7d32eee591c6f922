package membership

import "github.com/netfit/netfit/internal/parallel"

// tally counts the edges to a column, or the nodes in a degree class.
type tally struct{ key, count int32 }

// The first links of a profile have fixed meanings.
const (
	noLink    = iota // always zero
	innerLink        // edges with both ends in the set, each once
	homeLink         // to the rest of the set's own block, one for each direction
	awayLinks = homeLink + 2
)

// profile sums up the edges of a set of nodes from one block: a single node, a
// group or the whole block. It is all that a move of the set depends on.
type profile struct {
	size    int32
	ends    [2]int32 // by direction
	links   []tally
	sums    []float64 // network.width for each link
	degrees []tally
}

func (p *profile) linkSums(link, width int) []float64 { return p.sums[link*width:][:width] }

// gatherer builds profiles. Each worker has its own.
type gatherer struct {
	_   [cacheLinePad]byte
	net *network
	// The profile is overwritten by the next gather.
	profile
	counts      []int32 // by column, and zero between calls
	columnSums  []float64
	touched     []int32
	used        int
	classCounts []int32
	shelf       shelf
	prefetched  int   // keeps the compiler from dropping prefetch's loads
	inner       int32 // a spare block, to which edges inside the set are counted
	_           [cacheLinePad]byte
}

func newGatherer(net *network) *gatherer {
	return &gatherer{net: net, classCounts: private[int32](net.classes), profile: profile{degrees: private[tally](net.classes + 2)}}
}

func newGatherers(net *network, pool *parallel.Pool) []*gatherer {
	gatherers := make([]*gatherer, pool.Workers())
	for i := range gatherers {
		gatherers[i] = newGatherer(net)
	}
	return gatherers
}

// reserve makes room for labels below blocks.
func (g *gatherer) reserve(blocks int) {
	if blocks <= int(g.inner) {
		return
	}
	g.inner = int32(blocks)
	columns := (blocks + 1) << g.net.shift
	g.counts = private[int32](columns)
	g.columnSums = private[float64](columns * g.net.width)
	g.touched = private[int32](columns + 1)
	g.links = private[tally](awayLinks + columns)
	g.sums = private[float64]((awayLinks + columns) * g.net.width)
}

// prefetchBatch is how many nodes are worth prefetching at once.
const prefetchBatch = 32

// prefetch draws the labels of some nodes' neighbours into cache. Its loads
// overlap, where those of a count wait for each other.
func (g *gatherer) prefetch(nodes []int32, labels []uint16) {
	const cachedNodes = 1 << 18
	if len(labels) < cachedNodes {
		return
	}
	sum := 0
	for _, node := range nodes {
		if neighbours := g.net.Of(int(node)); len(neighbours) > 0 {
			sum += int(neighbours[0] + neighbours[len(neighbours)-1])
		}
	}
	for _, node := range nodes {
		for _, neighbour := range g.net.Of(int(node)) {
			sum += int(labels[neighbour])
		}
	}
	g.prefetched = sum
}

// gather returns the profile of one node.
func (g *gatherer) gather(node int32, labels []uint16) *profile {
	net := g.net
	g.size, g.degrees = 1, g.degrees[:0]
	for direction := range net.directions() {
		from, to := net.span(node, direction)
		g.ends[direction] = g.count(node, from, to, direction, labels, nil)
		if classOf := net.classOf[direction]; classOf != nil {
			g.degrees = append(g.degrees, tally{classOf[to-from], 1})
		}
	}
	return g.finish(int32(labels[node]))
}

// gatherGroup returns the profile of nodes that share a block and a number in
// groupOf. With a nil groupOf, edges among them count as links to their block.
func (g *gatherer) gatherGroup(members []int32, labels []uint16, groupOf []int32) *profile {
	net := g.net
	degrees, classes := resized(g.degrees, net.classes+1), 0
	g.size, g.ends = int32(len(members)), [2]int32{}
	for i, node := range members {
		if i%prefetchBatch == 0 && groupOf == nil {
			g.prefetch(members[i:min(i+prefetchBatch, len(members))], labels)
		}
		for direction := range net.directions() {
			from, to := net.span(node, direction)
			g.ends[direction] += g.count(node, from, to, direction, labels, groupOf)
			if classOf := net.classOf[direction]; classOf != nil {
				class := classOf[to-from]
				degrees[classes].key = class
				classes += oneIf(g.classCounts[class] == 0)
				g.classCounts[class]++
			}
		}
	}
	g.degrees = degrees[:classes]
	for i, d := range g.degrees {
		g.degrees[i].count, g.classCounts[d.key] = g.classCounts[d.key], 0
	}
	return g.finish(int32(labels[members[0]]))
}

// count adds one run of a node's edges to the columns, and returns their number.
// These are the hottest loops, so the common cases have their own, with no
// branch that depends on the data.
func (g *gatherer) count(node int32, from, to uint32, direction int, labels []uint16, groupOf []int32) (ends int32) {
	net := g.net
	counts, touched, used, shift := g.counts, g.touched, g.used, net.shift&1
	add := func(block, edges int32) int32 {
		column := block<<shift | int32(direction)
		count := counts[column]
		touched[used] = column
		used += oneIf(count == 0)
		counts[column] = count + edges
		return column
	}
	inner, neighbours := g.inner, net.Neighbours[from:to]
	innerIf := func(same bool, label uint16) int32 { return int32(label) + (inner-int32(label))&-int32(oneIf(same)) }
	ends = int32(len(neighbours))
	switch bare := net.repeats == nil && net.observations == nil; {
	case bare && groupOf == nil:
		used = countLabels(counts[direction:], touched, used, neighbours, labels, node, inner, shift, int32(direction))
	default:
		for i, neighbour := range neighbours {
			edges := int32(1)
			if net.repeats != nil {
				edges = net.repeats[int(from)+i]
				ends += edges - 1
			}
			same := neighbour == node || groupOf != nil && groupOf[neighbour] == groupOf[node]
			if column := add(innerIf(same, labels[neighbour]), edges); net.observations != nil {
				o, sums := net.observations[int(from)+i], g.columnSums[int(column)*net.width:]
				sums[0] += float64(o.Weight)
				sums[o.Slot] += float64(o.Value)
			}
		}
	}
	g.used = used
	return ends
}

// finish moves the counts into the profile and leaves them zero.
func (g *gatherer) finish(home int32) *profile {
	net := g.net
	links, counts := g.links[:cap(g.links)], g.counts
	links[innerLink].count = 0
	for direction := range net.directions() {
		inner, own := net.column(g.inner, direction), net.column(home, direction)
		links[innerLink].count += counts[inner]
		links[homeLink+direction] = tally{own, counts[own]}
		counts[inner], counts[own] = 0, 0
	}
	links[innerLink].count /= 2 // seen from both ends
	n := awayLinks
	for _, column := range g.touched[:g.used] {
		count := counts[column]
		links[n] = tally{column, count}
		n += int(uint32(-count) >> 31) // skips the columns taken above
		counts[column] = 0
	}
	g.links, g.used = links[:n], 0
	if net.width > 0 {
		g.finishSums()
	}
	return &g.profile
}

func (g *gatherer) finishSums() {
	net, width := g.net, g.net.width
	g.sums = g.sums[:len(g.links)*width]
	clear(g.sums)
	take := func(link int, column int32, share float64) {
		to, from := g.linkSums(link, width), g.columnSums[int(column)*width:][:width]
		for i, sum := range from {
			to[i] += share * sum
			from[i] = 0
		}
	}
	for direction := range net.directions() {
		take(innerLink, net.column(g.inner, direction), 0.5)
		take(homeLink+direction, g.links[homeLink+direction].key, 1)
	}
	for link := awayLinks; link < len(g.links); link++ {
		take(link, g.links[link].key, 1)
	}
}

// shelf keeps copies of profiles in shared storage.
type shelf struct {
	tallies []tally
	sums    []float64
}

func (s *shelf) keep(p *profile) profile {
	kept := *p
	s.tallies = append(append(s.tallies, p.links...), p.degrees...)
	s.sums = append(s.sums, p.sums...)
	tail := s.tallies[len(s.tallies)-len(p.links)-len(p.degrees):]
	kept.links, kept.degrees = tail[:len(p.links)], tail[len(p.links):]
	kept.sums = s.sums[len(s.sums)-len(p.sums):]
	return kept
}

func (s *shelf) empty() { s.tallies, s.sums = s.tallies[:0], s.sums[:0] }

// countLabels stands apart so that its loop has the registers to itself.
//
//go:noinline
func countLabels(counts, touched []int32, used int, neighbours []int32, labels []uint16, node, inner int32, shift uint, direction int32) int {
	for _, neighbour := range neighbours {
		block := int32(labels[neighbour])
		if neighbour == node {
			block = inner
		}
		block <<= shift & 1
		count := counts[block]
		touched[used] = block | direction
		used += oneIf(count == 0)
		counts[block] = count + 1
	}
	return used
}
