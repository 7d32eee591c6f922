// Package modeltest holds graphs for tests, and the description length straight from its formulas.
package modeltest

import (
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/family"
)

func lnFactorial(n int) float64 {
	x, _ := math.Lgamma(float64(n + 1))
	return x
}

func lnBinomial(n, k int) float64 { return lnFactorial(n) - lnFactorial(k) - lnFactorial(n-k) }

func lnMultiset(n, m int) float64 { return lnBinomial(n+m-1, m) }

// ReferenceLength writes the published formulas out term by term, from an edge list.
func ReferenceLength(edges []graph.Edge, directed bool, structure model.Structure, levels [][]int32) float64 {
	blocks := levels[0]
	ordered := func(a, b int32) [2]int32 {
		if !directed && a > b {
			a, b = b, a
		}
		return [2]int32{a, b}
	}
	pairsOf := func(n int) int {
		if directed {
			return n * n
		}
		return n * (n + 1) / 2
	}
	between, repeats, sizes := map[[2]int32]int{}, map[[2]int32]int{}, map[int32]int{}
	degrees := [2][]int{make([]int, len(blocks)), make([]int, len(blocks))}
	inner, directions := 0, 1+bulk.OneIf(directed)
	for _, e := range edges {
		between[ordered(blocks[e.From], blocks[e.To])]++
		repeats[ordered(e.From, e.To)]++
		degrees[0][e.From]++
		degrees[directions-1][e.To]++
		inner += bulk.OneIf(blocks[e.From] == blocks[e.To])
	}
	partition := func(labels []int32, sizes map[int32]int) float64 {
		for _, r := range labels {
			sizes[r]++
		}
		nats := math.Log(float64(len(labels))) + lnBinomial(len(labels)-1, len(sizes)-1) + lnFactorial(len(labels))
		for _, n := range sizes {
			nats -= lnFactorial(n)
		}
		return nats
	}
	nats := partition(blocks, sizes)
	if structure == model.None {
		return nats
	}
	orderings := func(pair [2]int32, m int) float64 {
		return lnFactorial(m) + float64(m*bulk.OneIf(!directed && pair[0] == pair[1]))*math.Ln2
	}
	for pair, m := range repeats {
		nats += orderings(pair, m)
	}
	for pair, m := range between {
		if structure != model.Assortative || pair[0] == pair[1] {
			nats -= orderings(pair, m)
		}
	}
	for _, degree := range degrees[:directions] {
		nats += referenceDegrees(degree, blocks, sizes, structure)
	}
	k, outer := len(sizes), len(edges)-inner
	switch {
	case structure == model.Assortative && k > 1:
		nats += float64(outer)*math.Log(float64(pairsOf(k)-k)) - lnFactorial(outer) + math.Log(float64(len(edges)+1)) + lnMultiset(k, inner)
	case len(levels) == 1:
		nats += lnMultiset(pairsOf(k), len(edges))
	}
	for _, parents := range levels[1:] {
		sizes, above := map[int32]int{}, map[[2]int32]int{}
		nats += partition(parents, sizes)
		for pair, m := range between {
			above[ordered(parents[pair[0]], parents[pair[1]])] += m
		}
		for pair, m := range above {
			if pair[0] == pair[1] {
				nats += lnMultiset(pairsOf(sizes[pair[0]]), m)
			} else {
				nats += lnMultiset(sizes[pair[0]]*sizes[pair[1]], m)
			}
		}
		between = above
	}
	return nats
}

func referenceDegrees(degree []int, blocks []int32, sizes map[int32]int, structure model.Structure) (nats float64) {
	for r, n := range sizes {
		ends, histogram := 0, map[int]int{}
		for node, k := range degree {
			if blocks[node] == r {
				ends += k
				histogram[k]++
			}
		}
		if structure == model.Plain {
			nats += float64(ends) * math.Log(float64(n))
			continue
		}
		nats += lnFactorial(ends) + entropy.LogPartitions([]entropy.Sum{{Total: ends, Parts: n}}) + lnFactorial(n)
		for k, count := range histogram {
			nats -= lnFactorial(count) + float64(count)*lnFactorial(k)
		}
	}
	return nats
}

// EdgesOf lists a graph's edges.
func EdgesOf(g *graph.Graph) (edges []graph.Edge) {
	for _, e := range g.Edges() {
		edges = append(edges, e)
	}
	return edges
}

// GraphOf names the nodes by their numbers.
func GraphOf(tb testing.TB, nodes int, list graph.EdgeList) *graph.Graph {
	tb.Helper()
	for node := range nodes {
		list.Names = append(list.Names, strconv.Itoa(node))
	}
	g, err := graph.New(list)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

// MessyGraph has loops, repeats, a hub, an isolated node and values, some unknown.
func MessyGraph(t *testing.T, rng *rand.Rand, nodes, edges int, directed bool) *graph.Graph {
	t.Helper()
	list := graph.EdgeList{Directed: directed, Values: &graph.Column{}}
	for i := range edges {
		from := rng.Int32N(1 + rng.Int32N(int32(nodes-1)))
		list.Edges = append(list.Edges, graph.Edge{From: from, To: []int32{from, 0, rng.Int32N(int32(nodes - 1))}[min(i%12, 2)]})
		list.Values.Numbers = append(list.Values.Numbers, []float64{math.NaN(), float64(rng.IntN(4))}[min(i%7, 1)])
	}
	return GraphOf(t, nodes, list)
}

// EveryLabelUsed draws labels below count, each at least once.
func EveryLabelUsed(rng *rand.Rand, items, count int) []int32 {
	labels := make([]int32, items)
	for i, item := range rng.Perm(items) {
		labels[item] = int32(min(i, max(rng.IntN(count), count*bulk.OneIf(i < count))))
	}
	return labels
}

// ClassicGraph reads one of the sample graphs.
func ClassicGraph(t *testing.T, name string) *graph.Graph {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	file, err := os.Open(filepath.Dir(source) + "/../../../testdata/" + name + ".csv")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var b graph.Builder
	for _, row := range rows[1:] {
		b.AddEdge(row[0], row[1])
	}
	g, err := b.Graph()
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// EvidenceOf puts a graph's values under a family, or returns nil for no name.
func EvidenceOf(tb testing.TB, g *graph.Graph, name string) family.Evidence {
	tb.Helper()
	if name == "" {
		return nil
	}
	f, err := family.New(name, family.NewColumn(g.Values().Numbers, nil, 0))
	if err != nil {
		tb.Fatal(err)
	}
	return f
}
