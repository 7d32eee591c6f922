package model

import (
	"fmt"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/counts"
)

// Structure says how the presence of edges depends on blocks.
type Structure string

// The structures.
const (
	DegreeCorrected Structure = "degree-corrected"
	Plain           Structure = "plain"
	Assortative     Structure = "assortative"
	// None leaves unlisted pairs unobserved, so that only values carry blocks.
	None Structure = "none"
	// Uniform describes the upper levels of a hierarchy, and is no choice for a graph.
	Uniform Structure = "uniform"
)

// Check reports a structure that a graph cannot be given. The empty one is DegreeCorrected.
func (s Structure) Check() error {
	if !slices.Contains([]Structure{"", DegreeCorrected, Plain, Assortative, None}, s) {
		return fmt.Errorf("unknown structure %q: choose degree-corrected, plain, assortative or none", s)
	}
	return nil
}

// ModelsEdges reports whether the blocks say which pairs are joined, and not only what their values are.
func (s Structure) ModelsEdges() bool { return s != None }

// CorrectsDegrees reports whether each node has its own propensity for edges.
func (s Structure) CorrectsDegrees() bool { return s != Plain && s != None && s != Uniform }

// Bernoulli reports whether each pair of a graph's distinct nodes has one edge or none,
// with a chance that depends on their blocks alone. Counts are otherwise Poisson.
func (s Structure) Bernoulli(g *graph.Graph) bool { return s == Plain && !counts.HasRepeats(g) }

// CommunitiesOnly reports whether all pairs of distinct blocks share one rate.
func (s Structure) CommunitiesOnly() bool { return s == Assortative }

// Nests reports whether each pair of blocks has an edge count, which a hierarchy can describe.
func (s Structure) Nests() bool { return s != Assortative && s != None }
