package model

import (
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model/counts"
)

// Prices stands in for the upper levels of a hierarchy while one level is
// searched. It charges each edge, and each block, what one more would add to
// the levels above as they are now. Their cost is concave in the edge counts,
// so a move that pays under these prices pays under the hierarchy too.
type Prices struct {
	above  *State    // the groups, with this level's blocks as its nodes
	prices []float32 // edgePrice for all pairs, where that is affordable
	// groupCosts holds how each group's cost goes with its number of blocks, others held still.
	groupCosts [][]float64
}

func newPrices(above *State) *Prices {
	c := &Prices{above: above}
	groups := c.groups()
	if columns := groups << above.DirectionBits; groups*columns <= counts.DenseCells {
		prices := make([]float32, groups*columns)
		for i := range prices {
			prices[i] = c.marginalPrice(int32(i/columns), int32(i%columns))
		}
		c.prices = prices
	}
	for group, b := range above.Blocks {
		costs := make([]float64, 2*b.Size+2)
		for children := len(costs) - 1; children >= 0; children-- {
			costs[children] = uniformTerm{baseTerm{above}}.growthCost(int32(group), int32(max(children, 1))-b.Size) + c.placingCost(int(b.Size), children)
		}
		c.groupCosts = append(c.groupCosts, costs)
	}
	return c
}

func (c *Prices) groups() int { return len(c.above.Blocks) }

// edgePrice is the cost of an edge in one cell of the groups' pair table.
func (c *Prices) edgePrice(group, column int32) float64 {
	if c.prices != nil {
		return float64(c.prices[int(group)*c.groups()<<c.above.DirectionBits+int(column)])
	}
	return float64(c.marginalPrice(group, column))
}

// priceRow holds a group's edgePrice by column. It needs the prices.
func (c *Prices) priceRow(group int32) []float32 {
	columns := c.groups() << c.above.DirectionBits
	return c.prices[int(group)*columns:][:columns]
}

func (c *Prices) marginalPrice(group, column int32) float32 {
	up := c.above
	from, to, edges := &up.Blocks[group], &up.Blocks[up.BlockOf(column)], up.Rows[group].Count(column)
	if from == to {
		edges = up.Inner(group)
	}
	price := entropy.Log(up.nodePairs(group, up.BlockOf(column))+edges) - entropy.Log(edges+1)
	if up.Above != nil {
		price += up.Above.edgePrice(from.Parent, up.Column(to.Parent, up.DirectionOf(column)))
	}
	return float32(price)
}

func (c *Prices) groupCost(group, children int32) float64 {
	costs := c.groupCosts[group]
	last := min(int(children), len(costs)-1)
	if last == int(children) {
		return costs[last]
	}
	return costs[last] + float64(int(children)-last)*(costs[last]-costs[last-1])
}

// placingCost is the partition's part if a group went from one number of blocks to another.
func (c *Prices) placingCost(now, children int) float64 {
	blocks := max(c.above.NodeCount+children-now, c.groups())
	return sizesCost(blocks, c.groups()) - entropy.LogFactorial(children)
}
