package model

import (
	"iter"
	"slices"

	"github.com/netfit/netfit/internal/model/family"
)

// With values, each layer has the family's sums for each pair of blocks. They follow the counts, layer by layer.

// firstValueSlot is where a layer's value sums start. For one past the last it is the width of all sums.
func (y *layering) firstValueSlot(layer int) int { return 1 + len(y.edges) + layer*y.valueWidth }

func (y *layering) valueSums(sums []float64, layer int) []float64 {
	return sums[y.firstValueSlot(layer):][:y.valueWidth]
}

// valuedLayers counts those that have value sums.
func (y *layering) valuedLayers() int { return y.layers * min(y.valueWidth, 1) }

// valuesCost keeps the rounding error of emptied sums from the family.
func valuesCost(values family.Evidence, sums []float64) float64 {
	if sums[0] < 1e-9 {
		return 0
	}
	return values.Cost(sums)
}

// valuesChange is the values' part of Change, for a share of a cell's sums. It overwrites scratch.
func (y *layering) valuesChange(sums []float64, share float64, change []family.Amount, sign float64, scratch []float64) (nats float64) {
	for _, a := range change {
		if layer := int(a.Slot) - 1; uint(layer) < uint(y.layers) {
			own := y.valueSums(scratch, layer)
			for i, x := range y.valueSums(sums, layer) {
				own[i] = share * x
			}
			nats -= valuesCost(y.values, own)
		}
	}
	for _, a := range change {
		if int(a.Slot) >= y.firstValueSlot(0) {
			scratch[a.Slot] += sign * a.Value
		}
	}
	for _, a := range change {
		if layer := int(a.Slot) - 1; uint(layer) < uint(y.layers) {
			nats += valuesCost(y.values, y.valueSums(scratch, layer))
		}
	}
	return nats
}

// eachValueSums splits each pair's sums into those of the layers in which it has values.
func (y *layering) eachValueSums(pairs iter.Seq[[]float64]) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		for sums := range pairs {
			for own := range slices.Chunk(sums[y.firstValueSlot(0):], y.valueWidth) {
				if own[0] > 1e-9 && !yield(own) {
					return
				}
			}
		}
	}
}

func (y *layering) Retune(pairs iter.Seq[[]float64]) family.Evidence {
	if y.values == nil {
		return y
	}
	tuned := *y
	tuned.values = y.values.Retune(y.eachValueSums(pairs))
	return &tuned
}

// Family returns the model's Values, as they are now tuned.
func (o *Objective) Family() family.Evidence {
	if y, layered := o.Values.(*layering); layered {
		return y.values
	}
	return o.Values
}

// valueSavings returns how much shorter the description of each layer's values is with the blocks than without.
func (t *layerTerm) valueSavings() []float64 {
	savings, whole := make([]float64, t.valuedLayers()), make([]float64, t.State.Width)
	for p := range t.Cells() {
		for layer := range savings {
			savings[layer] -= valuesCost(t.values, t.valueSums(p.Sums, layer))
		}
		for slot, x := range p.Sums {
			whole[slot] += x
		}
	}
	for layer := range savings {
		savings[layer] += valuesCost(t.values, t.valueSums(whole, layer))
	}
	return savings
}
