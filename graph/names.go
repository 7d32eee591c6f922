package graph

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/netfit/netfit/internal/bulk"
)

// nameTable packs names end to end, which leaves the garbage collector nothing to trace.
type nameTable struct {
	text string
	ends []int
}

func packNames(names []string) nameTable {
	ends := make([]int, len(names))
	size := 0
	for i, name := range names {
		size += len(name)
		ends[i] = size
	}
	return nameTable{strings.Join(names, ""), ends}
}

func (t *nameTable) count() int { return len(t.ends) }

func (t *nameTable) at(i int) string {
	if i == 0 {
		return t.text[:t.ends[0]]
	}
	return t.text[t.ends[i-1]:t.ends[i]]
}

// compareNames puts shorter names first, so that numbers sort as numbers.
func compareNames(a, b string) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}

// placeNodes gives the graph the list's nodes in order and returns the number
// that each got, or nil if they were in order already.
func (g *Graph) placeNodes(runner bulk.Runner, list *EdgeList) (rank []int32, err error) {
	g.firstSide = len(list.Names)
	for _, side := range list.Sides {
		g.firstSide -= int(min(side, 1))
	}
	if list.nodesAscend(runner) {
		g.names, g.attributes = packNames(list.Names), slices.Clone(list.Attributes)
		for i, a := range g.attributes {
			g.attributes[i].Texts = slices.Clone(a.Texts)
		}
		return nil, runner.Err()
	}
	order, err := list.orderNodes(runner)
	if err != nil {
		return nil, err
	}
	g.names = packNames(bulk.Pick(runner, list.Names, order))
	for _, a := range list.Attributes {
		g.attributes = append(g.attributes, Attribute{a.Name, bulk.Pick(runner, a.Texts, order)})
	}
	if err := runner.Err(); err != nil {
		return nil, err
	}
	rank = make([]int32, len(order))
	for i, node := range order {
		if i > 0 && i != g.firstSide && g.Name(i-1) == g.Name(i) {
			return nil, fmt.Errorf("graph: two nodes are named %q", g.Name(i))
		}
		rank[node] = int32(i)
	}
	return rank, nil
}

func (list *EdgeList) nodesAscend(runner bulk.Runner) bool {
	var descends atomic.Bool
	err := runner.Chunks(len(list.Names), func(_, from, to int) {
		for i := int32(max(from, 1)); int(i) < to; i++ {
			before, side := list.side(i-1), list.side(i)
			if before > side || before == side && compareNames(list.Names[i-1], list.Names[i]) >= 0 {
				descends.Store(true)
				return
			}
		}
	})
	return err == nil && !descends.Load()
}

// sortKey holds eight bytes of what decides a node's place.
type sortKey struct{ From, To int32 }

// orderNodes sorts the nodes by side and length, and then by their bytes.
func (list *EdgeList) orderNodes(runner bulk.Runner) ([]int32, error) {
	order, keys := bulk.Indices(len(list.Names)), make([]sortKey, len(list.Names))
	for node, name := range list.Names {
		keys[node] = sortKey{int32(list.side(int32(node))), int32(len(name))}
	}
	// Each stretch ties on everything before its offset, and waits to be sorted from there.
	type stretch struct{ from, to, offset int }
	var waiting []stretch
	for s := (stretch{0, len(order), -8}); ; {
		if err := bulk.Sort(runner, keys[s.from:s.to], order[s.from:s.to]); err != nil {
			return nil, err
		}
		for from, to := range bulk.Ties(keys[s.from:s.to]) {
			if s.offset+8 < len(list.Names[order[s.from+from]]) {
				waiting = append(waiting, stretch{s.from + from, s.from + to, s.offset + 8})
			}
		}
		if len(waiting) == 0 {
			return order, nil
		}
		s, waiting = waiting[len(waiting)-1], waiting[:len(waiting)-1]
		for i := s.from; i < s.to; i++ {
			var word [8]byte
			copy(word[:], list.Names[order[i]][s.offset:])
			keys[i] = sortKey{int32(binary.BigEndian.Uint32(word[:])), int32(binary.BigEndian.Uint32(word[4:]))}
		}
	}
}
