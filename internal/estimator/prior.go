package estimator

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// appendLogPriors appends the log probability of each class of degree and
// block, given their counts. A block's classes have a Dirichlet prior centred
// on those of all nodes. Its strength, the root of the mean block size, steadies
// small blocks and leaves large ones unbiased.
func appendLogPriors(logs, counts []float64, blocks int, share func(count float64) float64) []float64 {
	sizes, totals := make([]float64, blocks), make([]float64, blocks)
	for class := range slices.Chunk(counts, blocks) {
		floats.Add(sizes, class)
	}
	nodes := floats.Sum(sizes)
	strength := math.Sqrt(nodes / float64(blocks))
	for class := range slices.Chunk(counts, blocks) {
		spread := strength * floats.Sum(class) / nodes
		logSpread := math.Log(max(spread, 1e-30))
		for r, count := range class {
			weight, logWeight := spread, logSpread
			if count > 0 {
				weight = share(count + spread)
				logWeight = math.Log(weight)
			}
			logs, totals[r] = append(logs, logWeight), totals[r]+weight
		}
	}
	for r, size := range sizes {
		totals[r] = math.Log(share(size+1) / totals[r])
	}
	for class := range slices.Chunk(logs, blocks) {
		floats.Add(class, totals)
	}
	return logs
}
