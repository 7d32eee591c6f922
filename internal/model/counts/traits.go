package counts

import "github.com/netfit/netfit/internal/parallel"

// Traits holds what is known of each node besides its edges, as counts under some Keys.
type Traits struct {
	Starts  []uint32
	Tallies []Tally
	Keys    int
}

// TraitsOf returns a node's counts, none of them zero.
func (t *Traits) TraitsOf(node int32) []Tally { return t.Tallies[t.Starts[node]:t.Starts[node+1]] }

// gatherTraits sums those of some nodes into the profile.
func (g *Gatherer) gatherTraits(members []int32) {
	if g.traitCounts == nil {
		g.traitCounts = parallel.Private[int32](g.Net.Traits.Keys)
	}
	g.Traits = g.Traits[:0]
	for _, node := range members {
		for _, t := range g.Net.Traits.TraitsOf(node) {
			if g.traitCounts[t.Key] == 0 {
				g.Traits = append(g.Traits, t)
			}
			g.traitCounts[t.Key] += t.Count
		}
	}
	for i, t := range g.Traits {
		g.Traits[i].Count, g.traitCounts[t.Key] = g.traitCounts[t.Key], 0
	}
}
