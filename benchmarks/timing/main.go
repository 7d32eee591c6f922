// Command timing measures netfit's commands and library calls on fresh graphs.
//
//	go run ./benchmarks/timing [-sections commands,shapes,effort,threads,growth] [-edges N]
//
// The sections are:
//
//	commands  every command and its library call, on a small and a large graph, ranked by cost per edge
//	shapes    awkward graphs, each beside a planted graph with as many edges
//	effort    time and description length against --effort
//	threads   one thread against two, and whether their results are identical
//	growth    time and peak memory as the edges grow tenfold, twice, at a fixed number of blocks
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
)

// bench holds the settings and the working directory of a run.
type bench struct {
	ctx     context.Context
	netfit  string
	dir     string
	seed    uint64
	threads int
	edges   int
	only    string
	graph   string
	// python and r, unless empty, are interpreters that have the packages.
	python, r string
}

type section struct {
	name string
	run  func(*bench) error
	// edges is the size of the largest graph unless -edges is given.
	edges int
}

// The library is called last, because a child's peak memory counts its parent's.
var sections = []section{
	{"shapes", (*bench).shapes, 1_000_000},
	{"effort", (*bench).effort, 1_000_000},
	{"threads", (*bench).threadScaling, 10_000_000},
	{"growth", (*bench).growth, 100_000_000},
	{"commands", (*bench).commands, 200_000},
}

func main() {
	log.SetFlags(0)
	var b bench
	chosen := flag.String("sections", "commands", "which to run, with commas, or all")
	flag.IntVar(&b.edges, "edges", 0, "size of the largest graph (default 200,000 for commands, 1 million for shapes and effort, 10 million for threads, 100 million for growth)")
	flag.StringVar(&b.only, "only", "", "run only the commands and shapes whose name contains this")
	flag.StringVar(&b.graph, "graph", "", "a file for effort and threads to use instead of a planted graph")
	flag.StringVar(&b.netfit, "netfit", "", "the program (default: built from this checkout)")
	flag.StringVar(&b.python, "python", "", "a Python that has the package, to time the commands through it too")
	flag.StringVar(&b.r, "r", "", "an Rscript that has the package, likewise")
	flag.IntVar(&b.threads, "threads", 2, "cores to use")
	flag.Uint64Var(&b.seed, "seed", 0, "seed of the graphs (default: a fresh one)")
	flag.Parse()
	if err := b.run(strings.Split(*chosen, ",")); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(chosen []string) (err error) {
	for _, name := range chosen {
		if name != "all" && !slices.ContainsFunc(sections, func(s section) bool { return s.name == name }) {
			return fmt.Errorf("there is no section %q", name)
		}
	}
	var stop func()
	b.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if b.dir, err = os.MkdirTemp("", "netfit-timing-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if b.netfit == "" {
		b.netfit = b.path("netfit.exe")
		if out, err := exec.CommandContext(b.ctx, "go", "build", "-o", b.netfit, "github.com/netfit/netfit/cmd/netfit").CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
	}
	if b.seed == 0 {
		b.seed = uint64(rand.Uint32())
	}
	fmt.Printf("seed %d, %d threads\n", b.seed, b.threads)
	for _, s := range sections {
		if !slices.Contains(chosen, s.name) && !slices.Contains(chosen, "all") {
			continue
		}
		sized := *b
		if sized.edges == 0 {
			sized.edges = s.edges
		}
		fmt.Printf("\n== %s\n", s.name)
		if err := s.run(&sized); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// printRow prints a line of a table, with a dash for a figure that does not apply.
func printRow(format string, cells ...any) {
	fmt.Println(strings.ReplaceAll(fmt.Sprintf(format, cells...), "NaN", "  -"))
}
