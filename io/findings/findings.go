// Package findings holds the wording that the command's summary and the report share.
package findings

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/sbm"
)

// SureProbability is the probability from which a node's block is called sure.
const SureProbability = 0.9

// Headline says what a fit has, without a full stop, as in "Found 3 blocks of 8 to 20 nodes".
func Headline(fit *sbm.Result) string {
	blocks := prose.Count(fit.Blocks, "block") + " of " + sizeRange(fit.Sizes())
	switch o := fit.Options; {
	case fit.CutShort:
		return "The time limit cut the fit short, at " + blocks
	case fit.Pinned > 0:
		return fmt.Sprintf("Fitted %s around %s", blocks, prose.Count(fit.Pinned, "pinned node"))
	case o.HasTopics(fit.Graph):
		return fmt.Sprintf("Imposed %s on the first side and %d on the second", prose.Count(o.Blocks, "block"), fit.Blocks-o.Blocks)
	case allowsOneCount(o):
		return "Imposed " + blocks
	case fit.Divided() && fit.Blocks == o.MinBlocks:
		return "Imposed " + blocks + " (the fewest allowed)"
	case fit.Blocks == o.MaxBlocks:
		return "Found " + blocks + " (the most allowed)"
	}
	return "Found " + blocks
}

// allowsOneCount reports whether the number of blocks is given, or a range holds no other.
func allowsOneCount(o sbm.Options) bool {
	return o.ImposesBlocks() || o.MaxBlocks == max(o.MinBlocks, 1)
}

func sizeRange(sizes []int) string {
	smallest, largest := slices.Min(sizes), slices.Max(sizes)
	if smallest < largest {
		return prose.Grouped(smallest) + " to " + prose.Count(largest, "node")
	}
	return prose.Count(largest, "node")
}

// Model gives a sentence each on the hierarchy, the ladder and the edge values, where the fit has them.
func Model(fit *sbm.Result) []string {
	lines := layerLines(fit)
	if len(fit.Parents) > 0 {
		var groups []string
		for _, parents := range fit.Parents {
			groups = append(groups, prose.Count(int(slices.Max(parents))+1, "group"))
		}
		lines = append(lines, "The blocks form "+strings.Join(groups, ", which form ")+".")
	}
	if len(fit.Ladder) > 0 {
		var counts []string
		for _, level := range fit.Ladder {
			counts = append(counts, prose.Grouped(level.Count()))
		}
		coarsest := &fit.Ladder[len(fit.Ladder)-1]
		lines = append(lines, fmt.Sprintf("Coarser divisions join the blocks into %s groups; the %d have %s.",
			strings.Join(counts, ", then "), coarsest.Count(), sizeRange(fit.GroupSizes(coarsest))))
	}
	if values := fit.Values; values != nil {
		line := "The edge values are modelled as " + values.Family
		if values.Activity != nil {
			line += " with an activity for each node"
		}
		if values.RunnerUp != "" {
			line += fmt.Sprintf(", which beats %s by %.1f nats", values.RunnerUp, values.Margin)
		}
		lines = append(lines, line+" (--values).")
	}
	return append(lines, attributeLines(fit)...)
}

// stableFrom is the stability from which a block is said to come back in the other chains.
const stableFrom = 0.75

// MayCallSure reports whether a fit has grounds to call a node's block sure.
func MayCallSure(fit *sbm.Result) bool {
	return fit.Mixture == nil && fit.Weighed() && fit.Chosen() && fit.Blocks != fit.Options.MinBlocks
}

// Certainty says how far a fit can be trusted: on the nodes' blocks, and on the blocks themselves.
func Certainty(fit *sbm.Result) []string {
	switch {
	case fit.CutShort:
		return []string{"A full run may give other blocks, so do not rely on these, on their number or on the probabilities."}
	case fit.Mixture != nil:
		return mixing(fit)
	case !fit.Weighed() && fit.Divided():
		return []string{"The probabilities and intervals hold within this one division of the nodes. Others may fit as well, and one chain cannot see them."}
	case !fit.Weighed():
		return nil
	case !fit.Divided():
		return blockCounts(fit)
	}
	return append(nodeCertainty(fit), slices.Concat(agreement(fit), blockCounts(fit))...)
}

func nodeCertainty(fit *sbm.Result) []string {
	nodes, sure := fit.Graph.NodeCount()-fit.Pinned, -fit.Pinned
	for node := range fit.Graph.NodeCount() {
		if _, probabilities := fit.Memberships.Of(node); probabilities[0] >= SureProbability {
			sure++
		}
	}
	if nodes == 0 {
		return nil
	}
	noun := "node"
	if fit.Pinned > 0 {
		noun = "free node"
	}
	share := fmt.Sprintf("%s of the %s (%d%%)", prose.Grouped(sure), prose.Count(nodes, noun), 100*sure/nodes)
	if fit.Timeline != nil {
		return []string{fmt.Sprintf("For %s, the expected share of windows in the commonest block is at least %.0f%%; both moves and doubt lower it.", share, 100*SureProbability)}
	}
	if MayCallSure(fit) {
		return []string{fmt.Sprintf("The fit is at least %.0f%% sure of the block of %s.", 100*SureProbability, share)}
	}
	return []string{fmt.Sprintf("Taking these blocks as given, the probability is at least %.0f%% for %s.", 100*SureProbability, share)}
}

func agreement(fit *sbm.Result) []string {
	if fit.Stability == nil || fit.Pinned == fit.Graph.NodeCount() {
		return nil
	}
	stable := 0
	for _, stability := range fit.Stability {
		if stability >= stableFrom {
			stable++
		}
	}
	return []string{fmt.Sprintf("The %d chains agree with the result on %.0f%% of the nodes, and on %s of the %s.",
		len(fit.ChainBlocks), math.Floor(100*fit.Agreement), prose.Grouped(stable), prose.Count(fit.Blocks, "block"))}
}

// blockCounts says how sure a chosen number of blocks is. The chains do not count faint ones.
func blockCounts(fit *sbm.Result) []string {
	if allowsOneCount(fit.Options) || fit.Pinned == fit.Graph.NodeCount() || fit.Stability == nil || bulk.CountDistinct(fit.Partition) < fit.Blocks {
		return nil
	}
	fewest, most := min(slices.Min(fit.ChainBlocks), fit.Blocks), max(slices.Max(fit.ChainBlocks), fit.Blocks)
	if fewest == most {
		return []string{fmt.Sprintf("Every chain ends with %s.", prose.Count(most, "block"))}
	}
	return []string{fmt.Sprintf("The number of blocks is not sure: searches end with %s to %s.", prose.Grouped(fewest), prose.Grouped(most))}
}
