package model

import (
	"math"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model/counts"
)

// Attribute says how often each node has each level of one attribute: once for a
// category, never for a gap, and any number of times in a bag of words.
type Attribute struct {
	counts.Traits
	// Strength is the weight, in observations, of the prior that holds each block's
	// shares of the levels to those of all nodes. The larger, the less the attribute says.
	Strength float64
	// Overlap, from 0 up to 1, is the share of its observations that only repeat what a node's others say.
	// Its probability is raised to the power of the rest.
	Overlap float64
}

// Shares returns each level's share over all nodes, and the number of observations.
func (a Attribute) Shares() (shares []float64, total float64) {
	shares = make([]float64, a.Keys)
	for _, t := range a.Tallies {
		shares[t.Key], total = shares[t.Key]+float64(t.Count), total+float64(t.Count)
	}
	for level := range shares {
		shares[level] /= total
	}
	return shares, total
}

// Attributes is the model of some attributes of the nodes. They are independent
// given the blocks, and each is Dirichlet-multinomial within a block.
//
// The first keys count each attribute's observations, and the rest those of each level.
type Attributes struct {
	counts.Traits
	// By key: powers holds that to which its count enters a probability, with levels above the line and totals below.
	priors, powers []float64
	// unaided is the nats that the attributes take at their shares over all nodes.
	unaided float64
}

// NewAttributes joins attributes of the same nodes, in which every level occurs. It returns nil for none.
func NewAttributes(list ...Attribute) *Attributes {
	if len(list) == 0 {
		return nil
	}
	m := &Attributes{priors: make([]float64, len(list)), powers: make([]float64, len(list)), Traits: counts.Traits{Starts: []uint32{0}}}
	for i, a := range list {
		power := 1 - a.Overlap
		m.priors[i], m.powers[i] = a.Strength, -power
		shares, total := a.Shares()
		for _, share := range shares {
			m.priors, m.powers = append(m.priors, a.Strength*share), append(m.powers, power)
			m.unaided -= power * total * share * math.Log(share)
		}
	}
	for node := range int32(len(list[0].Starts) - 1) {
		first := int32(len(list))
		for i, a := range list {
			total := counts.Tally{Key: int32(i)}
			for _, t := range a.TraitsOf(node) {
				m.Tallies, total.Count = append(m.Tallies, counts.Tally{Key: first + t.Key, Count: t.Count}), total.Count+t.Count
			}
			if first += int32(a.Keys); total.Count > 0 {
				m.Tallies = append(m.Tallies, total)
			}
		}
		m.Starts = append(m.Starts, uint32(len(m.Tallies)))
	}
	m.Keys = len(m.priors)
	return m
}

// OnCopies gives each node's attributes to the middle one of its copies, since they were
// observed once. Node i has the copies from first[i] up to first[i+1]. It returns nil for nil.
func (m *Attributes) OnCopies(first []int32) *Attributes {
	if m == nil {
		return nil
	}
	moved := *m
	moved.Starts = []uint32{0}
	for node, from := range first[:len(first)-1] {
		for at := from; at < first[node+1]; at++ {
			moved.Starts = append(moved.Starts, m.Starts[node+bulk.OneIf(at >= (from+first[node+1])/2)])
		}
	}
	return &moved
}

// Explain returns how much of a number for each node its attributes account for: the
// sum, over its observations, of the mean at that level less the mean at all levels.
func (m *Attributes) Explain(numbers []float64) []float64 {
	sums, totals, explained := make([]float64, m.Keys), make([]float64, m.Keys), make([]float64, len(numbers))
	for node, x := range numbers {
		for _, own := range m.TraitsOf(int32(node)) {
			sums[own.Key], totals[own.Key] = sums[own.Key]+float64(own.Count)*x, totals[own.Key]+float64(own.Count)
		}
	}
	for node := range explained {
		for _, own := range m.TraitsOf(int32(node)) {
			explained[node] += m.powers[own.Key] * float64(own.Count) * sums[own.Key] / totals[own.Key]
		}
	}
	return explained
}

// LogWeight is a key's part in the log probability of one more observation, in a block that has so many.
func (m *Attributes) LogWeight(key int32, count float64) float64 {
	return m.powers[key] * entropy.LogOf(m.priors[key]+count)
}

// cost is a key's part in the nats of some more observations.
func (m *Attributes) cost(key, count, more int32) float64 {
	return -m.powers[key] * entropy.LogRisingOf(m.priors[key]+float64(count), int(more))
}
