package sbm_test

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/sbm"
)

var coverageGraphs = flag.Int("coverage-graphs", 0, "run the full coverage experiment on this many graphs a case")

// coverageCase is a planted model whose graphs differ in their labels and edges.
type coverageCase struct {
	name      string
	structure sbm.Structure
	nodes     int
	shares    []float64
	rates     [][]float64 // times the number of nodes
	directed  bool
	uneven    bool // whether the nodes' propensities vary
}

func coverageCases() (cases []coverageCase) {
	for _, structure := range []sbm.Structure{sbm.DegreeCorrected, sbm.Plain} {
		for name, c := range map[string][2]float64{"50-10": {50, 10}, "16-4": {16, 4}, "10-2": {10, 2}} {
			cases = append(cases, coverageCase{
				name: string(structure) + "-" + name, structure: structure, nodes: 4000,
				shares: []float64{0.5, 0.5}, rates: [][]float64{{c[0], c[1]}, {c[1], c[0]}},
			})
		}
	}
	even := func(blocks int, within, between float64) (shares []float64, rates [][]float64) {
		for r := range blocks {
			shares, rates = append(shares, 1/float64(blocks)), append(rates, slices.Repeat([]float64{between}, blocks))
			rates[r][r] = within
		}
		return shares, rates
	}
	_, five := even(5, 40, 3)
	fourShares, four := even(4, 24, 3)
	twentyShares, twenty := even(20, 150, 2.5)
	return append(cases,
		coverageCase{name: "five-blocks", nodes: 4000, shares: []float64{0.3, 0.25, 0.2, 0.15, 0.1}, rates: five, uneven: true},
		coverageCase{
			name: "directed", nodes: 4000, shares: []float64{0.4, 0.35, 0.25}, directed: true, uneven: true,
			rates: [][]float64{{10, 4, 1}, {1, 10, 3}, {2, 1, 12}},
		},
		coverageCase{name: "assortative", structure: sbm.Assortative, nodes: 4000, shares: fourShares, rates: four, uneven: true},
		coverageCase{name: "twenty-blocks", nodes: 4000, shares: twentyShares, rates: twenty, uneven: true},
	)
}

func (c coverageCase) model(seed uint64) planted.Model {
	rng := rand.New(rand.NewPCG(seed, 99))
	m := planted.Model{Directed: c.directed, Rates: planted.Matrix(c.rates, c.directed)}
	for i := range m.Rates {
		m.Rates[i].Value /= float64(c.nodes)
	}
	for range c.nodes {
		block := 0
		for u := rng.Float64() - c.shares[0]; u > 0 && block+1 < len(c.shares); u -= c.shares[block] {
			block++
		}
		m.Blocks, m.Out = append(m.Blocks, int32(block)), append(m.Out, 1)
		if c.uneven {
			m.Out[len(m.Out)-1] = math.Exp(0.6*rng.NormFloat64() - 0.18)
		}
	}
	return m
}

// table holds a number for each ordered pair of blocks, flattened.
type table []float64

// parameters turns the edge ends between blocks, counted or expected, into what a fit reports.
func (c coverageCase) parameters(ends table, blocks []int32) table {
	k := len(c.shares)
	out, in, sizes, total := make([]float64, k), make([]float64, k), make([]float64, k), 0.0
	for i, e := range ends {
		out[i/k], in[i%k], total = out[i/k]+e, in[i%k]+e, total+e
	}
	for _, block := range blocks {
		sizes[block]++
	}
	parameters := make(table, k*k)
	var between, betweenAtRandom float64
	for i, e := range ends {
		r, s := i/k, i%k
		parameters[i] = e * total / (out[r] * in[s])
		if r != s {
			between, betweenAtRandom = between+e, betweenAtRandom+out[r]*in[s]/total
		}
		if c.structure == sbm.Plain && r == s {
			parameters[i] = e / (sizes[r] * (sizes[r] - 1))
		} else if c.structure == sbm.Plain {
			parameters[i] = e / (sizes[r] * sizes[s])
		}
	}
	for i := range parameters {
		if c.structure == sbm.Assortative && i/k != i%k {
			parameters[i] = between / betweenAtRandom
		}
	}
	return parameters
}

func (c coverageCase) truth(m planted.Model) table {
	k := len(c.shares)
	mass, squares, ends := make([]float64, k), make([]float64, k), make(table, k*k)
	for node, block := range m.Blocks {
		mass[block] += m.Out[node]
		squares[block] += m.Out[node] * m.Out[node]
	}
	for i := range ends {
		if ends[i] = mass[i/k] * mass[i%k]; i/k == i%k {
			ends[i] -= squares[i/k]
		}
		ends[i] *= c.rates[i/k][i%k] / float64(c.nodes)
	}
	return c.parameters(ends, m.Blocks)
}

func (c coverageCase) counted(g *graph.Graph, blocks []int32) table {
	k := int32(len(c.shares))
	ends := make(table, k*k)
	for _, e := range g.Edges() {
		if ends[blocks[e.From]*k+blocks[e.To]]++; !c.directed {
			ends[blocks[e.To]*k+blocks[e.From]]++
		}
	}
	return c.parameters(ends, blocks)
}

// trueBlocks returns the planted block that each fitted one overlaps most.
func trueBlocks(fit *sbm.Result, truth []int32) []int32 {
	names := make([]int32, fit.Blocks)
	for block := range names {
		overlap := make([]int, slices.Max(truth)+1)
		for node, b := range fit.Block {
			if int(b) == block {
				overlap[truth[node]]++
			}
		}
		names[block] = int32(slices.Index(overlap, slices.Max(overlap)))
	}
	return names
}

