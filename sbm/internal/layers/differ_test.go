package layers_test

import (
	"math/rand/v2"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/sbm/internal/layers"
)

// likenessOf deals a graph's edges to layers at random, but for a share of its inner edges, which go to the first.
func likenessOf(t *testing.T, spec planted.Spec, count int, bias float64) float64 {
	m, rng := spec.Model(), rand.New(rand.NewPCG(spec.Seed, 1))
	list := m.List(spec.Seed)
	list.Layers = &graph.Column{Levels: make([]string, count)}
	for _, e := range list.Edges {
		layer := rng.IntN(count) * bulk.OneIf(m.Blocks[e.From] != m.Blocks[e.To] || rng.Float64() >= bias)
		list.Layers.Numbers = append(list.Layers.Numbers, float64(layer))
	}
	g, err := graph.New(list)
	if err != nil {
		t.Fatal(err)
	}
	return layers.Likeness(g, count, m.Blocks, spec.Blocks)
}

func TestLikenessHoldsItsLevelAndHasPower(t *testing.T) {
	const graphs = 20
	for _, c := range []struct{ blocks, layers int }{{3, 2}, {4, 60}, {25, 10}, {100, 3}, {40, 30}} {
		alarms, found, sum := 0, 0, 0.0
		for seed := range uint64(graphs) {
			spec := planted.Spec{Nodes: 1000, Blocks: c.blocks, Degree: 10, Noise: 0.4, Tail: 2, Directed: seed%2 == 1, Seed: seed}
			p := likenessOf(t, spec, c.layers, 0)
			alarms, sum = alarms+bulk.OneIf(p < 0.01), sum+p
			found += bulk.OneIf(seed < 4 && likenessOf(t, spec, c.layers, 0.7) < 0.001)
		}
		if t.Logf("%+v: %d alarms, a mean p of %.2f, and %d found", c, alarms, sum/graphs, found); alarms > 1 || found < 4 {
			t.Error("like layers are said to differ, or unlike ones are not")
		}
	}
}
