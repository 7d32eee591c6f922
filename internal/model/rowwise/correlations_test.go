package rowwise

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/planted"
)

// sample returns the correlations of variables that follow their blocks' factors. Any two factors correlate by 0.25.
func sample(t *testing.T, blocks []int32, loadings []float64, samples int, seed uint64) *graph.Graph {
	rng, data := rand.New(rand.NewPCG(seed, 1)), mat.NewDense(samples, len(blocks), nil)
	for row := range samples {
		common, factors := rng.NormFloat64(), []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
		for node, loading := range loadings {
			data.Set(row, node, loading*(common+math.Sqrt(3)*factors[blocks[node]])/2+math.Sqrt(1-loading*loading)*rng.NormFloat64())
		}
	}
	var r mat.SymDense
	stat.CorrelationMatrix(&r, data, nil)
	list := planted.Model{Blocks: blocks}.Nodes()
	list.Values = new(graph.Column)
	for from := range blocks {
		for to := range from {
			list.Edges, list.Values.Numbers = append(list.Edges, graph.Edge{From: int32(from), To: int32(to)}), append(list.Values.Numbers, r.At(from, to))
		}
	}
	g, err := graph.New(list)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestMergeLeavesOneBlockForEachFactor(t *testing.T) {
	const nodes, bands = 48, 4
	for name, c := range map[string]struct {
		factors int32
		loading func(factor int32, band float64) float64
	}{
		"one factor":         {1, func(_ int32, band float64) float64 { return 0.3 + 0.18*band }},
		"uneven modules":     {3, func(_ int32, band float64) float64 { return 0.5 + 0.1*band }},
		"noise":              {1, func(int32, float64) float64 { return 0 }},
		"a module and noise": {2, func(factor int32, _ float64) float64 { return 0.8 * float64(factor) }},
	} {
		var truth, fine []int32
		var loadings []float64
		for node := range int32(nodes) {
			factor, band := node%c.factors, node*bands/nodes
			truth, fine, loadings = append(truth, factor), append(fine, band*c.factors+factor), append(loadings, c.loading(factor, float64(band)))
		}
		for _, samples := range []int{100, 3000} {
			got, err := AsCorrelations(sample(t, truth, loadings, samples, 1), 0).Merge(t.Context(), model.Partition{Blocks: fine, Count: bands * int(c.factors)}, 1)
			if err != nil || !slices.Equal(got.InNodeOrder().Blocks, truth) {
				t.Errorf("%s, %d samples: got %v, %v", name, samples, got.Blocks, err)
			}
		}
	}
}

func TestErrorsAreThoseOfRepeatedSamples(t *testing.T) {
	const runs = 400
	p := model.Partition{Blocks: slices.Concat(slices.Repeat([]int32{0}, 12), slices.Repeat([]int32{1}, 4)), Count: 2}
	loadings := slices.Concat(slices.Repeat([]float64{0.8}, 12), slices.Repeat([]float64{0.6}, 4))
	means, errors := map[[2]int][]float64{}, map[[2]int]float64{}
	for seed := range uint64(runs) {
		g := sample(t, p.Blocks, loadings, 150, seed)
		cells, errorOf := map[[2]int][]float64{}, AsCorrelations(g, 0).Errors(p)
		for number, e := range g.Edges() {
			pair := [2]int{int(p.Blocks[e.From]), int(p.Blocks[e.To])}
			cells[pair] = append(cells[pair], g.Values().Numbers[number])
		}
		for pair, values := range cells {
			means[pair], errors[pair] = append(means[pair], stat.Mean(values, nil)), errors[pair]+errorOf(pair[0], pair[1])/runs
		}
	}
	for pair, got := range errors {
		if want := stat.StdDev(means[pair], nil); !(math.Abs(got/want-1) < 0.1) {
			t.Errorf("pair %v has the error %v, and its mean varies by %v", pair, got, want)
		}
	}
}

func TestValuesThatNoSampleGivesAreNoCorrelations(t *testing.T) {
	g := sample(t, make([]int32, 20), make([]float64, 20), 100, 1)
	if AsCorrelations(g.WithNumbers(slices.Repeat([]float64{-0.2}, g.EdgeCount())), 0.01) != nil {
		t.Error("twenty variables cannot all correlate by -0.2")
	}
}
