package report

import (
	"strconv"

	"github.com/netfit/netfit/sbm"
)

// grouping is a coarser division of the nodes, made of whole blocks. The page
// can descend through any list of them, and colour its figures by each.
type grouping struct {
	// Name completes "group 3 of …".
	Name string `json:"name"`
	// Groups holds each block's group.
	Groups integers `json:"groups"`
}

// listGroupings returns the fit's groupings, finest first.
func listGroupings(r *sbm.Result) []grouping {
	var groupings []grouping
	groups := firstNumbers(r.Blocks)
	for level, parents := range r.Parents {
		for block, group := range groups {
			groups[block] = parents[group]
		}
		groupings = append(groupings, newGrouping("level "+strconv.Itoa(level+1), groups))
	}
	return groupings
}

func newGrouping(name string, groupOfBlock []int32) grouping {
	g := grouping{Name: name}
	for _, group := range groupOfBlock {
		g.Groups.add(int(group))
	}
	return g
}
