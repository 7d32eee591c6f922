package sbm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/sbm"
)

// described is a planted graph. A node's colour is its block's number with the chance ownColour and else
// any other, its size is normal about that number, and a third of the nodes lack both. Hue and tint repeat the colour.
type described struct {
	*graph.Graph
	truth   []int32
	colours []string
}

const ownColour = 0.85

func newDescribed(t *testing.T, spec planted.Spec) described {
	g, truth := spec.Graph()
	list, rng, d := g.EdgeList(), rand.New(rand.NewPCG(spec.Seed, 7)), described{truth: truth}
	colours, sizes, noises := make([]string, spec.Nodes), make([]string, spec.Nodes), make([]string, spec.Nodes)
	for node, block := range truth {
		colour := (int(block) + bulk.OneIf(rng.Float64() > ownColour)*(1+rng.IntN(spec.Blocks-1))) % spec.Blocks
		d.colours, noises[node] = append(d.colours, fmt.Sprint(colour)), fmt.Sprint(rng.IntN(3))
		if rng.IntN(3) > 0 {
			colours[node], sizes[node] = d.colours[node], fmt.Sprint(float64(block)+rng.NormFloat64())
		}
	}
	list.Attributes = []graph.Attribute{
		{Name: "colour", Texts: colours}, {Name: "hue", Texts: colours}, {Name: "tint", Texts: colours}, {Name: "size", Texts: sizes}, {Name: "noise", Texts: noises},
	}
	var err error
	if d.Graph, err = graph.New(list); err != nil {
		t.Fatal(err)
	}
	return d
}

func (d described) fit(t *testing.T, options sbm.Options) *sbm.Result {
	return mustFit(t, d.Graph, options)
}

// right returns the share of nodes in their true block and the share that the fit claims. A block stands for its commonest truth.
func (d described) right(fit *sbm.Result) (share, claimed float64, truthOf []int) {
	shared := make([][]float64, fit.Blocks)
	for block := range shared {
		shared[block] = make([]float64, slices.Max(d.truth)+1)
	}
	for node, block := range fit.Block {
		_, probabilities := fit.Memberships.Of(node)
		shared[block][d.truth[node]]++
		claimed += float64(probabilities[0])
	}
	for _, row := range shared {
		share, truthOf = share+floats.Max(row), append(truthOf, floats.MaxIdx(row))
	}
	return share / float64(len(d.truth)), claimed / float64(len(d.truth)), truthOf
}

func TestAttributesShowBlocksThatEdgesAloneDoNot(t *testing.T) {
	for _, blocks := range []int{2, 4} {
		d := newDescribed(t, planted.Spec{Nodes: 1500, Blocks: blocks, Degree: 6, Noise: 0.62, Seed: 1}) // below the detection threshold
		alone, fit := d.fit(t, sbm.Options{Effort: 0.3}), d.fit(t, sbm.Options{Effort: 0.3, Attributes: []string{"colour"}})
		right, claimed, _ := d.right(fit)
		byColour := ownColour*2/3 + 1/float64(3*blocks)
		if alone.Blocks != 1 || fit.Blocks != blocks || right < byColour+0.05 || math.Abs(claimed-right) > 0.04 {
			t.Errorf("of %d blocks the edges show %d, and with colours %d: %.3f are right and %.3f claimed", blocks, alone.Blocks, fit.Blocks, right, claimed)
		}
	}
}

func TestWhatIsSaidThriceCountsOnce(t *testing.T) {
	d := newDescribed(t, planted.Spec{Nodes: 1000, Blocks: 4, Degree: 8, Noise: 0.45, Seed: 4})
	once := d.fit(t, sbm.Options{Effort: 0.3, Attributes: []string{"colour", "size"}})
	thrice := d.fit(t, sbm.Options{Effort: 0.3, Attributes: []string{"colour", "hue", "tint", "size"}})
	want, _, _ := d.right(once)
	right, claimed, _ := d.right(thrice)
	if once.Attributes[0].Overlap > 0 || math.Abs(thrice.Attributes[0].Overlap-2.0/3) > 0.05 || right < want-0.01 || math.Abs(claimed-right) > 0.02 {
		t.Errorf("%.3f are right with %+v; %.3f are right and %.3f claimed with %+v", want, once.Attributes, right, claimed, thrice.Attributes)
	}
	guesses, err := thrice.FillAttribute(t.Context(), "colour", sbm.PredictOptions{})
	gap := 0.0
	for _, guess := range guesses {
		gap += (guess.Probability - float64(bulk.OneIf(guess.Category == d.colours[guess.Node]))) / float64(len(guesses))
	}
	if err != nil || math.Abs(gap) > 0.06 {
		t.Errorf("where all three have gaps, the guesses claim %.3f too much (%v)", gap, err)
	}
}

