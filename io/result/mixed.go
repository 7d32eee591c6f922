package result

import (
	"math"
	"slices"
	"sort"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/codec"
	"github.com/netfit/netfit/internal/sheet"
	"github.com/netfit/netfit/sbm"
)

const (
	sharesFile = "shares.csv"
	topicsFile = "topics.csv"
)

// mixing is what model.json tells of a mixture.
type mixing struct {
	Gain           float64 `json:"gain"`
	OrdinaryBlocks int     `json:"ordinary_blocks"`
	Communities    bool    `json:"communities"`
}

func mixingOf(m *sbm.Mixture) *mixing {
	if m == nil {
		return nil
	}
	return &mixing{m.Gain, m.OrdinaryBlocks, m.Communities}
}

func topicTable(fit *sbm.Result) sheet.Table {
	var places [][2]int
	for block, words := range fit.Mixture.Telling {
		for rank := range words {
			places = append(places, [2]int{block, rank})
		}
	}
	return sheet.Table{Header: "block,rank,word", Rows: len(places), AppendRow: func(row []byte, i int) []byte {
		block, rank := places[i][0], places[i][1]
		row = nextInt(sheet.AppendInt(row, block), rank+1)
		return sheet.AppendText(append(row, ','), fit.Graph.Name(int(fit.Mixture.Telling[block][rank])))
	}}
}

func shareTable(fit *sbm.Result) sheet.Table {
	header, shares := "node,block,share,lower,upper,member", &fit.Memberships
	if fit.Graph.Bipartite() {
		header += ",side"
	}
	return sheet.Table{Header: header, Rows: len(shares.Blocks), AppendRow: func(row []byte, i int) []byte {
		node := sort.Search(len(fit.Block), func(node int) bool { return int(shares.Starts[node+1]) > i })
		row = nextInt(sheet.AppendText(row, fit.Graph.Name(node)), shares.Blocks[i])
		for _, x := range [...]float32{shares.Probabilities[i], fit.Mixture.Lower[i], fit.Mixture.Upper[i]} {
			row = sheet.AppendNumber(append(row, ','), float64(x), probabilityDigits)
		}
		row = nextInt(row, bulk.OneIf(fit.Mixture.Member(shares, node, i-int(shares.Starts[node]))))
		if fit.Graph.Bipartite() {
			row = nextInt(row, fit.Graph.Side(node))
		}
		return row
	}}
}

func codeMixture(c *codec.Coder, fit *sbm.Result) {
	if c.Whole(bulk.OneIf(fit.Mixture != nil)) == 0 {
		return
	}
	if fit.Mixture == nil {
		fit.Mixture = new(sbm.Mixture)
	}
	m := fit.Mixture
	codec.Array(c, &m.Lower)
	codec.Array(c, &m.Upper)
	codec.List(c, &m.Pairs, func(p *sbm.MixedPair) {
		c.Integer(&p.From)
		c.Integer(&p.To)
		c.Float(&p.Edges)
	})
	codec.List(c, &m.Telling, func(nodes *[]int32) { codec.Array(c, nodes) })
	if communities := c.Whole(bulk.OneIf(m.Communities)) == 1; communities != m.Communities { // saving must not write
		m.Communities = communities
	}
	c.Integer(&m.OrdinaryBlocks)
	c.Float(&m.Gain)
}

// validMixture needs the rest of the fit to be valid.
func validMixture(fit *sbm.Result) bool {
	m, shares := fit.Mixture, len(fit.Memberships.Blocks)
	if m == nil {
		return !fit.Options.Mixed
	}
	for node := range fit.Block {
		if _, parts := fit.Memberships.Of(node); slices.ContainsFunc(parts, func(x float32) bool { return !(x > 0 && x <= 1) }) {
			return false
		}
	}
	return fit.Blocks <= sbm.MaxMixedBlocks && int(slices.Max(fit.Memberships.Blocks)) == fit.Blocks-1 &&
		len(m.Lower) == shares && len(m.Upper) == shares && len(m.Telling) <= fit.Blocks &&
		!slices.ContainsFunc(m.Telling, func(nodes []int32) bool { return !labels(nodes, len(nodes), len(fit.Block)) }) &&
		!slices.ContainsFunc(m.Pairs, func(p sbm.MixedPair) bool {
			return max(p.From, p.To) >= fit.Blocks || !(p.Edges > 0 && p.Edges <= math.MaxUint32)
		})
}
