package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/io/result"
	"github.com/netfit/netfit/sbm"
)

func assignCommand() *cli.Command {
	return &cli.Command{
		Name:      "assign",
		Usage:     "place new nodes in the blocks of a fit",
		ArgsUsage: "DIR EDGES",
		Description: "Prints the block and its probability for each node of EDGES that the fit saved in DIR lacks.\n" +
			"EDGES should hold all of the new nodes' edges. The fit does not change.",
		Flags:  slices.Concat([]cli.Flag{outputFlag("write the table to `FILE`"), threadsFlag(), quietFlag(), forceFlag()}, readFlags()),
		Action: runAssign,
	}
}

func runAssign(c *cli.Context) error {
	args, err := arguments(c, "DIR", "EDGES")
	if err != nil {
		return err
	}
	fit, err := openFit(c, args[0])
	if err != nil {
		return err
	}
	g, account, err := fit.readGraph(c, args[1])
	if err != nil {
		return err
	}
	assignment, err := fit.Assign(c.Context, g, sbm.AssignOptions{Threads: c.Int("threads")})
	switch {
	case err != nil:
		return inFile(args[1], err)
	case len(assignment.Nodes) == 0:
		return fmt.Errorf("%s: all of its nodes are in the fit already, with their blocks in nodes.csv", account.File)
	case len(assignment.Nodes) == g.NodeCount():
		return fmt.Errorf("%s: none of its nodes, such as %q, is in the fit, so nothing places them", account.File, g.Name(0))
	}
	write := func(w io.Writer) error { return result.WriteAssignment(c.Context, w, fit.Result, assignment) }
	if err := writeOutput(c, c.String("output"), write); err != nil {
		return err
	}
	sayHowRead(c, g, account)
	say(c, "Placed %s.", prose.Count(len(assignment.Nodes), "new node"))
	if assignment.Unreached > 0 {
		say(c, "  No path leads from the fitted nodes to %s of them, whose blocks are only guesses.", prose.Grouped(assignment.Unreached))
	}
	if fit.Values != nil && g.Values() == nil {
		say(c, "  The edges come without values, though the fit has them (--weight names their column).")
	}
	return nil
}
