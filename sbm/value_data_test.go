package sbm_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/sbm"
)

func readValued(tb testing.TB, name string, options read.Options) *graph.Graph {
	path := filepath.Join("..", "..", "shared", "data", "valued", name)
	if _, err := os.Stat(path); err != nil {
		tb.Skip(err)
	}
	g, _, err := read.File(tb.Context(), path, options)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

func TestRealValuesGiveFewBlocks(t *testing.T) {
	for name, most := range map[string]int{"school-day1.edges": 25, "bitcoin-alpha.edges": 60} {
		result := valued{EdgeList: readValued(t, name, read.Options{}).EdgeList()}.fit(t, sbm.Options{})
		if result.Blocks < 10 || result.Blocks > most {
			t.Errorf("%s has %d blocks under %s", name, result.Blocks, result.Values.Family)
		}
	}
}

// The figures are those of the fungus-tree vignette of the R package sbm.
func TestTreePairsMatchTheVignette(t *testing.T) {
	reading := read.Options{Weight: "shared"}
	trees := valued{EdgeList: readValued(t, "tree-pairs.csv", reading).EdgeList()}
	if blocks := trees.fit(t, sbm.Options{Values: "poisson"}).Blocks; blocks < 5 || blocks > 7 {
		t.Errorf("%d blocks without covariates", blocks)
	}
	reading.Covariates = []string{"genetic", "taxonomic", "geographic"}
	trees.EdgeList = readValued(t, "tree-pairs.csv", reading).EdgeList()
	result := trees.fit(t, sbm.Options{Values: "poisson", Blocks: 4})
	t.Log(result.Coefficients)
	for j, want := range []float64{0.1975, -2.0553, -0.3586} {
		if got := result.Coefficients[j]; !(math.Abs(got.Value-want) <= 2*got.SE) {
			t.Errorf("got %+v, want %v", got, want)
		}
	}
}

// BenchmarkValuedFit times a fit with the family chosen automatically, and a
// bare fit of the same graph with as many blocks.
func BenchmarkValuedFit(b *testing.B) {
	compare := func(b *testing.B, v valued) {
		g, err := graph.New(v.EdgeList)
		if err != nil {
			b.Fatal(err)
		}
		blocks := v.fit(b, sbm.Options{}).Blocks
		for _, values := range []string{sbm.AutoValues, sbm.NoValues} {
			b.Run(values, func(b *testing.B) {
				for b.Loop() {
					if _, err := sbm.Fit(b.Context(), g, sbm.Options{Values: values, Blocks: blocks}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
	for _, name := range []string{"school-day1", "bitcoin-alpha", "us-airports"} {
		b.Run(name, func(b *testing.B) {
			compare(b, valued{EdgeList: readValued(b, name+".edges", read.Options{}).EdgeList()})
		})
	}
	for _, name := range []string{"gaussian", "poisson", "categorical"} {
		b.Run(name, func(b *testing.B) {
			v := plantValues(valueCase(name), 10_000, 20, 0.5, 1)
			floats.AddConst(1, v.Values.Numbers) // a zero would be no edge
			compare(b, v)
		})
	}
}
