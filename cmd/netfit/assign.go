package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/io/result"
	"github.com/netfit/netfit/sbm"
)

func assignCommand() *cli.Command {
	return &cli.Command{
		Name:      "assign",
		Usage:     "place new nodes in the blocks of a fit",
		UsageText: "netfit assign DIR EDGES\nnetfit assign DIR --nodes FILE\nnetfit assign DIR --features FILE",
		Description: "Prints the block and its probability for each node of EDGES that the fit saved in DIR lacks.\n" +
			"EDGES should hold all of the new nodes' edges. Their attributes and features count too, if the fit\n" +
			"has them, and may stand alone. The fit does not change.",
		Flags:  slices.Concat([]cli.Flag{outputFlag("write the table to `FILE`"), featuresFlag(), threadsFlag(), quietFlag(), forceFlag()}, readFlags()),
		Action: runAssign,
	}
}

func runAssign(c *cli.Context) error {
	wanted := []string{"DIR", "EDGES"}
	if c.NArg() < 2 && (c.IsSet("nodes") || c.IsSet("features")) {
		wanted = wanted[:1]
	}
	args, err := arguments(c, wanted...)
	if err != nil {
		return err
	}
	fit, err := openFit(c, args[0])
	if err != nil {
		return err
	}
	g, account, err := fit.readNewNodes(c, args[1:])
	if err != nil {
		return err
	}
	g, features, err := readFeatures(c, g, account)
	if err != nil {
		return err
	}
	assignment, err := fit.Assign(c.Context, g, sbm.AssignOptions{Features: features, Threads: c.Int("threads")})
	switch {
	case err != nil:
		return inFile(account.File, err)
	case len(assignment.Nodes) == 0:
		return fmt.Errorf("%s: all of its nodes are in the fit already, with their blocks in nodes.csv", account.File)
	case assignment.Unreached == g.NodeCount() && g.EdgeCount() == 0:
		return fmt.Errorf("%s: none of its nodes has an attribute or feature that the fit uses, so nothing places them", account.File)
	case assignment.Unreached == g.NodeCount():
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
	if fit.Values != nil && g.Values() == nil && g.EdgeCount() > 0 {
		say(c, "  The edges come without values, though the fit has them (--weight names their column).")
	}
	return nil
}

// readNewNodes reads the file of edges, if there is one, and otherwise the nodes of --nodes.
func (f *savedFit) readNewNodes(c *cli.Context, paths []string) (*graph.Graph, *read.Account, error) {
	switch {
	case c.IsSet("features") && f.Options.Features == nil:
		return nil, nil, usagef("the fit was made without --features, so they cannot place nodes")
	case len(paths) > 0:
		return f.readGraph(c, paths[0])
	case f.Graph.Bipartite():
		return nil, nil, usagef("a two-sided fit needs EDGES, which tell the new nodes' sides")
	}
	list := graph.EdgeList{Directed: f.Graph.Directed()}
	if c.IsSet("nodes") {
		table, err := read.LabelFile(c.Context, c.String("nodes"), read.Options{Encoding: c.String("encoding")})
		if err != nil {
			return nil, nil, err
		}
		list.Names, list.Attributes = table.Rows()
	}
	account := &read.Account{File: cmp.Or(c.String("nodes"), c.String("features"))}
	g, err := graph.Build(c.Context, list, c.Int("threads"))
	if err != nil {
		return nil, nil, inFile(account.File, err)
	}
	return g, account, nil
}
