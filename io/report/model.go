package report

import (
	"context"
	"slices"

	"github.com/netfit/netfit/io/findings"
	"github.com/netfit/netfit/sbm"
)

// traits are all that the report asks of a fit's model.
type traits struct {
	// ValuesOnly reports whether edges only say which pairs were observed.
	ValuesOnly bool `json:"valuesOnly"`
	// Mixed reports whether nodes have shares of blocks, in place of probabilities.
	Mixed bool `json:"mixed"`
	// Repeats reports whether each count was read as so many edges.
	Repeats bool `json:"repeats"`
	// Adjusted reports whether the values have activities or covariates. The search's lengths leave out their cost.
	Adjusted bool `json:"adjusted"`
	// Weighed reports whether the intervals allow for other divisions of the nodes.
	Weighed bool `json:"weighed"`
	// affinities reports whether the wiring is measured against the degrees, so that 1 is chance.
	affinities bool
	// name completes "the … model". The sentences say what a block is, and what the model does.
	name, blockMeaning, meaning string
}

func traitsOf(r *sbm.Result) traits {
	s := r.Options.Structure
	t := traits{
		ValuesOnly: !s.ModelsEdges(), Mixed: r.Mixture != nil, Weighed: r.Weighed(),
		Repeats:    r.Values != nil && r.Values.Family == sbm.Multiplicities,
		Adjusted:   r.Activities != nil || len(r.Coefficients) > 0,
		affinities: s.CorrectsDegrees(), name: string(s),
		blockMeaning: "A block is a group of nodes that connect to the rest in the same way.",
		meaning:      "The degree-corrected model finds any pattern of links between blocks, and lets the nodes of one block have many edges or few.",
	}
	switch {
	case t.Mixed:
		t.name = "mixed-membership"
		t.blockMeaning = "A block is a way of connecting to the rest, and a node's share of it is the part of its edges that it has in that way."
		t.meaning = "The mixed-membership model starts from an ordinary fit, and then lets each end of each edge belong to its own block."
	case t.ValuesOnly:
		t.name = "values-only"
		t.blockMeaning = "A block is a group of nodes whose values with the rest are alike."
		t.meaning = "Only the listed pairs count as observed, and their values alone decide the blocks."
	case s.CommunitiesOnly():
		t.meaning = "The assortative model looks for communities only, and lets the nodes of one block have many edges or few."
	case !t.affinities:
		t.meaning = "The plain model gives each pair of blocks one edge probability, so nodes of one block have about equally many edges."
	}
	if r.Options.Nested {
		t.name = "nested " + t.name
	}
	return t
}

// imposedOnNoise reports whether the number of blocks was given, and they describe the graph no
// better than one would. The search has then carved them out of chance, and their intervals prove nothing.
func imposedOnNoise(r *sbm.Result) bool {
	if imposed := r.Options.ImposesBlocks() || r.Blocks == r.Options.MinBlocks; !imposed || r.Pinned > 0 || r.Graph.Bipartite() {
		return false
	}
	model := sbm.Options{Structure: r.Options.Structure, Nested: r.Options.Nested, Values: sbm.NoValues, Threads: 1}
	if r.Values != nil {
		model.Values, model.Activity = r.Values.Family, r.Options.Activity
	}
	one, err := sbm.Score(context.Background(), r.Graph, model, make([]int32, r.Graph.NodeCount()))
	return err != nil || one.DescriptionLength <= r.DescriptionLength
}

// asShown returns a result as the page shows it.
func asShown(r *sbm.Result) *sbm.Result {
	shown := *r
	shown.Hierarchy, shown.Ladder = slices.Clone(r.Hierarchy), slices.Clone(r.Ladder)
	// Chains that were told the blocks, or their number, agree for that reason.
	if !findings.MayCallSure(r) {
		shown.Stability = nil
		for _, levels := range [][]sbm.Level{shown.Hierarchy, shown.Ladder} {
			for i := range levels {
				levels[i].Stability = nil
			}
		}
	}
	if r.Timeline != nil {
		shown.Pairs = countedByCommonest(r)
	}
	return &shown
}
