package membership

import "github.com/netfit/netfit/internal/entropy"

// ceiling stands in for the upper levels of a hierarchy while one level is
// searched. It charges each edge, and each block, what one more would add to
// the levels above as they are now. Their cost is concave in the edge counts,
// so a move that pays under these prices pays under the hierarchy too.
type ceiling struct {
	above  *state    // the groups, with this level's blocks as its nodes
	prices []float32 // edgePrice for all pairs, where that is affordable
	// groupCosts holds each group's cost by its number of blocks, others held still.
	groupCosts [][]float64
}

func newCeiling(above *state) *ceiling {
	c := &ceiling{above: above}
	groups := c.groups()
	if columns := groups << above.shift; groups*columns <= denseCells {
		prices := make([]float32, groups*columns)
		for i := range prices {
			prices[i] = c.marginalPrice(int32(i/columns), int32(i%columns))
		}
		c.prices = prices
	}
	for group, b := range above.blocks {
		costs := make([]float64, 2*b.size+2)
		for children := len(costs) - 1; children >= 0; children-- {
			costs[children] = c.resizedCost(int32(group), max(children, 1)) + c.placingCost(int(b.size), children)
		}
		c.groupCosts = append(c.groupCosts, costs)
	}
	return c
}

func (c *ceiling) groups() int { return len(c.above.blocks) }

// edgePrice is the cost of an edge in one cell of the groups' pair table.
func (c *ceiling) edgePrice(group, column int32) float64 {
	if c.prices != nil {
		return float64(c.prices[int(group)*c.groups()<<c.above.shift+int(column)])
	}
	return float64(c.marginalPrice(group, column))
}

// priceRow holds a group's edgePrice by column. It needs the prices.
func (c *ceiling) priceRow(group int32) []float32 {
	columns := c.groups() << c.above.shift
	return c.prices[int(group)*columns:][:columns]
}

func (c *ceiling) marginalPrice(group, column int32) float32 {
	up := c.above
	from, to := &up.blocks[group], &up.blocks[up.blockOf(column)]
	cells, edges := int(from.size)*int(to.size), up.rows[group].count(column)
	if from == to {
		cells, edges = up.pairsAmong(int(from.size)), up.inner(group)
	}
	price := entropy.Log(cells+edges) - entropy.Log(edges+1)
	if up.ceiling != nil {
		price += up.ceiling.edgePrice(from.parent, up.column(to.parent, up.directionOf(column)))
	}
	return float32(price)
}

func (c *ceiling) groupCost(group, children int32) float64 {
	costs := c.groupCosts[group]
	last := min(int(children), len(costs)-1)
	if last == int(children) {
		return costs[last]
	}
	return costs[last] + float64(int(children)-last)*(costs[last]-costs[last-1])
}

// resizedCost is the cost of a group's pair counts if it had so many blocks.
func (c *ceiling) resizedCost(group int32, children int) float64 {
	up := c.above
	return up.innerCost(children, up.inner(group)) + up.uniformRowChange(group, group, int32(children)-up.blocks[group].size, nil)
}

// placingCost is the partition's part if a group went from one number of blocks to another.
func (c *ceiling) placingCost(now, children int) float64 {
	blocks := max(c.above.nodes+children-now, c.groups())
	return sizesCost(blocks, c.groups()) - entropy.LogFactorial(children)
}
