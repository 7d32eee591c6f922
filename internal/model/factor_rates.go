package model

import (
	"math"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model/counts"
)

// jeffreys is the pseudo-count of the weak priors.
const jeffreys = 0.5

// pairsPerTask is the number of pairs whose parameters are worth a thread.
const pairsPerTask = 512

// rateFactor gives each pair of blocks a rate of edges for each unit of exposure:
// Poisson counts, or under Bernoulli rules the odds of an edge. Absent edges are
// summed through the blocks' masses, and never visited.
type rateFactor struct {
	baseFactor
	// pseudoCount is added to each pair's edges, so that no rate is zero.
	pseudoCount float64
	// logRates covers the first numbered pairs, and absences holds what a unit of
	// their exposure costs, edge or no edge.
	logRates, absences []float32
	// unlisted gives any other pair the log rate unlisted[0][from] + unlisted[1][to].
	// Such rates are small, so their edges are always taken as Poisson.
	unlisted [2][]float64
	// fields sums, by direction, each block's absences over all mass. With a table they are among its rows.
	fields [2][]float64
	rateRows
}

func newRateFactor(l *Likelihood, pseudoCount float64) *rateFactor {
	return &rateFactor{baseFactor: baseFactor{l}, pseudoCount: pseudoCount, rateRows: reserveRateRows(l.table)}
}

// goodTuring is the pseudo-count at which the empty pairs together expect as
// many edges as there are pairs with one.
func goodTuring(t counts.Totals) float64 {
	singles, empty := 0, t.Blocks*t.Blocks
	if !t.Directed {
		empty = (empty + t.Blocks) / 2
	}
	for pair := range t.Pairs() {
		singles, empty = singles+bulk.OneIf(t.Edges(pair) == 1), empty-1
	}
	return min(jeffreys, (float64(singles)+jeffreys)/float64(empty+1))
}

// massesOf leaves out each node's pair with itself where that can have no edge.
func massesOf(t counts.Totals, bernoulli bool) counts.Masses {
	masses := t.Masses()
	if bernoulli {
		masses.Own = t.Sizes()
	}
	return masses
}

// solve returns the log rate or log odds that suits so many edges in so much exposure.
func (f *rateFactor) solve(edges, exposure float64) Measurement {
	count := edges + f.pseudoCount
	if f.Bernoulli {
		absent := max(exposure-edges, 0) + jeffreys
		return Measurement{entropy.LogOf(count / absent), count * absent / (count + absent)}
	}
	return Measurement{entropy.LogOf(count / max(exposure, jeffreys)), count}
}

func (f *rateFactor) measure(all []Measurement, t counts.Totals, pair int) []Measurement {
	return append(all, f.solve(t.Edges(pair), massesOf(t, f.Bernoulli).Exposure(f.Pairs().Pairs[pair])))
}

func (f *rateFactor) set(theta, noise counts.Totals) {
	for end := range f.unlisted {
		f.unlisted[end] = f.unlisted[end][:0]
		for _, mass := range theta.Masses().End(end) {
			f.unlisted[end] = append(f.unlisted[end], entropy.LogOf(math.Sqrt(f.pseudoCount)/max(mass, 1)))
		}
	}
	f.setListed(theta, noise, theta.Pairs())
}

// setListed gives the first pairs their own rates, once the unlisted ones are set.
func (f *rateFactor) setListed(theta, noise counts.Totals, pairs int) {
	f.logRates, f.absences = bulk.Resized(f.logRates, pairs), bulk.Resized(f.absences, pairs)
	masses := massesOf(theta, f.Bernoulli)
	f.pool.Chunks(pairs, pairsPerTask, func(_, from, to int) {
		for number := from; number < to; number++ {
			m := f.solve(theta.Edges(number), masses.Exposure(f.Pairs().Pairs[number]))
			logRate := m.Estimate + jitter(noise.Edges(number), m.Precision)
			absence := math.Exp(logRate)
			if f.Bernoulli {
				absence = math.Log1p(absence)
			}
			f.logRates[number], f.absences[number] = float32(logRate), float32(absence)
		}
	})
	if f.table == nil {
		f.sumFields()
	} else {
		f.fillTable()
	}
}

// loopExposure returns a node's exposure to itself.
func (f *rateFactor) loopExposure(p *counts.Profile) float32 {
	if f.Bernoulli {
		return 0
	}
	return f.Mass(p.Ends[0]) * f.Mass(p.Ends[f.Net.DirectionBits]) / float32(2-f.Net.DirectionBits)
}

