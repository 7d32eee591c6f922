package mixed

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/parallel"
)

// CheckValues reports values that are not amounts. The graph's zeros must be gone.
func CheckValues(g *graph.Graph) error {
	const advice = "mixed membership takes the edge values as counts or amounts, and %s; to fit the edges alone, set the values to none"
	values := g.Values()
	switch {
	case values == nil:
	case len(g.Covariates()) > 0:
		return errors.New("mixed membership takes no covariates")
	case values.Levels != nil:
		return fmt.Errorf(advice, "these are categories")
	case slices.ContainsFunc(values.Numbers, math.IsNaN):
		return fmt.Errorf(advice, "some are unknown")
	case slices.ContainsFunc(values.Numbers, func(x float64) bool { return x <= 0 || math.IsInf(x, 0) }):
		return fmt.Errorf(advice, "some are not positive numbers")
	}
	return nil
}

// Placer gives new nodes shares of a fit's blocks, and leaves the fit as it is.
type Placer struct {
	*state
	// commonest holds each side's most frequent block.
	commonest [2]int
}

// NewPlacer prepares to place the nodes of g, given the fitted graph and its fit.
func NewPlacer(ctx context.Context, g, fitted *graph.Graph, shares *model.Memberships, mixture *Mixture, pool *parallel.Pool) (*Placer, error) {
	known := emptyState(ctx, fitted, int(slices.Max(shares.Blocks))+1, nil)
	known.setShares(shares)
	known.communities = mixture.Communities
	known.setPairs(mixture.Pairs)
	p := &Placer{state: emptyState(ctx, g, known.blocks, pool)}
	p.wiring, p.prior = known.wiring, known.fittedPrior()
	for side := range p.commonest {
		p.commonest[side] = max(0, slices.Index(p.sides, side))
	}
	if fitted.Values() != nil {
		if err := CheckValues(g); err != nil {
			return nil, err
		}
		p.weights = weightsOf(g, dispersion(fitted.Values()))
	}
	for node := range p.mixes {
		if old, ok := fitted.Find(g.Name(node), g.Side(node)); ok {
			p.mixes[node] = known.mixes[old]
		}
	}
	return p, nil
}

// Place sets the shares of some nodes from those of their neighbours that have any.
// A node without such a neighbour gets its side's largest block.
func (p *Placer) Place(nodes []int32) {
	const choices = 4
	next := make([]mix, len(nodes))
	p.each(len(nodes), func(v *solver, i int) {
		node := int(nodes[i])
		if next[i] = pure(p.commonest[p.graph.Side(node)]); !v.loadNode(node) {
			return
		}
		for range choices {
			next[i] = v.choose()
			v.setMix(&next[i])
		}
	})
	for i, node := range nodes {
		p.mixes[node] = next[i]
	}
}

// Shares returns a node's blocks and its shares of them, largest first.
func (p *Placer) Shares(node int) ([]uint16, []float32) {
	m := &p.mixes[node]
	return m.support(), m.shares[:m.count]
}
