package membership

import (
	"math"

	"github.com/netfit/netfit/internal/entropy"
)

// diffuse gives each node of the marked blocks a leaning whose sign splits its
// block. Random leanings are averaged over neighbours again and again, with each
// block's mean taken out. That is power iteration: what survives is the
// strongest pattern in the edges that the blocks do not yet explain. It finds
// faint splits of large blocks, where greedy moves from a rough seed freeze.
func (s *searcher) diffuse(marked []bool) []int8 {
	const tasks = 32
	leanings, averages := make([]int8, s.nodes), make([]float32, s.nodes)
	stream, largest := s.nextStream(), int32(0)
	for r, b := range s.blocks {
		largest = max(largest, b.size*int32(oneIf(marked[r])))
	}
	chunk, blocks := (s.nodes+tasks-1)/tasks, len(s.blocks)
	parts, whole := make([]moments, tasks*blocks), make([]moments, blocks)
	damping := float32(s.edges) / float32(s.nodes) // keeps the pattern off small clumps
	// The pattern starts as one part in √n.
	for step := range 1 + int(0.9*entropy.Log(int(largest))) {
		s.pool.Chunks(s.nodes, chunk, func(_, from, to int) {
			part, stream := parts[from/chunk*blocks:][:blocks], stream.Fork(uint64(from))
			clear(part)
			for node := from; node < to; node++ {
				r := s.labels[node]
				if !marked[r] {
					continue
				}
				neighbours := s.Of(node)
				if step == 0 {
					averages[node] = float32(stream.Float64())
				} else {
					averages[node] = float32(sumAt(leanings, neighbours)) / (float32(len(neighbours)) + damping)
				}
				part[r].add(averages[node], float32(len(neighbours)))
			}
		})
		for r := range whole {
			whole[r] = moments{}
			for task := range tasks {
				whole[r].join(parts[task*blocks+r])
			}
		}
		s.standardise(leanings, averages, whole, chunk)
		if s.stopped() {
			break
		}
	}
	return leanings
}

func sumAt(leanings []int8, nodes []int32) (sum int) {
	for _, node := range nodes {
		sum += int(leanings[node])
	}
	return sum
}

// standardise centres and scales the averages by block. A byte for each node
// keeps large graphs in cache, and its limits keep outliers from taking over.
func (s *searcher) standardise(leanings []int8, averages []float32, byBlock []moments, chunk int) {
	const deviation = 80
	scales := make([][2]float32, len(byBlock))
	for r, m := range byBlock {
		if m.weight > 0 {
			mean := m.sum / m.weight
			scales[r] = [2]float32{float32(mean), float32(deviation / math.Sqrt(max(m.squares/m.weight-mean*mean, 1e-12)))}
		}
	}
	s.pool.Chunks(s.nodes, chunk, func(_, from, to int) {
		for node := from; node < to; node++ {
			scale := scales[s.labels[node]]
			leanings[node] = int8(min(max(int((averages[node]-scale[0])*scale[1]), -math.MaxInt8), math.MaxInt8))
		}
	})
}

// moments holds weighted sums for a mean and a variance.
type moments struct{ weight, sum, squares float64 }

func (m *moments) add(x, weight float32) {
	m.join(moments{float64(weight), float64(weight * x), float64(weight * x * x)})
}

func (m *moments) join(other moments) {
	m.weight, m.sum, m.squares = m.weight+other.weight, m.sum+other.sum, m.squares+other.squares
}
