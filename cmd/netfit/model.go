package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/sbm"
)

// modelFlags name the model of the edges and their values.
func modelFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "structure", DefaultText: string(sbm.DegreeCorrected),
			Usage: "`NAME` of the model: degree-corrected, plain, assortative (communities only) or none (values only)"},
		&cli.StringFlag{Name: "values", DefaultText: "auto",
			Usage: "`FAMILY` of the edge values: " + strings.Join(valueChoices(), ", ")},
		&cli.StringSliceFlag{Name: "covariates", Usage: "columns `A,B` that help explain the values"},
		&cli.StringFlag{Name: "l1", Usage: "select among the covariates with penalty `TAU`, or auto"},
	}
}

func valueChoices() []string { return append([]string{"auto", "none"}, sbm.ValueFamilies()...) }

// searchFlags steer the search for blocks.
func searchFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "blocks", Aliases: []string{"k"}, DefaultText: "chosen from the data",
			Usage: "find exactly `K` blocks, or as in 3,4 so many on each side"},
		&cli.Float64Flag{Name: "effort", Value: 1, Usage: "work `N` times as hard; below 1 is faster"},
		&cli.IntFlag{Name: "chains", Value: 1, Usage: "pool `N` independent starts"},
		&cli.StringFlag{Name: "time-limit", Usage: "stop a fit after `TIME`, such as 30s or 5m, with the best so far"},
		seedFlag(),
	}
}

func scheduleFlag() cli.Flag {
	return &cli.StringFlag{Name: "schedule", Value: string(sbm.ClassSchedule), Usage: "`NAME` of the estimator's schedule: classes or paper"}
}

// fitOptions gathers whichever of the flags for a fit the command has.
func fitOptions(c *cli.Context) (sbm.Options, error) {
	options := sbm.Options{
		Structure: sbm.Structure(c.String("structure")), Nested: c.Bool("nested"), Values: c.String("values"),
		Schedule: sbm.Schedule(c.String("schedule")), Chains: c.Int("chains"), Effort: c.Float64("effort"),
		Seed: c.Uint64("seed"), Threads: c.Int("threads"),
	}
	for _, err := range []error{
		oneOf(c, "values", valueChoices()...),
		parseBlocks(c, &options),
		parsePenalty(c, &options),
		parseTimeLimit(c, &options),
	} {
		if err != nil {
			return options, err
		}
	}
	switch err := options.Validate(); {
	case err != nil:
		return options, usageError{err}
	case c.IsSet("effort") && options.Effort == 0:
		return options, usagef("--effort must be a number above 0")
	case c.IsSet("chains") && options.Chains == 0:
		return options, usagef("--chains must be at least 1")
	case options.Nested && !canNest(options.Structure):
		return options, usagef("--structure %s has no nested form", options.Structure)
	case options.Values == "none" && (options.Structure == sbm.None || c.IsSet("covariates")):
		return options, usagef("--structure none and --covariates need the values that --values none ignores")
	}
	return options, nil
}

func canNest(structure sbm.Structure) bool {
	return structure != sbm.Assortative && structure != sbm.None
}

func isPositive(x float64) bool { return x > 0 && !math.IsInf(x, 1) }

func parseBlocks(c *cli.Context, options *sbm.Options) error {
	if !c.IsSet("blocks") {
		return nil
	}
	fields := strings.Split(c.String("blocks"), ",")
	var counts [2]int
	for i, field := range fields {
		k, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil || k < 1 || i >= len(counts) {
			return usagef("-k must be a whole number of at least 1, or two of them as in 3,4, not %q", c.String("blocks"))
		}
		counts[i] = k
	}
	if len(fields) == 1 {
		options.Blocks = counts[0]
	} else {
		options.SideBlocks = counts
	}
	return nil
}

func parsePenalty(c *cli.Context, options *sbm.Options) (err error) {
	switch text := c.String("l1"); {
	case !c.IsSet("l1"):
	case !c.IsSet("covariates"):
		return usagef("--l1 selects among --covariates, and none are given")
	case text == "auto":
		options.AutoL1 = true
	default:
		if options.L1, err = strconv.ParseFloat(text, 64); err != nil || options.L1 != 0 && !isPositive(options.L1) {
			return usagef("--l1 must be auto or a number of at least 0, not %q", text)
		}
	}
	return nil
}

func parseTimeLimit(c *cli.Context, options *sbm.Options) (err error) {
	if !c.IsSet("time-limit") {
		return nil
	}
	text := c.String("time-limit")
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	if options.TimeLimit, err = time.ParseDuration(text); err != nil || options.TimeLimit <= 0 {
		return usagef("--time-limit must be a time such as 30s, 5m or 1h, not %q", c.String("time-limit"))
	}
	return nil
}

// showFit returns a callback that draws a fit's progress.
func (p *progress) showFit(task string) func(sbm.Progress) {
	if p == nil {
		return nil
	}
	return func(step sbm.Progress) {
		p.show(step.Done, fmt.Sprintf("%s: %s, %s", task, step.Stage, prose.Count(step.Blocks, "block")))
	}
}
