package result

import (
	"encoding/json"
	"io"

	"github.com/netfit/netfit/internal/codec"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm"
)

// This file gives the layout of fit.bin. Any change to it needs a new FormatVersion.

func encodeFit(w io.Writer, fit *sbm.Result) error {
	text, err := json.Marshal(summarise(fit))
	if err != nil {
		return err
	}
	c := codec.NewSaver(w)
	codeFit(c, fit, new(string(text)), FormatVersion)
	return c.Finish()
}

func decodeFit(data []byte, version int) (*sbm.Result, error) {
	c, fit := codec.NewLoader(data), new(sbm.Result)
	var text string
	codeFit(c, fit, &text, version)
	if err := c.Finish(); err != nil {
		return nil, err
	}
	var s summary
	err := json.Unmarshal([]byte(text), &s)
	s.restore(fit)
	return fit, err
}

func codeFit(c *codec.Coder, fit *sbm.Result, summaryJSON *string, version int) {
	c.Text(summaryJSON)
	codec.Array(c, &fit.Block)
	codec.Array(c, &fit.Partition)
	codeMemberships(c, &fit.Memberships)
	codec.List(c, &fit.Parents, func(level *[]int32) { codec.Array(c, level) })
	codec.List(c, &fit.Draws, func(draw *[]uint16) { codec.Array(c, draw) })
	codec.List(c, &fit.Shares, func(e *sbm.Estimate) { codeEstimate(c, e) })
	codePairs(c, &fit.Pairs)
	codec.Array(c, &fit.Spread.Edges)
	codec.Array(c, &fit.Spread.Masses[0])
	codec.Array(c, &fit.Spread.Masses[1])
	codec.List(c, &fit.Spread.Deviations, func(row *[]float32) { codec.Array(c, row) })
	codec.List(c, &fit.Coefficients, func(k *sbm.Coefficient) {
		c.Text(&k.Name)
		codeEstimate(c, &k.Estimate)
	})
	codec.List(c, &fit.Search, func(step *membership.Step) {
		c.Integer(&step.Blocks)
		c.Float(&step.DescriptionLength)
	})
	codec.Array(c, &fit.GradientNorms)
	if version < 2 {
		return
	}
	codec.Array(c, &fit.Stability)
	for _, levels := range []*[]sbm.Level{&fit.Hierarchy, &fit.Ladder} {
		codec.List(c, levels, func(l *sbm.Level) {
			c.Text(&l.Name)
			codec.Array(c, &l.Groups)
			c.Float(&l.DescriptionLength)
			codec.Array(c, &l.Probabilities)
			codec.Array(c, &l.Stability)
		})
	}
	codec.List(c, &fit.Activities, func(a *sbm.Activity) {
		c.Float(&a.Value)
		c.Float(&a.SE)
	})
	codeFeatures(c, &fit.Options.Features)
	codeMixture(c, fit)
	codeLayers(c, fit)
}

func codeMemberships(c *codec.Coder, m *sbm.Memberships) {
	codec.Array(c, &m.Starts)
	codec.Array(c, &m.Blocks)
	codec.Array(c, &m.Probabilities)
}

func codePairs(c *codec.Coder, pairs *[]sbm.Pair) {
	codec.List(c, pairs, func(p *sbm.Pair) {
		c.Integer(&p.From)
		c.Integer(&p.To)
		c.Text(&p.Parameter)
		codeEstimate(c, &p.Estimate)
		c.Integer(&p.Edges)
	})
}

func codeEstimate(c *codec.Coder, e *sbm.Estimate) {
	for _, x := range [...]*float64{&e.Value, &e.SE, &e.Lower, &e.Upper} {
		c.Float(x)
	}
}