func TestAWordThatComesInBurstsIsNoSurer(t *testing.T) {
	d := newDescribed(t, planted.Spec{Nodes: 300, Blocks: 2, Degree: 12, Noise: 0.1, Seed: 5})
	var errors []float64
	for _, count := range []float32{1, 16} {
		words := &graph.Features{Names: []string{"0", "1"}, Starts: []uint32{0}}
		for node, colour := range d.colours {
			words.Starts, words.Held = append(words.Starts, uint32(node+1)), append(words.Held, int32(colour[0]-'0'))
			words.Counts = append(words.Counts, count)
		}
		shares, err := d.fit(t, sbm.Options{Blocks: 2, Chains: 1, Features: words}).AttributeShares()
		if err != nil {
			t.Fatal(err)
		}
		errors = append(errors, shares[0].SE)
	}
	if math.Abs(errors[1]/errors[0]-1) > 0.05 {
		t.Errorf("the standard errors are %v", errors)
	}
}

func TestGapsAreFilledFromOtherAttributes(t *testing.T) {
	d := newDescribed(t, planted.Spec{Nodes: 400, Blocks: 2, Degree: 12, Noise: 0.2, Seed: 6})
	list := d.EdgeList()
	list.Attributes = []graph.Attribute{list.Attributes[0], {Name: "paint", Texts: d.colours}}
	g, err := graph.New(list)
	if err != nil {
		t.Fatal(err)
	}
	guesses, err := mustFit(t, g, sbm.Options{Chains: 1, Attributes: []string{"paint"}}).FillAttribute(t.Context(), "colour", sbm.PredictOptions{})
	wrong := slices.DeleteFunc(slices.Clone(guesses), func(guess sbm.AttributeGuess) bool { return guess.Category == d.colours[guess.Node] })
	if err != nil || len(guesses) < 100 || len(wrong) > 2 {
		t.Errorf("%d of %d guesses are wrong (%v)", len(wrong), len(guesses), err)
	}
}

func TestUnrelatedAttributesChangeNothing(t *testing.T) {
	d, rng := newDescribed(t, planted.Spec{Nodes: 400, Blocks: 2, Degree: 8, Noise: 0.3, Seed: 2}), rand.New(rand.NewPCG(1, 1))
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
	d := newDescribed(t, planted.Spec{Nodes: 1500, Blocks: 2, Degree: 8, Noise: 0.3, Seed: 3})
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
		d := newDescribed(t, planted.Spec{Nodes: 400, Blocks: 2, Degree: 7, Noise: 0.35, Seed: 10 + seed})
		fit := d.fit(t, sbm.Options{Blocks: 2, Chains: 1, Attributes: []string{"colour", "size"}})
		_, _, truthOf := d.right(fit)
		shares, err := fit.AttributeShares()
		guesses, fillErr := fit.FillAttribute(t.Context(), "colour", sbm.PredictOptions{})
		if err != nil || fillErr != nil || len(shares) != 6 {
			t.Fatal(err, fillErr, shares)
		}
		for _, s := range slices.DeleteFunc(shares, func(s sbm.AttributeShare) bool { return s.Value == fmt.Sprint(1-truthOf[s.Block]) }) {
			want := map[string]float64{"colour": ownColour, "size": float64(truthOf[s.Block])}[s.Attribute]
			covered, intervals = covered+bulk.OneIf(s.Lower <= want && want <= s.Upper), intervals+1
		}
		for node, block := range fit.Block {
			_, probabilities := fit.Memberships.Of(node)
			blocks.add(float64(probabilities[0]), truthOf[block] == int(d.truth[node]))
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
