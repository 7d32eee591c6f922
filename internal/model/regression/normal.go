package regression

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/netfit/netfit/internal/bulk"
)

// weights are what a row counts for in the information, and in the variance of the score.
type weights struct{ information, variance float64 }

func (w *weights) add(other weights, times float64) {
	w.information += times * other.information
	w.variance += times * other.variance
}

// entry is one number of a sparse row.
type entry struct {
	unknown int
	number  float64
}

// normal holds the normal equations of all terms and pairs, and the like matrix of the score's variance.
//
// An edge has one pair and one level of each column, so the pairs, or one column's levels, are
// diagonal among themselves. The most numerous of these are absorbed: eliminated from the rest, which alone are dense.
//
// The unknowns are the terms, the pairs, and two more that keep the rows sparse: the levels' mean
// effect, which centres them, and the Lagrange multiplier that ties it to their coefficients.
type normal struct {
	*Design
	pairOf           []int32
	mean, multiplier int
	// placeOf holds each unknown's row among the dense ones, or none.
	placeOf  []int
	absorbed []absorbed
	// information and variance are those of the dense unknowns, with the absorbed ones at their best.
	information, variance *mat.Dense
}

// absorbed is an unknown's diagonal, and what it shares with the dense ones at some places.
type absorbed struct {
	unknown int
	own     weights
	places  []int
	shared  []weights
}

// newNormal takes each item's weights, and each term's and pair's from its prior.
func newNormal(d *Design, pairOf []int32, weightsOf func(item int32) weights, priors []float64) *normal {
	n := &normal{Design: d, pairOf: pairOf, mean: len(priors), multiplier: len(priors) + 1, placeOf: make([]int, len(priors)+2)}
	groupOf, unknowns := n.mostNumerous()
	for _, unknown := range unknowns {
		if unknown != none {
			n.placeOf[unknown] = none
		}
	}
	dense := 0
	for unknown, place := range n.placeOf {
		if place != none {
			n.placeOf[unknown] = dense
			dense++
		}
	}
	n.information, n.variance = mat.NewDense(dense, dense, nil), mat.NewDense(dense, dense, nil)
	groups, shared := bulk.GroupByLabel(groupOf, len(unknowns), nil), make([]weights, dense)
	var row []entry
	for group, unknown := range unknowns {
		a := absorbed{unknown: unknown}
		for _, item := range groups.Members(int32(group)) {
			row = n.appendRow(row[:0], item)
			n.addRow(row, weightsOf(item), &a.own, shared)
		}
		if unknown != none {
			a.own.add(weights{1, 1}, priors[unknown])
			shared[n.placeOf[n.multiplier]].information = n.tie(unknown)
			n.absorb(a, shared)
		}
	}
	for unknown, place := range n.placeOf[:n.multiplier] {
		if place == none {
			continue
		}
		if unknown != n.mean {
			n.addRow([]entry{{unknown, 1}}, weights{priors[unknown], priors[unknown]}, nil, nil)
		}
		n.information.RawRowView(place)[dense-1] += n.tie(unknown)
		n.information.RawRowView(dense - 1)[place] += n.tie(unknown)
	}
	return n
}

// mostNumerous returns each item's pair or level, and the unknown of each of those, or none.
func (n *normal) mostNumerous() (groupOf []int32, unknowns []int) {
	for unknown := len(n.Terms); unknown < n.mean; unknown++ {
		unknowns = append(unknowns, unknown)
	}
	groupOf, most := n.pairOf, len(unknowns)
	for _, c := range n.columns {
		if terms := slices.DeleteFunc(slices.Clone(c.termOf), func(j int) bool { return j == none }); c.levels != nil && len(terms) > most {
			groupOf, unknowns, most = c.levels, c.termOf, len(terms)
		}
	}
	return groupOf, unknowns
}

// tie returns an unknown's factor in the sum that the multiplier holds at 0.
func (n *normal) tie(unknown int) float64 {
	switch {
	case unknown == n.mean:
		return -1
	case unknown < len(n.Terms) && n.Terms[unknown].IsLevel():
		return n.Terms[unknown].Centre / n.Terms[unknown].Scale
	}
	return 0
}

func (n *normal) appendRow(row []entry, item int32) []entry {
	for _, c := range n.columns {
		if c.levels == nil {
			row = append(row, entry{c.termOf[0], c.entries[item]})
		} else if j := c.termOf[c.levels[item]]; j != none {
			row = append(row, entry{j, 1 / n.Terms[j].Scale})
		}
	}
	return append(row, entry{len(n.Terms) + int(n.pairOf[item]), 1}, entry{n.mean, -1})
}

// addRow adds a row's outer product. What involves its absorbed unknown goes to own and shared.
func (n *normal) addRow(row []entry, w weights, own *weights, shared []weights) {
	for _, a := range row {
		i := n.placeOf[a.unknown]
		if i == none {
			own.add(w, a.number*a.number)
			continue
		}
		information, variance := n.information.RawRowView(i), n.variance.RawRowView(i)
		for _, b := range row {
			if j, product := n.placeOf[b.unknown], a.number*b.number; j == none {
				shared[i].add(w, product)
			} else {
				information[j], variance[j] = information[j]+w.information*product, variance[j]+w.variance*product
			}
		}
	}
}

// absorb eliminates an unknown from the dense ones, and clears shared.
func (n *normal) absorb(a absorbed, shared []weights) {
	for place, w := range shared {
		if w != (weights{}) {
			a.places, a.shared = append(a.places, place), append(a.shared, w)
		}
	}
	clear(shared)
	for i, x := range a.shared {
		follows := x.information / a.own.information
		left := (x.variance - follows*a.own.variance) / a.own.information
		information, variance := n.information.RawRowView(a.places[i]), n.variance.RawRowView(a.places[i])
		for j, y := range a.shared {
			information[a.places[j]] -= follows * y.information
			variance[a.places[j]] -= follows*y.variance + left*y.information
		}
	}
	n.absorbed = append(n.absorbed, a)
}
