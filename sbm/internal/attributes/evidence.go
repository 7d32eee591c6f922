package attributes

import (
	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
)

// Evidence is what the attributes of another graph's nodes say of their blocks.
type Evidence struct {
	traits []counts.Traits
	// logShares holds each attribute's, at level·blocks + block.
	logShares [][]float64
}

// Evidence codes those of the attributes in use that a graph has, and its features unless they are nil.
func (s Set) Evidence(g *graph.Graph, features *graph.Features, fitted *model.Memberships, blocks int) (*Evidence, error) {
	e := new(Evidence)
	for _, c := range s.used() {
		if _, lacking := graph.FindAttribute(g.Attributes(), c.Name); c.Kind == Features && features == nil || c.Kind != Features && lacking != nil {
			continue
		}
		traits, err := c.code(g, features, false)
		if err != nil {
			return nil, err
		}
		logs := c.logShares(c.expectedCounts(fitted, blocks))
		floats.Scale(1-c.Overlap, logs)
		e.traits, e.logShares = append(e.traits, traits), append(e.logShares, logs)
	}
	return e, nil
}

// logShare is the log chance of a level in a group that holds it so often, under a prior of some strength about its overall share.
func logShare(strength, overall, held, total float64) float64 {
	return entropy.LogOf((strength*overall + max(held, 0)) / (strength + total))
}

// logShares turns the observations at level·blocks + block, and their sums by block, into the log chances of one more.
func (c *Column) logShares(held, totals []float64) []float64 {
	overall, _ := c.attribute().Shares()
	logs, blocks := make([]float64, len(held)), len(totals)
	for at, count := range held {
		logs[at] = logShare(c.Strength, overall[at/blocks], count, totals[at%blocks])
	}
	return logs
}

// countsUnder is expectedCounts for a partition.
func (c *Column) countsUnder(p model.Partition) (held, totals []float64) {
	held, totals = make([]float64, c.Keys*p.Count), make([]float64, p.Count)
	for node, block := range p.Blocks {
		for _, own := range c.TraitsOf(int32(node)) {
			held[int(own.Key)*p.Count+int(block)] += float64(own.Count)
			totals[block] += float64(own.Count)
		}
	}
	return held, totals
}

// expectedCounts returns the observations at level·blocks + block, and their sums by block.
func (c *Column) expectedCounts(m *model.Memberships, blocks int) (held, totals []float64) {
	held, totals = make([]float64, c.Keys*blocks), make([]float64, blocks)
	for node := range len(c.Starts) - 1 {
		possible, chances := m.Of(node)
		for _, own := range c.TraitsOf(int32(node)) {
			for i, block := range possible {
				count := float64(own.Count) * float64(chances[i])
				held[int(own.Key)*blocks+int(block)], totals[block] = held[int(own.Key)*blocks+int(block)]+count, totals[block]+count
			}
		}
	}
	return held, totals
}

// Has reports whether a node has any.
func (e *Evidence) Has(node int) bool {
	for _, t := range e.traits {
		if len(t.TraitsOf(int32(node))) > 0 {
			return true
		}
	}
	return false
}

// AddTo adds the log probability of a node's attributes in each block.
func (e *Evidence) AddTo(logs []float64, node int) {
	for i, t := range e.traits {
		for _, own := range t.TraitsOf(int32(node)) {
			for block, log := range e.logShares[i][int(own.Key)*len(logs):][:len(logs)] {
				logs[block] += float64(own.Count) * log
			}
		}
	}
}
