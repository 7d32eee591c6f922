package membership

import (
	"math/bits"

	"github.com/netfit/netfit/internal/model/family"
)

// countValues is count for a network with values.
func (g *gatherer) countValues(node int32, neighbours []int32, observations []family.Observation, direction int32, labels []uint16, groupOf []int32) {
	used, width := g.used, g.net.width
	for i, neighbour := range neighbours {
		block := int32(labels[neighbour])
		if neighbour == node {
			block = g.inner
		}
		if groupOf != nil {
			block += (g.inner - block) & -int32(oneIf(groupOf[neighbour] == groupOf[node]))
		}
		column, o := block<<(g.net.shift&1)|direction, &observations[i]
		g.touched[used] = column
		used += oneIf(g.counts[column] == 0)
		g.counts[column]++
		g.columnSums[int(column)*width] += float64(o.Weight)
		g.columnSums[int(column)*width+int(o.Slot)] += float64(o.Value)
		g.columnSlots[column] |= 1 << (o.Slot & 63)
	}
	g.used = used
}

// finishSums moves the sums of the profile's links into its amounts.
func (g *gatherer) finishSums() {
	net := g.net
	g.amounts, g.firstAmount = g.amounts[:0], g.firstAmount[:len(g.links)+1]
	if g.links[innerLink].count > 0 {
		if net.Directed { // the other direction has the same edges
			g.takeSums(net.column(g.inner, 1), 0)
			g.amounts = g.amounts[:0]
		}
		g.takeSums(net.column(g.inner, 0), 1/float64(2-net.shift))
	}
	for link := homeLink; link < len(g.links); link++ {
		g.firstAmount[link] = int32(len(g.amounts))
		if l := g.links[link]; l.count > 0 {
			g.takeSums(l.key, 1)
		}
	}
	g.firstAmount[len(g.links)] = int32(len(g.amounts))
}

// takeSums appends a share of a column's sums to the amounts, and leaves the sums zero.
func (g *gatherer) takeSums(column int32, share float64) {
	sums, amounts := g.columnSums[int(column)*g.net.width:][:g.net.width], g.amounts
	amounts = append(amounts, family.Amount{Value: share * sums[0]})
	sums[0] = 0
	for slots := g.columnSlots[column]; slots != 0; slots &= slots - 1 {
		for slot := bits.TrailingZeros64(slots); slot < len(sums); slot += 64 {
			if sum := sums[slot]; sum != 0 {
				amounts, sums[slot] = append(amounts, family.Amount{Slot: int32(slot), Value: share * sum}), 0
			}
		}
	}
	g.amounts, g.columnSlots[column] = amounts, 0
}
