package report

import (
	"slices"

	"github.com/netfit/netfit/io/findings"
	"github.com/netfit/netfit/sbm"
)

// Bounds that keep the page small whatever the graph.
const (
	maxListedNodes = 50_000
	maxNameBytes   = 1_200_000 // of all listed nodes together
	maxTextBytes   = 200       // of one name or label
	maxEdges       = 50_000
	maxPairRows    = 20_000
)

// pageData is what the page's script draws from; data.js describes its fields.
type pageData struct {
	NodeCount       int              `json:"nodeCount"`
	EdgeCount       int              `json:"edgeCount"`
	Directed        bool             `json:"directed"`
	Bipartite       bool             `json:"bipartite"`
	ValuesOnly      bool             `json:"valuesOnly"`
	SureProbability float64          `json:"sureProbability"`
	Blocks          blockColumns     `json:"blocks"`
	Parents         [][]int32        `json:"parents,omitempty"`
	Nodes           nodeColumns      `json:"nodes"`
	Edges           edgeColumns      `json:"edges"`
	Pairs           pairColumns      `json:"pairs"`
	Coefficients    estimateColumns  `json:"coefficients"`
	Attributes      []attributeTable `json:"attributes,omitempty"`
	AttributeCount  int              `json:"attributeCount"`
	Search          reals            `json:"search"`
	GradientNorms   reals            `json:"gradientNorms"`
	Converged       bool             `json:"converged"`
}

type blockColumns struct {
	// Totals holds nodes, sure nodes, side, edge ends, inner edges, partner and kind.
	Totals integers `json:"totals"`
	// Shares holds the two ends of the share's interval.
	Shares shares `json:"shares"`
}

type pairColumns struct {
	Parameters []string `json:"parameters,omitempty"`
	// Keys holds from, to, parameter and edges.
	Keys      integers `json:"keys"`
	Estimates reals    `json:"estimates"`
	Complete  bool     `json:"complete"`
}

type estimateColumns struct {
	Names     []string `json:"names,omitempty"`
	Estimates reals    `json:"estimates"`
}

func extract(r *sbm.Result, blocks []block) *pageData {
	g := r.Graph
	order := orderNodes(r, blocks)
	data := &pageData{
		NodeCount:       g.NodeCount(),
		EdgeCount:       g.EdgeCount(),
		Directed:        g.Directed(),
		Bipartite:       g.Bipartite(),
		ValuesOnly:      r.Options.Structure == sbm.None,
		SureProbability: findings.SureProbability,
		Blocks:          listBlocks(r, blocks),
		Parents:         r.Parents,
		Nodes:           listNodes(r, order),
		Edges:           sampleEdges(r, order.position),
		Pairs:           listPairs(r.Pairs),
		Attributes:      tabulateAttributes(r),
		AttributeCount:  len(g.Attributes()),
		Search:          listSearch(r),
		Converged:       r.Converged,
	}
	for _, c := range r.Coefficients {
		data.Coefficients.Names = append(data.Coefficients.Names, clip(c.Name))
		data.Coefficients.Estimates.add(c.Value, c.Lower, c.Upper)
	}
	data.GradientNorms.add(r.GradientNorms...)
	return data
}

func listBlocks(r *sbm.Result, blocks []block) (c blockColumns) {
	for i, b := range blocks {
		for _, total := range [...]int{b.nodes, b.sureNodes, b.side, b.ends, b.innerEdges, b.partner, int(b.kind)} {
			c.Totals.add(total)
		}
		c.Shares.add(r.Shares[i].Lower)
		c.Shares.add(r.Shares[i].Upper)
	}
	return c
}

// listPairs lists the parameters of the pairs with most edges, in that order.
func listPairs(pairs []sbm.Pair) pairColumns {
	c := pairColumns{Complete: len(pairs) <= maxPairRows}
	order := largestFirst(len(pairs), func(i int) int { return pairs[i].Edges })
	for _, i := range order[:min(len(order), maxPairRows)] {
		p := &pairs[i]
		parameter := slices.Index(c.Parameters, p.Parameter)
		if parameter < 0 {
			parameter = len(c.Parameters)
			c.Parameters = append(c.Parameters, p.Parameter)
		}
		for _, key := range [...]int{p.From, p.To, parameter, p.Edges} {
			c.Keys.add(key)
		}
		c.Estimates.add(p.Value, p.Lower, p.Upper)
	}
	return c
}

// listSearch lists the blocks and description length of each partition that the
// search passed through, and last those of the result.
func listSearch(r *sbm.Result) (c reals) {
	for _, step := range r.Search {
		c.add(float64(step.Blocks), step.DescriptionLength)
	}
	used := map[int32]bool{}
	for _, number := range r.Partition {
		if used[number] = true; len(used) == r.Blocks {
			break
		}
	}
	c.add(float64(len(used)), r.DescriptionLength)
	return c
}
