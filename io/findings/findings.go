// Package findings holds the wording that the command's summary and the report share.
package findings

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/sbm"
)

// SureProbability is the probability from which a node's block is called sure.
const SureProbability = 0.9

// BlockSizes gives "3 blocks of 8 to 20 nodes".
func BlockSizes(fit *sbm.Result) string {
	sizes := fit.Sizes()
	text := prose.Count(fit.Blocks, "block") + " of "
	smallest, largest := slices.Min(sizes), slices.Max(sizes)
	if smallest < largest {
		text += prose.Grouped(smallest) + " to "
	}
	return text + prose.Count(largest, "node")
}

// Model gives a sentence on the hierarchy and one on the edge values, where the fit has them.
func Model(fit *sbm.Result) []string {
	var lines []string
	if len(fit.Parents) > 0 {
		var groups []string
		for _, parents := range fit.Parents {
			groups = append(groups, prose.Count(int(slices.Max(parents))+1, "group"))
		}
		lines = append(lines, "The blocks form "+strings.Join(groups, ", which form ")+".")
	}
	if values := fit.Values; values != nil {
		line := "The edge values are modelled as " + values.Family
		if values.RunnerUp != "" {
			line += fmt.Sprintf(", which beats %s by %.1f nats", values.RunnerUp, values.Margin)
		}
		lines = append(lines, line+" (--values).")
	}
	return lines
}

// Certainty says how many nodes are surely placed, and how far the chains agree.
func Certainty(fit *sbm.Result) string {
	nodes, sure := fit.Graph.NodeCount(), 0
	for node := range nodes {
		if _, probabilities := fit.Memberships.Of(node); probabilities[0] >= SureProbability {
			sure++
		}
	}
	text := fmt.Sprintf("The fit is at least %.0f%% sure of the block of %s of the %s (%d%%).",
		100*SureProbability, prose.Grouped(sure), prose.Count(nodes, "node"), 100*sure/nodes)
	if chains := fit.Options.Chains; chains > 1 {
		return text + fmt.Sprintf(" The %d chains agree on %.0f%% of the nodes.", chains, math.Floor(100*fit.Agreement))
	}
	return text + " Other divisions may fit as well: --chains 4 looks for them."
}
