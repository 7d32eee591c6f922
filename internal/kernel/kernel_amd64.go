//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

var (
	vectorised = cpu.X86.HasAVX2 && cpu.X86.HasBMI1
	wide       = vectorised && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasPOPCNT
)

func suitsWide(row []float32) bool { return wide && len(row) > shortRow && len(row)%(2*Lanes) == 0 }

func combine(dst, table []float32, terms []Term) float32 {
	if suitsWide(dst) {
		return combineAVX512(dst, table, terms)
	}
	if vectorised {
		return combineAVX2(dst, table, terms)
	}
	return combinePortable(dst, table, terms)
}

func above(dst []int32, scores []float32, floor float32) int {
	if suitsWide(scores) {
		return aboveAVX512(dst, scores, floor)
	}
	if vectorised {
		return aboveAVX2(dst, scores, floor)
	}
	return abovePortable(dst, scores, floor)
}

func multiply(dst []float32, left *Matrix, right []float32, width int) {
	if vectorised {
		multiplyAVX2(dst, left.Numbers, left.Rows, left.RowStep, left.ColumnStep, right, width)
	} else {
		multiplyPortable(dst, left, right, width)
	}
}

func multiplySparse(dst []float32, rows []SparseRow, first int, columns []int32, weights []float32, weightStep int, right []float32, width int) {
	if vectorised {
		multiplySparseAVX2(dst, rows, first, columns, weights, weightStep, right, width)
	} else {
		multiplySparsePortable(dst, rows, first, columns, weights, weightStep, right, width)
	}
}

func normalise(rows []float32, width int) {
	if vectorised {
		normaliseAVX2(rows, width)
	} else {
		normalisePortable(rows, width)
	}
}

func product(dst []float64, rows []float32) {
	if vectorised {
		productAVX2(dst, rows)
	} else {
		productPortable(dst, rows)
	}
}

func quotients(rows, numerators, totals []float32) {
	if vectorised {
		quotientsAVX2(rows, numerators, totals)
	} else {
		quotientsPortable(rows, numerators, totals)
	}
}

//go:noescape
func multiplyAVX2(dst, left []float32, rows []int32, rowStep, columnStep int, right []float32, width int)

//go:noescape
func multiplySparseAVX2(dst []float32, rows []SparseRow, first int, columns []int32, weights []float32, weightStep int, right []float32, width int)

//go:noescape
func normaliseAVX2(rows []float32, width int)

//go:noescape
func productAVX2(dst []float64, rows []float32)

//go:noescape
func quotientsAVX2(rows, numerators, totals []float32)

//go:noescape
func combineAVX2(dst, table []float32, terms []Term) float32

//go:noescape
func combineAVX512(dst, table []float32, terms []Term) float32

//go:noescape
func aboveAVX2(dst []int32, scores []float32, floor float32) int

//go:noescape
func aboveAVX512(dst []int32, scores []float32, floor float32) int

// countLabels needs no instruction that some processors lack.
//
//go:noescape
func countLabels(counts, touched []int32, used int, neighbours []int32, labels []uint16, node, own, shift, direction int32) int

func pause()

//go:noescape
func prefetch(base *byte, size uintptr, indices []int32)
