package model

import (
	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
)

// Objective is the description length of a network under the microcanonical
// block model (Peixoto, Phys. Rev. E 95, 012317), in nats.
type Objective struct {
	*counts.Network
	Structure  Structure
	Values     family.Evidence
	Attributes *Attributes
	// Above, unless nil, stands in for the upper levels of a hierarchy.
	Above *Prices
}

// NewObjective returns the objective of a graph's own nodes, the lowest level of any hierarchy.
func NewObjective(g *graph.Graph, m Model) (*Objective, error) {
	if err := m.Check(g); err != nil {
		return nil, err
	}
	values := m.evidence(g)
	o := &Objective{Network: counts.NewNetwork(g, values), Structure: m.Structure, Values: values}
	if m.Structure.CorrectsDegrees() && g.Layers() == nil {
		o.ClassifyDegrees()
	}
	if m.Attributes != nil {
		o.Attributes, o.Traits = m.Attributes, m.Attributes.Traits
	}
	return o, nil
}

// UpperObjective returns the objective of a level whose nodes are blocks.
func UpperObjective(blocks *counts.Network) *Objective {
	return &Objective{Network: blocks, Structure: Uniform}
}

// Term is one part of the description length, tied to a state. A move is asked
// about once for each candidate, and a slope once for each row.
type Term interface {
	// length is the term's nats, up to its remainder.
	length() float64
	// remainder is what no move changes, and the error of any approximation in length.
	remainder(pool *parallel.Pool) float64
	// LeaveCost is the change from taking the set out of its block, and
	// JoinCost that from then putting it in another, occupied one.
	leaveCost(m *Move) float64
	joinCost(m *Move) float64
	// moved follows a move that the totals have made.
	moved(p *counts.Profile, from, to int32)
	// BlockPrice is about what one more block would add.
	blockPrice() float64
	// addBlockSlopes and addEdgeSlopes add the term's part to a table of slopes.
	addBlockSlopes(s *Slopes, r int32)
	addEdgeSlopes(s *Slopes, column int32)
}

// listTerms is where a model becomes a list of terms.
func (st *State) listTerms() []Term {
	var terms []Term
	if layers, ok := st.Values.(*layering); ok {
		terms = layers.terms(st)
	} else {
		terms = st.singleLayerTerms()
	}
	if st.Attributes != nil {
		terms = append(terms, attributeTerm{baseTerm{st}})
	}
	return terms
}

func (st *State) singleLayerTerms() []Term {
	terms := []Term{partitionTerm{baseTerm{st}}}
	switch st.Structure {
	case None:
	case Uniform:
		terms = append(terms, uniformTerm{baseTerm{st}}, st.countsTerm())
	case Assortative:
		terms = append(terms, newDegreeTerm(st), communityTerm{baseTerm{st}})
	case Plain:
		terms = append(terms, evenEndsTerm{baseTerm{st}}, wiringTerm{baseTerm{st}}, st.countsTerm())
	default:
		terms = append(terms, newDegreeTerm(st), wiringTerm{baseTerm{st}}, st.countsTerm())
	}
	if st.Values != nil {
		terms = append(terms, newValueTerm(st, st.Values))
	}
	return terms
}

// countsTerm describes how many edges each pair of blocks has.
func (st *State) countsTerm() Term {
	if st.Above != nil {
		return newHierarchyTerm(st)
	}
	return flatCountsTerm{baseTerm{st}}
}

// baseTerm ties a term to its state, and gives it the methods that it has no use for.
type baseTerm struct{ *State }

func (baseTerm) remainder(*parallel.Pool) float64    { return 0 }
func (baseTerm) joinCost(*Move) float64              { return 0 }
func (baseTerm) moved(*counts.Profile, int32, int32) {}
func (baseTerm) blockPrice() float64                 { return 0 }
func (baseTerm) addBlockSlopes(*Slopes, int32)       {}
func (baseTerm) addEdgeSlopes(*Slopes, int32)        {}

func (st *State) sumTerms(of func(Term) float64) (nats float64) {
	for _, term := range st.terms {
		nats += of(term)
	}
	return nats
}

// Length is the description length less Remainder.
func (st *State) Length() float64 { return st.sumTerms(Term.length) }

// Remainder is what turns Length into the exact description length. It takes a pass over the edges.
func (st *State) Remainder(pool *parallel.Pool) float64 {
	return st.sumTerms(func(t Term) float64 { return t.remainder(pool) })
}

// BlockPrice is about what the description of one more block costs.
func (st *State) BlockPrice() float64 {
	const least = 10
	return max(st.sumTerms(Term.blockPrice), least)
}
