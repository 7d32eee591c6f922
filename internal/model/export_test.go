package model

import "github.com/netfit/netfit/internal/model/counts"

var NewLikelihoodWithin = newLikelihood

func (st *State) TermLengths() (lengths []float64) {
	for _, term := range st.terms {
		lengths = append(lengths, term.length())
	}
	return lengths
}

// TermLengthsAfter returns what each term says that its length will be after a move.
func (st *State) TermLengthsAfter(m *Move, p *counts.Profile, from, to int32) []float64 {
	st.MoveCost(m, p, from, to)
	lengths := st.TermLengths()
	for i, term := range st.terms {
		lengths[i] += term.leaveCost(m) + term.joinCost(m)
	}
	return lengths
}

// FixLayerCodes keeps the states of an objective with layers from choosing which of those are even.
func (o *Objective) FixLayerCodes(even ...bool) { o.Values.(*layering).even = even }

// IsEven reports whether a layer has one rate between all distinct blocks.
func (l *Likelihood) IsEven(layer int) bool { return l.factors[1].(*layerFactor).rates[layer].even }
