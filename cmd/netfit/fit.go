package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/io/export"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/io/report"
	"github.com/netfit/netfit/io/result"
	"github.com/netfit/netfit/sbm"
)

const reportFile = "report.html"

func fitCommand() *cli.Command {
	return &cli.Command{
		Name:      "fit",
		Usage:     "find the blocks of a network",
		ArgsUsage: "FILE",
		Description: "Reads a graph from FILE, or from standard input for -, and gives each node's block with its\n" +
			"probability. With -o it also saves the parameters, with intervals, and a report.",
		Flags: slices.Concat([]cli.Flag{
			outputFlag("save the result in `DIR` instead of printing the node table"),
			switchFlag("nested", "fit a hierarchy, which can see smaller blocks"),
			switchFlag("mixed", "give each node shares of the blocks: overlapping groups, or topics"),
			&cli.StringFlag{Name: "init", Usage: "start from the partition in `FILE` and keep its numbering"},
			&cli.StringFlag{Name: "fixed", Usage: "pin the nodes in `FILE` to their blocks"},
			&cli.IntFlag{Name: "chain", Usage: "run only chain number `I`, from 1, for netfit pool to join", DefaultText: "all"},
			&cli.Float64Flag{Name: "holdout", Usage: "also fit without this `SHARE` of the edges, and score their prediction", DefaultText: "none"},
			&cli.StringFlag{Name: "export", Usage: "write the graph with its blocks to `FILE`.graphml or FILE.gexf"},
			scheduleFlag(), threadsFlag(), quietFlag(), forceFlag(), layerFlag(),
		}, timeFlags(), modelFlags(), attributeFlags(), searchFlags(), readFlags()),
		Action: runFit,
	}
}

// fitJob is one run of the fit command.
type fitJob struct {
	c               *cli.Context
	options         sbm.Options
	dir, exportPath string
	exportFormat    export.Format

	account *read.Account
	fit     *sbm.Result
	holdout *sbm.HoldoutScore
	// tried, unless nil, ranks other models of the graph.
	tried *sbm.Comparison
}

func runFit(c *cli.Context) error {
	args, err := arguments(c, "FILE")
	if err != nil {
		return err
	}
	job := &fitJob{c: c, exportPath: c.String("export")}
	if err := job.parseFlags(); err != nil {
		return err
	}
	if err := job.checkOutputs(); err != nil {
		return err
	}
	if err := job.readAndFit(args[0]); err != nil {
		return err
	}
	job.tryOtherModels()
	if err := job.write(); err != nil {
		return err
	}
	sayHowRead(c, job.fit.Graph, job.account)
	job.summarise()
	return nil
}

func (j *fitJob) parseFlags() (err error) {
	if j.options, err = fitOptions(j.c); err != nil {
		return err
	}
	if share := j.c.Float64("holdout"); j.c.IsSet("holdout") && (!isPositive(share) || share >= 1) {
		return usagef("--holdout must be a share between 0 and 1, such as 0.1")
	}
	if err := j.parseOutput(); err != nil {
		return err
	}
	if j.c.IsSet("export") {
		if j.exportFormat, err = export.FormatOf(j.exportPath); err != nil {
			return usagef("--export: %w", err)
		}
	}
	_, err = readOptions(j.c)
	return err
}

func (j *fitJob) parseOutput() error {
	if j.dir = j.c.String("output"); j.c.IsSet("output") && j.dir == "" {
		return usagef("-o needs the name of a directory")
	}
	if j.dir == "-" {
		j.dir = ""
	}
	return nil
}

func (j *fitJob) checkOutputs() error {
	if j.dir != "" {
		if err := result.Check(j.dir, j.saveOptions()); errors.Is(err, result.ErrExists) {
			return fmt.Errorf("%w; use --force to replace it", err)
		} else if err != nil {
			return err
		}
	}
	err := checkOutput(j.c, j.exportPath)
	if errors.Is(err, fs.ErrNotExist) && j.dir != "" && filepath.Dir(j.exportPath) == filepath.Clean(j.dir) {
		return nil // saving will make the directory
	}
	return err
}

func (j *fitJob) readAndFit(path string) error {
	bar := newProgress(j.c)
	defer bar.clear()
	bar.show(0, "reading")
	g, whole, account, err := readForExport(j.c, path)
	if err != nil {
		return err
	}
	j.account = account
	if g, whole, err = j.readFeatures(g, whole); err != nil {
		return err
	}
	notes, err := readStart(j.c, g, &j.options)
	if err != nil {
		return err
	}
	account.Notes = append(account.Notes, notes...)
	j.options.Progress = bar.showFit("fit")
	if j.c.IsSet("holdout") {
		err = j.fitWithHoldout(g, j.c.Float64("holdout"))
	} else {
		j.fit, err = sbm.Fit(j.c.Context, g, j.options)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", account.File, err)
	}
	j.fit.Given = whole
	return nil
}

// fitWithHoldout gives each of its two fits half of any time limit, and keeps the first if the second fails.
func (j *fitJob) fitWithHoldout(g *graph.Graph, share float64) (err error) {
	if err := sbm.CheckHoldout(g, share); err != nil {
		return err
	}
	options := j.options
	options.TimeLimit -= options.TimeLimit / 2
	if j.fit, err = sbm.Fit(j.c.Context, g, options); err != nil {
		return err
	}
	if j.holdout, err = j.fit.Holdout(j.c.Context, share); err != nil {
		j.fit.Notes = append(j.fit.Notes, fmt.Sprintf("There is no held-out score: %v.", err))
	}
	j.fit.Options.TimeLimit = j.options.TimeLimit
	return j.c.Err()
}

func (j *fitJob) saveOptions() result.Options {
	options := result.Options{Force: j.c.Bool("force"), Input: j.account}
	if j.holdout != nil {
		options.Holdout = j.holdout
	}
	options.Extras = []result.File{{Name: reportFile, Write: j.writeReport}}
	return options
}

func (j *fitJob) writeReport(w io.Writer) error {
	options := report.Options{
		Title: filepath.Base(j.account.File), Command: commandLine(j.c, j.c.Command, filepath.Base),
		Reading: withoutDirectories(j.c, j.readingNotes()), Notes: j.advice(filepath.Base), WindowStart: j.account.Windows.Start,
	}
	if j.holdout != nil {
		options.Notes = append(options.Notes, j.holdout.String())
	}
	return report.Write(w, j.fit, inCallersWords(j.c, options))
}

func (j *fitJob) write() (err error) {
	if j.dir == "" {
		err = result.WriteNodes(j.c.Context, j.c.App.Writer, j.fit)
	} else {
		err = result.Save(j.c.Context, j.dir, j.fit, j.saveOptions())
	}
	if err != nil || j.exportPath == "" {
		return err
	}
	return writeOutput(j.c, j.exportPath, func(w io.Writer) error { return export.Write(w, j.fit, j.exportFormat) })
}

// readingNotes says how this run read its input. Saved notes may name directories that it does not know of.
func (j *fitJob) readingNotes() []string {
	if j.c.Command.Name != "fit" {
		return nil
	}
	return j.account.Notes
}
