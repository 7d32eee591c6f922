package predict

import (
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
)

// withPairCovariates adds those of the fit's covariates that are made from attributes and not given, for the
// pairs of g's nodes that list returns. If no others are given, those are unknown, and so average.
func (p *Predictor) withPairCovariates(given []graph.Column, g *graph.Graph, list func() []graph.Edge) ([]graph.Column, error) {
	lacking := slices.DeleteFunc(slices.Clone(p.Graph.Covariates()), func(fitted graph.Column) bool {
		return slices.ContainsFunc(given, func(c graph.Column) bool { return c.Name == fitted.Name })
	})
	if !slices.ContainsFunc(lacking, func(c graph.Column) bool { return p.Graph.MakesCovariate(c.Name) }) {
		return given, nil
	}
	all, attributes, pairs := slices.Clone(given), p.attributesOn(g), list()
	for _, column := range lacking {
		if p.Graph.MakesCovariate(column.Name) {
			made, err := graph.PairCovariate(column.Name, attributes, pairs)
			if err != nil {
				return nil, err
			}
			all = append(all, made)
		} else if len(given) == 0 {
			column.Numbers = slices.Repeat([]float64{math.NaN()}, len(pairs))
			all = append(all, column)
		}
	}
	return all, nil
}

// attributesOn returns the fit's attributes for the nodes of another graph, whose own values come first.
func (p *Predictor) attributesOn(g *graph.Graph) (all []graph.Attribute) {
	if g == p.Graph {
		return g.Attributes()
	}
	for _, fitted := range p.Graph.Attributes() {
		own, _ := graph.FindAttribute(g.Attributes(), fitted.Name) // one that g lacks is all gaps
		texts := make([]string, g.NodeCount())
		copy(texts, own.Texts)
		for node, text := range texts {
			if at, isFitted := p.Graph.Find(g.Name(node), g.Side(node)); isFitted && text == "" {
				texts[node] = fitted.Texts[at]
			}
		}
		all = append(all, graph.Attribute{Name: fitted.Name, Texts: texts})
	}
	return all
}
