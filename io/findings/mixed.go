package findings

import (
	"fmt"
	"math"
	"strings"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/sbm"
)

// decisiveGain is the difference in nats from which one description is called better.
const decisiveGain = 5

// mixing says how many nodes are mixed, and whether the data support it.
func mixing(fit *sbm.Result) []string {
	m, several, members := fit.Mixture, 0, 0
	for node, groups := range fit.Groups() {
		blocks, _ := fit.Memberships.Of(node)
		several, members = several+bulk.OneIf(len(blocks) > 1), members+bulk.OneIf(len(groups) > 1)
	}
	nats := prose.Grouped(int(math.Round(math.Abs(m.Gain))))
	verdict := "The data do not call for mixing: the description is about as long as without it."
	if m.Gain >= decisiveGain && several > 0 {
		verdict = fmt.Sprintf("The data support mixing: the description is about %s nats shorter than without it.", nats)
	} else if m.Gain <= -decisiveGain {
		verdict = fmt.Sprintf("The data do not call for mixing: the description is about %s nats longer than without it.", nats)
	}
	if m.OrdinaryBlocks != fit.Blocks {
		verdict += " The ordinary fit has " + prose.Count(m.OrdinaryBlocks, "block") + "."
	}
	if m.Communities {
		verdict += " The blocks are communities, with one rate between any two."
	}
	return []string{
		fmt.Sprintf("Nodes with shares of several blocks: %s of %s. Members of several: %s.", prose.Grouped(several), prose.Grouped(len(fit.Block)), prose.Grouped(members)),
		verdict,
		"The description length, the blocks' sizes and the estimates for their pairs count each node in the block of its largest share.",
	}
}

// Topics gives a line for each of the first blocks that have telling nodes, up to a limit.
func Topics(fit *sbm.Result, limit int) []string {
	if fit.Mixture == nil {
		return nil
	}
	var lines []string
	for block, nodes := range fit.Mixture.Telling {
		var names []string
		for _, node := range nodes {
			names = append(names, fmt.Sprintf("%.40s", strings.Join(strings.Fields(fit.Graph.Name(int(node))), " ")))
		}
		if names != nil {
			lines = append(lines, fmt.Sprintf("Most telling of block %d: %s", block, strings.Join(names, ", ")))
		}
	}
	if len(lines) > limit {
		return append(lines[:limit], fmt.Sprintf("Not listed here: %s.", prose.Count(len(lines)-limit, "smaller block")))
	}
	return lines
}
