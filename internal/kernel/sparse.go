package kernel

// SparseRow is a row of a sparse matrix. Its entries start where those of the row before it end.
type SparseRow struct {
	End uint32
	// Sum multiplies the row's product, and Own what the destination held before.
	Sum, Own float32
}

// Sparse is a run of rows of a sparse matrix, whose entries are at Columns[First:].
type Sparse struct {
	Rows    []SparseRow
	First   uint32
	Columns []int32
	// Weights holds one for each of Columns, or is nil if all are 1.
	Weights []float32
}

// MultiplySparse replaces each row of dst with Own times itself, plus Sum times the
// product of its row of left and the rows of right. The rows of right are drawn into cache ahead of their use.
func MultiplySparse(dst []float32, left *Sparse, right []float32, width int) {
	weights, weightStep := left.Weights, 1
	if weights == nil {
		weights, weightStep = []float32{1}, 0
	}
	multiplySparse(dst[:len(left.Rows)*width], left.Rows, int(left.First), left.Columns, weights, weightStep, right, width)
}

func multiplySparsePortable(dst []float32, rows []SparseRow, first int, columns []int32, weights []float32, weightStep int, right []float32, width int) {
	for i, row := range rows {
		for offset := 0; offset < width; offset += Lanes {
			var sums [Lanes]float32
			for entry := first; entry < int(row.End); entry++ {
				weight := weights[entry*weightStep]
				for j, x := range (*[Lanes]float32)(right[int(columns[entry])*width+offset:]) {
					sums[j] += float32(weight * x)
				}
			}
			own := (*[Lanes]float32)(dst[i*width+offset:])
			for j, sum := range sums {
				own[j] = float32(row.Sum*sum) + float32(row.Own*own[j])
			}
		}
		first = int(row.End)
	}
}
