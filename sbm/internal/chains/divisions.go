package chains

import (
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
)

const (
	// plausible is the probability, within the reported division, from which a
	// chain that puts a node in a group shows only the doubt that the sampler knows of.
	plausible = 0.05
	// ownWeight is the weight, in chains, of the reported division at full stability. It was
	// made from the chains and flatters them, so it counts only as far as they bear its groups out.
	ownWeight = 1.5
	// undisputed is the stability from which a group's few disputed nodes say nothing of the rest.
	undisputed = 0.99
	// leastOverlap is the share of its largest overlap that a block must have with its partner.
	leastOverlap = 0.5
)

// division is a chain's partition, with its blocks matched to the reported ones.
type division struct {
	labels []int32
	// partner matches blocks one to one, and is -1 for a block that is left over.
	// closest holds the reported block that each overlaps most.
	partner, closest []int32
	// disputed marks the nodes whose partner goes against the reported division, once a comparison has set it.
	disputed []bool
}

// newDivision matches groups of a chain's blocks, given their overlaps with the reported groups.
func newDivision(labels, groupOf []int32, overlaps counts.Overlaps) division {
	partner, closest := overlaps.Match(leastOverlap)
	return division{labels: labels, partner: bulk.Pick(bulk.Runner{}, partner, groupOf), closest: bulk.Pick(bulk.Runner{}, closest, groupOf)}
}

// agreement is the share of nodes that the division has in the partner of their block.
func (d division) agreement(reported []int32) float64 {
	same := 0
	for node, label := range d.labels {
		same += bulk.OneIf(d.partner[label] == reported[node])
	}
	return float64(same) / float64(len(reported))
}

// comparison sets other divisions beside the reported one, at one level: that of its blocks, or of groups of them.
type comparison struct {
	// within holds the probabilities within the reported division, groupOf each block's group, and own that of each node's likeliest.
	within       *model.Memberships
	groupOf, own []int32
	pinned       []bool
	graph        *graph.Graph
	// onSide lists the groups that a node of each side can be in.
	onSide    [2][]int32
	divisions []division
	// stability is each group's overlap with its partners, as a share of the nodes in either.
	stability []float64
}

// compare takes the group of each reported block, and those of each other chain's blocks.
func (p *Pooled) compare(groupOf []int32, others [][]int32) *comparison {
	e, own, groups := p.from, bulk.Pick(bulk.Runner{}, groupOf, p.within), int(slices.Max(groupOf))+1
	c := &comparison{within: &e.Memberships, groupOf: groupOf, own: own, pinned: e.Pinned, graph: e.Graph}
	if len(others) == 0 {
		return c
	}
	sizes, lost, gained := make([]int, groups), make([]int, groups), make([]int, groups)
	c.stability = make([]float64, groups)
	firstSide, used := e.Graph.SideCounts()[0], make([]bool, groups)
	for side, nodes := range [][]int32{own[:firstSide], own[firstSide:]} {
		clear(used)
		for _, group := range nodes {
			if sizes[group]++; !used[group] {
				used[group], c.onSide[side] = true, append(c.onSide[side], group)
			}
		}
	}
	for i, theirGroups := range others {
		d := newDivision(e.Others[i].Blocks, theirGroups, p.overlaps[i].Grouped(theirGroups, groupOf))
		d.disputed = make([]bool, len(own))
		c.divisions = append(c.divisions, d)
		for node, group := range own {
			if theirs := d.partner[d.labels[node]]; theirs != group && c.disputes(node, theirs) {
				d.disputed[node] = true
				lost[group]++
				gained[max(theirs, 0)] += bulk.OneIf(theirs >= 0)
			}
		}
	}
	for group, size := range sizes {
		nodes := size * len(others)
		c.stability[group] = float64(nodes-lost[group]) / float64(max(nodes+gained[group], 1))
	}
	return c
}

// share returns a node's probability of a group within the reported division.
func (c *comparison) share(node int, group int32) (sum float32) {
	blocks, probabilities := c.within.Of(node)
	for i, block := range blocks {
		sum += probabilities[i] * float32(bulk.OneIf(c.groupOf[block] == group))
	}
	return sum
}

// disputes reports whether putting a node in a group, or in none for -1, goes against the reported division.
func (c *comparison) disputes(node int, group int32) bool {
	return c.own[node] != group && c.share(node, group) < plausible && !c.isPinned(node)
}

// vote shares out a node's weight, which is in chains. It gives each group what it has from the chains that dispute
// the node, and returns the weight of the reported division. What no group can claim is spread evenly over all, where they are few.
func (c *comparison) vote(node int, give func(group int32, weight float32)) (reported float32) {
	own, unclaimed := c.own[node], float32(0)
	if reported = ownWeight; c.stability != nil && c.stability[own] < undisputed && !c.isPinned(node) {
		reported *= float32(max(c.stability[own], plausible)) // so that every node keeps a group
		unclaimed = ownWeight - reported
	}
	for i := range c.divisions {
		if d := &c.divisions[i]; !d.disputed[node] {
			reported++
		} else if theirs := d.partner[d.labels[node]]; theirs >= 0 {
			give(theirs, 1)
		} else {
			unclaimed++
		}
	}
	if all := c.onSide[c.graph.Side(node)]; len(all) <= model.MaxMemberships && unclaimed > 0 {
		for _, group := range all {
			give(group, unclaimed/float32(len(all)))
		}
	}
	return reported
}

func (c *comparison) totalWeight() float32 { return ownWeight + float32(len(c.divisions)) }

// probability returns a node's probability of a group over all divisions.
func (c *comparison) probability(node int, group int32) float32 {
	given := float32(0)
	reported := c.vote(node, func(to int32, weight float32) { given += weight * float32(bulk.OneIf(to == group)) })
	return min(1, (given+reported*c.share(node, group))/c.totalWeight())
}

// probabilities appends a node's groups and their probabilities over all divisions.
func (c *comparison) probabilities(node int, groups []uint16, probabilities []float32) ([]uint16, []float32) {
	first := len(groups)
	give := func(group int32, weight float32) {
		at := first + slices.Index(groups[first:], uint16(group))
		if at < first {
			at, groups, probabilities = len(groups), append(groups, uint16(group)), append(probabilities, 0)
		}
		probabilities[at] = min(1, probabilities[at]+weight/c.totalWeight())
	}
	reported := c.vote(node, give)
	blocks, within := c.within.Of(node)
	for i, block := range blocks {
		give(c.groupOf[block], within[i]*reported)
	}
	return groups, probabilities
}

func (c *comparison) isPinned(node int) bool { return c.pinned != nil && c.pinned[node] }

// redrawn returns a draw of the reported blocks as it would be in another division.
func (c *comparison) redrawn(draw []uint16, d division) []uint16 {
	draw = slices.Clone(draw)
	for node, label := range d.labels {
		if !d.disputed[node] {
			continue
		}
		if theirs := d.partner[label]; theirs >= 0 {
			draw[node] = uint16(theirs)
		} else if c.disputes(node, d.closest[label]) {
			draw[node] = uint16(d.closest[label])
		}
	}
	return draw
}
