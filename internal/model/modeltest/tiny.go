package modeltest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
)

// Tiny is a graph of seven nodes, small enough to enumerate, under one model.
type Tiny struct {
	Name       string
	Graph      *graph.Graph
	Model      model.Model
	Start      model.Partition
	attributes []model.Attribute
}

// TinyCases covers every factor of the likelihood, directed and not.
func TinyCases(t *testing.T) (cases []Tiny) {
	for _, directed := range []bool{false, true} {
		for _, c := range []struct {
			structure                             model.Structure
			repeats, valued, bipartite, described bool
		}{
			{structure: model.DegreeCorrected, repeats: true},
			{structure: model.DegreeCorrected, valued: true},
			{structure: model.DegreeCorrected, bipartite: true},
			{structure: model.Plain},
			{structure: model.Plain, repeats: true},
			{structure: model.Plain, bipartite: true, valued: true},
			{structure: model.Assortative},
			{structure: model.DegreeCorrected, described: true},
			{structure: model.None, valued: true},
		} {
			tiny := Tiny{Name: fmt.Sprintf("%+v directed:%v", c, directed), Model: model.Model{Structure: c.structure}}
			list := graph.EdgeList{Directed: directed}
			for _, e := range [][2]int32{{0, 3}, {4, 0}, {1, 3}, {1, 5}, {5, 2}, {2, 4}, {3, 2}} {
				list.Edges = append(list.Edges, graph.Edge{From: e[0], To: e[1]})
			}
			tiny.Start = model.Partition{Blocks: []int32{0, 1, 0, 2, 2, 2, 2}, Count: 3} // node 6 is isolated
			if c.bipartite {
				list.Sides, tiny.Start.Blocks[6], tiny.Start.Count = []uint8{0, 0, 0, 1, 1, 1, 1}, 3, 4
			} else {
				list.Edges = append(list.Edges, graph.Edge{From: 0, To: 1}, graph.Edge{From: 4, To: 4})
			}
			if c.repeats {
				list.Edges = append(list.Edges, list.Edges[0])
			}
			if c.valued {
				list.Values = &graph.Column{Numbers: []float64{0.3, -1.2, 0.8, 1.9, -0.4, 0.1, 1.1, -0.7, 0.5}[:len(list.Edges)]}
			}
			if tiny.Graph = GraphOf(t, len(tiny.Start.Blocks), list); c.valued {
				tiny.Model.Values = EvidenceOf(t, tiny.Graph, "gaussian")
			}
			if c.described {
				tiny.attributes = RandomAttributes(rand.New(rand.NewPCG(1, 1)), len(tiny.Start.Blocks))
				tiny.Model.Attributes = model.NewAttributes(tiny.attributes...)
			}
			cases = append(cases, tiny)
		}
	}
	return cases
}

// Parameters are a θ with the numbering of its pairs, and the pseudo-count of its rates.
type Parameters struct {
	counts.Totals
	Index       *counts.PairIndex
	PseudoCount float64
}

// RandomParameters returns an asymmetric θ near a likelihood's own totals, in which some pairs are unlisted.
func (c Tiny) RandomParameters(l *model.Likelihood) Parameters {
	p, rng := Parameters{Totals: l.Totals(), Index: l.Pairs(), PseudoCount: 0.5}, rand.New(rand.NewPCG(5, 6))
	singles, empty := 0.5, float64(1+l.Net.PairsAmong(p.Blocks)-p.Pairs())
	for pair := range p.Pairs() {
		singles += float64(bulk.OneIf(p.Edges(pair) == 1))
	}
	if c.Model.Structure != model.Assortative {
		p.PseudoCount = min(0.5, singles/empty)
	}
	for i := range p.Numbers {
		p.Numbers[i] = (p.Numbers[i] + 0.2) * (0.7 + 0.6*rng.Float64())
	}
	masses := p.Masses()
	if !l.ByDegree {
		copy(masses.Out, p.Sizes())
	}
	if !l.ByDegree || !p.Directed {
		copy(masses.In, masses.Out)
	}
	return p
}

