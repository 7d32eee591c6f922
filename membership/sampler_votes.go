package membership

import (
	"math"

	"github.com/netfit/netfit/internal/kernel"
)

const (
	// negligibleNats is how far behind the best block another counts as impossible.
	negligibleNats = 9
	// natsPerNeighbour is what one neighbour's move is taken to cost a node's lead.
	natsPerNeighbour = 8
	impossible       = -1e30
	// keptBlocks is the most blocks for which a node's probability is kept.
	keptBlocks = 8
	// leastContender is the least probability that can displace a kept block.
	leastContender = 0.02
)

// voter holds one worker's scratch space, and the last conditional distribution it found.
type voter struct {
	*gatherer
	terms   []kernel.Term
	offered []uint16  // the blocks that were scored
	scores  []float32 // one for each, padded
	choices []int32   // the offers that are not negligible
	weights []float32 // one for each choice
	total   float32
	_       [64]byte // keeps workers off each other's cache lines
}

func newVoter(g *gatherer, blocks int) *voter {
	room := kernel.Pad(blocks) + 2*kernel.Lanes
	v := &voter{
		gatherer: g, offered: make([]uint16, blocks, room), scores: make([]float32, kernel.Pad(blocks), room),
		choices: make([]int32, room), weights: make([]float32, room),
	}
	for block := range v.offered {
		v.offered[block] = uint16(block)
	}
	return v
}

// weigh turns scores into choices and weights.
func (v *voter) weigh(top float32) {
	// Rounding must not lift the floor to the top itself, as it could for a hub.
	floor := top - max(negligibleNats, float32(math.Abs(float64(top)))*1e-6)
	v.choices = kernel.Above(v.choices, v.scores, floor)
	weights, total := v.weights[:len(v.choices)], float32(0)
	for i, choice := range v.choices {
		weights[i] = roughExp(v.scores[choice] - top)
		total += weights[i]
	}
	v.total = total
}

// roughExp is exp(x) to within 0.02%, for x from -80 to 0.
func roughExp(x float32) float32 {
	power := float32(x*math.Log2E) + 127
	whole := int32(power)
	f := power - float32(whole)
	return math.Float32frombits(uint32(whole)<<23) * (1 + float32(f*(0.69583356+float32(f*(0.22606716+float32(f*0.07802452))))))
}

func (v *voter) draw(uniform float64) int32 {
	left, passed := float32(uniform)*v.total, 0
	for _, weight := range v.weights[:len(v.choices)-1] {
		left -= weight
		passed += int(^math.Float32bits(left) >> 31) // one more unless negative, without a branch
	}
	return int32(v.offered[v.choices[passed]])
}

// slack returns how many neighbours must move before the only choice is in doubt.
func (v *voter) slack(top float32) uint8 {
	v.scores[v.choices[0]] = impossible
	v.terms = append(v.terms[:0], kernel.Term{Weight: 1})
	runnerUp := kernel.Combine(v.weights[:len(v.scores)], v.scores, v.terms)
	return uint8(min(1+max(0, top-runnerUp-negligibleNats)/natsPerNeighbour, math.MaxUint8))
}

// ballotBox sums each node's conditional probabilities over sweeps, for its few
// likeliest blocks. Sweeps in which a node was settled are credited late, so
// such a node costs neither time nor a page of memory.
type ballotBox struct {
	width    int
	blocks   []uint16
	weights  []float32 // zero in an unused place; those come last
	credited []uint32  // sweeps accounted for, by node
	sweeps   uint32
}

// Tally starts averaging the nodes' conditional probabilities over the sweeps
// that follow, and forgets any earlier tally.
func (s *Sampler) Tally() {
	if b := s.votes; b != nil {
		for node, sweeps := range b.credited {
			if sweeps > 0 {
				clear(b.weights[node*b.width:][:b.width])
			}
		}
		clear(b.credited)
		b.sweeps = 0
		return
	}
	nodes, width := len(s.labels), min(len(s.sizes), keptBlocks)
	s.votes = &ballotBox{width: width, blocks: make([]uint16, nodes*width), weights: make([]float32, nodes*width), credited: make([]uint32, nodes)}
}

// Probabilities appends a node's likeliest blocks, at most eight and in no
// order, and their mean conditional probabilities since Tally. With no sweep
// tallied, that is the current block alone.
func (s *Sampler) Probabilities(node int, blocks []uint16, probabilities []float32) ([]uint16, []float32) {
	b := s.votes
	if b == nil || b.credited[node] == 0 {
		return append(blocks, s.labels[node]), append(probabilities, 1)
	}
	b.creditUpTo(int32(node), s.labels[node], 0)
	for i, weight := range b.weights[node*b.width:][:b.width] {
		if weight > 0 {
			blocks = append(blocks, b.blocks[node*b.width+i])
			probabilities = append(probabilities, min(1, weight/float32(b.credited[node])))
		}
	}
	return blocks, probabilities
}

// creditUpTo gives a block all of a node's open sweeps, and the current one if ahead is 1.
func (b *ballotBox) creditUpTo(node int32, block uint16, ahead uint32) {
	if b != nil && b.credited[node] < b.sweeps+ahead {
		b.add(int(node), block, float32(b.sweeps+ahead-b.credited[node]))
		b.credited[node] = b.sweeps + ahead
	}
}

func (b *ballotBox) cast(node int32, current uint16, v *voter) {
	b.creditUpTo(node, current, 0)
	b.credited[node]++
	scale, last := 1/v.total, &b.weights[(int(node)+1)*b.width-1]
	everyBlockFits := b.width == len(v.offered)
	for i, choice := range v.choices {
		if p := v.weights[i] * scale; p >= leastContender || everyBlockFits || *last == 0 {
			b.add(int(node), v.offered[choice], p)
		}
	}
}

// add puts a new block in a free place, or else in that of a lighter one.
func (b *ballotBox) add(node int, block uint16, weight float32) {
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
