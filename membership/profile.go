package membership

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
	net *network
	// The profile is overwritten by the next gather.
	profile
	counts      []int32 // by column, and zero between calls
	columnSums  []float64
	touched     []int32
	used        int
	classCounts []int32
	inner       int32 // a spare block, to which edges inside the set are counted
}

func newGatherer(net *network) *gatherer {
	return &gatherer{net: net, classCounts: make([]int32, net.classes)}
}

// reserve makes room for labels below blocks.
func (g *gatherer) reserve(blocks int) {
	if blocks <= int(g.inner) {
		return
	}
	g.inner = int32(blocks)
	columns := (blocks + 1) << g.net.shift
	g.counts = make([]int32, columns)
	g.columnSums = make([]float64, columns*g.net.width)
	g.touched = make([]int32, columns+1)
	g.links = make([]tally, awayLinks+columns)
	g.sums = make([]float64, (awayLinks+columns)*g.net.width)
}

// gather returns the profile of one node.
func (g *gatherer) gather(node int32, labels []uint16) *profile {
	net := g.net
	g.size, g.degrees = 1, g.degrees[:0]
	for direction := range net.directions() {
		from, to := net.span(node, direction)
		if net.repeats == nil && net.observations == nil {
			g.countBare(node, net.Neighbours[from:to], labels, int32(direction))
			g.ends[direction] = int32(to - from)
		} else {
			g.ends[direction] = g.count(node, direction, labels, nil)
		}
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
	g.size, g.ends, g.degrees = int32(len(members)), [2]int32{}, g.degrees[:0]
	for _, node := range members {
		for direction := range net.directions() {
			g.ends[direction] += g.count(node, direction, labels, groupOf)
			if classOf := net.classOf[direction]; classOf != nil {
				from, to := net.span(node, direction)
				class := classOf[to-from]
				if g.classCounts[class]++; g.classCounts[class] == 1 {
					g.degrees = append(g.degrees, tally{key: class})
				}
			}
		}
	}
	for i, d := range g.degrees {
		g.degrees[i].count, g.classCounts[d.key] = g.classCounts[d.key], 0
	}
	return g.finish(int32(labels[members[0]]))
}

// countBare is count for one node of a graph without repeats or values: the hottest loop.
func (g *gatherer) countBare(node int32, neighbours []int32, labels []uint16, direction int32) {
	counts, touched, used, shift := g.counts, g.touched, g.used, g.net.shift&1
	for _, neighbour := range neighbours {
		block := int32(labels[neighbour])
		if neighbour == node {
			block = g.inner
		}
		column := block<<shift | direction
		count := counts[column]
		touched[used] = column
		used += int(uint32(count-1) >> 31) // one more if the count was zero, without a branch
		counts[column] = count + 1
	}
	g.used = used
}

// count adds one direction of a node's edges to the columns, and returns their number.
func (g *gatherer) count(node int32, direction int, labels []uint16, groupOf []int32) (ends int32) {
	net := g.net
	counts, touched, used, inner := g.counts, g.touched, g.used, g.inner
	group := node
	if groupOf != nil {
		group = groupOf[node]
	}
	from, to := net.span(node, direction)
	for i := from; i < to; i++ {
		neighbour := net.Neighbours[i]
		block, repeats := int32(labels[neighbour]), int32(1)
		if groupOf != nil {
			neighbour = groupOf[neighbour]
		}
		block += (inner - block) & ((neighbour ^ group - 1) >> 31) // inner within the group, without a branch
		if net.repeats != nil {
			repeats = net.repeats[i]
		}
		column := net.column(block, direction)
		count := counts[column]
		touched[used] = column
		used += int(uint32(count-1) >> 31)
		counts[column] = count + repeats
		ends += repeats
		if net.observations != nil {
			o, sums := net.observations[i], g.columnSums[int(column)*net.width:]
			sums[0] += float64(o.Weight)
			sums[o.Slot] += float64(o.Value)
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
