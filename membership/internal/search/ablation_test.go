package search

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/modeltest"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/io/read"
)

var (
	ablationGraphs = flag.String("graphs", "", "comma-separated edge lists for BenchmarkAblation, read as undirected")
	ablationSeeds  = flag.Int("seeds", 5, "the number of seeds of BenchmarkAblation")
)

// without returns the plan less one of its steps or seedings.
func (p plan) without(name string) plan {
	for _, steps := range []*[]step{&p.starts, &p.cycle, &p.finish} {
		*steps = slices.DeleteFunc(slices.Clone(*steps), func(s step) bool { return s.name == name })
	}
	p.seedings = slices.DeleteFunc(slices.Clone(p.seedings), func(s seeding) bool { return s.name == name })
	return p
}

// optional names all but the last seeding, which the others fall back on.
func (p plan) optional() (names []string) {
	for _, s := range slices.Concat(p.starts, p.cycle, p.finish) {
		names = append(names, s.name)
	}
	for _, s := range p.seedings[:len(p.seedings)-1] {
		names = append(names, s.name)
	}
	return names
}

type problem struct {
	graph *graph.Graph
	model model.Model
}

// blocksInValues has random wiring, and a Gaussian mean for each pair of blocks.
func blocksInValues(tb testing.TB, nodes, blocks int, seed uint64) (problem, []int32) {
	m, rng := planted.Spec{Nodes: nodes, Blocks: blocks, Degree: 20, Noise: 1, Seed: seed}.Model(), rand.New(rand.NewPCG(seed, 1))
	list, means := m.List(seed), make([]float64, blocks*blocks)
	for i := range means {
		means[i] = rng.NormFloat64()
	}
	list.Names, list.Values = nil, &graph.Column{}
	for _, e := range list.Edges {
		r, s := int(m.Blocks[e.From]), int(m.Blocks[e.To])
		list.Values.Numbers = append(list.Values.Numbers, means[min(r, s)*blocks+max(r, s)]+rng.NormFloat64())
	}
	g := modeltest.GraphOf(tb, nodes, list)
	return problem{g, model.Model{Values: modeltest.EvidenceOf(tb, g, "gaussian")}}, m.Blocks
}

// unevenBlocks is a sparse graph whose smallest block is easily missed.
func unevenBlocks(seed uint64) *graph.Graph {
	rates := make([][]float64, 5)
	for r := range rates {
		rates[r] = slices.Repeat([]float64{3.0 / 4000}, 5)
		rates[r][r] = 40.0 / 4000
	}
	return planted.Model{Blocks: planted.Shuffled(seed, 1200, 1000, 800, 600, 400), Rates: planted.Matrix(rates, false)}.Graph(seed)
}

// ablationSuites holds each suite's problems, which are searched under the seed of their place.
func ablationSuites(b *testing.B) map[string][]problem {
	suites := map[string][]problem{}
	for seed := range uint64(*ablationSeeds) {
		for name, spec := range map[string]planted.Spec{
			"communities": {Nodes: 10_000, Blocks: 25, Degree: 20, Noise: 0.35, Tail: 1.8, Seed: seed},
			"roles":       {Shape: planted.Roles, Nodes: 10_000, Blocks: 25, Degree: 30, Noise: 0.2, Tail: 1.8, Seed: seed},
			"weak":        {Nodes: 20_000, Blocks: 30, Degree: 12, Noise: 0.55, Tail: 1.8, Seed: seed},
		} {
			g, _ := spec.Graph()
			suites[name] = append(suites[name], problem{graph: g})
		}
		valued, _ := blocksInValues(b, 2000, 6, seed)
		suites["values"], suites["uneven"] = append(suites["values"], valued), append(suites["uneven"], problem{graph: unevenBlocks(seed)})
	}
	for path := range strings.FieldsFuncSeq(*ablationGraphs, func(r rune) bool { return r == ',' }) {
		g, _, err := read.File(b.Context(), path, read.Options{Undirected: true, Weight: "none"})
		if err != nil {
			b.Fatal(err)
		}
		for name, m := range map[string]model.Model{"flat": {}, "nested": {Nested: true}, "assortative": {Structure: model.Assortative}} {
			suites[name] = append(suites[name], slices.Repeat([]problem{{g, m}}, *ablationSeeds)...)
		}
	}
	return suites
}

// BenchmarkAblation leaves out each heuristic in turn. It reports the mean change in
// description length, with its standard error, and the geometric mean ratio of times.
func BenchmarkAblation(b *testing.B) {
	for suite, problems := range ablationSuites(b) {
		measure := func(i int, without string) (nats, seconds float64) {
			p, began := problems[i], time.Now()
			found, err := searchBy(b.Context(), p.graph, p.model, Settings{Seed: uint64(i), Threads: 1}, nodePlan(p.model.Nested, p.graph.NodeCount(), 1).without(without))
			if err != nil {
				b.Fatal(err)
			}
			return found.DescriptionLength, time.Since(began).Seconds()
		}
		var lengths, times []float64 // with every heuristic
		for _, name := range nodePlan(false, 1, 1).optional() {
			b.Run(fmt.Sprint(suite, "/", name), func(b *testing.B) {
				var changes, ratios []float64
				for i := range problems {
					if i == len(lengths) {
						nats, seconds := measure(i, "")
						lengths, times = append(lengths, nats), append(times, seconds)
					}
					nats, seconds := measure(i, name)
					changes, ratios = append(changes, 100*(nats/lengths[i]-1)), append(ratios, seconds/times[i])
				}
				mean, deviation := stat.MeanStdDev(changes, nil)
				b.ReportMetric(mean, "%length")
				b.ReportMetric(deviation/math.Sqrt(float64(len(changes))), "±")
				b.ReportMetric(stat.GeometricMean(ratios, nil), "×time")
			})
		}
	}
}