func (f *rateFactor) shift(m *MassShifts) {
	if f.table != nil {
		f.shiftTable(m)
		return
	}
	// Only a block's own mass is followed, which is what lets it swallow others. The rest waits for the next θ.
	for _, column := range m.columns {
		r := f.Net.BlockOf(column)
		f.fields[f.Net.DirectionOf(column)][r] += float64(m.gains[column]) * f.absenceOf(counts.BlockPair{From: r, To: r})
	}
}

func (f *rateFactor) sumFields() {
	masses, in := f.Masses(), int(f.Net.DirectionBits)
	var factors [2][]float64
	var unlistedMass [2][2]float64 // by end and side
	for end := range factors {
		for r, logRate := range f.unlisted[end] {
			factors[end] = append(factors[end], math.Exp(logRate))
			unlistedMass[end][f.Sides[r]] += factors[end][r] * masses.End(end)[r]
		}
	}
	for direction := range f.Net.Directions() {
		f.fields[direction] = f.fields[direction][:0]
		for r, side := range f.Sides {
			far := side ^ uint8(bulk.OneIf(f.Net.Bipartite()))
			f.fields[direction] = append(f.fields[direction], factors[direction][r]*unlistedMass[1-direction][far])
		}
	}
	for number, absence := range f.absences {
		pair := f.Pairs().Pairs[number]
		excess := float64(absence) - factors[0][pair.From]*factors[1][pair.To]
		f.fields[0][pair.From] += excess * masses.In[pair.To]
		if f.Net.Directed || pair.From != pair.To {
			f.fields[in][pair.To] += excess * masses.Out[pair.From]
		}
	}
}

func (f *rateFactor) logRateOf(pair counts.BlockPair) float64 {
	if number := f.Pairs().Find(pair.From, pair.To); uint(number) < uint(len(f.logRates)) {
		return float64(f.logRates[number])
	}
	return f.unlisted[0][pair.From] + f.unlisted[1][pair.To]
}

func (f *rateFactor) absenceOf(pair counts.BlockPair) float64 {
	if f.Net.Bipartite() && f.Sides[pair.From] == f.Sides[pair.To] {
		return 0
	}
	if number := f.Pairs().Find(pair.From, pair.To); uint(number) < uint(len(f.absences)) {
		return float64(f.absences[number])
	}
	return math.Exp(f.logRateOf(pair))
}

func (f *rateFactor) score(_ int32, p *counts.Profile, block int32) float64 {
	score := -float64(f.loopExposure(p)) * f.absenceOf(counts.BlockPair{From: block, To: block})
	for direction := range f.Net.Directions() {
		// The field counts the node itself in its present block, which is taken out.
		mass, farMass := f.Mass(p.Ends[direction]), f.Mass(p.Ends[direction^int(f.Net.DirectionBits)])
		score -= float64(mass) * (f.fields[direction][block] - float64(farMass)*f.absenceOf(f.pairOf(p, counts.HomeLink+direction, block)))
	}
	for link, l := range p.Links {
		if l.Count > 0 && (link != counts.InnerLink || !f.Bernoulli) {
			score += float64(l.Count) * f.logRateOf(f.pairOf(p, link, block))
		}
	}
	return score
}

// communityFactor gives each block its own inner rate, and all other pairs one rate.
type communityFactor struct{ *rateFactor }

// betweenBlocks returns the edges between distinct blocks, and their exposure.
func betweenBlocks(t counts.Totals, index *counts.PairIndex) (edges, exposure float64) {
	for number, pair := range index.Pairs[:t.Pairs()] {
		if pair.From != pair.To {
			edges += t.Edges(number)
		}
	}
	return edges, t.Masses().Between()
}

// measure gives the shared rate with the first pair.
func (f communityFactor) measure(all []Measurement, t counts.Totals, pair int) []Measurement {
	if pair == 0 {
		all = append(all, f.solve(betweenBlocks(t, f.Pairs())))
	}
	if pair < t.Blocks {
		all = f.rateFactor.measure(all, t, pair)
	}
	return all
}

func (f communityFactor) set(theta, noise counts.Totals) {
	// No other parameter takes the noise of a mass.
	between := f.solve(betweenBlocks(theta, f.Pairs()))
	half := slices.Repeat([]float64{(between.Estimate + jitter(noise.Masses().Out[0], between.Precision)) / 2}, theta.Blocks)
	f.unlisted = [2][]float64{half, half}
	f.setListed(theta, noise, theta.Blocks)
}
