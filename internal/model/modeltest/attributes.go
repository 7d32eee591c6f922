package modeltest

import (
	"math"
	"math/rand/v2"

	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
)

// RandomAttributes returns a category with gaps and a bag of repeated words, for at least four nodes.
func RandomAttributes(rng *rand.Rand, nodes int) []model.Attribute {
	category := model.Attribute{Traits: counts.Traits{Starts: []uint32{0}, Keys: 3}, Strength: 2.5}
	bag := model.Attribute{Traits: counts.Traits{Starts: []uint32{0}, Keys: 4}, Strength: 9, Overlap: 0.3}
	for node := range int32(nodes) {
		if node < 3 || rng.IntN(4) > 0 {
			category.Tallies = append(category.Tallies, counts.Tally{Key: node % 3, Count: 1})
		}
		for word := range int32(bag.Keys) {
			if word == node || rng.IntN(3) == 0 {
				bag.Tallies = append(bag.Tallies, counts.Tally{Key: word, Count: 1 + rng.Int32N(2)})
			}
		}
		category.Starts, bag.Starts = append(category.Starts, uint32(len(category.Tallies))), append(bag.Starts, uint32(len(bag.Tallies)))
	}
	return []model.Attribute{category, bag}
}

// attributeChance is that of a node's attributes, at the shares among a block's other first members and the prior.
func (c Tiny) attributeChance(node int, block uint16) float64 {
	chance := 1.0
	for _, a := range c.attributes {
		shares, _ := a.Shares()
		held, total := make([]float64, a.Keys), a.Strength
		for other, first := range c.Start.Blocks {
			for _, t := range a.TraitsOf(int32(other)) {
				if other != node && first == int32(block) {
					held[t.Key], total = held[t.Key]+float64(t.Count), total+float64(t.Count)
				}
			}
		}
		for _, own := range a.TraitsOf(int32(node)) {
			chance *= math.Pow((a.Strength*shares[own.Key]+held[own.Key])/total, (1-a.Overlap)*float64(own.Count))
		}
	}
	return chance
}
