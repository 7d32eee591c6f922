package estimator

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/random"
)

// setLogPriors sets the log probability of each class of degree and block from
// their counts, or from draws given them unless the stream is nil. A block's
// classes have a Dirichlet prior centred on those of all nodes. Its strength,
// the root of the mean block size, steadies small blocks and leaves large ones unbiased.
func (n *Network) setLogPriors(stream *random.Stream) {
	counts, nodes := n.Classes(), float64(n.graph.NodeCount())
	logs := bulk.Resized(n.parameters.LogPriors, len(counts))
	n.parameters.LogPriors = logs
	var spreads, logSpreads []float64
	for class := range slices.Chunk(counts, n.blocks) {
		spread := math.Sqrt(nodes/float64(n.blocks)) * floats.Sum(class) / nodes
		spreads, logSpreads = append(spreads, spread), append(logSpreads, math.Log(max(spread, 1e-30)))
	}
	n.pool.Chunks(n.blocks, 32, func(_, from, to int) {
		share := func(count float64) float64 { return count }
		if stream != nil {
			share = newDrawer(stream.Fork(uint64(from))).gamma
		}
		for r := from; r < to; r++ {
			size, total := 0.0, 0.0
			for class, weight := range spreads {
				at := class*n.blocks + r
				if logs[at] = logSpreads[class]; counts[at] > 0 {
					weight = share(counts[at] + weight)
					logs[at] = math.Log(weight)
				}
				size, total = size+counts[at], total+weight
			}
			logShare := math.Log(share(size+1) / total)
			for at := r; at < len(logs); at += n.blocks {
				logs[at] += logShare
			}
		}
	})
}
