package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/netfit/netfit/io/findings"
	"github.com/netfit/netfit/sbm"
)

func (j *fitJob) summarise() {
	c, fit := j.c, j.fit
	sayHowRead(c, fit.Graph, j.account)
	say(c, "Found %s with the %s model.", findings.BlockSizes(fit), modelName(fit.Options))
	length := fmt.Sprintf("Description length: %.2f nats. Between fits of the same data, shorter is better.", fit.DescriptionLength)
	sayNotes(c, slices.Concat(findings.Model(fit), []string{length}, fit.Notes, j.advice()))
	if fit.Divided() {
		say(c, "%s", findings.Certainty(fit))
	}
	if j.holdout != nil {
		say(c, "%s", j.holdout)
	}
	if j.dir == "" {
		say(c, "Printed each node's block. Add -o DIR to save the parameters and a report as well.")
	} else {
		tables := "nodes.csv (each node's block), blocks.csv and pairs.csv (estimates with 95% intervals)"
		if len(fit.Coefficients) > 0 {
			tables += ", coefficients.csv"
		}
		say(c, "Wrote %s: %s, and model.json.", j.dir, tables)
		say(c, "  Open %s to see the result.", filepath.Join(j.dir, reportFile))
	}
	if j.exportPath != "" {
		say(c, "Wrote %s.", j.exportPath)
	}
}

func modelName(options sbm.Options) string {
	return sbm.ComparedModel{Structure: options.Structure, Nested: options.Nested}.Name()
}

// advice explains an outcome that a newcomer may misread, where netfit chose the number of blocks.
func (j *fitJob) advice() []string {
	fit, options, g := j.fit, j.fit.Options, j.fit.Graph
	hasLimit := !options.Nested && canNest(options.Structure)
	switch {
	case j.c.IsSet("blocks") || j.c.IsSet("fixed") || fit.CutShort:
	case !fit.Divided():
		outcome, split := "One block", "-k 2"
		if g.Bipartite() {
			outcome, split = "One block for each side", "-k 2,2"
		}
		tries := []string{split + " to force a split", "--effort 4 to search harder"}
		if hasLimit {
			tries = append([]string{"--nested, which can see smaller blocks"}, tries...)
		}
		if canNest(options.Structure) && !g.Directed() && !g.Bipartite() {
			tries = append([]string{"--structure assortative, which needs less evidence to find communities"}, tries...)
		}
		return []string{
			outcome + " means that no division of the nodes stands out from chance under this model: there may be none, or too few edges to show it.",
			"Try " + strings.Join(tries, "; ") + ".",
		}
	case hasLimit && nearResolutionLimit(fit.Blocks, g.NodeCount()):
		return []string{fmt.Sprintf("This is near the model's resolution limit, of roughly %.0f blocks for so many nodes, so small blocks may have been merged. Try --nested.",
			max(math.Sqrt(float64(g.NodeCount())), float64(fit.Blocks)))}
	}
	return nil
}

// nearResolutionLimit reports whether a flat model, which can afford about √nodes blocks, has half that many.
func nearResolutionLimit(blocks, nodes int) bool {
	const tooFewToMatter = 5
	return blocks > tooFewToMatter && 4*blocks*blocks >= nodes
}
