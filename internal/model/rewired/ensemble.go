package rewired

import (
	"context"
	"math"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
)

// ensemble is the law of greatest entropy that expects a graph's degrees and its edges between
// blocks, and has loops and repeats only if the graph does. An undirected edge stands in it both ways.
type ensemble struct {
	directed, repeats bool
	// margins holds the totals to meet: of senders, of receivers, and of pairs of blocks.
	// The nodes of one block and degree share a margin.
	margins [3][]margin
	// rows lists all ordered pairs of nodes twice: by their senders, and by their receivers.
	rows [2][]row
}

type margin struct {
	// Each of so many members has a total, and a factor on its pairs' rate or odds.
	members, total, factor float64
	// mean and variance are those of all members' totals together.
	mean, variance float64
}

// row pairs so many members of one margin with all those of some margins at the far end. A negative count takes out loops.
type row struct {
	own, pair int32
	count     float64
	far       []int32
}

// newEnsemble starts from the parameters of the model that allows loops and repeats.
// It returns nil where the pairs of margins would far outnumber the edges.
func newEnsemble(g *graph.Graph, p model.Partition) *ensemble {
	e := &ensemble{directed: g.Directed(), repeats: counts.HasRepeats(g)}
	senders, receivers := e.addNodes(0, p, g.Out), e.addNodes(1, p, g.In)
	edges, ordered := counts.CountEdges(g, p.Blocks, p.Count, nil), counts.NewPairCounts(p.Count, true)
	for number, pair := range edges.Pairs {
		if count := edges.Counts[number]; count > 0 {
			if ordered.Increase(pair.From, pair.To, count); !e.directed {
				ordered.Increase(pair.To, pair.From, count)
			}
		}
	}
	const spareCells, cellsPerEdge = 1_000_000, 4
	cells := 0
	for _, pair := range ordered.Pairs {
		cells += len(senders.inBlock[pair.From]) * len(receivers.inBlock[pair.To])
	}
	if cells > spareCells+cellsPerEdge*g.EdgeCount() {
		return nil
	}
	for number, pair := range ordered.Pairs {
		total := ordered.Counts[number]
		e.margins[2] = append(e.margins[2], margin{members: 1, total: total, factor: total / senders.ends[pair.From] / receivers.ends[pair.To]})
		at := [2][]int32{senders.inBlock[pair.From], receivers.inBlock[pair.To]}
		for end := range at {
			for _, own := range at[end] {
				e.rows[end] = append(e.rows[end], row{own, int32(number), e.margins[end][own].members, at[1-end]})
			}
		}
	}
	for node, block := range p.Blocks {
		at, pair := [2][]int32{senders.of[node:][:1], receivers.of[node:][:1]}, int32(ordered.Find(block, block))
		for end := 0; end < len(at) && g.LoopCount() == 0 && min(at[0][0], at[1][0], pair) >= 0; end++ {
			e.rows[end] = append(e.rows[end], row{at[end][0], pair, -1 / e.margins[1-end][at[1-end][0]].members, at[1-end]})
		}
	}
	return e
}

// ends holds the margins of the nodes at one end of the edges.
type ends struct {
	of      []int32 // by node, or -1 without edges
	inBlock [][]int32
	ends    []float64 // by block
}

func (e *ensemble) addNodes(end int, p model.Partition, neighbours func(node int) []int32) ends {
	n := ends{of: make([]int32, len(p.Blocks)), inBlock: make([][]int32, p.Count), ends: make([]float64, p.Count)}
	numbers := map[[2]int32]int32{}
	for node, block := range p.Blocks {
		degree := len(neighbours(node))
		if n.of[node] = -1; degree == 0 {
			continue
		}
		key := [2]int32{block, int32(degree)}
		number, ok := numbers[key]
		if !ok {
			number = int32(len(numbers))
			numbers[key], n.inBlock[block] = number, append(n.inBlock[block], number)
			e.margins[end] = append(e.margins[end], margin{total: float64(degree), factor: float64(degree)})
		}
		n.of[node] = number
		n.ends[block] += float64(degree)
		e.margins[end][number].members++
	}
	return n
}

// saving returns the nats that a description of the edges saves by knowing what the graph never has.
// That is the gain in likelihood, less what the totals, being surer, then say less: Barvinok and
// Hartigan's estimate of the number of graphs, with a diagonal covariance.
func (e *ensemble) saving(ctx context.Context) float64 {
	const maxRounds, settled = 60, 0.05
	nats := -e.weighedTotals()
	for _, pair := range e.margins[2] {
		nats += pair.total
	}
	for round, gain := 0, math.Inf(1); round < maxRounds && gain > settled && ctx.Err() == nil; round++ {
		gain = e.step(0) + e.step(1) + e.step(2)
	}
	nats += e.weighedTotals()
	for _, r := range e.rows[0] {
		for _, far := range r.far {
			absence := e.factor(0, r) * e.margins[1][far].factor
			if !e.repeats {
				absence = math.Log1p(absence)
			}
			nats -= r.count * e.margins[1][far].members * absence
		}
	}
	for _, margins := range e.margins {
		for _, m := range margins {
			// A total's chance of being met exactly is at most 1.
			nats -= m.members * math.Log(m.total/max(m.variance/m.members, 1/(2*math.Pi))) / 2
		}
	}
	return nats / float64(1+bulk.OneIf(!e.directed))
}

func (e *ensemble) weighedTotals() (sum float64) {
	for _, margins := range e.margins {
		for _, m := range margins {
			sum += m.members * m.total * math.Log(m.factor)
		}
	}
	return sum
}

// factor times that of a far margin is the odds of an edge, or its rate where edges repeat.
func (e *ensemble) factor(end int, r row) float64 {
	return e.margins[end][r.own].factor * e.margins[2][r.pair].factor
}

// step takes a bounded Newton step in one kind of margin, and returns about its gain.
func (e *ensemble) step(kind int) (gain float64) {
	margins := e.margins[kind]
	for i := range margins {
		margins[i].mean, margins[i].variance = 0, 0
	}
	end, single := kind%2, float64(bulk.OneIf(!e.repeats))
	for _, r := range e.rows[end] {
		var mean, variance float64
		factor, others := e.factor(end, r), e.margins[1-end]
		for _, far := range r.far {
			odds := factor * others[far].factor
			absent := 1 / (1 + single*odds)
			edges := others[far].members * odds * absent
			mean, variance = mean+edges, variance+edges*absent
		}
		m := &margins[[...]int32{r.own, r.own, r.pair}[kind]]
		m.mean, m.variance = m.mean+r.count*mean, m.variance+r.count*variance
	}
	for i, m := range margins {
		missing := m.members*m.total - m.mean
		step := missing / max(m.variance, math.Abs(missing), 1e-6)
		margins[i].factor *= math.Exp(step)
		gain += step * missing
	}
	return gain
}
