package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/sbm"
)

const maxSimulations = 100_000

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:      "check",
		Usage:     "show where a graph differs from what a fit expects",
		ArgsUsage: "DIR [FILE]",
		Description: "Sets the graph in FILE, or else the fitted graph, beside graphs simulated from the fit saved in DIR.\n" +
			"Also lists the blocks that are disconnected inside, and the most surprising edges.",
		Flags: slices.Concat([]cli.Flag{
			&cli.IntFlag{Name: "simulations", Usage: "simulate `N` graphs", DefaultText: "5 to 20, by size"},
			&cli.IntFlag{Name: "top", Value: 10, Usage: "list up to `N` surprising edges and disconnected blocks"},
			jsonFlag(), seedFlag(), threadsFlag(), quietFlag(),
		}, readFlags()),
		Action: runCheck,
	}
}

func runCheck(c *cli.Context) error {
	wanted := []string{"DIR", "FILE"}
	if c.NArg() < len(wanted) {
		wanted = wanted[:1]
	}
	args, err := arguments(c, wanted...)
	if err != nil {
		return err
	}
	options := sbm.CheckOptions{Simulations: c.Int("simulations"), Edges: c.Int("top"), Seed: c.Uint64("seed"), Threads: c.Int("threads")}
	if c.IsSet("simulations") && (options.Simulations < 2 || options.Simulations > maxSimulations) {
		return usagef("--simulations must be from 2 to %s", prose.Grouped(maxSimulations))
	}
	if options.Edges < 1 {
		return usagef("--top must be at least 1")
	}
	fit, err := openFit(c, args[0])
	if err != nil {
		return err
	}
	var g *graph.Graph
	if len(args) > 1 {
		if g, _, err = fit.readGraph(c, args[1]); err != nil {
			return err
		}
	}
	check, err := fit.Check(c.Context, g, options)
	if err != nil {
		return inFile(args[len(args)-1], err)
	}
	if c.Bool("json") {
		return printJSON(c, check)
	}
	w := tabwriter.NewWriter(c.App.Writer, 0, 0, 2, ' ', 0)
	printStatistics(w, check)
	if fit.Options.Structure.ModelsEdges() && !fit.Graph.Bipartite() {
		printDisconnected(w, check.Disconnected, fit.Blocks, options.Edges)
	}
	printSurprising(w, check.Surprising)
	return w.Flush()
}

func printStatistics(w io.Writer, check *sbm.Check) {
	if len(check.Statistics) == 0 {
		return
	}
	fmt.Fprintf(w, "The graph beside %s from the fit:\n", prose.Count(check.Simulations, "simulation"))
	fmt.Fprintln(w, "  statistic\tobserved\tsimulated\t99% range\tverdict")
	for _, s := range check.Statistics {
		name := strings.ReplaceAll(s.Name, "_", " ")
		if attribute, ok := strings.CutPrefix(s.Name, "same:"); ok {
			name = "same " + oneLine(attribute)
		}
		if s.Layer != "" {
			name += " in " + oneLine(s.Layer)
		}
		fmt.Fprintf(w, "  %s\t%.4g\t%.4g\t%.4g to %.4g\t%s\n", name, s.Observed, s.Mean, s.Lower, s.Upper, verdictOn(s))
	}
	fmt.Fprintln(w)
}

// verdictOn tells a slight miss from a gross one, since a large graph shows up the least misfit.
func verdictOn(s sbm.CheckedStatistic) string {
	const slightShare, slightGap = 0.1, 0.02
	gap, verdict := s.Observed-s.Mean, "higher than the model gives"
	if gap < 0 {
		verdict = "lower than the model gives"
	}
	switch {
	case s.Observed >= s.Lower && s.Observed <= s.Upper:
		return "fits"
	case math.Abs(gap) < slightShare*math.Abs(s.Mean), s.Name == "assortativity" && math.Abs(gap) < slightGap:
		return "slightly " + verdict
	}
	return verdict
}

func printDisconnected(w io.Writer, disconnected []sbm.DisconnectedBlock, blocks, most int) {
	if len(disconnected) == 0 {
		fmt.Fprint(w, "No block is disconnected inside.\n\n")
		return
	}
	fmt.Fprintf(w, "Disconnected inside: %d of %s. That is natural for a role or a side, but not for a community.\n",
		len(disconnected), prose.Count(blocks, "block"))
	fmt.Fprintln(w, "  block\tnodes\tlargest piece\tpieces\tsimulated pieces")
	for _, b := range disconnected[:min(most, len(disconnected))] {
		fmt.Fprintf(w, "  %d\t%d\t%d\t%d\t%.1f\n", b.Block, b.Nodes, b.Largest, b.Pieces, b.SimulatedPieces)
	}
	if len(disconnected) > most {
		fmt.Fprintf(w, "  and %d more (--top or --json lists them)\n", len(disconnected)-most)
	}
	fmt.Fprintln(w)
}

func printSurprising(w io.Writer, edges []sbm.SurprisingEdge) {
	valued := slices.ContainsFunc(edges, func(e sbm.SurprisingEdge) bool { return e.Expected != "" })
	fmt.Fprint(w, "The most surprising edges:\n  source\ttarget\tprobability")
	if valued {
		fmt.Fprint(w, "\tvalue\texpected")
	}
	fmt.Fprint(w, "\tsurprise (nats)")
	if len(edges) > 0 && edges[0].Layer != "" {
		fmt.Fprint(w, "\tlayer")
	}
	if len(edges) > 0 && edges[0].Window != nil {
		fmt.Fprint(w, "\twindow")
	}
	fmt.Fprintln(w)
	for _, e := range edges {
		fmt.Fprintf(w, "  %s\t%s\t%.3g", oneLine(e.Source), oneLine(e.Target), e.Probability)
		if valued {
			fmt.Fprintf(w, "\t%s\t%s", oneLine(e.Value), oneLine(e.Expected))
		}
		if fmt.Fprintf(w, "\t%.1f", e.Surprise); e.Layer != "" {
			fmt.Fprintf(w, "\t%s", oneLine(e.Layer))
		}
		if e.Window != nil {
			fmt.Fprintf(w, "\t%d", *e.Window)
		}
		fmt.Fprintln(w)
	}
}
