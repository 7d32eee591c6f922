package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/sbm"
)

// readStart fills the options from --init and --fixed, and returns notes for the summary.
func readStart(c *cli.Context, g *graph.Graph, options *sbm.Options) (notes []string, err error) {
	starts := []struct {
		flag    string
		blocks  *[]int32
		written []string
	}{{flag: "fixed", blocks: &options.Fixed}, {flag: "init", blocks: &options.Init}}
	var written []string
	for i, start := range starts {
		if !c.IsSet(start.flag) {
			continue
		}
		file, err := readLabels(c, c.String(start.flag), g)
		if err != nil {
			return nil, err
		}
		if *start.blocks, starts[i].written, err = file.column(""); err != nil {
			return nil, err
		}
		written = append(written, starts[i].written...)
		notes = append(notes, file.notes()...)
	}
	numbers, note := blockNumbers(written)
	for _, start := range starts {
		for node, label := range *start.blocks {
			if label >= 0 {
				(*start.blocks)[node] = numbers[start.written[label]]
			}
		}
	}
	return append(notes, note...), nil
}

// blockNumbers gives each label its own number if all are block numbers, and
// otherwise numbers them in order and says so.
func blockNumbers(labels []string) (numbers map[string]int32, notes []string) {
	numbers = map[string]int32{}
	areNumbers := !slices.ContainsFunc(labels, func(label string) bool {
		n, err := strconv.ParseInt(label, 10, 32)
		numbers[label] = int32(n)
		return err != nil || n < 0
	})
	if areNumbers {
		return numbers, nil
	}
	const mostShown = 20
	var shown []string
	clear(numbers)
	for _, label := range labels {
		if _, seen := numbers[label]; seen {
			continue
		}
		if len(numbers) < mostShown {
			shown = append(shown, fmt.Sprintf("%d for %q", len(numbers), label))
		} else if len(numbers) == mostShown {
			shown = append(shown, "and so on")
		}
		numbers[label] = int32(len(numbers))
	}
	return numbers, []string{"The given labels were numbered " + strings.Join(shown, ", ") + "."}
}
