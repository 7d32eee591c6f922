package sampler

import "github.com/netfit/netfit/internal/model"

// maxAnchored is the size up to which a block can dissolve, or trade places
// with another, by chance alone. Larger blocks change only for a reason.
const maxAnchored = 50

// anchor counts how many of each block's founders, its members at the start, it still has.
type anchor struct {
	start          []int32
	founders, left []int32
}

func newAnchor(start model.Partition) anchor {
	a := anchor{start: start.Blocks, founders: make([]int32, start.Count), left: make([]int32, start.Count)}
	for _, block := range start.Blocks {
		a.founders[block]++
	}
	return a
}

func (a *anchor) move(node, from, to int32) {
	switch home := a.start[node]; home {
	case from:
		a.left[home]++
	case to:
		a.left[home]--
	}
}

// ReturnStrays keeps the sampler in the mode where it started: a small block that has
// lost most of its first members gets them back. Without this, probabilities
// would be averaged over blocks whose meaning changes.
func (s *Sampler) ReturnStrays() {
	var strayed []bool
	for block, founders := range s.anchor.founders {
		if founders <= maxAnchored && 2*s.anchor.left[block] > founders {
			if strayed == nil {
				strayed = make([]bool, len(s.Sizes()))
			}
			strayed[block] = true
		}
	}
	if strayed == nil {
		return
	}
	for node, home := range s.anchor.start {
		if from := int32(s.Labels[node]); strayed[home] && from != home && s.Sizes()[from] > 1 {
			s.sums.creditUpTo(int32(node), uint16(from), 0)
			s.relabel(int32(node), from, home)
			s.rest[node] = 0
		}
	}
	s.Shift(&s.shifts)
}
