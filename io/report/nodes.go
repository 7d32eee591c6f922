package report

import (
	"cmp"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/sbm"
)

// These nodes are listed even where most are not.
const (
	leastCertainCount = 100
	leadersPerBlock   = 6
)

// nodeOrder lines the nodes up by block, and within a block by falling degree.
type nodeOrder struct {
	byDegree, byBlock []int32
	// position is the inverse of byBlock.
	position []int32
	// starts holds each block's first position, and then the number of nodes.
	starts []int32
}

func orderNodes(r *sbm.Result, blocks []block) nodeOrder {
	n := r.Graph.NodeCount()
	order := nodeOrder{
		byDegree: largestFirst(n, r.Graph.Degree),
		byBlock:  make([]int32, n),
		position: make([]int32, n),
		starts:   make([]int32, len(blocks)+1),
	}
	for i, b := range blocks {
		order.starts[i+1] = order.starts[i] + int32(b.nodes)
	}
	next := slices.Clone(order.starts)
	for _, node := range order.byDegree {
		slot := &next[r.Block[node]]
		order.byBlock[*slot], order.position[node] = node, *slot
		*slot++
	}
	return order
}

// nodeColumns lists nodes in the order of their numbers.
type nodeColumns struct {
	// NameBytes holds the names, end to end.
	NameBytes []byte `json:"nameBytes"`
	// Keys holds the length of the name, position, degree and the number of
	// possible blocks, and then each of those with its probability.
	Keys integers `json:"keys"`
	// Bounds holds, under mixed membership, each share's interval and whether it makes the node a member.
	Bounds integers `json:"bounds"`
	// Activities holds each node's, or those for sending and receiving.
	Activities reals `json:"activities"`
}

func listNodes(r *sbm.Result, listed, position []int32) nodeColumns {
	c := nodeColumns{NameBytes: make([]byte, 0, 6*len(listed)), Keys: make(integers, 0, 12*len(listed))}
	for _, node := range listed {
		name := clip(r.Graph.Name(int(node)))
		blocks, probabilities := r.Memberships.Of(int(node))
		c.NameBytes = append(c.NameBytes, name...)
		c.Keys.add(len(name), int(position[node]), r.Graph.Degree(int(node)), len(blocks))
		for i, block := range blocks {
			c.Keys.add(int(block))
			c.Keys.addProbability(probabilities[i])
			if m := r.Mixture; m != nil {
				c.Bounds.addProbability(m.Lower[int(r.Memberships.Starts[node])+i])
				c.Bounds.addProbability(m.Upper[int(r.Memberships.Starts[node])+i])
				c.Bounds.add(bulk.OneIf(m.Member(&r.Memberships, int(node), i)))
			}
		}
		for _, activity := range activitiesOf(r, int(node)) {
			c.Activities.addRounded(activity.Value)
		}
	}
	return c
}

func activitiesOf(r *sbm.Result, node int) []sbm.Activity {
	each := len(r.Activities) / len(r.Block)
	return r.Activities[node*each:][:each]
}

// namedNode is one that the page names, whether or not it lists it.
type namedNode struct {
	Name     string `json:"name"`
	Position int32  `json:"position"`
}

// listTelling returns, for each block, the nodes of the other side that most set it apart.
func listTelling(r *sbm.Result, position []int32) (telling [][]namedNode) {
	if r.Mixture == nil {
		return nil
	}
	for _, nodes := range r.Mixture.Telling {
		named := []namedNode{}
		for _, node := range nodes {
			named = append(named, namedNode{clip(r.Graph.Name(int(node))), position[node]})
		}
		telling = append(telling, named)
	}
	return telling
}

// nodeBytes is about the most room that a node takes in the page.
func nodeBytes(r *sbm.Result, node int) int {
	blocks, _ := r.Memberships.Of(node)
	bytes := min(len(r.Graph.Name(node)), maxTextBytes) + 7 + 4*len(blocks) + 5*len(activitiesOf(r, node))
	if r.Mixture != nil {
		bytes += 5 * len(blocks)
	}
	if r.Timeline != nil {
		bytes += 3 + 4*len(spellStarts(r.Timeline, node))
	}
	return bytes * 4 / 3
}

// chooseNodes returns, in ascending order, the nodes that the page lists: all if there is room.
func chooseNodes(r *sbm.Result, order nodeOrder) []int32 {
	n, bytes := r.Graph.NodeCount(), 0
	for node := range min(n, maxListedNodes) {
		bytes += nodeBytes(r, node)
	}
	if n <= maxListedNodes && bytes <= maxNodeBytes {
		return bulk.Indices(n)
	}
	var listed []int32
	for node, chosen := range leadingNodes(r, order) {
		if chosen {
			listed = append(listed, int32(node))
		}
	}
	return listed
}

// leadingNodes takes nodes while the page has room: the least certain, then
// each block's leaders, then the rest by degree.
func leadingNodes(r *sbm.Result, order nodeOrder) []bool {
	chosen := make([]bool, len(order.position))
	count, bytes := 0, 0
	take := func(nodes ...int32) {
		for i := 0; i < len(nodes) && count < maxListedNodes && bytes < maxNodeBytes; i++ {
			if node := nodes[i]; !chosen[node] {
				chosen[node] = true
				count++
				bytes += nodeBytes(r, int(node))
			}
		}
	}
	take(leastCertain(r)...)
	for rank := range int32(leadersPerBlock) {
		for number := range r.Blocks {
			if position := order.starts[number] + rank; position < order.starts[number+1] {
				take(order.byBlock[position])
			}
		}
	}
	take(order.byDegree...)
	return chosen
}

// leastCertain returns the nodes with an edge whose blocks are least probable.
func leastCertain(r *sbm.Result) []int32 {
	var nodes []int32
	bound := float32(1)
	for node := range r.Block {
		p := probability(r, node)
		if p >= bound || r.Graph.Degree(node) == 0 {
			continue
		}
		at, _ := slices.BinarySearchFunc(nodes, p, func(other int32, p float32) int {
			return cmp.Compare(probability(r, int(other)), p)
		})
		if nodes = slices.Insert(nodes, at, int32(node)); len(nodes) > leastCertainCount {
			nodes, bound = nodes[:leastCertainCount], probability(r, int(nodes[leastCertainCount-1]))
		}
	}
	return nodes
}
