package search

import (
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model/counts"
)

// leaning is a node's part of a diffusing pattern. Two bytes keep large graphs
// in cache, and their limits keep outliers from taking over.
type leaning struct {
	value int8
	// echo is how much of each neighbour's last value is in this one, in 256ths.
	echo uint8
}

// diffuse gives each node of the marked blocks a leaning whose sign splits its
// block. Random leanings are averaged over neighbours again and again, with each
// block's mean taken out. That is power iteration: what survives is the
// strongest pattern in the edges that the blocks do not yet explain. It finds
// faint splits of large blocks, where greedy moves from a rough seed freeze.
// Each node discounts the echo of its own leaning, which on a sparse graph
// would otherwise drown the pattern.
func (s *searcher) diffuse(marked []bool, thorough bool) []leaning {
	const tasks = 32
	leanings, earlier, averages := make([]leaning, s.NodeCount), make([]leaning, s.NodeCount), make([]float32, s.NodeCount)
	stream, steps := s.nextStream(), 0
	for r, b := range s.Blocks {
		if marked[r] { // a pattern starts as one part in √n
			steps = max(steps, int(0.9*entropy.Log(int(b.Size))))
		}
	}
	if thorough {
		steps *= 3
	}
	chunk, blocks := (s.NodeCount+tasks-1)/tasks, len(s.Blocks)
	parts, whole := make([]moments, tasks*blocks), make([]moments, blocks)
	var history [][]moments
	for step := 0; step <= steps && !s.stopped(); step++ {
		s.pool.Chunks(s.NodeCount, chunk, func(_, from, to int) {
			part, stream := make([]moments, blocks), stream.Fork(uint64(from))
			for node := from; node < to; node++ {
				r := s.Labels[node]
				if !marked[r] {
					continue
				}
				neighbours := s.Of(node)
				if step == 0 {
					averages[node] = float32(stream.Float64())
				} else {
					counts.PrefetchBeyond(s.Network, leanings, node)
					averages[node] = heard(leanings, neighbours, earlier[node].value) * s.receptiveness(len(neighbours))
				}
				part[r].add(averages[node], float32(len(neighbours)))
			}
			copy(parts[from/chunk*blocks:], part)
		})
		clear(whole)
		for i, part := range parts {
			whole[i%blocks].join(part)
		}
		leanings, earlier = earlier, leanings
		s.standardise(leanings, averages, whole, chunk, step > 0)
		if history = append(history, slices.Clone(whole)); settled(history) {
			break
		}
	}
	return leanings
}

// settled reports whether a pattern has taken over in every block: neighbours
// agree far more than they did on noise, and hardly more than two steps ago.
func settled(history [][]moments) bool {
	const noiseStep = 1
	last := len(history) - 1
	if last < noiseStep+2 {
		return false
	}
	for r, now := range history[last] {
		if now.weight > 0 && (now.variance() < 2*history[noiseStep][r].variance() || now.variance() > 1.3*history[last-2][r].variance()) {
			return false
		}
	}
	return true
}

// heard sums the neighbours' leanings, less the echo of the node's own earlier one.
func heard(leanings []leaning, neighbours []int32, own int8) float32 {
	sum, echo := 0, 0
	for _, neighbour := range neighbours {
		l := leanings[neighbour]
		sum, echo = sum+int(l.value), echo+int(l.echo)
	}
	return float32(sum) - float32(echo*int(own))/256
}

// standardise centres and scales the averages by block.
func (s *searcher) standardise(leanings []leaning, averages []float32, byBlock []moments, chunk int, echoes bool) {
	const deviation = 80
	scales := make([]struct{ mean, scale, echo float32 }, len(byBlock))
	for r, m := range byBlock {
		if m.weight > 0 {
			scale := float32(deviation / math.Sqrt(max(m.variance(), 1e-12)))
			scales[r].mean, scales[r].scale, scales[r].echo = float32(m.mean()), scale, 256*scale*float32(bulk.OneIf(echoes))
		}
	}
	s.pool.Chunks(s.NodeCount, chunk, func(_, from, to int) {
		for node := from; node < to; node++ {
			b := &scales[s.Labels[node]]
			value, echo := int((averages[node]-b.mean)*b.scale), int(b.echo*s.receptiveness(len(s.Of(node))))
			clipped := min(max(value, -math.MaxInt8), math.MaxInt8)
			leanings[node] = leaning{int8(clipped), uint8(min(echo, math.MaxUint8) * bulk.OneIf(clipped == value))}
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

func (m *moments) mean() float64 { return m.sum / m.weight }

func (m *moments) variance() float64 { return m.squares/m.weight - m.mean()*m.mean() }

// receptiveness is the weight that a node gives each neighbour. It is less than
// an equal share, which keeps the pattern off small clumps.
func (s *searcher) receptiveness(degree int) float32 {
	return float32(s.NodeCount) / float32(degree*s.NodeCount+s.EdgeCount)
}
