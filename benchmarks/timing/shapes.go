package main

import (
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/internal/random"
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
		{name: "tree", edges: grownTree(b.edges, b.seed, false)},
		{name: "hub-tree", edges: grownTree(b.edges, b.seed, true)},
		{name: "sparse", edges: drawn(planted.Spec{Nodes: 2 * b.edges / 3, Blocks: 1, Degree: 3, Seed: b.seed})},
		{name: "faint", edges: drawn(planted.Spec{Nodes: b.edges, Blocks: 2, Degree: 2, Noise: 0.02, Seed: b.seed})},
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

// grownTree joins each node to a random earlier one, or to one in proportion to its degree.
func grownTree(edges int, seed uint64, byDegree bool) iter.Seq[graph.Edge] {
	stream, ends := random.Stream(seed), []int{0}
	return joined(edges, func(i int) (int, int) {
		if !byDegree {
			return stream.IntN(i + 1), i + 1
		}
		parent := ends[stream.IntN(len(ends))]
		ends = append(ends, parent, i+1)
		return parent, i + 1
	})
}

func (b *bench) shapes() error {
	path, err := b.writePlanted(b.communities(b.edges))
	if err != nil {
		return err
	}
	usual, err := b.timeFit(path)
	if err != nil {
		return err
	}
	printRow("%-12s %9s %9s %7s %9s %8s %8s %6s", "shape", "nodes", "edges", "blocks", "seconds", "peak MB", "ns/edge", "ratio")
	report := func(name string, f fitted) {
		printRow("%-12s %9d %9d %7d %9.3f %8.0f %8.0f %6.1f", name, f.Nodes, f.Edges, f.Blocks,
			f.seconds, f.peakBytes/(1<<20), f.nanosPerEdge(), f.nanosPerEdge()/usual.nanosPerEdge())
	}
	report("planted", usual)
	for _, s := range b.awkwardShapes() {
		if !strings.Contains(s.name, b.only) {
			continue
		}
		if path, err = b.writeEdges("shape.csv", "source,target", s.edges, nil); err != nil {
			return err
		}
		awkward, err := b.timeFit(path, s.flags...)
		if err != nil {
			return err
		}
		report(s.name, awkward)
	}
	return nil
}
