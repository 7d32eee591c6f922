package membership_test

import (
	"context"
	"fmt"
	"log"
	"strconv"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/membership"
)

// Two groups of five in which everyone is joined, with long ties between the groups.
func Example() {
	list := graph.EdgeList{Values: &graph.Column{}}
	for i := range int32(10) {
		list.Names = append(list.Names, strconv.Itoa(int(i)))
		for j := range i {
			list.Edges = append(list.Edges, graph.Edge{From: j, To: i})
			list.Values.Numbers = append(list.Values.Numbers, float64(i/5-j/5)*4+float64((i+j)%3)/2)
		}
	}
	g, err := graph.New(list)
	if err != nil {
		log.Fatal(err)
	}
	ctx, m := context.Background(), membership.Model{Structure: membership.None}
	if m.Values, err = membership.ValuesOf(g, m.Structure, "gaussian"); err != nil {
		log.Fatal(err)
	}
	found, err := membership.Search(ctx, g, m, membership.Settings{Threads: 2})
	if err != nil {
		log.Fatal(err)
	}
	m.Values = found.Values // with the variance that suits the blocks
	sampler, err := membership.NewSampler(g, m, found.Partition, membership.SamplerSettings{Threads: 2})
	if err != nil {
		log.Fatal(err)
	}
	defer sampler.Close()
	sampler.Tally()
	for range 10 {
		sampler.SetParameters(sampler.Totals(), membership.Totals{}) // stochastic EM
		_ = sampler.Sweep(ctx)                                       // fails only when the context ends
	}
	_, probabilities := sampler.Probabilities(0, nil, nil)
	fmt.Println(found.Count, found.Blocks[0] == found.Blocks[4], found.Blocks[0] == found.Blocks[5], probabilities)
	// Output: 2 true false [1]
}
