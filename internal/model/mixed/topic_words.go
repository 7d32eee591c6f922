package mixed

import (
	"cmp"
	"math"
	"slices"
)

// tellingNodes is the most that are listed for a block.
const tellingNodes = 10

// telling ranks the second side's nodes for each block of the first by their
// part in its divergence from the whole, n·ln(n/expected), where n is their edges to it.
func (s *state) telling() [][]int32 {
	if !s.twoSided {
		return nil
	}
	type entry struct {
		node  int32
		score float64
	}
	out, in, leaving := s.margins()
	best := make([][]entry, s.blocks)
	v, edges := s.solvers[0], make([]float64, s.blocks)
	for node := s.graph.SideCounts()[0]; node < len(s.mixes) && s.ctx.Err() == nil; node++ {
		if !v.loadNode(node) {
			continue
		}
		v.spread(v.perRate())
		for _, kind := range v.touched {
			for _, p := range v.parts {
				edges[int(kind)%s.blocks] += p.share * v.byKind[kind] * float64(s.affinities[int(p.block)*s.kinds+int(kind)])
			}
		}
		for _, kind := range v.touched {
			block := int(kind) % s.blocks
			n, expected := edges[block], v.total*(out[block]+in[block])/(leaving[0]+leaving[1])
			if edges[block] = 0; n <= expected {
				continue
			}
			e := entry{int32(node), n * math.Log(n/expected)}
			if at, _ := slices.BinarySearchFunc(best[block], e, func(a, b entry) int { return cmp.Compare(b.score, a.score) }); at < tellingNodes {
				best[block] = slices.Insert(best[block], at, e)[:min(len(best[block])+1, tellingNodes)]
			}
		}
		v.untouch()
	}
	lists := make([][]int32, s.blocks)
	for block, entries := range best {
		for _, e := range entries {
			lists[block] = append(lists[block], e.node)
		}
	}
	return lists
}
