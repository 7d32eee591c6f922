package fitted

import (
	"errors"
	"fmt"

	"github.com/netfit/netfit/graph"
)

// UnknownNodeError reports a name that the fitted graph does not have.
type UnknownNodeError struct {
	Name string
	// Line is the first line of the input with that name, or 0 if unknown.
	Line int
	// OtherSide tells that the other side of a bipartite graph has the name.
	OtherSide bool
}

func (e *UnknownNodeError) Error() string {
	if e.OtherSide {
		return fmt.Sprintf("node %q is on the other side of the fitted graph; are the columns swapped?", e.Name)
	}
	return fmt.Sprintf("node %q is not in the fitted graph", e.Name)
}

// Locate returns a list's pairs, in their order, as nodes of the fitted graph.
// The error for a name that it lacks is an [*UnknownNodeError].
func (r *Model) Locate(list graph.EdgeList) ([]graph.Edge, error) {
	if r.Graph.Bipartite() != (list.Sides != nil) || list.Sides != nil && len(list.Sides) != len(list.Names) {
		return nil, errors.New("the list must give each node's side if the fitted graph is bipartite, and only then")
	}
	sideOf := func(node int32) int {
		if list.Sides == nil {
			return 0
		}
		return int(min(list.Sides[node], 1))
	}
	nodes := make([]int32, len(list.Names))
	for i, name := range list.Names {
		node, ok := r.Graph.Find(name, sideOf(int32(i)))
		if nodes[i] = int32(node); !ok {
			nodes[i] = -1
		}
	}
	pairs := make([]graph.Edge, len(list.Edges))
	for i, edge := range list.Edges {
		for _, end := range [2]int32{edge.From, edge.To} {
			if end < 0 || int(end) >= len(nodes) {
				return nil, fmt.Errorf("pair %d has an end without a name", i)
			}
			if nodes[end] < 0 {
				unknown := &UnknownNodeError{Name: list.Names[end]}
				_, unknown.OtherSide = r.Graph.Find(unknown.Name, 1-sideOf(end))
				if i < len(list.Lines) {
					unknown.Line = int(list.Lines[i])
				}
				return nil, unknown
			}
		}
		pairs[i] = graph.Edge{From: nodes[edge.From], To: nodes[edge.To]}
	}
	return pairs, nil
}
