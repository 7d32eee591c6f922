package mixed

import (
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
)

// excess returns the edges beyond chance between each two blocks, in either direction: the gain in modularity from joining them.
func (w *wiring) excess() [][]float64 {
	out, in, leaving := w.margins()
	rows := make([][]float64, w.blocks)
	for r := range rows {
		for s := range w.blocks {
			rows[r] = append(rows[r], w.edges[r*w.blocks+s]+w.edges[s*w.blocks+r]-(out[r]*in[s]+out[s]*in[r])/max(leaving[0], leastShare))
		}
	}
	return rows
}

// assortative reports whether the blocks hold more of the edges within them than chance would.
func (w *wiring) assortative() bool {
	within := 0.0
	for block, row := range w.excess() {
		within += row[block]
	}
	return within > 0
}

// joined merges the division's blocks until so many are left, each time the two with the greatest excess.
// If mayStop is set, it stops where none is left.
func (s *state) joined(blocks int, mayStop bool) model.Partition {
	excess, partners, into := s.excess(), make([]int, s.blocks), make([]int32, s.blocks)
	findPartner := func(r int) { partners[r] = slices.Index(excess[r], slices.Max(excess[r])) }
	for r := range excess {
		excess[r][r], into[r] = math.Inf(-1), int32(r)
		findPartner(r)
	}
	for left := s.blocks; left > blocks; left-- {
		keeper, top := 0, math.Inf(-1)
		for r, partner := range partners {
			if int(into[r]) == r && excess[r][partner] > top {
				keeper, top = r, excess[r][partner]
			}
		}
		if mayStop && top <= 0 {
			break
		}
		goer := partners[keeper]
		for r, row := range excess {
			excess[keeper][r] += excess[goer][r]
			row[keeper], row[goer] = excess[keeper][r], math.Inf(-1)
			if int(into[r]) == goer {
				into[r] = int32(keeper)
			}
		}
		for r, partner := range partners {
			if int(into[r]) == r && (partner == keeper || partner == goer || excess[r][keeper] > excess[r][partner]) {
				findPartner(r)
			}
		}
	}
	p := s.division()
	for node, block := range p.Blocks {
		p.Blocks[node] = into[block]
	}
	p.Count = len(bulk.Renumber(p.Blocks))
	return p
}

// inPieces parts each block whose inner edges leave it in several large pieces. An ordinary
// fit joins small communities to save on rates between blocks, which communities do not have.
func inPieces(g *graph.Graph, p model.Partition) model.Partition {
	const leastNodes = 5
	adjacency, parted := g.Adjacency(), model.Partition{Blocks: slices.Clone(p.Blocks), Count: p.Count}
	seen, taken := make([]bool, len(p.Blocks)), make([]bool, p.Count)
	var piece []int32
	for first, block := range p.Blocks {
		if seen[first] {
			continue
		}
		piece, seen[first] = append(piece[:0], int32(first)), true
		for i := 0; i < len(piece); i++ {
			for _, other := range adjacency.Of(int(piece[i])) {
				if !seen[other] && p.Blocks[other] == block {
					piece, seen[other] = append(piece, other), true
				}
			}
		}
		if len(piece) < leastNodes || parted.Count == MaxBlocks {
			continue
		}
		if taken[block] {
			for _, node := range piece {
				parted.Blocks[node] = int32(parted.Count)
			}
			parted.Count++
		}
		taken[block] = true
	}
	return parted
}
