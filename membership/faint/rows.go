package faint

import "github.com/netfit/netfit/internal/kernel"

// rowsPerBatch is how many rows are summed in float32 before a sum moves to float64.
const rowsPerBatch = 256

// multiplier holds one worker's scratch space for products of matrices whose
// rows have a width that suits the kernel.
type multiplier struct {
	width int
	terms []kernel.Term
	row   []float32
}

func newMultiplier(width int) *multiplier {
	return &multiplier{width: width, terms: make([]kernel.Term, rowsPerBatch), row: make([]float32, width)}
}

// times returns vector·matrix, which is valid until the next call.
func (m *multiplier) times(vector, matrix []float32) []float32 {
	terms := m.terms[:len(vector)]
	for i, x := range vector {
		terms[i] = kernel.Term{Offset: uint32(i * m.width), Weight: x}
	}
	kernel.Combine(m.row, matrix, terms)
	return m.row
}

// addCross adds the leading size × size corner of leftᵀ·right to sum.
func (m *multiplier) addCross(sum []float64, size int, left, right []float32) {
	for first := 0; first < len(left); first += rowsPerBatch * m.width {
		terms := m.terms[:min(rowsPerBatch, (len(left)-first)/m.width)]
		for r := range size {
			for i := range terms {
				terms[i] = kernel.Term{Offset: uint32(i * m.width), Weight: left[first+i*m.width+r]}
			}
			kernel.Combine(m.row, right[first:], terms)
			for s, x := range m.row[:size] {
				sum[r*size+s] += float64(x)
			}
		}
	}
}
