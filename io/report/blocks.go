package report

import (
	"math"

	"github.com/netfit/netfit/io/findings"
	"github.com/netfit/netfit/sbm"
)

var unknown = sbm.Estimate{Value: math.NaN(), Lower: math.NaN(), Upper: math.NaN()}

// block holds the totals of one block, under each node's most probable block.
type block struct {
	nodes, sureNodes int
	side             int
	ends, innerEdges int
	// outEnds and inEnds both equal ends in an undirected graph.
	outEnds, inEnds int
	// partner is the other block with which it shares most edges, in either direction.
	partner, partnerEdges int
	// inside and withPartner estimate the wiring: an affinity, or a probability.
	// Of two directions, withPartner has the one with more edges.
	inside, withPartner sbm.Estimate
	kind                kind
}

func describeBlocks(r *sbm.Result) []block {
	blocks := make([]block, r.Blocks)
	for node, number := range r.Block {
		b := &blocks[number]
		b.nodes++
		b.ends += r.Graph.Degree(node)
		b.outEnds += len(r.Graph.Out(node))
		b.inEnds += len(r.Graph.In(node))
		b.side = r.Graph.Side(node)
		if probability(r, node) >= findings.SureProbability {
			b.sureNodes++
		}
	}
	findPartners(r.Pairs, blocks)
	if r.Blocks > 1 && !traitsOf(r).ValuesOnly {
		classify(r, blocks)
	}
	return blocks
}

// probability returns that of a node's most probable block.
func probability(r *sbm.Result, node int) float32 {
	_, probabilities := r.Memberships.Of(node)
	return probabilities[0]
}

// findPartners sets what each block takes from the pairs. The wiring is a pair's first parameter.
func findPartners(rows []sbm.Pair, blocks []block) {
	for i := range blocks {
		blocks[i].inside, blocks[i].withPartner = unknown, unknown
	}
	type link struct{ other, row int32 }
	links := make([][]link, len(blocks))
	for i, each := 0, rowsPerPair(rows); i < len(rows); i += each {
		if p := &rows[i]; p.From == p.To {
			blocks[p.From].innerEdges, blocks[p.From].inside = p.Edges, p.Estimate
		} else if p.Edges > 0 {
			links[p.From] = append(links[p.From], link{int32(p.To), int32(i)})
			links[p.To] = append(links[p.To], link{int32(p.From), int32(i)})
		}
	}
	shared := make([]int, len(blocks))
	for i := range blocks {
		b, heaviest := &blocks[i], 0
		for _, l := range links[i] {
			shared[l.other] += rows[l.row].Edges
			if shared[l.other] > b.partnerEdges {
				b.partner, b.partnerEdges = int(l.other), shared[l.other]
			}
		}
		for _, l := range links[i] {
			shared[l.other] = 0
			if p := &rows[l.row]; int(l.other) == b.partner && p.Edges > heaviest {
				b.withPartner, heaviest = p.Estimate, p.Edges
			}
		}
	}
}
