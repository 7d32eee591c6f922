package chains

import (
	"cmp"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm/internal/estimator"
)

// Estimated is the reported division with the estimator's run on it, and the other chains' partitions.
type Estimated struct {
	Graph *graph.Graph
	Model model.Model
	Found *membership.Found
	*estimator.Run
	// Faint says that the estimator began from other blocks than those found.
	Faint  bool
	Others []model.Partition
	Pinned []bool
	// KeepEmpty lets a block be no node's likeliest.
	KeepEmpty bool
	// Claims counts each block's claims to a number, given each node's block.
	Claims func(blockOf []int32, blocks int) counts.Overlaps

	// ladders holds that of the estimator's start, and then those of the Others.
	ladders [][]Level
}

// Pooled holds what all chains say of the reported blocks, in their final numbering.
type Pooled struct {
	Memberships model.Memberships
	// Block holds each node's most probable block.
	Block []int32
	// Partition is the shortest description, numbered to match Block.
	Partition model.Partition
	Draws     [][]uint16
	// Stability is nil without other chains, and Agreement is then 1.
	Stability []float64
	Agreement float64
	Posterior model.Posterior

	from *Estimated
	// number holds the final number of each of the estimator's blocks.
	number []int32
	// within holds each node's likeliest block within the reported division, and overlaps those of each other chain's blocks with these.
	within   []int32
	overlaps []counts.Overlaps
}

// Pool weighs the other chains, and uses the run up.
func (e *Estimated) Pool(threads *parallel.Pool) *Pooled {
	blocks := e.Theta.Blocks
	p := &Pooled{from: e, Draws: e.Draws, Agreement: 1, within: e.Memberships.Likeliest(), overlaps: make([]counts.Overlaps, len(e.Others))}
	ungrouped := make([][]int32, len(e.Others))
	threads.Run(len(e.Others), func(_, i int) {
		other := e.Others[i]
		p.overlaps[i], ungrouped[i] = counts.AddNodes(counts.NewOverlaps(other.Count, blocks), other.Blocks, p.within), bulk.Indices(other.Count)
	})
	c := p.compare(bulk.Indices(blocks), ungrouped)
	p.Memberships = model.CollectMemberships(e.Graph.NodeCount(), threads, c.probabilities)
	if !e.KeepEmpty {
		fillEmptyBlocks(&p.Memberships, e.Draws[0], p.within, blocks)
	}
	p.Block = p.Memberships.Likeliest()
	redrawn := p.weighDivisions(c, threads)

	number, _ := e.Claims(p.Block, blocks).Match(0)
	counts.FillFree(number, largestFirst(p.Block, blocks))
	bulk.Relabel(p.Block, number)
	bulk.Relabel(p.within, number)
	for _, labels := range slices.Concat(p.Draws, [][]uint16{p.Memberships.Blocks, e.Memberships.Blocks}, redrawn) {
		bulk.Relabel(labels, number)
	}
	p.Stability = slices.Clone(c.stability)
	for block, stability := range c.stability {
		p.Stability[number[block]] = stability
	}
	for i, o := range p.overlaps {
		p.overlaps[i] = o.Grouped(ungrouped[i], number)
	}
	p.number = number
	p.setPartition(number)
	p.setPosterior(number, redrawn, threads)
	return p
}

// fillEmptyBlocks gives a block that is no node's likeliest back the nodes that
// it has within the reported division, or else in a draw.
func fillEmptyBlocks(m *model.Memberships, draw []uint16, within []int32, blocks int) {
	restored := make([]bool, blocks)
	for _, owners := range [][]int32{within, bulk.Converted[int32](draw)} {
		for clear(restored); ; {
			used, more := make([]bool, blocks), false
			for _, block := range m.Likeliest() {
				used[block] = true
			}
			for block := range used {
				if !used[block] && !restored[block] {
					restored[block], more = true, true
				}
			}
			if !more {
				break
			}
			for node, block := range owners {
				if restored[block] {
					m.Promote(node, uint16(block))
				}
			}
		}
	}
}

// weighDivisions sets the Agreement, and turns some draws into those of other
// divisions. Unless all blocks are undisputed, it returns the first draw, and that draw in each division.
func (p *Pooled) weighDivisions(c *comparison, threads *parallel.Pool) (redrawn [][]uint16) {
	if len(c.divisions) == 0 {
		return nil
	}
	p.Agreement = 0
	for _, d := range c.divisions {
		p.Agreement += d.agreement(p.Block) / float64(len(c.divisions))
	}
	if slices.Min(c.stability) >= undisputed {
		return nil
	}
	redrawn = make([][]uint16, len(c.divisions))
	threads.Run(len(redrawn), func(_, i int) { redrawn[i] = c.redrawn(p.Draws[0], c.divisions[i]) })
	threads.Run(len(p.Draws), func(_, i int) {
		if turn := i % (1 + len(c.divisions)); turn > 0 {
			p.Draws[i] = c.redrawn(p.Draws[i], c.divisions[turn-1])
		}
	})
	return append([][]uint16{slices.Clone(p.Draws[0])}, redrawn...)
}

// matchOrJoin gives each block a good partner if one is left, and else the block that it overlaps most.
func matchOrJoin(o counts.Overlaps) []int32 {
	partner, closest := o.Match(leastOverlap)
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
func (p *Pooled) setPartition(number []int32) {
	found := p.from.Found
	own := make([]int32, p.from.Theta.Blocks) // the found block behind each block of the result
	if p.from.Faint {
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

// setPosterior puts the estimate, the sweeps and the divisions' totals in the final numbering.
func (p *Pooled) setPosterior(number []int32, redrawn [][]uint16, threads *parallel.Pool) {
	e, blocks := p.from, len(number)
	listed := model.ListPairs(e.Graph, p.Block, p.Draws[0], blocks, threads)
	index, pairs := model.TotalsIndex(e.Graph, listed, blocks), []int(nil)
	for _, pair := range e.Pairs {
		pairs = append(pairs, index.AddPair(counts.BlockPair{From: number[pair.From], To: number[pair.To], Layer: pair.Layer}))
	}
	all := append([]counts.Totals{e.Theta}, e.Totals...)
	threads.Run(len(all), func(_, i int) { all[i] = all[i].Renamed(number, pairs, len(index.Pairs)) })
	p.Posterior = model.Posterior{
		Theta: all[0], Sweeps: all[1:], Independent: float64(len(e.Totals)) / e.Correlation, Observed: listed, Index: index, Likeliest: p.Block, Draw: p.Draws[0],
		Divisions: model.CountDraws(e.Graph, e.Model, redrawn, blocks, index, threads),
	}
	e.Totals = nil
}
