package spectral

import (
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
)

// RowsPerBatch is how many rows are summed in float32 before a sum moves to float64.
const RowsPerBatch = 256

// Multiplier holds one worker's scratch space for products of matrices whose
// rows have a width that suits the kernel.
type Multiplier struct {
	width   int
	indices []int32
	sparse  []kernel.SparseRow
	rows    []float32
}

// NewMultiplier returns one for rows of the given width.
func NewMultiplier(width int) *Multiplier {
	return &Multiplier{width: width, indices: bulk.Indices(RowsPerBatch), rows: make([]float32, RowsPerBatch*width)}
}

// transform multiplies rows by a square matrix, in place.
func (m *Multiplier) transform(rows, matrix []float32) {
	for batch := range slices.Chunk(rows, RowsPerBatch*m.width) {
		kernel.Multiply(m.rows, &kernel.Matrix{Numbers: batch, Rows: m.indices[:len(batch)/m.width], RowStep: m.width, ColumnStep: 1}, matrix, m.width)
		copy(batch, m.rows)
	}
}

// AddCross adds the leading size × size corner of leftᵀ·right to sum.
func (m *Multiplier) AddCross(sum []float64, size int, left, right []float32) {
	for first := 0; first < len(left); first += RowsPerBatch * m.width {
		transposed := kernel.Matrix{Numbers: left[first:], Rows: m.indices[:size], RowStep: 1, ColumnStep: m.width}
		kernel.Multiply(m.rows, &transposed, right[first:min(first+RowsPerBatch*m.width, len(left))], m.width)
		for r := range size {
			for s, x := range m.rows[r*m.width:][:size] {
				sum[r*size+s] += float64(x)
			}
		}
	}
}
