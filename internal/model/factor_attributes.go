package model

import (
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/random"
)

// attributeFactor is the probability of a node's attributes in each block, at the shares
// that the block's other nodes had at the last refresh. With its own words among those, a node would never leave.
type attributeFactor struct {
	baseFactor
	attributes *Attributes
	// held and logWeights are at key·blocks + block.
	held       []int32
	logWeights []float32
	// homes holds each node's block at the refresh, and ownWeights what its attributes add to its score there.
	homes      []uint16
	ownWeights []float32
	// rows has one for each key, and unitRows one for each block, with a 1 there.
	rows, unitRows uint32
}

func newAttributeFactor(l *Likelihood, attributes *Attributes) *attributeFactor {
	blocks := len(l.Sides)
	f := &attributeFactor{
		baseFactor: baseFactor{l}, attributes: attributes, rows: l.table.reserve(attributes.Keys), unitRows: l.table.reserve(blocks),
		held: make([]int32, attributes.Keys*blocks), logWeights: make([]float32, attributes.Keys*blocks),
		homes: make([]uint16, len(l.Labels)), ownWeights: make([]float32, len(l.Labels)),
	}
	for r := 0; l.table != nil && r < blocks; r++ {
		l.table.row(l.table.at(f.unitRows, int32(r)))[r] = 1
	}
	f.refresh(counts.Totals{}, nil)
	return f
}

func (f *attributeFactor) refresh(counts.Totals, *random.Stream) {
	blocks := len(f.Sides)
	copy(f.homes, f.Labels)
	clear(f.held)
	for node, home := range f.homes {
		for _, own := range f.attributes.TraitsOf(int32(node)) {
			f.held[int(own.Key)*blocks+int(home)] += own.Count
		}
	}
	f.pool.Chunks(f.attributes.Keys, 1024, func(_, from, to int) {
		for key := from; key < to; key++ {
			weights := f.logWeights[key*blocks:][:blocks]
			for r := range weights {
				weights[r] = float32(f.attributes.LogWeight(int32(key), float64(f.held[key*blocks+r])))
			}
			if f.table != nil {
				copy(f.table.row(f.table.at(f.rows, int32(key))), weights)
			}
		}
	})
	f.pool.Chunks(len(f.homes), 1024, func(_, from, to int) {
		for node := from; node < to; node++ {
			nats := 0.0
			for _, own := range f.attributes.TraitsOf(int32(node)) {
				nats += f.attributes.ownWeight(own, f.held[int(own.Key)*blocks+int(f.homes[node])])
			}
			f.ownWeights[node] = float32(nats)
		}
	})
}

// set has nothing to do, since the shares are no part of θ.
func (f *attributeFactor) set(_, _ counts.Totals) {}

func (f *attributeFactor) appendRows(rows []kernel.Term, node int32, _ *counts.Profile) []kernel.Term {
	for _, own := range f.attributes.TraitsOf(node) {
		rows = append(rows, kernel.Term{Offset: f.table.at(f.rows, own.Key), Weight: float32(own.Count)})
	}
	return append(rows, kernel.Term{Offset: f.table.at(f.unitRows, int32(f.homes[node])), Weight: -f.ownWeights[node]})
}

func (f *attributeFactor) score(node int32, _ *counts.Profile, block int32) (score float64) {
	if block == int32(f.homes[node]) {
		score = -float64(f.ownWeights[node])
	}
	for _, own := range f.attributes.TraitsOf(node) {
		score += float64(own.Count) * float64(f.logWeights[int(own.Key)*len(f.Sides)+int(block)])
	}
	return score
}
