package main

import (
	"fmt"
	"math"
	"strconv"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/sbm"
)

func statsCommand() *cli.Command {
	return &cli.Command{
		Name:      "stats",
		Usage:     "describe a network as netfit reads it",
		ArgsUsage: "FILE",
		Flags:     append([]cli.Flag{jsonFlag(), scheduleFlag(), threadsFlag(), quietFlag()}, readFlags()...),
		Action:    runStats,
	}
}

type graphStats struct {
	Nodes      int                     `json:"nodes"`
	Edges      int                     `json:"edges"`
	SelfLoops  int                     `json:"self_loops"`
	Directed   bool                    `json:"directed"`
	Bipartite  bool                    `json:"bipartite"`
	WeightSum  *float64                `json:"weight_sum,omitempty"`
	Isolated   int                     `json:"isolated"`
	MinDegree  int                     `json:"d_min"`
	MeanDegree float64                 `json:"d_mean"`
	MaxDegree  int                     `json:"d_max"`
	Schedule   sbm.ScheduleDescription `json:"schedule"`
	Input      *read.Account           `json:"input"`
}

func runStats(c *cli.Context) error {
	args, err := arguments(c, "FILE")
	if err != nil {
		return err
	}
	options, err := fitOptions(c)
	if err != nil {
		return err
	}
	g, account, err := readGraph(c, args[0])
	if err != nil {
		return err
	}
	degrees := g.Degrees()
	stats := graphStats{
		Nodes: g.NodeCount(), Edges: g.EdgeCount(), SelfLoops: g.LoopCount(), Directed: g.Directed(), Bipartite: g.Bipartite(),
		WeightSum: weightSum(g.Values()), Isolated: degrees.Isolated, MinDegree: degrees.Min, MeanDegree: degrees.Mean, MaxDegree: degrees.Max,
		Schedule: sbm.DescribeSchedule(g, options.Schedule), Input: account,
	}
	if c.Bool("json") {
		return printJSON(c, stats)
	}
	sayHowRead(c, g, account)
	if g.Values().ZeroMeansNoEdge() {
		say(c, "  A fit that models the wiring reads a value of 0 as no edge.")
	}
	return stats.print(c)
}

// weightSum adds up the known values. It is nil unless they are numbers with a finite sum.
func weightSum(values *graph.Column) *float64 {
	if values == nil || values.Levels != nil {
		return nil
	}
	sum := 0.0
	for _, x := range values.Numbers {
		if !math.IsNaN(x) {
			sum += x
		}
	}
	if math.IsInf(sum, 0) || math.IsNaN(sum) {
		return nil
	}
	return &sum
}

func (s graphStats) print(c *cli.Context) error {
	w := newTable(c)
	fmt.Fprintf(w, "nodes\t%d\nedges\t%d\nself_loops\t%d\ndirected\t%t\nbipartite\t%t\n", s.Nodes, s.Edges, s.SelfLoops, s.Directed, s.Bipartite)
	if s.WeightSum != nil {
		fmt.Fprintf(w, "weight_sum\t%s\n", strconv.FormatFloat(*s.WeightSum, 'g', 12, 64))
	}
	fmt.Fprintf(w, "isolated\t%d\nd_min\t%d\nd_mean\t%.2f\nd_max\t%d\n", s.Isolated, s.MinDegree, s.MeanDegree, s.MaxDegree)
	fmt.Fprintf(w, "schedule\t%s\n\ndegrees\tnodes\tstep\tinner steps\tsnapshot batch\n", s.Schedule.Name)
	for _, class := range s.Schedule.Classes {
		fmt.Fprintf(w, "%d to %d\t%d\t%.3g\t%.1f\t%.1f\n", class.MinDegree, class.MaxDegree, class.Items, class.Step, class.InnerSteps, class.SnapshotBatch)
	}
	fmt.Fprintf(w, "\n%s\n", s.Schedule.Verdict)
	return w.Flush()
}

// newTable aligns tab-separated cells on standard output, once it is flushed.
func newTable(c *cli.Context) *tabwriter.Writer {
	return tabwriter.NewWriter(c.App.Writer, 0, 0, 2, ' ', 0)
}
