package read

import (
	"slices"
	"strings"

	"github.com/netfit/netfit/graph"
)

// Groups is [Labels.Blocks] for groups that may overlap: a node has a row for each of its groups,
// which are numbered as they appear. In a shares.csv, the rows whose member is 0 are left out.
func (l *Labels) Groups(g *graph.Graph, column string) ([][]int32, error) {
	labels, err := l.column(column)
	if err != nil {
		return nil, blame(l.file, err)
	}
	members, _ := l.column("member") // nil without one
	groups, codes := make([][]int32, g.NodeCount()), map[string]int32{}
	err = l.eachLabel(g, labels, func(row, node int, label string) error {
		if l.Has("share") && members != nil && wholeLabel(members[row]) == "0" {
			return nil
		}
		if _, seen := codes[label]; !seen {
			codes[label] = int32(len(codes))
		}
		groups[node] = append(groups[node], codes[label])
		return nil
	})
	for node := range groups {
		slices.Sort(groups[node])
		groups[node] = slices.Compact(groups[node])
	}
	return groups, err
}

// eachLabel visits the rows that give one of a graph's nodes a label.
func (l *Labels) eachLabel(g *graph.Graph, labels []string, visit func(row, node int, label string) error) error {
	node := -1
	for row, label := range labels {
		var found int
		if node, found = l.find(g, row, node+1); found > 1 {
			return l.onBothSides(row)
		}
		if found == 0 || isMissing([]byte(label)) && !strings.EqualFold(label, none) { // None can be a party or a faith
			continue
		}
		if err := visit(row, node, wholeLabel(label)); err != nil {
			return &Error{l.file, l.lines[row], err}
		}
	}
	return nil
}
