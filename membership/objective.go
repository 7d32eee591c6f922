package membership

import (
	"math"

	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
)

// wiring says how a model describes the edges given the blocks.
type wiring uint8

const (
	degreeCorrected wiring = iota
	plain
	assortative
	unobserved
	// uniform takes all multigraphs with the pair counts as equally likely. It
	// describes the upper levels of a hierarchy.
	uniform
)

var wirings = map[Structure]wiring{DegreeCorrected: degreeCorrected, Plain: plain, Assortative: assortative, None: unobserved}

// objective is the description length of a network under the microcanonical
// block model (Peixoto, Phys. Rev. E 95, 012317), in nats.
type objective struct {
	*network
	wiring     wiring
	values     family.Evidence
	partitions *entropy.PartitionTable
	// ceiling, unless nil, stands in for the upper levels of a hierarchy.
	ceiling *ceiling
}

func newObjective(net *network, w wiring, values family.Evidence) *objective {
	o := &objective{network: net, wiring: w, values: values}
	if o.describesDegrees() {
		net.classifyDegrees()
		o.partitions = entropy.Partitions()
	}
	return o
}

func (o *objective) describesDegrees() bool {
	return o.wiring == degreeCorrected || o.wiring == assortative
}

// blockCost is the part that depends on one block's size and edge ends alone.
func (o *objective) blockCost(size int32, ends [2]int32) float64 {
	n := int(size)
	switch o.wiring {
	case degreeCorrected, assortative:
		// The partition's −ln n! cancels the ln n! of one direction's degrees.
		nats := entropy.LogFactorial(int(ends[0])) + o.partitions.Log(int(ends[0]), n)
		if o.Directed {
			nats += entropy.LogFactorial(int(ends[1])) + o.partitions.Log(int(ends[1]), n) + entropy.LogFactorial(n)
		}
		return nats
	case plain:
		return (float64(ends[0])+float64(ends[1]))*entropy.Log(n) - entropy.LogFactorial(n)
	default:
		return -entropy.LogFactorial(n)
	}
}

// innerCost is the part for the edges within a block of the given size.
func (o *objective) innerCost(size, edges int) float64 {
	switch {
	case o.wiring == unobserved:
		return 0
	case o.wiring == uniform:
		return entropy.LogMultiset(o.pairsAmong(size), edges)
	case o.Directed:
		return -entropy.LogFactorial(edges)
	default:
		return -entropy.LogFactorial(edges) - float64(edges)*math.Ln2
	}
}

// betweenCost is the part for the edges between two blocks that have so many node pairs.
func (o *objective) betweenCost(nodePairs, edges int) float64 {
	switch o.wiring {
	case degreeCorrected, plain:
		return -entropy.LogFactorial(edges)
	case uniform:
		return entropy.LogMultiset(nodePairs, edges)
	default:
		return 0
	}
}

// pairsAmong counts the pairs that n things form, each with itself too.
func (net *network) pairsAmong(n int) int {
	if net.Directed {
		return n * n
	}
	return n * (n + 1) / 2
}

// sizesCost is the part of the partition's description that gives the blocks' sizes.
func sizesCost(nodes, blocks int) float64 {
	return entropy.Log(nodes) + entropy.LogBinomial(nodes-1, blocks-1) + entropy.LogFactorial(nodes)
}

// countsCost describes the pair counts, where no upper level does.
func (o *objective) countsCost(blocks, innerEdges int) float64 {
	switch {
	case o.wiring == unobserved || o.ceiling != nil || blocks == 1:
		return 0
	case o.wiring == assortative:
		outer := o.edges - innerEdges
		return float64(outer)*entropy.Log(o.pairsAmong(blocks)-blocks) - entropy.LogFactorial(outer) +
			entropy.Log(o.edges+1) + entropy.LogMultiset(blocks, innerEdges)
	default:
		return entropy.LogMultiset(o.pairsAmong(blocks), o.edges)
	}
}

// fixedCost is the part that no partition changes.
func (o *objective) fixedCost(pool *parallel.Pool) float64 {
	if o.wiring == unobserved || o.wiring == uniform {
		return 0
	}
	const chunk = 1 << 12
	runs := o.nodes << o.shift
	parts := make([]float64, (runs+chunk-1)/chunk)
	pool.Chunks(runs, chunk, func(_, from, to int) {
		nats := 0.0
		for run := from; run < to; run++ {
			nats += o.repeatsCost(int32(run>>o.shift), o.Run(run))
			if o.describesDegrees() {
				nats -= entropy.LogFactorial(len(o.Run(run)))
			}
		}
		parts[from/chunk] = nats
	})
	nats := 0.0
	for _, part := range parts {
		nats += part
	}
	return nats
}

// repeatsCost is one run's share of the terms for repeated edges and loops.
func (o *objective) repeatsCost(node int32, neighbours []int32) (nats float64) {
	repeats := 1
	for i := 1; i < len(neighbours); i++ {
		if neighbours[i] != neighbours[i-1] {
			repeats = 1
			continue
		}
		repeats++
		if o.Directed || neighbours[i] != node {
			nats += entropy.Log(repeats) / 2 // the other end adds the rest
		} else if repeats%2 == 0 {
			nats += entropy.Log(repeats)
		}
	}
	return nats
}

// cost is the description length less fixedCost, with the table's approximation for degrees.
func (st *state) cost() float64 {
	nats := sizesCost(st.nodes, st.occupied) + st.countsCost(st.occupied, st.innerEdges)
	for _, b := range st.blocks {
		if b.size > 0 {
			nats += b.cost
		}
	}
	for _, count := range st.degreeCounts {
		nats -= entropy.LogFactorial(int(count))
	}
	for p := range st.pairs() {
		from, to := &st.blocks[p.from], &st.blocks[p.to]
		if p.from == p.to {
			nats += st.innerCost(int(from.size), p.edges)
		} else {
			nats += st.betweenCost(int(from.size)*int(to.size), p.edges)
		}
		if st.values != nil {
			nats += st.valuesCost(p.sums)
		}
		if st.ceiling != nil {
			nats += float64(p.edges) * st.ceiling.edgePrice(from.parent, st.column(to.parent, 0))
		}
	}
	if st.values != nil {
		nats += st.values.Base()
	}
	for group, children := range st.children {
		nats += st.ceiling.groupCost(int32(group), children)
	}
	return nats
}

// approximationError is what turns cost's approximation for degrees into the exact count.
func (st *state) approximationError() float64 {
	if !st.describesDegrees() {
		return 0
	}
	var sums []entropy.Sum
	nats := 0.0
	for _, b := range st.blocks {
		for _, ends := range b.ends[:st.directions()] {
			sums = append(sums, entropy.Sum{Total: int(ends), Parts: int(b.size)})
			nats -= st.partitions.Log(int(ends), int(b.size))
		}
	}
	return nats + entropy.LogPartitions(sums)
}
