package report

import (
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/sbm"
)

// pairColumns lists the pairs of blocks. If there are too many, those with most edges come first.
type pairColumns struct {
	Parameters []string `json:"parameters"`
	// Keys holds from, to and edges.
	Keys integers `json:"keys"`
	// Estimates holds every parameter of as many pairs as there is room for.
	Estimates reals `json:"estimates"`
}

func (c *pairColumns) size() int { return pageBytes(c.Keys, c.Estimates) }

// rowsPerPair counts the parameters. Every pair has the same ones, in consecutive rows.
func rowsPerPair(rows []sbm.Pair) int {
	count := 1
	for count < len(rows) && rows[count].From == rows[0].From && rows[count].To == rows[0].To {
		count++
	}
	return count
}

func listPairs(rows []sbm.Pair, mostPairs, mostEstimates int) (c pairColumns) {
	if len(rows) == 0 {
		return c
	}
	each := rowsPerPair(rows)
	for _, row := range rows[:each] {
		c.Parameters = append(c.Parameters, clip(row.Parameter))
	}
	order := bulk.Indices(len(rows) / each)
	if len(rows) > mostEstimates {
		const surelyKept = 1 << 16 // spares the sort a counter for every edge of a huge pair
		order = largestFirst(len(order), func(pair int) int { return min(rows[pair*each].Edges, surelyKept) })
		order = order[:min(len(order), mostPairs)]
	}
	c.Keys, c.Estimates = make(integers, 0, 5*len(order)), make(reals, 0, 15*min(len(rows), mostEstimates)+8)
	for rank, pair := range order {
		own := rows[int(pair)*each:][:each]
		c.Keys.add(own[0].From, own[0].To, own[0].Edges)
		if rank < mostEstimates/each {
			for i := range own {
				c.Estimates.addEstimate(own[i].Estimate)
			}
		}
	}
	return c
}
