package main

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/sbm"
)

func scoreCommand() *cli.Command {
	return &cli.Command{
		Name:      "score",
		Usage:     "measure a partition, from netfit or any other tool",
		ArgsUsage: "FILE PARTITION",
		Description: "Prints the description length of the graph in FILE under PARTITION, a table of nodes and their\n" +
			"blocks such as nodes.csv. Shorter is better.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "truth", Usage: "also print NMI and ARI against the labels in `FILE`, or the overlapping NMI"},
			&cli.BoolFlag{Name: "nested", Usage: "use the nested model", DefaultText: "if PARTITION has a level_1 column"},
			jsonFlag(), threadsFlag(), quietFlag(), layerFlag(),
		}, timeFlags(), modelFlags(), readFlags()),
		Action: runScore,
	}
}

type scores struct {
	*sbm.PartitionScore
	Nested bool `json:"nested"`
	*sbm.Similarity
	OverlappingNMI *float64 `json:"overlapping_nmi,omitempty"`
}

func runScore(c *cli.Context) error {
	args, err := arguments(c, "FILE", "PARTITION")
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
	partition, err := readLabels(c, args[1], g)
	if err != nil {
		return err
	}
	if !c.IsSet("nested") && options.Structure.Nests() {
		options.Nested = partition.Has(levelColumn(1))
	}
	found := scores{Nested: options.Nested}
	// Overlapping groups have no description length, and can only be compared.
	if _, overlapping, _ := partition.groups(); !overlapping || !c.IsSet("truth") {
		levels, err := partition.levels(options.Nested)
		if err != nil && overlapping {
			return fmt.Errorf("%w; overlapping groups can only be compared with --truth", err)
		} else if err != nil {
			return err
		}
		if found.PartitionScore, err = sbm.Score(c.Context, g, options, levels[0], levels[1:]...); err != nil {
			return fmt.Errorf("%s with %s: %w", account.File, args[1], err)
		}
	}
	notes := partition.notes()
	if c.IsSet("truth") {
		truth, err := readLabels(c, c.String("truth"), g)
		if err != nil {
			return err
		}
		if err = found.compare(partition, truth); err != nil {
			return err
		}
		notes = append(notes, truth.notes()...)
	}
	if c.Bool("json") {
		return printJSON(c, found)
	}
	sayHowRead(c, g, account)
	sayNotes(c, notes)
	return found.print(c)
}

func levelColumn(level int) string { return "level_" + strconv.Itoa(level) }

// levels returns the partition and then, if nested, each level above it.
func (f *labelFile) levels(nested bool) ([][]int32, error) {
	var levels [][]int32
	for column := ""; column == "" || nested && f.Has(column); column = levelColumn(len(levels)) {
		labels, _, err := f.column(column)
		if err != nil {
			return nil, err
		}
		levels = append(levels, labels)
	}
	return levels, nil
}

// similarity compares two files.
func similarity(a, b *labelFile) (*sbm.Similarity, error) {
	var labels [2][]int32
	for i, file := range []*labelFile{a, b} {
		var err error
		if labels[i], _, err = file.column(file.likeliestColumn()); err != nil {
			return nil, err
		}
	}
	alike, err := sbm.SimilarityOf(labels[0], labels[1])
	return &alike, err
}

func (s scores) print(c *cli.Context) error {
	w := newTable(c)
	if s.PartitionScore != nil {
		fmt.Fprintf(w, "blocks\t%d\ndescription_length\t%.6f\nnested\t%t\n", s.Blocks, s.DescriptionLength, s.Nested)
		if s.Values != nil {
			fmt.Fprintf(w, "values\t%s\n", s.Values.Family)
		}
	}
	if s.OverlappingNMI != nil {
		fmt.Fprintf(w, "overlapping_nmi\t%.4f\n", *s.OverlappingNMI)
	}
	if s.Similarity != nil {
		fmt.Fprintf(w, "nmi\t%.4f\nari\t%.4f\nlabelled_nodes\t%d\n", s.NMI, s.ARI, s.Nodes)
	}
	return w.Flush()
}
