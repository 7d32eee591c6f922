package model

import "github.com/netfit/netfit/internal/entropy"

// partitionTerm says which block each node is in: the number of blocks, their
// sizes, and then one of the N!/∏ n_r! assignments.
type partitionTerm struct{ baseTerm }

// sizesCost is all but the −Σ ln n_r! of that.
func sizesCost(nodes, blocks int) float64 {
	return entropy.Log(nodes) + entropy.LogBinomial(nodes-1, blocks-1) + entropy.LogFactorial(nodes)
}

// PartitionLength returns the nats that state a partition with blocks of the given sizes.
func PartitionLength(sizes []float64) (nats float64) {
	nodes := 0
	for _, size := range sizes {
		nodes, nats = nodes+int(size), nats-entropy.LogFactorial(int(size))
	}
	return nats + sizesCost(nodes, len(sizes))
}

func (t partitionTerm) length() float64 {
	nats := sizesCost(t.NodeCount, t.Occupied)
	for _, b := range t.Blocks {
		nats -= entropy.LogFactorial(int(b.Size))
	}
	return nats
}

func (t partitionTerm) leaveCost(m *Move) float64 {
	size := int(t.Blocks[m.from].Size)
	nats := entropy.LogFactorialRatio(size, size-int(m.Size))
	if t.empties(m) {
		nats += sizesCost(t.NodeCount, t.Occupied-1) - sizesCost(t.NodeCount, t.Occupied)
	}
	return nats
}

func (t partitionTerm) joinCost(m *Move) float64 {
	size := int(t.Blocks[m.to].Size)
	return entropy.LogFactorialRatio(size, size+int(m.Size))
}

func (t partitionTerm) blockPrice() float64 {
	blocks := min(t.Occupied, t.NodeCount-1)
	return sizesCost(t.NodeCount, blocks+1) - sizesCost(t.NodeCount, blocks)
}

func (t partitionTerm) addBlockSlopes(s *Slopes, r int32) {
	s.perNode[r] -= float32(entropy.Log(int(t.Blocks[r].Size) + 1))
}
