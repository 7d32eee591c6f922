package mixed

import (
	"math"
	"slices"

	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/family"
)

// intervals bounds each share, taking the rates and the other nodes' shares as known.
func (s *state) intervals(shares *model.Memberships) (lower, upper []float32) {
	lower, upper = make([]float32, len(shares.Blocks)), slices.Repeat([]float32{1}, len(shares.Blocks))
	s.eachNode(func(v *solver, node int) {
		first := int(shares.Starts[node])
		if len(v.parts) == 1 {
			lower[first] = float32(1 - v.roomForAnother())
			return
		}
		for i, p := range v.parts {
			low, high := family.Wilson(min(p.share, 1), v.total/v.designEffect(p))
			share := shares.Probabilities[first+i]
			lower[first+i], upper[first+i] = min(float32(max(low, 0)), share), max(float32(min(high, 1)), share)
		}
	})
	return lower, upper
}

// designEffect is how many times a share's variance exceeds what it would be if the edge ends' blocks were seen.
func (v *solver) designEffect(p part) float64 {
	const most = 1e6
	information := 0.0
	for row, rate := range v.rates {
		score := p.column[row]/rate - 1
		information += v.amounts[row] * score * score
	}
	return max(1, v.total*max(1-p.share, leastShare)/max(p.share*information, v.total/most))
}

// roomForAnother returns the largest share of a second block that a pure node's edges do not rule out, by the likelihood ratio.
func (v *solver) roomForAnother() (room float64) {
	const drop = family.Z95 * family.Z95 / 2
	for _, c := range v.findCandidates(nil) {
		// To second order, a share t loses slope·t + curvature·t²/2. Rows in favour are bounded by their gain at t = 1/2.
		var slope, curvature float64
		for row, rate := range v.rates {
			loss := 1 - c.column[row]/rate
			if loss < 0 {
				slope -= v.amounts[row] * 2 * math.Log1p(-loss/2)
				continue
			}
			slope, curvature = slope+v.amounts[row]*loss, curvature+v.amounts[row]*loss*loss
		}
		room = max(room, 2*drop/max(slope+math.Sqrt(slope*slope+2*curvature*drop), 2*drop))
	}
	return room
}
