package sbm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/sbm"
)

// described is a planted graph of two blocks. A node's colour is its block's number with the
// chance ownColour, its size is normal about that number, and a third of the nodes lack both.
type described struct {
	*graph.Graph
	truth   []int32
	colours []string
}

const ownColour = 0.85

func newDescribed(t *testing.T, nodes int, degree, noise float64, seed uint64) described {
	g, truth := planted.Spec{Nodes: nodes, Blocks: 2, Degree: degree, Noise: noise, Seed: seed}.Graph()
	list, rng, d := g.EdgeList(), rand.New(rand.NewPCG(seed, 7)), described{truth: truth}
	colours, sizes, noises := make([]string, nodes), make([]string, nodes), make([]string, nodes)
	for node, block := range truth {
		d.colours, noises[node] = append(d.colours, fmt.Sprint(int(block)^bulk.OneIf(rng.Float64() > ownColour))), fmt.Sprint(rng.IntN(3))
		if rng.IntN(3) > 0 {
			colours[node], sizes[node] = d.colours[node], fmt.Sprint(float64(block)+rng.NormFloat64())
		}
	}
	list.Attributes = []graph.Attribute{{Name: "colour", Texts: colours}, {Name: "size", Texts: sizes}, {Name: "noise", Texts: noises}}
	var err error
	if d.Graph, err = graph.New(list); err != nil {
		t.Fatal(err)
	}
	return d
}

func (d described) fit(t *testing.T, options sbm.Options) *sbm.Result {
	fit, err := sbm.Fit(t.Context(), d.Graph, options)
	if err != nil {
		t.Fatal(err)
	}
	return fit
}

// right returns the share of nodes in their true block, and 1 if the fit numbers the blocks the other way round.
func (d described) right(fit *sbm.Result) (share float64, flip int) {
	for node, block := range fit.Block {
		share += float64(bulk.OneIf(block == d.truth[node])) / float64(len(d.truth))
	}
	return max(share, 1-share), bulk.OneIf(share < 0.5)
}

func TestAttributesShowBlocksThatEdgesAloneDoNot(t *testing.T) {
	d := newDescribed(t, 2000, 4, 0.55, 1) // below the detection threshold
	alone, _ := d.right(d.fit(t, sbm.Options{Blocks: 2, Chains: 1, Effort: 0.3}))
	helped, _ := d.right(d.fit(t, sbm.Options{Blocks: 2, Chains: 1, Effort: 0.3, Attributes: []string{"colour", "size"}}))
	if found := d.fit(t, sbm.Options{Chains: 1, Effort: 0.3, Attributes: []string{"colour"}}); found.Blocks != 2 {
		t.Errorf("left to choose, the fit has %d blocks", found.Blocks)
	}
	// Colours alone would place ⅔·0.85 + ⅓·0.5 = 73% of the nodes.
	if alone > 0.65 || helped < 0.79 {
		t.Errorf("%.3f of the nodes are right without attributes, and %.3f with them", alone, helped)
	}
}

func TestUnrelatedAttributesChangeNothing(t *testing.T) {
	d, rng := newDescribed(t, 400, 8, 0.3, 2), rand.New(rand.NewPCG(1, 1))
	// The words come in bursts, from three sharp topics that have nothing to do with the blocks.
	words := &graph.Features{Starts: []uint32{0}}
	for word := range 60 {
		words.Names = append(words.Names, strconv.Itoa(word))
	}
	for range d.NodeCount() {
		for word, topic := int32(0), rng.Int32N(3); word < 60; word++ {
			if word%3 == topic && rng.IntN(2) == 0 {
				words.Held, words.Counts = append(words.Held, word), append(words.Counts, float32(1+rng.IntN(50)))
			}
		}
		words.Starts = append(words.Starts, uint32(len(words.Held)))
	}
	with, without := d.fit(t, sbm.Options{Attributes: []string{"noise"}, Features: words}), d.fit(t, sbm.Options{})
	if !reflect.DeepEqual(with.Memberships, without.Memberships) || with.DescriptionLength != without.DescriptionLength {
		t.Errorf("the fit changed, with the attributes %+v", with.Attributes)
	}
}

func TestThreadsDoNotChangeAFitWithAttributes(t *testing.T) {
	d := newDescribed(t, 1500, 8, 0.3, 3)
	options := sbm.Options{Attributes: []string{"colour", "size"}, Nested: true, Chains: 1, Threads: 1, Effort: 0.3}
	one := d.fit(t, options)
	options.Threads = 3
	if three := d.fit(t, options); one.Attributes[0].Saving <= 0 || !reflect.DeepEqual(one.Memberships, three.Memberships) {
		t.Errorf("the fits differ, or do without %+v", one.Attributes)
	}
}

// attributeCalibration gathers the gaps between probabilities and outcomes, in ten bins.
type attributeCalibration struct {
	gaps  [10]float64
	count float64
}

func (c *attributeCalibration) add(probability float64, right bool) {
	c.gaps[min(int(10*probability), 9)] += probability - float64(bulk.OneIf(right))
	c.count++
}

func (c *attributeCalibration) gap() (mean float64) {
	for _, gap := range c.gaps {
		mean += math.Abs(gap) / c.count
	}
	return mean
}

func TestAttributeSharesAndGuessesAreCalibrated(t *testing.T) {
	const graphs = 40
	var blocks, guessed attributeCalibration
	covered, intervals := 0, 0
	for seed := range uint64(graphs) {
		d := newDescribed(t, 400, 7, 0.35, 10+seed)
		fit := d.fit(t, sbm.Options{Blocks: 2, Chains: 1, Attributes: []string{"colour", "size"}})
		_, flip := d.right(fit)
		shares, err := fit.AttributeShares()
		guesses, fillErr := fit.FillAttribute(t.Context(), "colour", sbm.PredictOptions{})
		if err != nil || fillErr != nil || len(shares) != 6 {
			t.Fatal(err, fillErr, shares)
		}
		for _, s := range slices.DeleteFunc(shares, func(s sbm.AttributeShare) bool { return s.Value == fmt.Sprint(1^s.Block^flip) }) {
			want := map[string]float64{"colour": ownColour, "size": float64(s.Block ^ flip)}[s.Attribute]
			covered, intervals = covered+bulk.OneIf(s.Lower <= want && want <= s.Upper), intervals+1
		}
		for node, block := range fit.Block {
			_, probabilities := fit.Memberships.Of(node)
			blocks.add(float64(probabilities[0]), int(block)^flip == int(d.truth[node]))
		}
		for _, guess := range guesses {
			guessed.add(guess.Probability, guess.Category == d.colours[guess.Node])
		}
	}
	coverage := float64(covered) / float64(intervals)
	t.Logf("%d intervals cover %.3f; the blocks' probabilities are off by %.3f and the guesses' by %.3f", intervals, coverage, blocks.gap(), guessed.gap())
	if math.Abs(coverage-0.95) > 2.5*math.Sqrt(0.95*0.05/float64(intervals)) || blocks.gap() > 0.03 || guessed.gap() > 0.03 {
		t.Fail()
	}
}
