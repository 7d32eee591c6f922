package model_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/model/modeltest"
	"github.com/netfit/netfit/internal/model/planted"
)

// wander makes random moves, and tells the likelihood of them as a sampler does.
func wander(c modeltest.Tiny, l *model.Likelihood) {
	rng, shifts := rand.New(rand.NewPCG(1, 2)), model.NewMassShifts(l.Net, c.Start.Count)
	for range 25 {
		if node, to := rng.Int32N(7), rng.IntN(c.Start.Count); int(l.Sides[to]) == c.Graph.Side(int(node)) && to != int(l.Labels[node]) {
			shifts.AddMove(l, node, int32(to))
			l.Move(node, int32(to))
		}
	}
	l.Shift(&shifts)
}

func TestEveryFactorScoresAsTheLikelihoodDoes(t *testing.T) {
	for _, c := range modeltest.TinyCases(t) {
		for _, cells := range []int{math.MaxInt, 0} {
			l := model.NewLikelihoodWithin(c.Graph, c.Model, c.Start, cells, nil)
			p := c.RandomParameters(l)
			l.SetParameters(p.Totals, counts.Totals{})
			if wander(c, l); cells == 0 { // only a table follows every move
				l.SetParameters(p.Totals, counts.Totals{})
			}
			for node, own := range l.Labels {
				profile, scores, z := l.Gatherers[0].Gather(int32(node), l.Labels), make([]float32, kernel.Lanes), slices.Clone(l.Labels)
				if cells > 0 {
					l.ScoreAll(scores, new([]kernel.Term), int32(node), profile)
				}
				for block := 0; block < c.Start.Count && cells == 0; block++ {
					scores[block] = float32(l.Score(int32(node), profile, int32(block)))
				}
				for block, side := range l.Sides {
					z[node] = uint16(block)
					got, want := float64(scores[block]-scores[own]), c.LogJoint(p, z)-c.LogJoint(p, l.Labels)
					if int(side) == c.Graph.Side(node) && !(math.Abs(got-want) < 1e-3) || int(side) != c.Graph.Side(node) && got > model.Impossible/2 {
						t.Errorf("%s, table %v: node %d gains %v in block %d, want %v", c.Name, cells > 0, node, got, block, want)
					}
				}
			}
		}
	}
}

// In a natural parameter, the log-likelihood's slope is the counted total less the expected one.
// So its slope in an expected total has the sign of that difference, and is zero at the count.
func TestTheGradientIsThetaLessTheTotals(t *testing.T) {
	g, truth := planted.Spec{Nodes: 60, Blocks: 2, Degree: 12, Noise: 0.5, Seed: 1}.Graph()
	list, rng := g.EdgeList(), rand.New(rand.NewPCG(1, 1))
	list.Values = &graph.Column{}
	for range list.Edges {
		list.Values.Numbers = append(list.Values.Numbers, rng.NormFloat64())
	}
	g, err := graph.New(list)
	if err != nil {
		t.Fatal(err)
	}
	values := modeltest.EvidenceOf(t, g, "gaussian").(family.Family)
	for _, structure := range []model.Structure{model.DegreeCorrected, model.Plain} {
		c := modeltest.Tiny{Graph: g, Model: model.Model{Structure: structure, Values: values}, Start: model.Partition{Blocks: truth, Count: 2}}
		l := model.NewLikelihood(g, c.Model, c.Start, nil)
		counted := l.Totals()
		for pair := range counted.Pairs() {
			for _, slot := range []int{0, 2} { // the edges, and the sum of their values
				p := modeltest.Parameters{Totals: l.Totals(), Index: l.Pairs()}
				at := func(offset float64) (logJoint, natural float64) {
					p.Cell(pair)[slot] = counted.Cell(pair)[slot] + offset
					return c.LogJoint(p, l.Labels), l.Measure(nil, p.Totals, pair)[slot/2].Estimate
				}
				const offset, h = 30, 1e-3
				high, highNatural := at(offset + h)
				low, lowNatural := at(offset - h)
				slope := (high - low) / (highNatural - lowNatural)
				if slot == 2 {
					slope *= values.Describe().Dispersion // a Gaussian's natural parameter is its mean over this
				}
				if math.Abs(slope+offset) > 0.02*offset { // the weak priors pull a little
					t.Errorf("%s, pair %d, slot %d: the slope is %v, want %v", structure, pair, slot, slope, -offset)
				}
			}
		}
	}
}

func TestRunningTotalsMatchARecount(t *testing.T) {
	for _, c := range modeltest.TinyCases(t) {
		l := model.NewLikelihood(c.Graph, c.Model, c.Start, nil)
		l.SetParameters(l.Totals(), counts.Totals{})
		wander(c, l)
		got := l.Totals()
		want := got.Empty(got.Blocks, got.Pairs())
		for node, block := range l.Labels {
			want.Sizes()[block]++
			want.Masses().Out[block] += float64(l.Mass(int32(len(c.Graph.Out(node)))))
			want.Masses().In[block] += float64(l.Mass(int32(len(c.Graph.In(node)))))
		}
		for edge, e := range c.Graph.Edges() {
			cell := want.Cell(l.Pairs().Find(int32(l.Labels[e.From]), int32(l.Labels[e.To])))
			cell[0] += float64(bulk.OneIf(e.From != e.To || !l.Bernoulli))
			if c.Model.Values != nil {
				cell[1], cell[2] = cell[1]+1, cell[2]+float64(c.Model.Values.Observations()[edge].Value)
			}
		}
		if !floats.EqualApprox(got.Numbers, want.Numbers, 1e-5) {
			t.Errorf("%s: the totals are %v, want %v", c.Name, got.Numbers, want.Numbers)
		}
	}
}
