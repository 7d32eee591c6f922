package model

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
)

// keptDeviations returns those of the parameter that was estimated last.
func (p *reporter) keptDeviations() []float32 {
	if len(p.sides) > maxListedBlocks {
		return nil
	}
	kept := make([]float32, len(p.deviations))
	for i, deviation := range p.deviations {
		kept[i] = float32(deviation)
	}
	return kept
}

// totalVariance adds the variance of the deviations to that within a sweep,
// and scales them so that their squares sum to their share of it.
func (p *reporter) totalVariance(within float64) float64 {
	variance := within + p.inflation*floats.Dot(p.deviations, p.deviations)
	if variance > 0 {
		floats.Scale(math.Sqrt(p.inflation/variance), p.deviations)
	}
	return variance
}

// deviate sets the deviations from how far some totals are off the estimate,
// which grows with their weight. A division that gives a pair more weight than
// it has here, by joining blocks, moves the estimate no further for that. One that takes
// most of its weight away, by dissolving a block, puts the whole of a count in doubt.
func (p *reporter) deviate(count float64, of func(counts.Totals) (excess, weight float64)) {
	for i, sweep := range p.Sweeps {
		p.deviations[i], _ = of(sweep)
	}
	if len(p.Divisions) == 0 {
		return
	}
	others := p.Divisions[1:]
	ownExcess, ownWeight := of(p.Divisions[0])
	// A few divisions tell their spread badly, so it is that of Student's t.
	scale := 1 / math.Sqrt(p.inflation*float64(max(1, len(others)-2)))
	for i, division := range others {
		excess, weight := of(division)
		if weight > ownWeight {
			excess *= ownWeight / weight
		} else if 2*weight < ownWeight {
			excess -= count * square(1-2*weight/ownWeight)
		}
		p.deviations[len(p.Sweeps)+i] = scale * (excess - ownExcess)
	}
}

// ratio returns a count and its exposure at the estimate, and sets the deviations
// to how far each sweep's count is from the sweeps' mean rate.
func (p *reporter) ratio(of func(counts.Totals) (count, exposure float64)) (count, exposure float64) {
	for _, sweep := range p.Sweeps {
		c, e := of(sweep)
		count, exposure = count+c, exposure+e
	}
	rate := count / max(exposure, math.SmallestNonzeroFloat64)
	count, exposure = of(p.Theta)
	p.deviate(count, func(t counts.Totals) (float64, float64) {
		c, e := of(t)
		return c - rate*e, e
	})
	return count, exposure
}

// affinityOf divides a count by the edges that its exposure would have if blocks mixed at random.
func (p *reporter) affinityOf(pair counts.BlockPair, of func(counts.Totals) (edges, exposure float64)) Estimate {
	edges, exposure := p.ratio(of)
	expected := max(exposure, jeffreys) / max(p.leaving[p.sides[pair.From]], 1)
	return rateEstimate(edges, expected, p.totalVariance(square(leastCount(edges))*max(0, p.covariance(pair, pair))))
}

func (p *reporter) affinity(number int) Estimate {
	pair := p.Pairs[number]
	return p.affinityOf(pair, func(t counts.Totals) (float64, float64) { return t.Edges(number), t.Masses().Exposure(pair) })
}

func (p *reporter) tiedAffinity() Estimate {
	return p.affinityOf(counts.BlockPair{From: 0, To: 1}, func(t counts.Totals) (float64, float64) { return betweenBlocks(t, p.PairIndex) })
}

func (p *reporter) probability(number int) Estimate {
	edges, trials := p.ratio(func(t counts.Totals) (float64, float64) {
		return t.Edges(number), massesOf(t, p.bernoulli).Exposure(p.Pairs[number])
	})
	if p.bernoulli {
		trials = max(trials, 1)
		within := leastCount(edges) * leastCount(trials-edges) / trials
		return ProportionEstimate(edges, trials, p.totalVariance(within)/within)
	}
	rate := rateEstimate(edges, max(trials, jeffreys), p.totalVariance(leastCount(edges)))
	atLeastOne := func(rate float64) float64 { return -math.Expm1(-rate) }
	return Estimate{atLeastOne(rate.Value), rate.SE * math.Exp(-rate.Value), atLeastOne(rate.Lower), atLeastOne(rate.Upper)}
}

// share takes the number of nodes on each side as given.
func (p *reporter) share(block int) Estimate {
	sideNodes := float64(p.graph.SideCounts()[p.sides[block]])
	nodes, _ := p.ratio(func(t counts.Totals) (float64, float64) { return t.Sizes()[block], sideNodes })
	e, within := Estimate{1, 0, 1, 1}, nodes*(sideNodes-nodes)/sideNodes
	if within > 1e-6 {
		e = ProportionEstimate(nodes, sideNodes, p.totalVariance(within)/within)
	}
	scale := sideNodes / float64(p.graph.NodeCount())
	return Estimate{e.Value * scale, e.SE * scale, e.Lower * scale, e.Upper * scale}
}

func (p *reporter) valueParameters(number int) []family.Parameter {
	if p.values == nil {
		return nil
	}
	prior, width := p.values.Prior(), p.Theta.Width
	parameters, errors := make([]float64, width-1), make([]float64, width-1)
	for slot := 1; slot < width; slot++ {
		m := solveValue(p.values, prior, p.Theta.Sums(number), slot)
		perWeight, _ := p.values.Score(m.Estimate, 1, 0)
		perValue, _ := p.values.Score(m.Estimate, 0, 1)
		p.deviate(0, func(t counts.Totals) (float64, float64) {
			weight, value := t.Sums(number)[0]+prior[0], t.Sums(number)[slot]+prior[slot]
			return (perWeight*weight + perValue*value) / m.Precision, weight
		})
		parameters[slot-1], errors[slot-1] = m.Estimate, math.Sqrt(p.totalVariance(1/m.Precision))
	}
	return p.values.Report(parameters, errors)
}
