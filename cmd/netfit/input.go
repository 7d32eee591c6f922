package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/sbm"
)

// readFlags are the flags of every command that reads a graph.
func readFlags() []cli.Flag {
	const category = "Reading the file:"
	text := func(name, usage string) cli.Flag {
		return &cli.StringFlag{Name: name, Usage: usage, Category: category}
	}
	toggle := func(name, usage string) cli.Flag {
		flag := switchFlag(name, usage)
		flag.Category = category
		return flag
	}
	return []cli.Flag{
		toggle("directed", "edges lead from source to target"),
		toggle("undirected", "edges have no direction"),
		toggle("bipartite", "sources and targets are different kinds of node"),
		toggle("unipartite", "sources and targets are one kind of node, whatever their columns are called"),
		text("source", "`COLUMN` of the sources, by name or by number from 1"),
		text("target", "`COLUMN` of the targets"),
		text("weight", "`COLUMN` of the edge values, or none"),
		text("nodes", "`FILE` of nodes, with isolated ones and attributes"),
		text("repeats", "`RULE` for a pair that is listed again: merge, keep, sum or mean"),
		text("format", "`NAME` of the file's format: "+strings.Join(read.Formats(), ", ")),
		text("encoding", "`NAME` of the text's encoding, such as windows-1252"),
		text("delimiter", "`NAME` of what parts the fields: comma, tab, semicolon, bar or space"),
		text("decimal", "decimal `MARK`: point or comma"),
		text("header", "`yes|no`: the first row names the columns"),
		text("comments", "`yes|no`: lines that start with # or % are comments"),
		text("sheet", "`NAME` of the workbook's sheet"),
		text("names", "node `ATTRIBUTE` that names the nodes in a graph format, or id"),
	}
}

// readOptions gathers the reading flags, and those of the model that bear on reading.
func readOptions(c *cli.Context) (read.Options, error) {
	options := read.Options{
		Directed: c.Bool("directed"), Undirected: c.Bool("undirected"), Bipartite: c.Bool("bipartite"), Unipartite: c.Bool("unipartite"),
		PreferSides: c.Bool("mixed") && c.String("structure") != "assortative",
		Source:      c.String("source"), Target: c.String("target"), Weight: c.String("weight"),
		Nodes: c.String("nodes"), Repeats: c.String("repeats"), Format: c.String("format"),
		Encoding: c.String("encoding"), Delimiter: c.String("delimiter"), Decimal: c.String("decimal"),
		Header: c.String("header"), Comments: c.String("comments"), Sheet: c.String("sheet"), Names: c.String("names"),
		Covariates: c.StringSlice("covariates"),
		TextValues: c.String("values") == "categorical",
		KeepZeros:  !sbm.Structure(c.String("structure")).ModelsEdges(),
		Threads:    c.Int("threads"),
	}
	if c.String("values") == "none" {
		options.Weight = "none"
	}
	if err := readLayerFlags(c, &options); err != nil {
		return options, err
	}
	if err := options.Validate(); err != nil {
		return options, usageError{err}
	}
	return options, nil
}

// readGraph reads a graph as the flags say.
func readGraph(c *cli.Context, path string) (*graph.Graph, *read.Account, error) {
	options, err := readOptions(c)
	if err != nil {
		return nil, nil, err
	}
	return read.File(c.Context, path, options)
}

// readForExport reads a graph as the flags say, and also returns it with the values that --values none leaves unread.
func readForExport(c *cli.Context, path string) (g, whole *graph.Graph, account *read.Account, err error) {
	options, err := readOptions(c)
	if err != nil {
		return nil, nil, nil, err
	}
	load := func() (*graph.Graph, *read.Account, error) { return read.File(c.Context, path, options) }
	if !c.IsSet("export") || options.Weight == c.String("weight") {
		g, account, err = load()
		return g, g, account, err
	}
	if path == "-" || isStream(path) { // these give their bytes once
		data, name, err := readStream(c, path)
		if err != nil {
			return nil, nil, nil, err
		}
		load = func() (*graph.Graph, *read.Account, error) {
			return read.From(c.Context, bytes.NewReader(data), name, options)
		}
	}
	if g, account, err = load(); err != nil {
		return nil, nil, nil, err
	}
	options.Weight = c.String("weight")
	if whole, _, err = load(); err != nil {
		return nil, nil, nil, fmt.Errorf("the export needs the edges' values, unless you pass --weight none: %w", err)
	}
	if whole.NodeCount() != g.NodeCount() {
		return nil, nil, nil, fmt.Errorf("%s has other nodes when its values are read; pass --header, or --weight none", account.File)
	}
	return g, whole, account, nil
}

func readStream(c *cli.Context, path string) (data []byte, name string, err error) {
	if path == "-" {
		data, err = io.ReadAll(c.App.Reader)
		return data, "standard input", err
	}
	data, err = os.ReadFile(path)
	return data, path, err
}

// sayHowRead begins a summary.
func sayHowRead(c *cli.Context, g *graph.Graph, account *read.Account) {
	nodes, kind := prose.Count(g.NodeCount(), "node"), "undirected edge"
	if sides := g.SideCounts(); g.Bipartite() {
		nodes += fmt.Sprintf(" (%s on one side, %s on the other)", prose.Grouped(sides[0]), prose.Grouped(sides[1]))
	}
	if g.Directed() {
		kind = "directed edge"
	}
	say(c, "Read %s: %s and %s.", account.File, nodes, prose.Count(g.EdgeCount(), kind))
	sayNotes(c, account.Notes)
}

func sayNotes(c *cli.Context, notes []string) {
	for _, note := range notes {
		say(c, "  %s", note)
	}
}

// labelFile is a table of labels for the nodes of a graph.
type labelFile struct {
	*read.Labels
	path  string
	graph *graph.Graph
}

func readLabels(c *cli.Context, path string, g *graph.Graph) (*labelFile, error) {
	options := read.Options{Encoding: c.String("encoding"), Threads: c.Int("threads")}
	if filepath.Base(path) == "nodes.csv" {
		options.Encoding = "" // a result is UTF-8, whatever its input was
	}
	labels, err := read.LabelFileOf(c.Context, g, path, options)
	return &labelFile{labels, path, g}, err
}

// column returns each node's label, or -1, and the labels as written. The name "" picks the partition.
func (f *labelFile) column(name string) (labels []int32, written []string, err error) {
	labels, written, err = f.Blocks(f.graph, name)
	if err == nil && slices.Max(labels) < 0 {
		err = fmt.Errorf("%s: none of its nodes is in the graph", f.path)
	}
	return labels, written, err
}

// notes tells of nodes that the graph lacks, which may be misspelt.
func (f *labelFile) notes() []string {
	strangers := f.Strangers(f.graph)
	if len(strangers) == 0 {
		return f.Notes()
	}
	return append(f.Notes(), fmt.Sprintf("Ignored %s of %s that the graph lacks, such as %q.", prose.Count(len(strangers), "node"), f.path, strangers[0]))
}
