package counts

import (
	"math/bits"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/family"
)

// countValues is count for a network with values.
func (g *Gatherer) countValues(node int32, neighbours []int32, from uint32, direction int32, labels []uint16, inGroup []bool) {
	used, width, observations := g.used, g.Net.Width, g.Net.Observations[from:]
	for i, neighbour := range neighbours {
		block := int32(labels[neighbour])
		if neighbour == node {
			block = g.inner
		}
		if inGroup != nil {
			block += (g.inner - block) & -int32(bulk.OneIf(inGroup[neighbour]))
		}
		column, o := block<<(g.Net.DirectionBits&1)|direction, &observations[i]
		g.touched[used] = column
		used += bulk.OneIf(g.counts[column] == 0)
		g.counts[column]++
		g.columnSums[int(column)*width] += float64(o.Weight)
		g.columnSums[int(column)*width+int(o.Slot)] += float64(o.Value)
		g.columnSlots[column] |= 1 << (o.Slot & 63)
	}
	g.used = used
}

// countLayers is count for a network with layers.
func (g *Gatherer) countLayers(node int32, neighbours []int32, from uint32, direction int32, labels []uint16, inGroup []bool) {
	net, used, inner := g.Net, g.used, g.inner
	counts, byLayer, slots, layerOf := g.counts, g.layerCounts, g.columnSlots, net.LayerOf[from:][:len(neighbours)]
	for i, neighbour := range neighbours {
		block := int32(labels[neighbour])
		if neighbour == node {
			block = inner
		}
		if inGroup != nil {
			block += (inner - block) & -int32(bulk.OneIf(inGroup[neighbour]))
		}
		column, layer := int(block<<(net.DirectionBits&1)|direction), int(layerOf[i])
		g.touched[used] = int32(column)
		used += bulk.OneIf(counts[column] == 0)
		counts[column]++
		byLayer[column*net.Layers+layer]++
		slots[column] |= 1 << ((1 + layer) & 63)
		if net.Observations != nil && layer < net.LinkLayer {
			o, first := &net.Observations[int(from)+i], net.FirstValueSum(layer)
			g.columnSums[column*net.Width+first] += float64(o.Weight)
			g.columnSums[column*net.Width+first+int(o.Slot)] += float64(o.Value)
			slots[column] |= 1<<(first&63) | 1<<((first+int(o.Slot))&63)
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
	total, byLayer := len(amounts), g.layerCounts[int(column)*g.Net.Layers:][:g.Net.Layers]
	amounts = append(amounts, family.Amount{Value: share * sums[0]})
	sums[0] = 0
	for slots := g.columnSlots[column]; slots != 0; slots &= slots - 1 {
		for slot := bits.TrailingZeros64(slots); slot < len(sums); slot += 64 {
			sum := sums[slot]
			if layer := slot - 1; uint(layer) < uint(len(byLayer)) {
				edges := float64(byLayer[layer])
				sum, byLayer[layer] = sum+edges, 0
				amounts[total].Value += share * edges * float64(bulk.OneIf(layer < g.Net.LinkLayer))
			}
			if sum != 0 {
				amounts, sums[slot] = append(amounts, family.Amount{Slot: int32(slot), Value: share * sum}), 0
			}
		}
	}
	g.amounts, g.columnSlots[column] = amounts, 0
}
