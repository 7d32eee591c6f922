package sbm

import (
	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/membership"
)

// twinModel turns the fitted parameters into rates.
func (r *Result) twinModel(options TwinOptions) planted.Model {
	g := r.Graph
	m := planted.Model{Directed: g.Directed(), Blocks: r.Block, Repeats: membership.HasRepeats(g)}
	if g.Bipartite() {
		m.FirstSide = g.SideCounts()[0]
	}
	if r.Options.Structure != Plain && options.out != nil {
		m.Out, m.In = options.out, options.in
	} else if r.Options.Structure != Plain {
		m.Out, m.In = make([]float64, g.NodeCount()), make([]float64, g.NodeCount())
		for node := range m.Out {
			m.Out[node], m.In[node] = float64(len(g.Out(node))), float64(len(g.In(node)))
		}
	}
	cells := newTwinCells(m, r.Blocks)
	reversed := make([]bool, r.Blocks) // blocks whose floor rates would send edges the wrong way
	if runsOneWay(g) {
		for _, block := range r.Block[m.FirstSide:] {
			reversed[block] = true
		}
	}
	for _, pair := range r.Pairs {
		rate := planted.Rate{From: int32(pair.From), To: int32(pair.To), Value: pair.Value}
		switch {
		case pair.Parameter != affinityName && pair.Parameter != probabilityName, reversed[pair.From]:
			continue
		case pair.Parameter == probabilityName && m.Repeats: // a probability near 1 no longer tells the number of edges
			rate.Value = float64(pair.Edges) / max(1, cells.of(rate))
		case r.Options.Structure == Assortative && pair.From != pair.To:
			m.Background = pair.Value // shared by the pairs that are not listed too
			continue
		}
		m.Rates = append(m.Rates, rate)
	}
	if r.Options.Structure != Plain || m.Repeats {
		cells.scale(&m, float64(g.EdgeCount()))
		m.Compensate(true)
	}
	return m
}

// twinCells holds each block's total propensity to send and to receive edges.
type twinCells struct {
	out, in  []float64
	directed bool
}

func newTwinCells(m planted.Model, blocks int) twinCells {
	c := twinCells{make([]float64, blocks), make([]float64, blocks), m.Directed}
	for node, block := range m.Blocks {
		out, in := 1.0, 1.0
		if m.Out != nil {
			out, in = m.Out[node], m.In[node]
		}
		c.out[block] += out
		c.in[block] += in
	}
	return c
}

// of returns the edges that a pair of blocks expects at rate 1, loops included.
func (c twinCells) of(pair planted.Rate) float64 {
	if !c.directed && pair.From == pair.To {
		return c.out[pair.From] * c.in[pair.To] / 2
	}
	return c.out[pair.From] * c.in[pair.To]
}

// scale multiplies all rates by the factor at which they expect so many edges.
func (c twinCells) scale(m *planted.Model, edges float64) {
	expected := m.Background * floats.Sum(c.out) * floats.Sum(c.in)
	if !c.directed {
		expected /= 2
	}
	for _, rate := range m.Rates {
		expected += (rate.Value - m.Background) * c.of(rate)
	}
	if expected > 0 {
		m.Background *= edges / expected
		for i := range m.Rates {
			m.Rates[i].Value *= edges / expected
		}
	}
}
