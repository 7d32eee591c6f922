package report

import (
	"github.com/netfit/netfit/sbm"
)

// kind is a block's role in the wiring.
type kind int

// The page's script has the same list.
const (
	noKind kind = iota
	community
	cluster
	core
	periphery
	side
	isolated
	unclear
	kindCount
)

// coreRatio is how many times the mean degree of its periphery a core has at least.
const coreRatio = 2

// chanceWiring returns what the wiring of every pair would be if the blocks meant nothing:
// an affinity of 1, or the mean probability of an edge.
func chanceWiring(r *sbm.Result, blocks []block) float64 {
	if t := traitsOf(r); t.affinities || t.ValuesOnly {
		return 1
	}
	joined := 0.0
	for i, each := 0, rowsPerPair(r.Pairs); i < len(r.Pairs); i += each {
		p := &r.Pairs[i]
		pairs := float64(blocks[p.From].nodes) * float64(blocks[p.To].nodes)
		if p.From == p.To {
			pairs -= float64(blocks[p.From].nodes)
		} else if !r.Graph.Directed() {
			pairs *= 2
		}
		joined += pairs * p.Value
	}
	nodes := float64(r.Graph.NodeCount())
	return joined / max(1, nodes*(nodes-1))
}

// classify gives the blocks their kinds. Each claim needs a whole interval on one side of chance.
func classify(r *sbm.Result, blocks []block) {
	chance, imposed := chanceWiring(r, blocks), imposedOnNoise(r)
	isPeriphery := func(b *block) bool {
		return b.withPartner.Lower > chance && b.partnerEdges > 2*b.innerEdges &&
			blocks[b.partner].meanDegree() >= coreRatio*b.meanDegree()
	}
	for i := range blocks {
		b := &blocks[i]
		switch partner := &blocks[b.partner]; {
		case b.nodes == 0:
		case b.ends == 0:
			b.kind = isolated
		case r.Graph.Bipartite():
			b.kind = side
		case imposed:
			b.kind = unclear
		case partner.partner == i && isPeriphery(partner):
			b.kind = core
		case b.cohesive(chance) && 4*b.innerEdges >= b.ends:
			b.kind = community
		case isPeriphery(b):
			b.kind = periphery
		case b.cohesive(chance):
			b.kind = cluster
		case b.withPartner.Lower > chance && (b.inside.Upper < chance || b.innerEdges == 0):
			b.kind = side
		default:
			b.kind = unclear
		}
	}
}

func (b *block) cohesive(chance float64) bool { return b.innerEdges > 0 && b.inside.Lower > chance }

func (b *block) meanDegree() float64 { return float64(b.ends) / float64(b.nodes) }
