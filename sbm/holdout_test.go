package sbm_test

import (
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/sbm"
)

// Two equal blocks with rates 9 to 1 have 90% of their edges inside, and 50% of
// their pairs. The best AUC is then 0.7, and the best log loss is worked out below.
func TestHoldoutReachesTheBestScoresAndNoMore(t *testing.T) {
	g := planted.Model{Blocks: planted.Shuffled(1, 1000, 1000), Rates: planted.Matrix([][]float64{{0.027, 0.003}, {0.003, 0.027}}, false)}.Graph(1)
	score := must(must(sbm.Fit(t.Context(), g, sbm.Options{})).Holdout(t.Context(), 0.1))
	loss := -(0.9*math.Log(0.9/1.4) + 0.5*math.Log(0.5/1.4) + 0.1*math.Log(0.1/0.6) + 0.5*math.Log(0.5/0.6)) / 2
	if math.Abs(*score.AUC-0.7) > 0.02 || math.Abs(*score.LogLoss-loss) > 0.015 || math.Abs(score.Share-0.1) > 1e-4 || score.ValueLogLoss != nil {
		t.Errorf("%v The best log loss is %.4f.", score, loss)
	}
}

func TestHoldoutDoesNotLeakThroughRepeats(t *testing.T) {
	list := planted.Model{Blocks: make([]int32, 400), Background: 0.05}.List(1)
	list.Edges = slices.Repeat(list.Edges, 3)
	score := must(must(sbm.Fit(t.Context(), must(graph.New(list)), sbm.Options{})).Holdout(t.Context(), 0.2))
	if *score.AUC > 0.54 {
		t.Errorf("on a random graph: %v", score)
	}
}

func TestHoldoutScoresListedValues(t *testing.T) {
	score := must(must(sbm.Fit(t.Context(), valuedGraph(120, 1, nil, coinValue), sbm.Options{})).Holdout(t.Context(), 0.2))
	entropy := (stat.Entropy([]float64{0.85, 0.15}) + stat.Entropy([]float64{0.1, 0.9})) / 2
	if math.Abs(*score.ValueLogLoss-entropy) > 0.04 || math.Abs(*score.LogLoss-*score.ValueLogLoss) > 1e-9 || math.Abs(*score.AUC-0.876) > 0.03 {
		t.Errorf("%v The entropy is %.4f.", score, entropy)
	}
}

func TestHoldoutWithNothingToScore(t *testing.T) {
	clique := planted.Model{Blocks: make([]int32, 12), Background: 1}.Graph(1)
	fit := must(sbm.Fit(t.Context(), clique, sbm.Options{}))
	if score := must(fit.Holdout(t.Context(), 0.1)); score.AUC != nil || !strings.Contains(score.String(), "no AUC") {
		t.Errorf("a clique gives: %v", score)
	}
	if _, err := fit.Holdout(t.Context(), 1); err == nil {
		t.Error("a share of 1 was accepted")
	}
	edge := planted.Model{Blocks: make([]int32, 2), Background: 1}.Graph(1)
	if _, err := must(sbm.Fit(t.Context(), edge, sbm.Options{})).Holdout(t.Context(), 0.5); err == nil {
		t.Error("a graph's only edge was held out")
	}
}

func TestHoldoutAfterANamedFamilyWasIgnored(t *testing.T) {
	options := sbm.Options{Structure: sbm.Plain, Values: "bernoulli"} // which leaves only the ones
	if score := must(must(sbm.Fit(t.Context(), valuedGraph(60, 1, nil, coinValue), options)).Holdout(t.Context(), 0.2)); *score.AUC < 0.7 {
		t.Error(score)
	}
}

func TestReversedPairsOfAOneWayGraphAreNoCandidates(t *testing.T) {
	list := planted.Spec{Shape: planted.Bipartite, Nodes: 200, Blocks: 2, Degree: 20, Noise: 1}.Model().Graph(1).EdgeList()
	list.Directed = true
	fit := must(sbm.Fit(t.Context(), must(graph.New(list)), sbm.Options{Structure: sbm.Plain}))
	if score := must(fit.Holdout(t.Context(), 0.3)); *score.AUC > 0.56 {
		t.Errorf("on a random graph: %v", score)
	}
	sides := fit.Graph.SideCounts()
	missing := must(fit.MissingEdges(t.Context(), 2*sides[0]*sides[1], sbm.PredictOptions{})).Pairs
	if want := sides[0]*sides[1] - fit.Graph.EdgeCount(); len(missing) != want {
		t.Errorf("%d edges are missing, not %d", len(missing), want)
	}
}

const linkSplits = "../../shared/data/links/"

// splitAUC fits a split's training graph and scores its test pairs.
func splitAUC(t *testing.T, name string, options sbm.Options, predicting sbm.PredictOptions) float64 {
	g, _, err := read.File(t.Context(), linkSplits+name+".edges", read.Options{Undirected: true})
	fit := must(sbm.Fit(t.Context(), must(g, err), options))
	list := must(read.PairFile(t.Context(), linkSplits+name+"-pairs.csv", read.Options{Weight: "edge"}))
	scores := must(fit.Predict(t.Context(), must(fit.Locate(list)), predicting)).Probabilities
	var joined []bool
	for _, edge := range list.Values.Numbers {
		joined = append(joined, edge == 1)
	}
	stat.SortWeightedLabeled(scores, joined, nil)
	truePositives, falsePositives, _ := stat.ROC(nil, scores, joined, nil)
	return integrate.Trapezoidal(falsePositives, truePositives)
}

func TestPredictionReachesTunedGraphTool(t *testing.T) {
	table, err := os.ReadFile(linkSplits + "PEERS.tsv")
	if err != nil {
		t.Skip("the link splits are absent")
	}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		cells := strings.Fields(line)
		one := splitAUC(t, cells[0], sbm.Options{}, sbm.PredictOptions{})
		three := splitAUC(t, cells[0], sbm.Options{Chains: 3}, sbm.PredictOptions{})
		blocks := splitAUC(t, cells[0], sbm.Options{}, sbm.PredictOptions{BlocksOnly: true})
		peer := must(strconv.ParseFloat(cells[3], 64))
		t.Logf("%s: AUC %.4f, with three chains %.4f, from blocks alone %.4f; graph-tool %.4f", cells[0], one, three, blocks, peer)
		if one < peer-0.003 || three <= peer {
			t.Errorf("%s falls short", cells[0])
		}
	}
}
