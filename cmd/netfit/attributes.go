package main

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/io/read"
)

// attributeFlags bring what is known of the nodes into the model.
func attributeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "attributes", Usage: "node attributes `A,B` that may inform the blocks, as from --nodes; write A:category for numeric codes"},
		featuresFlag(),
	}
}

func featuresFlag() cli.Flag {
	return &cli.StringFlag{Name: "features", Usage: "`FILE` of the nodes' words or tags, as node,feature and perhaps count"}
}

// readFeatures reads those that --features names, if any. It returns the graph with the
// nodes that only they have, unless it has two sides, and tells the account of those.
func readFeatures(c *cli.Context, g *graph.Graph, account *read.Account) (*graph.Graph, *graph.Features, error) {
	path := c.String("features")
	if !c.IsSet("features") {
		return g, nil, nil
	}
	table, err := read.FeatureFileOf(c.Context, g, path, read.Options{Encoding: c.String("encoding"), Threads: c.Int("threads")})
	if err != nil {
		return nil, nil, err
	}
	features, err := table.Of(g)
	strangers := table.Strangers(g)
	if mayAllBeNew := c.Command.Name == assignCommand().Name && !g.Bipartite(); len(strangers) == 0 || err != nil && !mayAllBeNew {
		return g, features, err
	}
	if g.Bipartite() {
		account.Notes = append(account.Notes, fmt.Sprintf("Ignored %s of %s that the graph lacks, such as %q (--nodes adds nodes).", prose.Count(len(strangers), "node"), path, strangers[0]))
		return g, features, nil
	}
	account.Notes = append(account.Notes, fmt.Sprintf("%s adds %s, such as %q (--features).", path, prose.Count(len(strangers), "isolated node"), strangers[0]))
	if g, err = withNodes(c, g, strangers); err != nil {
		return nil, nil, err
	}
	features, err = table.Of(g)
	return g, features, err
}

// withNodes returns a graph of one kind of node with those of some names that it lacks.
func withNodes(c *cli.Context, g *graph.Graph, names []string) (*graph.Graph, error) {
	list := g.EdgeList()
	list.Attributes = slices.Clone(list.Attributes)
	for _, name := range names {
		if _, has := g.Find(name, 0); !has {
			list.Names = append(list.Names, name)
		}
	}
	for i, a := range list.Attributes {
		list.Attributes[i].Texts = slices.Concat(a.Texts, make([]string, len(list.Names)-len(a.Texts)))
	}
	return graph.Build(c.Context, list, c.Int("threads"))
}

// readFeatures gives the job its features, and both graphs any nodes that those add.
func (j *fitJob) readFeatures(g, whole *graph.Graph) (_, _ *graph.Graph, err error) {
	grown, features, err := readFeatures(j.c, g, j.account)
	if j.options.Features = features; err != nil || whole == g {
		return grown, grown, err
	}
	if grown != g {
		whole, err = withNodes(j.c, whole, grown.EdgeList().Names)
	}
	return grown, whole, err
}
