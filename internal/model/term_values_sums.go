package model

import (
	"slices"

	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
)

// sumsScratch holds one thread's temporary value sums. Each use overwrites the last.
type sumsScratch struct {
	sums, cell []float64
	amounts    []family.Amount
}

func newSumsScratch(width int) sumsScratch {
	return sumsScratch{parallel.Private[float64](width), parallel.Private[float64](width), parallel.Private[family.Amount](width)}
}

// moved returns a share of a narrow family's sums, plus a multiple of the change.
func (s *sumsScratch) moved(sums []float64, share float64, change []family.Amount, sign float64) []float64 {
	s.sums[0], s.sums[1] = share*sums[0], share*sums[1]
	for _, a := range change {
		s.sums[a.Slot] += sign * a.Value
	}
	return s.sums
}

// part returns a share of those sums that change.
func (s *sumsScratch) part(sums []float64, share float64, change []family.Amount) []float64 {
	for _, a := range change {
		s.sums[a.Slot] = share * sums[a.Slot]
	}
	return s.sums
}

func (s *sumsScratch) total(a, b, c []family.Amount) []family.Amount {
	return joinAmounts(joinAmounts(append(s.amounts[:0], b...), a, 1), c, 1)
}

func (s *sumsScratch) difference(a, b []family.Amount) []family.Amount {
	return joinAmounts(append(s.amounts[:0], a...), b, -1)
}

func joinAmounts(total, more []family.Amount, sign float64) []family.Amount {
	earlier := total
	for _, a := range more {
		if at := slices.IndexFunc(earlier, func(b family.Amount) bool { return b.Slot == a.Slot }); at >= 0 {
			total[at].Value += sign * a.Value
		} else {
			total = append(total, family.Amount{Slot: a.Slot, Value: sign * a.Value})
		}
	}
	return total
}
