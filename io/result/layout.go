package result

import (
	"encoding/json"
	"io"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm"
)

// This file gives the layouts of fit.bin and graph.bin. Any change to them needs a new FormatVersion.

func encodeFit(w io.Writer, fit *sbm.Result) error {
	text, err := json.Marshal(summarise(fit))
	if err != nil {
		return err
	}
	c := newSaver(w)
	c.fit(fit, new(string(text)))
	return c.finish()
}

func decodeFit(data []byte) (*sbm.Result, error) {
	c, fit := &coder{data: data}, new(sbm.Result)
	var text string
	c.fit(fit, &text)
	if err := c.finish(); err != nil {
		return nil, err
	}
	var s summary
	err := json.Unmarshal([]byte(text), &s)
	s.restore(fit)
	return fit, err
}

func (c *coder) fit(fit *sbm.Result, summaryJSON *string) {
	c.text(summaryJSON)
	array(c, &fit.Block)
	array(c, &fit.Partition)
	array(c, &fit.Memberships.Starts)
	array(c, &fit.Memberships.Blocks)
	array(c, &fit.Memberships.Probabilities)
	list(c, &fit.Parents, func(level *[]int32) { array(c, level) })
	list(c, &fit.Draws, func(draw *[]uint16) { array(c, draw) })
	list(c, &fit.Shares, c.estimate)
	list(c, &fit.Pairs, func(p *sbm.Pair) {
		c.integer(&p.From)
		c.integer(&p.To)
		c.text(&p.Parameter)
		c.estimate(&p.Estimate)
		c.integer(&p.Edges)
	})
	list(c, &fit.Coefficients, func(k *sbm.Coefficient) {
		c.text(&k.Name)
		c.estimate(&k.Estimate)
	})
	list(c, &fit.Search, func(step *membership.Step) {
		c.integer(&step.Blocks)
		c.float(&step.DescriptionLength)
	})
	array(c, &fit.GradientNorms)
}

func (c *coder) estimate(e *sbm.Estimate) {
	for _, x := range [...]*float64{&e.Value, &e.SE, &e.Lower, &e.Upper} {
		c.float(x)
	}
}

func encodeGraph(w io.Writer, g *graph.Graph) error {
	c := newSaver(w)
	c.whole(g.NodeCount())
	for node := range g.NodeCount() {
		name := g.Name(node)
		c.text(&name)
	}
	if c.flag(g.Bipartite()) {
		c.whole(g.SideCounts()[0])
	}
	c.whole(g.EdgeCount())
	from := int32(0)
	for _, edge := range g.Edges() {
		c.whole(int(edge.From - from))
		c.whole(int(edge.To))
		if from = edge.From; c.err != nil {
			break
		}
	}
	c.graphData(&graph.EdgeList{Directed: g.Directed(), Values: g.Values(), Covariates: g.Covariates(), Attributes: g.Attributes()})
	return c.finish()
}

func decodeGraph(data []byte) (*graph.Graph, error) {
	c := &coder{data: data}
	var edges graph.EdgeList
	list(c, &edges.Names, c.text)
	if c.flag(false) {
		edges.Sides = make([]uint8, len(edges.Names))
		for node := c.whole(0); node < len(edges.Sides); node++ {
			edges.Sides[node] = 1
		}
	}
	edges.Edges = make([]graph.Edge, c.length(0, 2))
	from := int32(0)
	for i := range edges.Edges {
		from += int32(c.whole(0))
		edges.Edges[i] = graph.Edge{From: from, To: int32(c.whole(0))}
	}
	c.graphData(&edges)
	if err := c.finish(); err != nil {
		return nil, err
	}
	return graph.New(edges)
}

// graphData codes all of a graph but its nodes and edges.
func (c *coder) graphData(edges *graph.EdgeList) {
	edges.Directed = c.flag(edges.Directed)
	if c.flag(edges.Values != nil) {
		if !c.saving() {
			edges.Values = new(graph.Column)
		}
		c.column(edges.Values)
	}
	list(c, &edges.Covariates, c.column)
	list(c, &edges.Attributes, func(a *graph.Attribute) {
		c.text(&a.Name)
		list(c, &a.Texts, c.text)
	})
}

func (c *coder) column(column *graph.Column) {
	c.text(&column.Name)
	array(c, &column.Numbers)
	list(c, &column.Levels, c.text)
}
