package sampler

import (
	"slices"

	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/random"
)

// probes is the number of neighbours through which a node is offered blocks.
const probes = 3

// score fills the conditional's offers and scores, and returns the top score. With too
// many blocks to score them all, a node is offered its own block and those of a
// few fixed nodes one and two steps away, which covers both communities and roles.
func (s *Sampler) score(v *conditional, node int32) float32 {
	p := v.Gather(node, s.Labels)
	if s.TableCells() > 0 {
		return s.ScoreAll(v.scores, &v.terms, node, p)
	}
	s.offer(v, node)
	v.scores = v.scores[:kernel.Pad(len(v.offered))]
	for i := range v.scores {
		v.scores[i] = model.Impossible
	}
	v.scores[0] = 0
	if len(v.offered) > 1 {
		for i, block := range v.offered {
			v.scores[i] = float32(s.Score(node, p, int32(block)))
		}
	}
	return slices.Max(v.scores)
}

func (s *Sampler) offer(v *conditional, node int32) {
	v.offered = append(v.offered[:0], s.Labels[node])
	neighbours, stream := s.Net.Of(int(node)), random.Stream(node)
	for probe := range min(probes, len(neighbours)) {
		near := neighbours[probe*len(neighbours)/min(probes, len(neighbours))]
		beyond := s.Net.Of(int(near))
		for _, other := range [2]int32{near, beyond[stream.IntN(len(beyond))]} {
			if s.Net.Side(other) == s.Net.Side(node) && !slices.Contains(v.offered, s.Labels[other]) {
				v.offered = append(v.offered, s.Labels[other])
			}
		}
	}
}
