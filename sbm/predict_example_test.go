package sbm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/sbm"
)

// fitTwoClubs fits two clubs of twelve in which all members but a0 and a1 know each other.
func fitTwoClubs() *sbm.Result {
	var b graph.Builder
	for _, club := range []string{"a", "b"} {
		for i := range 12 {
			for j := range i {
				if club == "b" || i > 1 {
					b.AddEdge(fmt.Sprint(club, i), fmt.Sprint(club, j))
				}
			}
		}
	}
	return must(sbm.Fit(context.Background(), must(b.Graph()), sbm.Options{}))
}

func ExampleResult_MissingEdges() {
	fit := fitTwoClubs()
	missing, err := fit.MissingEdges(context.Background(), 2, sbm.PredictOptions{})
	if err != nil {
		log.Fatal(err)
	}
	best := missing.Pairs[0]
	fmt.Println(fit.Graph.Name(int(best.From)), fit.Graph.Name(int(best.To)))
	fmt.Println(missing.Probabilities[0] > 0.9, missing.Probabilities[1] < 0.05)
	// Output:
	// a0 a1
	// true true
}

func ExampleResult_Assign() {
	fit := fitTwoClubs()
	var b graph.Builder
	b.AddEdge("newcomer", "b3")
	b.AddEdge("newcomer", "b7")
	edges, err := b.Graph()
	if err != nil {
		log.Fatal(err)
	}
	assignment, err := fit.Assign(context.Background(), edges, sbm.AssignOptions{})
	if err != nil {
		log.Fatal(err)
	}
	member, _ := fit.Graph.Find("b0", 0)
	fmt.Println(assignment.Graph.Name(assignment.Nodes[0]), assignment.Block[0] == fit.Block[member])
	// Output: newcomer true
}
