package model

import (
	"slices"

	"github.com/netfit/netfit/internal/parallel"
)

// MaxMemberships is the most blocks that Memberships lists for a node.
const MaxMemberships = 8

// Memberships holds sparse probabilities: node i may be in the blocks
// Blocks[Starts[i]:Starts[i+1]], likeliest first. At most eight are listed, so
// a very uncertain node's probabilities may sum to less than 1.
type Memberships struct {
	Starts        []uint32
	Blocks        []uint16
	Probabilities []float32
}

// Of returns a node's possible blocks and their probabilities, likeliest first.
func (m *Memberships) Of(node int) ([]uint16, []float32) {
	from, to := m.Starts[node], m.Starts[node+1]
	return m.Blocks[from:to], m.Probabilities[from:to]
}

// CollectMemberships lists what appendOf appends for each node, likeliest first. With a pool, it asks for different nodes at once.
func CollectMemberships(nodes int, pool *parallel.Pool, appendOf func(node int, blocks []uint16, probabilities []float32) ([]uint16, []float32)) Memberships {
	const nodesPerTask = 1024
	starts, tasks := make([]uint32, nodes+1), (nodes+nodesPerTask-1)/nodesPerTask
	blocks, probabilities := make([][]uint16, tasks), make([][]float32, tasks)
	pool.Chunks(nodes, nodesPerTask, func(_, from, to int) {
		part := collectMemberships(from, starts[from+1:to+1], appendOf)
		blocks[from/nodesPerTask], probabilities[from/nodesPerTask] = part.Blocks, part.Probabilities
	})
	for node := range nodes {
		starts[node+1] += starts[node]
	}
	return Memberships{starts, slices.Concat(blocks...), slices.Concat(probabilities...)}
}

// collectMemberships lists those of some nodes from the given one on, and sets their numbers of blocks in place of Starts.
func collectMemberships(from int, lengths []uint32, appendOf func(int, []uint16, []float32) ([]uint16, []float32)) Memberships {
	m := Memberships{Blocks: make([]uint16, 0, 2*len(lengths)), Probabilities: make([]float32, 0, 2*len(lengths))}
	for at := range lengths {
		first := len(m.Blocks)
		blocks, probabilities := appendOf(from+at, m.Blocks, m.Probabilities)
		for i := first + 1; i < len(blocks); i++ {
			for j := i; j > first && probabilities[j] > probabilities[j-1]; j-- {
				blocks[j], blocks[j-1] = blocks[j-1], blocks[j]
				probabilities[j], probabilities[j-1] = probabilities[j-1], probabilities[j]
			}
		}
		last := min(len(blocks), first+MaxMemberships)
		m.Blocks, m.Probabilities, lengths[at] = blocks[:last], probabilities[:last], uint32(last-first)
	}
	return m
}

// Likeliest returns each node's most probable block.
func (m *Memberships) Likeliest() []int32 {
	blocks := make([]int32, len(m.Starts)-1)
	for node := range blocks {
		blocks[node] = int32(m.Blocks[m.Starts[node]])
	}
	return blocks
}

// Promote makes a block a node's likeliest, by giving it and those above it their mean probability.
// A block that the node does not list takes the place and the probability of its last.
func (m *Memberships) Promote(node int, block uint16) {
	blocks, probabilities := m.Of(node)
	at := slices.Index(blocks, block)
	if at < 0 {
		at = len(blocks) - 1
	}
	mean := float32(0)
	for _, probability := range probabilities[:at+1] {
		mean += probability / float32(at+1)
	}
	copy(blocks[1:], blocks[:at])
	copy(probabilities, slices.Repeat([]float32{mean}, at+1))
	blocks[0] = block
}
