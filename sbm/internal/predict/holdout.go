package predict

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/sbm/internal/fitted"
)

const (
	// leastChance stands in for smaller probabilities in a log loss, so that it stays finite.
	leastChance = 1e-100
	// leastAbsence bounds how far undoing the withholding may shrink a pair's chance of no edge.
	leastAbsence = 0.1
)

// HoldoutScore says how well a model predicts edges that were withheld from it.
// A score that does not apply is nil.
type HoldoutScore struct {
	// Share is the share of the joined pairs that was withheld, and Edges their number.
	Share float64 `json:"share"`
	Edges int     `json:"edges"`
	// AUC is the chance that a withheld edge is ranked above an unjoined pair.
	// Under the structure None, it ranks withheld nonzero values above zeros.
	AUC *float64 `json:"auc,omitempty"`
	// LogLoss is in nats a pair, for telling the withheld edges from as many
	// unjoined pairs; a coin has 0.693. Under None it is for telling zeros from the rest.
	LogLoss *float64 `json:"log_loss,omitempty"`
	// ValueLogLoss is minus the mean log probability of the withheld values.
	ValueLogLoss *float64 `json:"value_log_loss,omitempty"`
	// CutShort reports whether the time limit ended the fit or its predictions.
	CutShort bool `json:"cut_short,omitempty"`
}

// String returns the score as a sentence.
func (s *HoldoutScore) String() string {
	text := fmt.Sprintf("Held out %s (%.3g%%)", prose.Count(s.Edges, "pair"), 100*s.Share)
	if s.AUC == nil {
		text += ": no AUC, since there are no absent edges to rank them against"
	} else {
		text += fmt.Sprintf(": AUC %.4f, log loss %.4f", *s.AUC, *s.LogLoss)
	}
	if s.ValueLogLoss != nil {
		text += fmt.Sprintf("; log loss of their values %.4f", *s.ValueLogLoss)
	}
	if s.CutShort {
		text += "; the time limit cut this fit short"
	}
	return text + "."
}

// ScoreHoldout scores the predictions of what a split withheld from the whole graph.
func (p *Predictor) ScoreHoldout(ctx context.Context, whole *graph.Graph, split EdgeSplit, stream *random.Stream) (*HoldoutScore, error) {
	score := &HoldoutScore{Share: float64(len(split.Pairs)) / float64(split.joined), Edges: len(split.Pairs)}
	if !p.PairsGiven {
		if err := score.scoreEdges(ctx, p, whole, split, stream); err != nil {
			return nil, err
		}
	}
	if err := score.scoreValues(ctx, p, whole.Filter(func(edge int) bool { return split.Withheld[edge] })); err != nil {
		return nil, err
	}
	return score, ctx.Err()
}

// EdgeSplit divides a graph's edges into those to fit and those to predict.
type EdgeSplit struct {
	// Withheld marks edges, and Pairs lists their ends once each.
	Withheld []bool
	Pairs    []graph.Edge
	// joined counts the graph's joined pairs of distinct nodes.
	joined int
}

// SplitEdges withholds all repeats of a pair together, since one would give the others away.
func SplitEdges(g *graph.Graph, share float64, stream *random.Stream) EdgeSplit {
	edges := g.EdgeList().Edges
	partners := make([]int32, g.NodeCount())
	var firsts []int32
	for i, edge := range edges {
		if edge.From != edge.To && (i == 0 || edge != edges[i-1]) {
			firsts = append(firsts, int32(i))
			partners[edge.From]++
			partners[edge.To]++
		}
	}
	rand.New(stream).Shuffle(len(firsts), func(i, j int) { firsts[i], firsts[j] = firsts[j], firsts[i] })
	split := EdgeSplit{Withheld: make([]bool, len(edges)), joined: len(firsts)}
	wanted := max(1, int(math.Round(share*float64(len(firsts)))))
	for _, first := range firsts {
		pair := edges[first]
		if len(split.Pairs) == wanted || partners[pair.From] == 1 || partners[pair.To] == 1 {
			continue
		}
		partners[pair.From]--
		partners[pair.To]--
		split.Pairs = append(split.Pairs, pair)
		for i := int(first); i < len(edges) && edges[i] == pair; i++ {
			split.Withheld[i] = true
		}
	}
	return split
}

