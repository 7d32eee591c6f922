package main

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/sbm"
)

func compareCommand() *cli.Command {
	return &cli.Command{
		Name:        "compare",
		Usage:       "find which model suits a network best",
		ArgsUsage:   "FILE",
		Description: "Fits each structure that applies, flat and nested, and ranks them by description length.",
		Flags:       slices.Concat([]cli.Flag{jsonFlag(), threadsFlag(), quietFlag(), layerFlag()}, timeFlags(), modelFlags(), attributeFlags(), searchFlags(), readFlags()),
		Action:      runCompare,
	}
}

func runCompare(c *cli.Context) error {
	args, err := arguments(c, "FILE")
	if err != nil {
		return err
	}
	options, err := fitOptions(c)
	if err != nil {
		return err
	}
	if c.IsSet("structure") && options.Structure.ModelsEdges() {
		return usagef("compare tries every structure; its --structure can only be none, for unlisted pairs that were not observed")
	}
	g, account, err := readGraph(c, args[0])
	if err != nil {
		return err
	}
	if g, options.Features, err = readFeatures(c, g, account); err != nil {
		return err
	}
	bar := newProgress(c)
	options.Progress = bar.showFit("fitting each model")
	comparison, err := sbm.Compare(c.Context, g, options)
	bar.clear()
	if err != nil {
		return fmt.Errorf("%s: %w", account.File, err)
	}
	if c.Bool("json") {
		return printJSON(c, comparison)
	}
	sayHowRead(c, g, account)
	sayNotes(c, comparison.Notes)
	w := newTable(c)
	fmt.Fprintln(w, "model\tblocks\tdescription_length\texcess\tflags for fit")
	for _, model := range comparison.Models {
		flags := "--structure " + string(model.Structure)
		if model.Nested {
			flags += " --nested"
		}
		fmt.Fprintf(w, "%s\t%d\t%.2f\t%.2f\t%s\n", model.Name(), model.Blocks, model.DescriptionLength, model.Excess, flags)
	}
	fmt.Fprintf(w, "\n%s\n", comparison.Verdict)
	return w.Flush()
}
