package report

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/sbm"
)

// plantedLayers has 60 nodes, and for each of some layers the edges drawn with a chance. It also returns each edge's layer.
func plantedLayers(count int, chance func(layer, from, to int) float64) (list graph.EdgeList, layers []float64) {
	random := rand.New(rand.NewPCG(5, 6))
	for layer := range count {
		own := numbered(60, func(from, to int) bool { return random.Float64() < chance(layer, from, to) })
		list.Names, list.Edges = own.Names, append(list.Edges, own.Edges...)
		layers = append(layers, slices.Repeat([]float64{float64(layer)}, len(own.Edges))...)
	}
	return list, layers
}

func chanceIf(together bool) float64 {
	if together {
		return 0.6
	}
	return 0.02
}

// layeredResult has three blocks, which link inside in one layer, across in another, and at random in the third.
func layeredResult(t *testing.T) *sbm.Result {
	list, layers := plantedLayers(3, func(layer, from, to int) float64 {
		return []float64{chanceIf(from/20 == to/20), chanceIf(from/20+1 == to/20), 0.1}[layer]
	})
	list.Layers = &graph.Column{Name: "layer", Numbers: layers, Levels: []string{"allies", "rivals", hostileNames[1]}}
	return fitted(t, build(t, list), sbm.Options{})
}

// timedResult has three blocks in the windows 0, 2, … 14. Five nodes move at window 6, while two of them are away until window 8.
func timedResult(t *testing.T) *sbm.Result {
	list, windows := plantedLayers(8, func(window, from, to int) float64 {
		if window == 3 && from < 2 {
			return 0
		}
		blockOf := func(node int) int {
			if node < 5 && window >= 3 {
				return 1
			}
			return node / 20
		}
		return chanceIf(blockOf(from) == blockOf(to))
	})
	for i := range windows {
		windows[i] *= 2
	}
	list.Windows = &graph.Column{Name: "window", Numbers: windows}
	return fitted(t, build(t, list), sbm.Options{})
}

// mixedResult has three circles, and ten nodes that are in two of them.
func mixedResult(t *testing.T) *sbm.Result {
	random := rand.New(rand.NewPCG(7, 8))
	isIn := func(node, circle int) bool { return node/40 == circle || node%12 == 0 && (node/40+1)%3 == circle }
	return fitted(t, build(t, numbered(120, func(from, to int) bool {
		return random.Float64() < chanceIf(slices.ContainsFunc([]int{0, 1, 2}, func(c int) bool { return isIn(from, c) && isIn(to, c) }))
	})), sbm.Options{Mixed: true, Blocks: 3})
}

// informedResult has an office and an age that follow the blocks, a letter that does not, and features.
func informedResult(t *testing.T) *sbm.Result {
	list, _ := plantedLayers(1, func(_, from, to int) float64 { return chanceIf(from/20 == to/20) })
	list.Attributes = []graph.Attribute{{Name: "office"}, {Name: "age"}, {Name: "letter"}}
	for node := range list.Names {
		for i, text := range []string{hostileNames[(node+3)/20%3], strconv.Itoa(20 + node), string(rune('a' + node%4))} {
			list.Attributes[i].Texts = append(list.Attributes[i].Texts, text)
		}
	}
	g, features := build(t, list), &graph.Features{Names: hostileNames, Starts: []uint32{0}}
	for node := range g.NodeCount() {
		number, _ := strconv.Atoi(g.Name(node))
		features.Held, features.Counts = append(features.Held, int32(number/20*3+number%3)), append(features.Counts, 1)
		features.Starts = append(features.Starts, uint32(node+1))
	}
	return fitted(t, g, sbm.Options{Attributes: []string{"office", "age", "letter"}, Features: features})
}

func TestOnlyAFreeFitIsCalledSure(t *testing.T) {
	g := readSample(t, "football.csv", read.Options{})
	pinned := slices.Repeat([]int32{-1}, g.NodeCount())
	pinned[0], pinned[1] = 0, 1
	claims := regexp.MustCompile(`(?i)\b(sure|found|agree|every chain)\b`)
	for name, options := range map[string]sbm.Options{
		"free": {}, "one chain": {Chains: 1}, "imposed": {Blocks: 6}, "pinned": {Fixed: pinned}, "cut short": {TimeLimit: time.Nanosecond},
	} {
		r := asShown(fitted(t, g, options))
		said := claims.FindAllString(summarise(r, describeBlocks(r), Options{}), -1)
		data := extracted(t, r)
		stability := data.Blocks.Stability
		for _, level := range slices.Concat(data.Groupings...) {
			stability = append(stability, level.Stability...)
		}
		if free := name == "free"; len(said) > 0 != free || len(stability) > 0 != free {
			t.Errorf("%s: the summary says %q, and the page has %d bytes of stability", name, said, len(stability))
		}
	}
}

func TestTimedPairsCountTheDrawnEdges(t *testing.T) {
	r := timedResult(t)
	r.Pairs = r.Pairs[1:] // as above 100 blocks, where pairs may be left out
	r = asShown(r)
	inner := make([]int, r.Blocks)
	for _, e := range r.Graph.Edges() {
		if r.Block[e.From] == r.Block[e.To] {
			inner[r.Block[e.From]]++
		}
	}
	for number, b := range describeBlocks(r) {
		if b.innerEdges != inner[number] {
			t.Errorf("block %d has %d edges inside, and its commonest members have %d", number, b.innerEdges, inner[number])
		}
	}
}

func TestImposedBlocksKeepTheirKindUnderEveryModel(t *testing.T) {
	for name, r := range map[string]*sbm.Result{"layers": layeredResult(t), "time": timedResult(t), "attributes": informedResult(t), "mixed": mixedResult(t)} {
		if r.Options.Blocks = r.Blocks; imposedOnNoise(r) {
			t.Errorf("%s: planted blocks are taken for noise", name)
		}
	}
}

func TestNodesThatMoveTogetherGetNoBlockOfTheirOwn(t *testing.T) {
	if r := timedResult(t); r.Blocks != 3 {
		t.Errorf("%d blocks with %v nats, want the 3 planted", r.Blocks, r.DescriptionLength)
	}
}
