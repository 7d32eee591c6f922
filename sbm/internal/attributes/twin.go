package attributes

import (
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/random"
)

// Redrawn gives each node, for each attribute but the features, the value of a random node of its block. Gaps stay.
func (s Set) Redrawn(g *graph.Graph, p model.Partition, stream random.Stream) (all []graph.Attribute) {
	members := bulk.GroupByLabel(p.Blocks, p.Count, nil)
	for _, c := range s {
		if c.Kind == Features {
			continue
		}
		given, _ := graph.FindAttribute(g.Attributes(), c.Name) // it was coded from there
		categories, texts := given.Categories(), make([]string, len(p.Blocks))
		for block := range int32(p.Count) {
			holders := slices.DeleteFunc(slices.Clone(members.Members(block)), func(node int32) bool { return categories[node] == "" })
			for _, node := range holders {
				texts[node] = categories[holders[stream.IntN(len(holders))]]
			}
		}
		all = append(all, graph.Attribute{Name: c.Name, Texts: texts})
	}
	return all
}
