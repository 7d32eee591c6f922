package membership

import "github.com/netfit/netfit/internal/entropy"

// A move changes the description length by leaveCost plus joinCost, exactly.
// The first is worked out once, and the second for each candidate.

func (st *state) moveCost(w *worker, p *profile, from, to int32) float64 {
	return st.leaveCost(p, from, w.sums) + st.joinCost(p, from, to, w.sums)
}

// leaveCost is the change from taking a set out of its block.
func (st *state) leaveCost(p *profile, from int32, scratch *sumsScratch) float64 {
	b, row := &st.blocks[from], &st.rows[from]
	size := b.size - p.size
	nats := st.blockCost(size, [2]int32{b.ends[0] - p.ends[0], b.ends[1] - p.ends[1]}) - b.cost
	counts := st.degreesOf(from)
	for _, d := range p.degrees {
		nats += entropy.LogFactorial(int(counts[d.key])) - entropy.LogFactorial(int(counts[d.key]-d.count))
	}
	inner, lost := st.inner(from), p.edgesWithin(homeLink, homeLink+1)
	nats += st.innerCost(int(size), inner-lost) - st.innerCost(int(b.size), inner)
	away := p.links[awayLinks:]
	switch st.wiring {
	case degreeCorrected, plain:
		for _, l := range away {
			edges := row.count(l.key)
			nats += entropy.LogFactorial(edges) - entropy.LogFactorial(edges-int(l.count))
		}
	case uniform:
		nats += st.uniformRowChange(from, from, -p.size, away)
	case assortative, unobserved:
	}
	if st.values != nil {
		nats += st.valuesChange(p, from, from, -1, [2]int{homeLink, homeLink + 1}, scratch)
	}
	if size == 0 {
		nats += sizesCost(st.nodes, st.occupied-1) - sizesCost(st.nodes, st.occupied)
		if c := st.ceiling; c != nil {
			nats += c.groupCost(b.parent, st.children[b.parent]-1) - c.groupCost(b.parent, st.children[b.parent])
		}
	}
	return nats
}

// joinCost is the change from then putting the set in another occupied block.
func (st *state) joinCost(p *profile, from, to int32, scratch *sumsScratch) float64 {
	b, row := &st.blocks[to], &st.rows[to]
	size, left := b.size+p.size, st.blocks[from].size-p.size
	nats := st.blockCost(size, [2]int32{b.ends[0] + p.ends[0], b.ends[1] + p.ends[1]}) - b.cost
	counts := st.degreesOf(to)
	for _, d := range p.degrees {
		nats += entropy.LogFactorial(int(counts[d.key])) - entropy.LogFactorial(int(counts[d.key]+d.count))
	}
	target := [2]int{noLink, noLink} // the links to the new block
	between := 0.0
	for i, l := range p.links[awayLinks:] {
		if st.blockOf(l.key) == to {
			target[st.directionOf(l.key)&1] = awayLinks + i
			continue
		}
		edges := row.count(l.key)
		between += entropy.LogFactorial(edges) - entropy.LogFactorial(edges+int(l.count))
	}
	switch st.wiring {
	case degreeCorrected, plain:
		nats += between
	case uniform:
		nats += st.uniformRowChange(to, from, p.size, p.links[awayLinks:])
	case assortative, unobserved:
	}
	inner, gained := st.inner(to), p.edgesWithin(target[0], target[1])
	nats += st.innerCost(int(size), inner+gained) - st.innerCost(int(b.size), inner)
	for direction := range st.directions() {
		// Edges to the new block have left this pair, and those to the old one enter it.
		edges := row.count(st.column(from, direction)) - int(p.links[target[direction^int(st.shift)]].count)
		nats += st.betweenCost(int(size)*int(left), edges+int(p.links[homeLink+direction].count)) -
			st.betweenCost(int(b.size)*int(left), edges)
	}
	if st.values != nil {
		nats += st.valuesChange(p, to, from, 1, target, scratch)
	}
	if left == 0 || st.wiring == assortative {
		blocks := st.occupied - 1 + min(int(left), 1)
		nats += st.countsCost(blocks, st.innerEdges+gained-p.edgesWithin(homeLink, homeLink+1)) - st.countsCost(st.occupied, st.innerEdges)
	}
	if old := st.blocks[from].parent; old != b.parent && st.ceiling != nil {
		nats += st.priceChange(p, old, b.parent)
	}
	return nats
}

// edgesWithin counts the set's edges that lie within the block of the two links.
func (p *profile) edgesWithin(out, in int) int {
	return int(p.links[innerLink].count + p.links[out].count + p.links[in].count)
}

// uniformRowChange covers the pairs of block r with all but itself and skipped.
// Under the uniform wiring a change of size touches each of them.
func (st *state) uniformRowChange(r, skipped, growth int32, links []tally) (nats float64) {
	row, size := &st.rows[r], int(st.blocks[r].size)
	newSize := size + int(growth)
	for _, l := range links {
		if other := st.blockOf(l.key); other != r {
			edges, others := row.count(l.key), int(st.blocks[other].size)
			after := edges + int(l.count)
			if growth < 0 {
				after = edges - int(l.count)
			}
			nats += entropy.LogMultiset(newSize*others, after) - entropy.LogMultiset(newSize*others, edges)
		}
	}
	for column, slot := range row.cells() {
		if other := st.blockOf(column); other != r && other != skipped {
			edges, others := int(row.counts[slot]), int(st.blocks[other].size)
			nats += entropy.LogRising(newSize*others, edges) - entropy.LogRising(size*others, edges)
		}
	}
	return nats
}

// priceChange is the ceiling's part of carrying a set from one group to another.
func (st *state) priceChange(p *profile, from, to int32) float64 {
	c := st.ceiling
	nats := float64(p.links[innerLink].count) * (c.edgePrice(to, st.column(to, 0)) - c.edgePrice(from, st.column(from, 0)))
	for _, l := range p.links[homeLink:] {
		column := st.column(st.blocks[st.blockOf(l.key)].parent, st.directionOf(l.key))
		nats += float64(l.count) * (c.edgePrice(to, column) - c.edgePrice(from, column))
	}
	return nats
}
