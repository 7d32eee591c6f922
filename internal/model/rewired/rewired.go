// Package rewired tests blocks against the graph rewired with its degrees kept.
//
// The degree-corrected description length can favour blocks in such a graph for two
// reasons. It spends code on loops and repeated edges, most where hubs meet, and
// blocks can win some of that back. And blocks can shorten the code for the degrees
// themselves, as by pairing high out-degrees with high in-degrees. Here both
// descriptions are given the degrees, and know what the graph never has.
package rewired

import (
	"cmp"
	"context"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/parallel"
)

// Beats reports whether a partition describes a graph of given degrees more briefly than a coarser
// one does. It may have a head start, in nats, from other data such as the edges' values.
// One with too many pairs of blocks and degrees to weigh is taken to.
func Beats(ctx context.Context, g *graph.Graph, m model.Model, fine, coarse model.Partition, headStart float64, pool *parallel.Pool) (bool, error) {
	var lengths [2]float64
	var failures [2]error
	pool.Run(len(lengths), func(_, i int) {
		p := [...]model.Partition{coarse, fine}[i]
		if lengths[i], failures[i] = model.MeasureGivenDegrees(g, m, p); failures[i] == nil {
			lengths[i] += labelsGivenDegrees(g, p)
		}
	})
	if err := cmp.Or(failures[:]...); err != nil {
		return false, err
	}
	lead := headStart + lengths[0] - lengths[1]
	// Knowing what the graph never has saves nats either way, so a wide lead needs no more work.
	if coarse.Count == model.FewestBlocks(g) && lead > mostSaving(g) {
		return true, nil
	}
	saving, weighed := Saving(ctx, g, coarse)
	if lead -= saving; weighed && lead <= 0 {
		saving, weighed = Saving(ctx, g, fine)
		lead += saving
	}
	return lead > 0 || !weighed, ctx.Err()
}

// Saving returns the nats that a description under some blocks saves by knowing that a graph has
// no loops or no repeats. It returns false if there are too many pairs of blocks and degrees to weigh.
func Saving(ctx context.Context, g *graph.Graph, p model.Partition) (float64, bool) {
	e := newEnsemble(g, p)
	if e == nil {
		return 0, false
	}
	return e.saving(ctx), true
}

// mostSaving is twice the loops and repeats that the undivided model would expect if no rate were high.
func mostSaving(g *graph.Graph) float64 {
	var out, in, both float64
	for node := range g.NodeCount() {
		sent, received := float64(len(g.Out(node))), float64(len(g.In(node)))
		out, in, both = out+sent*sent, in+received*received, both+sent*received
	}
	edges := float64(g.EdgeCount())
	return out*in/(edges*edges) + 2*both/edges
}

// labelsGivenDegrees is the length of a code for the blocks that knows each node's side,
// and its classes of degree too where they tell enough of its block to be worth it.
func labelsGivenDegrees(g *graph.Graph, p model.Partition) float64 {
	const classes = model.DegreeClasses
	byDegree := func(node int) int {
		return g.Side(node) + 2*(model.DegreeClass(len(g.Out(node)))+classes*model.DegreeClass(len(g.In(node))))
	}
	return min(labelsGiven(g, p, g.Side), labelsGiven(g, p, byDegree))
}

// labelsGiven states each block's number of nodes in each class, and then which they are.
// A class's lowest bit is its side.
func labelsGiven(g *graph.Graph, p model.Partition, classOf func(node int) int) (nats float64) {
	var sideBlocks [2]int
	seen := make([]bool, p.Count)
	for node, block := range p.Blocks {
		if !seen[block] {
			seen[block] = true
			sideBlocks[g.Side(node)]++
		}
	}
	// That is the chance of the labels in turn, under a uniform prior on each class's shares.
	var ends [2 * model.DegreeClasses * model.DegreeClasses]int32 // of each class's row of members
	var members []int32
	for node, block := range p.Blocks {
		class := classOf(node)
		if ends[class] == 0 {
			members = append(members, make([]int32, p.Count+1)...)
			ends[class] = int32(len(members))
		}
		inBlock, inAll := &members[ends[class]-2-block], &members[ends[class]-1]
		nats += entropy.Log(int(*inAll)+sideBlocks[class&1]) - entropy.Log(int(*inBlock)+1)
		*inBlock++
		*inAll++
	}
	return nats
}