// scorecard sums up the fits of one case.
type scorecard struct {
	covered, tried           table
	shareCovered, shareTried float64
	// Squared log errors of the fit, and of counting in the true, shortest and likeliest blocks.
	fitted          float64
	counted         [3]float64
	bias, bins      [10]float64
	converged, lost int
}

func (c coverageCase) score(t *testing.T, graphs int) *scorecard {
	k := len(c.shares)
	s := &scorecard{covered: make(table, k*k), tried: make(table, k*k)}
	for seed := range uint64(graphs) {
		m := c.model(seed)
		g := m.Graph(seed)
		fit := mustFit(t, g, sbm.Options{Blocks: k, Structure: c.structure, Seed: seed, Threads: 1})
		names := trueBlocks(fit, m.Blocks)
		if len(slices.Compact(slices.Sorted(slices.Values(names)))) < k {
			t.Logf("seed %d: the search found the blocks %v, in %.1f nats", seed, names, fit.DescriptionLength)
			s.lost++
			continue
		}
		if fit.Converged {
			s.converged++
		} else {
			t.Logf("seed %d: %s", seed, fit.Notes)
		}
		counted := func(blocks []int32) table {
			named := make([]int32, len(blocks))
			for node, block := range blocks {
				named[node] = names[block]
			}
			return c.counted(g, named)
		}
		s.addPairs(fit, names, c.truth(m), [3]table{c.counted(g, m.Blocks), counted(fit.Partition), counted(fit.Block)})
		for block, share := range fit.Shares {
			s.shareCovered += indicator(share.Lower <= c.shares[names[block]] && c.shares[names[block]] <= share.Upper)
			s.shareTried++
		}
		for node, block := range fit.Block {
			_, probabilities := fit.Memberships.Of(node)
			bin := min(int(10*probabilities[0]), 9)
			s.bias[bin] += float64(probabilities[0]) - indicator(names[block] == m.Blocks[node])
			s.bins[bin]++
		}
	}
	return s
}

func (s *scorecard) addPairs(fit *sbm.Result, names []int32, truth table, counted [3]table) {
	for _, pair := range fit.Pairs {
		from, to := names[pair.From], names[pair.To]
		if !fit.Graph.Directed() && from > to {
			from, to = to, from
		}
		i := int(from)*len(names) + int(to)
		s.covered[i] += indicator(pair.Lower <= truth[i] && truth[i] <= pair.Upper)
		s.tried[i]++
		s.fitted += math.Pow(math.Log(pair.Value/truth[i]), 2)
		for way, parameters := range counted {
			s.counted[way] += math.Pow(math.Log(parameters[i]/truth[i]), 2)
		}
	}
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// check holds a case to the targets, and returns its coverage. A short experiment
// is allowed three standard errors of its own, counting one independent parameter for each free pair of blocks.
func (s *scorecard) check(t *testing.T, independent int, full bool) (coverage float64) {
	slack := 3 * math.Sqrt(0.95*0.05/float64(independent))
	if full {
		slack = 0.02
	}
	var covered, tried, miscalibration, nodes float64
	least, most := 1.0, 0.0
	for i, n := range s.tried {
		if n > 0 {
			covered, tried = covered+s.covered[i], tried+n
			least, most = min(least, s.covered[i]/n), max(most, s.covered[i]/n)
		}
	}
	for bin, n := range s.bins {
		miscalibration, nodes = miscalibration+math.Abs(s.bias[bin]), nodes+n
	}
	best := s.counted[2]
	if s.counted[1] < best { // NaN where the shortest description leaves a pair without edges
		best = s.counted[1]
	}
	toKnown, toBest := math.Sqrt(s.fitted/s.counted[0]), math.Sqrt(s.fitted/best)
	t.Logf("coverage %.1f%% (each %.1f to %.1f), shares %.1f%%; RMSE %.4f = %.2f × known blocks = %.2f × best partition; calibration error %.4f; %d converged, %d lost a block",
		100*covered/tried, 100*least, 100*most, 100*s.shareCovered/s.shareTried, math.Sqrt(s.fitted/tried), toKnown, toBest, miscalibration/nodes, s.converged, s.lost)
	if s.lost > 0 || math.Abs(covered/tried-0.95) > max(0.02, slack) || full && (least < 0.91 || most > 0.99) {
		t.Error("coverage is off target")
	}
	if !(toKnown <= 1.4 && toBest <= 1.05) {
		t.Error("the error is too large")
	}
	if miscalibration/nodes > 0.02 {
		t.Error("the probabilities are not calibrated")
	}
	return covered / tried
}

func TestCoverage(t *testing.T) {
	cases, graphs := coverageCases(), cmp.Or(*coverageGraphs, 30)
	coverages := make([]float64, len(cases))
	t.Run("case", func(t *testing.T) {
		for i, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				if k := len(c.shares); *coverageGraphs == 0 && k < 20 {
					c.nodes = 1500
				}
				free := len(c.shares) * (len(c.shares) - 1) / 2
				if c.structure == sbm.Assortative {
					free = len(c.shares)
				}
				coverages[i] = c.score(t, graphs).check(t, graphs*free, *coverageGraphs > 0)
			})
		}
	})
	if mean := stat.Mean(coverages, nil); !slices.Contains(coverages, 0) && (mean < 0.93 || mean > 0.97) {
		t.Errorf("the cases' mean coverage is %.1f%%", 100*mean)
	}
}
