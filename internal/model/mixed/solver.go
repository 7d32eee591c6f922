package mixed

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/kernel"
)

const (
	// maxCandidates is how many new blocks a node weighs at a time.
	maxCandidates = 3
	// leastShare keeps a share, and so every rate, above 0.
	leastShare = 1e-6
)

// solver fits one node's shares while all else stays as it is. Each thread has its own.
//
// A row is one edge to a mixed node, or all edges of one kind to pure nodes.
type solver struct {
	*state
	worker int
	// The pure rows come first, and have a kind each. The others have a neighbour.
	pureKinds  []int32
	neighbours []neighbour
	// amounts holds the rows' weights, total their sum, and rates their affinities under the parts.
	amounts, rates, scratch []float64
	total                   float64
	parts                   []part
	// byKind is zero but for the kinds in touched.
	byKind  []float64
	touched []int32

	columns    [maxShares + maxCandidates][]float64
	candidates []part
	terms      []kernel.Term
	scores     []float32
}

type neighbour struct {
	node int32
	// firstKind is that of block 0 in the edge's direction.
	firstKind int32
}

// part is one of a node's blocks, with its affinity for each row.
type part struct {
	block  uint16
	share  float64
	column []float64
}

func (s *state) makeSolvers() {
	s.solvers = make([]*solver, s.pool.Workers())
	for worker := range s.solvers {
		s.solvers[worker] = &solver{state: s, worker: worker, byKind: make([]float64, s.kinds), scores: make([]float32, s.stride)}
	}
}

func (v *solver) touch(kind int32, weight float64) {
	if v.byKind[kind] == 0 {
		v.touched = append(v.touched, kind)
	}
	v.byKind[kind] += weight
}

func (v *solver) untouch() {
	for _, kind := range v.touched {
		v.byKind[kind] = 0
	}
	v.touched = v.touched[:0]
}

// loadNode takes a node's edges and its mix, and reports whether it has any edge to another placed node.
func (v *solver) loadNode(node int) bool {
	a := &v.adjacency
	first, last := a.Starts[node<<a.Shift()], a.Starts[(node+1)<<a.Shift()]
	degree, mixes, byKind := int(last-first), v.mixes, v.byKind
	touched, neighbours, amounts := bulk.Resized(v.touched, degree), bulk.Resized(v.neighbours, degree), bulk.Resized(v.scratch, degree)
	kinds, rows := 0, 0
	for direction := range 1 << a.Shift() {
		run, firstKind := node<<a.Shift()+direction, int32(direction*v.blocks)
		// Each end is written to both lists and counted in one, since a branch would often be mispredicted.
		for end := a.Starts[run]; end < a.Starts[run+1]; end++ {
			other, weight := a.Neighbours[end], 1.0
			if int(other) == node {
				continue
			}
			if v.weights != nil {
				weight = float64(v.weights[end])
			}
			m := &mixes[other]
			kind, isPure := firstKind+int32(m.blocks[0]), bulk.OneIf(m.count == 1)
			touched[kinds], neighbours[rows], amounts[rows] = kind, neighbour{other, firstKind}, weight
			kinds, rows = kinds+isPure&bulk.OneIf(math.Float64bits(byKind[kind]) == 0), rows+bulk.OneIf(m.count > 1)
			byKind[kind] += weight * float64(isPure)
		}
	}
	v.touched, v.neighbours, v.scratch = touched[:kinds], neighbours[:rows], amounts[:rows]
	v.finishRows()
	v.setMix(&v.mixes[node])
	return v.total > 0
}

// finishRows makes pure rows of the touched kinds, and takes the neighbours' weights from scratch.
func (v *solver) finishRows() {
	v.pureKinds, v.amounts = append(v.pureKinds[:0], v.touched...), v.amounts[:0]
	for _, kind := range v.pureKinds {
		v.amounts = append(v.amounts, v.byKind[kind])
	}
	v.untouch()
	v.amounts = append(v.amounts, v.scratch...)
	v.total = sum(v.amounts)
	v.rates, v.scratch = bulk.Resized(v.rates, len(v.amounts)), bulk.Resized(v.scratch, len(v.amounts))
}

// sum adds in order. The rounding of gonum's depends on where a slice lies in memory.
func sum(numbers []float64) (total float64) {
	for _, x := range numbers {
		total += x
	}
	return total
}

func (v *solver) setMix(m *mix) {
	v.parts = v.parts[:0]
	for i, block := range m.support() {
		v.parts = append(v.parts, part{block, float64(m.shares[i]), v.fillColumn(i, block)})
	}
	v.setRates()
}

func (v *solver) mix() (m mix) {
	for _, p := range v.parts {
		m.add(p.block, float32(p.share))
	}
	m.sort()
	return m
}

func (v *solver) fillColumn(slot int, block uint16) []float64 {
	column, affinities := bulk.Resized(v.columns[slot], len(v.amounts)), v.affinities[int(block)*v.kinds:][:v.kinds]
	v.columns[slot] = column
	for row, kind := range v.pureKinds {
		column[row] = float64(affinities[kind])
	}
	mixedRows := column[len(v.pureKinds):]
	for row, n := range v.neighbours {
		var affinity float32
		m := &v.mixes[n.node]
		for i, other := range m.support() {
			affinity += m.shares[i] * affinities[n.firstKind+int32(other)]
		}
		mixedRows[row] = float64(affinity)
	}
	return column
}

