package main

import (
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
)

type shape struct {
	name  string
	edges iter.Seq[graph.Edge]
	flags []string
}

// awkwardShapes are sized so that, at a million edges, they are a hub with a
// million neighbours, 100,000 components, a dense graph of 5,000 nodes and 2,000 blocks.
func (b *bench) awkwardShapes() []shape {
	scale := math.Sqrt(float64(b.edges) / 1e6)
	side := int(math.Sqrt(float64(b.edges) / 2))
	dense := planted.Spec{Nodes: int(5000 * scale), Blocks: 10, Degree: 1500 * scale, Noise: 0.8, Seed: b.seed}
	many := b.communities(b.edges)
	many.Blocks = int(2000 * scale)
	return []shape{
		{name: "hub", edges: joined(b.edges, func(i int) (int, int) { return 0, i + 1 })},
		{name: "path", edges: joined(b.edges, func(i int) (int, int) { return i, i + 1 })},
		{name: "grid", edges: joined(2*side*(side-1), func(i int) (int, int) {
			line, step := i/2/(side-1), i/2%(side-1)
			if i%2 == 0 {
				return line*side + step, line*side + step + 1
			}
			return step*side + line, (step+1)*side + line
		})},
		// Five-node cliques, in which each node is joined to the next two.
		{name: "components", edges: joined(b.edges, func(i int) (int, int) {
			first, node, step := i/10*5, i%5, 1+i%10/5
			return first + node, first + (node+step)%5
		})},
		{name: "dense", edges: drawn(dense)},
		{name: "many blocks", edges: drawn(many), flags: []string{"-k", strconv.Itoa(many.Blocks)}},
	}
}

func joined(edges int, ends func(edge int) (int, int)) iter.Seq[graph.Edge] {
	return func(yield func(graph.Edge) bool) {
		for i := range edges {
			if from, to := ends(i); !yield(graph.Edge{From: int32(from), To: int32(to)}) {
				return
			}
		}
	}
}

func (b *bench) shapes() error {
	printRow("%-12s %9s %9s %7s %9s %8s %8s %16s %6s", "shape", "nodes", "edges", "blocks", "seconds", "peak MB", "ns/edge", "planted ns/edge", "ratio")
	for _, s := range b.awkwardShapes() {
		if !strings.Contains(s.name, b.only) {
			continue
		}
		path, err := b.writeEdges("shape.csv", "source,target", s.edges, nil)
		if err != nil {
			return err
		}
		awkward, err := b.timeFit(path, s.flags...)
		if err != nil {
			return err
		}
		usual, err := b.timeTwin(awkward, s.flags)
		if err != nil {
			return err
		}
		printRow("%-12s %9d %9d %7d %9.3f %8.0f %8.0f %16.0f %6.2f", s.name, awkward.Nodes, awkward.Edges, awkward.Blocks,
			awkward.seconds, awkward.peakBytes/(1<<20), awkward.nanosPerEdge(), usual.nanosPerEdge(), awkward.nanosPerEdge()/usual.nanosPerEdge())
	}
	return nil
}

// timeTwin fits a planted graph with the same nodes, edges and blocks, under the same flags.
func (b *bench) timeTwin(awkward fitted, flags []string) (fitted, error) {
	twin := b.communities(awkward.Edges)
	twin.Nodes, twin.Blocks, twin.Degree = awkward.Nodes, awkward.Blocks, 2*float64(awkward.Edges)/float64(awkward.Nodes)
	twin.Noise = 0.02 // so that blocks are clear even at low degree: faint ones take far longer
	twin.Seed++
	path, err := b.writePlanted(twin)
	if err != nil {
		return fitted{}, err
	}
	return b.timeFit(path, flags...)
}
