//go:build !purego

package kernel

// Every arm64 processor has NEON.

//go:noescape
func combine(dst, table []float32, terms []Term) float32

//go:noescape
func above(dst []int32, scores []float32, floor float32) int

func multiply(dst []float32, left *Matrix, right []float32, width int) {
	multiplyNEON(dst, left.Numbers, left.Rows, left.RowStep, left.ColumnStep, right, width)
}

//go:noescape
func multiplyNEON(dst, left []float32, rows []int32, rowStep, columnStep int, right []float32, width int)

//go:noescape
func multiplySparse(dst []float32, rows []SparseRow, first int, columns []int32, weights []float32, weightStep int, right []float32, width int)

//go:noescape
func normalise(rows []float32, width int)

//go:noescape
func product(dst []float64, rows []float32)

//go:noescape
func quotients(rows, numerators, totals []float32)

func countLabels(counts, touched []int32, used int, neighbours []int32, labels []uint16, node, own, shift, direction int32) int {
	return countLabelsPortable(counts, touched, used, neighbours, labels, node, own, shift, direction)
}

func pause()

//go:noescape
func prefetch(base *byte, size uintptr, indices []int32)
