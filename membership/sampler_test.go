package membership

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/family"
)

// rawValues hands the sampler each edge's value as it is.
type rawValues struct {
	family.Evidence
	values []float64
}

func (rawValues) Width() int { return 2 }

func (r rawValues) Observations() (all []family.Observation) {
	for _, value := range r.values {
		all = append(all, family.Observation{Weight: 1, Value: float32(value), Slot: 1})
	}
	return all
}

type samplerCase struct {
	structure                            Structure
	directed, repeats, valued, bipartite bool
}

func samplerCases() (cases []samplerCase) {
	for _, directed := range []bool{false, true} {
		for _, c := range []samplerCase{
			{structure: DegreeCorrected, repeats: true},
			{structure: DegreeCorrected, valued: true},
			{structure: DegreeCorrected, bipartite: true},
			{structure: Plain},
			{structure: Plain, repeats: true},
			{structure: Plain, bipartite: true, valued: true},
			{structure: Assortative},
			{structure: None, valued: true},
		} {
			c.directed = directed
			cases = append(cases, c)
		}
	}
	return cases
}

// fixture is a graph small enough to enumerate, with random asymmetric parameters.
type fixture struct {
	*Sampler
	graph      *graph.Graph
	parameters *Parameters
}

func (c samplerCase) fixture(t *testing.T) fixture {
	list := graph.EdgeList{Directed: c.directed}
	for _, e := range [][2]int32{{0, 3}, {4, 0}, {1, 3}, {1, 5}, {5, 2}, {2, 4}, {3, 2}} {
		list.Edges = append(list.Edges, graph.Edge{From: e[0], To: e[1]})
	}
	start := Partition{Blocks: []int32{0, 1, 0, 2, 2, 2, 2}, Count: 3} // node 6 is isolated
	if c.bipartite {
		list.Sides, start.Blocks[6], start.Count = []uint8{0, 0, 0, 1, 1, 1, 1}, 3, 4
	} else {
		list.Edges = append(list.Edges, graph.Edge{From: 0, To: 1}, graph.Edge{From: 4, To: 4})
	}
	if c.repeats {
		list.Edges = append(list.Edges, list.Edges[0])
	}
	for node := range start.Blocks {
		list.Names = append(list.Names, strconv.Itoa(node))
	}
	rng := rand.New(rand.NewPCG(5, 6))
	normals := func(n int, mean float64) []float64 {
		numbers := make([]float64, n)
		for i := range numbers {
			numbers[i] = mean + 0.6*rng.NormFloat64()
		}
		return numbers
	}
	if c.valued {
		list.Values = &graph.Column{Numbers: normals(len(list.Edges), 0)}
	}
	g, err := graph.New(list)
	if err != nil {
		t.Fatal(err)
	}
	model := Model{Structure: c.structure}
	if c.valued {
		model.Values = rawValues{values: g.Values().Numbers}
	}
	s, err := NewSampler(g, model, start, SamplerSettings{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	// Some pairs are left unlisted, and under the assortative structure all between blocks.
	for r := range int32(start.Count) {
		for q := range int32(start.Count) {
			if s.canJoin(r, q) && (r == q || c.structure != Assortative && r+q != 2) {
				s.Pairs().Add(r, q)
			}
		}
	}
	pairs := len(s.Pairs().Pairs)
	p := &Parameters{LogRates: normals(pairs, -2), ValueRows: normals(pairs*s.net.width, 0), UnlistedRow: normals(s.net.width, 0)}
	p.Unlisted, p.LogPriors = [2][]float64{normals(start.Count, -1.2), normals(start.Count, -1.2)}, normals(len(s.classes), 0)
	if !c.directed {
		p.Unlisted[1] = p.Unlisted[0]
	}
	s.SetParameters(p)
	return fixture{s, g, p}
}

// logJoint sums the model's log-likelihood over every pair of nodes.
func (f fixture) logJoint(z []uint16) (sum float64) {
	g, p, blocks := f.graph, f.parameters, len(f.sizes)
	mass := func(neighbours []int32) float64 {
		if f.structure == Plain || f.structure == None {
			return 1
		}
		return float64(len(neighbours))
	}
	for i := range z {
		class := f.classOf([2]int32{int32(len(g.Out(i))), int32(g.Degree(i) - len(g.Out(i)))})
		sum += p.LogPriors[class*blocks+int(z[i])]
		for j := range z {
			if !g.Directed() && j < i || g.Bipartite() && g.Side(i) == g.Side(j) {
				continue
			}
			sum += f.logPair(i, j, int32(z[i]), int32(z[j]), mass(g.Out(i))*mass(g.In(j)))
		}
	}
	return sum
}

func (f fixture) logPair(i, j int, r, s int32, exposure float64) (sum float64) {
	g, p := f.graph, f.parameters
	logRate, row, edges := p.Unlisted[0][r]+p.Unlisted[1][s], p.UnlistedRow, 0.0
	number := f.Pairs().Find(r, s)
	listed := number >= 0 && number < len(p.LogRates)
	if listed {
		logRate, row = p.LogRates[number], p.ValueRows[number*len(row):]
	}
	for number, e := range g.Edges() {
		if int(e.From) == i && int(e.To) == j {
			if edges++; g.Values() != nil {
				sum += row[0] + row[1]*g.Values().Numbers[number]
			}
		}
	}
	switch {
	case f.structure == None || f.Bernoulli() && i == j:
		return sum
	case f.Bernoulli() && listed:
		return sum + edges*logRate - math.Log(1+math.Exp(logRate))
	case i == j && !g.Directed():
		exposure /= 2
	}
	return sum + edges*logRate - exposure*math.Exp(logRate)
}

// exactMarginals enumerates every assignment that keeps the sides and leaves no block empty.
func (f fixture) exactMarginals() [][]float64 {
	blocks, z, total := len(f.sizes), make([]uint16, len(f.labels)), 0.0
	marginals := make([][]float64, len(z))
	for i := range marginals {
		marginals[i] = make([]float64, blocks)
	}
	var visit func(node, used int)
	visit = func(node, used int) {
		if node < len(z) {
			for block := range blocks {
				if z[node] = uint16(block); int(f.sides[block]) == f.graph.Side(node) {
					visit(node+1, used|1<<block)
				}
			}
		} else if used == 1<<blocks-1 {
			weight := math.Exp(f.logJoint(z))
			total += weight
			for i, block := range z {
				marginals[i][block] += weight
			}
		}
	}
	visit(0, 0)
	for _, row := range marginals {
		for block := range row {
			row[block] /= total
		}
	}
	return marginals
}

func (f fixture) sweep(t *testing.T, sweeps int) {
	for range sweeps {
		if err := f.Sweep(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSamplerMatchesEnumeration(t *testing.T) {
	for _, c := range samplerCases() {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			f := c.fixture(t)
			errors := f.exactMarginals()
			const runs = 100 // short ones, as in a fit, since a tally has single precision
			for range runs {
				f.SetParameters(f.parameters)
				f.Tally()
				f.sweep(t, 2000)
				for node := range errors {
					blocks, probabilities := f.Probabilities(node, nil, nil)
					for i, block := range blocks {
						errors[node][block] -= float64(probabilities[i]) / runs
					}
				}
			}
			all := slices.Concat(errors...)
			worst := max(slices.Max(all), -slices.Min(all))
			if t.Logf("largest error %.4f", worst); worst > 0.01 {
				t.Error("a marginal is more than 0.01 from exact")
			}
		})
	}
}

func TestScorersMatchTheLikelihood(t *testing.T) {
	for _, c := range samplerCases() {
		f := c.fixture(t)
		f.sweep(t, 25) // the dense scorer must have followed these moves
		sparse := &sparseScorer{census: f.census}
		sparse.set(f.parameters)
		for _, scorer := range []blockScorer{f.scorer, sparse} {
			v := newVoter(f.gatherers[0], len(f.sizes))
			for node := range int32(len(f.labels)) {
				scorer.score(v, node, v.gather(node, f.labels))
				own, z := v.scores[slices.Index(v.offered, f.labels[node])], slices.Clone(f.labels)
				for i, block := range v.offered {
					z[node] = block
					got, want := float64(v.scores[i]-own), f.logJoint(z)-f.logJoint(f.labels)
					if f.sides[block] == f.net.side(node) && math.Abs(got-want) > 1e-3 {
						t.Errorf("%+v, %T: node %d gains %v in block %d, want %v", c, scorer, node, got, block, want)
					}
				}
			}
		}
	}
}

func TestSamplerSurvivesParametersThatAreNotFinite(t *testing.T) {
	f := samplerCase{structure: DegreeCorrected}.fixture(t)
	for i := range f.parameters.LogRates {
		f.parameters.LogRates[i] = math.NaN()
	}
	f.SetParameters(f.parameters)
	before := slices.Clone(f.Blocks())
	f.Tally()
	if f.sweep(t, 3); !slices.Equal(f.Blocks(), before) {
		t.Errorf("the nodes moved from %v to %v", before, f.Blocks())
	}
}

func TestSamplerTotalsMatchARecount(t *testing.T) {
	for _, c := range samplerCases() {
		f := c.fixture(t)
		f.sweep(t, 25)
		got := f.Totals()
		parts := f.PartialTotals(bulk.Indices(len(f.labels)), slices.Repeat([]float64{1}, len(f.labels)))
		edges, sums := make([]float64, len(got.Edges)), make([]float64, len(got.Sums))
		for edge, e := range f.graph.Edges() {
			number := f.Pairs().Find(int32(f.labels[e.From]), int32(f.labels[e.To]))
			if e.From != e.To || !f.Bernoulli() {
				edges[number]++
			}
			if c.valued {
				sums[2*number]++
				sums[2*number+1] += f.graph.Values().Numbers[edge]
			}
		}
		near := func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }
		for _, totals := range []*Totals{got, parts} {
			if !slices.Equal(totals.Edges, edges) || !slices.EqualFunc(totals.Sums, sums, near) {
				t.Errorf("%+v: totals %+v, want edges %v and sums %v", c, totals, edges, sums)
			}
		}
		if !slices.Equal(got.Sizes, parts.Sizes) || !slices.Equal(got.Masses[0], parts.Masses[0]) || !slices.Equal(got.Masses[1], parts.Masses[1]) {
			t.Errorf("%+v: running totals %+v, but the nodes add up to %+v", c, got, parts)
		}
	}
}