// unjoinedPairs draws n unjoined pairs with replacement, and says how many the graph has.
func unjoinedPairs(g *graph.Graph, joined, n int, stream *random.Stream) (pairs []graph.Edge, all float64) {
	nodes, sides := g.NodeCount(), g.SideCounts()
	all = float64(nodes) * float64(nodes-1) / 2
	if g.Bipartite() {
		all = float64(sides[0]) * float64(sides[1])
	}
	oneWay := fitted.RunsOneWay(g)
	if g.Directed() && !oneWay {
		all *= 2
	}
	all -= float64(joined)
	n = int(min(float64(n), all)) // which also bounds the rejections in a nearly complete graph
	for len(pairs) < n {
		from, to := stream.IntN(nodes), stream.IntN(nodes)
		if g.Bipartite() {
			from, to = stream.IntN(sides[0]), sides[0]+stream.IntN(sides[1])
			if !oneWay && stream.IntN(2) == 0 {
				from, to = to, from
			}
		}
		if from != to && !g.HasEdge(from, to) {
			pairs = append(pairs, graph.Edge{From: int32(from), To: int32(to)})
		}
	}
	return pairs, all
}

func (s *HoldoutScore) scoreEdges(ctx context.Context, p *Predictor, whole *graph.Graph, split EdgeSplit, stream *random.Stream) error {
	unjoined, allUnjoined := unjoinedPairs(whole, split.joined, len(split.Pairs), stream)
	chances, err := p.chancesInAnyLayer(ctx, slices.Concat(split.Pairs, unjoined))
	if err != nil {
		return err
	}
	// A test pair is a withheld edge or a sampled unjoined pair, so by Bayes' rule
	// its odds are those in the whole graph times the ratio of the sampling rates.
	ratio := s.Share * allUnjoined / float64(len(unjoined))
	for i, chance := range chances {
		joined := chance / (1 - s.Share)
		absent := max(1-joined, (1-chance)*leastAbsence)
		chances[i] = ratio * joined / (ratio*joined + absent)
	}
	s.rank(chances[:len(split.Pairs)], chances[len(split.Pairs):])
	return nil
}

func (s *HoldoutScore) scoreValues(ctx context.Context, p *Predictor, withheld *graph.Graph) error {
	if p.Values == nil {
		return nil
	}
	parts, err := p.Split(withheld)
	if err != nil {
		return err
	}
	var loss, known float64
	for layer, own := range p.Parts(ctx) {
		values, offsets, err := own.observed(parts[layer])
		if err != nil {
			return err
		}
		pairs := parts[layer].EdgeList().Edges[:len(values)]
		for i, surprise := range own.valueSurprises(ctx, pairs, values, offsets) {
			if !math.IsNaN(values[i]) {
				loss, known = loss+surprise, known+1
			}
		}
		if p.PairsGiven && p.Graph.Values().ZeroMeansNoEdge() {
			s.rankTies(values, p.probabilities(ctx, pairs, offsets))
		}
	}
	if known > 0 {
		s.ValueLogLoss = new(loss / known)
	}
	return nil
}

// rankTies ranks the values above 0 against the zeros.
func (s *HoldoutScore) rankTies(values, chances []float64) {
	var ties, zeros []float64
	for i, chance := range chances {
		if values[i] == 0 {
			zeros = append(zeros, chance)
		} else if values[i] > 0 {
			ties = append(ties, chance)
		}
	}
	s.rank(ties, zeros)
}

// rank sets the AUC and the log loss from the chances given to true and to false cases.
func (s *HoldoutScore) rank(positives, negatives []float64) {
	if len(positives) == 0 || len(negatives) == 0 {
		return
	}
	loss := 0.0
	for _, chance := range positives {
		loss += surpriseOf(chance)
	}
	for _, chance := range negatives {
		loss += surpriseOf(1 - chance)
	}
	s.AUC, s.LogLoss = new(areaUnderCurve(positives, negatives)), new(loss/float64(len(positives)+len(negatives)))
}

func surpriseOf(chance float64) float64 { return math.Log(1 / max(chance, leastChance)) }

// areaUnderCurve returns the chance that a positive outranks a negative, a tie counting half.
func areaUnderCurve(positives, negatives []float64) float64 {
	scores, classes := slices.Concat(positives, negatives), make([]bool, len(positives)+len(negatives))
	for i := range positives {
		classes[i] = true
	}
	stat.SortWeightedLabeled(scores, classes, nil)
	truePositives, falsePositives, _ := stat.ROC(nil, scores, classes, nil)
	return integrate.Trapezoidal(falsePositives, truePositives)
}
