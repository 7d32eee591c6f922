package sbm_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/sbm"
)

var fullThreshold = flag.Bool("threshold", false, "run the detection experiments at full size")

// overlap is the accuracy under the best naming of the blocks, from 0 for guessing to 1.
func overlap(found, truth []int32, blocks int) float64 {
	shared, most := make([]float64, blocks*blocks), 0.0
	for node, block := range found {
		shared[int(block)*blocks+int(truth[node])]++
	}
	for _, naming := range combin.Permutations(blocks, blocks) {
		right := 0.0
		for block, name := range naming {
			right += shared[block*blocks+name]
		}
		most = max(most, right)
	}
	return (most/float64(len(truth))*float64(blocks) - 1) / float64(blocks-1)
}

// The overlaps are those of belief propagation (Decelle et al., Phys. Rev. E 84, 066106).
func TestThresholdOverlapIsThatOfBeliefPropagation(t *testing.T) {
	nodes, cases := 100_000, []struct {
		blocks               int
		degree, ratio, bound float64
	}{{2, 3, 0.1, 0.79}, {2, 3, 0.15, 0.66}, {2, 3, 0.2, 0.49}, {4, 16, 0.3, 0.85}, {4, 16, 0.35, 0.72}, {4, 16, 0.4, 0.46}}
	if !*fullThreshold {
		nodes, cases = 20_000, cases[1:2]
	}
	for _, c := range cases {
		t.Run(fmt.Sprint(c.blocks, "_", c.ratio), func(t *testing.T) {
			k := float64(c.blocks)
			g, truth := planted.Spec{Nodes: nodes, Blocks: c.blocks, Degree: c.degree, Noise: k * c.ratio / (1 + (k-1)*c.ratio), Seed: 1}.Graph()
			fit, err := sbm.Fit(t.Context(), g, sbm.Options{Blocks: c.blocks})
			if err != nil {
				t.Fatal(err)
			}
			got := overlap(fit.Block, truth, c.blocks)
			t.Logf("%d blocks, degree %v, ratio %v: overlap %.3f beside %v", c.blocks, c.degree, c.ratio, got, c.bound)
			if got < c.bound-0.03 {
				t.Error("that is too low")
			}
		})
	}
}

func TestThresholdChoosesFaintBlocks(t *testing.T) {
	g, truth := planted.Spec{Nodes: 5000, Blocks: 4, Degree: 6, Noise: 0.5, Tail: 1.8}.Graph()
	fit, err := sbm.Fit(t.Context(), g, sbm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if fit.Blocks != 4 || overlap(fit.Block, truth, 4) < 0.5 || len(slices.Compact(fit.Partition)) > 1 {
		t.Errorf("want 4 blocks near the truth and a shortest description of one, got %d", fit.Blocks)
	}
}

// Here fewer blocks are seen than there are, and each start mixes them in its own way.
func TestMixturesOfFaintBlocksClaimNoMoreThanTheyGetRight(t *testing.T) {
	spec := planted.Spec{Nodes: 20_000, Blocks: 24, Degree: 6, Noise: 0.565, Seed: 1}
	g, truth := spec.Graph()
	fit, err := sbm.Fit(t.Context(), g, sbm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if fit.Blocks < 3 || fit.Blocks >= spec.Blocks {
		t.Fatalf("%d blocks are no mixtures of %d", fit.Blocks, spec.Blocks)
	}
	shared, claimed, right := make([]int, spec.Blocks*fit.Blocks), 0.0, 0
	for node, block := range fit.Block {
		_, probabilities := fit.Memberships.Of(node)
		claimed += float64(probabilities[0])
		shared[int(truth[node])*fit.Blocks+int(block)]++
	}
	for byBlock := range slices.Chunk(shared, fit.Blocks) {
		right += slices.Max(byBlock)
	}
	if claimed > 1.1*float64(right) || fit.Stability == nil {
		t.Errorf("the fit claims %.0f nodes, and has %d with most of their true block", claimed, right)
	}
}

// configurationModel pairs off edge ends at random, given power-law degrees of
// at most √edges, and drops the loops and repeats.
func configurationModel(t *testing.T, nodes int, meanDegree float64, stream random.Stream) *graph.Graph {
	t.Helper()
	exponent := 1.1 + stream.Float64()
	var ends []int32
	most := int(math.Sqrt(float64(nodes) * meanDegree / 4))
	for node := range int32(nodes) {
		degree := math.Ceil(meanDegree / 3 * math.Pow(stream.Float64(), -1/exponent))
		ends = append(ends, slices.Repeat([]int32{node}, int(min(degree, float64(most))))...)
	}
	list, seen := planted.Model{Blocks: make([]int32, nodes)}.Nodes(), map[graph.Edge]bool{}
	rand.New(&stream).Shuffle(len(ends), func(i, j int) { ends[i], ends[j] = ends[j], ends[i] })
	for i := 1; i < len(ends); i += 2 {
		if e := (graph.Edge{From: min(ends[i-1], ends[i]), To: max(ends[i-1], ends[i])}); e.From != e.To && !seen[e] {
			seen[e], list.Edges = true, append(list.Edges, e)
		}
	}
	g, err := graph.New(list)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestThresholdGivesOneBlockForNoise(t *testing.T) {
	graphs, sizeRange := 200, 200.0
	if !*fullThreshold {
		graphs, sizeRange = 20, 20
	}
	wrong := 0
	for seed := range uint64(graphs) {
		stream := random.Stream(seed).Fork(0)
		nodes, degree := int(100*math.Pow(sizeRange, stream.Float64())), 2*math.Pow(15, stream.Float64())
		g, _ := planted.Spec{Nodes: nodes, Blocks: 1, Degree: degree, Seed: seed}.Graph()
		if seed%2 == 1 {
			g = configurationModel(t, nodes, degree, stream)
		}
		fit, err := sbm.Fit(t.Context(), g, sbm.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if fit.Blocks > 1 {
			wrong++
			t.Logf("graph %d, %d nodes, degrees %+v: %d blocks, %d in the shortest description",
				seed, nodes, g.Degrees(), fit.Blocks, len(slices.Compact(slices.Sorted(slices.Values(fit.Partition)))))
		}
	}
	t.Logf("%d of %d graphs give one block", graphs-wrong, graphs)
	if wrong > graphs/100 {
		t.Error("that is too few")
	}
}
