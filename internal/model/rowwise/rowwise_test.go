package rowwise

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/planted"
)

func TestComponentsGiveTheDensityOfTheWholeCovariance(t *testing.T) {
	const ofCell, ofRow = 0.3, 0.2
	blocks := []int32{0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4}
	list, rng := planted.Model{Blocks: blocks}.Nodes(), rand.New(rand.NewPCG(1, 2))
	var values []float64
	for from := range int32(len(blocks)) {
		for to := from + 1; int(to) < len(blocks); to++ {
			list.Edges, values = append(list.Edges, graph.Edge{From: from, To: to}), append(values, rng.NormFloat64())
		}
	}
	g, err := graph.New(list)
	if err != nil {
		t.Fatal(err)
	}
	table := newTable(g, values, model.Partition{Blocks: blocks, Count: 5})
	for ; ; table.merge(table.closest()) {
		b, covariance := table.blocks, mat.NewSymDense(len(values), nil)
		for i, e := range g.Edges() {
			for j, f := range g.Edges() {
				sum := ofCell * float64(bulk.OneIf(i == j))
				sum += float64(bulk.OneIf(min(b[e.From], b[e.To]) == min(b[f.From], b[f.To]) && max(b[e.From], b[e.To]) == max(b[f.From], b[f.To])))
				for _, x := range []graph.Edge{e, {From: e.To, To: e.From}} {
					for _, y := range []graph.Edge{f, {From: f.To, To: f.From}} {
						sum += ofRow * float64(bulk.OneIf(x.From == y.From && b[x.To] == b[y.To]))
					}
				}
				covariance.SetSym(i, j, sum)
			}
		}
		normal, _ := distmv.NewNormal(make([]float64, len(values)), covariance, nil)
		want := -normal.LogProb(values) - float64(len(values))*math.Log(2*math.Pi)/2
		parts, residual := table.components()
		if got := negativeLogDensity(append(parts, residual), ofCell, ofRow); math.Abs(got-want) > 1e-8 {
			t.Errorf("blocks %v: got %v, want %v", b, got, want)
		}
		if len(table.sizes) == 1 {
			return
		}
	}
}
