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
}

// newDivision matches groups of a chain's blocks, given their overlaps with the reported groups.
func newDivision(labels, groupOf []int32, overlaps counts.Overlaps) division {
	partner, closest := overlaps.Match(leastOverlap)
	return division{labels, bulk.Pick(bulk.Runner{}, partner, groupOf), bulk.Pick(bulk.Runner{}, closest, groupOf)}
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
	// within holds the probabilities within the reported division, and groupOf each block's group.
	within  *model.Memberships
	groupOf []int32
	pinned  []bool
	graph   *graph.Graph
	// onSide lists the groups that a node of each side can be in.
	onSide    [2][]int32
	divisions []division
	// stability is each group's overlap with its partners, as a share of the nodes in either.
	stability []float64
}

// compare takes the overlaps of each other chain's blocks with the reported ones, and its groups of them.
func (e *Estimated) compare(groupOf []int32, overlaps []counts.Overlaps, others [][]int32) *comparison {
	c, groups := &comparison{within: &e.Memberships, groupOf: groupOf, pinned: e.Pinned, graph: e.Graph}, int(slices.Max(groupOf))+1
	if len(others) == 0 {
		return c
	}
	own, either := c.within.Likeliest(), make([]float64, groups)
	bulk.Relabel(own, groupOf)
	c.stability = make([]float64, groups)
	firstSide, used := e.Graph.SideCounts()[0], make([]bool, groups)
	for side, nodes := range [][]int32{own[:firstSide], own[firstSide:]} {
		clear(used)
		for _, group := range nodes {
			if !used[group] {
				used[group], c.onSide[side] = true, append(c.onSide[side], group)
			}
		}
	}
	for i, theirGroups := range others {
		d := newDivision(e.Others[i].Blocks, theirGroups, overlaps[i].Grouped(theirGroups, groupOf))
		c.divisions = append(c.divisions, d)
		for node, group := range own {
			either[group]++
			if theirs := d.partner[d.labels[node]]; theirs == group || !c.disputes(node, theirs) {
				c.stability[group]++
			} else if theirs >= 0 {
				either[theirs]++
			}
		}
	}
	for group, nodes := range either {
		c.stability[group] /= max(nodes, 1)
	}
	return c
}

// disputes reports whether putting a node in a group, or in none for -1, goes against the reported division.
func (c *comparison) disputes(node int, group int32) bool {
	blocks, probabilities := c.within.Of(node)
	sum := float32(0)
	for i, block := range blocks {
		sum += probabilities[i] * float32(bulk.OneIf(c.groupOf[block] == group))
	}
	return sum < plausible && c.groupOf[blocks[0]] != group && !c.isPinned(node)
}

// probabilities appends a node's groups and their probabilities over all divisions.
// The weight that no group can claim is spread evenly over all, and listed where they are few.
func (c *comparison) probabilities(node int, groups []uint16, probabilities []float32) ([]uint16, []float32) {
	first, total := len(groups), ownWeight+float32(len(c.divisions))
	add := func(group int32, weight float32) {
		at := first + slices.Index(groups[first:], uint16(group))
		if at < first {
			at, groups, probabilities = len(groups), append(groups, uint16(group)), append(probabilities, 0)
		}
		probabilities[at] = min(1, probabilities[at]+weight/total)
	}
	blocks, within := c.within.Of(node)
	own, weight, unclaimed := c.groupOf[blocks[0]], float32(ownWeight), float32(0)
	if c.stability != nil && c.stability[own] < undisputed && !c.isPinned(node) {
		weight *= float32(max(c.stability[own], plausible)) // so that every node keeps a group
		unclaimed = ownWeight - weight
	}
	for _, d := range c.divisions {
		switch theirs := d.partner[d.labels[node]]; {
		case theirs == own || !c.disputes(node, theirs):
			weight++
		case theirs >= 0:
			add(theirs, 1)
		default:
			unclaimed++
		}
	}
	for i, block := range blocks {
		add(c.groupOf[block], within[i]*weight)
	}
	if all := c.onSide[c.graph.Side(node)]; unclaimed > 0 && len(all) <= model.MaxMemberships {
		for _, group := range all {
			add(group, unclaimed/float32(len(all)))
		}
	}
	return groups, probabilities
}

func (c *comparison) isPinned(node int) bool { return c.pinned != nil && c.pinned[node] }

// redrawn returns a draw of the reported blocks as it would be in another division.
func (c *comparison) redrawn(draw []uint16, d division) []uint16 {
	draw = slices.Clone(draw)
	for node, label := range d.labels {
		theirs := d.partner[label]
		if theirs < 0 {
			theirs = d.closest[label]
		}
		if c.disputes(node, theirs) {
			draw[node] = uint16(theirs)
		}
	}
	return draw
}
