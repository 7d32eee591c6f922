package kernel

import (
	"math"
	"slices"
)

// These loops work on rows that lie one after the other. Their width is a positive multiple of Lanes.

// Matrix is a view of numbers, with element (i, j) at Rows[i]·RowStep + j·ColumnStep.
type Matrix struct {
	Numbers             []float32
	Rows                []int32
	RowStep, ColumnStep int
}

// Multiply sets the rows of dst to the product of left and the rows of right.
// Left has a column for each of those, and its elements all lie within its numbers.
func Multiply(dst []float32, left *Matrix, right []float32, width int) {
	multiply(dst[:len(left.Rows)*width], left, right, width)
}

// Product multiplies dst, element by element, by each of the rows.
func Product(dst []float64, rows []float32) { product(dst, rows) }

// Quotients replaces each row with the numerators over its elements, scaled to
// sum to 1, and sets the row's total to what they summed to before.
func Quotients(rows, numerators, totals []float32) {
	quotients(rows, numerators, totals[:len(rows)/len(numerators)])
}

// Normalise scales each row that is not zero to length 1.
func Normalise(rows []float32, width int) { normalise(rows, width) }

// leastSquare keeps Normalise from dividing by zero.
const leastSquare = 1e-36

func normalisePortable(rows []float32, width int) {
	for row := range slices.Chunk(rows, width) {
		var squares [Lanes]float32
		for j, x := range row {
			squares[j%Lanes] += float32(x * x)
		}
		scale := 1 / float32(math.Sqrt(float64(sumLanes(&squares)+leastSquare)))
		for j := range row {
			row[j] *= scale
		}
	}
}

// sumLanes adds in the order of a vector that is folded in half three times.
func sumLanes(s *[Lanes]float32) float32 {
	return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]))
}

func multiplyPortable(dst []float32, left *Matrix, right []float32, width int) {
	clear(dst)
	for i, row := range left.Rows {
		sums, at := dst[i*width:][:width], int(row)*left.RowStep
		for factors := range slices.Chunk(right, width) {
			for j, x := range factors {
				sums[j] += float32(left.Numbers[at] * x)
			}
			at += left.ColumnStep
		}
	}
}

func productPortable(dst []float64, rows []float32) {
	for row := range slices.Chunk(rows, len(dst)) {
		for j, x := range row {
			dst[j] *= float64(x)
		}
	}
}

func quotientsPortable(rows, numerators, totals []float32) {
	for i := range totals {
		row := rows[i*len(numerators):][:len(numerators)]
		var s [Lanes]float32
		for j, x := range numerators {
			row[j] = x / row[j]
			s[j%Lanes] += row[j]
		}
		totals[i] = sumLanes(&s)
		for j := range row {
			row[j] /= totals[i]
		}
	}
}
