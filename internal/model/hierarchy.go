package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
)

// Hierarchy holds the levels of a model from the bottom up. The nodes of each
// level are the blocks of the one below. A flat model has one level, and a
// nested one ends in a single block.
type Hierarchy []*State

// Length is the description length less the bottom level's Remainder.
func (h Hierarchy) Length() (nats float64) {
	for level, st := range h {
		for _, term := range st.terms {
			switch term.(type) {
			case flatCountsTerm, *hierarchyTerm:
				if level == len(h)-1 { // else the next level describes the counts
					nats += flatCountsTerm{baseTerm{st}}.length()
				}
			default:
				nats += term.length()
			}
		}
	}
	return nats
}

// Partition returns the blocks, and the groups above them.
func (h Hierarchy) Partition() Partition {
	p := Partition{Count: len(h[0].Blocks)}
	for level, st := range h {
		labels := bulk.Converted[int32](st.Labels)
		if level == 0 {
			p.Blocks = labels
		} else if len(st.Blocks) > 1 {
			p.Parents = append(p.Parents, labels)
		}
	}
	return p
}

// BlockGraph returns the multigraph whose nodes are the blocks.
func (st *State) BlockGraph() *counts.Network {
	net := &counts.Network{
		Adjacency: graph.Adjacency{Directed: st.Directed, Starts: []uint32{0}},
		NodeCount: len(st.Blocks), EdgeCount: st.EdgeCount, FirstSide: len(st.Blocks), DirectionBits: st.DirectionBits, DegreeClasses: 1, Repeats: []int32{},
	}
	for r := range st.Rows {
		for direction := range st.Directions() {
			for column, slot := range st.Rows[r].Columns() {
				if st.DirectionOf(column) == direction {
					net.Neighbours = append(net.Neighbours, st.BlockOf(column))
					net.Repeats = append(net.Repeats, st.Rows[r].Counts[slot])
				}
			}
			net.Starts = append(net.Starts, uint32(len(net.Neighbours)))
		}
	}
	return net
}

// PlaceUnder makes a level the one above this. It is nil at the top.
func (st *State) PlaceUnder(above *State) {
	st.Above = nil
	for r := range st.Blocks {
		st.Blocks[r].Parent = 0
	}
	if above != nil {
		st.Above = newPrices(above)
		for r, group := range above.Labels {
			st.Blocks[r].Parent = int32(group)
		}
	}
	st.Recount()
}

// Measure returns the description length of a partition, in nats. Blocks may
// have any numbers from 0 up, with gaps; Count is not read.
func Measure(g *graph.Graph, m Model, p Partition) (float64, error) {
	levels, err := NewHierarchy(g, m, p, nil)
	if err != nil {
		return math.NaN(), err
	}
	return levels.Length() + levels[0].Remainder(nil), nil
}

// NewHierarchy counts the totals of a partition, whose blocks keep their order.
func NewHierarchy(g *graph.Graph, m Model, p Partition, pool *parallel.Pool) (Hierarchy, error) {
	o, err := NewObjective(g, m)
	if err != nil {
		return nil, err
	}
	if len(p.Blocks) != o.NodeCount {
		return nil, fmt.Errorf("the partition has %d nodes and the graph has %d", len(p.Blocks), o.NodeCount)
	}
	var levels Hierarchy
	given := p.Blocks
	for level := 0; ; level++ {
		numbers := slices.Clone(given)
		ranks := bulk.Renumber(numbers)
		names := slices.Sorted(slices.Values(ranks))
		if slices.Min(given) < 0 || len(names) > 1<<16 {
			return nil, fmt.Errorf("a partition needs a block for each node, and at most %d blocks", 1<<16)
		}
		for number, name := range ranks {
			rank, _ := slices.BinarySearch(names, name)
			ranks[number] = int32(rank)
		}
		labels := bulk.Converted[uint16](numbers)
		bulk.Relabel(labels, ranks)
		levels = append(levels, NewState(o, labels, make([]Block, len(names)), counts.MatrixStorage{}, counts.NewGatherers(o.Network, pool), pool))
		if !m.Nested || len(names) == 1 {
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
		o = UpperObjective(levels[level].BlockGraph())
	}
}

// MeasureGivenDegrees returns the description length of the edges alone, up to a constant,
// once the degrees and the blocks are known. The structure must correct for degrees.
func MeasureGivenDegrees(g *graph.Graph, m Model, p Partition) (float64, error) {
	levels, err := NewHierarchy(g, Model{Structure: m.Structure, Nested: m.Nested}, p, nil)
	if err != nil {
		return math.NaN(), err
	}
	st := levels[0]
	nats := levels.Length() - partitionTerm{baseTerm{st}}.length() - newDegreeTerm(st).length()
	for _, b := range st.Blocks {
		for _, ends := range b.Ends[:st.Directions()] {
			nats += entropy.LogFactorial(int(ends))
		}
	}
	return nats, nil
}
