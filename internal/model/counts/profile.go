package counts

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
)

// Tally counts the edges to a column, or the nodes in a degree class.
type Tally struct{ Key, Count int32 }

// The first links of a profile have fixed meanings.
const (
	NoLink    = iota // always zero
	InnerLink        // edges with both ends in the set, each once
	HomeLink         // to the rest of the set's own block, one for each direction
	AwayLinks = HomeLink + 2
)

// Profile sums up the edges of a set of nodes from one block: a single node, a
// group or the whole block. It is all that a move of the set depends on.
type Profile struct {
	Size    int32
	Ends    [2]int32 // by direction
	Links   []Tally
	Degrees []Tally
	Traits  []Tally
	// amounts holds the links' value sums, each link's from its FirstAmount. Both are empty without values.
	amounts     []family.Amount
	FirstAmount []int32
}

// LinkAmounts is empty for a link without edges or values.
func (p *Profile) LinkAmounts(link int) []family.Amount {
	if len(p.FirstAmount) == 0 {
		return nil
	}
	return p.amounts[p.FirstAmount[link]:p.FirstAmount[link+1]]
}

// Gatherer builds profiles. Each worker has its own.
type Gatherer struct {
	_   [parallel.CacheLinePad]byte
	Net *Network
	// The profile is overwritten by the next gather.
	Profile
	counts      []int32  // by column, and zero between calls
	columnSlots []uint64 // a bit for each slot, modulo 64, that may have a sum
	columnSums  []float64
	layerCounts []int32 // by column and layer, since whole numbers add up faster than sums
	touched     []int32
	used        int
	classCounts []int32
	traitCounts []int32
	inGroup     []bool // by node, and false between calls
	listed      [shortRun * listedRuns]int32
	store       ProfileStore
	inner       int32 // a spare block, to which edges inside the set are counted
	_           [parallel.CacheLinePad]byte
}

func newGatherer(net *Network) *Gatherer {
	return &Gatherer{Net: net, classCounts: parallel.Private[int32](net.DegreeClasses), Profile: Profile{Degrees: parallel.Private[Tally](net.DegreeClasses + 2)}}
}

// NewGatherers returns one for each worker of a pool.
func NewGatherers(net *Network, pool *parallel.Pool) []*Gatherer {
	gatherers := make([]*Gatherer, pool.Workers())
	for i := range gatherers {
		gatherers[i] = newGatherer(net)
	}
	return gatherers
}

// Reserve makes room for labels below blocks.
func (g *Gatherer) Reserve(blocks int) {
	if blocks <= int(g.inner) {
		return
	}
	g.inner = int32(blocks)
	columns := (blocks + 1) << g.Net.DirectionBits
	g.counts = parallel.Private[int32](columns)
	g.touched = parallel.Private[int32](columns + 1)
	g.Links = parallel.Private[Tally](AwayLinks + columns)
	if g.Net.Width > 0 {
		g.columnSums, g.columnSlots = parallel.Private[float64](columns*g.Net.Width), parallel.Private[uint64](columns)
		g.layerCounts = parallel.Private[int32](columns * g.Net.Layers)
		g.amounts, g.FirstAmount = parallel.Private[family.Amount](columns*g.Net.Width), parallel.Private[int32](AwayLinks+columns+1)
	}
}

// Gather returns the profile of one node.
func (g *Gatherer) Gather(node int32, labels []uint16) *Profile {
	net := g.Net
	g.Size, g.Degrees = 1, g.Degrees[:0]
	for direction := range net.Directions() {
		from, to := net.Span(node, direction)
		g.Ends[direction] = g.count(node, from, to, direction, labels, nil)
		if classOf := net.classOf[direction]; classOf != nil {
			g.Degrees = append(g.Degrees, Tally{classOf[to-from], 1})
		}
	}
	if net.Traits.Keys > 0 {
		g.Traits = append(g.Traits[:0], net.Traits.TraitsOf(node)...)
	}
	return g.finish(int32(labels[node]))
}

