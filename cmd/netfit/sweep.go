package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/benchmarks/sweep"
	"github.com/netfit/netfit/internal/prose"
)

func sweepCommand() *cli.Command {
	return &cli.Command{
		Name:      "sweep",
		Usage:     "measure how the estimator's cost and error scale with size and degree",
		UsageText: "netfit sweep -o DIR [--quick]",
		Description: "Runs VR-SGD under both schedules, tuned plain SGD and stochastic EM on planted graphs.\n" +
			"Writes every run to sweep.csv, fitted and theoretical slopes to exponents.csv, and four plots.\n" +
			"mixed.csv compares the descents with batch EM on the mixed-membership model.",
		Flags: []cli.Flag{
			outputFlag("write the tables and plots to `DIR`"),
			switchFlag("quick", "use fewer and smaller graphs, to finish within a minute"),
			seedFlag(), threadsFlag(), quietFlag(), forceFlag(),
		},
		Action: runSweep,
	}
}

func runSweep(c *cli.Context) error {
	if _, err := arguments(c); err != nil {
		return err
	}
	dir := c.String("output")
	if dir == "" || dir == "-" {
		return badFlag(c, errors.New("give a directory with -o DIR"), true)
	}
	plan := sweep.FullPlan()
	if c.Bool("quick") {
		plan = sweep.QuickPlan()
	}
	files := sweep.Files(plan.Studies)
	if _, err := os.Lstat(dir); err != nil {
		defer os.Remove(dir) // succeeds only if nothing came to be written
	}
	if err := prepareSweepDir(c, dir, files); err != nil {
		return err
	}
	bar := newProgress(c)
	plan.Seed, plan.Threads = c.Uint64("seed"), c.Int("threads")
	plan.Progress = func(done float64) { bar.show(done, "comparing the methods") }
	result, err := sweep.Run(c.Context, plan)
	bar.clear()
	if err != nil {
		return err
	}
	if err := prepareSweepDir(c, dir, files); err != nil { // it may have changed in the meantime
		return err
	}
	for _, file := range files {
		err := writeOutput(c, filepath.Join(dir, file.Name), func(w io.Writer) error {
			_, err := w.Write(file.Content(result))
			return err
		})
		if err != nil {
			return err
		}
	}
	saySlopes(c, result)
	say(c, "Wrote %s to %s, with exponents.csv, mixed.csv and the plots beside it.", prose.Count(len(result.Rows), "run"), filepath.Join(dir, files[0].Name))
	return nil
}

// prepareSweepDir makes dir, and fails unless each file is new or, with --force, an earlier sweep's.
func prepareSweepDir(c *cli.Context, dir string, files []sweep.File) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return cannotWrite(dir, err)
	}
	for _, file := range files {
		path := filepath.Join(dir, file.Name)
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return cannotWrite(path, err)
		case !info.Mode().IsRegular() || !opensWith(path, file.Opening):
			return fmt.Errorf("%s was not written by netfit sweep and will not be replaced: move it, or choose another directory", path)
		}
		if err := checkOutput(c, path); err != nil {
			return err
		}
	}
	return nil
}

func opensWith(path, opening string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	start := make([]byte, len(opening))
	_, err = io.ReadFull(f, start)
	return err == nil && string(start) == opening
}

// saySlopes prints the exponents that the theory is about.
func saySlopes(c *cli.Context, result *sweep.Result) {
	for number, study := range result.Studies {
		var fitted []string
		for _, s := range result.Slopes {
			switch {
			case s.Study != number:
			case study.Vary == sweep.Nodes && s.Measure == sweep.Work && s.Start == sweep.WrongParameters:
				if fitted == nil {
					say(c, "With d_min = n^%g the theory bounds the work by n^%.2f. The fitted exponents are:", study.Alpha0, s.Theory)
				}
				fitted = append(fitted, fmt.Sprintf("%s %.2f", s.Method, s.Fitted))
			case study.Vary == sweep.Degree && s.Measure == sweep.PosteriorDistance && s.Method == sweep.Optimum:
				say(c, "The posterior's distance from the true blocks falls as exp(%.2f d_min); the Chernoff bound has %.2f.", s.Fitted, s.Theory)
			}
		}
		if fitted != nil {
			say(c, "  %s", strings.Join(fitted, ", "))
		}
	}
}
