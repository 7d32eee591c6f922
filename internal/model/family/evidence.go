// Package family holds the distributions of edge values, one to a file.
package family

import "iter"

// Observation is what one edge adds to the sums of its block pair:
// sums[0] += Weight and sums[Slot] += Value. The zero Observation is an edge
// whose value is unknown.
type Observation struct {
	Weight, Value float32
	Slot          int32
}

// Amount is a part of one of a pair's sums. A few edges touch few of a wide
// family's sums, so they are listed sparsely: each slot once, and slot 0 first.
type Amount struct {
	Slot  int32
	Value float64
}

// Evidence is a column of values under one family, as the search sees it. The
// values' description length is Base plus the Cost of every block pair.
// An Evidence never changes, and is safe for concurrent use.
type Evidence interface {
	// Width is the number of sums that a block pair keeps.
	Width() int
	// Observations returns what each edge adds to the sums.
	Observations() []Observation
	// Cost is minus the log marginal likelihood of one pair's values, less the
	// terms that Base holds. It is 0 for zero sums.
	Cost(sums []float64) float64
	// Base is the part of the description length that no partition changes.
	Base() float64
	// Row fills row so that an observation's log density under the pair's
	// posterior mean is Weight·row[0] + Value·row[Slot], up to a term that is
	// the same for all pairs.
	Row(sums, row []float64)
	// Retune returns the evidence, with the same observations, under the shared
	// dispersion and prior that suit the given pairs' sums best.
	Retune(pairs iter.Seq[[]float64]) Evidence
}

// Wide is Evidence with more than two sums, of which a few edges touch few.
type Wide interface {
	// Change is Cost(sums + sign·change) − Cost(sums). It reads only the sums that change.
	Change(sums []float64, change []Amount, sign float64) float64
}
