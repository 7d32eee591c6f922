package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/netfit/netfit/io/findings"
	"github.com/netfit/netfit/sbm"
)

func (j *fitJob) summarise() {
	c, fit := j.c, j.fit
	if c.Bool("quiet") {
		return
	}
	say(c, "%s with the %s model.", findings.Headline(fit), modelName(fit.Options))
	length := fmt.Sprintf("Description length: %.2f nats. Between fits of the same data, shorter is better.", fit.DescriptionLength)
	if fit.Mixture != nil {
		length = fmt.Sprintf("Description length by largest share: %.2f nats.", fit.DescriptionLength)
	}
	sayNotes(c, slices.Concat(findings.Model(fit), []string{length}, fit.Notes, j.advice(asTyped)))
	if certainty := findings.Certainty(fit); len(certainty) > 0 {
		say(c, "%s", certainty[0])
		sayNotes(c, certainty[1:])
	}
	const listedTopics = 20
	sayNotes(c, findings.Topics(fit, listedTopics))
	if j.holdout != nil {
		say(c, "%s", j.holdout)
	}
	if j.dir == "" {
		say(c, "Printed each node's block. Add -o DIR to save the parameters and a report as well.")
	} else {
		tables := "nodes.csv (each node's block), blocks.csv and pairs.csv (estimates with 95% intervals)"
		if fit.Mixture != nil {
			tables += ", shares.csv (each node's shares)"
		}
		if len(fit.Coefficients) > 0 {
			tables += ", coefficients.csv"
		}
		if fit.Timeline != nil {
			tables += ", timeline.csv (each node's block in each window), transitions.csv"
			if fit.Graph.Layers() == nil {
				tables += ", window_pairs.csv"
			}
		}
		if len(fit.Attributes) > 0 {
			tables += ", attributes.csv"
		}
		if len(fit.Hierarchy)+len(fit.Ladder) > 0 {
			tables += ", groups.csv and ladder.csv (coarser divisions)"
		}
		say(c, "Wrote %s: %s, and model.json.", j.dir, tables)
		say(c, "  Open %s to see the result.", filepath.Join(j.dir, reportFile))
	}
	if j.exportPath != "" {
		say(c, "Wrote %s.", j.exportPath)
	}
}

func modelName(options sbm.Options) string {
	if options.Mixed {
		return "mixed-membership"
	}
	return sbm.ComparedModel{Structure: options.Structure, Nested: options.Nested}.Name()
}
