package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/io/result"
	"github.com/netfit/netfit/sbm"
)

func generateCommand() *cli.Command {
	return &cli.Command{
		Name:      "generate",
		Usage:     "draw a graph with known blocks, from flags or as a twin of a fitted one",
		UsageText: "netfit generate [flags]\nnetfit generate DIR [flags]",
		Flags: append([]cli.Flag{
			outputFlag("write the edges as CSV to `FILE` instead of standard output"),
			&cli.StringFlag{Name: "labels", Usage: "write the true blocks to `FILE`", DefaultText: "NAME-labels.csv with -o NAME.csv"},
			seedFlag(), threadsFlag(), quietFlag(), forceFlag(),
		}, plantedFlags()...),
		Action: runGenerate,
	}
}

// plantedFlags describe a planted graph. A twin takes all of this from its fit.
func plantedFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntFlag{Name: "nodes", Aliases: []string{"n"}, Value: 1000, Usage: "number `N` of nodes"},
		&cli.IntFlag{Name: "blocks", Aliases: []string{"k"}, Usage: "number `K` of blocks", DefaultText: "N^0.35"},
		&cli.Float64Flag{Name: "degree", Value: 20, Usage: "mean `DEGREE`, in and out together"},
		&cli.Float64Flag{Name: "noise", Value: 0.3, Usage: "`SHARE` of edges placed without regard to blocks"},
		&cli.StringFlag{Name: "shape", Value: string(sbm.CommunityShape), Usage: "`SHAPE` of the blocks: community, roles or bipartite"},
		&cli.Float64Flag{Name: "tail", Usage: "Pareto `EXPONENT` of the degrees: 1.8 is heavy, 4 mild", DefaultText: "even degrees"},
		&cli.IntSliceFlag{Name: "groups", Usage: "gather communities into a hierarchy with these `COUNTS` of groups, such as 8,2"},
		&cli.StringFlag{Name: "values", Usage: "give edges values from `FAMILY`: " + strings.Join(sbm.PlantedFamilies(), ", ")},
		&cli.IntFlag{Name: "layers", Usage: "draw `N` layers on the same blocks, each of the given degree"},
		&cli.IntFlag{Name: "noise-layers", Usage: "add `N` layers that ignore the blocks"},
		&cli.IntFlag{Name: "windows", Usage: "draw the edges anew in `N` windows of time"},
		&cli.Float64Flag{Name: "redrawn", Value: 0.05, Usage: "`SHARE` of the nodes that are given any block after each window"},
		&cli.IntFlag{Name: "attributes", Usage: "add `N` categories to the labels, which name each node's block"},
		&cli.Float64Flag{Name: "attribute-noise", Value: 0.5, Usage: "`SHARE` of the categories that name any block instead"},
		switchFlag("directed", "give edges a direction"),
	}
}

func runGenerate(c *cli.Context) error {
	edgePath, labelPath, err := generatePaths(c)
	if err != nil {
		return err
	}
	simulate := plant
	if c.Args().Present() {
		simulate = drawTwin
	}
	s, err := simulate(c)
	if err != nil {
		return err
	}
	pool := parallel.NewPool(c.Int("threads"))
	defer pool.Close()
	// The labels are written inside, so that a failure in either file leaves neither.
	err = writeOutput(c, edgePath, func(w io.Writer) error {
		if err := edgeTable(s, !c.Args().Present()).Write(c.Context, w, pool); err != nil || labelPath == "" {
			return err
		}
		return writeOutput(c, labelPath, func(w io.Writer) error {
			return result.WithAttributes(labelTable(s), s.Attributes).Write(c.Context, w, pool)
		})
	})
	if err == nil {
		describeSimulation(c, s, labelPath)
	}
	return err
}

// generatePaths returns where the edges and the labels go, and checks that they can. A label path of "" means nowhere.
func generatePaths(c *cli.Context) (edges, labels string, err error) {
	edges, labels = cmp.Or(c.String("output"), "-"), c.String("labels")
	if !c.IsSet("labels") && edges != "-" && !isStream(edges) {
		labels = strings.TrimSuffix(edges, filepath.Ext(edges)) + "-labels.csv"
	}
	if labels != "" && samePlace(edges, labels) {
		return "", "", usagef("the edges and the labels cannot both go to %s", edges)
	}
	return edges, labels, cmp.Or(checkOutput(c, edges), checkOutput(c, labels))
}

// samePlace compares two paths that need not exist yet.
func samePlace(a, b string) bool {
	sameFile := func(a, b string) bool {
		first, errFirst := os.Stat(a)
		second, errSecond := os.Stat(b)
		return errFirst == nil && errSecond == nil && os.SameFile(first, second)
	}
	return sameFile(a, b) && !isStream(a) || filepath.Base(a) == filepath.Base(b) && sameFile(filepath.Dir(a), filepath.Dir(b))
}

func plant(c *cli.Context) (*sbm.Simulation, error) {
	for _, pair := range [][2]string{{"redrawn", "windows"}, {"attribute-noise", "attributes"}} {
		if c.IsSet(pair[0]) && c.Int(pair[1]) == 0 {
			return nil, usagef("--%s needs --%s", pair[0], pair[1])
		}
	}
	s, err := sbm.Generate(c.Context, sbm.Planted{
		Shape: sbm.Shape(c.String("shape")), Nodes: c.Int("nodes"), Blocks: c.Int("blocks"),
		Degree: c.Float64("degree"), Noise: c.Float64("noise"), Tail: c.Float64("tail"),
		Directed: c.Bool("directed"), Groups: c.IntSlice("groups"), Values: c.String("values"),
		Layers: c.Int("layers"), NoiseLayers: c.Int("noise-layers"), Windows: c.Int("windows"), Redrawn: c.Float64("redrawn"),
		Attributes: c.Int("attributes"), AttributeNoise: c.Float64("attribute-noise"),
		Seed: c.Uint64("seed"), Threads: c.Int("threads"),
	})
	if errors.Is(err, sbm.ErrImpossible) {
		return nil, usageError{err}
	}
	return s, err
}

func drawTwin(c *cli.Context) (*sbm.Simulation, error) {
	args, err := arguments(c, "DIR")
	if err != nil {
		return nil, err
	}
	for _, flag := range plantedFlags() {
		if name := flag.Names()[0]; c.IsSet(name) {
			return nil, usagef("--%s is for planted graphs; a twin takes everything from %s", name, args[0])
		}
	}
	fit, err := loadFit(c, args[0])
	if err != nil {
		return nil, err
	}
	return fit.Simulate(c.Context, sbm.TwinOptions{Seed: c.Uint64("seed"), Threads: c.Int("threads")})
}

func describeSimulation(c *cli.Context, s *sbm.Simulation, labelPath string) {
	say(c, "Drew %s among %s in %s.", prose.Count(len(s.Edges), "edge"), prose.Count(len(s.Names), "node"),
		prose.Count(int(slices.Max(s.Blocks))+1, "block"))
	var flags []string
	if s.Directed {
		flags = append(flags, "--directed")
	}
	if s.Sides != nil {
		flags = append(flags, "--bipartite")
	}
	if s.Layers != nil && s.Layers.Name != "layer" {
		flags = append(flags, "--layer", strconv.Quote(s.Layers.Name))
	}
	if s.Windows != nil {
		flags = append(flags, "--time window --window 1")
	}
	if flags != nil {
		say(c, "Read the edges with %s.", strings.Join(flags, " "))
	}
	if labelPath == "" {
		say(c, "--labels FILE writes the true blocks.")
	} else if labelPath != "-" {
		say(c, "The true blocks are in %s.", labelPath)
	}
}