// GatherGroup returns the profile of nodes that share a block, and have so many edge ends among them, loops aside.
func (g *Gatherer) GatherGroup(members []int32, labels []uint16, innerEnds int32) *Profile {
	net := g.Net
	if net.Width > 0 { // the values of those edges are needed too
		g.inGroup = bulk.Resized(g.inGroup, net.NodeCount)
		for _, node := range members {
			g.inGroup[node] = true
		}
		p := g.gatherNodes(members, labels, g.inGroup)
		for _, node := range members {
			g.inGroup[node] = false
		}
		return p
	}
	p := g.gatherNodes(members, labels, nil)
	p.Links[InnerLink].Count += innerEnds / 2
	for direction := range net.Directions() {
		p.Links[HomeLink+direction].Count -= innerEnds >> net.DirectionBits
	}
	return p
}

// Short runs of neighbours are copied into one list and counted together, since the end of each loop is a branch that cannot be foreseen.
const shortRun, listedRuns = 32, 32

// gatherNodes counts the edges among some nodes of one block as links to it, unless inGroup marks them.
func (g *Gatherer) gatherNodes(members []int32, labels []uint16, inGroup []bool) *Profile {
	net := g.Net
	degrees, classes := bulk.Resized(g.Degrees, net.DegreeClasses+1), 0
	g.Size, g.Ends = int32(len(members)), [2]int32{}
	for direction := range net.Directions() {
		classOf, classCounts, listed := net.classOf[direction], g.classCounts, uint32(0)
		for i, node := range members {
			net.PrefetchRuns(members, i)
			from, to := net.Span(node, direction)
			if rest := net.Neighbours[from:]; net.bare && to-from <= shortRun && len(rest) >= shortRun {
				if listed > shortRun*(listedRuns-1) {
					g.countListed(listed, direction, labels)
					listed = 0
				}
				copy(g.listed[listed:][:shortRun], rest[:shortRun])
				listed += to - from
			} else {
				net.PrefetchLater(members[i:cap(members)], labels) // the next set often lies behind this one
				g.Ends[direction] += g.count(node, from, to, direction, labels, inGroup)
			}
			if classOf != nil {
				class := classOf[to-from]
				degrees[classes].Key = class
				classes += bulk.OneIf(classCounts[class] == 0)
				classCounts[class]++
			}
		}
		g.countListed(listed, direction, labels)
	}
	g.Degrees = degrees[:classes]
	for i, d := range g.Degrees {
		g.Degrees[i].Count, g.classCounts[d.Key] = g.classCounts[d.Key], 0
	}
	if net.Traits.Keys > 0 {
		g.gatherTraits(members)
	}
	return g.finish(int32(labels[members[0]]))
}

func (g *Gatherer) countListed(listed uint32, direction int, labels []uint16) {
	g.used = kernel.CountLabels(g.counts, g.touched, g.used, g.listed[:listed], labels, -1, g.inner, int32(g.Net.DirectionBits), int32(direction))
	g.Ends[direction] += int32(listed)
}

// GatherRow completes the profile of a whole block with the links in its row.
// Unless groupOf is nil, they are added up by the blocks' groups.
func (g *Gatherer) GatherRow(row *Row, block int32, groupOf []uint16) *Profile {
	net := g.Net
	for column, slot := range row.Columns() {
		if net.BlockOf(column) == block {
			column = net.Column(g.inner, net.DirectionOf(column))
		} else if groupOf != nil {
			column = net.Column(int32(groupOf[net.BlockOf(column)]), net.DirectionOf(column))
		}
		g.touched[g.used] = column
		g.used += bulk.OneIf(g.counts[column] == 0)
		g.counts[column] += row.Counts[slot]
		if row.Sparse != nil {
			for _, a := range row.Sparse[slot] {
				g.columnSums[int(column)*net.Width+int(a.Slot)] += a.Value
				g.columnSlots[column] |= 1 << (a.Slot & 63)
			}
		} else if net.Width > 0 {
			floats.Add(g.columnSums[int(column)*net.Width:][:net.Width], row.Sums[slot*net.Width:][:net.Width])
			g.columnSlots[column] = 1<<min(net.Width, 64) - 1
		}
	}
	if groupOf != nil {
		block = int32(groupOf[block])
	}
	return g.finish(block)
}

