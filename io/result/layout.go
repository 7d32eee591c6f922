package result

import (
	"encoding/json"
	"io"

	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm"
)

// This file gives the layout of fit.bin. Any change to it needs a new FormatVersion.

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
	array(c, &fit.Spread.Edges)
	array(c, &fit.Spread.Masses[0])
	array(c, &fit.Spread.Masses[1])
	list(c, &fit.Spread.Deviations, func(row *[]float32) { array(c, row) })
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
