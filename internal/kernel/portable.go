//go:build !(amd64 || arm64) || purego

package kernel

func combine(dst, table []float32, terms []Term) float32 { return combinePortable(dst, table, terms) }

func above(dst []int32, scores []float32, floor float32) int {
	return abovePortable(dst, scores, floor)
}

func multiply(dst []float32, left *Matrix, right []float32, width int) {
	multiplyPortable(dst, left, right, width)
}

func multiplySparse(dst []float32, rows []SparseRow, first int, columns []int32, weights []float32, weightStep int, right []float32, width int) {
	multiplySparsePortable(dst, rows, first, columns, weights, weightStep, right, width)
}

func normalise(rows []float32, width int) { normalisePortable(rows, width) }

func product(dst []float64, rows []float32) { productPortable(dst, rows) }

func quotients(rows, numerators, totals []float32) { quotientsPortable(rows, numerators, totals) }

func countLabels(counts, touched []int32, used int, neighbours []int32, labels []uint16, node, own, shift, direction int32) int {
	return countLabelsPortable(counts, touched, used, neighbours, labels, node, own, shift, direction)
}

func pause() {}

func prefetch(*byte, uintptr, []int32) {}
