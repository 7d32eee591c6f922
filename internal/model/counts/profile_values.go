package counts

import (
	"math/bits"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/family"
)

// countValues is count for a network with values.
func (g *Gatherer) countValues(node int32, neighbours []int32, from uint32, direction int32, labels []uint16, groupOf []int32) {
	used, width, observations, layerValues := g.used, g.Net.Width, g.Net.Observations[from:], g.Net.LayerValues
	for i, neighbour := range neighbours {
		block := int32(labels[neighbour])
		if neighbour == node {
			block = g.inner
		}
		if groupOf != nil {
			block += (g.inner - block) & -int32(bulk.OneIf(groupOf[neighbour] == groupOf[node]))
		}
		column, o := block<<(g.Net.DirectionBits&1)|direction, &observations[i]
		g.touched[used] = column
		used += bulk.OneIf(g.counts[column] == 0)
		g.counts[column]++
		g.columnSums[int(column)*width] += float64(o.Weight)
		g.columnSums[int(column)*width+int(o.Slot)] += float64(o.Value)
		g.columnSlots[column] |= 1 << (o.Slot & 63)
		if layerValues != nil {
			v := &layerValues[int(from)+i]
			g.columnSums[int(column)*width+int(v.First)] += float64(v.Weight)
			g.columnSums[int(column)*width+int(v.First+v.Slot)] += float64(v.Value)
			g.columnSlots[column] |= 1<<(v.First&63) | 1<<((v.First+v.Slot)&63)
		}
	}
	g.used = used
}

// finishSums moves the sums of the profile's links into its amounts.
func (g *Gatherer) finishSums() {
	net := g.Net
	g.amounts, g.FirstAmount = g.amounts[:0], g.FirstAmount[:len(g.Links)+1]
	if g.Links[InnerLink].Count > 0 {
		if net.Directed { // the other direction has the same edges
			g.takeSums(net.Column(g.inner, 1), 0)
			g.amounts = g.amounts[:0]
		}
		g.takeSums(net.Column(g.inner, 0), 1/float64(2-net.DirectionBits))
	}
	for link := HomeLink; link < len(g.Links); link++ {
		g.FirstAmount[link] = int32(len(g.amounts))
		if l := g.Links[link]; l.Count > 0 {
			g.takeSums(l.Key, 1)
		}
	}
	g.FirstAmount[len(g.Links)] = int32(len(g.amounts))
}

// takeSums appends a share of a column's sums to the amounts, and leaves the sums zero.
func (g *Gatherer) takeSums(column int32, share float64) {
	sums, amounts := g.columnSums[int(column)*g.Net.Width:][:g.Net.Width], g.amounts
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