// LogJoint is the log-likelihood of the graph and the memberships z, summed over every pair of nodes.
func (c Tiny) LogJoint(p Parameters, z []uint16) (sum float64) {
	g := c.Graph
	for i := range z {
		sum += math.Log((p.Sizes()[z[i]] + 1) * c.classShare(i, z[i]) * c.attributeChance(i, z[i]))
		for j := range z {
			if (g.Directed() || i <= j) && (!g.Bipartite() || g.Side(i) != g.Side(j)) {
				sum += c.logPair(p, i, j, int32(z[i]), int32(z[j]))
			}
		}
	}
	return sum
}

// classShare is the share of a block's first members that are like a node in degree, with its prior.
func (c Tiny) classShare(node int, block uint16) float64 {
	g, prior := c.Graph, 1/math.Sqrt(float64(c.Graph.NodeCount()*c.Start.Count))
	class := func(node int) [2]int {
		if degree := g.Degree(node); degree > 0 && c.Model.Structure.CorrectsDegrees() {
			return [2]int{degree, (4*len(g.Out(node)) + degree/2) / degree}
		}
		return [2]int{}
	}
	var like, all float64
	for other, first := range c.Start.Blocks {
		if weight := prior + float64(bulk.OneIf(first == int32(block))); g.Side(other) == g.Side(node) {
			like, all = like+weight*float64(bulk.OneIf(class(other) == class(node))), all+weight
		}
	}
	return like / all
}

func (c Tiny) logPair(p Parameters, i, j int, r, s int32) (sum float64) {
	g, number, edges := c.Graph, p.Index.Find(r, s), 0.0
	listed := number >= 0 && number < p.Pairs()
	for edge, e := range g.Edges() {
		if e.From != int32(i) || e.To != int32(j) {
			continue
		}
		edges++
		if values, ok := c.Model.Values.(family.Family); ok {
			sums := values.Prior()
			if listed {
				floats.Add(sums, p.Sums(number))
			}
			sum += values.LogDensity([]float64{sums[1] / sums[0]}, 0, g.Values().Numbers[edge])
		}
	}
	bernoulli, exposure := c.Model.Structure.Bernoulli(g), 1.0
	if c.Model.Structure == model.None || bernoulli && i == j {
		return sum
	}
	if c.Model.Structure != model.Plain {
		exposure = float64(len(g.Out(i)) * len(g.In(j)))
	}
	if i == j && !g.Directed() {
		exposure /= 2
	}
	rate := c.rate(p, r, s)
	if bernoulli && listed {
		return sum + edges*math.Log(rate) - math.Log1p(rate)
	}
	return sum + edges*math.Log(rate) - exposure*rate
}

// rate is a pair's edges for each unit of exposure, or its odds of an edge.
func (c Tiny) rate(p Parameters, r, s int32) float64 {
	masses, bernoulli := p.Masses(), c.Model.Structure.Bernoulli(c.Graph)
	var edges, exposure float64
	for from := range int32(p.Blocks) {
		for to := range int32(p.Blocks) {
			tied := c.Model.Structure == model.Assortative && r != s && from != to
			if !tied && (from != r || to != s) {
				continue
			}
			ordered, number := 1.0, p.Index.Find(from, to)
			if !p.Directed && (tied || r == s) {
				ordered = 0.5
			}
			exposure += ordered * max(0, masses.Out[from]*masses.In[to]-float64(bulk.OneIf(bernoulli && r == s))*p.Sizes()[r])
			if number >= 0 && number < p.Pairs() {
				edges += p.Edges(number) * (1 - (1-ordered)*float64(bulk.OneIf(tied)))
			} else if !tied {
				return p.PseudoCount / max(masses.Out[r], 1) / max(masses.In[s], 1)
			}
		}
	}
	if bernoulli {
		return (edges + p.PseudoCount) / (max(exposure-edges, 0) + 0.5)
	}
	return (edges + p.PseudoCount) / max(exposure, 0.5)
}
