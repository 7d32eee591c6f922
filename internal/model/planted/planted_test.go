package planted

import (
	"math"
	"slices"
	"testing"

	"github.com/netfit/netfit/graph"
)

// probability is the model's definition, written out for one pair of nodes.
func probability(m Model, i, j int) float64 {
	if i == j || !m.Directed && i > j || m.FirstSide > 0 && (i < m.FirstSide) == (j < m.FirstSide) {
		return 0
	}
	rate := m.Background
	for _, r := range m.Rates {
		if r.From == m.Blocks[i] && r.To == m.Blocks[j] || !m.Directed && r.From == m.Blocks[j] && r.To == m.Blocks[i] {
			rate = r.Value
		}
	}
	switch {
	case m.In != nil:
		rate *= m.Out[i] * m.In[j]
	case m.Out != nil:
		rate *= m.Out[i] * m.Out[j]
	}
	if m.Repeats {
		return rate
	}
	return min(rate, 1)
}

func TestEveryPairHasItsExactProbability(t *testing.T) {
	const draws = 10_000
	blocks := []int32{0, 1, 0, 0, 1, 0, 0, 2, 2, 3, 2, 3}
	out := []float64{9, 1, 0.1, 3, 0, 1, 0.5, 2, 0.02, 1, 6, 1}
	in := []float64{0, 2, 4, 1, 1, 0.3, 8, 1, 1, 0.1, 2, 5}
	rates := []Rate{{0, 0, 0.3}, {2, 0, 0.1}, {1, 3, 0}, {3, 3, 1}}
	for name, m := range map[string]Model{
		"plain":              {Rates: rates},
		"corrected":          {Rates: rates, Out: out},
		"repeats":            {Rates: rates, Out: out, Repeats: true},
		"directed":           {Rates: rates, Out: out, In: in, Directed: true},
		"bipartite":          {Rates: rates[1:3], Out: out, FirstSide: 7},
		"directed bipartite": {Rates: rates[1:3], FirstSide: 7, Directed: true},
	} {
		m.Blocks, m.Background = blocks, 0.04
		counts := map[graph.Edge]float64{}
		for seed := range uint64(draws) {
			for e := range m.Edges(seed) {
				counts[e]++
			}
		}
		for i := range blocks {
			for j := range blocks {
				p, got := probability(m, i, j), counts[graph.Edge{From: int32(i), To: int32(j)}]/draws
				variance := p * (1 - p)
				if m.Repeats {
					variance = p
				}
				if math.Abs(got-p) > 4.5*math.Sqrt(variance/draws) {
					t.Errorf("%s: pair %d, %d has frequency %v, want %v", name, i, j, got, p)
				}
			}
		}
	}
}

func TestCompensateRestoresEachPairsEdges(t *testing.T) {
	for _, spec := range []Spec{{}, {Directed: true}} {
		spec.Nodes, spec.Blocks, spec.Degree, spec.Noise, spec.Tail = 120, 3, 14, 0, 1.1
		m := spec.Model()
		total := func() (sum float64) {
			for i := range m.Blocks {
				for j := range m.Blocks {
					sum += probability(m, i, j)
				}
			}
			return sum
		}
		before := total()
		if room := m.Compensate(false); !room || before > 800 || math.Abs(total()-840) > 0.1 {
			t.Errorf("%+v: room %v, %v edges before and %v after, want 840", spec, room, before, total())
		}
	}
	if (Spec{Nodes: 20, Blocks: 4, Degree: 5}).Model().Compensate(false) {
		t.Error("blocks of 5 nodes had room for degree 5")
	}
}

func TestSpecGivesItsDegreeAndNoise(t *testing.T) {
	for shape, wantInside := range map[Shape]float64{Community: 0.7 + 0.3/10, Roles: 0.3 / 10, Bipartite: 0} {
		for _, spec := range []Spec{{}, {Directed: true}, {Tail: 2.5}} {
			spec.Shape, spec.Nodes, spec.Blocks, spec.Degree, spec.Noise = shape, 8000, 10, 8, 0.3
			g, blocks := spec.Graph()
			edges, inside := float64(g.EdgeCount()), 0.0
			for _, e := range g.Edges() {
				if blocks[e.From] == blocks[e.To] {
					inside++
				}
			}
			if math.Abs(edges/32000-1) > 0.025 || math.Abs(inside/edges-wantInside) > 0.01 || slices.IsSorted(blocks) {
				t.Errorf("%+v: %v edges, %v inside blocks", spec, edges, inside)
			}
		}
	}
}

func BenchmarkTenMillionEdges(b *testing.B) {
	for b.Loop() {
		edges := 0
		for range (Spec{Nodes: 1_000_000, Blocks: 125, Degree: 20, Noise: 0.35, Tail: 1.8}).Model().Edges(1) {
			edges++
		}
		b.ReportMetric(float64(edges), "edges")
	}
}
