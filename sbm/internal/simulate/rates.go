package simulate

import (
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/sbm/internal/fitted"
)

// rates turns the fitted parameters into rates.
func (t Twin) rates(r *fitted.Model) planted.Model {
	g := r.Graph
	m := planted.Model{Directed: g.Directed(), Blocks: r.Block, Repeats: counts.HasRepeats(g)}
	if g.Bipartite() {
		m.FirstSide = g.SideCounts()[0]
	}
	if r.ByDegree && t.Out != nil {
		m.Out, m.In = t.Out, t.In
	} else if r.ByDegree {
		m.Out, m.In = make([]float64, g.NodeCount()), make([]float64, g.NodeCount())
		for node := range m.Out {
			m.Out[node], m.In[node] = float64(len(g.Out(node))), float64(len(g.In(node)))
		}
	}
	masses := massesOf(m, r.Blocks)
	reversed := make([]bool, r.Blocks) // blocks whose floor rates would send edges the wrong way
	if fitted.RunsOneWay(g) {
		for _, block := range r.Block[m.FirstSide:] {
			reversed[block] = true
		}
	}
	for _, pair := range r.Pairs {
		rate := planted.Rate{From: int32(pair.From), To: int32(pair.To), Value: pair.Value}
		switch {
		case !pair.IsRate(), reversed[pair.From]:
			continue
		case !r.ByDegree && m.Repeats: // a probability near 1 no longer tells the number of edges
			rate.Value = float64(pair.Edges) / max(1, masses.Exposure(counts.BlockPair{From: rate.From, To: rate.To}))
		case r.SharedBetween && pair.From != pair.To:
			m.Background = pair.Value // shared by the pairs that are not listed too
			continue
		}
		m.Rates = append(m.Rates, rate)
	}
	if r.ByDegree || m.Repeats {
		scale(&m, masses, float64(g.EdgeCount()))
		m.Compensate(true)
	}
	return m
}

func massesOf(m planted.Model, blocks int) counts.Masses {
	c := counts.Masses{Out: make([]float64, blocks), In: make([]float64, blocks), Directed: m.Directed}
	for node, block := range m.Blocks {
		out, in := 1.0, 1.0
		if m.Out != nil {
			out, in = m.Out[node], m.In[node]
		}
		c.Out[block] += out
		c.In[block] += in
	}
	return c
}

// scale multiplies all rates by the factor at which they expect so many edges.
func scale(m *planted.Model, c counts.Masses, edges float64) {
	expected := m.Background * c.Total()
	for _, rate := range m.Rates {
		expected += (rate.Value - m.Background) * c.Exposure(counts.BlockPair{From: rate.From, To: rate.To})
	}
	if expected > 0 {
		m.Background *= edges / expected
		for i := range m.Rates {
			m.Rates[i].Value *= edges / expected
		}
	}
}
