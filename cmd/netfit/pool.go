package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/io/result"
	"github.com/netfit/netfit/sbm"
)

func poolCommand() *cli.Command {
	return &cli.Command{
		Name:      "pool",
		Usage:     "join fits of the same data that ran apart",
		ArgsUsage: "DIR DIR...",
		Description: "Combines results that were fitted under other seeds, or as other numbers of --chain, into one.\n" +
			"Fits with --chain 1 to N give the same tables as one fit with --chains N.",
		Flags:  []cli.Flag{outputFlag("save the result in `DIR` instead of printing the node table"), threadsFlag(), quietFlag(), forceFlag()},
		Action: runPool,
	}
}

func runPool(c *cli.Context) error {
	if c.NArg() < 2 {
		return badFlag(c, errors.New("give at least two result directories"), true)
	}
	job := &fitJob{c: c, account: new(read.Account)}
	if err := job.parseOutput(); err != nil {
		return err
	}
	if info, err := os.Stat(job.dir); err == nil && isInput(c, info) {
		return fmt.Errorf("%s is an input of this command and will not be replaced", job.dir)
	}
	if err := job.checkOutputs(); err != nil {
		return err
	}
	if err := job.loadAndPool(c.Args().Slice()); err != nil {
		return err
	}
	if err := job.write(); err != nil {
		return err
	}
	say(c, "Pooled %d fits of %s.", c.NArg(), job.account.File)
	job.summarise()
	return nil
}

func (j *fitJob) loadAndPool(dirs []string) (err error) {
	bar := newProgress(j.c)
	defer bar.clear()
	bar.show(0, "reading")
	fits := make([]*sbm.Result, len(dirs))
	for i, dir := range dirs {
		if fits[i], err = result.Load(j.c.Context, dir); err != nil {
			return err
		}
		// Pooling needs one graph, and of each fit little more than its partition.
		fit := fits[i]
		fit.Draws, fit.Memberships, fit.Pairs, fit.Spread, fit.Hierarchy, fit.Ladder = nil, sbm.Memberships{}, nil, sbm.Spread{}, nil, nil
		if fit.Graph.Equal(fits[0].Graph) {
			fit.Graph = fits[0].Graph
		}
	}
	j.fit, err = sbm.Pool(j.c.Context, fits, sbm.PoolOptions{Threads: j.c.Int("threads"), Progress: bar.showFit("pool")})
	if refusal, ok := errors.AsType[*sbm.PoolError](err); ok {
		return fmt.Errorf("cannot pool these fits: %s %s", dirs[refusal.Fit], refusal.Reason)
	}
	return cmp.Or(err, result.LoadInput(dirs[0], j.account))
}
