package membership

import (
	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/bulk"
)

// PartialTotals returns the weighted sum of some nodes' parts of the totals,
// for the pairs that are numbered. A node has half of each of its edges. The
// next call overwrites the result.
func (c *census) PartialTotals(nodes []int32, weights []float64) *Totals {
	// Each piece has its own totals, so it must have nodes enough to pay for them.
	const leastNodes, pairsPerNode = 48, 16
	pieces := min(1+len(nodes)/max(leastNodes, len(c.index.Pairs)/pairsPerNode), len(c.partials))
	c.pool.Run(pieces, func(worker, piece int) {
		from, to := piece*len(nodes)/pieces, (piece+1)*len(nodes)/pieces
		t, g := &c.partials[piece], c.gatherers[worker]
		c.emptyTotals(t)
		for at := from; at < to; at++ {
			c.net.prefetchLater(nodes[at:to], c.labels)
			c.addPart(t, g.gather(nodes[at], c.labels), int32(c.labels[nodes[at]]), weights[at])
		}
	})
	sum := &c.partials[0]
	for _, t := range c.partials[1:pieces] {
		floats.Add(sum.Edges, t.Edges)
		floats.Add(sum.Sums, t.Sums)
		floats.Add(sum.Sizes, t.Sizes)
		for direction := range c.net.directions() {
			floats.Add(sum.Masses[direction], t.Masses[direction])
		}
	}
	return sum
}

func (c *census) emptyTotals(t *Totals) {
	pairs, blocks := len(c.index.Pairs), len(c.sizes)
	if t.Sizes == nil {
		t.Edges, t.Sizes, t.Masses = private[float64](pairs), private[float64](blocks), [2][]float64{private[float64](blocks), private[float64](blocks)}
	}
	t.Edges, t.Sums, t.Sizes = bulk.Zeroed(t.Edges, pairs), bulk.Zeroed(t.Sums, pairs*c.net.width), bulk.Zeroed(t.Sizes, blocks)
	for direction := range c.net.directions() {
		t.Masses[direction] = bulk.Zeroed(t.Masses[direction], blocks)
	}
	t.Masses[1] = t.Masses[c.net.shift]
}

func (c *census) addPart(t *Totals, p *profile, block int32, weight float64) {
	net := c.net
	t.Sizes[block] += weight
	for direction := range net.directions() {
		t.Masses[direction][block] += weight * float64(c.massOf(p, direction))
	}
	for link, l := range p.links {
		if l.count == 0 {
			continue
		}
		pair, share, edges := BlockPair{block, block}, weight, float64(l.count)
		if link != innerLink {
			pair, share = net.pairAt(block, l.key), weight/2
		} else if c.bernoulli {
			edges = 0
		}
		if number := c.index.Find(pair.From, pair.To); number >= 0 {
			t.Edges[number] += share * edges
			addAmounts(t.Sums[number*net.width:], p.linkAmounts(link), share, false)
		}
	}
}