// count adds one run of a node's edges to the columns, and returns their number.
// These are the hottest loops, so the common cases have their own, with no
// branch that depends on the data.
func (g *Gatherer) count(node int32, from, to uint32, direction int, labels []uint16, inGroup []bool) (ends int32) {
	net := g.Net
	neighbours := net.Neighbours[from:to]
	switch {
	case net.LayerOf != nil:
		g.countLayers(node, neighbours, from, int32(direction), labels, inGroup)
	case net.Observations != nil:
		g.countValues(node, neighbours, from, int32(direction), labels, inGroup)
	case net.Repeats != nil:
		for i, neighbour := range neighbours {
			block, edges := int32(labels[neighbour]), net.Repeats[int(from)+i]
			if neighbour == node {
				block = g.inner
			}
			column := net.Column(block, direction)
			g.touched[g.used] = column
			g.used += bulk.OneIf(g.counts[column] == 0)
			g.counts[column], ends = g.counts[column]+edges, ends+edges
		}
		return ends
	default:
		g.used = kernel.CountLabels(g.counts, g.touched, g.used, neighbours, labels, node, g.inner, int32(net.DirectionBits), int32(direction))
	}
	return int32(len(neighbours))
}

// finish moves the counts into the profile and leaves them zero.
func (g *Gatherer) finish(home int32) *Profile {
	net := g.Net
	links, counts := g.Links[:cap(g.Links)], g.counts
	links[InnerLink].Count = 0
	for direction := range net.Directions() {
		inner, own := net.Column(g.inner, direction), net.Column(home, direction)
		links[InnerLink].Count += counts[inner]
		links[HomeLink+direction] = Tally{own, counts[own]}
		counts[inner], counts[own] = 0, 0
	}
	links[InnerLink].Count /= 2 // seen from both ends
	n := AwayLinks
	for _, column := range g.touched[:g.used] {
		count := counts[column]
		links[n] = Tally{column, count}
		n += int(uint32(-count) >> 31) // skips the columns taken above
		counts[column] = 0
	}
	g.Links, g.used = links[:n], 0
	if net.Width > 0 {
		g.finishSums()
	}
	return &g.Profile
}

// EdgesWithin counts the set's edges that lie within the block of the two links.
func (p *Profile) EdgesWithin(out, in int) int {
	return int(p.Links[InnerLink].Count + p.Links[out].Count + p.Links[in].Count)
}

// GatherBlocks passes on the profiles of all nodes, a few to a block. One
// block's come in order, and different blocks' may come at once.
func GatherBlocks(labels []uint16, blocks int, gatherers []*Gatherer, pool *parallel.Pool, absorb func(block int32, side uint8, p *Profile)) {
	byBlock := bulk.GroupByLabel(labels, blocks, pool)
	// Large blocks are gathered in pieces, so that a few of them keep all workers busy.
	var pieces [][]int32
	firstPiece := make([]int, blocks+1)
	for r := range blocks {
		pieces = slices.AppendSeq(pieces, slices.Chunk(byBlock.Members(int32(r)), 1<<11))
		firstPiece[r+1] = len(pieces)
	}
	profiles := make([]Profile, len(pieces))
	for _, g := range gatherers {
		g.Reserve(blocks)
		g.store.Reset()
	}
	pool.Run(len(pieces), func(worker, piece int) {
		g := gatherers[worker]
		profiles[piece] = g.store.Keep(g.gatherNodes(pieces[piece], labels, nil))
	})
	pool.Chunks(blocks, 8, func(_, from, to int) {
		for r := from; r < to; r++ {
			for piece := firstPiece[r]; piece < firstPiece[r+1]; piece++ {
				absorb(int32(r), gatherers[0].Net.Side(pieces[piece][0]), &profiles[piece])
			}
		}
	})
}
