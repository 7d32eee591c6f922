package simulate

import (
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/sbm/internal/fitted"
)

// drawMixed draws an ordinary block model with a copy of each node for each of its shares, and joins the copies.
func (t Twin) drawMixed(runner bulk.Runner, twin *graph.EdgeList, r *fitted.Model) error {
	g := r.Graph
	m := planted.Model{Directed: g.Directed(), Blocks: bulk.Converted[int32](r.Memberships.Blocks), Repeats: counts.HasRepeats(g)}
	var nodeOf []int32
	for node := range r.Block {
		out, in := float64(len(g.Out(node))), float64(len(g.In(node)))
		if t.Out != nil {
			out, in = t.Out[node], t.In[node]
		}
		_, shares := r.Memberships.Of(node)
		for _, share := range shares {
			nodeOf, m.Out, m.In = append(nodeOf, int32(node)), append(m.Out, out*float64(share)), append(m.In, in*float64(share))
		}
	}
	if g.Bipartite() {
		m.FirstSide = int(r.Memberships.Starts[g.SideCounts()[0]])
	}
	masses := massesOf(m, r.Blocks)
	for _, pair := range r.Mixture.Pairs {
		blocks := counts.BlockPair{From: int32(pair.From), To: int32(pair.To)}
		if exposure := masses.Exposure(blocks); exposure > 0 {
			m.Rates = append(m.Rates, planted.Rate{From: blocks.From, To: blocks.To, Value: pair.Edges / exposure})
		}
	}
	m.Compensate(true)
	if err := DrawEdges(runner, twin, m, g.EdgeCount(), t.Seed); err != nil {
		return err
	}
	for i, edge := range twin.Edges {
		twin.Edges[i] = graph.Edge{From: nodeOf[edge.From], To: nodeOf[edge.To]}
	}
	twin.Edges = slices.DeleteFunc(twin.Edges, func(edge graph.Edge) bool { return edge.From == edge.To })
	err := bulk.Sort(runner, twin.Edges, nil)
	if !m.Repeats {
		twin.Edges = slices.Compact(twin.Edges)
	}
	return err
}
