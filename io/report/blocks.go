package report

import (
	"github.com/netfit/netfit/io/findings"
	"github.com/netfit/netfit/sbm"
)

// sparseRatio is how far the density within a block must fall below that towards
// its partner for the block to count as sparse, so that the halves of a near-clique do not.
const sparseRatio = 0.75

// kind is a block's role in the wiring.
type kind int

// The page's script has the same list.
const (
	noKind kind = iota
	community
	core
	periphery
	side
	isolated
	kindCount
)

// block holds the totals of one block, under each node's most probable block.
type block struct {
	nodes, sureNodes int
	side             int
	ends, innerEdges int
	// outEnds and inEnds both equal ends in an undirected graph.
	outEnds, inEnds int
	// partner is the other block with which it shares most edges, in either direction.
	partner, partnerEdges int
	kind                  kind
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
	countEdges(r.Pairs, blocks)
	if r.Blocks > 1 && r.Options.Structure != sbm.None {
		for i := range blocks {
			blocks[i].kind = classify(blocks[i], blocks[blocks[i].partner], r.Graph.Bipartite())
		}
	}
	return blocks
}

// probability returns that of a node's most probable block.
func probability(r *sbm.Result, node int) float32 {
	_, probabilities := r.Memberships.Of(node)
	return probabilities[0]
}

// countEdges finds each block's inner edges and partner.
func countEdges(pairs []sbm.Pair, blocks []block) {
	type link struct{ other, edges int32 }
	links := make([][]link, len(blocks))
	for i := range pairs {
		switch p := &pairs[i]; {
		case p.Parameter != pairs[0].Parameter || p.Edges == 0: // every parameter repeats the count
		case p.From == p.To:
			blocks[p.From].innerEdges = p.Edges
		default:
			links[p.From] = append(links[p.From], link{int32(p.To), int32(p.Edges)})
			links[p.To] = append(links[p.To], link{int32(p.From), int32(p.Edges)})
		}
	}
	shared := make([]int, len(blocks))
	for i := range blocks {
		b := &blocks[i]
		for _, l := range links[i] {
			shared[l.other] += int(l.edges)
			if shared[l.other] > b.partnerEdges {
				b.partner, b.partnerEdges = int(l.other), shared[l.other]
			}
		}
		for _, l := range links[i] {
			shared[l.other] = 0
		}
	}
}

// classify orders three densities, as one does for a model of two blocks: that
// within the block, that within its partner, and that between the two.
func classify(b, partner block, bipartite bool) kind {
	switch {
	case b.nodes == 0:
		return noKind
	case b.ends == 0:
		return isolated
	case bipartite:
		return side
	case b.partnerEdges == 0:
		return community
	}
	between := float64(b.partnerEdges) / (float64(b.nodes) * float64(partner.nodes))
	dense, partnerDense := b.denseBeside(between), partner.denseBeside(between)
	switch {
	case dense && partnerDense:
		return community
	case dense:
		return core
	case partnerDense:
		return periphery
	}
	return side
}

// denseBeside also holds for a block that keeps most of its edge ends inside,
// which a few edges to a tiny partner would otherwise make a periphery.
func (b block) denseBeside(between float64) bool {
	within := 2 * float64(b.innerEdges) / (float64(b.nodes) * float64(max(b.nodes-1, 1)))
	return within > sparseRatio*between || 4*b.innerEdges > b.ends
}
