package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/sheet"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/io/result"
	"github.com/netfit/netfit/sbm"
)

// predictedDigits is the number of significant digits in predicted tables.
const predictedDigits = 6

// savedFit is a result directory, with how its graph was read.
type savedFit struct {
	*sbm.Result
	input read.Account
}

// openFit loads a result, once the flags and the output are known to be usable.
func openFit(c *cli.Context, dir string) (*savedFit, error) {
	if _, err := readOptions(c); err != nil {
		return nil, err
	}
	if err := checkOutput(c, c.String("output")); err != nil {
		return nil, err
	}
	fit, err := loadFit(c, dir)
	if err != nil {
		return nil, err
	}
	saved := &savedFit{Result: fit}
	return saved, result.LoadInput(dir, &saved.input)
}

// loadFit opens a result, and warns of one that is unfinished.
func loadFit(c *cli.Context, dir string) (*sbm.Result, error) {
	fit, err := result.Load(c.Context, dir)
	if err == nil && fit.CutShort {
		say(c, "The time limit cut the fit in %s short, so do not rely on what follows from it.", dir)
	}
	return fit, err
}

// readOptions reads another file as the fit read its own, except where a flag
// says otherwise. How a file is spelt carries over only to one of the same name.
func (f *savedFit) readOptions(c *cli.Context, path string) (read.Options, error) {
	o, err := readOptions(c)
	if err != nil {
		return o, err
	}
	fitted, g := f.input.Options, f.Graph
	if o.Directed && !g.Directed() || o.Undirected && g.Directed() || o.Bipartite && !g.Bipartite() || o.Unipartite && g.Bipartite() {
		return o, usagef("--directed, --undirected, --unipartite and --bipartite must agree with the fit, which sets them by default")
	}
	o.Directed, o.Undirected, o.Bipartite, o.Unipartite = g.Directed(), !g.Directed(), g.Bipartite(), !g.Bipartite()
	o.IfPresent = o.Source == "" && o.Target == "" && o.Weight == ""
	o.TextValues, o.KeepZeros = fitted.TextValues, !f.Options.Structure.ModelsEdges()
	if g.Layered() {
		o.Time, o.Fitted = fitted.Time, &f.input.Windows
		if g.Layers() != nil {
			o.Layer = cmp.Or(fitted.Layer, g.Layers().Name)
		}
	}
	o.Repeats, o.Names = cmp.Or(o.Repeats, fitted.Repeats), cmp.Or(o.Names, fitted.Names)
	for _, column := range g.Covariates() {
		o.Covariates = append(o.Covariates, column.Name)
	}
	if filepath.Base(path) == filepath.Base(f.input.File) && path != "-" {
		o.Format, o.Encoding, o.Sheet = cmp.Or(o.Format, fitted.Format), cmp.Or(o.Encoding, fitted.Encoding), cmp.Or(o.Sheet, fitted.Sheet)
		o.Delimiter, o.Decimal = cmp.Or(o.Delimiter, fitted.Delimiter), cmp.Or(o.Decimal, fitted.Decimal)
		o.Header, o.Comments = cmp.Or(o.Header, fitted.Header), cmp.Or(o.Comments, fitted.Comments)
		o.Covariates = fitted.Covariates
	} else if isColumnNumber(fitted.Source) || isColumnNumber(fitted.Target) {
		fitted.Source, fitted.Target = "", ""
	}
	o.Covariates = slices.DeleteFunc(slices.Clone(o.Covariates), g.MakesCovariate)
	o.Source, o.Target, o.Weight = cmp.Or(o.Source, fitted.Source), cmp.Or(o.Target, fitted.Target), cmp.Or(o.Weight, fitted.Weight)
	return o, nil
}

func isColumnNumber(column string) bool {
	_, err := strconv.Atoi(column)
	return err == nil
}

func (f *savedFit) readGraph(c *cli.Context, path string) (*graph.Graph, *read.Account, error) {
	options, err := f.readOptions(c, path)
	if err != nil {
		return nil, nil, err
	}
	g, account, err := read.File(c.Context, path, options)
	if err != nil {
		return nil, nil, err
	}
	names := make([]string, g.NodeCount())
	for node := range names {
		names[node] = g.Name(node)
	}
	if f.unguard(names) {
		list := g.EdgeList()
		list.Names = names
		g, err = graph.Build(c.Context, list, c.Int("threads"))
	}
	return g, account, err
}

// unguard restores names if they came from one of netfit's own tables, and
// reports whether they did: no formula among them is bare, and one that is
// guarded is a node of the fit.
func (f *savedFit) unguard(names []string) bool {
	guarded := false
	for _, name := range names {
		original := sheet.Original(name)
		if sheet.Guard(original) != name {
			return false
		}
		guarded = guarded || original != name && f.hasNode(original)
	}
	if guarded {
		for i, name := range names {
			names[i] = sheet.Original(name)
		}
	}
	return guarded
}

func (f *savedFit) hasNode(name string) bool {
	_, first := f.Graph.Find(name, 0)
	_, second := f.Graph.Find(name, 1)
	return first || second
}

// readFlagsWithout leaves out the reading flags that mean nothing to a command.
func readFlagsWithout(names ...string) []cli.Flag {
	return slices.DeleteFunc(readFlags(), func(flag cli.Flag) bool { return slices.Contains(names, flag.Names()[0]) })
}

// inFile adds the place to an error about a file's content.
func inFile(path string, err error) error {
	if path == "-" {
		path = "standard input"
	}
	if unknown, ok := errors.AsType[*sbm.UnknownNodeError](err); ok {
		if unknown.Line > 0 {
			path += ":" + strconv.Itoa(unknown.Line)
		}
		if !unknown.OtherSide {
			err = fmt.Errorf("%w; netfit assign places new nodes", err)
		}
	}
	return fmt.Errorf("%s: %w", path, err)
}

// printTable writes a table to standard output, or to the file that -o names.
func printTable(c *cli.Context, table sheet.Table) error {
	pool := parallel.NewPool(c.Int("threads"))
	defer pool.Close()
	return writeOutput(c, c.String("output"), func(w io.Writer) error { return table.Write(c.Context, w, pool) })
}
