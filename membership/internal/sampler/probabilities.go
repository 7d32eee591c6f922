package sampler

import (
	"math"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
)

const (
	// negligibleNats is how far behind the best block another counts as impossible.
	negligibleNats = 8
	// stepsPerNat is the resolution of the table that stands in for exp.
	stepsPerNat = 128
	// natsPerNeighbour is what one neighbour's move is taken to cost a node's lead.
	natsPerNeighbour = 8
	// keptBlocks is the most blocks for which a node's probability is kept.
	keptBlocks = 8
	// contenderShare is the part of the runners-up's weight that a block needs
	// to be tallied, where there are more choices than are kept.
	contenderShare = 1.0 / 16
)

// conditional holds one worker's scratch space, and the last conditional distribution it found.
type conditional struct {
	*counts.Gatherer
	// due lists a task's nodes that are not at rest, and places where they stand in it.
	due, places []int32
	terms       []kernel.Term
	offered     []uint16  // the blocks that were scored
	scores      []float32 // one for each, padded
	choices     []int32   // the offers that are not negligible
	// cumulative holds the running sum of the choices' weights, of which the largest is 1.
	cumulative []float32
	decay      *decayTable
	_          [parallel.CacheLinePad]byte
}

// decayTable holds exp(-i/stepsPerNat).
type decayTable [negligibleNats*stepsPerNat + 1]float32

func newDecayTable() *decayTable {
	table, weight, ratio := new(decayTable), 1.0, math.Exp(-1.0/stepsPerNat)
	for i := range table {
		table[i] = float32(weight)
		weight *= ratio
	}
	return table
}

func newConditional(g *counts.Gatherer, blocks int) *conditional {
	room := kernel.Pad(blocks) + 2*kernel.Lanes
	v := &conditional{
		Gatherer: g, offered: parallel.Private[uint16](room)[:blocks], scores: parallel.Private[float32](room)[:kernel.Pad(blocks)],
		choices: parallel.Private[int32](room), cumulative: parallel.Private[float32](room), decay: newDecayTable(),
		terms: parallel.Private[kernel.Term](2 * room), due: parallel.Private[int32](nodesPerTask), places: parallel.Private[int32](nodesPerTask),
	}
	for block := range v.offered {
		v.offered[block] = uint16(block)
	}
	return v
}

// weigh turns scores into choices and weights.
func (v *conditional) weigh(top float32) {
	floor := top - negligibleNats
	if floor == top { // a hub's scores can be too large to tell the two apart
		floor = math.Nextafter32(top, model.Impossible)
	}
	v.choices = kernel.Above(v.choices, v.scores, floor)
	cumulative, scores, decay, total := v.cumulative[:len(v.choices)], v.scores, v.decay, float32(0)
	for i, choice := range v.choices {
		total += decay[min(uint(int32(float32((top-scores[choice])*stepsPerNat)+0.5)), uint(len(decay)-1))]
		cumulative[i] = total
	}
	v.cumulative = cumulative
}

func (v *conditional) total() float32 { return v.cumulative[len(v.cumulative)-1] }

func (v *conditional) draw(uniform float64) int32 {
	// Positive floats are ordered as their bits are, which spares a branch.
	target, passed := math.Float32bits(float32(uniform)*v.total()), uint32(0)
	for _, sum := range v.cumulative[:len(v.cumulative)-1] {
		passed += (math.Float32bits(sum) - target) >> 31
	}
	return int32(v.offered[v.choices[passed]])
}

// slack returns how many neighbours must move before the only choice is in doubt.
func (v *conditional) slack(top float32) uint8 {
	v.scores[v.choices[0]] = model.Impossible
	v.terms = append(v.terms[:0], kernel.Term{Weight: 1})
	runnerUp := kernel.Combine(v.cumulative[:len(v.scores)], v.scores, v.terms)
	return uint8(min(1+max(0, top-runnerUp-negligibleNats)/natsPerNeighbour, math.MaxUint8))
}

// probabilitySums sums each node's conditional probabilities over sweeps, for its few
// likeliest blocks. Sweeps in which a node was settled are credited late, so
// such a node costs neither time nor a page of memory.
type probabilitySums struct {
	width    int
	blocks   []uint16
	weights  []float32 // zero in an unused place; those come last
	credited []uint32  // sweeps accounted for, by node; without any, its places hold rubbish
	sweeps   uint32
}

// Tally starts averaging the nodes' conditional probabilities over the sweeps
// that follow, and forgets any earlier tally.
func (s *Sampler) Tally() {
	nodes, width := len(s.Labels), min(len(s.Sizes()), keptBlocks)
	if s.sums == nil {
		s.sums = &probabilitySums{width: width, blocks: make([]uint16, nodes*width), weights: make([]float32, nodes*width)}
	}
	s.sums.credited, s.sums.sweeps = bulk.Zeroed(s.sums.credited, nodes), 0
}

// Probabilities appends a node's likeliest blocks, at most eight and in no
// order, and their mean conditional probabilities since Tally. With no sweep
// tallied, that is the current block alone.
func (s *Sampler) Probabilities(node int, blocks []uint16, probabilities []float32) ([]uint16, []float32) {
	b := s.sums
	if b == nil || b.credited[node] == 0 {
		return append(blocks, s.Labels[node]), append(probabilities, 1)
	}
	b.creditUpTo(int32(node), s.Labels[node], 0)
	for i, weight := range b.weights[node*b.width:][:b.width] {
		if weight > 0 {
			blocks = append(blocks, b.blocks[node*b.width+i])
			probabilities = append(probabilities, min(1, weight/float32(b.credited[node])))
		}
	}
	return blocks, probabilities
}

// Memberships returns the Probabilities of all nodes.
func (s *Sampler) Memberships() model.Memberships {
	return model.CollectMemberships(len(s.Labels), s.threads, s.Probabilities)
}

// creditUpTo gives a block all of a node's open sweeps, and the current one if ahead is 1.
func (b *probabilitySums) creditUpTo(node int32, block uint16, ahead uint32) {
	if b == nil {
		return
	}
	if b.credited[node] == 0 {
		clear(b.blocks[int(node)*b.width:][:b.width])
		clear(b.weights[int(node)*b.width:][:b.width])
	}
	if b.credited[node] < b.sweeps+ahead {
		b.add(int(node), block, float32(b.sweeps+ahead-b.credited[node]))
		b.credited[node] = b.sweeps + ahead
	}
}

func (b *probabilitySums) addConditional(node int32, current uint16, v *conditional) {
	b.creditUpTo(node, current, 0)
	b.credited[node]++
	scale, least, before := 1/v.total(), float32(0), float32(0)
	if len(v.choices) > b.width {
		least = min(0.5, (v.total()-1)*contenderShare)
	}
	for i, sum := range v.cumulative {
		if weight := sum - before; weight > least {
			b.add(int(node), v.offered[v.choices[i]], weight*scale)
		}
		before = sum
	}
}

// add puts a new block in a free place, or else in that of a lighter one.
func (b *probabilitySums) add(node int, block uint16, weight float32) {
	blocks, weights := b.blocks[node*b.width:][:b.width], b.weights[node*b.width:][:b.width]
	for i, kept := range blocks {
		if kept == block || weights[i] == 0 {
			blocks[i] = block
			weights[i] += weight
			return
		}
	}
	lightest := 0
	for i, w := range weights {
		if w < weights[lightest] {
			lightest = i
		}
	}
	if weight > weights[lightest] {
		blocks[lightest], weights[lightest] = block, weight
	}
}
