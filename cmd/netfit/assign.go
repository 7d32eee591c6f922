package main

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/internal/sheet"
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
	if err := printTable(c, assignmentTable(fit.Result, assignment)); err != nil {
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

func assignmentTable(fit *sbm.Result, a *sbm.Assignment) sheet.Table {
	header := "node,block,probability,second_block,second_probability,degree"
	for level := range fit.Parents {
		header += fmt.Sprintf(",level_%d", level+1)
	}
	if a.Graph.Bipartite() {
		header += ",side"
	}
	return sheet.Table{Header: header, Rows: len(a.Nodes), AppendRow: func(row []byte, i int) []byte {
		blocks, probabilities := a.Memberships.Of(i)
		row = sheet.AppendText(row, a.Graph.Name(a.Nodes[i]))
		for rank := range min(len(blocks), 2) {
			row = sheet.AppendInt(append(row, ','), blocks[rank])
			row = sheet.AppendNumber(append(row, ','), float64(probabilities[rank]), predictedDigits)
		}
		if len(blocks) == 1 {
			row = append(row, ",,0"...)
		}
		row = sheet.AppendInt(append(row, ','), a.Graph.Degree(a.Nodes[i]))
		group := a.Block[i]
		for _, parents := range fit.Parents {
			group = parents[group]
			row = sheet.AppendInt(append(row, ','), group)
		}
		if a.Graph.Bipartite() {
			row = sheet.AppendInt(append(row, ','), a.Graph.Side(a.Nodes[i]))
		}
		return row
	}}
}
