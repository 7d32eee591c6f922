package rewired

import (
	"math"
	"slices"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/planted"
)

// simpleGraphs counts those with the given degrees, by joining the first node in every way.
func simpleGraphs(degrees []int, known map[[16]int]float64) (count float64) {
	var key [16]int
	copy(key[:], slices.Sorted(slices.Values(degrees)))
	if count, ok := known[key]; ok || slices.Max(degrees) == 0 {
		return max(count, float64(1-slices.Max(degrees)))
	}
	rest := slices.Clone(degrees)
	first := slices.Index(rest, slices.Max(rest))
	var join func(from, left int)
	join = func(from, left int) {
		if left == 0 {
			count += simpleGraphs(rest, known)
		}
		for node := from; node < len(rest) && left > 0; node++ {
			if rest[node] > 0 {
				rest[node]--
				join(node+1, left-1)
				rest[node]++
			}
		}
	}
	rest[first] = 0
	join(0, degrees[first])
	known[key] = count
	return count
}

// The saving is minus the log of the share of pairings of edge ends that give a simple graph.
func TestSavingAgreesWithCounting(t *testing.T) {
	for _, density := range []float64{0.25, 0.5, 0.8} {
		g := planted.Model{Blocks: make([]int32, 14), Background: density}.Graph(1)
		edges := g.EdgeCount()
		want := entropy.LogFactorial(2*edges) - entropy.LogFactorial(edges) - float64(edges)*math.Ln2
		var degrees []int
		for node := range g.NodeCount() {
			degrees, want = append(degrees, g.Degree(node)), want-entropy.LogFactorial(g.Degree(node))
		}
		want -= math.Log(simpleGraphs(degrees, map[[16]int]float64{}))
		if got := newEnsemble(g, model.Undivided(g)).saving(t.Context()); math.Abs(got-want) > 1.5 || want > mostSaving(g) {
			t.Errorf("at density %v the saving is %v, want %v, under %v", density, got, want, mostSaving(g))
		}
	}
}

func TestAGraphWithLoopsAndRepeatsSavesNothing(t *testing.T) {
	list := planted.Model{Blocks: make([]int32, 30), Background: 0.5, Repeats: true, Directed: true}.List(1)
	list.Edges = append(list.Edges, graph.Edge{})
	g, err := graph.New(list)
	if err != nil {
		t.Fatal(err)
	}
	if got := newEnsemble(g, model.Partition{Blocks: planted.Shuffled(1, 10, 20), Count: 2}).saving(t.Context()); math.Abs(got) > 1e-6 {
		t.Errorf("the saving is %v", got)
	}
}