// setRates gives a node without blocks the rates of chance.
func (v *solver) setRates() {
	if len(v.parts) == 0 {
		for row := range v.rates {
			v.rates[row] = 1
		}
		return
	}
	floats.ScaleTo(v.rates, v.parts[0].share, v.parts[0].column)
	for _, p := range v.parts[1:] {
		floats.AddScaled(v.rates, p.share, p.column)
	}
}

// perRate returns each row's weight over its rate.
func (v *solver) perRate() []float64 { return floats.DivTo(v.scratch, v.amounts, v.rates) }

// ends returns the weight of the node's edge ends that are expected to be in a part's block.
func (p part) ends(perRate []float64) float64 { return p.share * floats.Dot(perRate, p.column) }

// improve takes steps of EM on the shares.
func (v *solver) improve(steps int) {
	for step := 0; step < steps && len(v.parts) > 1; step++ {
		perRate := v.perRate()
		for i, p := range v.parts {
			v.parts[i].share = max(p.ends(perRate)/v.total, leastShare)
		}
		v.setRates()
	}
}

func (v *solver) logLikelihood() (total float64) {
	for row, rate := range v.rates {
		total += v.amounts[row] * entropy.LogOf(rate)
	}
	return total
}

// spread touches each kind with the rows' factors, shared out as the far ends are.
func (v *solver) spread(factors []float64) {
	for row, kind := range v.pureKinds {
		v.touch(kind, factors[row])
	}
	for row, n := range v.neighbours {
		factor, m := factors[len(v.pureKinds)+row], &v.mixes[n.node]
		for i, block := range m.support() {
			v.touch(n.firstKind+int32(block), factor*float64(m.shares[i]))
		}
	}
}

// addEnds adds the posterior of both blocks of each of the node's edges.
func (v *solver) addEnds(tallies []tally) {
	t := tallies[v.worker%len(tallies)]
	v.spread(v.perRate())
	for _, p := range v.parts {
		first := int(p.block) * v.kinds
		for _, kind := range v.touched {
			t[first+int(kind)].Add(int64(tallyUnits*p.share*v.byKind[kind]*float64(v.affinities[first+int(kind)]) + 0.5))
		}
	}
	v.untouch()
}

// findCandidates returns the other blocks that best explain what the parts leave
// unexplained. It ranks all by Σ √(affinity/rate) over the edges, which one odd
// edge sways less than it does the gradient. The parts must be fresh from setMix.
func (v *solver) findCandidates(barred func(block int) bool) []part {
	for row, rate := range v.rates {
		v.scratch[row] = v.amounts[row] / math.Sqrt(rate)
	}
	v.spread(v.scratch)
	v.terms = v.terms[:0]
	for _, kind := range v.touched {
		v.terms = append(v.terms, kernel.Term{Offset: uint32(int(kind) * v.stride), Weight: float32(v.byKind[kind])})
	}
	v.untouch()
	kernel.Combine(v.scores, v.roots, v.terms)
	for _, p := range v.parts {
		v.scores[p.block] = 0
	}
	var best [maxCandidates]int
	var tops [maxCandidates]float32
	for block, score := range v.scores[:v.blocks] {
		if score <= tops[maxCandidates-1] || barred != nil && barred(block) {
			continue
		}
		at := maxCandidates - 1
		for ; at > 0 && score > tops[at-1]; at-- {
			best[at], tops[at] = best[at-1], tops[at-1]
		}
		best[at], tops[at] = block, score
	}
	v.candidates = v.candidates[:0]
	for i, block := range best {
		if tops[i] > 0 {
			v.candidates = append(v.candidates, part{block: uint16(block), column: v.fillColumn(maxShares+i, uint16(block))})
		}
	}
	return v.candidates
}

// widen adds the candidates that would raise the likelihood, and reports whether there are any.
func (v *solver) widen(barred func(block int) bool) bool {
	const openingShare = 0.2
	candidates, before := v.findCandidates(barred), len(v.parts)
	perRate := v.perRate()
	for _, c := range candidates {
		if c.share = openingShare; before == 0 || floats.Dot(perRate, c.column) > v.total {
			v.parts = append(v.parts, c)
		}
	}
	if len(v.parts) > before {
		v.normalise()
	}
	return len(v.parts) > before
}

// narrow drops the smallest share.
func (v *solver) narrow() {
	smallest := 0
	for i, p := range v.parts {
		if p.share <= v.parts[smallest].share {
			smallest = i
		}
	}
	v.parts = slices.Delete(v.parts, smallest, smallest+1)
	v.normalise()
}

func (v *solver) normalise() {
	total := 0.0
	for _, p := range v.parts {
		total += p.share
	}
	for i := range v.parts {
		v.parts[i].share /= total
	}
	v.setRates()
}
