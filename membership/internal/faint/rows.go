package faint

import (
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
)

// rowsPerBatch is how many rows are summed in float32 before a sum moves to float64.
const rowsPerBatch = 256

// multiplier holds one worker's scratch space for products of matrices whose
// rows have a width that suits the kernel.
type multiplier struct {
	width   int
	indices []int32
	terms   []kernel.Term
	rows    []float32
}

func newMultiplier(width int) *multiplier {
	return &multiplier{width: width, indices: bulk.Indices(rowsPerBatch), rows: make([]float32, rowsPerBatch*width)}
}

// transform multiplies rows by a square matrix, in place.
func (m *multiplier) transform(rows, matrix []float32) {
	for batch := range slices.Chunk(rows, rowsPerBatch*m.width) {
		kernel.Multiply(m.rows, &kernel.Matrix{Numbers: batch, Rows: m.indices[:len(batch)/m.width], RowStep: m.width, ColumnStep: 1}, matrix, m.width)
		copy(batch, m.rows)
	}
}

// addCross adds the leading size × size corner of leftᵀ·right to sum.
func (m *multiplier) addCross(sum []float64, size int, left, right []float32) {
	for first := 0; first < len(left); first += rowsPerBatch * m.width {
		transposed := kernel.Matrix{Numbers: left[first:], Rows: m.indices[:size], RowStep: 1, ColumnStep: m.width}
		kernel.Multiply(m.rows, &transposed, right[first:min(first+rowsPerBatch*m.width, len(left))], m.width)
		for r := range size {
			for s, x := range m.rows[r*m.width:][:size] {
				sum[r*size+s] += float64(x)
			}
		}
	}
}
