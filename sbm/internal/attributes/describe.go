package attributes

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
)

// An attribute with more than allLevels levels is described by each block's typicalLevels most typical.
const allLevels, typicalLevels = 50, 20

// Mean is the Value of a Share that describes numbers.
const Mean = "mean"

// Share describes a block by one value of an attribute.
type Share struct {
	Block     int
	Attribute string
	// Value is a category or a feature, whose share of the block's observations is estimated, or else Mean.
	Value string
	model.Estimate
}

// Describe estimates each block's shares from draws of the nodes' blocks. By
// Rubin's rule, the variance between the draws is added to that within one.
func (s Set) Describe(draws [][]uint16, blocks int) (all []Share) {
	members := make([]bulk.Groups, len(draws))
	for i, draw := range draws {
		members[i] = bulk.GroupByLabel(draw, blocks, nil)
	}
	for _, c := range s {
		overall, _ := c.attribute().Shares()
		for block := range blocks {
			var versions [][]int32
			for _, byBlock := range members {
				versions = append(versions, byBlock.Members(int32(block)))
			}
			for _, share := range c.describe(versions, overall) {
				share.Block, share.Attribute = block, c.Name
				all = append(all, share)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Share) int { return a.Block - b.Block })
	return all
}

// describe takes one block's members in each draw.
func (c *Column) describe(versions [][]int32, overall []float64) (shares []Share) {
	if c.Kind == Number {
		return c.describeNumbers(versions)
	}
	sums, squares, observed, draws := make([]float64, c.Keys), make([]float64, c.Keys), 0.0, 0.0
	held, scatter := make([]float64, c.Keys), make([]float64, c.Keys)
	for _, members := range versions {
		total := 0.0
		clear(held)
		for _, node := range members {
			for _, own := range c.TraitsOf(node) {
				held[own.Key], total = held[own.Key]+float64(own.Count), total+float64(own.Count)
			}
		}
		if total == 0 {
			continue
		}
		observed, draws = observed+total, draws+1
		for level, count := range held {
			held[level] = count / total
			sums[level], squares[level] = sums[level]+held[level], squares[level]+held[level]*held[level]
		}
		c.addScatter(scatter, members, held)
	}
	if draws == 0 {
		return nil
	}
	for _, level := range listedLevels(sums, overall, draws) {
		share, trials := sums[level]/draws, observed/draws
		between := max(0, squares[level]-draws*share*share) / max(draws-1, 1) * (1 + 1/draws)
		spread := max(share*(1-share), 1e-12)
		e := model.ProportionEstimate(share*trials, trials, max(1, scatter[level]/observed/spread)+between*trials/spread)
		e.Value, e.Lower, e.Upper = share, min(e.Lower, share), max(e.Upper, share)
		shares = append(shares, Share{Value: c.levels[level], Estimate: e})
	}
	return shares
}

// addScatter adds the squared gaps between the members' counts and those that some
// shares expect. They pass the binomial variance where a node's words come in bursts.
func (c *Column) addScatter(scatter []float64, members []int32, shares []float64) {
	squaredSizes := 0.0
	for _, node := range members {
		size := observations(c.TraitsOf(node))
		for _, own := range c.TraitsOf(node) {
			scatter[own.Key] += float64(own.Count) * (float64(own.Count) - 2*size*shares[own.Key])
		}
		squaredSizes += size * size
	}
	for level, share := range shares {
		scatter[level] += share * share * squaredSizes
	}
}

// listedLevels returns all of a few levels, and of many those that add most to the block's divergence from all nodes.
func listedLevels(sums, overall []float64, draws float64) []int32 {
	levels := bulk.Indices(len(sums))
	if len(levels) <= allLevels {
		return levels
	}
	levels = slices.DeleteFunc(levels, func(level int32) bool { return sums[level] == 0 })
	merits := make([]float64, len(sums))
	for _, level := range levels {
		merits[level] = sums[level] * math.Log(sums[level]/draws/overall[level])
	}
	slices.SortStableFunc(levels, func(a, b int32) int { return cmp.Compare(merits[b], merits[a]) })
	return levels[:min(len(levels), typicalLevels)]
}

// describeNumbers gives the mean with Student's interval, unless the block has fewer than two numbers.
func (c *Column) describeNumbers(versions [][]int32) []Share {
	var means, variances, sizes []float64
	for _, members := range versions {
		if numbers := slices.DeleteFunc(bulk.Pick(bulk.Runner{}, c.numbers, members), math.IsNaN); len(numbers) > 1 {
			mean, variance := stat.MeanVariance(numbers, nil)
			means, variances, sizes = append(means, mean), append(variances, variance/float64(len(numbers))), append(sizes, float64(len(numbers)))
		}
	}
	if len(means) == 0 {
		return nil
	}
	mean, between := stat.PopMeanVariance(means, nil)
	draws := float64(len(means))
	se := math.Sqrt(stat.Mean(variances, nil) + between*(draws+1)/max(draws-1, 1))
	half := se * distuv.StudentsT{Sigma: 1, Nu: stat.Mean(sizes, nil) - 1}.Quantile(0.975)
	return []Share{{Value: Mean, Estimate: model.Estimate{Value: mean, SE: se, Lower: mean - half, Upper: mean + half}}}
}
