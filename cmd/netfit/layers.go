package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/sbm"
)

func layerFlag() cli.Flag {
	return &cli.StringFlag{Name: "layer", Usage: "`COLUMN` that parts the edges into layers, or none", DefaultText: "a column named layer"}
}

func timeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "time", Usage: "`COLUMN` of the edges' times; nodes may then change block between windows"},
		&cli.StringFlag{Name: "window", Usage: "length `SPAN` of a window: as in 30m, 1h, 7d, 1mo, or a number in the unit of the times", DefaultText: "chosen from the data"},
	}
}

// readLayerFlags uses a column of layers unasked only where the command, and its other flags, allow layers.
func readLayerFlags(c *cli.Context, options *read.Options) error {
	options.Layer, options.Time, options.Window = c.String("layer"), c.String("time"), c.String("window")
	obstacle := ""
	if structure := c.String("structure"); sbm.Structure(structure).CheckLayers() != nil {
		obstacle = "--structure " + structure
	} else if c.Bool("mixed") {
		obstacle = "--mixed"
	}
	if obstacle != "" && (options.Layer != "" && options.Layer != "none" || options.Time != "") {
		return usagef("%s cannot be used with --layer or --time", obstacle)
	}
	options.FindLayer = obstacle == "" && slices.ContainsFunc(c.Command.Flags, func(f cli.Flag) bool { return f.Names()[0] == "layer" })
	return nil
}
