package main

import (
	"math"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/internal/sheet"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/sbm"
)

func predictCommand() *cli.Command {
	return &cli.Command{
		Name:      "predict",
		Usage:     "give the edge probability of pairs of nodes, or the likeliest missing edges",
		UsageText: "netfit predict DIR PAIRS\nnetfit predict DIR --top N\nnetfit predict DIR --attribute NAME",
		Description: "Prints source,target,probability for each row of PAIRS, in order, from the fit saved in DIR.\n" +
			"A fit with edge values adds the expected value, and one with layers or windows takes them from PAIRS.",
		Flags: slices.Concat([]cli.Flag{
			&cli.IntFlag{Name: "top", Usage: "list the `N` likeliest missing edges instead of reading PAIRS", DefaultText: "none"},
			&cli.StringFlag{Name: "attribute", Usage: "print node,value,probability for the nodes that lack the attribute `NAME`"},
			&cli.Float64Flag{Name: "effort", Usage: "sample `N` times as much", DefaultText: "the fit's effort times its chains"},
			switchFlag("blocks-only", "use the fitted blocks alone, without finer blocks or shared neighbours"),
			outputFlag("write the table to `FILE`"), threadsFlag(), quietFlag(), forceFlag(),
		}, readFlagsWithout("weight", "nodes", "repeats", "names")),
		Action: runPredict,
	}
}

func runPredict(c *cli.Context) error {
	if c.IsSet("attribute") {
		return predictAttribute(c)
	}
	wanted := []string{"DIR", "PAIRS"}
	if c.IsSet("top") {
		wanted = wanted[:1]
	}
	args, err := arguments(c, wanted...)
	if err != nil {
		return err
	}
	options := sbm.PredictOptions{Effort: c.Float64("effort"), BlocksOnly: c.Bool("blocks-only"), Threads: c.Int("threads")}
	if top := c.Int("top"); c.IsSet("top") && (top < 1 || top > sbm.MaxMissingEdges) {
		return usagef("--top must be from 1 to %s", prose.Grouped(sbm.MaxMissingEdges))
	}
	if c.IsSet("effort") && !isPositive(options.Effort) {
		return usagef("--effort must be a positive number")
	}
	fit, err := openFit(c, args[0])
	if err != nil {
		return err
	}
	var predictions *sbm.Predictions
	if c.IsSet("top") {
		predictions, err = fit.MissingEdges(c.Context, c.Int("top"), options)
	} else {
		predictions, err = predictPairs(c, fit, args[1], options)
	}
	if err != nil {
		return err
	}
	if !fit.Options.Structure.ModelsEdges() {
		say(c, "The fit has structure none, so probability is that of a value other than 0, or 1 where 0 is nothing special.")
	}
	return printTable(c, predictionTable(fit.Graph, predictions))
}

func predictPairs(c *cli.Context, fit *savedFit, path string, options sbm.PredictOptions) (*sbm.Predictions, error) {
	reading, err := fit.readOptions(c, path)
	if err != nil {
		return nil, err
	}
	reading.Weight = "none"
	list, err := read.PairFile(c.Context, path, reading)
	if err != nil {
		return nil, err
	}
	fit.unguard(list.Names)
	pairs, err := fit.Locate(list)
	if err != nil {
		return nil, inFile(path, err)
	}
	if options.Covariates = list.Covariates; len(list.Covariates) == 0 && len(reading.Covariates) > 0 && len(fit.Coefficients) > 0 {
		say(c, "The pairs come without covariates, so values are those at average covariates.")
	}
	options.Layers, options.Windows = list.Layers, list.Windows
	if fit.Graph.Layers() != nil && list.Layers == nil {
		say(c, "The pairs come without layers, so each probability is that of an edge in any layer.")
	}
	if fit.Graph.Windows() != nil && list.Windows == nil {
		say(c, "The pairs come without times, so each probability is that of an edge in any window.")
	}
	predictions, err := fit.Predict(c.Context, pairs, options)
	if err != nil {
		return nil, inFile(path, err)
	}
	return predictions, nil
}

func predictionTable(g *graph.Graph, p *sbm.Predictions) sheet.Table {
	header, places := "source,target,probability", []*graph.Column(nil)
	if p.Values != nil {
		header += ",value"
	}
	if p.Layers != nil {
		header, places = header+",layer", append(places, p.Layers)
	}
	if p.Windows != nil {
		header, places = header+",window", append(places, p.Windows)
	}
	return sheet.Table{Header: header, Rows: len(p.Pairs), AppendRow: func(row []byte, i int) []byte {
		row = append(sheet.AppendText(row, g.Name(int(p.Pairs[i].From))), ',')
		row = append(sheet.AppendText(row, g.Name(int(p.Pairs[i].To))), ',')
		row = sheet.AppendNumber(row, p.Probabilities[i], predictedDigits)
		switch {
		case p.Values == nil:
		case p.Labels != nil && !math.IsNaN(p.Values[i]):
			row = sheet.AppendText(append(row, ','), p.Labels[int(p.Values[i])])
		default:
			row = sheet.AppendNumber(append(row, ','), p.Values[i], predictedDigits)
		}
		for _, column := range places {
			row = appendCell(append(row, ','), column, i)
		}
		return row
	}}
}
