package main

import (
	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/internal/sheet"
	"github.com/netfit/netfit/sbm"
)

// predictAttribute fills the gaps of the attribute that --attribute names.
func predictAttribute(c *cli.Context) error {
	for _, flag := range []string{"top", "effort", "blocks-only"} {
		if c.IsSet(flag) {
			return usagef("--%s is for edges, and does not go with --attribute", flag)
		}
	}
	args, err := arguments(c, "DIR")
	if err != nil {
		return err
	}
	fit, err := openFit(c, args[0])
	if err != nil {
		return err
	}
	guesses, err := fit.FillAttribute(c.Context, c.String("attribute"), sbm.PredictOptions{Threads: c.Int("threads")})
	if err != nil {
		return inFile(args[0], err)
	}
	if name := c.String("attribute"); len(guesses) == 0 {
		say(c, "No node lacks %q.", name)
	} else if guesses[0].Category == "" {
		say(c, "The values are the numbers expected. If those are only codes, ask for %s:category.", name)
	}
	g, header := fit.Graph, "node,value,probability"
	if g.Bipartite() {
		header += ",side"
	}
	return printTable(c, sheet.Table{Header: header, Rows: len(guesses), AppendRow: func(row []byte, i int) []byte {
		guess := guesses[i]
		if row = append(sheet.AppendText(row, g.Name(guess.Node)), ','); guess.Category == "" {
			row = append(sheet.AppendNumber(row, guess.Number, predictedDigits), ',')
		} else {
			row = sheet.AppendNumber(append(sheet.AppendText(row, guess.Category), ','), guess.Probability, predictedDigits)
		}
		if g.Bipartite() {
			row = sheet.AppendInt(append(row, ','), g.Side(guess.Node))
		}
		return row
	}})
}
