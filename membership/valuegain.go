package membership

import (
	"slices"

	"github.com/netfit/netfit/internal/model/family"
)

// valuesChange is the values' part of leaving block r (sign −1, r = from) or
// joining it (sign 1). own holds the set's links to r.
func (st *state) valuesChange(p *profile, r, from int32, sign float64, own [2]int, scratch *sumsScratch) (nats float64) {
	row, width := &st.rows[r], st.width
	wide, _ := st.values.(family.Wide)
	// grow returns the cost of adding a multiple of the change to a cell's share of its sums.
	grow := func(column int32, change []family.Amount, sign float64) float64 {
		slot := row.slot(column)
		sums, share := row.sums[slot*width:][:width], st.edgesPerCount(r, column)
		if wide == nil {
			return st.valuesCost(scratch.moved(sums, share, change, sign)) - row.costs[slot]
		}
		if share < 1 {
			sums = scratch.part(sums, share, change)
		}
		return wide.Change(sums, change, sign)
	}
	for link := awayLinks; link < len(p.links); link++ {
		if link != own[0] && link != own[1] {
			nats += grow(p.links[link].key, p.linkAmounts(link), sign)
		}
	}
	if change := scratch.total(p.linkAmounts(innerLink), p.linkAmounts(own[0]), p.linkAmounts(own[1])); len(change) > 0 {
		nats += grow(st.column(r, 0), change, sign)
	}
	for direction := 0; r != from && direction < st.directions(); direction++ {
		// Edges to the old block enter this pair. Leaving it has counted those to the new block out.
		column, entering, left := st.column(from, direction), p.linkAmounts(homeLink+direction), p.linkAmounts(own[direction^int(st.shift)])
		switch {
		case len(entering) == 0:
		case len(left) == 0:
			nats += grow(column, entering, 1)
		default:
			nats += grow(column, scratch.difference(entering, left), 1) - grow(column, left, -1)
		}
	}
	return nats
}

// valuesCost keeps the rounding error of an emptied pair from the family.
func (o *objective) valuesCost(sums []float64) float64 {
	if sums[0] < 1e-9 {
		return 0
	}
	return o.values.Cost(sums)
}

// priceCells fills the cells' costs, which spare a narrow family half of its work.
func (st *state) priceCells() {
	if st.width != narrow {
		return
	}
	for r := range int32(len(st.rows)) {
		for column := range st.rows[r].cells() {
			if st.blockOf(column) >= r {
				st.priceCell(r, column)
			}
		}
	}
}

// priceCell sets the cost of a cell and its mirror.
func (st *state) priceCell(r, column int32) {
	cost := st.valuesCost(st.pricing.moved(st.sumsAt(r, column), st.edgesPerCount(r, column), nil, 0))
	mirrorRow, mirrorColumn := st.mirror(r, column)
	row, mirror := &st.rows[r], &st.rows[mirrorRow]
	row.costs[row.slot(column)], mirror.costs[mirror.slot(mirrorColumn)] = cost, cost
}

// reprice follows a move.
func (st *state) reprice(p *profile, from, to int32) {
	if st.width != narrow {
		return
	}
	for _, r := range [2]int32{from, to} {
		st.priceCell(r, st.column(r, 0))
		for _, l := range p.links[homeLink:] {
			if l.count > 0 {
				st.priceCell(r, l.key)
			}
		}
	}
}

// narrow is the width of every family that is not family.Wide.
const narrow = 2

// sumsScratch holds one thread's temporary value sums. Each use overwrites the last.
type sumsScratch struct {
	sums    []float64
	amounts []family.Amount
}

func newSumsScratch(width int) *sumsScratch {
	return &sumsScratch{private[float64](width), private[family.Amount](width)}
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
