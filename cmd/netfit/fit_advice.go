package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/sbm"
)

// maxTriedEdges is the size up to which other models are tried before they are advised.
const maxTriedEdges = 2000

// mayNeedAnotherModel reports whether netfit chose the blocks freely, and found
// none or about as many as a flat model can afford, which is √nodes.
func (j *fitJob) mayNeedAnotherModel() bool {
	const tooFewToMatter = 5
	fit := j.fit
	if j.c.Command.Name != "fit" || j.c.IsSet("blocks") || fit.Options.Chain > 0 || !fit.Chosen() || fit.CutShort || fit.Layering != nil || fit.Mixture != nil {
		return false
	}
	crowded := fit.Blocks > tooFewToMatter && 4*fit.Blocks*fit.Blocks >= fit.Graph.NodeCount()
	return !fit.Divided() || crowded && !fit.Options.Nested && fit.Options.Structure.Nests()
}

// tryOtherModels sets the comparison behind the advice, where that costs next to nothing.
func (j *fitJob) tryOtherModels() {
	unread := j.c.Bool("quiet") && j.dir == ""
	if unread || !j.mayNeedAnotherModel() || j.fit.Graph.EdgeCount() > maxTriedEdges || j.c.IsSet("time-limit") || j.c.IsSet("covariates") {
		return
	}
	options := j.options
	options.Progress, options.Chains = nil, 1
	j.tried, _ = sbm.Compare(j.c.Context, j.fit.Graph, options) // without it, the advice is to compare
}

// advice explains an outcome that a newcomer may misread. Its commands name files as path does.
func (j *fitJob) advice(path func(string) string) []string {
	if !j.mayNeedAnotherModel() {
		return nil
	}
	var lines []string
	fit, split := j.fit, "2"
	if !fit.Divided() {
		outcome := "One block"
		if fit.Graph.Bipartite() {
			outcome, split = "One block for each side", "2,2"
		}
		lines = append(lines, outcome+" means that no division of the nodes stands out from chance under this model: there may be none, or too few edges to show it.")
	}
	switch better := j.betterModel(); {
	case better != nil:
		flags := []string{"--structure", string(better.Structure)}
		if better.Nested {
			flags = append(flags, "--nested")
		}
		return append(lines, fmt.Sprintf("The %s model finds %s, and its description is %.1f nats shorter: %s", better.Name(),
			prose.Count(better.Blocks, "block"), fit.DescriptionLength-better.DescriptionLength, j.command(path, fitCommand(), flags...)))
	case j.tried == nil && fit.Divided():
		return []string{"A flat model pays for every pair of blocks, so it may have merged small ones. A hierarchy can keep them apart: " + j.command(path, fitCommand(), "--nested")}
	case j.tried == nil && fit.Options.Structure.ModelsEdges():
		lines = append(lines, "Other models may need less evidence: "+j.command(path, compareCommand()))
	}
	if sides := fit.Graph.SideCounts(); !fit.Divided() && sides[0] > 1 && sides[1] != 1 {
		lines = append(lines, "To impose a division all the same: "+j.command(path, fitCommand(), "-k", split))
	}
	return lines
}

// betterModel returns the best of the models tried, if it has more blocks than the fit and a shorter description.
func (j *fitJob) betterModel() *sbm.ComparedModel {
	if j.tried == nil {
		return nil
	}
	best := &j.tried.Models[0]
	if best.Name() == modelName(j.fit.Options) || best.Blocks <= j.fit.Blocks || best.DescriptionLength >= j.fit.DescriptionLength {
		return nil
	}
	return best
}

// command returns a command on the same input, with the given flags in place of those that choose the structure.
func (j *fitJob) command(path func(string) string, command *cli.Command, flags ...string) string {
	var replaced []string
	if slices.Contains(flags, "--structure") || command.Name != j.c.Command.Name {
		replaced = []string{"structure", "nested"}
	}
	return strings.Join(append([]string{commandLine(j.c, command, path, replaced...)}, flags...), " ")
}

func asTyped(path string) string { return path }
