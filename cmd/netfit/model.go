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
		&cli.StringFlag{Name: "activity", DefaultText: "auto where degrees are corrected for",
			Usage: "`auto` gives each node its own effect on its edges' values where that pays; none never does"},
		&cli.StringSliceFlag{Name: "covariates", Usage: "columns `A,B` that help explain the values; same:NAME and difference:NAME make one from a node attribute"},
		&cli.StringFlag{Name: "l1", Usage: "select among the covariates with penalty `TAU`, or auto"},
	}
}

func valueChoices() []string {
	return append([]string{sbm.AutoValues, sbm.NoValues, sbm.Multiplicities}, sbm.ValueFamilies()...)
}

// searchFlags steer the search for blocks.
func searchFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "blocks", Aliases: []string{"k"}, DefaultText: "chosen from the data",
			Usage: "exactly `K` blocks; the best number in a range, as in 2..10; or as in 3,4 so many on each side"},
		&cli.Float64Flag{Name: "effort", Value: 1, Usage: "work `N` times as hard; below 1 is faster"},
		&cli.StringFlag{Name: "chains", Value: "auto", Usage: "weigh `N` independent starts, or auto: more where they disagree"},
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
		Structure: sbm.Structure(c.String("structure")), Nested: c.Bool("nested"), Mixed: c.Bool("mixed"),
		Values: c.String("values"), Activity: c.String("activity"),
		Schedule: sbm.Schedule(c.String("schedule")), Chain: c.Int("chain"), Effort: c.Float64("effort"),
		Seed: c.Uint64("seed"), Threads: c.Int("threads"), Attributes: c.StringSlice("attributes"),
	}
	for _, err := range []error{
		oneOf(c, "values", valueChoices()...),
		oneOf(c, "activity", sbm.AutoValues, sbm.NoValues),
		parseBlocks(c, &options),
		parseChains(c, &options),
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
	case c.IsSet("chain") && options.Chain == 0:
		return options, usagef("--chain counts from 1")
	case options.Nested && !options.Structure.Nests():
		return options, usagef("--structure %s has no nested form", options.Structure)
	case options.Values == "none" && (!options.Structure.ModelsEdges() || c.IsSet("covariates")):
		return options, usagef("--structure none and --covariates need the values that --values none ignores")
	}
	return options, nil
}

func isPositive(x float64) bool { return x > 0 && !math.IsInf(x, 1) }

func parseBlocks(c *cli.Context, options *sbm.Options) error {
	if !c.IsSet("blocks") {
		return nil
	}
	text, valid := c.String("blocks"), true
	number := func(field string, mayBeOpen bool) int {
		k, err := strconv.Atoi(strings.TrimSpace(field))
		valid = valid && (err == nil && k >= 1 || mayBeOpen && strings.TrimSpace(field) == "")
		return k
	}
	if least, most, isRange := strings.Cut(text, ".."); isRange {
		options.MinBlocks, options.MaxBlocks = number(least, true), number(most, true)
	} else if first, second, bySide := strings.Cut(text, ","); bySide {
		options.SideBlocks = [2]int{number(first, false), number(second, false)}
	} else {
		options.Blocks = number(text, false)
	}
	if !valid {
		return usagef("-k must be a whole number of at least 1, a range as in 2..10, or one for each side as in 3,4, not %q", text)
	}
	return nil
}

func parseChains(c *cli.Context, options *sbm.Options) (err error) {
	if text := c.String("chains"); c.IsSet("chains") && text != "auto" {
		if options.Chains, err = strconv.Atoi(text); err != nil || options.Chains < 1 {
			return usagef("--chains must be auto or a whole number of at least 1, not %q", text)
		}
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
