package planted

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/random"
)

// maxSpread bounds the ratio of the largest to the smallest probability in a
// rectangle that is sampled whole, and so the share of rejected candidates.
const maxSpread = 2.5

// member is a node with its block and propensity.
type member struct {
	node, block int32
	weight      float64
}

// Edges yields the edges of one draw, pair of blocks by pair of blocks. From is
// less than To in an undirected model.
func (m Model) Edges(seed uint64) iter.Seq[graph.Edge] {
	return func(yield func(graph.Edge) bool) {
		if len(m.Blocks) == 0 {
			return
		}
		sources := m.ranked(m.Out)
		targets := sources
		if m.Directed && m.In != nil {
			targets = m.ranked(m.In)
		}
		d := drawer{directed: m.Directed, repeats: m.Repeats, stream: random.Stream(seed).Fork(edgeKey), yield: yield}
		if m.drawListed(&d, sources, targets) && m.Background > 0 {
			m.drawBackground(&d, sources, targets)
		}
	}
}

func (m Model) drawListed(d *drawer, sources, targets []member) bool {
	count := slices.Max(m.Blocks) + 1
	blockOf := func(of member) int32 { return of.block }
	rows, columns := grouped(sources, count, blockOf), grouped(targets, count, blockOf)
	for _, rate := range m.Rates {
		if max(rate.From, rate.To) < count && !d.pair(rows[rate.From], columns[rate.To], rate.Value, rate.From == rate.To) {
			return false
		}
	}
	return true
}

// drawBackground draws over all nodes at once, and drops the edges of listed pairs.
func (m Model) drawBackground(d *drawer, sources, targets []member) {
	d.passed = make(map[uint64]bool, len(m.Rates))
	for _, rate := range m.Rates {
		d.passed[pairKey(rate.From, rate.To)] = true
		if !m.Directed {
			d.passed[pairKey(rate.To, rate.From)] = true
		}
	}
	if m.FirstSide == 0 {
		d.pair(sources, targets, m.Background, true)
		return
	}
	sideOf := func(of member) int32 { return min(of.node/int32(m.FirstSide), 1) }
	rows, columns := grouped(sources, 2, sideOf), grouped(targets, 2, sideOf)
	if d.pair(rows[0], columns[1], m.Background, false) && m.Directed {
		d.pair(rows[1], columns[0], m.Background, false)
	}
}

func pairKey(from, to int32) uint64 { return uint64(from)<<32 | uint64(to) }

// ranked returns the nodes that can have an edge, heaviest first.
func (m Model) ranked(weights []float64) []member {
	keys, nodes := make([]graph.Edge, len(m.Blocks)), bulk.Indices(len(m.Blocks))
	for node := range keys {
		bits := ^math.Float64bits(weightOf(weights, node)) // positive floats sort as their bits do
		keys[node] = graph.Edge{From: int32(bits >> 32), To: int32(bits)}
	}
	_ = bulk.Sort(bulk.Runner{}, keys, nodes) // only a context can make it fail
	members := make([]member, 0, len(nodes))
	for _, node := range nodes {
		if weight := weightOf(weights, int(node)); weight > 0 {
			members = append(members, member{node, m.Blocks[node], weight})
		}
	}
	return members
}

func grouped(members []member, count int32, groupOf func(member) int32) [][]member {
	groups := make([][]member, count)
	for _, m := range members {
		group := groupOf(m)
		groups[group] = append(groups[group], m)
	}
	return groups
}

// drawer samples the cells of a matrix whose rows and columns are members,
// heaviest first. Its methods return false once yield has.
type drawer struct {
	directed, repeats bool
	stream            random.Stream
	yield             func(graph.Edge) bool
	rate              float64
	// passed holds the pairs of blocks whose edges are dropped.
	passed map[uint64]bool
}

// pair draws the edges between two sets of nodes, or within one if same is set.
func (d *drawer) pair(rows, columns []member, rate float64, same bool) bool {
	d.rate = rate
	return d.rectangle(rows, columns, same && !d.directed)
}

// rectangle cuts the matrix until each piece is nearly even or nearly empty.
// With triangle set, rows and columns are the same and each pair counts once.
func (d *drawer) rectangle(rows, columns []member, triangle bool) bool {
	if len(rows) == 0 || len(columns) == 0 {
		return true
	}
	top := d.rate * rows[0].weight * columns[0].weight
	if !d.repeats {
		top = min(1, top)
	}
	bottom := d.rate * rows[len(rows)-1].weight * columns[len(columns)-1].weight
	switch {
	case !(top > 0):
		return true
	case top <= maxSpread*bottom || top*float64(len(rows))*float64(len(columns)) <= maxSpread:
		return d.skipThrough(rows, columns, top, triangle)
	case triangle:
		heavy, light := split(rows)
		return d.rectangle(heavy, heavy, true) && d.rectangle(heavy, light, false) && d.rectangle(light, light, true)
	case spread(rows) > spread(columns):
		heavy, light := split(rows)
		return d.rectangle(heavy, columns, false) && d.rectangle(light, columns, false)
	default:
		heavy, light := split(columns)
		return d.rectangle(rows, heavy, false) && d.rectangle(rows, light, false)
	}
}

func spread(members []member) float64 { return members[0].weight / members[len(members)-1].weight }

// split cuts at the geometric mean of the extreme weights, which must differ.
func split(members []member) (heavy, light []member) {
	middle := members[0].weight / math.Sqrt(spread(members))
	cut := 1 + sort.Search(len(members)-2, func(i int) bool { return members[i+1].weight < middle })
	return members[:cut], members[cut:]
}

// skipThrough picks cells at the rate top by jumping exponential gaps, then
// thins the picked cells to their own rate.
func (d *drawer) skipThrough(rows, columns []member, top float64, triangle bool) bool {
	// Without repeats each jump starts from the next cell, and with them from
	// where the last one ended, at some fraction of a cell.
	width, onward, scale, fraction := len(columns), 1, -1/math.Log1p(-top), 0.0
	if d.repeats {
		onward, scale = 0, 1/top
	}
	cells, gaps := float64(len(rows))*float64(width), rand.New(&d.stream)
	for row, column := 0, -onward; ; {
		gap := fraction + scale*gaps.ExpFloat64()
		if gap >= cells {
			return true
		}
		if column += int(gap) + onward; column >= width {
			row, column = row+column/width, column%width
		}
		if row >= len(rows) {
			return true
		}
		if triangle && column <= row {
			column, fraction = row+1-onward, 0 // gaps have no memory, so the walk can start again at the diagonal
			continue
		}
		if d.repeats {
			fraction = gap - math.Floor(gap)
		}
		from, to := rows[row], columns[column]
		if from.node == to.node || top*d.stream.Float64() > d.rate*from.weight*to.weight ||
			d.passed != nil && d.passed[pairKey(from.block, to.block)] {
			continue
		}
		edge := graph.Edge{From: from.node, To: to.node}
		if !d.directed {
			edge = graph.Edge{From: min(from.node, to.node), To: max(from.node, to.node)}
		}
		if !d.yield(edge) {
			return false
		}
	}
}
