package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/sbm"
)

// grouping is a coarser division of the nodes, made of whole blocks.
type grouping struct {
	// Name completes "group 3 of …".
	Name string `json:"name"`
	// Groups holds each block's group.
	Groups integers `json:"groups"`
	// Stability holds each group's, if the fit has them.
	Stability reals `json:"stability"`
	// DescriptionLength is 0 where the grouping has none of its own.
	DescriptionLength float64 `json:"descriptionLength"`
}

// listGroupings returns the series of groupings that the fit has, each finest first.
// The page can descend through any series, and the first sets the order of the blocks.
func listGroupings(r *sbm.Result) (series [][]grouping) {
	for _, levels := range [][]sbm.Level{hierarchy(r), r.Ladder} {
		var groupings []grouping
		for _, level := range levels {
			g := grouping{Name: strings.ReplaceAll(level.Name, "_", " "), DescriptionLength: level.DescriptionLength}
			for _, group := range level.Groups {
				g.Groups.add(int(group))
			}
			g.Stability.add(level.Stability...)
			groupings = append(groupings, g)
		}
		if groupings != nil {
			series = append(series, groupings)
		}
	}
	return series
}

// hierarchy also serves a result saved in format version 1, which has only its Parents.
func hierarchy(r *sbm.Result) (levels []sbm.Level) {
	if len(r.Hierarchy) > 0 {
		return r.Hierarchy
	}
	groups := bulk.Indices(r.Blocks)
	for i, parents := range r.Parents {
		groups = slices.Clone(groups)
		bulk.Relabel(groups, parents)
		levels = append(levels, sbm.Level{Name: "level_" + strconv.Itoa(i+1), Groups: groups})
	}
	return levels
}
