package membership

import (
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
)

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
	degrees []tally
	// amounts holds the links' value sums, each link's from its firstAmount. Both are empty without values.
	amounts     []family.Amount
	firstAmount []int32
}

// linkAmounts is empty for a link without edges or values.
func (p *profile) linkAmounts(link int) []family.Amount {
	if len(p.firstAmount) == 0 {
		return nil
	}
	return p.amounts[p.firstAmount[link]:p.firstAmount[link+1]]
}

// gatherer builds profiles. Each worker has its own.
type gatherer struct {
	_   [cacheLinePad]byte
	net *network
	// The profile is overwritten by the next gather.
	profile
	counts      []int32  // by column, and zero between calls
	columnSlots []uint64 // a bit for each slot, modulo 64, that may have a sum
	columnSums  []float64
	touched     []int32
	used        int
	classCounts []int32
	shelf       shelf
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
	g.touched = private[int32](columns + 1)
	g.links = private[tally](awayLinks + columns)
	if g.net.width > 0 {
		g.columnSums, g.columnSlots = private[float64](columns*g.net.width), private[uint64](columns)
		g.amounts, g.firstAmount = private[family.Amount](columns*g.net.width), private[int32](awayLinks+columns+1)
	}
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
// groupOf. With a nil groupOf, or no values, edges among them count as links to their block.
func (g *gatherer) gatherGroup(members []int32, labels []uint16, groupOf []int32) *profile {
	net := g.net
	degrees, classes := bulk.Resized(g.degrees, net.classes+1), 0
	g.size, g.ends = int32(len(members)), [2]int32{}
	for i, node := range members {
		net.prefetchLater(members[i:cap(members)], labels) // the next set often lies behind this one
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
	neighbours, shift := net.Neighbours[from:to], net.shift&1
	switch {
	case net.observations != nil:
		g.countValues(node, neighbours, net.observations[from:to], int32(direction), labels, groupOf)
	case net.repeats != nil:
		for i, neighbour := range neighbours {
			block, edges := int32(labels[neighbour]), net.repeats[int(from)+i]
			if neighbour == node {
				block = g.inner
			}
			column := net.column(block, direction)
			g.touched[g.used] = column
			g.used += oneIf(g.counts[column] == 0)
			g.counts[column], ends = g.counts[column]+edges, ends+edges
		}
		return ends
	default:
		g.used = countLabels(g.counts[direction:], g.touched, g.used, neighbours, labels, node, g.inner, shift, int32(direction))
	}
	return int32(len(neighbours))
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
