// Package chains joins independent searches and estimates of one graph into one result.
package chains

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm/internal/estimator"
)

// Chain is one start, searched and estimated. It is plain data.
type Chain struct {
	*estimator.Run
	Found *membership.Found
	// Faint says that the estimator began from other blocks than those found.
	Faint bool
}

// Blocks is the number of blocks that the estimator had.
func (c *Chain) Blocks() int { return c.Theta.Blocks }

// Pooled holds what some chains say together, on the blocks of the first.
type Pooled struct {
	Memberships model.Memberships
	// Block holds each node's most probable block.
	Block []int32
	// Partition is the first chain's shortest description, numbered to match Block.
	Partition model.Partition
	Draws     [][]uint16
	// Agreement is the mean share of nodes on which a chain agrees with Block.
	Agreement float64
	Posterior model.Posterior
}

// Pool pools chains, and uses them up. Claims counts each block's
// claims to a number, given each node's block.
func Pool(g *graph.Graph, chains []*Chain, claims func(blockOf []int32, blocks int) counts.Overlaps, threads *parallel.Pool) *Pooled {
	p, blocks := new(Pooled), chains[0].Blocks()
	renames := p.poolMemberships(chains)
	number, _ := claims(p.Block, blocks).Match(0)
	counts.FillFree(number, largestFirst(p.Block, blocks))
	bulk.Relabel(p.Block, number)
	bulk.Relabel(p.Memberships.Blocks, number)
	for i, c := range chains {
		bulk.Relabel(renames[i], number)
		for _, draw := range c.Draws {
			bulk.Relabel(draw, renames[i])
			p.Draws = append(p.Draws, draw)
		}
	}
	p.setPartition(chains[0], number)
	p.poolTotals(g, chains, renames, threads)
	return p
}

// poolMemberships sets Memberships, Block and Agreement. It returns, for each
// chain, the block of the first chain that each of its blocks stands for.
func (p *Pooled) poolMemberships(chains []*Chain) (renames [][]int32) {
	p.Memberships, p.Agreement = chains[0].Memberships, 1
	p.Block = p.Memberships.Likeliest()
	renames = append(renames, bulk.Indices(chains[0].Blocks()))
	if len(chains) == 1 {
		return renames
	}
	for _, c := range chains[1:] {
		// The last draw speaks for a block that is no node's likeliest.
		o := counts.AddNodes(counts.NewOverlaps(c.Blocks(), chains[0].Blocks()), c.Memberships.Likeliest(), p.Block)
		renames = append(renames, matchOrJoin(counts.AddNodes(o, c.Draws[len(c.Draws)-1], p.Block)))
	}
	p.Memberships = model.CollectMemberships(len(p.Block), func(node int, blocks []uint16, probabilities []float32) ([]uint16, []float32) {
		first := len(blocks)
		for i, c := range chains {
			own, weights := c.Memberships.Of(node)
			for j, block := range own {
				block = uint16(renames[i][block])
				at := first + slices.Index(blocks[first:], block)
				if at < first {
					at, blocks, probabilities = len(blocks), append(blocks, block), append(probabilities, 0)
				}
				probabilities[at] = min(1, probabilities[at]+weights[j]/float32(len(chains)))
			}
		}
		return blocks, probabilities
	})
	p.Block = p.Memberships.Likeliest()
	agreeing := 0
	for i, c := range chains {
		for node, block := range c.Memberships.Likeliest() {
			agreeing += bulk.OneIf(renames[i][block] == p.Block[node])
		}
	}
	p.Agreement = float64(agreeing) / float64(len(chains)*len(p.Block))
	return renames
}

// matchOrJoin gives each block a good partner if one is left, and else the block that it overlaps most.
func matchOrJoin(o counts.Overlaps) []int32 {
	partner, closest := o.Match(0.5)
	for block, other := range partner {
		if other < 0 {
			partner[block] = closest[block]
		}
	}
	return partner
}

// largestFirst lists blocks by falling size, and equal ones by their first node.
func largestFirst(blockOf []int32, blocks int) []int32 {
	sizes, firstNode := make([]int, blocks), make([]int, blocks)
	for node, block := range slices.Backward(blockOf) {
		sizes[block]++
		firstNode[block] = node
	}
	order := bulk.Indices(blocks)
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(sizes[b]-sizes[a], firstNode[a]-firstNode[b], int(a-b)) })
	return order
}

// setPartition numbers the shortest description's blocks and hierarchy to match Block.
func (p *Pooled) setPartition(best *Chain, number []int32) {
	found := best.Found
	own := make([]int32, best.Blocks()) // the found block behind each block of the result
	if best.Faint {
		own = matchOrJoin(counts.AddNodes(counts.NewOverlaps(len(own), found.Count), p.Draws[0], found.Blocks))
		number, _ = counts.AddNodes(counts.NewOverlaps(found.Count, len(own)), found.Blocks, p.Block).Match(0)
		counts.FillFree(number, bulk.Indices(found.Count))
	}
	for block, to := range number {
		own[to] = int32(block)
	}
	p.Partition = model.Partition{Blocks: found.Blocks, Count: found.Count}
	bulk.Relabel(p.Partition.Blocks, number)
	for _, parents := range found.Parents {
		bulk.Relabel(own, parents)
		p.Partition.Parents, own = append(p.Partition.Parents, own), bulk.Renumber(own)
	}
}

// poolTotals puts every chain's estimate and sweeps in the result's numbering.
func (p *Pooled) poolTotals(g *graph.Graph, chains []*Chain, renames [][]int32, threads *parallel.Pool) {
	blocks := chains[0].Blocks()
	listed, numbers := model.ListPairs(g, p.Block, p.Draws[0], blocks, threads), make([][]int, len(chains))
	for i, c := range chains {
		for _, pair := range c.Pairs {
			numbers[i] = append(numbers[i], listed.Add(renames[i][pair.From], renames[i][pair.To]))
		}
	}
	p.Posterior = model.Posterior{Theta: chains[0].Theta.Empty(blocks, len(listed.Pairs)), Observed: listed, Draw: p.Draws[0]}
	for i, c := range chains {
		threads.Run(len(c.Totals), func(_, sweep int) {
			renamed := c.Theta.Empty(blocks, len(listed.Pairs))
			renamed.AddRenamed(c.Totals[sweep], renames[i], numbers[i])
			c.Totals[sweep] = renamed
		})
		p.Posterior.Theta.AddRenamed(c.Theta, renames[i], numbers[i])
		p.Posterior.Sweeps = append(p.Posterior.Sweeps, c.Totals...)
		p.Posterior.Independent += float64(len(c.Totals)) / c.Correlation
	}
	floats.Scale(1/float64(len(chains)), p.Posterior.Theta.Numbers)
}
