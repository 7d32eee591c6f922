package membership

import (
	"errors"
	"fmt"
	"slices"

	"github.com/netfit/netfit/graph"
)

// hierarchy holds the levels of a model from the bottom up. The nodes of each
// level are the blocks of the one below. A flat model has one level, and a
// nested one ends in a single block.
type hierarchy []*state

// cost is the description length less the bottom level's fixedCost.
func (h hierarchy) cost() (nats float64) {
	for level, st := range h {
		bare, o := *st, *st.objective
		o.ceiling, bare.objective, bare.children = nil, &o, nil
		nats += bare.cost()
		if level+1 < len(h) {
			nats -= o.countsCost(st.occupied, st.innerEdges) // the next level describes them
		}
	}
	return nats
}

func (h hierarchy) partition() Partition {
	p := Partition{Count: len(h[0].blocks)}
	for level, st := range h {
		labels := make([]int32, len(st.labels))
		for node, label := range st.labels {
			labels[node] = int32(label)
		}
		if level == 0 {
			p.Blocks = labels
		} else if len(st.blocks) > 1 {
			p.Parents = append(p.Parents, labels)
		}
	}
	return p
}

// upperSearcher returns a searcher, with no partition yet, whose nodes are the blocks of st.
func upperSearcher(st *state, c *control) *searcher {
	net := &network{
		Adjacency: graph.Adjacency{Directed: st.Directed, Starts: []uint32{0}},
		nodes:     len(st.blocks), edges: st.edges, firstSide: len(st.blocks), shift: st.shift, classes: 1, repeats: []int32{},
	}
	for r := range st.rows {
		for direction := range st.directions() {
			for column, slot := range st.rows[r].cells() {
				if st.directionOf(column) == direction {
					net.Neighbours = append(net.Neighbours, st.blockOf(column))
					net.repeats = append(net.repeats, st.rows[r].counts[slot])
				}
			}
			net.Starts = append(net.Starts, uint32(len(net.Neighbours)))
		}
	}
	return newSearcher(newObjective(net, uniform, nil), c)
}

// adopt builds the hierarchy of a given partition.
func (s *searcher) adopt(p Partition, nested bool) (hierarchy, error) {
	if len(p.Blocks) != s.nodes {
		return nil, fmt.Errorf("the partition has %d nodes and the graph has %d", len(p.Blocks), s.nodes)
	}
	var levels hierarchy
	given := p.Blocks
	for level := 0; ; level++ {
		names := slices.Compact(slices.Sorted(slices.Values(given)))
		if names[0] < 0 || len(names) > 1<<16 {
			return nil, fmt.Errorf("a partition needs a block for each node, and at most %d blocks", 1<<16)
		}
		labels := make([]uint16, len(given))
		for node, name := range given {
			label, _ := slices.BinarySearch(names, name)
			labels[node] = uint16(label)
		}
		s.rebuild(labels, make([]block, len(names)))
		levels = append(levels, s.state)
		if !nested || len(names) == 1 {
			return levels, nil
		}
		if level == len(p.Parents) {
			p.Parents = append(slices.Clip(p.Parents), make([]int32, names[len(names)-1]+1))
		}
		if int(names[len(names)-1]) >= len(p.Parents[level]) {
			return nil, errors.New("the hierarchy leaves a block without a group")
		}
		given = names
		for i, name := range names {
			given[i] = p.Parents[level][name]
		}
		s = upperSearcher(s.state, s.control)
	}
}
