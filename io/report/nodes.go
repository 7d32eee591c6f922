package report

import (
	"cmp"
	"slices"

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

// nodeColumns lists nodes in the order of their positions.
type nodeColumns struct {
	Names []string `json:"names"`
	// Keys holds degree, block and second block.
	Keys integers `json:"keys"`
	// Probabilities holds those of the two blocks.
	Probabilities shares `json:"probabilities"`
}

func listNodes(r *sbm.Result, order nodeOrder) nodeColumns {
	chosen, count := chooseNodes(r, order)
	c := nodeColumns{
		Names:         make([]string, 0, count),
		Keys:          make(integers, 0, 5*count),
		Probabilities: make(shares, 0, 5*count),
	}
	for _, node := range order.byBlock {
		if !chosen[node] {
			continue
		}
		blocks, probabilities := r.Memberships.Of(int(node))
		second, secondProbability := 0, 0.0
		if len(blocks) > 1 {
			second, secondProbability = int(blocks[1]), float64(probabilities[1])
		}
		c.Names = append(c.Names, clip(r.Graph.Name(int(node))))
		c.Keys.add(r.Graph.Degree(int(node)))
		c.Keys.add(int(r.Block[node]))
		c.Keys.add(second)
		c.Probabilities.add(float64(probabilities[0]))
		c.Probabilities.add(secondProbability)
	}
	return c
}

// chooseNodes takes nodes while the page has room: the least certain, then
// each block's leaders, then the rest by degree.
func chooseNodes(r *sbm.Result, order nodeOrder) (chosen []bool, count int) {
	chosen = make([]bool, len(order.position))
	nameBytes := 0
	hasRoom := func() bool { return count < maxListedNodes && nameBytes < maxNameBytes }
	take := func(nodes ...int32) {
		for i := 0; i < len(nodes) && hasRoom(); i++ {
			if node := nodes[i]; !chosen[node] {
				chosen[node] = true
				count++
				nameBytes += min(len(r.Graph.Name(int(node))), maxTextBytes)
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
	return chosen, count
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
