package sbm_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/mat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/sbm"
)

// twoClubs returns cliques of twelve and eight nodes, joined by three edges.
func twoClubs() *simple.UndirectedGraph {
	clubs := simple.NewUndirectedGraph()
	for i := range 20 {
		for j := range i {
			if i < 12 == (j < 12) || j < 3 && i == j+12 {
				clubs.SetEdge(simple.Edge{F: simple.Node(i), T: simple.Node(j)})
			}
		}
	}
	return clubs
}

func ExampleFit() {
	g, err := graph.FromGonum(twoClubs())
	if err != nil {
		log.Fatal(err)
	}
	fit, err := sbm.Fit(context.Background(), g, sbm.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for block, nodes := range fit.Communities() {
		fmt.Println("block", block, nodes)
	}
	for _, pair := range fit.Pairs {
		fmt.Printf("%d–%d %s %.2f (%.2f to %.2f)\n", pair.From, pair.To, pair.Parameter, pair.Value, pair.Lower, pair.Upper)
	}
	// Output:
	// block 0 [0 1 2 3 4 5 6 7 8 9 10 11]
	// block 1 [12 13 14 15 16 17 18 19]
	// 0–0 affinity 1.41 (1.24 to 1.59)
	// 0–1 affinity 0.07 (0.02 to 0.19)
	// 1–1 affinity 3.12 (2.31 to 4.13)
}

// Is the second club more inward-looking than the first?
func ExampleResult_Covariance() {
	g, err := graph.FromGonum(twoClubs())
	if err != nil {
		log.Fatal(err)
	}
	fit, err := sbm.Fit(context.Background(), g, sbm.Options{})
	if err != nil {
		log.Fatal(err)
	}
	const first, second = 0, 2 // the rows of Pairs for 0–0 and 1–1
	covariance, err := fit.Covariance(first, second)
	if err != nil {
		log.Fatal(err)
	}
	contrast := mat.NewVecDense(2, []float64{-1, 1})
	fmt.Printf("difference %.2f, standard error %.2f\n",
		fit.Pairs[second].Value-fit.Pairs[first].Value, math.Sqrt(mat.Inner(contrast, covariance, contrast)))
	// Output: difference 1.72, standard error 0.55
}
