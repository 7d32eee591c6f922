package predict

import "github.com/netfit/netfit/internal/bulk"

const (
	// countedEdges bounds the edges visited to count the fit's draws, though one is always counted.
	countedEdges = 500_000
	// maxCachedBlocks holds a dense table of rates to 64 MB.
	maxCachedBlocks = 4096
	// Below sparseDensity, edgeChance is as good as the identity.
	sparseDensity = 0.03
)

// blockView is one assignment of nodes to blocks, with the rates between the blocks.
type blockView struct {
	labels []uint16
	table  *rateTable
	// simple tells that the graph never joins two nodes twice.
	simple bool
}

func (p *Predictor) newView(labels []uint16, table *rateTable, hierarchy [][]int32) *blockView {
	table.smooth(hierarchy)
	return &blockView{labels: labels, table: table, simple: !p.repeats}
}

// likeliestView has each node's most probable block. Its rates come from the
// posterior draws, since counting under the best blocks overstates their contrast.
func (p *Predictor) likeliestView() *blockView {
	labels := bulk.Converted[uint16](p.Block)
	if p.Mixture != nil {
		return p.newView(labels, p.mixedRates(), nil)
	}
	draws := [][]uint16{labels}
	if len(p.Draws) > 0 {
		draws = spacedDraws(p.Draws, min(len(p.Draws), 1+countedEdges/(p.Graph.EdgeCount()+len(labels))))
	}
	return p.newView(labels, countRates(p.Graph, p.propensities, draws, p.Blocks, p.Pool), p.Parents)
}

// spacedDraws picks n draws evenly, so that pooled chains all have a say.
func spacedDraws(draws [][]uint16, n int) [][]uint16 {
	picked := make([][]uint16, n)
	for i := range picked {
		picked[i] = draws[i*len(draws)/n]
	}
	return picked
}

// rate returns the rate between two nodes of propensity 1. In a simple graph it
// is raised so that edgeChance gives a crowded pair of blocks its density.
func (v *blockView) rate(from, to uint16) float32 {
	t := v.table
	if !t.Directed && from > to {
		from, to = to, from
	}
	rate, pairs := t.rate(int32(from), int32(to)), t.sizes[from]*t.sizes[to]
	if density := rate * t.Out[from] * t.In[to] / pairs; v.simple && density > sparseDensity {
		rate *= rateFor(min(density, 1-0.5/(pairs+1))) / density
	}
	return float32(rate)
}

// rateCache gives a view's rates, from a dense table where that pays.
type rateCache struct {
	view   *blockView
	blocks int
	dense  []float32
}

// cached prepares for about the given number of look-ups.
func (v *blockView) cached(lookups int) rateCache {
	c := rateCache{view: v, blocks: v.table.blocks()}
	if c.blocks <= maxCachedBlocks && c.blocks*c.blocks <= lookups {
		c.dense = make([]float32, c.blocks*c.blocks)
		for i := range c.dense {
			c.dense[i] = v.rate(uint16(i/c.blocks), uint16(i%c.blocks))
		}
	}
	return c
}

func (c *rateCache) at(from, to uint16) float64 {
	if c.dense == nil {
		return float64(c.view.rate(from, to))
	}
	return float64(c.dense[int(from)*c.blocks+int(to)])
}
