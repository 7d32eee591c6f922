package report

import (
	"github.com/netfit/netfit/io/findings"
	"github.com/netfit/netfit/sbm"
)

// Bounds that keep the page small whatever the graph.
const (
	maxDataBytes   = 4_600_000 // attributes get what the rest leaves of it
	maxListedNodes = 50_000
	maxNodeBytes   = 1_800_000 // of all listed nodes together
	maxTextBytes   = 200       // of one name or label
	maxWholeEdges  = 300_000   // halved if they have values, and again if they have layers
	sampledEdges   = 50_000
	maxPairs       = 60_000
	maxEstimates   = 50_000
)

// pageData is what the page's script draws from; decode.js reads it.
type pageData struct {
	traits
	NodeCount       int              `json:"nodeCount"`
	EdgeCount       int              `json:"edgeCount"`
	Directed        bool             `json:"directed"`
	Bipartite       bool             `json:"bipartite"`
	SureProbability float64          `json:"sureProbability"`
	Blocks          blockColumns     `json:"blocks"`
	Groupings       [][]grouping     `json:"groupings"`
	Nodes           nodeColumns      `json:"nodes"`
	Edges           edgeColumns      `json:"edges"`
	Pairs           pairColumns      `json:"pairs"`
	Effects         effectColumns    `json:"effects"`
	Attributes      []attributeTable `json:"attributes"`
	AttributeCount  int              `json:"attributeCount"`
	Layers          []layerColumns   `json:"layers"`
	Time            *timeColumns     `json:"time"`
	Telling         [][]namedNode    `json:"telling"`
	Profiles        []profile        `json:"profiles"`
	ProfiledBlocks  int              `json:"profiledBlocks"`
	Search          reals            `json:"search"`
	GradientNorms   reals            `json:"gradientNorms"`
	Converged       bool             `json:"converged"`
}

func extract(r *sbm.Result, blocks []block) (*pageData, error) {
	g := r.Graph
	order := orderNodes(r, blocks)
	listed := chooseNodes(r, order)
	profiles, profiledBlocks, err := listProfiles(r)
	data := &pageData{
		traits:          traitsOf(r),
		NodeCount:       g.NodeCount(),
		EdgeCount:       g.EdgeCount(),
		Directed:        g.Directed(),
		Bipartite:       g.Bipartite(),
		SureProbability: findings.SureProbability,
		Blocks:          listBlocks(r, blocks),
		Groupings:       listGroupings(r),
		Nodes:           listNodes(r, listed, order.position),
		Edges:           listEdges(r, len(listed) == g.NodeCount(), order.position),
		Pairs:           listPairs(r.Pairs, maxPairs, maxEstimates),
		Effects:         listEffects(r),
		AttributeCount:  len(g.Attributes()),
		Layers:          listLayers(r),
		Time:            listTime(r, listed),
		Telling:         listTelling(r, order.position),
		Profiles:        profiles,
		ProfiledBlocks:  profiledBlocks,
		Search:          listSearch(r),
		Converged:       r.Converged,
	}
	data.Attributes = tabulateAttributes(r, order, listed, maxDataBytes-data.size())
	data.GradientNorms.add(r.GradientNorms...)
	return data, err
}

// size returns the bytes that the long columns take in the page.
func (d *pageData) size() int {
	bytes := d.Pairs.size() + pageBytes(d.Blocks.Totals, d.Blocks.Estimates, d.Nodes.NameBytes, d.Nodes.Keys, d.Nodes.Bounds, d.Nodes.Activities,
		d.Edges.Sources, d.Edges.Targets, d.Edges.Values, d.Edges.Layers)
	for i := range d.Layers {
		bytes += d.Layers[i].Pairs.size()
	}
	for i := range d.Profiles {
		bytes += d.Profiles[i].size()
	}
	if t := d.Time; t != nil {
		bytes += t.Transitions.size() + pageBytes(t.Totals, t.Moves, t.Spells)
	}
	return bytes
}

type blockColumns struct {
	// Totals holds nodes, sure nodes, side, edge ends, inner edges, partner and kind.
	Totals integers `json:"totals"`
	// Estimates holds the share of the nodes, the wiring inside, and that with the partner.
	Estimates reals `json:"estimates"`
	// Stability is empty unless the fit has it.
	Stability reals `json:"stability"`
	// Chance is the wiring of a graph without structure.
	Chance float64 `json:"chance"`
}

func listBlocks(r *sbm.Result, blocks []block) blockColumns {
	c := blockColumns{Chance: chanceWiring(r, blocks)}
	c.Stability.add(r.Stability...)
	for i, b := range blocks {
		c.Totals.add(b.nodes, b.sureNodes, b.side, b.ends, b.innerEdges, b.partner, int(b.kind))
		c.Estimates.addEstimate(r.Shares[i])
		c.Estimates.addEstimate(b.inside)
		c.Estimates.addEstimate(b.withPartner)
	}
	return c
}

type effectColumns struct {
	Family string `json:"family"`
	// Shift is the least value that a count can have.
	Shift float64      `json:"shift"`
	Terms []effectTerm `json:"terms"`
	// Estimates holds each term's coefficient, for one unit of its column.
	Estimates reals `json:"estimates"`
}

// effectTerm is a numeric covariate, or one level of a categorical covariate.
type effectTerm struct {
	Name string `json:"name"`
	// Deviation is a number's standard deviation, and 0 for a level.
	Deviation float64 `json:"deviation"`
	// Reference is the level with which a level is compared.
	Reference string `json:"reference"`
}

func listEffects(r *sbm.Result) (c effectColumns) {
	for i, coefficient := range r.Coefficients {
		effect := r.Values.Effects[i]
		term := effectTerm{Name: clip(coefficient.Name), Reference: clip(effect.Reference)}
		if !effect.IsLevel() {
			term.Deviation = effect.Scale
		}
		c.Family, c.Shift, c.Terms = r.Values.Family, r.Values.Shift, append(c.Terms, term)
		c.Estimates.addEstimate(coefficient.Estimate)
	}
	return c
}

// listSearch lists the blocks and description length of each partition that the
// search passed through, and last those of the result.
func listSearch(r *sbm.Result) (c reals) {
	for _, step := range r.Search {
		c.add(float64(step.Blocks), step.DescriptionLength)
	}
	used, count, partition := make([]bool, r.Blocks), 0, r.Partition
	if r.Timeline != nil {
		partition = r.Timeline.Partition
	}
	for _, number := range partition {
		if !used[number] {
			used[number] = true
			count++
		}
	}
	c.add(float64(count), r.DescriptionLength)
	return c
}
